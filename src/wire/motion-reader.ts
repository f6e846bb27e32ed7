/** Reads what motion-writer.ts writes into the movers, and then has their columns filled, a table at a time. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { objects } from '../world/bag.js';
import { MAX_LANES } from '../world/table.js';
import type { Baseline, Journal } from './baseline.js';
import { extrapolate } from './extrapolation.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { laneCount, lowestLane, type Mover } from './movers.js';
import { readPlainSteps } from './plain-reader.js';
import { Publisher } from './publisher.js';
import { RESIDUALS } from './residuals.js';

const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

/** The errors of the mover that is being read, by lane. */
const errors = new Float64Array(MAX_LANES);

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

function readErrors(input: BitSource, mask: number, symbol: number): void {
  for (let done = 0; mask !== 0; mask &= mask - 1, done++, symbol >>= 2) {
    if (done > 0 && done % GROUP_LANES === 0) symbol = readSymbol(input, laneCount(mask));
    if (symbol === ESCAPE) throw malformed('a step is cut short');
    errors[lowestLane(mask)] = (symbol & 3) !== LARGE ? (symbol & 3) - 1 : readLarge(input);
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
  readErrors(input, mover.mask, symbol);
  mover.moved = extrapolate(mover, errors);
  return true;
}

function readFeeds(input: BitSource, feeds: readonly Feed[]): void {
  for (let i = 0; i < feeds.length; i++) {
    const feed = feeds[i];
    for (let slot = 0; slot < feed.movers;) {
      if (feed.moverAt[slot].mask >> GROUP_LANES === 0 && (slot = readPlainSteps(input, feed, slot)) === feed.movers)
        break;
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
