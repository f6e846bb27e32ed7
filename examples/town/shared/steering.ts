/** A client says only which way it wants to go. Speed and walls are the simulation's business. */
import { t, type Vec2 } from 'replicore';
import type { Point } from './space.js';

export const wish = t.vec2({ min: -1, max: 1, clamp: true, step: 0.01 });

/** Of length 1, so that a diagonal is no faster; undefined for standing still. */
export function directionOf({ x, y }: Readonly<Vec2>): Point | undefined {
  const length = Math.hypot(x, y);
  return length > 0 ? { x: x / length, z: y / length } : undefined;
}
