/** What FP must give, worked out in BigInt. Raw values are Quantum's longs; reals have 192 bits after the point. */
import { dice } from '../fields/rig.js';

export const LARGEST = 1n << 51n;
export const raw = (value: number): bigint => BigInt(value * 65_536);
export const fp = (count: bigint): number => Number(count) / 65_536;
export const abs = (n: bigint): bigint => (n < 0 ? -n : n);

export const mul = (a: bigint, b: bigint): bigint => (a * b + 32_768n) >> 16n;
export const div = (a: bigint, b: bigint): bigint => (a << 16n) / b;

function floorRoot(n: bigint): bigint {
  if (n === 0n) return 0n;
  let root = 1n << BigInt(2 * n.toString(16).length);
  for (let next = (root + n / root) >> 1n; next < root; next = (root + n / root) >> 1n) root = next;
  return root;
}
export const nearestRoot = (n: bigint): bigint => (floorRoot(4n * n) + 1n) >> 1n;

const POINT = 192n;
export const UNIT = 1n << POINT;
export const real = (value: number): bigint => raw(value) << (POINT - 16n);
export const nearest = (x: bigint): number => fp(((x >> (POINT - 17n)) + 1n) >> 1n);
export const times = (a: bigint, b: bigint): bigint => (a * b) >> POINT;
export const over = (a: bigint, b: bigint): bigint => (a << POINT) / b;
export const sqrt = (x: bigint): bigint => floorRoot(x << POINT);
export const dot = (a: bigint[], b: bigint[]): bigint => a.reduce((sum, part, i) => sum + times(part, b[i]), 0n);
export const norm = (v: bigint[]): bigint => sqrt(dot(v, v));
/** How many raw units an FP is from a real. */
export const error = (value: number, x: bigint): number => Number(abs(real(value) - x) >> (POINT - 48n)) / 2 ** 32;

/** Euler's series, for a slope of at most 1. */
function atan(slope: bigint): bigint {
  const square = times(slope, slope);
  const ratio = over(square, UNIT + square);
  let sum = 0n;
  for (let n = 2n, term = over(slope, UNIT + square); term > 0; n += 2n) {
    sum += term;
    term = (times(term, ratio) * n) / (n + 1n);
  }
  return sum;
}
export const PI = 4n * atan(UNIT);

export function atan2(y: bigint, x: bigint): bigint {
  if (y < 0) return -atan2(-y, x);
  if (x < 0) return PI - atan2(y, -x);
  return y === 0n ? 0n : y > x ? PI / 2n - atan(over(x, y)) : atan(over(y, x));
}

export function sin(angle: bigint): bigint {
  const x = angle % (2n * PI);
  const square = times(x, x);
  let sum = 0n;
  for (let n = 2n, term = x; term !== 0n; n += 2n) {
    sum += term;
    term = -times(term, square) / (n * (n + 1n));
  }
  return sum;
}
export const cos = (angle: bigint): bigint => sin(angle + PI / 2n);

/** @returns A function that picks FP values of up to so many raw bits, with every size as likely. */
export function picker(seed: number): (maxBits: number) => number {
  const roll = dice(seed);
  return (maxBits) => {
    const count = (roll(2 ** 25) * 2 ** 26 + roll(2 ** 26)) % 2 ** (1 + roll(maxBits));
    return (roll(2) ? count : 0 - count) / 65_536;
  };
}
