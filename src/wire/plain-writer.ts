/**
 * The plain step, which nearly all movers take: in some of the first four lanes, in none that they did not have before,
 * and with errors that fit one word. Its loop calls nothing, so the compiler keeps the arrays in registers, and `| 0`
 * spares it the checks for overflow.
 */
import { STEP_BITS } from '../bits/codes.js';
import { BitSink } from '../bits/sink.js';
import type { Baseline } from './baseline.js';
import type { Layout } from './layout.js';
import { SLOTS } from './movers.js';
import { RESIDUALS, writeLarge } from './residuals.js';

const { MASK, ROW, STILL, USED, VELOCITY, WORD } = SLOTS;
const { CODES, GROUP_LANES, LARGE } = RESIDUALS;
/** An import would be loaded on every use. */
const WORD_BITS = STEP_BITS;
/** A plain step's errors lie from minus this up to just below it. */
const REACH = 128;

/** The word for some of the first four lanes, by `mask << 8 | classes`, with a class for each of the four. */
const FIRST_WORDS = new Int32Array(16 << 8).map((_, index) => {
  let [symbol, count] = [0, 0];
  for (let lane = 0; lane < GROUP_LANES; lane++) {
    if (index & (256 << lane)) symbol |= ((index >> (2 * lane)) & 3) << (2 * count++);
  }
  return count > 0 ? CODES[count - 1].encode[symbol] : 0;
});

/** By error, from -REACH on: the bits that follow the code word, as `bits << 8 | count << 2 | class`. */
const TAILS = /* @__PURE__ */ Int32Array.from({ length: 2 * REACH }, (_, index) => {
  const error = index - REACH;
  if (Math.abs(error) <= 1) return error + 1;
  const out = new BitSink();
  writeLarge(out, error);
  const [low, high = 0] = out.toBytes();
  return (high << 16) | (low << 8) | (out.bitLength << 2) | LARGE;
});

/** 1 unless it is 0. */
function any(delta: number): number {
  return (delta | (0 - delta)) >>> 31;
}

/**
 * Finds each mover's place among the words. The loop is short, so that the processor waits for many cache misses at once.
 * @param starts By a feed's number, where its movers start.
 */
export function placeWords({ feeds, slots, baseline }: Layout, starts: Int32Array): void {
  const { pool, size, end } = baseline.movers;
  for (let place = size; place < end; place = (place + size) | 0) {
    const row = pool[place + ROW];
    pool[(place + WORD) | 0] = starts[feeds[row]!.number] + slots[row];
  }
}

/**
 * Moves on each sampled mover of a table that takes a plain step, and leaves the others as they are.
 * @param words Gets each plain step as `bits << 5 | count`, and 0 for any other.
 * @param review All ones in a tick in which unused lanes leave the masks, and otherwise 0.
 */
export function takePlainSteps(baseline: Baseline, words: Int32Array, review: number): void {
  const { pool, size, end, span } = baseline.movers;
  const { limits } = baseline;
  const mostA = limits[0] - 1;
  const mostB = limits[1] - 1;
  const mostC = limits[2] - 1;
  const mostD = limits[3] - 1;
  for (let place = size; place < end; place = (place + size) | 0) {
    const mask = pool[(place + MASK) | 0];
    const at = pool[(place + WORD) | 0];
    words[at] = 0;
    if (mask >> GROUP_LANES !== 0) continue;
    const velocities = (place + VELOCITY) | 0;
    const counts = (velocities + span) | 0;
    const samples = (counts + span) | 0;
    const sampleA = pool[samples];
    const sampleB = pool[(samples + 1) | 0];
    const sampleC = pool[(samples + 2) | 0];
    const sampleD = pool[(samples + 3) | 0];
    const a = (sampleA - pool[counts]) | 0;
    const b = (sampleB - pool[(counts + 1) | 0]) | 0;
    const c = (sampleC - pool[(counts + 2) | 0]) | 0;
    const d = (sampleD - pool[(counts + 3) | 0]) | 0;
    const errorA = (a - pool[velocities] + REACH) | 0;
    const errorB = (b - pool[(velocities + 1) | 0] + REACH) | 0;
    const errorC = (c - pool[(velocities + 2) | 0] + REACH) | 0;
    const errorD = (d - pool[(velocities + 3) | 0] + REACH) | 0;
    const moved = any(a) | (any(b) << 1) | (any(c) << 2) | (any(d) << 3);
    const used = pool[(place + USED) | 0] | moved;
    const jumps =
      (mostA - a) | (mostA + a) | (mostB - b) | (mostB + b) | (mostC - c) | (mostC + c) | (mostD - d) | (mostD + d);
    let unusual = (jumps >> 31) | ((errorA | errorB | errorC | errorD) & -(2 * REACH));
    unusual |= (moved & ~mask) | ((used ^ mask) & review);
    for (let lane = GROUP_LANES; lane < span; lane++) unusual |= pool[(samples + lane) | 0] ^ pool[(counts + lane) | 0];
    if (unusual !== 0 || moved === 0) continue;

    const tailA = TAILS[errorA];
    const tailB = TAILS[errorB];
    const tailC = TAILS[errorC];
    const tailD = TAILS[errorD];
    const word = FIRST_WORDS[(mask << 8) | (tailA & 3) | ((tailB & 3) << 2) | ((tailC & 3) << 4) | ((tailD & 3) << 6)];
    const endA = (word & 15) + ((tailA >> 2) & 63);
    const endB = endA + ((tailB >> 2) & 63);
    const endC = endB + ((tailC >> 2) & 63);
    const endD = endC + ((tailD >> 2) & 63);
    if (endD > WORD_BITS) continue;
    const tails =
      ((tailA >> 8) << (word & 15)) | ((tailB >> 8) << endA) | ((tailC >> 8) << endB) | ((tailD >> 8) << endC);
    words[at] = (((word >> 4) | tails) << 5) | endD;

    pool[(place + STILL) | 0] = 0;
    pool[(place + USED) | 0] = (used & ~review) | moved;
    pool[velocities] = a;
    pool[(velocities + 1) | 0] = b;
    pool[(velocities + 2) | 0] = c;
    pool[(velocities + 3) | 0] = d;
    pool[counts] = sampleA;
    pool[(counts + 1) | 0] = sampleB;
    pool[(counts + 2) | 0] = sampleC;
    pool[(counts + 3) | 0] = sampleD;
  }
}
