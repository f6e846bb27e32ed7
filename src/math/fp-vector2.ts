/** The `FPVector2` namespace. Each function reads its arguments before it writes `out`, which may be one of them. */
import { sinCos } from './fp-angles.js';
import { divisor, notNegative, operand, progress, result } from './fp-checks.js';
import { divide, interpolate, length, multiply } from './fp-exact.js';
import * as parts from './fp-parts.js';
import { A, B, R, S } from './fp-registers.js';
import { give2, read2 } from './fp-shapes.js';
import type { Vec2 } from './vectors.js';

export const Zero: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: 0, y: 0 });
export const One: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: 1, y: 1 });
export const Right: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: 1, y: 0 });
export const Left: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: -1, y: 0 });
export const Up: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: 0, y: 1 });
export const Down: Readonly<Vec2> = /* @__PURE__ */ Object.freeze({ x: 0, y: -1 });

/** A copy with each part rounded to an FP. */
export function from(v: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.from';
  read2(v, v, at);
  return give2(out, at);
}

export function add(a: Readonly<Vec2>, b: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.add';
  read2(a, b, at);
  parts.add();
  return give2(out, at);
}

export function sub(a: Readonly<Vec2>, b: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.sub';
  read2(a, b, at);
  parts.subtract();
  return give2(out, at);
}

export function mul(v: Readonly<Vec2>, factor: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.mul';
  read2(v, v, at);
  R[S] = operand(factor, at);
  for (let i = A; i < A + 2; i++) multiply(i, i, S, at);
  return give2(out, at);
}

export function div(v: Readonly<Vec2>, denominator: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.div';
  read2(v, v, at);
  R[S] = divisor(denominator, at);
  for (let i = A; i < A + 2; i++) divide(i, S);
  return give2(out, at);
}

/** Multiplies part by part. */
export function scale(a: Readonly<Vec2>, b: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.scale';
  read2(a, b, at);
  for (let i = 0; i < 2; i++) multiply(A + i, A + i, B + i, at);
  return give2(out, at);
}

export function dot(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.dot';
  read2(a, b, at);
  parts.dot(A, B, 2, at);
  return R[S];
}

/** Positive if `b` is counterclockwise from `a`. */
export function cross(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.cross';
  read2(a, b, at);
  parts.crossPart(0, 1, S, at);
  return result(R[S], at);
}

export function sqrMagnitude(v: Readonly<Vec2>): number {
  const at = 'FPVector2.sqrMagnitude';
  read2(v, v, at);
  parts.dot(A, A, 2, at);
  return R[S];
}

export function magnitude(v: Readonly<Vec2>): number {
  const at = 'FPVector2.magnitude';
  read2(v, v, at);
  length(at);
  return R[S];
}

export function distanceSquared(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.distanceSquared';
  read2(a, b, at);
  parts.subtract();
  parts.dot(A, A, 2, at);
  return R[S];
}

export function distance(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.distance';
  read2(a, b, at);
  parts.subtract();
  length(at);
  return R[S];
}

/** The same direction with a length of 1. Zero stays zero. */
export function normalize(v: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.normalize';
  read2(v, v, at);
  parts.normalize(A, 2);
  return give2(out, at);
}

export function clampMagnitude(v: Readonly<Vec2>, maxLength: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.clampMagnitude';
  read2(v, v, at);
  R[S] = notNegative(maxLength, at);
  parts.clampMagnitude();
  return give2(out, at);
}

/** `FP.lerp` of each part. */
export function lerp(a: Readonly<Vec2>, b: Readonly<Vec2>, t: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.lerp';
  read2(a, b, at);
  R[S] = progress(t, at);
  for (let i = 0; i < 2; i++) interpolate(A + i, B + i, S);
  return give2(out, at);
}

/** Moves by at most `maxDelta`, and stops at `target`. A negative `maxDelta` moves away. */
export function moveTowards(v: Readonly<Vec2>, target: Readonly<Vec2>, maxDelta: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.moveTowards';
  read2(v, target, at);
  R[S] = operand(maxDelta, at);
  parts.moveTowards();
  return give2(out, at);
}

/** Bounces `v` off a surface whose `normal` has a length of 1. */
export function reflect(v: Readonly<Vec2>, normal: Readonly<Vec2>, out?: Vec2): Vec2 {
  const at = 'FPVector2.reflect';
  read2(v, normal, at);
  parts.reflect(2, at);
  return give2(out, at);
}

/** Turns counterclockwise. */
export function rotate(v: Readonly<Vec2>, radians: number, out?: Vec2): Vec2 {
  const at = 'FPVector2.rotate';
  read2(v, v, at);
  R[S] = operand(radians, at);
  sinCos(S);
  const x = R[A];
  const y = R[A + 1];
  R[A] = x * R[S + 1] - y * R[S];
  R[A + 1] = x * R[S] + y * R[S + 1];
  return give2(out, at);
}

/** The angle between two directions, from 0 to `FP.Pi`; 0 if either is zero. */
export function radians(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.radians';
  read2(a, b, at);
  parts.angleBetween();
  return R[S];
}

/** As `radians`, but negative if `b` is clockwise from `a`. */
export function radiansSigned(a: Readonly<Vec2>, b: Readonly<Vec2>): number {
  const at = 'FPVector2.radiansSigned';
  read2(a, b, at);
  parts.angleBetween();
  return R[A] * R[B + 1] < R[A + 1] * R[B] ? 0 - R[S] : R[S];
}
