/** Turns the rows that changed in a tick into events of feeds: who enters, leaves, changes and wakes. */
import type { Layout, Layouts } from '../wire/layout.js';
import { Runs } from '../wire/runs.js';
import { Bag } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import { CHANGED, DEAD, ENTERING, LINKED, MOVED, QUEUED, STEADY } from '../world/flags.js';
import type { Table } from '../world/table.js';
import { rawsOf, worldPoseOf } from '../world/transforms.js';
import { eachIndependent, eachMember, eachNode, hierarchyRootOf, nodeParentOf, nodeRootOf } from '../world/tree.js';
import type { Containers } from './containers.js';
import { Eventful } from './eventful.js';
import type { ServerFeed, Solo } from './feed.js';
import { isAsMapped, RESTING, runOf } from './resting.js';
import type { Rules } from './rules.js';
import { releaseRows, settleFeeds, settleRows } from './settling.js';
import { findCrossers, markSteady, unsteady } from './steady.js';

/** Told of what the placer finds, for the parts that work per client. */
export interface PlacementWatcher {
  /** The entity's feed, parent or owner changed. Either feed may be undefined. */
  moved(entity: EntityImpl, from: ServerFeed | undefined, to: ServerFeed | undefined): void;
  /** The entity was changed and despawned, and no block has its last state. It is for those who hold both feeds. */
  endedUnsent(entity: EntityImpl, from: ServerFeed, to: ServerFeed): void;
}

/** The order in which tables were first written depends on hidden entities, and must not reach the order of events. */
function byIndex(a: Table, b: Table): number {
  return a.index - b.index;
}

/** The same goes for the order of movers. */
function byKey(a: EntityImpl, b: EntityImpl): number {
  return a.key - b.key;
}

