/**
 * Moves vectors into the registers and out again. A getter or setter may itself use FP, so none runs while the
 * registers are in use. Each width has its own functions, which keeps the shapes that each one meets few.
 */
import { badArgument, show } from '../errors.js';
import { overflow, refusal } from './fp-checks.js';
import { A, B, R } from './fp-registers.js';
import { LARGEST_FP, nearestFP } from './fp-round.js';
import type { Quat, Vec2, Vec3 } from './vectors.js';

function refuse(value: unknown, at: string): never {
  throw refusal(value, at, 'a number for each part of a vector or quaternion');
}

function part(value: unknown, at: string): number {
  return typeof value === 'number' ? value : refuse(value, at);
}

function accept(width: number, at: string): void {
  for (let i = 0; i < width; i++) {
    if (!(Math.abs(R[A + i]) <= LARGEST_FP)) refuse(R[A + i], at);
    if (!(Math.abs(R[B + i]) <= LARGEST_FP)) refuse(R[B + i], at);
    R[A + i] = nearestFP(R[A + i]);
    R[B + i] = nearestFP(R[B + i]);
  }
}

/** Checks every part before one is written, so that a result out of range leaves `out` as it was. */
function finish(width: number, out: unknown, at: string): void {
  if (out !== undefined && (typeof out !== 'object' || out === null)) {
    throw badArgument(`${at} needs an object for out, but got ${show(out)}. Leave it out to get a new one.`);
  }
  for (let i = A; i < A + width; i++) {
    if (!(Math.abs(R[i]) <= LARGEST_FP)) throw overflow(R[i], at);
    R[i] = nearestFP(R[i]);
  }
}

/** Asked only after a write has failed, since `isFrozen` would slow every call. */
function unwritable(out: object, error: unknown, at: string): unknown {
  if (!(error instanceof TypeError && Object.isFrozen(out))) return error;
  return badArgument(`${at} got a frozen object for out, such as a constant or what read() gives. Pass a copy.`);
}

export function read2(a: Readonly<Vec2>, b: Readonly<Vec2>, at: string): void {
  if (!a || !b) refuse(a && b, at);
  const ax = a.x;
  const ay = a.y;
  const bx = b.x;
  const by = b.y;
  R[A] = part(ax, at);
  R[A + 1] = part(ay, at);
  R[B] = part(bx, at);
  R[B + 1] = part(by, at);
  R[A + 2] = R[B + 2] = 0;
  accept(2, at);
}

export function give2(out: Vec2 | undefined, at: string): Vec2 {
  finish(2, out, at);
  const x = R[A];
  const y = R[A + 1];
  if (out === undefined) return { x, y };
  try {
    out.x = x;
    out.y = y;
  } catch (error) {
    throw unwritable(out, error, at);
  }
  return out;
}

export function read3(a: Readonly<Vec3>, b: Readonly<Vec3>, at: string): void {
  if (!a || !b) refuse(a && b, at);
  const ax = a.x;
  const ay = a.y;
  const az = a.z;
  const bx = b.x;
  const by = b.y;
  const bz = b.z;
  R[A] = part(ax, at);
  R[A + 1] = part(ay, at);
  R[A + 2] = part(az, at);
  R[B] = part(bx, at);
  R[B + 1] = part(by, at);
  R[B + 2] = part(bz, at);
  accept(3, at);
}

export function give3(out: Vec3 | undefined, at: string): Vec3 {
  finish(3, out, at);
  const x = R[A];
  const y = R[A + 1];
  const z = R[A + 2];
  if (out === undefined) return { x, y, z };
  try {
    out.x = x;
    out.y = y;
    out.z = z;
  } catch (error) {
    throw unwritable(out, error, at);
  }
  return out;
}

export function read4(a: Readonly<Quat>, b: Readonly<Quat>, at: string): void {
  if (!a || !b) refuse(a && b, at);
  const ax = a.x;
  const ay = a.y;
  const az = a.z;
  const aw = a.w;
  const bx = b.x;
  const by = b.y;
  const bz = b.z;
  const bw = b.w;
  R[A] = part(ax, at);
  R[A + 1] = part(ay, at);
  R[A + 2] = part(az, at);
  R[A + 3] = part(aw, at);
  R[B] = part(bx, at);
  R[B + 1] = part(by, at);
  R[B + 2] = part(bz, at);
  R[B + 3] = part(bw, at);
  accept(4, at);
}

export function give4(out: Quat | undefined, at: string): Quat {
  finish(4, out, at);
  const x = R[A];
  const y = R[A + 1];
  const z = R[A + 2];
  const w = R[A + 3];
  if (out === undefined) return { x, y, z, w };
  try {
    out.x = x;
    out.y = y;
    out.z = z;
    out.w = w;
  } catch (error) {
    throw unwritable(out, error, at);
  }
  return out;
}
