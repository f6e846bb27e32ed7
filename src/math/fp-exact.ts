/** Q48.16 arithmetic in doubles. Each step is split until nothing rounds, so the results are those of integers. */
import { overflow } from './fp-checks.js';
import { A, R, S } from './fp-registers.js';
import { LARGEST_FP, ONE } from './fp-round.js';

/** 2^20. A double's quotient of a dividend up to here never rounds across a raw unit. */
const SMALL_DIVIDEND = 1_048_576;
/** 2^26. A raw value splits into two digits of this base, whose products are exact. */
const BASE = 67_108_864;

/** `(a * b + 32768) >> 16` of the raw values, for a product within four times `LARGEST_FP`. */
function product(to: number, left: number, right: number): void {
  const a = R[left];
  const b = R[right];
  // Cutting toward zero gives all three terms one sign, so none is larger than their sum.
  const wholeA = Math.trunc(a);
  const wholeB = Math.trunc(b);
  const restA = a - wholeA;
  R[to] = wholeA * b + restA * wholeB + Math.floor(restA * (b - wholeB) * ONE + 0.5) / ONE;
}

export function multiply(to: number, left: number, right: number, at: string): void {
  product(to, left, right);
  if (Math.abs(R[to]) > LARGEST_FP) throw overflow(R[to], at);
}

/** Moves `from` toward `to`, which is used up, by a `share` from 0 to 1. */
export function interpolate(from: number, to: number, share: number): void {
  R[to] -= R[from];
  product(to, to, share);
  R[from] += R[to];
}

/** `(a << 16) / b` of the raw values, cut toward zero. It replaces the dividend. */
export function divide(dividend: number, divisor: number): void {
  const a = R[dividend];
  const b = R[divisor];
  if (Math.abs(a) <= SMALL_DIVIDEND) {
    R[dividend] = Math.trunc((a * ONE) / b) / ONE;
    return;
  }
  const size = Math.abs(b);
  let rest = Math.abs(a) % size;
  let sum = (Math.abs(a) - rest) / size;
  for (let bit = 0.5; bit * ONE >= 1; bit /= 2) {
    rest *= 2;
    if (rest < size) continue;
    rest -= size;
    sum += bit;
  }
  R[dividend] = sum * Math.sign(a) * Math.sign(b);
}

/** Replaces S with the nearest FP to the square root of S plus the squares of A's three parts. */
function root(): void {
  const x = R[A];
  const y = R[A + 1];
  const z = R[A + 2];
  const extra = R[S];
  const guess = (R[S] = Math.sqrt(x * x + y * y + z * z + extra));
  if (guess === 0 || guess > LARGEST_FP + 1) return;
  let raw = Math.round(guess * ONE);
  // How far the radicand is above the square of the guess, in raw units, from the digits of each.
  const xh = Math.round((x * ONE) / BASE);
  const yh = Math.round((y * ONE) / BASE);
  const zh = Math.round((z * ONE) / BASE);
  const rh = Math.round(raw / BASE);
  const xl = x * ONE - xh * BASE;
  const yl = y * ONE - yh * BASE;
  const zl = z * ONE - zh * BASE;
  const rl = raw - rh * BASE;
  const high = xh * xh + yh * yh + zh * zh - rh * rh;
  const middle = 2 * (xh * xl + yh * yl + zh * zl - rh * rl);
  const low = xl * xl + yl * yl + zl * zl - rl * rl;
  let excess = (high * BASE + middle + (extra * ONE * ONE) / BASE) * BASE + low;
  for (; excess > raw; raw++) excess -= 2 * raw + 1;
  for (; excess <= -raw; raw--) excess += 2 * raw - 1;
  R[S] = raw / ONE;
}

/** Replaces S with its square root. */
export function squareRoot(): void {
  R[A] = R[A + 1] = R[A + 2] = 0;
  root();
}

/** Sets S to the nearest FP to A's length, even where its square is too small or too large for an FP. */
export function length(at: string): void {
  R[S] = 0;
  root();
  if (R[S] > LARGEST_FP) throw overflow(R[S], at);
}
