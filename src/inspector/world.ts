/** The trees of a world, the values of one entity, and edits to those. */
import { componentsOf } from '../bindings/slot.js';
import { checkNumber } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { REPLICATED } from '../schema/builtins.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { conditionText } from '../schema/condition.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { nodeRootOf } from '../world/tree.js';
import type { Inspected } from './inspected.js';
import { groupOf, Outline, parentIn, type RowId, type Tree, type Window } from './outline.js';
import { type Shape, shapeOf } from './shapes.js';
import { assetName, describe, jsonOf, type Path, withPart } from './values.js';

const MOST_ROWS = 500;
/** A longer value is only described: it would be sent, and drawn, several times a second. */
const MOST_VALUE_CHARACTERS = 20_000;
const MOST_ITEMS = 200;

export interface WindowArgs {
  world: string;
  tree: Tree;
  filter?: string;
  open?: readonly RowId[];
  from?: number;
  count?: number;
}

/** Any entity, also one that has no id on the wire. */
export function entityBy(core: Core, key: unknown): EntityImpl {
  let entity = typeof key === 'number' ? core.index.get(key) : undefined;
  for (const { entry, entities } of core.tables)
    if (entry && !entry.onWire) entity ??= entities.find((one) => one !== undefined && one.key === key);
  if (entity?.alive) return entity;
  throw new ReplicationError('NOT_FOUND', `There is no entity ${show(key)}. It may have been despawned.`);
}

export function mention({ key, name }: EntityImpl): { id: number; name: string } {
  return { id: key, name };
}

function windowOf({ tree, filter = '', open = [], from = 0, count = 100 }: WindowArgs): Window {
  if (tree !== 'entities' && tree !== 'nodes') throw badArgument(`tree is ${show(tree)}. Use "entities" or "nodes".`);
  if (typeof filter !== 'string' || filter.length > 200) throw badArgument('A filter is text of up to 200 characters.');
  if (!Array.isArray(open)) throw badArgument(`open must be an array, but is ${show(open)}.`);
  checkNumber(from, 0, Infinity, 'from');
  return { tree, filter: filter.trim(), open: new Set(open), from, count: checkNumber(count, 0, MOST_ROWS, 'count') };
}

function shownOf(entity: EntityImpl): ComponentDef[] {
  return componentsOf(entity).filter((component) => component !== REPLICATED && entity.holds(component));
}

function fieldOf(entity: EntityImpl, component: ComponentDef, field: FieldDef, value: unknown) {
  const type = entity.table.core.protocol.typeOf(field);
  const json = jsonOf(type, value);
  const isLong = JSON.stringify(json).length > MOST_VALUE_CHARACTERS;
  return {
    name: field.name,
    shape: isLong ? ({ kind: 'opaque', initial: '' } satisfies Shape) : shapeOf(type),
    value: isLong ? describe(value) : json,
    notes: [
      ...(field.condition === 'none' ? [] : [conditionText(field.condition)]),
      ...(field.group > 0 ? [`group ${field.group}`] : []),
      ...(field.replicated || !component.replicated ? [] : ['local']),
      ...(entity.sees(component, field.name) ? [] : ['not seen']),
    ],
  };
}

function nodeOf(entity: EntityImpl) {
  const { node } = entity;
  if (!node) return undefined;
  const { role, origin, container, audiences, items } = node;
  return {
    root: mention(node.entity),
    role: node.entity.isGhost ? 'ghost' : role,
    origin,
    owner: node.owner?.id,
    container,
    audiences,
    itemCount: items.length,
    items: items.slice(0, MOST_ITEMS).map((item) => ({ ...mention(item.entity), component: item.component?.name })),
  };
}

function detailOf(entity: EntityImpl) {
  const { parent, table, entry } = entity;
  return {
    ...mention(entity),
    entry: entry.path,
    parent: parent && mention(parent),
    isEditable: !table.core.isClient && !entity.isProxy,
    node: nodeOf(entity),
    components: shownOf(entity).map((component) => {
      const values = entity.read(component) as Record<string, unknown>;
      return {
        name: component.name,
        isItem: table.storeOf(component)?.isItem === true && nodeRootOf(entity) !== undefined,
        fields: component.fields.map((field) => fieldOf(entity, component, field, values[field.name])),
      };
    }),
  };
}

export function worldRequests(host: Inspected) {
  return {
    'world.rows': (args: WindowArgs) => {
      const { rows, total } = new Outline(host.world(args.world).core, windowOf(args));
      return { from: args.from ?? 0, rows, total };
    },

    /** What must be open for an entity to have a row, and which row that then is. */
    'world.reveal': (args: WindowArgs & { entity: number }) => {
      const { core } = host.world(args.world);
      const window = windowOf(args);
      const entity = entityBy(core, args.entity);
      const sought = window.tree === 'nodes' ? nodeRootOf(entity) : entity;
      const open = new Set(window.open);
      for (let at = sought; at && window.filter === ''; at = parentIn(window.tree, at))
        open.add(parentIn(window.tree, at)?.key ?? groupOf(at.table));
      const { found, total } = new Outline(core, { ...window, open, count: 0 }, sought);
      return { open: [...open], row: found, total };
    },

    'world.entity': (args: { world: string; entity: number }) =>
      detailOf(entityBy(host.world(args.world).core, args.entity)),

    /** The names that a reference to an asset can be given. */
    'world.assets': ({ world }: { world: string }) => {
      const { prefab, prototype } = host.world(world).core.catalogs;
      return [
        ...prefab.items.map(({ name }) => ({ asset: 'prefab', name, component: '' })),
        ...prototype.items
          .filter(({ label }) => label)
          .map((one) => ({ asset: 'prototype', name: assetName(one), component: one.name })),
      ];
    },

    /** Assigns as the game would, so the same checks hold and clients get the change. */
    'world.set': (args: {
      world: string;
      entity: number;
      component: string;
      field: string;
      path?: Path;
      value: unknown;
    }) => {
      const { core } = host.world(args.world);
      const { path = [] } = args;
      if (core.isClient) throw new ReplicationError('READ_ONLY', "A client's world can only be looked at.");
      if (!Array.isArray(path)) throw badArgument(`path must be an array, but is ${show(path)}.`);
      const entity = entityBy(core, args.entity);
      const component = shownOf(entity).find(({ name }) => name === args.component);
      const field = component?.field(args.field);
      if (!component || !field)
        throw new ReplicationError('NOT_FOUND', `${entity.name} has no ${args.component}.${args.field}.`);
      const current = (entity.read(component) as Record<string, unknown>)[field.name];
      const next = withPart(core.protocol.typeOf(field), current, path, args.value, core);
      (entity.get(component) as Record<string, unknown>)[field.name] = next;
    },
  };
}
