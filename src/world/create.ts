/** Makes empty entities from blueprints. They get their components when they are materialized. */
import type { Blueprint } from '../assets/entry.js';
import { isPlacement } from '../assets/map-kinds.js';
import { defOf, MapEntityLink } from '../schema/builtins.js';
import type { Core } from './core.js';
import { EntityImpl } from './entity.js';
import { LINKED } from './flags.js';
import { startsOn } from './materialize.js';
import { link } from './tree.js';

/** Takes a row and fills it from the prototypes. Nothing can see the entity yet, and it has no components. */
export function allocate(core: Core, blueprint: Blueprint, key: number): EntityImpl {
  const table = core.tableOf(blueprint.entry);
  const row = table.allocate();
  const entity = (table.entities[row] = new EntityImpl(table, row, key));
  const placement = isPlacement(blueprint) ? (entity.extras().placement = blueprint) : undefined;
  const { stores } = table;
  for (let i = 0; i < stores.length; i++) {
    stores[i].fill(row, blueprint.prototypes[i]);
    stores[i].toggle?.fill(row, startsOn(entity, stores[i]));
  }
  const mapLink = placement && table.storeOf(defOf(MapEntityLink));
  mapLink?.start(row, { map: placement!.map.name, path: placement!.path }, 'MapEntityLink');
  return entity;
}

/** Lets queries, ids and the wire find one allocated entity. */
export function enter(entity: EntityImpl): void {
  const { table, entry } = entity;
  table.version++;
  table.core.gains++;
  if (entry.onWire || entity.extra?.placement) table.core.index.add(entity);
  if (entry.options) table.touch(entity.row, LINKED);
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
  const { table, blueprint } = entity;
  made.push(entity);
  enter(entity);
  if (parent) link(entity, parent);
  for (const child of blueprint.children) {
    if (child.options && !withNodes) continue;
    insert(allocate(table.core, child, entity.key + child.offset - blueprint.offset), entity, made, withNodes);
  }
}
