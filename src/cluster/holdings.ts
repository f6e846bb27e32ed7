/**
 * What one server holds: entities that it has authority over, and ghosts of others'. An entity turns from one into the
 * other in place, so clients notice nothing. None of this is a spawn or a despawn to the game.
 */
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import { allocate, enter } from '../world/create.js';
import { destroy, releaseLoose } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import type { Site } from '../world/extra.js';
import { ABSENT, ADDED, ALIVE, ANNOUNCED, BUILDING, LINKED, MOVED, PROXY, STEADY } from '../world/flags.js';
import { runHook, setPresent } from '../world/materialize.js';
import { setOwner } from '../world/node.js';
import { childrenOf, isAtOrAbove, link } from '../world/tree.js';
import { type EntityRecord, type Fields, type Records, travels, treeOf } from './records.js';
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

  constructor(
    private readonly core: Core,
    private readonly values: Values,
    private readonly records: Records,
    private readonly peerOf: (id: number) => Peer,
  ) {}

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

  /** Runs writes to an entity, which a ghost would refuse. */
  write(entity: EntityImpl, run: () => void): void {
    const { table, row } = entity;
    const proxy = table.flags[row] & PROXY;
    table.flags[row] &= ~PROXY;
    try {
      run();
    } finally {
      table.flags[row] |= proxy;
    }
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
    this.fill(ghost.entity, record, false);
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

  private fill(entity: EntityImpl, record: EntityRecord, isWhole: boolean): void {
    const { table, row, blueprint, extra } = entity;
    this.write(entity, () => {
      table.stores.forEach((store, i) =>
        this.fillSite(entity, { store, row }, record.stores[i], blueprint.prototypes[i].values, isWhole),
      );
    });
    if (record.released) entity.extras().released = true;
    if (!entity.entry.options) return;
    const owner = record.owner === 0 ? undefined : this.peerOf(record.owner);
    const [container, audiences] = [record.container ?? undefined, record.audiences ?? undefined];
    if (extra?.owner === owner && extra?.container === container && String(extra?.audiences) === String(audiences))
      return;
    setOwner(entity, owner);
    Object.assign(entity.extras(), { container, audiences: audiences && Object.freeze(audiences) });
    table.touch(row, LINKED);
  }

  private fillSite(entity: EntityImpl, site: Site, fields: Fields, base: readonly Raw[], isWhole: boolean): void {
    const { store, row } = site;

    const raws = [...base];
    for (let i = 0; fields && i < fields.length; i += 2) {
      raws[fields[i] as number] = this.values.unpackField(store.columns[fields[i] as number], fields[i + 1]);
    }
    const assign = (): void =>
      store.columns.forEach((column, i) => travels(column, isWhole) && column.assign(row, raws[i]));
    if (fields) assign();
    if (this.switchTo(entity, site, fields !== null) && store.component.hooks.materialize) assign();
  }

  /** @returns Whether the component has just been made, and so its hook has run. */
  switchTo(entity: EntityImpl, { store, row }: Site, isOn: boolean): boolean {
    const { table, component } = store;
    if (isOn === (store.present[row] !== ABSENT)) return false;
    store.toggle?.assign(row, isOn);
    // A visibility rule may go by the component.
    if (store.toggle && entity.isRoot) table.touch(row, LINKED);
    if (!isOn) {
      store.retire(row);
      table.version++;
      this.core.losses++;
      return false;
    }
    const prototype = table.entry ? entity.blueprint.prototypes[store.index] : component.defaults;
    if (component.hooks.materialize)
      this.core.reporter.run(`${component.name}'s materialize`, runHook, entity, store, row, prototype);
    setPresent(store, row);
    return true;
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
      this.fill(entity, record, true);
      this.fillLoose(entity, record);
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

  private fillLoose(entity: EntityImpl, { loose }: EntityRecord): void {
    entity.extra?.loose?.forEach(releaseLoose);
    if (entity.extra) entity.extra.loose = undefined;
    for (const [name, fields] of loose) {
      const component = this.records.componentOf(name);
      const [store] = this.core.tableOf(component).stores;
      const site = { store, row: store.table.allocate() };
      store.table.entities[site.row] = entity;
      store.fill(site.row, component.defaults);
      (entity.extras().loose ??= new Map()).set(component, site);
      this.fillSite(entity, site, fields, component.defaults.values, true);
    }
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
    // Only the authority signals that a component is removed.
    for (const site of [...table.stores.map((store) => ({ store, row })), ...(extra?.loose?.values() ?? [])]) {
      if (site.store.present[site.row] !== ABSENT) site.store.present[site.row] = isGhost ? ADDED : ANNOUNCED;
      site.store.table.version++;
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
