/** What vectors and quaternions share, on the registers. A vector of two parts has a z of 0. */
import { angleOf } from './fp-angles.js';
import { overflow } from './fp-checks.js';
import { multiply } from './fp-exact.js';
import { A, B, R, S, T } from './fp-registers.js';
import { LARGEST_FP, nearestFP } from './fp-round.js';

export function copy(from: number, to: number): void {
  for (let i = 0; i < 4; i++) R[to + i] = R[from + i];
}

export function add(): void {
  for (let i = 0; i < 3; i++) R[A + i] += R[B + i];
}

export function subtract(): void {
  for (let i = 0; i < 3; i++) R[A + i] -= R[B + i];
}

/** Sets S to the sum of the rounded products. */
export function dot(left: number, right: number, width: number, at: string): void {
  R[S] = 0;
  for (let i = 0; i < width; i++) {
    multiply(T, left + i, right + i, at);
    R[S] += R[T];
  }
  if (Math.abs(R[S]) > LARGEST_FP) throw overflow(R[S], at);
}

/** `a[i] * b[j] - a[j] * b[i]`, with each product rounded. */
export function crossPart(i: number, j: number, to: number, at: string): void {
  multiply(to, A + i, B + j, at);
  multiply(T, A + j, B + i, at);
  R[to] -= R[T];
}

export function reflect(width: number, at: string): void {
  dot(A, B, width, at);
  R[S] *= 2;
  for (let i = 0; i < width; i++) {
    multiply(T, B + i, S, at);
    R[A + i] -= R[T];
  }
}

/** Sets T to a length that is not rounded to an FP, for results that are rounded once, at their end. */
export function measure(slot: number, width: number): void {
  let sum = 0;
  for (let i = slot; i < slot + width; i++) sum += R[i] * R[i];
  R[T] = Math.sqrt(sum);
}

/** Leaves the old length in T. */
export function normalize(slot: number, width: number): void {
  measure(slot, width);
  if (R[T] > 0) for (let i = slot; i < slot + width; i++) R[i] /= R[T];
}

/** Shortens A to a length of at most S. */
export function clampMagnitude(): void {
  measure(A, 3);
  if (R[T] > R[S]) for (let i = A; i < A + 3; i++) R[i] *= R[S] / R[T];
}

/** Moves A toward B by at most S. */
export function moveTowards(): void {
  for (let i = 0; i < 3; i++) R[B + i] -= R[A + i];
  measure(B, 3);
  const share = Math.min(R[S] / (R[T] || 1), 1);
  for (let i = 0; i < 3; i++) R[A + i] += R[B + i] * share;
}

/** Sets S to the angle between A and B. */
export function angleBetween(): void {
  const x = R[A + 1] * R[B + 2] - R[A + 2] * R[B + 1];
  const y = R[A + 2] * R[B] - R[A] * R[B + 2];
  const z = R[A] * R[B + 1] - R[A + 1] * R[B];
  R[S] = Math.sqrt(x * x + y * y + z * z);
  R[S + 1] = R[A] * R[B] + R[A + 1] * R[B + 1] + R[A + 2] * R[B + 2];
  angleOf(S);
  R[S] = nearestFP(R[S]);
}
