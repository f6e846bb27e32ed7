/**
 * Moves every mover of a table on to where its columns are, and leaves the errors of extrapolation in the pool.
 * It goes lane by lane, in short loops that touch two arrays and do not branch on the motion.
 */
import { type Euler, yawSteps } from '../math/euler.js';
import type { Baseline, Track } from './baseline.js';
import { type Movers, NO_COUNT, SLOTS } from './movers.js';

const { LEAPS, MOVED, ROW, VELOCITY } = SLOTS;
/** Counts this far out stay out of the pool. */
const FAR = 1 << 29;

const angles = new Float64Array(3);

/** Moves one lane of one mover on to `count`, or leaves it to `leap`. */
function advance(pool: Int32Array, place: number, lane: number, lanes: number, count: number, limit: number): void {
  const velocityAt = (place + VELOCITY + lane) | 0;
  const countAt = (velocityAt + lanes) | 0;
  const whole = count | 0;
  const delta = (whole - pool[countAt]) | 0;
  if (Math.abs(count) < FAR && delta < limit && delta > -limit) {
    pool[countAt] = whole;
    pool[(countAt + lanes) | 0] = delta - pool[velocityAt];
    pool[velocityAt] = delta;
    pool[(place + MOVED) | 0] |= ((delta | (0 - delta)) >>> 31) << lane;
  } else pool[place + LEAPS] |= 1 << lane;
}

function advanceNumbers(movers: Movers, track: Track, axis: number, limit: number): void {
  const { pool, size, end, lanes } = movers;
  const { data, width } = track.column;
  const { scale } = track.step;
  const lane = track.lane + axis;
  for (let place = size; place < end; place = (place + size) | 0) {
    const value = data[(Math.imul(pool[place + ROW], width) + axis) | 0];
    advance(pool, place, lane, lanes, Math.floor(value * scale + 0.5), limit);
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
      advance(pool, place, lane, lanes, yawSteps(data[from + 1], data[from + 3], scale), limit);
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
    advance(pool, place, lane + axis, lanes, angles[axis], limit);
  }
}

export function advanceMovers({ movers, tracks, limits }: Baseline): void {
  movers.compact();
  for (const track of tracks) {
    const { column, lane, count, euler } = track;
    if (euler !== undefined) advanceRotations(movers, lane, column.data, euler, limits[lane]);
    else for (let axis = 0; axis < count; axis++) advanceNumbers(movers, track, axis, limits[lane]);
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
