/**
 * What one server holds: entities that it has authority over, and ghosts of others'. An entity turns from one into the
 * other in place, so clients notice nothing. None of this is a spawn or a despawn to the game.
 */
import type { Peer } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { allocate, enter } from '../world/create.js';
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, ADDED, ALIVE, ANNOUNCED, BUILDING, LINKED, MOVED, PROXY, STEADY } from '../world/flags.js';
import { childrenOf, isAtOrAbove, link } from '../world/tree.js';
import { closeGates, Filler, flagLoose } from './filler.js';
import { type EntityRecord, type Records, treeOf } from './records.js';
import type { Values } from './values.js';

export interface Ghost {
  readonly entity: EntityImpl;
  /** The server that has authority over it, and its container there. */
  source: number;
  label: string;
  /** The tick of the record that it was last made from, or that it left with. */
  tick: number;
  /** Set while no feed of state has it: it is dropped at this tick, unless one takes it up. */
  limboUntil: number | undefined;
  /** How much longer than others it is waited for. */
  graceTicks?: number;
}

export class Holdings {
  readonly ghosts = new Map<number, Ghost>();
  readonly filler: Filler;

  constructor(
    private readonly core: Core,
    values: Values,
    private readonly records: Records,
    peerOf: (id: number) => Peer,
  ) {
    this.filler = new Filler(core, values, records, peerOf);
  }

  /** The tops of the trees that this server has authority over. Entities in no node stay where they were made. */
  tops(): EntityImpl[] {
    const tops: EntityImpl[] = [];
    for (const { entry, entities, size } of this.core.tables) {
      for (let row = 0; entry?.options && row < size; row++) {
        const entity = entities[row];
        if (entity?.alive && !entity.isProxy && !entity.extra?.parent) tops.push(entity);
      }
    }
    return tops;
  }

  /** Makes or updates the ghost of a record, unless it is older than what is held. `relink` must follow. */
  put(record: EntityRecord, source: number, label: string, tick: number): Ghost | undefined {
    const { key } = record;
    const known = this.ghosts.get(key);
    if (known ? known.tick > tick : this.core.index.get(key)) return undefined;
    const ghost = Object.assign(known ?? { entity: this.create(record) }, {
      source,
      label,
      tick,
      limboUntil: undefined,
    });
    this.ghosts.set(key, ghost);
    this.filler.fill(ghost.entity, record);
    if (!known) this.core.signals.arrive.emit(ghost.entity);
    return ghost;
  }

  private create(record: EntityRecord): EntityImpl {
    const entity = allocate(this.core, this.records.blueprintOf(record), record.key);
    enter(entity);
    entity.life = ALIVE;
    entity.table.flags[entity.row] |= PROXY;
    return entity;
  }

  /** Gives ghosts the parents that their records name. One whose parent is not held goes. */
  relink(links: ReadonlyMap<EntityImpl, number>): void {
    const moves = [...links].filter(([entity, key]) => entity.alive && (entity.extra?.parent?.key ?? 0) !== key);
    // All let go first: a parent and its child may have swapped places.
    for (const [entity] of moves) link(entity, undefined);
    const orphans: EntityImpl[] = [];
    for (const [entity, key] of moves) {
      const parent = this.ghosts.get(key)?.entity;
      if (parent && !isAtOrAbove(entity, parent)) link(entity, parent);
      else if (key !== 0) orphans.push(entity);
      if (entity.entry.options) entity.table.touch(entity.row, LINKED);
    }
    for (const orphan of orphans) this.drop(orphan);
  }

  /** Takes authority over entities, parents first. If it throws, nothing has changed. */
  takeOver(records: readonly EntityRecord[]): EntityImpl[] {
    const { core, ghosts } = this;
    for (const record of records) {
      this.records.blueprintOf(record);
      for (const [name] of record.loose) this.records.componentOf(name);
    }
    const entities = records.map((record) => {
      const entity = ghosts.get(record.key)?.entity ?? this.create(record);
      const isNew = !ghosts.has(record.key);
      ghosts.set(record.key, { entity, source: 0, label: '', tick: 0, limboUntil: undefined });
      this.filler.fill(entity, record);
      if (isNew) core.signals.arrive.emit(entity);
      return entity;
    });
    const keys = new Set(records.map(({ key }) => key));
    this.relink(new Map(entities.map((entity, i) => [entity, keys.has(records[i].parent) ? records[i].parent : 0])));
    for (const entity of entities) {
      for (const child of [...childrenOf(entity)]) if (!keys.has(child.key)) this.detach(child);
    }
    for (const entity of entities) {
      ghosts.delete(entity.key);
      this.setGhostly(entity, false);
    }
    for (const entity of entities) core.signals.tell(core.signals.authority, entity);
    return entities;
  }

  /** A ghost that is no longer below the tree that it was in. The record that says where it is may still come. */
  private detach(ghost: EntityImpl): void {
    if (!ghost.isRoot) return this.drop(ghost);
    link(ghost, undefined);
    ghost.table.touch(ghost.row, LINKED);
  }

  /** Gives up authority over a tree, which stays as a ghost. */
  giveUp(tree: readonly EntityImpl[], source: number, label: string, limboUntil: number): void {
    for (const entity of tree) {
      this.setGhostly(entity, true);
      this.ghosts.set(entity.key, { entity, source, label, tick: this.core.tick, limboUntil });
    }
    for (const entity of tree) this.cleanUp(entity);
  }

  private cleanUp(entity: EntityImpl): void {
    const cleanUps = entity.extra?.cleanUps?.splice(0) ?? [];
    for (const { cleanUp } of cleanUps) this.core.reporter.run('onAuthority', cleanUp);
  }

  private setGhostly(entity: EntityImpl, isGhost: boolean): void {
    const { table, row, extra } = entity;
    // A steady mover's writes pass no check, and it may have moved without saying so.
    if (table.flags[row] & STEADY) table.touch(row, MOVED);
    table.flags[row] = (table.flags[row] & ~(PROXY | STEADY)) | (isGhost ? PROXY : 0);
    for (const site of extra?.loose?.values() ?? []) flagLoose(site, isGhost);
    // Only the authority signals that a component is removed.
    for (const site of [...table.stores.map((store) => ({ store, row })), ...(extra?.loose?.values() ?? [])]) {
      if (site.store.present[site.row] !== ABSENT) site.store.present[site.row] = isGhost ? ADDED : ANNOUNCED;
      site.store.table.version++;
      closeGates(site);
    }
    this.core.gains++;
    this.core.losses++;
  }

  /** Forgets an entity and all below it. */
  drop(top: EntityImpl): void {
    if (!top.alive) return;
    for (const entity of treeOf(top)) {
      if (!entity.isProxy) this.setGhostly(entity, true);
      this.ghosts.delete(entity.key);
      this.cleanUp(entity);
      // So its despawn is not signalled.
      entity.life = BUILDING;
    }
    destroy([top]);
  }
}
