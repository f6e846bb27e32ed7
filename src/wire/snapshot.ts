/**
 * A feed as it stands after this tick's block.
 *
 *   snapshots = [count {homes [runs records]}] count {records}
 *   records   = count {record}
 *
 * Feeds with resting map nodes come first, in the order of their ids. `homes` counts those in a row that each hold just
 * what the map puts in its next container, so an untouched map costs the same however many cells it covers.
 */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Bag } from '../world/bag.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { Feed, type FeedList } from './feed.js';
import type { Receiver } from './receiver.js';
import type { RecordReader, RecordWriter } from './record.js';
import type { Runs } from './runs.js';

/** Each run starts relative to the end of the one before. @returns Where the last one ends. */
export function writeRuns(out: BitSink, runs: Runs | undefined, end: number): number {
  out.putSmall((runs?.bounds.length ?? 0) / 2);
  runs?.forEach((from, to) => {
    out.putSignedSmall(from - end);
    out.putSmall(to - from - 1);
    end = to;
  });
  return end;
}

export function readRuns(input: BitSource, end: number, visit: (from: number, to: number) => void): number {
  for (let left = input.getCount(); left > 0; left--) {
    const from = end + input.getSignedSmall();
    end = from + input.getSmall() + 1;
    visit(from, end);
  }
  return end;
}

/** For a feed's members, slot order puts the movers first, so adding them one by one gives the same slots. */
export function writeRecords(out: BitSink, entities: readonly EntityImpl[], records: RecordWriter): void {
  records.begin(out, entities.length);
  for (let i = 0; i < entities.length; i++) records.write(out, entities[i]);
}

/** @param feed Undefined for visitors: entities that are despawned in the frame that brings them. */
export function readRecords(input: BitSource, feed: Feed | undefined, receiver: Receiver, records: RecordReader): void {
  const { core } = receiver.layouts;
  for (core.coming = records.begin(input); core.coming > 0; core.coming--) {
    const entity = records.read(input);
    if (feed !== undefined) seatRecord(entity, feed, receiver);
  }
}

export function seatRecord(entity: EntityImpl, feed: Feed, { layouts }: Receiver): void {
  const { feeds, baseline } = layouts.byTable[entity.table.index];
  feeds[entity.row] = feed;
  feed.add(entity, baseline.movers.of(entity.row));
}

/** Where the map's container that starts at this id ends; 0 if no map has the id. */
function homeEnd(core: Core, from: number): number {
  const load = core.loadOf(from);
  return load ? load.base + load.layout.nextHome[from - load.base] : 0;
}

/** What feeds are sorted by for `writeSnapshots`. */
export function firstResting({ resting }: Feed): number {
  return resting?.bounds[0] ?? Infinity;
}

export function writeSnapshots<F extends Feed>(
  out: BitSink,
  core: Core,
  { items: feeds, size }: Bag<F>,
  copyRecords: (out: BitSink, feed: F) => void,
): void {
  let mapped = 0;
  while (mapped < size && firstResting(feeds[mapped]) < Infinity) mapped++;
  if (core.loads.length > 0) out.putSmall(mapped);
  for (let i = 0, end = 0; i < mapped; i++) {
    const first = i;
    for (; i < mapped && isHome(core, feeds[i], end); i++) end = homeEnd(core, end);
    out.putSmall(i - first);
    if (i === mapped) break;
    end = writeRuns(out, feeds[i].resting, end);
    copyRecords(out, feeds[i]);
  }
  out.putSmall(size - mapped);
  for (let i = mapped; i < size; i++) copyRecords(out, feeds[i]);
}

function isHome(core: Core, { members, resting }: Feed, from: number): boolean {
  const { bounds } = resting!;
  return members.length === 0 && bounds.length === 2 && bounds[0] === from && bounds[1] === homeEnd(core, from);
}

export function readSnapshots(
  input: BitSource,
  receiver: Receiver,
  list: FeedList<Feed>,
  readMembers: (feed: Feed) => void,
): void {
  const { layouts } = receiver;
  const { core } = layouts;
  for (let left = core.loads.length > 0 ? input.getSmall() : 0, end = 0; left > 0; left--) {
    const homes = input.getSmall();
    if (homes > left) throw malformed('it has more snapshots than it says');
    for (let i = 0; i < homes; i++) {
      const [from, held, home] = [end, core.index.get(end), new Feed()];
      end = homeEnd(core, from);
      // These cost no bits, so only the size of the map bounds how many there can be.
      if (!(end > from) || (held && layouts.feedOf(held))) throw malformed('it names a part of a map that is not due');
      receiver.setResting(home, from, end, true);
      list.add(home);
    }
    if ((left -= homes) === 0) break;
    const feed = new Feed();
    end = readRuns(input, end, (from, to) => receiver.setResting(feed, from, to, true));
    readMembers(feed);
    list.add(feed);
  }
  for (let left = input.getCount(); left > 0; left--) {
    const feed = new Feed();
    readMembers(feed);
    list.add(feed);
  }
}
