/** The `FPQuaternion` namespace. Each function reads its arguments before it writes `out`, which may be one of them. */
import { angleOf, sinCos } from './fp-angles.js';
import { operand, progress } from './fp-checks.js';
import { multiply } from './fp-exact.js';
import * as parts from './fp-parts.js';
import { A, B, C, R, S, T } from './fp-registers.js';
import { nearestFP } from './fp-round.js';
import { give3, give4, read3, read4 } from './fp-shapes.js';
import type { Quat, Vec3 } from './vectors.js';

const W = 3;

export const Identity: Readonly<Quat> = /* @__PURE__ */ Object.freeze({ x: 0, y: 0, z: 0, w: 1 });

/** A copy with each part rounded to an FP. */
export function from(q: Readonly<Quat>, out?: Quat): Quat {
  const at = 'FPQuaternion.from';
  read4(q, q, at);
  return give4(out, at);
}

/** The rotation `b` and then `a`. */
export function mul(a: Readonly<Quat>, b: Readonly<Quat>, out?: Quat): Quat {
  const at = 'FPQuaternion.mul';
  read4(a, b, at);
  multiply(C + W, A + W, B + W, at);
  for (let i = 0; i < 3; i++) {
    parts.crossPart((i + 1) % 3, (i + 2) % 3, C + i, at);
    multiply(T, A + W, B + i, at);
    multiply(T + 1, A + i, B + W, at);
    R[C + i] += R[T] + R[T + 1];
    multiply(T, A + i, B + i, at);
    R[C + W] -= R[T];
  }
  parts.copy(C, A);
  return give4(out, at);
}

export function dot(a: Readonly<Quat>, b: Readonly<Quat>): number {
  const at = 'FPQuaternion.dot';
  read4(a, b, at);
  parts.dot(A, B, 4, at);
  return R[S];
}

/** The opposite rotation. */
export function conjugate(q: Readonly<Quat>, out?: Quat): Quat {
  const at = 'FPQuaternion.conjugate';
  read4(q, q, at);
  for (let i = A; i < A + W; i++) R[i] = -R[i];
  return give4(out, at);
}

/** A quaternion of zeros stands for no rotation. */
function makeUnit(slot: number): void {
  parts.normalize(slot, 4);
  if (R[T] === 0) R[slot + W] = 1;
}

/** The same rotation with a length of 1. */
export function normalize(q: Readonly<Quat>, out?: Quat): Quat {
  const at = 'FPQuaternion.normalize';
  read4(q, q, at);
  makeUnit(A);
  return give4(out, at);
}

/** Turns a vector, and keeps its length whatever that of `q`. */
export function rotate(q: Readonly<Quat>, v: Readonly<Vec3>, out?: Vec3): Vec3 {
  const at = 'FPQuaternion.rotate';
  read4(q, q, at);
  const qx = R[A];
  const qy = R[A + 1];
  const qz = R[A + 2];
  const qw = R[A + W];
  read3(v, v, at);
  const twice = 2 / (qx * qx + qy * qy + qz * qz + qw * qw || 1);
  const tx = twice * (qy * R[A + 2] - qz * R[A + 1]);
  const ty = twice * (qz * R[A] - qx * R[A + 2]);
  const tz = twice * (qx * R[A + 1] - qy * R[A]);
  R[A] += qw * tx + qy * tz - qz * ty;
  R[A + 1] += qw * ty + qz * tx - qx * tz;
  R[A + 2] += qw * tz + qx * ty - qy * tx;
  return give3(out, at);
}

/** A turn about an axis of any length. An axis of zeros gives no rotation. */
export function radianAxis(radians: number, axis: Readonly<Vec3>, out?: Quat): Quat {
  const at = 'FPQuaternion.radianAxis';
  read3(axis, axis, at);
  R[S] = operand(radians, at) / 2;
  sinCos(S);
  parts.normalize(A, 3);
  for (let i = A; i < A + W; i++) R[i] *= R[S];
  R[A + W] = R[T] === 0 ? 1 : R[S + 1];
  return give4(out, at);
}

/** Sets A from half the yaw in B, half the pitch in C and half the roll in S. */
function compose(): void {
  sinCos(B);
  sinCos(C);
  sinCos(S);
  const sy = R[B];
  const cy = R[B + 1];
  const sp = R[C];
  const cp = R[C + 1];
  const sr = R[S];
  const cr = R[S + 1];
  R[A] = cy * sp * cr + sy * cp * sr;
  R[A + 1] = sy * cp * cr - cy * sp * sr;
  R[A + 2] = cy * cp * sr - sy * sp * cr;
  R[A + W] = cy * cp * cr + sy * sp * sr;
}

/** Turns by `roll` about z, then by `pitch` about x, then by `yaw` about y, all in radians. */
export function fromYawPitchRoll(yaw: number, pitch: number, roll: number, out?: Quat): Quat {
  const at = 'FPQuaternion.fromYawPitchRoll';
  R[B] = operand(yaw, at) / 2;
  R[C] = operand(pitch, at) / 2;
  R[S] = operand(roll, at) / 2;
  compose();
  return give4(out, at);
}

/** Turns `FPVector3.Forward` to point along `forward`, with no roll. */
export function lookRotation(forward: Readonly<Vec3>, out?: Quat): Quat {
  const at = 'FPQuaternion.lookRotation';
  read3(forward, forward, at);
  R[B] = R[A];
  R[B + 1] = R[A + 2];
  parts.measure(B, 2);
  R[C] = -R[A + 1];
  R[C + 1] = R[T];
  angleOf(B);
  angleOf(C);
  R[B] /= 2;
  R[C] /= 2;
  R[S] = 0;
  compose();
  return give4(out, at);
}

/** Gives A and B a length of 1, and sets S to the angle between them in four dimensions, which is half their turn. */
function arc(): void {
  makeUnit(A);
  makeUnit(B);
  // Unlike an arc cosine of the dot product, these keep their precision near 0.
  let apart = 0;
  let together = 0;
  for (let i = 0; i < 4; i++) {
    apart += (R[A + i] - R[B + i]) * (R[A + i] - R[B + i]);
    together += (R[A + i] + R[B + i]) * (R[A + i] + R[B + i]);
  }
  // A quaternion and its negation are one rotation, and the nearer of the two is the short way.
  if (apart > together) for (let i = B; i < B + 4; i++) R[i] = -R[i];
  R[S] = Math.sqrt(Math.min(apart, together));
  R[S + 1] = Math.sqrt(Math.max(apart, together));
  angleOf(S);
  R[S] *= 2;
}

/** The smallest turn from one rotation to the other, from 0 to `FP.Pi`. */
export function radians(a: Readonly<Quat>, b: Readonly<Quat>): number {
  read4(a, b, 'FPQuaternion.radians');
  arc();
  return nearestFP(2 * R[S]);
}

/** Turns at an even rate the short way from `a` to `b`, with `t` held between 0 and 1. */
export function slerp(a: Readonly<Quat>, b: Readonly<Quat>, t: number, out?: Quat): Quat {
  const at = 'FPQuaternion.slerp';
  read4(a, b, at);
  const share = progress(t, at);
  arc();
  R[C] = (1 - share) * R[S];
  R[C + 2] = share * R[S];
  sinCos(C);
  sinCos(C + 2);
  sinCos(S);
  if (R[S] > 0) for (let i = 0; i < 4; i++) R[A + i] = (R[A + i] * R[C] + R[B + i] * R[C + 2]) / R[S];
  return give4(out, at);
}