export class Placer {
  readonly eventful = new Eventful();
  /** Entities that were despawned in this tick. Their rows are freed once it has been sent. */
  readonly dead = new Bag<EntityImpl>();
  /** Entities with more news than that they moved on. */
  private readonly special = new Bag<EntityImpl>();
  private readonly crossers = new Bag<EntityImpl>();
  /** The feed chosen in this tick for each hierarchy of several nodes. */
  private readonly chosen = new Map<EntityImpl, ServerFeed>();
  private readonly hasIndependents: boolean;

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly containers: Containers,
    private readonly rules: Rules,
    private readonly watcher: PlacementWatcher,
  ) {
    this.hasIndependents = layouts.core.protocol.entries.items.some(
      ({ options }) => options?.parentFromEntity === false,
    );
  }

  /**
   * Each loop over entities ends a method of its own. V8 compiles a long loop during its first run, and that code bails
   * out at whatever follows the loop, in tick after tick.
   */
  run(): void {
    const { touched } = this.layouts.core;
    if (this.containers.scale > 0) this.queueCrossers();
    // Only now, since a mover that this takes STEADY from may have left its cell without saying so.
    if (this.hasIndependents) this.updateIndependents();
    if (touched.size === 0) return;
    touched.sort(byIndex);
    for (let i = 0; i < touched.size; i++) {
      this.scan(touched.items[i]);
      touched.items[i].queue.clear();
    }
    touched.clear();
    this.addAllEvents();
    if (this.chosen.size > 0) this.chosen.clear();
  }

  private queueCrossers(): void {
    const { crossers } = this;
    const { byTable } = this.layouts;
    for (let i = 0; i < byTable.length; i++) {
      if (byTable[i] && this.canCross(byTable[i])) findCrossers(byTable[i], this.containers.scale, crossers);
    }
    crossers.sort(byKey);
    for (let i = 0; i < crossers.size; i++) crossers.items[i].table.touch(crossers.items[i].row, MOVED);
    crossers.clear();
  }

  /** Visits the queued entities, without those that the visits add. */
  eachQueued(isWanted: (table: Table) => boolean, visit: (entity: EntityImpl, flags: number) => void): void {
    const { touched } = this.layouts.core;
    touched.sort(byIndex);
    for (const table of touched.toArray().filter(isWanted)) {
      const { queue } = table;
      for (let i = 0, end = queue.size; i < end; i++)
        visit(table.entities[queue.items[i]]!, table.flags[queue.items[i]]);
    }
  }

  /** A node that streams on its own travels in world space, so it moves when an ancestor does. */
  private updateIndependents(): void {
    this.eachQueued(
      ({ entry }) => entry?.options !== undefined,
      (entity, flags) => {
        if (flags & LINKED && (entity.table.independent || entity.extra?.independentBelow)) {
          for (let above = entity.extra?.parent; above; above = above.extra?.parent) unsteady(above);
        }
        if (!entity.extra?.independentBelow || (flags & (MOVED | LINKED)) === 0) return;
        eachIndependent(entity, ({ table, row }) => table.transform && table.touch(row, MOVED));
      },
    );
    this.eachQueued(
      ({ independent, transform }) => independent && transform !== undefined,
      (entity) => {
        const { table, row } = entity;
        rawsOf(worldPoseOf(entity)!).forEach((raw, i) => table.transform!.columns[i].wire.fill(row, raw));
        table.flags[row] |= MOVED;
      },
    );
  }

  private canCross({ isRoot, table }: Layout): boolean {
    return this.containers.scale > 0 && isRoot && table.transform !== undefined;
  }

  private scan(table: Table): void {
    const { queue, flags, entities } = table;
    const layout = this.layouts.of(table);
    const canCross = this.canCross(layout);
    for (let i = 0; i < queue.size; i++) {
      const row = queue.items[i];
      const entity = entities[row]!;
      const isSteady = (flags[row] & QUEUED) === MOVED && layout.baseline.isMoving(row);
      if (isSteady) flags[row] &= ~(MOVED | STEADY);
      else {
        // It may have moved without saying so.
        if (flags[row] & STEADY) flags[row] = (flags[row] & ~STEADY) | MOVED;
        this.special.push(entity);
      }
      if (!isSteady && (flags[row] & DEAD || entity.extra?.released)) this.withdraw(entity, layout);
      else if (flags[row] & LINKED || layout.slots[row] === RESTING || (canCross && this.hasCrossed(entity, layout))) {
        this.place(nodeRootOf(entity)!);
      } else if (isSteady) markSteady(entity, layout);
    }
  }

  private hasCrossed(root: EntityImpl, { feeds }: Layout<ServerFeed>): boolean {
    const { container } = feeds[root.row]!;
    return container.name === undefined && nodeParentOf(root) === undefined && this.containers.hasLeft(root, container);
  }

  /** The feed of a hierarchy. It is chosen once in a tick, so nothing enters two. */
  feedFor(root: EntityImpl): ServerFeed {
    if (!root.extra?.children?.length) return this.containers.feedFor(root);
    if (!this.chosen.has(root)) {
      if (!root.extra.placement && !this.layouts.feedOf(root)) this.rules.weigh(root);
      this.chosen.set(root, this.containers.feedFor(root));
    }
    return this.chosen.get(root)!;
  }

  private place(node: EntityImpl): void {
    const root = hierarchyRootOf(node);
    const feed = this.feedFor(root);
    if (root.extra?.children) this.putTree(root, node, feed);
    else this.put(root, feed);
  }

  private putTree(root: EntityImpl, node: EntityImpl, feed: ServerFeed): void {
    // A node that is already in the feed has its subtree there too, but for what was attached in this tick.
    const put = (at: EntityImpl): boolean => this.put(at, feed);
    eachNode(root, put);
    if (node !== root) eachNode(node, put);
  }

  /** Puts one node in a feed. @returns False if it was there already. */
  private put(root: EntityImpl, feed: ServerFeed): boolean {
    const { feeds, slots } = this.layouts.of(root.table);
    const from = feeds[root.row];
    const rested = from !== undefined && slots[root.row] === RESTING;
    const rests = (from === undefined || rested) && isAsMapped(root, this.layouts);
    if (from === feed && rests === rested) return false;
    if (rested) (this.eventful.of(from).roused ??= new Runs()).add(...runOf(root));
    if (rests) (this.eventful.of(feed).rested ??= new Runs()).add(...runOf(root));
    if (root.entry.members.length === 1) this.transfer(root, feed, rests);
    else this.transferAll(root, feed, rests);
    if (from?.solo && from !== feed) this.reviewRest(root, from.solo);
    return true;
  }

  private transferAll(root: EntityImpl, feed: ServerFeed, rests: boolean): void {
    eachMember(root, (member) => this.transfer(member, feed, rests));
  }

  private transfer(entity: EntityImpl, feed: ServerFeed, rests: boolean): void {
    const { table, row } = entity;
    const { feeds, slots, baseline } = this.layouts.of(table);
    const from = feeds[row];
    if (from && slots[row] !== RESTING) this.eventful.of(from).leaving.push(entity);
    else slots[row] = rests ? RESTING : 0;
    feeds[row] = feed;
    this.watcher.moved(entity, from, feed);
    if (rests) return;
    if (!baseline.isMoving(row)) baseline.reset(row);
    unsteady(entity);
    table.flags[row] |= ENTERING;
    this.eventful.of(feed).entering.push(entity);
  }

  /** Takes a despawned or released entity out of its feed. It keeps the feed's name until the tick is sent. */
  private withdraw(entity: EntityImpl, { feeds, slots, isRoot }: Layout<ServerFeed>): void {
    const { table, row } = entity;
    const feed = feeds[row];
    const isReleased = entity.extra?.released === true;
    if (table.flags[row] & DEAD) this.dead.push(entity);
    // What was written after a release is private, and links are of no use to what is leaving.
    table.flags[row] &= isReleased ? ~(LINKED | MOVED) : ~LINKED;
    if (!feed) return;
    if (isRoot && feed.solo) this.reviewRest(entity, feed.solo);
    const events = this.eventful.of(feed);
    const hasNews = !isReleased && (table.flags[row] & (MOVED | CHANGED)) !== 0;
    const last = isReleased ? feed : this.lastFeedOf(entity, feed);
    const rested = slots[row] === RESTING;
    if (hasNews && (rested || last !== feed)) {
      table.flags[row] &= ~MOVED;
      this.watcher.endedUnsent(entity, feed, last);
    } else if (hasNews && table.flags[row] & CHANGED) events.changed.push(entity);
    if (!rested) events.leaving.push(entity);
    else if (isRoot) (events.roused ??= new Runs()).add(...runOf(entity));
    feeds[row] = isReleased ? undefined : last;
    this.watcher.moved(entity, feed, undefined);
  }

  /** Where a despawned entity's last state belongs: it may have been hidden in the tick in which it ended. */
  private lastFeedOf(entity: EntityImpl, feed: ServerFeed): ServerFeed {
    const root = hierarchyRootOf(nodeRootOf(entity)!);
    return this.containers.suits(feed, root) ? feed : this.feedFor(root);
  }

  /** Whatever showed, hid, pulled or ruled a node that leaves a solo did so to the rest of its hierarchy too. */
  private reviewRest(node: EntityImpl, { root }: Solo): void {
    if (this.rules.isMarked(node)) this.rules.everyViewIsStale = true;
    if (root !== node && root.alive && root.isRoot && nodeParentOf(root) === undefined) this.place(root);
  }

  private addAllEvents(): void {
    const { items, size } = this.special;
    for (let i = 0; i < size; i++) this.addEvents(items[i]);
  }

  private addEvents(entity: EntityImpl): void {
    const { table, row } = entity;
    const { feeds, slots, baseline } = this.layouts.byTable[table.index];
    const flags = table.flags[row];
    const feed = feeds[row];
    if (feed === undefined || flags & (DEAD | ENTERING) || slots[row] === RESTING) return;
    if (flags & (CHANGED | LINKED)) this.eventful.of(feed).changed.push(entity);
    if (flags & LINKED) this.noteRelinked(entity, feed);
    const lanes = flags & MOVED && !baseline.isMoving(row) ? baseline.differences(row) : 0;
    if (lanes === 0) return;
    baseline.start(row, lanes).moved = lanes;
    this.eventful.of(feed).waking.push(entity);
  }

  private noteRelinked(root: EntityImpl, feed: ServerFeed): void {
    eachMember(root, (member) => this.watcher.moved(member, feed, feed));
  }

  /** Call once the events are written. */
  settle(): void {
    const { special, eventful } = this;
    if (special.size > 0) {
      settleRows(special, this.layouts);
      special.clear();
    }
    if (eventful.feeds.size === 0) return;
    settleFeeds(eventful.feeds, this.containers);
    eventful.clear();
  }

  /** Call once the tick is sent. */
  freeDead(): void {
    if (this.dead.size > 0) {
      releaseRows(this.dead, this.layouts, this.rules);
      this.dead.clear();
    }
    if (this.chosen.size > 0) this.chosen.clear();
  }
}
