/** Encodes each feed's block once a tick, and its snapshot at most once. Frames are copied together from these. */
import { BitSink } from '../bits/sink.js';
import { writeArrivals, writeDepartures } from '../wire/events.js';
import type { Feed } from '../wire/feed.js';
import type { Layouts } from '../wire/layout.js';
import { MotionWriter, type Sleeper } from '../wire/motion-writer.js';
import { RecordWriter } from '../wire/record.js';
import { writeRecords } from '../wire/snapshot.js';
import type { Bag } from '../world/bag.js';
import type { ServerFeed } from './feed.js';

export class Blocks {
  readonly events = new BitSink(1024);
  readonly motion = new BitSink(1024);
  readonly snapshots = new BitSink(1024);
  readonly records: RecordWriter;
  private readonly motionWriter = new MotionWriter<ServerFeed>();

  constructor(private readonly layouts: Layouts<ServerFeed>) {
    this.records = new RecordWriter(layouts);
  }

  encodeEvents({ items: eventful, size }: Bag<ServerFeed>): void {
    const { events: out, layouts, motionWriter } = this;
    out.reset();
    this.snapshots.reset();
    for (let i = 0; i < size; i++) {
      const feed = eventful[i];
      feed.woke = feed.movers === 0;
      feed.departuresFrom = out.bitLength;
      writeDepartures(out, feed, feed.events!, layouts);
      feed.departuresTo = out.bitLength;
    }
    for (let i = 0; i < size; i++) {
      const feed = eventful[i];
      feed.arrivalsFrom = out.bitLength;
      writeArrivals(out, feed, feed.events!, layouts, feed.holders.length > 0 ? this.records : undefined);
      feed.arrivalsTo = out.bitLength;
      const hadMovers = !feed.woke;
      feed.woke &&= feed.movers > 0;
      if (feed.woke) motionWriter.add(feed);
      if (feed.woke || hadMovers) motionWriter.recount(feed);
      const { holders } = feed;
      for (let at = 0; at < holders.length; at++) holders[at].eventful.push(feed);
    }
  }

  /** By a feed's number, where its motion starts and ends. */
  get motionBounds(): Int32Array {
    return this.motionWriter.bounds;
  }

  /** This tick's, by feed, if `encodeMotion` was asked to keep them. */
  get sleepers(): ReadonlyMap<Feed, readonly Sleeper[]> | undefined {
    return this.motionWriter.sleepers;
  }

  /** The size of this tick's motion in the feeds with these numbers. */
  motionBits(numbers: readonly number[]): number {
    return numbers.reduce((bits, number) => bits + this.motionBounds[number + 1] - this.motionBounds[number], 0);
  }

  encodeMotion(keepsSleepers: boolean): void {
    const { motion: out, motionWriter } = this;
    const { byTable, core } = this.layouts;
    const { stilled } = motionWriter;
    motionWriter.sleepers = keepsSleepers ? new Map() : undefined;
    out.reset();
    motionWriter.write(out, byTable, core.tick);
    if (stilled.size === 0) return;
    for (let i = 0; i < stilled.size; i++) {
      const feed = stilled.items[i];
      for (let at = 0; at < feed.holders.length; at++) feed.holders[at].stilled.push(feed);
    }
    stilled.clear();
  }

  /** Encodes a feed's snapshot. @returns Its size. */
  snapshotBits(feed: ServerFeed): number {
    const { snapshots } = this;
    if (feed.snapshotTick !== this.layouts.core.tick) {
      feed.snapshotTick = this.layouts.core.tick;
      feed.snapshotFrom = snapshots.bitLength;
      writeRecords(snapshots, feed.members, this.records);
      feed.snapshotTo = snapshots.bitLength;
    }
    return feed.snapshotTo - feed.snapshotFrom;
  }

  copySnapshot(out: BitSink, feed: ServerFeed): void {
    this.snapshotBits(feed);
    out.copy(this.snapshots, feed.snapshotFrom, feed.snapshotTo);
  }
}
