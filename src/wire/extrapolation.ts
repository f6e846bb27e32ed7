/**
 * Moves every mover of a table on to where its columns are, and leaves the errors of extrapolation in the pool.
 * It goes column by column, in short loops that touch two arrays and do not branch on the motion.
 */
import { type Euler, yawSteps } from '../math/euler.js';
import type { Baseline } from './baseline.js';
import { type Movers, NO_COUNT, SLOTS } from './movers.js';

const { LEAPS, MOVED, ROW, VELOCITY } = SLOTS;
/** Counts this far out stay out of the pool. */
const FAR = 1 << 29;

const angles = new Float64Array(3);

/** @param at The lane's velocity in the pool. @returns 0 if it stood still, 1 if it moved, and -1 if it is left to `leap`. */
function advance(pool: Int32Array, at: number, lanes: number, count: number, limit: number): number {
  const countAt = (at + lanes) | 0;
  const exact = count - pool[countAt];
  if (!(Math.abs(exact) < limit && Math.abs(count) < FAR)) return -1;
  const delta = exact | 0;
  pool[countAt] = count;
  pool[(countAt + lanes) | 0] = delta - pool[at];
  pool[at] = delta;
  return (delta | (0 - delta)) >>> 31;
}

function advanceNumbers(
  movers: Movers,
  lane: number,
  data: Float64Array,
  width: number,
  scale: number,
  limit: number,
): void {
  const { pool, size, end, lanes } = movers;
  for (let place = size; place < end; place = (place + size) | 0) {
    const from = Math.imul(pool[place + ROW], width);
    const at = (place + VELOCITY + lane) | 0;
    let moved = 0;
    for (let axis = 0; axis < width; axis++) {
      const outcome = advance(pool, (at + axis) | 0, lanes, Math.floor(data[(from + axis) | 0] * scale + 0.5), limit);
      if (outcome < 0) pool[place + LEAPS] |= 1 << (lane + axis);
      else moved |= outcome << axis;
    }
    pool[(place + MOVED) | 0] |= moved << lane;
  }
}

function advanceRotations(movers: Movers, lane: number, data: Float64Array, euler: Euler, limit: number): void {
  const { pool, size, end, lanes } = movers;
  const { scale } = euler;
  for (let place = size; place < end; place = (place + size) | 0) {
    const from = pool[place + ROW] << 2;
    const at = (place + VELOCITY + lane) | 0;
    // What is upright, and was a tick ago and the tick before, has only its yaw to work out.
    const tilt = (at + lanes + 1) | 0;
    const wasUpright =
      (pool[tilt] | pool[tilt + 1] | pool[tilt + lanes] | pool[tilt + lanes + 1] | pool[at + 1] | pool[at + 2]) === 0;
    if (wasUpright && data[from] === 0 && data[from + 2] === 0) {
      note(pool, place, lane, advance(pool, at, lanes, yawSteps(data[from + 1], data[from + 3], scale), limit));
    } else advanceTilted(movers, place, lane, data, euler, limit);
  }
}

function advanceTilted(
  { pool, lanes }: Movers,
  place: number,
  lane: number,
  data: Float64Array,
  euler: Euler,
  limit: number,
): void {
  euler.toSteps(data, 4 * pool[place + ROW], angles, 0);
  for (let axis = 0; axis < 3; axis++) {
    note(pool, place, lane + axis, advance(pool, place + VELOCITY + lane + axis, lanes, angles[axis], limit));
  }
}

function note(pool: Int32Array, place: number, lane: number, outcome: number): void {
  if (outcome < 0) pool[place + LEAPS] |= 1 << lane;
  else pool[(place + MOVED) | 0] |= outcome << lane;
}

export function advanceMovers({ movers, tracks, limits }: Baseline): void {
  movers.compact();
  for (const { column, lane, count, step, euler } of tracks) {
    if (euler === undefined) advanceNumbers(movers, lane, column.data, count, step.scale, limits[lane]);
    else advanceRotations(movers, lane, column.data, euler, limits[lane]);
  }
}

/**
 * Moves on the lanes that `advanceMovers` left: they have just begun to move, or jumped, wrapped or are very far out.
 * @param errors Gets their errors, which may be too large for the pool.
 * @returns Those of them that moved.
 */
export function leap(baseline: Baseline, place: number, errors: Float64Array): number {
  const { lanes, next, movers } = baseline;
  const { pool } = movers;
  const row = pool[place + ROW];
  const leaps = pool[place + LEAPS];
  pool[place + LEAPS] = 0;
  const moved = baseline.differences(row) & leaps;
  for (let lane = 0; lane < lanes; lane++) {
    if ((leaps & (1 << lane)) === 0) continue;
    const at = place + VELOCITY + lane;
    const delta = next[lane] - baseline.values[row * lanes + lane];
    errors[lane] = delta - pool[at];
    baseline.values[row * lanes + lane] = next[lane];
    pool[at] = baseline.velocityAfter(delta, lane);
    pool[at + lanes] = Math.abs(next[lane]) < FAR ? next[lane] : NO_COUNT;
    pool[at + 2 * lanes] = 0;
  }
  return moved;
}
