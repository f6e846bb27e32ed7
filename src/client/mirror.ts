/** A client's copy of the world: it takes what a frame's readers find, and then signals it in order. */
import type { Blueprint } from '../assets/entry.js';
import type { Placement } from '../assets/map.js';
import { isPlacement } from '../assets/map-kinds.js';
import { malformed } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Blob } from '../schema/values/blob.js';
import type { Feed } from '../wire/feed.js';
import { Layouts } from '../wire/layout.js';
import type { Receiver } from '../wire/receiver.js';
import { objects } from '../world/bag.js';
import { switchOff } from '../world/components.js';
import type { Core, Load } from '../world/core.js';
import { allocate, insert } from '../world/create.js';
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, BUILDING } from '../world/flags.js';
import { announceComponent, announceMaterialized, announceSpawn, startsOn } from '../world/materialize.js';
import type { Store } from '../world/store.js';
import { eachMember, renumber } from '../world/tree.js';
import { ChangeJournal, isShadow, type Note, parentsFirst } from './journal.js';
import { Links } from './links.js';
import { makeProxy, materializeProxy, runLoad } from './proxies.js';
import { References } from './references.js';
import { Shadows } from './shadows.js';

const NONE: readonly EntityImpl[] = /* @__PURE__ */ objects();

function isToggle({ column }: Note): boolean {
  return column.field === undefined;
}

function entitiesOf(notes: readonly Note[]): EntityImpl[] {
  return notes.map(({ entity }) => entity);
}

function materializeAll(entity: EntityImpl): void {
  const { stores } = entity.table;
  for (let i = 0; i < stores.length; i++) {
    const store = stores[i];
    if (store.toggle ? store.toggle.raw(entity.row) : startsOn(entity, store)) materializeProxy(entity, store);
  }
}

function announceComponents(entity: EntityImpl): void {
  const { stores } = entity.table;
  for (let i = 0; i < stores.length; i++) announceComponent(entity, stores[i], entity.row);
}

export class Mirror implements Receiver {
  readonly layouts: Layouts;
  readonly journal: ChangeJournal;
  private readonly references = new References();
  readonly shadows: Shadows;
  readonly links: Links;
  /** What this frame has brought, and what it has taken out of a feed. */
  private fresh = objects<EntityImpl>();
  private lost = objects<EntityImpl>();
  saved: [EntityImpl, Store, Blob][] = [];
  private readonly adopted: EntityImpl[] = [];
  /** Runs when a frame's state is in the columns, before any signal. */
  onState: () => void = () => {};

  constructor(
    private readonly core: Core,
    limits: Limits,
  ) {
    this.layouts = new Layouts(core);
    this.journal = new ChangeJournal(core);
    this.shadows = new Shadows(core, this.journal, limits);
    this.links = new Links(core, this.shadows);
  }

  /** The server has loaded a map. What is in no node is there from now on; nodes come with their containers. */
  load(load: Load): void {
    const { layout, base } = load;
    this.core.loads.push(load);
    for (const first of layout.starts)
      if (!layout.placements[first].options) this.create(layout.placements[first], base + first);
  }

  obtain(key: number, blueprint: Blueprint): EntityImpl {
    const { index } = this.core;
    let entity = index.get(key);
    if (entity === undefined) {
      let root = blueprint;
      while (!root.options) root = isPlacement(root) ? root.parent! : root.entry.root!;
      const rootKey = key - blueprint.offset + root.offset;
      if (root !== blueprint && (rootKey <= 0 || index.get(rootKey)))
        throw malformed('an entity does not fit its node');
      entity = this.create(root, rootKey);
      if (root !== blueprint) entity = index.get(key);
    }
    if (entity?.entry !== blueprint.entry) throw malformed('an id changes its prefab');
    return entity;
  }

  private create(blueprint: Blueprint, key: number): EntityImpl {
    const { fresh } = this;
    const first = fresh.length;
    const root = allocate(this.core, blueprint, key);
    insert(root, undefined, fresh, false);
    for (let i = first; i < fresh.length; i++) {
      const entity = fresh[i];
      if (entity.entry.root) makeProxy(entity);
      if (!entity.entry.onWire) continue;
      const layout = this.layouts.of(entity.table);
      const { shadows } = layout;
      for (let at = 0; at < shadows.length; at++) shadows[at].fill(entity.row, layout.baseOf(entity, shadows[at]));
    }
    // It lives through this frame only, unless a feed takes it.
    if (blueprint.options) this.lost.push(root);
    return root;
  }

  /** Gives a predicted spawn the ids that the server's has, so that this frame's records find it. */
  adopt(made: readonly EntityImpl[], key: number): void {
    const shift = key - made[0].key;
    for (const entity of made) {
      if (!entity.alive) continue;
      if (key <= 0 || this.core.index.get(entity.key + shift))
        throw malformed('it binds a spawn to an id that is taken');
      renumber(entity, entity.key + shift);
      if (!entity.entry.onWire) continue;
      const layout = this.layouts.of(entity.table);
      for (const column of [...layout.shadows, ...layout.guarded.flat()])
        column.fill(entity.row, layout.baseOf(entity, column));
      this.adopted.push(entity);
      if (layout.isRoot) this.lost.push(entity);
    }
  }

  setLinks(root: EntityImpl, parentKey: number, ownerId: number): void {
    this.links.set(root, parentKey, ownerId);
  }

  setSaved(entity: EntityImpl, store: Store, blob: Blob): void {
    if (entity.life === BUILDING || this.adopted.includes(entity)) this.saved.push([entity, store, blob]);
  }

  lose(entity: EntityImpl, feed: Feed): void {
    const { feeds, isRoot } = this.layouts.byTable[entity.table.index];
    // Its new feed may have come earlier in the frame.
    if (feeds[entity.row] !== feed) return;
    feeds[entity.row] = undefined;
    if (isRoot) this.lost.push(entity);
  }

