/**
 * Moves every mover of a table on to where its columns are, and leaves the errors of extrapolation in the pool.
 * It goes column by column, in short loops that touch two arrays and do not branch on the motion.
 */
import { type Euler, yawSteps } from '../math/euler.js';
import type { Baseline, Track } from './baseline.js';
import { type Movers, NO_COUNT, SLOTS } from './movers.js';

const { LEAPS, MOVED, ROW, VELOCITY } = SLOTS;
/** Counts this far out stay out of the pool. */
const FAR = 1 << 29;
const LEFT = 1 << 4;

const angles = new Float64Array(3);

/**
 * Moves one lane of one mover on to `count`.
 * @param at The lane's velocity in the pool.
 * @returns 1 if it moved, 0 if it did not, and LEFT if that is left to `leap`.
 */
function advance(pool: Int32Array, at: number, lanes: number, count: number, limit: number): number {
  const countAt = (at + lanes) | 0;
  const whole = count | 0;
  const delta = (whole - pool[countAt]) | 0;
  if (!(Math.abs(count) < FAR && delta < limit && delta > -limit)) return LEFT;
  pool[countAt] = whole;
  pool[(countAt + lanes) | 0] = delta - pool[at];
  pool[at] = delta;
  return (delta | (0 - delta)) >>> 31;
}

/** @param outcomes Those of up to four lanes from `lane` on, each shifted by its place among them. */
function note(pool: Int32Array, place: number, lane: number, outcomes: number): void {
  pool[(place + MOVED) | 0] |= (outcomes & (LEFT - 1)) << lane;
  if (outcomes >= LEFT) pool[place + LEAPS] |= (outcomes >> 4) << lane;
}

function advanceNumbers({ pool, size, end, lanes }: Movers, { column, step, lane }: Track, limit: number): void {
  const { data, width } = column;
  const { scale } = step;
  for (let place = size; place < end; place = (place + size) | 0) {
    const from = Math.imul(pool[place + ROW], width);
    const at = (place + VELOCITY + lane) | 0;
    // Written out, since a loop this short costs more than its body.
    let outcomes = advance(pool, at, lanes, Math.floor(data[from] * scale + 0.5), limit);
    if (width > 1) outcomes |= advance(pool, at + 1, lanes, Math.floor(data[from + 1] * scale + 0.5), limit) << 1;
    if (width > 2) outcomes |= advance(pool, at + 2, lanes, Math.floor(data[from + 2] * scale + 0.5), limit) << 2;
    if (width > 3) outcomes |= advance(pool, at + 3, lanes, Math.floor(data[from + 3] * scale + 0.5), limit) << 3;
    note(pool, place, lane, outcomes);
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

export function advanceMovers({ movers, tracks, limits }: Baseline): void {
  movers.compact();
  for (const track of tracks) {
    const { column, lane, euler } = track;
    if (euler !== undefined) advanceRotations(movers, lane, column.data, euler, limits[lane]);
    else advanceNumbers(movers, track, limits[lane]);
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
