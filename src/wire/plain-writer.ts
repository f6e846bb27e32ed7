/**
 * The plain step, which nearly all movers take: in some of the first four lanes, in none that they did not have before,
 * and with errors that fit one word. Its loop calls nothing, so the compiler keeps the arrays in registers, and `| 0`
 * spares it the checks for overflow.
 */
import { STEP_BITS } from '../bits/codes.js';
import { BitSink } from '../bits/sink.js';
import { FAR } from './movers.js';
import type { Samples } from './samples.js';
import { RESIDUALS, writeLarge } from './residuals.js';

const { CODES, GROUP_LANES, LARGE } = RESIDUALS;
/** An import would be loaded on every use. */
const [WORD_BITS, NEAR] = [STEP_BITS, FAR - 1];
/** A plain step's errors lie from minus this up to just below it. */
const REACH = 128;

/** In place of a word's length: no step fits with it. */
const TOO_LONG = 31;

/**
 * The word for some of the first four lanes, as `bits << 9 | count`, by `mask << 8 | classes` with a class for each of
 * the four. There is none if a lane that is not active has an error.
 */
const FIRST_WORDS = new Int32Array(16 << 8).map((_, index) => {
  let [symbol, count] = [0, 0];
  for (let lane = 0; lane < GROUP_LANES; lane++) {
    const kind = (index >> (2 * lane)) & 3;
    if (index & (256 << lane)) symbol |= kind << (2 * count++);
    else if (kind !== 1) return TOO_LONG;
  }
  const word = count > 0 ? CODES[count - 1].encode[symbol] : 0;
  return ((word >> 4) << 9) | (word & 15);
});

/**
 * By error, from -REACH on: the bits that follow the code word, as `bits << 9 | class << 7 | count`. A shift uses only
 * the count's bits, and five counts add up without reaching the class.
 */
const TAILS = /* @__PURE__ */ Int32Array.from({ length: 2 * REACH }, (_, index) => {
  const error = index - REACH;
  if (Math.abs(error) <= 1) return (error + 1) << 7;
  const out = new BitSink();
  writeLarge(out, error);
  const [low, high = 0] = out.toBytes();
  return (high << 17) | (low << 9) | (LARGE << 7) | out.bitLength;
});

/** 1 unless it is 0. */
function any(delta: number): number {
  return (delta | (0 - delta)) >>> 31;
}

/**
 * Moves on each mover of a table that takes a plain step, and leaves the others as they are.
 * @param words Gets each plain step as `bits << 5 | count`.
 * @param starts By a feed's number, where its movers start among the words.
 * @param review All ones in a tick in which unused lanes leave the masks, and otherwise 0.
 */
export function takePlainSteps(samples: Samples, words: Int32Array, starts: Int32Array, review: number): void {
  const { data: dataA, width: widthA, axis: axisA, byPlace: byPlaceA, scale: scaleA } = samples.sourceA;
  const { data: dataB, width: widthB, axis: axisB, byPlace: byPlaceB, scale: scaleB } = samples.sourceB;
  const { data: dataC, width: widthC, axis: axisC, byPlace: byPlaceC, scale: scaleC } = samples.sourceC;
  const { data: dataD, width: widthD, axis: axisD, byPlace: byPlaceD, scale: scaleD } = samples.sourceD;
  const { mostA, mostB, mostC, mostD, movers } = samples.baseline;
  const { all } = movers;
  for (let place = 0; place < all.length; place++) {
    const mover = all[place];
    const { mask, row } = mover;
    if (mask === 0 || (mask | mover.moved) >> GROUP_LANES !== 0) continue;
    const stepsA = dataA[(Math.imul(row, widthA) + (place & byPlaceA) + axisA) | 0] * scaleA + 0.5;
    const stepsB = dataB[(Math.imul(row, widthB) + (place & byPlaceB) + axisB) | 0] * scaleB + 0.5;
    const stepsC = dataC[(Math.imul(row, widthC) + (place & byPlaceC) + axisC) | 0] * scaleC + 0.5;
    const stepsD = dataD[(Math.imul(row, widthD) + (place & byPlaceD) + axisD) | 0] * scaleD + 0.5;
    if (!(Math.abs(stepsA) + Math.abs(stepsB) + Math.abs(stepsC) + Math.abs(stepsD) < NEAR)) continue;
    const countA = Math.floor(stepsA) | 0;
    const countB = Math.floor(stepsB) | 0;
    const countC = Math.floor(stepsC) | 0;
    const countD = Math.floor(stepsD) | 0;
    const a = (countA - mover.countA) | 0;
    const b = (countB - mover.countB) | 0;
    const c = (countC - mover.countC) | 0;
    const d = (countD - mover.countD) | 0;
    const errorA = (a - mover.velocityA + REACH) | 0;
    const errorB = (b - mover.velocityB + REACH) | 0;
    const errorC = (c - mover.velocityC + REACH) | 0;
    const errorD = (d - mover.velocityD + REACH) | 0;
    if (((errorA | errorB | errorC | errorD) & -(2 * REACH)) !== 0) continue;
    if (a > mostA || b > mostB || c > mostC || d > mostD) continue;
    if (((a + mostA) | (b + mostB) | (c + mostC) | (d + mostD)) < 0) continue;
    const moved = any(a) | (any(b) << 1) | (any(c) << 2) | (any(d) << 3);
    const used = mover.moved | moved;
    if (moved === 0 || ((used ^ mask) & review) !== 0) continue;

    const tailA = TAILS[errorA];
    const tailB = TAILS[errorB];
    const tailC = TAILS[errorC];
    const tailD = TAILS[errorD];
    const classes = ((tailA >> 7) & 3) | ((tailB >> 5) & 12) | ((tailC >> 3) & 48) | ((tailD >> 1) & 192);
    const word = FIRST_WORDS[(mask << 8) | classes];
    const length = (word + tailA + tailB + tailC + tailD) & 127;
    if (length > WORD_BITS) continue;
    const tails = ((((((tailD >> 9) << tailC) | (tailC >> 9)) << tailB) | (tailB >> 9)) << tailA) | (tailA >> 9);
    words[(starts[mover.feed] + mover.slot) | 0] = (((tails << word) | (word >> 9)) << 5) | length;

    mover.still = 0;
    mover.moved = (used & ~review) | moved;
    mover.countA = countA;
    mover.countB = countB;
    mover.countC = countC;
    mover.countD = countD;
    mover.velocityA = a;
    mover.velocityB = b;
    mover.velocityC = c;
    mover.velocityD = d;
  }
}
