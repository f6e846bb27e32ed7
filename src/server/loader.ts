/**
 * Spreads snapshots over ticks, nearest first. A view does not hold a feed until all of it has been sent. What a view
 * gets in a tick depends on no other view, or the timing of its bytes would tell of what it may not see.
 */
import type { BitSink } from '../bits/sink.js';
import type { Limits } from '../limits.js';
import type { Layouts } from '../wire/layout.js';
import { PROGRESS_BITS, WHOLE } from '../wire/parts.js';
import { Bag } from '../world/bag.js';
import type { Blocks } from './blocks.js';
import { distanceOf } from './budget.js';
import type { ConnectionImpl } from './connection.js';
import type { ServerFeed } from './feed.js';
import { Delivery, PART_SLOTS } from './parts.js';
import { BIG_HIERARCHY } from './rules.js';
import type { ViewImpl } from './view.js';

/** A feed that has waited a second counts as this many cells nearer, so that a view on the move starves none. */
const CELLS_PER_SECOND = 2;

/** What is on its way to one view. */
export class Load {
  readonly deliveries = new Map<ServerFeed, Delivery>();
  /** For this tick's packet: the parts to send, and the feeds that it adds. */
  parts: Uint8Array[] = [];
  readonly done = new Set<Delivery>();
  /** Entities that have been dealt with. */
  sent = 0;
  isCatchUp = false;
  /** Set when too many calls wait for it, to have it all come with the next frame. */
  isRushed = false;
  /** Set when the transport that took its parts is gone. */
  isLost = false;

  /** Whether the client's first state is still incomplete after this tick. */
  get isJoining(): boolean {
    for (const delivery of this.deliveries.values()) if (delivery.isFirst && !this.done.has(delivery)) return true;
    return false;
  }
}

interface Room {
  bytes: number;
  entities: number;
}

type Feeds = Pick<Bag<ServerFeed>, 'items' | 'size'>;

export class Loader {
  /** The views that have a load. */
  readonly views = new Set<ViewImpl>();
  /** Pairs of the feed that an entity left in this tick and the one that it entered. */
  private readonly crossings = new Bag<ServerFeed>();

