/** Reads the plain steps of plain-writer.ts. The loop calls nothing, and branches only on whether an error is large. */
import { SMALL_CLASSES, SMALL_PAYLOAD_BITS, SMALL_STARTS } from '../bits/codes.js';
import type { BitSource } from '../bits/source.js';
import type { Feed } from './feed.js';
import { FAR, laneCount } from './movers.js';
import { RESIDUALS } from './residuals.js';

/** An import would be loaded on every use. */
const NEAR = FAR;
const HALF = FAR / 2;
const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;

const WORD_BITS = Math.max(...CODES.map(({ mask }) => 32 - Math.clz32(mask)));
const WORD_MASK = (1 << WORD_BITS) - 1;
/** Every code's decoding table in one, by `active lanes - 1 << WORD_BITS | next bits`. */
const WORDS = new Int16Array(GROUP_LANES << WORD_BITS).map((_, index) => {
  const { decode, mask } = CODES[index >> WORD_BITS];
  return decode[index & mask];
});
/** Two bits for each mask: its active lanes, less one. */
const ACTIVE = Array.from({ length: 15 }, (_, i) => (laneCount(i + 1) - 1) << (2 * i + 2)).reduce((a, b) => a | b);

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

/** 1 unless it is 0. */
function any(delta: number): number {
  return (delta | (0 - delta)) >>> 31;
}

/** @returns The slot of the first mover that takes another kind of step. None of that is read. */
export function readPlainSteps(input: BitSource, { moverAt, movers }: Feed, slot: number): number {
  const { view, end: last } = input;
  let { bit } = input;
  reading: for (; slot < movers; slot++) {
    const mover = moverAt[slot];
    const { mask } = mover;
    if (mask === 0 || mask >> GROUP_LANES !== 0) break;
    const code = ((ACTIVE >> (2 * mask)) & 3) << WORD_BITS;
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
    const a = (mover.velocityA + ((errors << 24) >> 24)) | 0;
    const b = (mover.velocityB + ((errors << 16) >> 24)) | 0;
    const c = (mover.velocityC + ((errors << 8) >> 24)) | 0;
    const d = (mover.velocityD + (errors >> 24)) | 0;
    const { mostA, mostB, mostC, mostD } = mover.baseline;
    if (a > mostA || b > mostB || c > mostC || d > mostD) break;
    if (((a + mostA) | (b + mostB) | (c + mostC) | (d + mostD)) < 0) break;
    const countA = (mover.countA + a) | 0;
    const countB = (mover.countB + b) | 0;
    const countC = (mover.countC + c) | 0;
    const countD = (mover.countD + d) | 0;
    // Half as far, so that NO_COUNT cannot pass by taking a step.
    if ((((countA + HALF) | (countB + HALF) | (countC + HALF) | (countD + HALF)) & -NEAR) !== 0) break;
    mover.countA = countA;
    mover.countB = countB;
    mover.countC = countC;
    mover.countD = countD;
    mover.velocityA = a;
    mover.velocityB = b;
    mover.velocityC = c;
    mover.velocityD = d;
    mover.moved = any(a) | (any(b) << 1) | (any(c) << 2) | (any(d) << 3);
    input.bit = bit = next;
  }
  return slot;
}
