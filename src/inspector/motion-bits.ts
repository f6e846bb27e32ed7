/** Walks the motion that wire/motion-writer.ts writes, without applying it, and says which lane each bit is for. */
import type { BitSource } from '../bits/source.js';
import type { Baseline } from '../wire/baseline.js';
import type { Feed } from '../wire/feed.js';
import { readSymbol } from '../wire/motion-reader.js';
import { lowestLane, type Mover } from '../wire/movers.js';
import { RESIDUALS } from '../wire/residuals.js';

const { ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

function lanesIn(mask: number): number[] {
  const lanes: number[] = [];
  for (let rest = mask; rest !== 0; rest &= rest - 1) lanes.push(lowestLane(rest));
  return lanes;
}

/** Lanes that share a code word share its cost evenly. @returns False if the mover falls asleep. */
function walkMover(input: BitSource, { mask, baseline }: Mover, bits: Float64Array): boolean {
  let lanes = lanesIn(mask);
  let from = input.bit;
  const charge = (first: number, end: number): void => {
    for (let i = first; i < end; i++) bits[lanes[i]] += (input.bit - from) / (end - first);
    from = input.bit;
  };
  let symbol = readSymbol(input, lanes.length);
  if (symbol === ESCAPE) {
    const goesOn = input.flag();
    if (goesOn) lanes = lanesIn(input.get(baseline.lanes));
    charge(0, lanes.length);
    if (!goesOn) return false;
    symbol = readSymbol(input, lanes.length);
  }
  for (let i = 0; i < lanes.length; i++, symbol >>= 2) {
    if (i % GROUP_LANES === 0) {
      if (i > 0) symbol = readSymbol(input, lanes.length - i);
      charge(i, Math.min(lanes.length, i + GROUP_LANES));
    }
    if ((symbol & 3) !== LARGE) continue;
    input.skip(1);
    input.getSmall();
    charge(i, i + 1);
  }
  return true;
}

/** @returns The bits of each lane of each table. */
export function walkMotion(input: BitSource, feeds: readonly Feed[]): Map<Baseline, Float64Array> {
  const all = new Map<Baseline, Float64Array>();
  for (const feed of feeds) {
    const movers = feed.moverAt.slice(0, feed.movers);
    for (let slot = 0; slot < movers.length;) {
      const { baseline } = movers[slot];
      if (!all.has(baseline)) all.set(baseline, new Float64Array(baseline.lanes));
      if (walkMover(input, movers[slot], all.get(baseline)!)) slot++;
      else {
        movers[slot] = movers[movers.length - 1];
        movers.pop();
      }
    }
  }
  return all;
}