  /** @param scale Cells per unit of length. */
  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly limits: Limits,
    private readonly blocks: Blocks,
    private readonly scale: number,
  ) {}

  crossed(from: ServerFeed, to: ServerFeed): void {
    this.crossings.push(from);
    this.crossings.push(to);
  }

  /** Call between a tick's events and its motion. */
  noteEvents(): void {
    const feeds = new Set<ServerFeed>();
    for (const view of this.views) {
      if (view.closed || view.load!.isLost) this.end(view);
      else for (const feed of view.load!.deliveries.keys()) if (feed.edits) feeds.add(feed);
    }
    for (const feed of feeds) feed.edits?.note(feed);
  }

  private roomOf({ budget, link, view }: ConnectionImpl): Room {
    const { snapshotBytes, snapshotEntities } = this.limits;
    // On a slow link, what the client needs now must not queue up behind parts.
    const bytes = view.load ? snapshotBytes - link.queuedBytes : snapshotBytes;
    return { bytes: Math.min(bytes, budget?.snapshotCredit ?? Infinity), entities: snapshotEntities };
  }

  /** Takes the feeds' whole snapshots out of the room, if they fit. */
  private fit(connection: ConnectionImpl, room: Room, { items, size }: Feeds, isForced = false): boolean {
    let entities = 0;
    let bits = 0;
    for (let i = 0; i < size; i++) entities += items[i].members.length;
    if (entities > room.entities && !isForced) return false;
    for (let i = 0; i < size; i++) if (items[i].members.length > 0) bits += this.blocks.snapshotBits(items[i]);
    if (bits > 8 * Math.max(0, room.bytes) && !isForced) return false;
    this.spend(connection, room, bits / 8, entities);
    return true;
  }

  private spend({ budget }: ConnectionImpl, room: Room, bytes: number, entities: number): void {
    room.bytes -= bytes;
    room.entities -= entities;
    if (budget) budget.snapshotCredit -= bytes;
  }

  /** Has a view's load be of just these feeds. @returns Their deliveries, the most urgent first. */
  private plan(view: ViewImpl, feeds: readonly ServerFeed[]): Delivery[] {
    const { tick, protocol } = this.layouts.core;
    const { deliveries } = (view.load ??= new Load());
    const isFirst = (view.connection as ConnectionImpl).frames === 0;
    const wanted = new Set(feeds);
    this.views.add(view);
    for (const [feed, delivery] of deliveries) if (!wanted.has(feed) && deliveries.delete(feed)) delivery.close();
    const ranked = feeds.map((feed) => {
      if (!deliveries.has(feed)) deliveries.set(feed, new Delivery(feed, tick, isFirst));
      const delivery = deliveries.get(feed)!;
      const waited = (tick - delivery.sinceTick) / protocol.tickRate;
      return { delivery, rank: distanceOf(view, feed, this.scale) - CELLS_PER_SECOND * waited };
    });
    ranked.sort((a, b) => a.rank - b.rank || a.delivery.feed.serial - b.delivery.feed.serial);
    return ranked.map(({ delivery }) => delivery);
  }

  /** @returns Whether nothing is left of it. */
  private sendParts(connection: ConnectionImpl, room: Room, delivery: Delivery): boolean {
    const load = connection.view.load!;
    while (delivery.left > 0 && room.bytes > 0 && room.entities > 0) {
      const entities = Math.min(PART_SLOTS, delivery.left);
      const part = delivery.next(connection.parts + load.parts.length, this.layouts, this.blocks.records);
      if (part) load.parts.push(part);
      load.sent += entities;
      this.spend(connection, room, part ? part.length + 2 : 0, entities);
    }
    return delivery.left === 0;
  }

  /**
   * @param feeds All that the view wants and does not hold. Those that it is to hold from this tick on are left.
   * @param dropped Those that it has let go of in this tick.
   */
  admit(view: ViewImpl, feeds: Bag<ServerFeed>, dropped: Bag<ServerFeed>): void {
    const connection = view.connection as ConnectionImpl;
    // A view that gets no frames holds all that it wants, so that its calls are logged. Its catch-up is spread instead.
    if (connection.isBehind || connection.isLocal) return;
    const room = this.roomOf(connection);
    if (!view.load && this.fit(connection, room, feeds)) return;
    const admitted = this.spread(connection, room, feeds.toArray(), dropped.toArray());
    feeds.clear();
    for (const feed of admitted) feeds.push(feed);
  }

  /** @returns The feeds that are complete with this tick. */
  private spread(connection: ConnectionImpl, room: Room, feeds: ServerFeed[], dropped: ServerFeed[]): ServerFeed[] {
    const { view } = connection;
    const deliveries = this.plan(view, feeds);
    const load = view.load!;
    const entered = this.enteredFromHeld(view, dropped);
    // A spawn is an event, and is not slowed because it is the first in its feed. A big hierarchy is.
    const isSpawn = ({ madeTick, solo, members }: ServerFeed): boolean =>
      connection.frames > 0 && madeTick === this.layouts.core.tick && (!solo || members.length <= BIG_HIERARCHY);
    for (const delivery of deliveries) {
      const { feed, hasBegun, left } = delivery;
      const hasRoom = room.bytes > 0 && room.entities > 0;
      const mustGo = load.isRushed || entered.has(feed) || isSpawn(feed);
      const goesWhole =
        mustGo || (hasRoom && !hasBegun && this.fit(connection, room, { items: [feed], size: 1 }, left <= PART_SLOTS));
      if (goesWhole) load.sent += left;
      if (goesWhole || this.sendParts(connection, room, delivery)) load.done.add(delivery);
    }
    const done = [...load.done];
    if (connection.budget && done.some(({ isFirst }) => isFirst)) connection.budget.forgives = true;
    return done.map(({ feed }) => feed);
  }

  /** Such a feed cannot wait: what has moved into it would be despawned, and lose its handle. */
  private enteredFromHeld(view: ViewImpl, dropped: readonly ServerFeed[]): Set<ServerFeed> {
    const { items: crossings, size } = this.crossings;
    const entered = new Set<ServerFeed>();
    for (let i = 0; i < size; i += 2)
      if (view.holds(crossings[i]) || dropped.includes(crossings[i])) entered.add(crossings[i + 1]);
    return entered;
  }

  /** For a connection that is behind and can take data. @returns Whether its catch-up can be in this tick. */
  prepareCatchUp(connection: ConnectionImpl): boolean {
    const { view } = connection;
    const room = this.roomOf(connection);
    // What comes into view meanwhile goes with the frame, or a view on the move would never catch up.
    const feeds = [...view.places.keys()].filter((feed) => !view.load?.isCatchUp || view.load.deliveries.has(feed));
    if (connection.isLocal || (!view.load && this.fit(connection, room, { items: feeds, size: feeds.length })))
      return true;
    const deliveries = this.plan(view, feeds);
    const load = view.load!;
    load.isCatchUp = true;
    if (!deliveries.every((delivery) => this.sendParts(connection, room, delivery))) return false;
    for (const delivery of deliveries) load.done.add(delivery);
    return true;
  }

  writeParts(out: BitSink, connection: ConnectionImpl): void {
    const { deliveries, done, parts, sent, isJoining } = connection.view.load!;
    let [left, oldest] = [0, connection.parts];
    for (const delivery of deliveries.values()) {
      if (!done.has(delivery)) left += delivery.left;
      oldest = Math.min(oldest, delivery.oldest);
    }
    out.put(left === 0 ? WHOLE : Math.floor((WHOLE * sent) / (sent + left)), PROGRESS_BITS);
    out.flag(isJoining);
    out.putWide(oldest);
    out.putWide(connection.parts);
    out.putSmall(parts.length);
    connection.parts += parts.length;
    for (const part of parts.splice(0)) out.putBytes(part);
  }

  /** In place of a feed's records, in a frame that has parts. */
  writeMembers(out: BitSink, { load }: ViewImpl, feed: ServerFeed): void {
    const delivery = load!.deliveries.get(feed);
    if (out.flag(delivery?.hasBegun === true)) delivery!.write(out, this.blocks.records);
    else this.blocks.copySnapshot(out, feed);
  }

  /** Call once the frames are built. */
  finish(): void {
    if (this.crossings.size > 0) this.crossings.clear();
    if (this.views.size === 0) return;
    for (const view of this.views) {
      const { deliveries, done } = view.load!;
      for (const delivery of done) if (deliveries.delete(delivery.feed)) delivery.close();
      done.clear();
      // What it waits for is found by choosing anew.
      view.stale = true;
      if (deliveries.size === 0) this.end(view);
    }
  }

  /** Forgets what a view was sent. */
  end(view: ViewImpl): void {
    for (const delivery of view.load?.deliveries.values() ?? []) delivery.close();
    view.load = undefined;
    this.views.delete(view);
  }
}
