/** Rounds the columns of a table's movers into their pool, and finds the errors of extrapolating them. */
import type { Euler } from '../math/euler.js';
import type { Baseline, Track } from './baseline.js';
import { type Movers, NO_COUNT, SLOTS } from './movers.js';

const { ROW, VELOCITY } = SLOTS;
/** Counts this far out stay out of the pool. */
const FAR = 1 << 29;
/** In place of such a sample. It is a jump away from every count, and from NO_COUNT. */
const NO_SAMPLE = -(2 ** 30);

const angles = new Float64Array(3);

/** @param steps A value in steps, not yet rounded. */
function near(steps: number): number {
  return Math.abs(steps) < FAR ? Math.floor(steps + 0.5) | 0 : NO_SAMPLE;
}

function sampleNumbers({ pool, size, end, span }: Movers, { column, step, lane }: Track): void {
  const { data, width } = column;
  const { scale } = step;
  const samples = VELOCITY + 2 * span + lane;
  for (let place = size; place < end; place = (place + size) | 0) {
    const from = Math.imul(pool[place + ROW], width);
    const at = (place + samples) | 0;
    // Written out, since a loop this short costs more than its body.
    pool[at] = near(data[from] * scale);
    if (width > 1) pool[(at + 1) | 0] = near(data[(from + 1) | 0] * scale);
    if (width > 2) pool[(at + 2) | 0] = near(data[(from + 2) | 0] * scale);
    if (width > 3) pool[(at + 3) | 0] = near(data[(from + 3) | 0] * scale);
  }
}

function sampleRotations({ pool, size, end, span }: Movers, { column: { data }, lane }: Track, euler: Euler): void {
  const samples = VELOCITY + 2 * span + lane;
  for (let place = size; place < end; place = (place + size) | 0) {
    const from = pool[place + ROW] << 2;
    const at = (place + samples) | 0;
    // What is upright has only its yaw to work out.
    if (data[from] === 0 && data[from + 2] === 0) {
      pool[at] = near(euler.yawSteps(data, from));
      pool[at + 1] = pool[at + 2] = 0;
    } else {
      euler.toSteps(data, from, angles, 0);
      for (let axis = 0; axis < 3; axis++) pool[at + axis] = near(angles[axis]);
    }
  }
}

/** It goes column by column, in short loops that touch two arrays and do not branch on the motion. */
export function sampleMovers({ movers, tracks }: Baseline): void {
  movers.compact();
  for (let i = 0; i < tracks.length; i++) {
    const track = tracks[i];
    if (track.euler !== undefined) sampleRotations(movers, track, track.euler);
    else sampleNumbers(movers, track);
  }
}

/**
 * Moves a mover on to its samples, whatever they are.
 * @param errors Gets the error of each lane.
 * @returns The lanes that moved.
 */
export function advance(baseline: Baseline, place: number, errors: Float64Array): number {
  const { pool, lanes, span } = baseline.movers;
  const row = pool[place + ROW];
  let moved = 0;
  for (let lane = 0; lane < lanes; lane++) {
    const at = place + VELOCITY + lane;
    const count = pool[at + span] === NO_COUNT ? baseline.values[row * lanes + lane] : pool[at + span];
    let sample = (pool[at + span] = pool[at + 2 * span]);
    if (sample === NO_SAMPLE) {
      baseline.sample(row);
      sample = baseline.values[row * lanes + lane] = baseline.next[lane];
      pool[at + span] = NO_COUNT;
    }
    const delta = sample - count;
    errors[lane] = delta - pool[at];
    pool[at] = baseline.velocityAfter(delta, lane);
    moved |= +(delta !== 0) << lane;
  }
  return moved;
}
