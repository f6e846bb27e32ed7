/** Reads what motion-writer.ts writes. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Baseline, Journal } from './baseline.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { SLOTS } from './movers.js';
import { RESIDUALS } from './residuals.js';

const { ACTIVE, MASK, VELOCITY } = SLOTS;
const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

export function readMask(input: BitSource, { lanes }: Baseline): number {
  const mask = input.get(lanes);
  if (mask === 0) throw malformed('a mover has no lanes');
  return mask;
}

function readSymbol(input: BitSource, lanes: number): number {
  const { decode, mask } = CODES[Math.min(lanes, GROUP_LANES) - 1];
  const entry = decode[input.peek() & mask];
  input.skip(entry & 15);
  return entry >> 4;
}

/** @returns The lanes that moved. */
function readStep(input: BitSource, baseline: Baseline, row: number, place: number, symbol: number): number {
  const { pool } = baseline.movers;
  const at = row * baseline.lanes;
  let moved = 0;
  for (let rest = pool[place + MASK], done = 0; rest !== 0; rest &= rest - 1, done++, symbol >>= 2) {
    if (done > 0 && (done & (GROUP_LANES - 1)) === 0) symbol = readSymbol(input, pool[place + ACTIVE] - done);
    if (symbol === ESCAPE) throw malformed('a step is cut short');
    const lane = 31 - Math.clz32(rest & -rest);
    const error = (symbol & 3) !== LARGE ? (symbol & 3) - 1 : (1 - 2 * input.get(1)) * (input.getSmall() + 2);
    const delta = pool[place + VELOCITY + lane] + error;
    pool[place + VELOCITY + lane] = baseline.velocityAfter(delta, lane);
    const count = baseline.values[at + lane] + delta;
    if ((count | 0) !== count) baseline.fit(count);
    baseline.values[at + lane] = count;
    moved |= +(delta !== 0) << lane;
  }
  return moved;
}

export function readMotion(input: BitSource, feed: Feed, layouts: readonly Layout[], journal: Journal): void {
  for (let slot = 0; slot < feed.movers;) {
    const { table, row } = feed.members[slot];
    const { baseline } = layouts[table.index];
    const { movers } = baseline;
    const place = movers.placeOf[row];
    if (!place) throw malformed('it moves something that is at rest');
    let symbol = readSymbol(input, movers.pool[place + ACTIVE]);
    if (symbol === ESCAPE) {
      if (!input.flag()) {
        baseline.stop(row);
        feed.sleep(slot);
        continue;
      }
      movers.setMask(place, readMask(input, baseline));
      symbol = readSymbol(input, movers.pool[place + ACTIVE]);
    }
    baseline.publish(row, readStep(input, baseline, row, place, symbol), journal);
    slot++;
  }
}
