/** The end of an entity: its callbacks run while everything that goes with it can still be read. */
import type { EntityImpl } from './entity.js';
import type { Site } from './extra.js';
import { ADDED, ALIVE, ANNOUNCED, DEAD, DYING, GONE } from './flags.js';
import { forgetOwner } from './node.js';
import { checkFree, childrenOf, unlist } from './tree.js';

export function despawn(entity: EntityImpl): void {
  checkFree(entity, 'be despawned');
  if (entity.extra) return destroy([entity]);
  // Most have no links, and so need no lists.
  announce(entity, markDying(entity));
  bury(entity);
}

/** Runs a component's `onRemove` and clean-ups, if its `onAdd` was signalled. */
export function announceRemoval(entity: EntityImpl, { store, row }: Site): void {
  const { signals } = store.table.core;
  if (store.present[row] === ADDED) signals.finishRemoval(entity, store.component);
  else if (store.present[row] === ANNOUNCED) {
    store.present[row] = ADDED;
    signals.tellRemoved(entity, store.component);
  }
}

/** @returns Whether its spawn was signalled. */
function markDying(entity: EntityImpl): boolean {
  const { life, table } = entity;
  entity.life = DYING;
  table.version++;
  table.core.losses++;
  return life === ALIVE;
}

function collect(entity: EntityImpl, dying: EntityImpl[], announced: boolean[]): void {
  if (!entity.alive) return;
  const wasAnnounced = markDying(entity);
  entity.extra?.loose?.forEach(({ store }) => store.table.version++);
  if (entity.extra?.children) for (const child of childrenOf(entity)) collect(child, dying, announced);
  dying.push(entity);
  announced.push(wasAnnounced);
}

function announce(entity: EntityImpl, wasAnnounced: boolean): void {
  const { table, row, extra } = entity;
  const { signals } = table.core;
  if (wasAnnounced) signals.tell(signals.despawn, entity);
  if (!extra && signals.remove.all.length === 0) return;
  signals.end(entity);
  for (const site of [...(extra?.loose?.values() ?? [])]) announceRemoval(entity, site);
  for (let i = table.stores.length - 1; i >= 0; i--) announceRemoval(entity, { store: table.stores[i], row });
}

export function releaseLoose({ store, row }: Site): void {
  store.retire(row);
  store.table.version++;
  store.table.release(row);
}

function bury(entity: EntityImpl): void {
  const { table, row, extra, entry } = entity;
  entity.life = GONE;
  for (let i = 0; i < table.stores.length; i++) table.stores[i].retire(row);
  if (entry.onWire || extra?.placement) table.core.index.delete(entity);
  if (extra) {
    extra.loose?.forEach(releaseLoose);
    extra.loose = extra.listeners = extra.cleanUps = undefined;
    forgetOwner(entity, extra.owner);
  }
  // The server frees the row once its last state has been sent.
  if (table.core.tracking && entry.onWire) table.touch(row, DEAD);
  else table.release(row);
}

/** Despawns entities and everything below them, children first. */
export function destroy(tops: readonly EntityImpl[]): void {
  const dying: EntityImpl[] = [];
  const announced: boolean[] = [];
  for (const entity of tops) collect(entity, dying, announced);
  for (let i = 0; i < dying.length; i++) announce(dying[i], announced[i]);
  for (const entity of dying) if (entity.extra?.parent?.alive) unlist(entity);
  dying.forEach(bury);
}
