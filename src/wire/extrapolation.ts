/** Takes any mover one step on, at either end. Its lanes are spread out in an array meanwhile, for loops to reach. */
import { MAX_LANES } from '../world/table.js';
import { FAR, Lanes, lowestLane, type Mover, NO_COUNT } from './movers.js';

/** An import would be loaded on every use. */
const NEAR = FAR;
const ELSEWHERE = NO_COUNT;

const counts = new Int32Array(MAX_LANES);
const velocities = new Int32Array(MAX_LANES);
const ZEROS = new Lanes();

function spread(mover: Mover, lanes: number): void {
  for (let at = 0, group: Lanes = mover; at < lanes; at += 4, group = group.more ?? ZEROS) {
    counts[at] = group.countA;
    counts[at + 1] = group.countB;
    counts[at + 2] = group.countC;
    counts[at + 3] = group.countD;
    velocities[at] = group.velocityA;
    velocities[at + 1] = group.velocityB;
    velocities[at + 2] = group.velocityC;
    velocities[at + 3] = group.velocityD;
  }
}

/** @param changed The lanes that may have changed. */
function gather(mover: Mover, changed: number): void {
  for (let at = 0, group: Lanes = mover; ; at += 4, group = group.more ??= new Lanes()) {
    group.countA = counts[at];
    group.countB = counts[at + 1];
    group.countC = counts[at + 2];
    group.countD = counts[at + 3];
    group.velocityA = velocities[at];
    group.velocityB = velocities[at + 1];
    group.velocityC = velocities[at + 2];
    group.velocityD = velocities[at + 3];
    if (changed >> (at + 4) === 0) return;
  }
}

/** For a lane that comes from far out or goes there. Those in between take only whole numbers of 32 bits. */
function moveFar({ baseline, row }: Mover, lane: number, count: number, delta: number): void {
  const isNear = Math.abs(count) < NEAR;
  counts[lane] = isNear ? count : ELSEWHERE;
  velocities[lane] = baseline.velocityAfter(delta, lane);
  if (!isNear) baseline.keep(row, lane, count);
}

/**
 * Moves a mover to where its columns have it.
 * @param errors Gets the error of each lane.
 * @returns The lanes that moved.
 */
export function advance(mover: Mover, errors: Float64Array): number {
  const { baseline } = mover;
  const { next, lanes, limits } = baseline;
  let moved = 0;
  baseline.sample(mover.row);
  spread(mover, lanes);
  for (let lane = 0; lane < lanes; lane++) {
    const sample = next[lane];
    if (Math.abs(sample) < NEAR && counts[lane] !== ELSEWHERE) {
      const delta = ((sample | 0) - counts[lane]) | 0;
      errors[lane] = (delta - velocities[lane]) | 0;
      counts[lane] = sample | 0;
      velocities[lane] = Math.abs(delta) < limits[lane] ? delta : baseline.velocityAfter(delta, lane) | 0;
      moved |= ((delta | (0 - delta)) >>> 31) << lane;
    } else {
      const delta = sample - baseline.count(mover, lane);
      errors[lane] = delta - velocities[lane];
      moveFar(mover, lane, sample, delta);
      moved |= +(delta !== 0) << lane;
    }
  }
  gather(mover, moved | mover.mask);
  return moved;
}

/** Repeats a mover's last step, with these errors in its active lanes. @returns The lanes that moved. */
export function extrapolate(mover: Mover, errors: Float64Array): number {
  const { baseline, mask } = mover;
  const { limits } = baseline;
  let moved = 0;
  spread(mover, baseline.lanes);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = lowestLane(lanes);
    const error = errors[lane];
    const delta = (velocities[lane] + (error | 0)) | 0;
    const count = (counts[lane] + delta) | 0;
    if (Math.abs(error) < NEAR && Math.abs(count) < NEAR && counts[lane] !== ELSEWHERE) {
      counts[lane] = count;
      velocities[lane] = Math.abs(delta) < limits[lane] ? delta : baseline.velocityAfter(delta, lane) | 0;
      moved |= ((delta | (0 - delta)) >>> 31) << lane;
    } else {
      const whole = velocities[lane] + error;
      moveFar(mover, lane, baseline.count(mover, lane) + whole, whole);
      moved |= +(whole !== 0) << lane;
    }
  }
  gather(mover, mask);
  return moved;
}
