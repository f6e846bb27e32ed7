/** Gives entities their components and signals them, in the order of rule M3. */
import type { PrototypeDef } from '../schema/component.js';
import type { Entity } from '../schema/handles.js';
import type { EntityImpl } from './entity.js';
import { ADDED, ALIVE, ANNOUNCED, BUILDING } from './flags.js';
import type { Store } from './store.js';

/** Whether the entity's prefab or map gives it this component from the start. */
export function startsOn({ blueprint, extra }: EntityImpl, { index, component }: Store): boolean {
  return !blueprint.prototypes[index].isOptional || extra?.placement?.switchedOn.includes(component.name) === true;
}

/** Runs the `materialize` hook on a value that is filled but not yet added. */
export function runHook(entity: EntityImpl, store: Store, row: number, prototype: PrototypeDef): void {
  store.component.hooks.materialize?.(store.accessor(row), {
    entity: entity as unknown as Entity,
    prototype: prototype.reference as never,
    data: store.table.core.protocol.names.dataOf(prototype) as never,
  });
}

export function setPresent(store: Store, row: number): void {
  store.present[row] = ADDED;
  store.table.version++;
  store.table.core.gains++;
}

export function announceComponent(entity: EntityImpl, store: Store, row: number): void {
  if (!entity.alive || store.present[row] !== ADDED) return;
  store.present[row] = ANNOUNCED;
  store.table.core.signals.tellAdded(entity, store.component);
}

function isNamed({ component: { name } }: Store, values: Readonly<Record<string, unknown>> | undefined): boolean {
  return values !== undefined && Object.hasOwn(values, name) && values[name] !== undefined;
}

/** The authority's way: each component is made, added and signalled before the next. */
export function materialize(entity: EntityImpl, switchedOn?: Readonly<Record<string, unknown>>): void {
  const { table, row, blueprint } = entity;
  for (let i = 0; i < table.stores.length && entity.alive; i++) {
    const store = table.stores[i];
    if (store.present[row] >= ADDED) continue;
    if (!startsOn(entity, store) && !isNamed(store, switchedOn)) continue;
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
