/**
 * Trigonometry from the operations that ECMAScript defines exactly, good to a double's last bits and rounded by the
 * caller. It shares nothing with atan.ts, which is tuned for speed: these bits are public, and may never change.
 */
import { R } from './fp-registers.js';

/** π/2 in pieces. All but the last have at most 17 bits, so their product with a count of quarter turns is exact. */
const QUARTER_1 = 1.57080078125;
const QUARTER_2 = -4.454399459064007e-6;
const QUARTER_3 = -5.5644377994212846e-11;
const QUARTER_4 = 6.123031769111886e-17;
const QUARTER_5 = 2.0222662487959506e-21;

/** Replaces the angle in a register with its sine, and puts its cosine in the next. */
export function sinCos(slot: number): void {
  const k = Math.round((2 * R[slot]) / Math.PI);
  const rest = R[slot] - k * QUARTER_1 - k * QUARTER_2 - k * QUARTER_3 - k * QUARTER_4 - k * QUARTER_5;
  const square = rest * rest;
  let sin = 1;
  let cos = 1;
  for (let n = 16; n > 0; n -= 2) {
    sin = 1 - sin * (square / (n * (n + 1)));
    cos = 1 - cos * (square / (n * (n - 1)));
  }
  sin *= rest;
  const sign = k & 2 ? -1 : 1;
  R[slot] = sign * (k & 1 ? cos : sin);
  R[slot + 1] = sign * (k & 1 ? -sin : cos);
}

/** Replaces the y in a register, whose x is in the next, with the point's angle from -π to π; 0 for the origin. */
export function angleOf(slot: number): void {
  const y = R[slot];
  const x = R[slot + 1];
  const up = Math.abs(y);
  const right = Math.abs(x);
  let slope = Math.min(up, right) / (Math.max(up, right) || 1);
  // At a quarter of the angle the series is short.
  slope /= 1 + Math.sqrt(1 + slope * slope);
  slope /= 1 + Math.sqrt(1 + slope * slope);
  let sum = 0;
  for (let n = 23; n > 0; n -= 2) sum = 1 / n - sum * (slope * slope);
  let angle = 4 * slope * sum;
  if (up > right) angle = Math.PI / 2 - angle;
  if (x < 0) angle = Math.PI - angle;
  R[slot] = y < 0 ? -angle : angle;
}
