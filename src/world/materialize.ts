/** Makes entities from blueprints, in the order of rule M3. */
import type { Blueprint } from '../assets/entry.js';
import { Placement } from '../assets/map.js';
import { defOf, MapEntityLink } from '../schema/builtins.js';
import type { PrototypeDef } from '../schema/component.js';
import type { Entity } from '../schema/handles.js';
import type { Core } from './core.js';
import { EntityImpl } from './entity.js';
import { ADDED, ALIVE, ANNOUNCED, BUILDING, LINKED } from './flags.js';
import type { Store } from './store.js';
import { link } from './tree.js';

/** Takes a row and fills it from the prototypes. Nothing can see the entity yet, and it has no components. */
export function allocate(core: Core, blueprint: Blueprint, key: number): EntityImpl {
  const table = core.tableOf(blueprint.entry);
  const row = table.allocate();
  const entity = (table.entities[row] = new EntityImpl(table, row, key));
  const placement = blueprint instanceof Placement ? (entity.extras().placement = blueprint) : undefined;
  const { stores } = table;
  for (let i = 0; i < stores.length; i++) {
    stores[i].fill(row, blueprint.prototypes[i]);
    stores[i].toggle?.fill(row, startsOn(entity, stores[i]));
  }
  const mapLink = placement && table.storeOf(defOf(MapEntityLink));
  mapLink?.start(row, { map: placement!.map.name, path: placement!.path }, 'MapEntityLink');
  return entity;
}

/** Whether the entity's prefab or map gives it this component from the start. */
export function startsOn({ blueprint, extra }: EntityImpl, { index, component }: Store): boolean {
  return !blueprint.prototypes[index].isOptional || extra?.placement?.switchedOn.includes(component.name) === true;
}

/**
 * Puts an allocated entity into the world, and makes those below it.
 * @param made Collects the entities, parents first.
 * @param withNodes False leaves out the child nodes, which reach a client by themselves.
 */
export function insert(
  entity: EntityImpl,
  parent: EntityImpl | undefined,
  made: EntityImpl[],
  withNodes: boolean,
): void {
  const { table, blueprint, entry } = entity;
  made.push(entity);
  table.version++;
  if (entry.onWire || entity.extra?.placement) table.core.index.add(entity);
  if (entry.options) table.touch(entity.row, LINKED);
  if (parent) link(entity, parent);
  for (const child of blueprint.children) {
    if (child.options && !withNodes) continue;
    insert(allocate(table.core, child, entity.key + child.offset - blueprint.offset), entity, made, withNodes);
  }
}

/** Runs the `materialize` hook on a value that is filled but not yet added. */
export function runHook(entity: EntityImpl, store: Store, row: number, prototype: PrototypeDef): void {
  store.component.hooks.materialize?.(store.accessor(row), {
    entity: entity as unknown as Entity,
    prototype: prototype as never,
  });
}

export function setPresent(store: Store, row: number): void {
  store.present[row] = ADDED;
  store.table.version++;
}

export function announceComponent(entity: EntityImpl, store: Store, row: number): void {
  if (!entity.alive || store.present[row] !== ADDED) return;
  const { signals } = store.table.core;
  store.present[row] = ANNOUNCED;
  signals.tell(signals.add, entity, store.component);
}

/** The authority's way: each component is made, added and signalled before the next. */
export function materialize(entity: EntityImpl, switchedOn?: object): void {
  const { table, row, blueprint } = entity;
  for (let i = 0; i < table.stores.length && entity.alive; i++) {
    const store = table.stores[i];
    if (store.present[row] >= ADDED) continue;
    if (!startsOn(entity, store) && !(switchedOn && Object.hasOwn(switchedOn, store.component.name))) continue;
    runHook(entity, store, row, blueprint.prototypes[i]);
    if (!entity.alive) return;
    store.toggle?.fill(row, true);
    setPresent(store, row);
    announceComponent(entity, store, row);
  }
}

export function announceMaterialized(entity: EntityImpl): void {
  const { signals } = entity.table.core;
  signals.tell(signals.materialized, entity);
}

export function announceSpawn(entity: EntityImpl): void {
  if (entity.life !== BUILDING) return;
  const { signals } = entity.table.core;
  entity.life = ALIVE;
  signals.tell(signals.spawn, entity);
}
