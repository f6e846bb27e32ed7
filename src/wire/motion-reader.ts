/** Reads what motion-writer.ts writes into the baselines, and then fills the columns from those, one at a time. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Baseline, Journal, Track } from './baseline.js';
import { grown, objects } from '../world/bag.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { readPlainSteps, Steps } from './plain-reader.js';
import { SLOTS } from './movers.js';
import { RESIDUALS } from './residuals.js';

const { ACTIVE, MASK, ROW, VELOCITY } = SLOTS;
const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

export function readMask(input: BitSource, { lanes }: Baseline): number {
  const mask = input.get(lanes);
  if (mask === 0) throw malformed('a mover has no lanes');
  return mask;
}

export function readSymbol(input: BitSource, lanes: number): number {
  const { decode, mask } = CODES[Math.min(lanes, GROUP_LANES) - 1];
  const entry = decode[input.peek() & mask];
  input.skip(entry & 15);
  return entry >> 4;
}

function readLarge(input: BitSource): number {
  return (1 - 2 * input.get(1)) * (input.getSmall() + 2);
}

/** Moves any mover on. @returns The lanes that moved. */
function readStep(input: BitSource, baseline: Baseline, place: number, symbol: number): number {
  const { pool, lanes } = baseline.movers;
  const from = pool[place + ROW] * lanes;
  let moved = 0;
  for (let rest = pool[place + MASK], done = 0; rest !== 0; rest &= rest - 1, done++, symbol >>= 2) {
    if (done > 0 && done % GROUP_LANES === 0) symbol = readSymbol(input, pool[place + ACTIVE] - done);
    if (symbol === ESCAPE) throw malformed('a step is cut short');
    const lane = 31 - Math.clz32(rest & -rest);
    const delta = pool[place + VELOCITY + lane] + ((symbol & 3) !== LARGE ? (symbol & 3) - 1 : readLarge(input));
    const count = baseline.values[from + lane] + delta;
    pool[place + VELOCITY + lane] = baseline.velocityAfter(delta, lane);
    baseline.fit(count)[from + lane] = count;
    moved |= +(delta !== 0) << lane;
  }
  return moved;
}

function within(value: number, min: number, max: number): number {
  return value < min ? min : value > max ? max : value;
}

function publishTrack({ baseline, pairs, end }: Steps, { column, lane, mask, step, euler }: Track): void {
  const { values, lanes } = baseline;
  const { data, width, min, max } = column;
  const { numerator, denominator } = step;
  for (let i = 0; i < end; i += 2) {
    if ((pairs[i + 1] & mask) === 0) continue;
    const from = pairs[i] * lanes + lane;
    const to = pairs[i] * width;
    if (euler !== undefined) {
      euler.toQuat(values, from, data, to);
      continue;
    }
    // Written out, since a loop this short costs more than its body.
    data[to] = within((values[from] * numerator) / denominator, min, max);
    if (width > 1) data[(to + 1) | 0] = within((values[(from + 1) | 0] * numerator) / denominator, min, max);
    if (width > 2) data[(to + 2) | 0] = within((values[(from + 2) | 0] * numerator) / denominator, min, max);
    if (width > 3) data[(to + 3) | 0] = within((values[(from + 3) | 0] * numerator) / denominator, min, max);
  }
}

export class MotionReader {
  /** By table number. */
  private readonly steps = objects<Steps>();
  private readonly pending = objects<Steps>();

  constructor(
    private readonly layouts: readonly Layout[],
    private readonly journal: Journal,
  ) {}

  read(input: BitSource, feeds: readonly Feed[]): void {
    for (let i = 0; i < feeds.length; i++) {
      const feed = feeds[i];
      for (let slot = 0; slot < feed.movers;) slot = this.readRun(input, feed, slot);
    }
    while (this.pending.length > 0) this.publish(this.pending.pop()!);
  }

  /** Reads movers for as long as they are of one table. @returns The slot of the next. */
  private readRun(input: BitSource, feed: Feed, slot: number): number {
    const { members } = feed;
    const { table } = members[slot];
    const steps = (this.steps[table.index] ??= new Steps(table, this.layouts[table.index].baseline));
    if (steps.end === 0) this.pending.push(steps);
    if (steps.end + 2 * feed.movers > steps.pairs.length)
      steps.pairs = grown(steps.pairs, 2 * steps.end + 4 * feed.movers);
    const { baseline, pairs } = steps;
    const { movers } = baseline;
    const { pool, placeOf } = movers;
    while ((slot = readPlainSteps(input, feed, slot, steps)) < feed.movers && members[slot].table === table) {
      const { row } = members[slot];
      const place = placeOf[row];
      if (place === 0) throw malformed('it moves something that is at rest');
      let symbol = readSymbol(input, pool[place + ACTIVE]);
      if (symbol === ESCAPE) {
        if (!input.flag()) {
          baseline.stop(row);
          feed.sleep(slot);
          continue;
        }
        movers.setMask(place, readMask(input, baseline));
        symbol = readSymbol(input, pool[place + ACTIVE]);
      }
      pairs[steps.end++] = row;
      pairs[steps.end++] = readStep(input, baseline, place, symbol);
      slot++;
    }
    return slot;
  }

  private publish(steps: Steps): void {
    const { baseline, pairs, end } = steps;
    const { tracks } = baseline;
    for (let at = 0; at < tracks.length; at++) {
      const { column, mask } = tracks[at];
      for (let i = 0; column.watched && i < end; i += 2) if (pairs[i + 1] & mask) this.journal.before(column, pairs[i]);
      publishTrack(steps, tracks[at]);
    }
    steps.end = 0;
  }
}
