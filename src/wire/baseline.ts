/**
 * What both ends know of a table's moving numbers, in whole steps. Only codecs write it, so the columns keep full
 * precision. Each number is a lane; a row that moves also has a mask of active lanes and a velocity for each.
 */
import type { Euler } from '../math/euler.js';
import type { Step } from '../math/step.js';
import type { Raw } from '../schema/values/type.js';
import { numbersOf, VectorType } from '../schema/values/vector.js';
import { grown } from '../world/bag.js';
import type { Column } from '../world/column.js';
import type { NumberColumn } from '../world/number-column.js';
import { lanesOf } from '../world/table.js';
import { FAR, type Mover, Movers, NO_COUNT } from './movers.js';

const MAX_VELOCITY = 1 << 24;
/** An import would be loaded on every use. */
const NEAR = FAR;

/** Told before a watched value is overwritten on a client. */
export interface Journal {
  before(column: Column, row: number): void;
}

export interface Track {
  readonly column: NumberColumn;
  readonly lane: number;
  readonly count: number;
  /** The bits of its lanes. */
  readonly mask: number;
  readonly step: Step;
  readonly euler: Euler | undefined;
}

export class Baseline {
  readonly tracks: readonly Track[];
  readonly lanes: number;
  /** For each lane that is an angle, the steps in a turn. */
  readonly turns: Int32Array;
  /** For each lane, the step from which it is a jump or a wrap, and is not simply repeated. */
  readonly limits: Int32Array;
  /** One less than each of the first four limits, in fields for the plain step. */
  readonly mostA: number;
  readonly mostB: number;
  readonly mostC: number;
  readonly mostD: number;
  readonly movers = new Movers();
  /** The lanes of the row that was sampled last, or that is being read. */
  readonly next: Float64Array;
  /** By row and lane, the counts that no mover holds. It is widened the first time that one does not fit. */
  private values: Int32Array | Float64Array = new Int32Array(0);
  private readonly counts: Float64Array;
  private readonly scratch = new Float64Array(4);

  constructor(columns: readonly NumberColumn[]) {
    const turns: number[] = [];
    this.tracks = columns.map((column) => {
      const { type, element } = column;
      const euler = type instanceof VectorType ? type.euler : undefined;
      const [lane, count] = [turns.length, lanesOf(type)];
      while (turns.length < lane + count) turns.push(euler?.steps ?? element.step!.turn);
      return { column, lane, count, mask: ((1 << count) - 1) << lane, step: element.step!, euler };
    });
    this.lanes = turns.length;
    this.turns = Int32Array.from(turns);
    const limitOf = (lane: number): number => (turns[lane] > 0 ? Math.min(turns[lane] >> 1, FAR) : MAX_VELOCITY);
    this.limits = this.turns.map((_, lane) => limitOf(lane));
    this.mostA = limitOf(0) - 1;
    this.mostB = limitOf(1) - 1;
    this.mostC = limitOf(2) - 1;
    this.mostD = limitOf(3) - 1;
    this.next = new Float64Array(this.lanes);
    this.counts = new Float64Array(this.lanes);
  }

  resize(capacity: number): void {
    if (this.lanes === 0) return;
    this.values = grown(this.values, capacity * this.lanes);
    this.movers.placeOf = grown(this.movers.placeOf, capacity);
  }

  /** Rounds a row's columns into `next`. */
  sample(row: number): void {
    const { tracks, next } = this;
    for (let i = 0; i < tracks.length; i++) {
      const { column, lane, euler } = tracks[i];
      const { data, width } = column;
      if (euler !== undefined) {
        euler.toSteps(data, 4 * row, next, lane);
        // Only `world.columns` can bring in a NaN.
        for (let axis = lane; axis < lane + 3; axis++) next[axis] |= 0;
        continue;
      }
      for (let axis = 0; axis < width; axis++) next[lane + axis] = sampleNumber(tracks[i], row * width + axis);
    }
  }

  /** Rounds stored values, one for each track. */
  round(raws: readonly Raw[]): Float64Array {
    const counts = new Float64Array(this.lanes);
    this.tracks.forEach(({ lane, step, euler }, i) => {
      const numbers = numbersOf(raws[i]);
      this.scratch.set(numbers);
      if (euler) euler.toSteps(this.scratch, 0, counts, lane);
      else numbers.forEach((value, axis) => (counts[lane + axis] = step.count(value)));
    });
    return counts;
  }