  setResting(feed: Feed, from: number, to: number, resting: boolean): void {
    if (resting) feed.restingRuns().add(from, to);
    else if (!feed.restingRuns().delete(from, to)) throw malformed('it rouses what does not rest');
    this.eachResting(from, to, (placement, key) => {
      const root = resting ? this.obtain(key, placement) : this.core.index.get(key);
      if (!root) return;
      const { parent, offset } = placement;
      if (resting && root.life === BUILDING && parent) this.links.set(root, key - offset + parent.offset, 0);
      eachMember(root, (member) => {
        if (resting) this.layouts.of(member.table).feeds[member.row] = feed;
        else this.lose(member, feed);
      });
    });
  }

  private eachResting(from: number, to: number, visit: (placement: Placement, key: number) => void): void {
    for (let key = from; key < to;) {
      const load = this.core.loadOf(key);
      const placement = load?.layout.placements[key - load.base];
      if (!placement?.options) throw malformed('it names a map node that is not there');
      visit(placement, key);
      key = load!.base + load!.layout.nextNode[key - load!.base];
    }
  }

  drop(feed: Feed): void {
    for (const member of feed.members) this.lose(member, feed);
    const bounds = [...(feed.resting?.bounds ?? [])];
    for (let i = 0; i < bounds.length; i += 2) this.setResting(feed, bounds[i], bounds[i + 1], false);
  }

  private readonly isLeaving = (root: EntityImpl): boolean => this.layouts.feedOf(root) === undefined;

  /**
   * Finishes a frame that has been read.
   * @param runCalls Runs between the spawns and changes and the despawns.
   */
  commit(gone: ReadonlySet<number>, runCalls: (isLeaving: (root: EntityImpl) => boolean) => void): void {
    const { fresh, lost, journal } = this;
    if (fresh.length > 0) this.fresh = objects();
    if (lost.length > 0) this.lost = objects();
    const leaving = lost.length > 0 ? lost.filter(this.isLeaving) : lost;
    this.references.noteReferrers(fresh, journal);
    // A reference to a component reads null while that is switched off.
    if (journal.notes.length > 0) this.references.noteReferrers(entitiesOf(journal.notes.filter(isToggle)), journal);
    this.links.apply(fresh, leaving, this.isLeaving);
    const adopted = this.adopted.length > 0 ? this.adopted.splice(0) : NONE;
    this.touchShadows(fresh);
    this.touchShadows(adopted);
    this.shadows.apply(gone);
    this.core.decoding = false;
    for (let i = 0; i < adopted.length; i++) this.references.updateAll(adopted[i]);
    this.onState();
    const notes = journal.close();
    const toggled = notes.length > 0 ? notes.filter(isToggle) : notes;
    if (fresh.length + notes.length + adopted.length > 0)
      this.arrive(
        parentsFirst(fresh, (entity) => entity),
        notes,
        toggled,
      );
    this.links.signal();
    journal.signal(notes);
    runCalls(this.isLeaving);
    if (toggled.length > 0) this.switchOff(toggled.filter(({ entity, column }) => !column.raw(entity.row)));
    if (leaving.length > 0) this.despawn(leaving);
  }

  private touchShadows(entities: readonly EntityImpl[]): void {
    for (let i = 0; i < entities.length; i++) {
      const entity = entities[i];
      if (!entity.entry.onWire) continue;
      const { shadows } = this.layouts.byTable[entity.table.index];
      for (let at = 0; at < shadows.length; at++) this.shadows.touch(entity, shadows[at].store);
    }
  }

  /** Completes the state of what is new, and then signals it. */
  private arrive(fresh: readonly EntityImpl[], notes: readonly Note[], toggled: readonly Note[]): void {
    const { references } = this;
    const switchedOn = toggled.filter(
      ({ entity, column }) => column.raw(entity.row) && column.store.present[entity.row] === ABSENT,
    );
    for (let i = 0; i < fresh.length; i++) {
      materializeAll(fresh[i]);
      references.updateAll(fresh[i]);
    }
    for (const { entity, column } of switchedOn) materializeProxy(entity, column.store);
    for (const { entity, column } of notes)
      if (column.type.rules.length > 0 && !isShadow(column)) references.update(entity, column);
    if (this.saved.length > 0) for (const [entity, store, blob] of this.saved.splice(0)) runLoad(entity, store, blob);
    fresh.forEach(announceComponents);
    fresh.forEach(announceMaterialized);
    fresh.forEach(announceSpawn);
    for (const { entity, column } of switchedOn) announceComponent(entity, column.store, entity.row);
  }

  private switchOff(toggles: readonly Note[]): void {
    const { journal } = this;
    this.references.noteReferrers(entitiesOf(toggles), journal);
    const notes = journal.close();
    for (const { entity, column } of toggles) switchOff(entity, { store: column.store, row: entity.row });
    journal.signal(notes);
  }

  private despawn(roots: readonly EntityImpl[]): void {
    const { references, journal } = this;
    const members = objects<EntityImpl>();
    const collect = (member: EntityImpl): unknown => members.push(member);
    for (const root of roots) {
      eachMember(root, collect);
      if (root.table.independent) this.links.remember(root, 0);
    }
    for (const member of members) {
      const { feeds, baseline } = this.layouts.byTable[member.table.index];
      if (feeds[member.row] !== undefined) throw malformed('a node leaves without all its entities');
      baseline.stop(member.row);
      for (const column of references.columnsOf(member.table)) references.remove(member, column);
    }
    references.noteReferrers(members, journal);
    const notes = journal.close();
    destroy(roots);
    journal.signal(notes);
  }
}
