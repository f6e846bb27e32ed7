/** The `FPVector3` namespace. Each function reads its arguments before it writes `out`, which may be one of them. */
import { divisor, notNegative, operand, progress } from './fp-checks.js';
import { divide, interpolate, length, multiply } from './fp-exact.js';
import * as parts from './fp-parts.js';
import { A, B, C, R, S } from './fp-registers.js';
import { give3, read3 } from './fp-shapes.js';
import type { Vec3 } from './vectors.js';

export const Zero: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 0, y: 0, z: 0 });
export const One: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 1, y: 1, z: 1 });
export const Right: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 1, y: 0, z: 0 });
export const Left: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: -1, y: 0, z: 0 });
export const Up: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 0, y: 1, z: 0 });
export const Down: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 0, y: -1, z: 0 });
export const Forward: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 0, y: 0, z: 1 });
export const Back: Readonly<Vec3> = /* @__PURE__ */ Object.freeze({ x: 0, y: 0, z: -1 });

/** A copy with each part rounded to an FP. */
export function from(v: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.from';
  read3(v, v, at);
  return give3(out, at);
}

export function add(a: Readonly<Vec3>, b: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.add';
  read3(a, b, at);
  parts.add();
  return give3(out, at);
}

export function sub(a: Readonly<Vec3>, b: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.sub';
  read3(a, b, at);
  parts.subtract();
  return give3(out, at);
}

export function mul(v: Readonly<Vec3>, factor: number, out?: Vec3): Vec3 {
  const at = 'FPVector3.mul';
  read3(v, v, at);
  R[S] = operand(factor, at);
  for (let i = A; i < A + 3; i++) multiply(i, i, S, at);
  return give3(out, at);
}

export function div(v: Readonly<Vec3>, denominator: number, out?: Vec3): Vec3 {
  const at = 'FPVector3.div';
  read3(v, v, at);
  R[S] = divisor(denominator, at);
  for (let i = A; i < A + 3; i++) divide(i, S);
  return give3(out, at);
}

/** Multiplies part by part. */
export function scale(a: Readonly<Vec3>, b: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.scale';
  read3(a, b, at);
  for (let i = 0; i < 3; i++) multiply(A + i, A + i, B + i, at);
  return give3(out, at);
}

export function dot(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  const at = 'FPVector3.dot';
  read3(a, b, at);
  parts.dot(A, B, 3, at);
  return R[S];
}

export function cross(a: Readonly<Vec3>, b: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.cross';
  read3(a, b, at);
  for (let i = 0; i < 3; i++) parts.crossPart((i + 1) % 3, (i + 2) % 3, C + i, at);
  parts.copy(C, A);
  return give3(out, at);
}

export function sqrMagnitude(v: Readonly<Vec3>): number {
  const at = 'FPVector3.sqrMagnitude';
  read3(v, v, at);
  parts.dot(A, A, 3, at);
  return R[S];
}

export function magnitude(v: Readonly<Vec3>): number {
  const at = 'FPVector3.magnitude';
  read3(v, v, at);
  length(at);
  return R[S];
}

export function distanceSquared(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  const at = 'FPVector3.distanceSquared';
  read3(a, b, at);
  parts.subtract();
  parts.dot(A, A, 3, at);
  return R[S];
}

export function distance(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  const at = 'FPVector3.distance';
  read3(a, b, at);
  parts.subtract();
  length(at);
  return R[S];
}

/** The same direction with a length of 1. Zero stays zero. */
export function normalize(v: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.normalize';
  read3(v, v, at);
  parts.normalize(A, 3);
  return give3(out, at);
}

export function clampMagnitude(v: Readonly<Vec3>, maxLength: number, out?: Vec3): Vec3 {
  const at = 'FPVector3.clampMagnitude';
  read3(v, v, at);
  R[S] = notNegative(maxLength, at);
  parts.clampMagnitude();
  return give3(out, at);
}

/** `FP.lerp` of each part. */
export function lerp(a: Readonly<Vec3>, b: Readonly<Vec3>, t: number, out?: Vec3): Vec3 {
  const at = 'FPVector3.lerp';
  read3(a, b, at);
  R[S] = progress(t, at);
  for (let i = 0; i < 3; i++) interpolate(A + i, B + i, S);
  return give3(out, at);
}

/** Moves by at most `maxDelta`, and stops at `target`. A negative `maxDelta` moves away. */
export function moveTowards(v: Readonly<Vec3>, target: Readonly<Vec3>, maxDelta: number, out?: Vec3): Vec3 {
  const at = 'FPVector3.moveTowards';
  read3(v, target, at);
  R[S] = operand(maxDelta, at);
  parts.moveTowards();
  return give3(out, at);
}

/** Bounces `v` off a surface whose `normal` has a length of 1. */
export function reflect(v: Readonly<Vec3>, normal: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPVector3.reflect';
  read3(v, normal, at);
  parts.reflect(3, at);
  return give3(out, at);
}

/** The angle between two directions, from 0 to `FP.Pi`; 0 if either is zero. */
export function radians(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  const at = 'FPVector3.radians';
  read3(a, b, at);
  parts.angleBetween();
  return R[S];
}
