/** A feed's members in parts of a fixed number of slots, and which of those that a view was sent still hold. */
import { BitSink } from '../bits/sink.js';
import type { Layouts } from '../wire/layout.js';
import type { RecordWriter } from '../wire/record.js';
import { writeRecords } from '../wire/snapshot.js';
import type { EntityImpl } from '../world/entity.js';
import type { ServerFeed } from './feed.js';

/** Fewer would cost more for their heads, and more would be outdated sooner. */
export const PART_SLOTS = 16;
const scratch = new BitSink();

/** What a feed notes for as long as any view is being sent its parts. */
export class Edits {
  users = 0;
  /** By part, the last tick in which a slot of it changed, and in which its lanes may have. */
  readonly changedTicks: number[] = [];
  readonly movedTicks: number[] = [];
  /** The parts that were encoded in this tick, for all who are sent them. */
  readonly encoded = new Map<number, Uint8Array>();

  constructor(private readonly layouts: Layouts) {}

  change(slot: number): void {
    this.changedTicks[Math.floor(slot / PART_SLOTS)] = this.layouts.core.tick;
  }

  /** Call between a tick's events and its motion. */
  note({ events, movers }: ServerFeed): void {
    const { byTable, core } = this.layouts;
    this.encoded.clear();
    // One that has also left has another's slot by now, which does no harm, since the removal marked its own.
    for (const { table, row } of events?.changed.toArray() ?? []) this.change(byTable[table.index].slots[row]);
    for (let part = 0; part * PART_SLOTS < movers; part++) this.movedTicks[part] = core.tick;
  }
}

interface Sent {
  readonly number: number;
  readonly tick: number;
  readonly size: number;
}

/** One feed on its way to one view. */
export class Delivery {
  /** The first part's number, which is the lowest. */
  oldest = Infinity;
  /** By part. It has holes where one was not sent. */
  private readonly sent: (Sent | undefined)[] = [];
  /** The slots that go in parts. It is fixed by the first, or a feed that grows fast would never be done. */
  private end = -1;

  /** @param isFirst Whether the join waits for it. */
  constructor(
    readonly feed: ServerFeed,
    readonly sinceTick: number,
    readonly isFirst: boolean,
  ) {}

  get hasBegun(): boolean {
    return this.end >= 0;
  }

  /** How many members are still to be sent. */
  get left(): number {
    const { length } = this.feed.members;
    return this.hasBegun ? Math.max(0, Math.min(this.end, length) - this.sent.length * PART_SLOTS) : length;
  }

  private membersOf(part: number): EntityImpl[] {
    return this.feed.members.slice(part * PART_SLOTS, (part + 1) * PART_SLOTS);
  }

  /** @returns The next part, unless it has to wait for the frame. */
  next(number: number, layouts: Layouts, records: RecordWriter): Uint8Array | undefined {
    const { feed, sent } = this;
    const edits = (feed.edits ??= new Edits(layouts));
    if (!this.hasBegun) [this.end, edits.users] = [feed.members.length, edits.users + 1];
    const part = sent.length;
    const members = this.membersOf(part);
    // Nothing says when what a save hook writes has changed.
    if (members.some(({ table }) => layouts.byTable[table.index].savers.length > 0)) return void sent.push(undefined);
    if (!edits.encoded.has(part)) {
      scratch.reset();
      writeRecords(scratch, members, records);
      edits.encoded.set(part, scratch.toBytes());
    }
    sent.push({ number, tick: layouts.core.tick, size: members.length });
    this.oldest = Math.min(this.oldest, number);
    return edits.encoded.get(part);
  }

  /** Writes the feed's members as they stand. */
  write(out: BitSink, records: RecordWriter): void {
    const { members, edits } = this.feed;
    const parts = Math.ceil(members.length / PART_SLOTS);
    out.putSmall(parts);
    for (let part = 0, last = -1; part < parts; part++) {
      const sent = this.sent[part];
      const size = Math.min(PART_SLOTS, members.length - part * PART_SLOTS);
      if (!out.flag(sent?.size === size && !(edits!.changedTicks[part] > sent.tick))) {
        writeRecords(out, this.membersOf(part), records);
        continue;
      }
      out.putSignedSmall(sent!.number - last - 1);
      last = sent!.number;
      if (out.flag(edits!.movedTicks[part] > sent!.tick))
        for (const entity of this.membersOf(part)) records.writeMotion(out, entity);
    }
  }

  close(): void {
    if (this.hasBegun && --this.feed.edits!.users === 0) this.feed.edits = undefined;
  }
}
