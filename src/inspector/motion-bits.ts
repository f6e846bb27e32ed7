/** Walks the motion that wire/motion-writer.ts writes, without applying it, and says which lane each bit is for. */
import type { BitSource } from '../bits/source.js';
import type { Baseline } from '../wire/baseline.js';
import type { Feed } from '../wire/feed.js';
import type { Layout } from '../wire/layout.js';
import { readSymbol } from '../wire/motion-reader.js';
import { SLOTS } from '../wire/movers.js';
import { RESIDUALS } from '../wire/residuals.js';

const { ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

function lanesIn(mask: number): number[] {
  const lanes: number[] = [];
  for (let rest = mask; rest !== 0; rest &= rest - 1) lanes.push(31 - Math.clz32(rest & -rest));
  return lanes;
}

/** Lanes that share a code word share its cost evenly. @returns False if the mover falls asleep. */
function walkMover(input: BitSource, { movers }: Baseline, row: number, bits: Float64Array): boolean {
  let lanes = lanesIn(movers.pool[movers.placeOf[row] + SLOTS.MASK]);
  let from = input.bit;
  const charge = (first: number, end: number): void => {
    for (let i = first; i < end; i++) bits[lanes[i]] += (input.bit - from) / (end - first);
    from = input.bit;
  };
  let symbol = readSymbol(input, lanes.length);
  if (symbol === ESCAPE) {
    const goesOn = input.flag();
    if (goesOn) lanes = lanesIn(input.get(movers.lanes));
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
export function walkMotion(
  input: BitSource,
  feeds: readonly Feed[],
  layouts: readonly Layout[],
): Map<Baseline, Float64Array> {
  const all = new Map<Baseline, Float64Array>();
  for (const feed of feeds) {
    const movers = feed.members.slice(0, feed.movers);
    for (let slot = 0; slot < movers.length;) {
      const { table, row } = movers[slot];
      const { baseline } = layouts[table.index];
      if (!all.has(baseline)) all.set(baseline, new Float64Array(baseline.lanes));
      if (walkMover(input, baseline, row, all.get(baseline)!)) slot++;
      else {
        movers[slot] = movers[movers.length - 1];
        movers.pop();
      }
    }
  }
  return all;
}