  count(mover: Mover, lane: number): number {
    const count = mover.count(lane);
    return count === NO_COUNT ? this.values[mover.row * this.lanes + lane] : count;
  }

  /** @returns A row's counts, in an array that the next call overwrites. */
  countsOf(row: number): Float64Array {
    const { counts, values, lanes } = this;
    const mover = this.movers.of(row);
    for (let lane = 0; lane < lanes; lane++)
      counts[lane] = mover ? this.count(mover, lane) : values[row * lanes + lane];
    return counts;
  }

  /** Stores a count that no mover holds. */
  keep(row: number, lane: number, count: number): void {
    if ((count | 0) !== count && this.values instanceof Int32Array) this.values = Float64Array.from(this.values);
    this.values[row * this.lanes + lane] = count;
  }

  private hold(mover: Mover, lane: number, count: number, velocity: number): void {
    const isNear = Math.abs(count) < NEAR;
    mover.set(lane, isNear ? count | 0 : NO_COUNT, velocity | 0);
    if (!isNear) this.keep(mover.row, lane, count);
  }

  setCounts(row: number, counts: Float64Array): void {
    const { lanes } = this;
    const mover = this.movers.of(row);
    for (let lane = 0; lane < lanes; lane++) {
      if (mover) this.hold(mover, lane, counts[lane], mover.velocity(lane));
      else this.keep(row, lane, counts[lane]);
    }
  }

  /** Samples a row. @returns The lanes that are not where the baseline has them. */
  differences(row: number): number {
    this.sample(row);
    const { next, lanes } = this;
    const counts = this.countsOf(row);
    let mask = 0;
    for (let lane = 0; lane < lanes; lane++) if (next[lane] !== counts[lane]) mask |= 1 << lane;
    return mask;
  }

  /** Starts a row at rest where its columns have it. */
  reset(row: number): void {
    this.sample(row);
    this.setCounts(row, this.next);
  }

  /** Puts a row where `next` has it, in the baseline and in its columns. */
  inject(row: number, journal: Journal): void {
    const { tracks, next } = this;
    this.setCounts(row, next);
    for (let i = 0; i < tracks.length; i++) {
      if (tracks[i].column.watched) journal.before(tracks[i].column, row);
      publish(tracks[i], row, next);
    }
  }

  /** The step to expect of a lane after this one. An angle that wraps goes on the short way. */
  velocityAfter(delta: number, lane: number): number {
    if (Math.abs(delta) < this.limits[lane]) return delta;
    const turn = this.turns[lane];
    return turn > 0 ? delta - turn * Math.round(delta / turn) : 0;
  }

  isMoving(row: number): boolean {
    return this.movers.of(row) !== undefined;
  }

  /** Makes a row a mover with no velocity yet. */
  start(row: number, mask: number): Mover {
    const counts = this.countsOf(row);
    const mover = this.movers.of(row) ?? this.movers.add(row, this);
    for (let lane = 0; lane < this.lanes; lane++) this.hold(mover, lane, counts[lane], 0);
    mover.mask = mask;
    mover.moved = mover.still = 0;
    return mover;
  }

  stop(row: number): void {
    const mover = this.movers.of(row);
    if (!mover) return;
    for (let lane = 0; lane < this.lanes; lane++) this.keep(row, lane, this.count(mover, lane));
    this.movers.delete(mover);
  }
}

/** Rounds one number of a track's column to whole steps. */
export function sampleNumber({ column, step }: Track, at: number): number {
  const count = Math.floor(column.data[at] * step.scale + 0.5);
  return Math.abs(count) < NEAR ? count : step.count(column.repaired(column.data[at]));
}

/** Writes a track of one row into its column. @param counts By lane. */
export function publish({ column, lane, step, euler }: Track, row: number, counts: Float64Array): void {
  const { data, width, element } = column;
  if (euler !== undefined) return euler.toQuat(counts[lane], counts[lane + 1], counts[lane + 2], data, 4 * row);
  for (let axis = 0; axis < width; axis++) data[row * width + axis] = element.within(step.value(counts[lane + axis]));
}
