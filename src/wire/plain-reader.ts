/** Reads the plain steps of plain-writer.ts. The loop calls nothing, and branches only on whether an error is large. */
import { SMALL_CLASSES, SMALL_PAYLOAD_BITS, SMALL_STARTS } from '../bits/codes.js';
import type { BitSource } from '../bits/source.js';
import type { Table } from '../world/table.js';
import type { Baseline } from './baseline.js';
import type { Feed } from './feed.js';
import { SLOTS } from './movers.js';
import { RESIDUALS } from './residuals.js';

const { ACTIVE, MASK, VELOCITY } = SLOTS;
const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

const WORD_BITS = Math.max(...CODES.map(({ mask }) => 32 - Math.clz32(mask)));
const WORD_MASK = (1 << WORD_BITS) - 1;
/** Every code's decoding table in one, by `active lanes - 1 << WORD_BITS | next bits`. */
const WORDS = new Int16Array(GROUP_LANES << WORD_BITS).map((_, index) => {
  const { decode, mask } = CODES[index >> WORD_BITS];
  return decode[index & mask];
});

/** By the next bits after a large error's sign: `size << 4 | length`, or 0 if it would not fit a byte. */
const TAIL_BITS = SMALL_CLASSES + SMALL_PAYLOAD_BITS[SMALL_CLASSES - 1];
const SIZES = new Int16Array(1 << TAIL_BITS).map((_, bits) => {
  const ones = 31 - Math.clz32(~bits & (bits + 1));
  if (ones >= SMALL_CLASSES) return 0;
  const payloadBits = SMALL_PAYLOAD_BITS[ones];
  const size = 2 + SMALL_STARTS[ones] + ((bits >> (ones + 1)) & ((1 << payloadBits) - 1));
  return size < 128 ? (size << 4) | (ones + 1 + payloadBits) : 0;
});

/** By `mask << 8 | symbol`, a signed byte for each lane's error: 0 if it is not active, and -128 if it is large. */
const ERRORS = new Int32Array(16 << 8).map((_, index) => {
  let [errors, count] = [0, 0];
  for (let lane = 0; lane < GROUP_LANES; lane++) {
    const kind = index & (256 << lane) ? (index >> (2 * count++)) & 3 : 1;
    errors |= (kind === LARGE ? 128 : (kind - 1) & 255) << (8 * lane);
  }
  return errors;
});

/** The rows of one table that have taken a step in this frame, each followed by the lanes that moved. */
export class Steps {
  pairs = new Int32Array(0);
  end = 0;

  constructor(
    readonly table: Table,
    readonly baseline: Baseline,
  ) {}
}

/** 1 unless it is 0. */
function any(delta: number): number {
  return (delta | (0 - delta)) >>> 31;
}

/** @returns The slot of the first mover that is of another table or takes another kind of step. None of that is read. */
export function readPlainSteps(input: BitSource, { members, movers }: Feed, slot: number, steps: Steps): number {
  const { table, baseline, pairs } = steps;
  const { values, lanes, limits } = baseline;
  if (!(values instanceof Int32Array)) return slot;
  const { pool, placeOf } = baseline.movers;
  const { view, end: last } = input;
  const mostA = limits[0] - 1;
  const mostB = limits[1] - 1;
  const mostC = limits[2] - 1;
  const mostD = limits[3] - 1;
  let { bit } = input;
  let { end } = steps;
  reading: for (; slot < movers && members[slot].table === table; slot++) {
    const { row } = members[slot];
    const place = placeOf[row];
    const mask = place === 0 ? 0 : pool[(place + MASK) | 0];
    if (mask === 0 || mask >> GROUP_LANES !== 0) break;
    const code = (pool[(place + ACTIVE) | 0] - 1) << WORD_BITS;
    const word = WORDS[code | ((view.getInt32(bit >> 3, true) >> (bit & 7)) & WORD_MASK)];
    let next = (bit + (word & 15)) | 0;
    if (word >> 4 === ESCAPE || next > last) break;
    let errors = ERRORS[(mask << 8) | (word >> 4)];
    for (let large = (errors >> 7) & ~(errors >> 6) & 0x01010101; large !== 0; large &= large - 1) {
      const bits = view.getInt32(next >> 3, true) >> (next & 7);
      const size = SIZES[(bits >> 1) & (SIZES.length - 1)];
      next = (next + 1 + (size & 15)) | 0;
      if (size === 0 || next > last) break reading;
      const error = Math.imul(1 - 2 * (bits & 1), size >> 4);
      errors ^= Math.imul(128 ^ (error & 255), large & (0 - large));
    }
    const velocities = (place + VELOCITY) | 0;
    const counts = Math.imul(row, lanes);
    const a = (pool[velocities] + ((errors << 24) >> 24)) | 0;
    const b = (pool[(velocities + 1) | 0] + ((errors << 16) >> 24)) | 0;
    const c = (pool[(velocities + 2) | 0] + ((errors << 8) >> 24)) | 0;
    const d = (pool[(velocities + 3) | 0] + (errors >> 24)) | 0;
    const countA = values[counts];
    const countB = values[(counts + 1) | 0];
    const countC = values[(counts + 2) | 0];
    const countD = values[(counts + 3) | 0];
    const jumps =
      (mostA - a) | (mostA + a) | (mostB - b) | (mostB + b) | (mostC - c) | (mostC + c) | (mostD - d) | (mostD + d);
    // A count that has used its last bit might overflow.
    const far =
      (countA ^ (countA << 1)) | (countB ^ (countB << 1)) | (countC ^ (countC << 1)) | (countD ^ (countD << 1));
    if ((jumps | far) < 0) break;
    pool[velocities] = a;
    pool[(velocities + 1) | 0] = b;
    pool[(velocities + 2) | 0] = c;
    pool[(velocities + 3) | 0] = d;
    values[counts] = countA + a;
    values[(counts + 1) | 0] = countB + b;
    values[(counts + 2) | 0] = countC + c;
    values[(counts + 3) | 0] = countD + d;
    pairs[end] = row;
    pairs[(end + 1) | 0] = any(a) | (any(b) << 1) | (any(c) << 2) | (any(d) << 3);
    steps.end = end = (end + 2) | 0;
    input.bit = bit = next;
  }
  return slot;
}
