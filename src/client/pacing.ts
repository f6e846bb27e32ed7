/** Reads what server/pacer.ts writes: motion in turns, for a client under a budget. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Feed } from '../wire/feed.js';
import type { Receiver } from '../wire/receiver.js';
import { readMover } from '../wire/record.js';
import { Trace, Traces } from '../wire/trace.js';
import type { EntityImpl } from '../world/entity.js';

export class Pacing {
  /** A trace stays here after its entity has left the feed, until its turn comes. */
  readonly queues = new WeakMap<Feed, Traces>();

  constructor(private readonly receiver: Receiver) {}

  /** The tick that a mover's lanes are of. */
  tickOf(entity: EntityImpl): number | undefined {
    return this.queues.get(this.receiver.layouts.feedOf(entity)!)?.get(entity)?.tick;
  }

  private traceOf(entity: EntityImpl, tick: number): Trace {
    return new Trace(entity, this.receiver.layouts.of(entity.table).baseline, tick);
  }

  /** Call for a feed that stands as it does after this tick's motion. */
  adopt(feed: Feed): void {
    const queue = new Traces();
    const { tick } = this.receiver.layouts.core;
    for (let slot = 0; slot < feed.movers; slot++) queue.add(this.traceOf(feed.members[slot], tick));
    this.queues.set(feed, queue);
  }

  private stride(input: BitSource, queue: Traces, trace: Trace | undefined): void {
    const { layouts, journal } = this.receiver;
    if (!trace || trace.tick >= layouts.core.tick) throw malformed('it moves what is not due');
    queue.requeue(trace).read(input, layouts.core.tick);
    trace.inject(journal);
  }

  /** @returns False if the shared blocks go on from the next frame. */
  read(input: BitSource, moving: readonly Feed[]): boolean {
    if (moving.length === 0) return true;
    while (input.flag()) this.readNews(input, moving[input.getIndex(moving.length)]);
    while (input.flag()) this.readTurn(input, moving[input.getIndex(moving.length)]);
    for (const feed of moving) if (feed.movers === 0) this.adopt(feed);
    if (!input.flag()) return true;
    for (const { members, movers } of moving) {
      for (const { table, row } of members.slice(0, movers))
        readMover(input, this.receiver.layouts.of(table).baseline, row);
    }
    return false;
  }

  private readNews(input: BitSource, feed: Feed): void {
    const queue = this.queues.get(feed)!;
    const { members } = feed;
    const { tick } = this.receiver.layouts.core;
    const readSlot = (): number => {
      const slot = input.getIndex(members.length);
      if (slot >= feed.movers) throw malformed('it moves something that is at rest');
      return slot;
    };
    for (let left = input.getCount(); left > 0; left--) this.readEnded(input);
    const fresh = Array.from({ length: input.getCount() }, () =>
      queue.add(this.traceOf(members[readSlot()], tick - 1)),
    );
    for (let left = input.getCount(); left > 0; left--) {
      const slot = readSlot();
      const trace = queue.get(members[slot])!;
      this.stride(input, queue, trace);
      queue.delete(trace.entity);
      trace.baseline.stop(trace.entity.row);
      feed.sleep(slot);
    }
    for (const { entity, tick: then } of fresh) if (then < tick) this.stride(input, queue, queue.get(entity));
    for (let left = input.getCount(); left > 0; left--) this.stride(input, queue, queue.get(members[readSlot()]));
  }

  /** The events gave a despawned mover's last lanes from where the shared blocks had it. */
  private readEnded(input: BitSource): void {
    const { layouts, journal } = this.receiver;
    const entity = layouts.core.index.get(input.getWide());
    if (!entity?.entry.onWire) throw malformed('it ends an entity that is not there');
    const { baseline } = layouts.of(entity.table);
    baseline.countsOf(entity.row).forEach((count, lane) => (baseline.next[lane] = count + input.getSignedSmall()));
    baseline.inject(entity.row, journal);
  }

  private readTurn(input: BitSource, feed: Feed): void {
    const queue = this.queues.get(feed)!;
    for (let left = input.getCount() + 1; left > 0;) {
      if (!queue.first) throw malformed('it moves more than is moving');
      const { entity, baseline } = queue.first;
      if (entity.alive && this.receiver.layouts.feedOf(entity) === feed && baseline.isMoving(entity.row)) {
        this.stride(input, queue, queue.first);
        left--;
      } else queue.delete(entity);
    }
  }
}
