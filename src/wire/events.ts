/**
 * The events of one feed in one tick. Writing them also makes the edits to the feed that reading them makes.
 *
 *   departures = count {slot fields} count {slot [last lanes]}
 *   arrivals   = [runs that stop resting, runs that start] count {slot mask} count {record}
 *
 * Every feed's departures are written before any arrivals, since an entity has one slot number at a time.
 */
import { bitsFor } from '../bits/codes.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { Bag } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import { DEAD, LINKED, MOVED } from '../world/flags.js';
import type { Feed } from './feed.js';
import type { Layout, Layouts } from './layout.js';
import { readMask } from './motion-reader.js';
import type { Receiver } from './receiver.js';
import { readLanes, readLinks, type RecordReader, type RecordWriter, writeLanes, writeLinks } from './record.js';
import type { Runs } from './runs.js';
import { readRecords, readRuns, writeRuns } from './snapshot.js';
import { readChange, writeChange } from './values.js';

/** What has happened to a feed since its last block. */
export class Events {
  readonly changed = new Bag<EntityImpl>();
  readonly leaving = new Bag<EntityImpl>();
  readonly waking = new Bag<EntityImpl>();
  readonly entering = new Bag<EntityImpl>();
  roused: Runs | undefined = undefined;
  rested: Runs | undefined = undefined;

  get size(): number {
    return this.changed.size + this.leaving.size + this.waking.size + this.entering.size;
  }

  clear(): void {
    this.changed.clear();
    this.leaving.clear();
    this.waking.clear();
    this.entering.clear();
    this.roused = this.rested = undefined;
  }
}

function writeSlot(out: BitSink, feed: Feed, layout: Layout, row: number): void {
  out.putLong(layout.slots[row], bitsFor(feed.members.length));
}

/** A list of field numbers with their changes. The number after the last field stands for the links. */
function writeFields(out: BitSink, layout: Layout, entity: EntityImpl): void {
  const { plain } = layout;
  const { row, table } = entity;
  const bits = bitsFor(plain.length + 1);
  for (let i = 0; i < plain.length; i++) {
    if (plain[i].marks[row] === 0) continue;
    out.put(1 | (i << 1), 1 + bits);
    writeChange(out, plain[i], row);
  }
  if (layout.isRoot && table.flags[row] & LINKED) {
    out.put(1 | (plain.length << 1), 1 + bits);
    writeLinks(out, entity);
  }
  out.flag(false);
}

export function writeDepartures(out: BitSink, feed: Feed, { changed, leaving }: Events, layouts: Layouts): void {
  out.putSmall(changed.size);
  for (let i = 0; i < changed.size; i++) {
    const entity = changed.items[i];
    const layout = layouts.byTable[entity.table.index];
    writeSlot(out, feed, layout, entity.row);
    writeFields(out, layout, entity);
  }
  out.putSmall(leaving.size);
  for (let i = 0; i < leaving.size; i++) {
    const { table, row } = leaving.items[i];
    const layout = layouts.byTable[table.index];
    const { baseline } = layout;
    writeSlot(out, feed, layout, row);
    feed.remove(layout.slots[row]);
    // Calls and despawn callbacks must find an entity where it ended.
    const ended = (table.flags[row] & (DEAD | MOVED)) === (DEAD | MOVED) && baseline.differences(row) !== 0;
    if (out.flag(ended)) writeLanes(out, baseline.next, baseline.countsOf(row));
  }
}

/** @param records Undefined when no client holds the feed, and so nothing need be written for a newcomer. */
export function writeArrivals(
  out: BitSink,
  feed: Feed,
  events: Events,
  layouts: Layouts,
  records?: RecordWriter,
): void {
  if (layouts.core.loads.length > 0) {
    writeRuns(out, events.roused, 0);
    writeRuns(out, events.rested, 0);
    events.roused?.forEach((from, to) => feed.restingRuns().delete(from, to));
    events.rested?.forEach((from, to) => feed.restingRuns().add(from, to));
  }
  const { waking, entering } = events;
  out.putSmall(waking.size);
  for (let i = 0; i < waking.size; i++) {
    const { table, row } = waking.items[i];
    const layout = layouts.byTable[table.index];
    const mover = layout.baseline.movers.of(row)!;
    writeSlot(out, feed, layout, row);
    out.put(mover.mask, layout.baseline.lanes);
    feed.wake(layout.slots[row], mover);
  }
  records?.begin(out, entering.size);
  for (let i = 0; i < entering.size; i++) {
    const entity = entering.items[i];
    records?.write(out, entity);
    feed.add(entity, layouts.byTable[entity.table.index].baseline.movers.of(entity.row));
  }
}

function readFields(input: BitSource, entity: EntityImpl, receiver: Receiver): void {
  const { plain, isRoot } = receiver.layouts.byTable[entity.table.index];
  while (input.flag()) {
    const index = input.getIndex(plain.length + 1);
    if (index < plain.length) readChange(input, plain[index], entity.row, receiver.journal);
    else if (isRoot) readLinks(input, entity, receiver);
    else throw malformed('it links what is no node');
  }
}

export function readEvents(input: BitSource, feed: Feed, receiver: Receiver, records: RecordReader): void {
  const { members } = feed;
  const { byTable, core } = receiver.layouts;
  for (let left = input.getCount(); left > 0; left--)
    readFields(input, members[input.getIndex(members.length)], receiver);
  for (let left = input.getCount(); left > 0; left--) {
    const slot = input.getIndex(members.length);
    const entity = members[slot];
    feed.remove(slot);
    receiver.lose(entity, feed);
    if (!input.flag()) continue;
    const { baseline } = byTable[entity.table.index];
    readLanes(input, baseline.next, baseline.countsOf(entity.row));
    baseline.inject(entity.row, receiver.journal);
  }
  if (core.loads.length > 0) {
    readRuns(input, 0, (from, to) => receiver.setResting(feed, from, to, false));
    readRuns(input, 0, (from, to) => receiver.setResting(feed, from, to, true));
  }
  for (let left = input.getCount(); left > 0; left--) {
    const slot = input.getIndex(members.length);
    if (slot < feed.movers) throw malformed('it wakes what is moving');
    const { baseline } = byTable[members[slot].table.index];
    feed.wake(slot, baseline.start(members[slot].row, readMask(input, baseline)));
  }
  readRecords(input, feed, receiver, records);
}
