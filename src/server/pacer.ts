/**
 * The motion of a connection whose budget is too small for the shared blocks. Containers take turns, by distance and
 * waiting time, and within one the movers do. Events still come from the shared blocks.
 *
 *   paced = {1 feed ended fresh asleep urgent} 0 {1 feed count {stride}} 0 (0 | 1 {mover})
 */
import { bitsFor } from '../bits/codes.js';
import { BitSink } from '../bits/sink.js';
import type { Layouts } from '../wire/layout.js';
import type { Sleeper } from '../wire/motion-writer.js';
import { writeMover } from '../wire/record.js';
import { Trace, Traces } from '../wire/trace.js';
import type { EntityImpl } from '../world/entity.js';
import { eachMember } from '../world/tree.js';
import type { Blocks } from './blocks.js';
import { distanceOf } from './budget.js';
import type { ConnectionImpl } from './connection.js';
import type { ServerFeed } from './feed.js';

/** No mover waits longer than this, whatever the budget. The rest of a second is for its way to the client. */
const MOST_LAG_SECONDS = 0.8;
/** Pacing ends once the shared blocks would have taken less than this share of the budget, for about a second. */
const AMPLE_SHARE = 0.85;
const NO_SLEEPERS: readonly Sleeper[] = [];
const scratch = new BitSink();

/** One feed's traces, and what this tick's events have done to them. */
class Queue extends Traces {
  ended: Trace[] = [];
  fresh: [slot: number, trace: Trace][] = [];
  urgent: Trace[] = [];
  priority = 0;
}

export class Pacer {
  readonly queues = new WeakMap<ServerFeed, Queue>();
  /** Entities whose motion must be in this tick's frame. */
  private readonly due: EntityImpl[] = [];
  private readonly mostLag: number;
  /** Fading sums of the bytes that the link sent, of the frames among them, and of what those would have been. */
  private readonly sums = { ticks: 0, sent: 0, frames: 0, shared: 0 };
  private savedBits = 0;
  /** Set by the frame that returns to the shared blocks. */
  isOver = false;

  /** @param scale Cells per unit of length. */
  constructor(
    private readonly connection: ConnectionImpl,
    private readonly layouts: Layouts<ServerFeed>,
    private readonly scale: number,
  ) {
    this.mostLag = Math.max(1, Math.floor(MOST_LAG_SECONDS * layouts.core.protocol.tickRate));
  }

  private traceOf(entity: EntityImpl, tick: number): Trace {
    return new Trace(entity, this.layouts.byTable[entity.table.index].baseline, tick);
  }

  private slotOf({ table, row }: EntityImpl): number {
    return this.layouts.byTable[table.index].slots[row];
  }

  /** Call for a feed that the client has as it stands after this tick's motion. */
  adopt(feed: ServerFeed): void {
    const queue = new Queue();
    for (let slot = 0; slot < feed.movers; slot++) queue.add(this.traceOf(feed.members[slot], this.layouts.core.tick));
    this.queues.set(feed, queue);
  }

  /** Call between a tick's events and its motion. */
  noteEvents(): void {
    const { eventful } = this.connection.view;
    for (let i = 0; i < eventful.size; i++) {
      const feed = eventful.items[i];
      const queue = this.queues.get(feed)!;
      const { changed, leaving, waking, entering } = feed.events!;
      for (const entity of changed.toArray()) this.due.push(entity);
      for (const entity of leaving.toArray()) {
        const trace = queue.delete(entity);
        if (trace && !entity.alive) queue.ended.push(trace);
      }
      for (const entity of [...waking.toArray(), ...entering.toArray()]) {
        const slot = this.slotOf(entity);
        if (slot < feed.movers) queue.fresh.push([slot, queue.add(this.traceOf(entity, this.layouts.core.tick - 1))]);
      }
    }
  }

  /** Call before the controls are written, which forget the teleports. */
  noteJumps(): void {
    for (const entity of this.connection.controls.jumps) this.due.push(entity);
  }

  /** What the client owns, predicts or follows is never slowed, and a change or a call finds its entity in place. */
  private findUrgent(): void {
    const { connection, due, layouts } = this;
    const { view, controls, calls } = connection;
    const add = (entity: EntityImpl): void => void due.push(entity);
    for (const root of layouts.core.owned.get(connection) ?? []) eachMember(root, add);
    for (const root of controls.shared.keys()) eachMember(root, add);
    for (const { entity } of view.follows) add(entity);
    for (let i = 0; i < calls.size; i++) if (calls.items[i].entity) add(calls.items[i].entity!);
    for (const entity of new Set(due.splice(0))) {
      const feed = entity.alive ? layouts.feedOf(entity) : undefined;
      const queue = view.places.get(feed!)! >= 0 ? this.queues.get(feed!) : undefined;
      const trace = queue?.get(entity);
      if (trace) queue!.urgent.push(trace);
    }
  }

