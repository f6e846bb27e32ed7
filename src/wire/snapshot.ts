/**
 * A feed as it stands after this tick's block.
 *
 *   snapshot = [runs of resting map nodes] count {record}
 */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { EntityImpl } from '../world/entity.js';
import type { Feed } from './feed.js';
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
  for (let left = records.begin(input); left > 0; left--) {
    const entity = records.read(input);
    const { feeds, baseline } = receiver.layouts.byTable[entity.table.index];
    if (feed === undefined) continue;
    feeds[entity.row] = feed;
    feed.add(entity, baseline.isMoving(entity.row));
  }
}
