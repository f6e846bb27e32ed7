/** Reads what motion-writer.ts writes into the movers, and then has their columns filled, a table at a time. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { objects } from '../world/bag.js';
import type { Baseline, Journal } from './baseline.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { laneCount, lowestLane, type Mover } from './movers.js';
import { readPlainSteps } from './plain-reader.js';
import { Publisher } from './publisher.js';
import { RESIDUALS } from './residuals.js';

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

function readStep(input: BitSource, mover: Mover, symbol: number): void {
  const { baseline } = mover;
  for (let rest = mover.mask, done = 0; rest !== 0; rest &= rest - 1, done++, symbol >>= 2) {
    if (done > 0 && done % GROUP_LANES === 0) symbol = readSymbol(input, laneCount(rest));
    if (symbol === ESCAPE) throw malformed('a step is cut short');
    const lane = lowestLane(rest);
    const delta = mover.velocity(lane) + ((symbol & 3) !== LARGE ? (symbol & 3) - 1 : readLarge(input));
    const count = baseline.count(mover, lane);
    baseline.move(mover, lane, count, count + delta);
    mover.moved |= +(delta !== 0) << lane;
  }
}

/** Moves any mover on. @returns False if it fell asleep. */
function readMover(input: BitSource, mover: Mover): boolean {
  if (mover.mask === 0) throw malformed('it moves something that is at rest');
  let symbol = readSymbol(input, laneCount(mover.mask));
  if (symbol === ESCAPE) {
    if (!input.flag()) return false;
    mover.setMask(readMask(input, mover.baseline));
    symbol = readSymbol(input, laneCount(mover.mask));
  }
  readStep(input, mover, symbol);
  return true;
}

function readFeeds(input: BitSource, feeds: readonly Feed[]): void {
  for (let i = 0; i < feeds.length; i++) {
    const feed = feeds[i];
    for (let slot = 0; (slot = readPlainSteps(input, feed, slot)) < feed.movers;) {
      const mover = feed.moverAt[slot];
      if (readMover(input, mover)) slot++;
      else {
        mover.baseline.stop(mover.row);
        feed.sleep(slot);
      }
    }
  }
}

export class MotionReader {
  /** By table number. */
  private readonly publishers = objects<Publisher>();

  constructor(
    private readonly layouts: readonly Layout[],
    private readonly journal: Journal,
  ) {}

  read(input: BitSource, feeds: readonly Feed[]): void {
    const { layouts, publishers } = this;
    readFeeds(input, feeds);
    for (let i = 0; i < layouts.length; i++) {
      const layout = layouts[i];
      if (layout && layout.baseline.movers.size > 0)
        (publishers[i] ??= new Publisher(layout.baseline)).run(this.journal);
    }
  }
}