  write(out: BitSink, blocks: Blocks): void {
    const { view, budget } = this.connection;
    const { moving, movingNumbers } = view.list;
    const start = out.bitLength;
    this.findUrgent();
    if (moving.length === 0) return;
    moving.forEach((feed, index) => this.writeNews(out, feed, index, blocks.sleepers!.get(feed) ?? NO_SLEEPERS));
    out.flag(false);
    this.isOver = this.isAmple();
    // Where the link sends each frame twice, a byte of it costs two.
    const cost = this.sums.frames > 0 ? Math.max(1, this.sums.sent / this.sums.frames) : 1;
    this.writeTurns(out, this.isOver ? Infinity : (8 * budget!.credit) / cost);
    if (out.flag(this.isOver)) this.writeMovers(out);
    if (budget) budget.forgives ||= this.isOver;
    this.savedBits = blocks.motionBits(movingNumbers) - (out.bitLength - start);
  }

  private writeNews(out: BitSink, feed: ServerFeed, index: number, sleepers: readonly Sleeper[]): void {
    const queue = this.queues.get(feed)!;
    const { ended, fresh, urgent } = queue;
    if (ended.length + fresh.length + sleepers.length + urgent.length === 0) return;
    const { tick } = this.layouts.core;
    const slotBits = bitsFor(feed.members.length);
    out.flag(true);
    out.putLong(index, bitsFor(this.connection.view.list.moving.length));
    out.putSmall(ended.length);
    for (const trace of ended) {
      const { entity, baseline } = trace;
      out.putWide(entity.key);
      baseline.countsOf(entity.row).forEach((count, lane) => out.putSignedSmall(count - trace.count(lane)));
    }
    out.putSmall(fresh.length);
    for (const [slot] of fresh) out.putLong(slot, slotBits);
    out.putSmall(sleepers.length);
    for (const { slot, entity } of sleepers) {
      out.putLong(slot, slotBits);
      queue.delete(entity)!.write(out, tick);
    }
    for (const [, trace] of fresh) if (trace.tick < tick) queue.requeue(trace).write(out, tick);
    const rest = urgent.filter((trace) => trace.tick < tick);
    out.putSmall(rest.length);
    for (const trace of rest.sort((a, b) => this.slotOf(a.entity) - this.slotOf(b.entity))) {
      out.putLong(this.slotOf(trace.entity), slotBits);
      queue.requeue(trace).write(out, tick);
    }
    ended.length = fresh.length = urgent.length = 0;
  }

  /** @param roomBits How long the frame may get. */
  private writeTurns(out: BitSink, roomBits: number): void {
    const { mostLag, scale } = this;
    const { view } = this.connection;
    const { tick } = this.layouts.core;
    const turns = view.list.moving.map((feed, index) => {
      const queue = this.queues.get(feed)!;
      const waited = tick - (queue.first?.tick ?? tick);
      queue.priority = waited / (1 + distanceOf(view, feed, scale) ** 2);
      return { queue, index };
    });
    for (const { queue, index } of turns.sort((a, b) => b.queue.priority - a.queue.priority)) {
      // Or movers that were sent together would all fall due together.
      const least = Math.floor(queue.size / mostLag);
      let count = 0;
      scratch.reset();
      for (let trace = queue.first; trace; trace = queue.first) {
        const isDue = count < least || tick - trace.tick >= mostLag;
        if (trace.tick === tick || (!isDue && out.bitLength + scratch.bitLength >= roomBits)) break;
        queue.requeue(trace).write(scratch, tick);
        count++;
      }
      if (count === 0) continue;
      out.flag(true);
      out.putLong(index, bitsFor(turns.length));
      out.putSmall(count - 1);
      out.copy(scratch, 0, scratch.bitLength);
    }
    out.flag(false);
  }

  /** Gives the client what the shared blocks build on. */
  private writeMovers(out: BitSink): void {
    for (const { moverAt, movers } of this.connection.view.list.moving)
      for (let slot = 0; slot < movers; slot++) writeMover(out, moverAt[slot]);
  }

  /** Call once the frame is sent and charged. */
  measure(frameBytes: number, sentBytes: number): void {
    const { sums } = this;
    const kept = 1 - 1 / Math.max(2, this.layouts.core.protocol.tickRate);
    sums.ticks = kept * sums.ticks + 1;
    sums.sent = kept * sums.sent + sentBytes;
    sums.frames = kept * sums.frames + frameBytes;
    sums.shared = kept * sums.shared + frameBytes + this.savedBits / 8;
    this.savedBits = 0;
  }

  private isAmple(): boolean {
    const { budget } = this.connection;
    const { ticks, sent, frames, shared } = this.sums;
    if (!budget) return true;
    const isTried = ticks > 0.6 * this.layouts.core.protocol.tickRate;
    return isTried && budget.credit > 0 && (shared * sent) / frames < AMPLE_SHARE * ticks * budget.bytesPerTick;
  }
}
