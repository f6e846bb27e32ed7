/** Turns a recorded trace into a workload that fits the fixed-width fields of every adapter. */
import { readTrace, type Sample } from '../trace/read.js';
import { traceError } from '../trace/text.js';
import { wrapAngle } from './math.js';
import { createDraft, nameFor, packTick } from './tick.js';
import { type Tick, type Workload, WORLD } from './types.js';

export interface TraceOptions {
  readonly name?: string;
  /** Metres per unit of the file. The default is the unit that its header names, or else 1. */
  readonly unit?: number;
}

/** An entity that is in the scene, with its smoothed direction of travel. */
interface Track {
  id: number;
  x: number;
  z: number;
  dx: number;
  dz: number;
}

const HALF = WORLD.size / 2;
/** The `limit` codec holds a change of step of 2,621 m, which a jump there and back must not pass. */
const MAX_JUMP_METRES = 1300;
const RANGES = [
  ['x', -HALF, HALF - 1],
  ['y', -HALF, HALF - 1],
  ['z', 0, WORLD.height],
] as const;
const UNIT_FIX = 'give the metres per unit with --trace-unit (0.01 for centimetres)';

function checkRange(file: string, sample: Sample, unit: number): void {
  for (const [axis, low, high] of RANGES) {
    const metres = sample[axis] * unit;
    if (metres >= low && metres <= high) continue;
    const value = `${axis} is ${Number(metres.toPrecision(9))} m`;
    const cause = `${value}, outside the ${low} to ${high} m that the engines' fixed-width fields hold`;
    throw traceError(file, sample.line, cause, `Shift the trace into that range, or ${UNIT_FIX}`);
  }
}

function toTicks(file: string, frames: readonly Map<number, Sample>[], unit: number): Tick[] {
  const present = new Map<number, Track>();
  let nextId = 0;
  return frames.map((samples) => {
    const draft = createDraft();
    for (const [key, { id }] of present) {
      if (samples.has(key)) continue;
      present.delete(key);
      draft.despawns.push(id);
    }
    for (const [key, sample] of samples) {
      checkRange(file, sample, unit);
      const [x, y, z] = [HALF + sample.x * unit, sample.z * unit, HALF + sample.y * unit].map(Math.fround);
      const last = present.get(key);
      if (!last) {
        const id = nextId++;
        present.set(key, { id, x, z, dx: 0, dz: 0 });
        draft.spawns.push({ id, x, y, z, yaw: 0, health: 100, kind: id % 16, name: nameFor(id) });
        continue;
      }
      if (Math.max(Math.abs(x - last.x), Math.abs(z - last.z)) > MAX_JUMP_METRES) {
        const cause = `id ${key} jumps over ${MAX_JUMP_METRES} m, more than the engines' fixed-width fields hold`;
        throw traceError(file, sample.line, cause, `Use a new id after the jump, or ${UNIT_FIX}`);
      }
      Object.assign(last, { dx: 0.8 * last.dx + x - last.x, dz: 0.8 * last.dz + z - last.z, x, z });
      draft.moveIds.push(last.id);
      draft.moves.push(x, y, z, wrapAngle(Math.atan2(last.dx, last.dz)));
    }
    return packTick(draft);
  });
}

/**
 * Each frame in the file becomes one tick, without resampling. The file's origin goes to the middle of the map, its z
 * becomes the height, and yaw follows the direction of travel because few traces record it.
 */
export function loadTrace(file: string, options: TraceOptions = {}): Workload {
  const { frames, hz, unit } = readTrace(file, options.unit);
  const all = toTicks(file, frames, unit);
  return {
    name: options.name ?? 'trace',
    hz: hz ?? WORLD.hz,
    capacity: all.reduce((count, tick) => count + tick.spawns.length, 0),
    lateJoin: false,
    initial: all[0].spawns,
    viewers: [{ follow: -1, radius: Infinity }],
    ticks: all.slice(1),
  };
}
