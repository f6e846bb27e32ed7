/**
 * Puts each client's frame together: shared blocks and snapshots, copied bit for bit, and its private part.
 *
 *   frame = header [opening] [loads bindings] [[parts, pacing] drops] [events] (motion | paced) [snapshots]
 *           [guarded fields, controls] [visitors gone calls]
 */
import { bitsFor } from '../bits/codes.js';
import { BitSink } from '../bits/sink.js';
import type { Layouts } from '../wire/layout.js';
import { CALLS, DROPS, EVENTS, FRAME, GUARDS, LOADS, OPENING, packet, PARTS, SNAPSHOTS } from '../wire/packets.js';
import { writeSnapshots } from '../wire/snapshot.js';
import { Bag } from '../world/bag.js';
import type { Blocks } from './blocks.js';
import type { Budget } from './budget.js';
import { CatchUps } from './catch-up.js';
import type { ConnectionImpl, Encoded } from './connection.js';
import type { ServerFeed } from './feed.js';
import type { Guards } from './guards.js';
import type { Loader } from './loader.js';
import { Pacer } from './pacer.js';
import { Slab } from './slab.js';
import type { ViewImpl } from './view.js';

function sameFeeds(a: readonly ServerFeed[], b: readonly ServerFeed[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function sameCalls(a: Bag<Encoded>, b: Bag<Encoded>): boolean {
  if (a.size !== b.size) return false;
  for (let i = 0; i < a.size; i++) if (a.items[i] !== b.items[i]) return false;
  return true;
}

function hasOnlyCalls({ visitors, gone }: ConnectionImpl, header: number): boolean {
  return (header & (SNAPSHOTS | GUARDS)) === 0 && visitors.size + gone.length === 0;
}

export class Frames {
  private readonly out = new BitSink(1024);
  private readonly guarded = new BitSink();
  private readonly slab = new Slab();
  private readonly calls = new Bag<Encoded>();
  private readonly catchUps: CatchUps;
  /** The connections whose motion is slowed from the next tick on. */
  private readonly slowing = new Set<ConnectionImpl>();
  private readonly copySnapshot = (out: BitSink, feed: ServerFeed): void => this.blocks.copySnapshot(out, feed);

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly blocks: Blocks,
    private readonly guards: Guards,
    private readonly loader: Loader,
    /** Cells per unit of length. */
    private readonly scale: number,
  ) {
    this.catchUps = new CatchUps(layouts, blocks.records, guards);
  }

  /** Gives each connection its `frame`, unless it is paused. */
  build(connections: readonly ConnectionImpl[]): void {
    const { out, calls } = this;
    /** The last view whose frame began with blocks alone, and where those end in `out`. */
    let twin: ViewImpl | undefined;
    let blocksEnd = 0;
    let plainFrame: Uint8Array | undefined;
    /** The last such frame that went on with calls alone, which `calls` holds. */
    let callsFrame: Uint8Array | undefined;
    for (let i = 0; i < connections.length; i++) {
      const connection = connections[i];
      const { view, log } = connection;
      if (connection.isBehind && !connection.isPaused) this.spreadCatchUp(connection);
      if (log !== undefined && !this.catchUps.prepare(connection, log)) continue;
      const header = this.headerFor(connection);
      const beginsPlainly = (header & (OPENING | LOADS | DROPS)) === 0 && connection.pacer === undefined;
      // Views that hold the same feeds in the same order, as all do in a small room, get the very same blocks.
      if (
        beginsPlainly &&
        twin &&
        sameFeeds(twin.list.feeds, view.list.feeds) &&
        sameFeeds(twin.list.moving, view.list.moving)
      ) {
        out.rewind(blocksEnd);
        out.setFirstByte(header);
      } else {
        this.writeBlocks(connection, header);
        twin = beginsPlainly ? view : undefined;
        blocksEnd = out.bitLength;
        plainFrame = callsFrame = undefined;
      }
      if ((header & (SNAPSHOTS | GUARDS | CALLS)) === 0) connection.frame = plainFrame ??= this.slab.take(out);
      else if (!twin || !hasOnlyCalls(connection, header)) connection.frame = this.finish(connection, header);
      else if (callsFrame && sameCalls(calls, connection.calls)) {
        connection.frame = callsFrame;
        connection.calls.clear();
      } else {
        calls.clear();
        for (let at = 0; at < connection.calls.size; at++) calls.push(connection.calls.items[at]);
        connection.frame = callsFrame = this.finish(connection, header);
      }
    }
    if (calls.size > 0) calls.clear();
    for (let i = 0; i < connections.length; i++) this.advance(connections[i]);
  }

  /** The connection stays paused for as long as parts go ahead of its catch-up. */
  private spreadCatchUp(connection: ConnectionImpl): void {
    if (this.loader.prepareCatchUp(connection)) return;
    connection.isPaused = true;
    connection.frame = packet(PARTS, (out) => this.loader.writeParts(out, connection));
  }

  /** Call once the view's list of moving feeds is this tick's. @returns Whether its motion is to be slowed. */
  private review(connection: ConnectionImpl, budget: Budget): boolean {
    const isOpening = connection.frames === 0 || connection.isBehind;
    const bits = this.blocks.motionBits(connection.view.list.movingNumbers);
    budget.forgives ||= isOpening;
    if (connection.pacer || bits === 0 || bits <= 8 * budget.credit) return false;
    this.slowing.add(connection);
    return true;
  }

  private headerFor(connection: ConnectionImpl): number {
    const { view, calls, visitors, gone, controls, isBehind } = connection;
    const { eventful, list } = view;
    let kept = 0;
    for (let i = 0; i < eventful.size; i++) {
      const feed = eventful.items[i];
      if (view.dropped.size > 0 && !view.holds(feed)) continue;
      eventful.items[kept++] = feed;
      if (feed.woke) list.wake(feed);
    }
    eventful.size = kept;
    const slows = connection.budget !== undefined && this.review(connection, connection.budget);
    connection.pacer?.noteJumps();
    this.guarded.reset();
    this.guards.write(this.guarded, view);
    if (controls.mayHaveNews) controls.write(this.guarded, this.layouts, this.guards);
    return (
      FRAME |
      (connection.frames === 0 || isBehind ? OPENING : 0) |
      (connection.loads < this.layouts.core.loads.length || controls.hasBindings(this.layouts) ? LOADS : 0) |
      (view.dropped.size > 0 || view.load || slows ? DROPS : 0) |
      (kept > 0 ? EVENTS : 0) |
      (view.added.size > 0 ? SNAPSHOTS : 0) |
      (this.guarded.bitLength > 0 ? GUARDS : 0) |
      (calls.size + visitors.size + gone.length > 0 || (isBehind && connection.log!.hasUnsent) ? CALLS : 0)
    );
  }

  private writeBlocks(connection: ConnectionImpl, header: number): void {
    const { out } = this;
    const { view } = connection;
    out.reset();
    out.put(header, 8);
    if (header & OPENING) {
      out.putWide(this.layouts.core.tick);
      out.putWide(connection.id);
    }
    if (header & LOADS) this.writeLoads(connection);
    if (header & DROPS) this.writeDrops(connection);
    if (header & EVENTS) this.writeEvents(view);
    if (connection.pacer) connection.pacer.write(out, this.blocks);
    else out.copyEach(this.blocks.motion, this.blocks.motionBounds, view.list.movingNumbers);
  }

  /** The header has no bit to spare for what few frames have, so a count of 0 announces that. */
  private writeDrops(connection: ConnectionImpl): void {
    const { out } = this;
    const { dropped, load } = connection.view;
    const slows = this.slowing.size > 0 && this.slowing.has(connection);
    if (load || slows) {
      out.putSmall(0);
      if (out.flag(load !== undefined)) this.loader.writeParts(out, connection);
      out.flag(slows);
    }
    out.putSmall(dropped.size);
    for (let i = 0; i < dropped.size; i++) out.putSmall(dropped.items[i]);
  }

  private memberWriter(view: ViewImpl): (out: BitSink, feed: ServerFeed) => void {
    return (out, feed) => this.loader.writeMembers(out, view, feed);
  }

  /** Writes what follows the blocks. */
  private finish(connection: ConnectionImpl, header: number): Uint8Array {
    const { out } = this;
    const { view } = connection;
    if (header & SNAPSHOTS)
      writeSnapshots(out, this.layouts.core, view.added, view.load ? this.memberWriter(view) : this.copySnapshot);
    if (header & GUARDS) {
      out.copy(this.guarded, 0, this.guarded.bitLength);
      out.flag(false);
    }
    if (header & CALLS) this.writeCalls(connection, header);
    return this.slab.take(out);
  }

  private writeLoads(connection: ConnectionImpl): void {
    const { loads } = this.layouts.core;
    this.out.putSmall(loads.length - connection.loads);
    for (const { layout, base } of loads.slice(connection.loads)) {
      this.out.putSmall(layout.index);
      this.out.putWide(base);
    }
    connection.loads = loads.length;
    connection.controls.writeBindings(this.out);
  }

  private writeEvents({ eventful, list, places }: ViewImpl): void {
    const { out } = this;
    const { events } = this.blocks;
    const bits = bitsFor(list.feeds.length);
    out.putSmall(eventful.size - 1);
    for (let i = 0; i < eventful.size; i++) {
      const feed = eventful.items[i];
      out.putLong(places.get(feed)!, bits);
      out.copy(events, feed.departuresFrom, feed.departuresTo);
      out.copy(events, feed.arrivalsFrom, feed.arrivalsTo);
    }
  }

  private writeCalls({ visitors, gone, calls, isBehind, log }: ConnectionImpl, header: number): void {
    const { out } = this;
    if (isBehind) log!.writeUnsent(out, 'records');
    else {
      // An opening frame has any number of lists of visitors.
      if (header & OPENING) out.putSmall(1);
      if (visitors.size === 0) out.putSmall(0);
      else {
        this.catchUps.writeVisitors(out, [...visitors]);
        visitors.clear();
      }
    }
    out.putSmall(gone.length);
    if (gone.length > 0) for (const id of gone.splice(0)) out.putWide(id);
    if (isBehind) return log!.writeUnsent(out, 'call');
    out.putSmall(calls.size);
    for (let i = 0; i < calls.size;) {
      // Calls that were encoded one after another are copied in one go.
      const { sink, from } = calls.items[i];
      let { to } = calls.items[i];
      while (++i < calls.size && calls.items[i].from === to && calls.items[i].sink === sink) to = calls.items[i].to;
      out.copy(sink, from, to);
    }
    calls.clear();
  }

  /** Makes the edits to a view's lists that its client makes on reading the frame. */
  private advance(connection: ConnectionImpl): void {
    const { list, places, added, dropped, eventful, stilled } = connection.view;
    if (connection.pacer?.isOver) connection.pacer = undefined;
    for (let i = 0; i < stilled.size; i++) list.still(stilled.items[i]);
    stilled.clear();
    for (let i = 0; i < added.size; i++) {
      places.set(added.items[i], list.feeds.length);
      list.add(added.items[i]);
      connection.pacer?.adopt(added.items[i]);
    }
    if (this.slowing.size > 0 && this.slowing.delete(connection)) {
      connection.pacer = new Pacer(connection, this.layouts, this.scale);
      for (const feed of list.feeds) connection.pacer.adopt(feed);
    }
    added.clear();
    dropped.clear();
    eventful.clear();
  }
}
