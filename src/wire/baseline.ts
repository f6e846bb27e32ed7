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

/** A mover's slots in the pool: its mask, how many lanes that has, two notes of the writer's, then the velocities. */
export const MASK = 0;
export const ACTIVE = 1;
export const USED = 2;
export const STILL = 3;
export const VELOCITY = 4;

/** Told before a watched value is overwritten on a client. */
export interface Journal {
  before(column: Column, row: number): void;
}

interface Track {
  readonly column: NumberColumn;
  readonly lane: number;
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
  /** By row and lane. It is widened the first time that a value does not fit. */
  values: Int32Array | Float64Array = new Int32Array(0);
  /** Where each row's mover is in the pool, or 0. */
  moverAt = new Int32Array(0);
  pool = new Int32Array(0);
  /** The lanes of the row that was sampled last. */
  readonly next: Float64Array;
  private readonly free: number[] = [];
  private poolSize = 1;
  private readonly scratch = new Float64Array(4);

  constructor(columns: readonly NumberColumn[]) {
    const turns: number[] = [];
    this.tracks = columns.map((column) => {
      const { type, element } = column;
      const euler = type instanceof VectorType ? type.euler : undefined;
      const [lane, count] = [turns.length, lanesOf(type)];
      while (turns.length < lane + count) turns.push(euler?.steps ?? element.step!.turn);
      return { column, lane, mask: ((1 << count) - 1) << lane, step: element.step!, euler };
    });
    this.lanes = turns.length;
    this.turns = Int32Array.from(turns);
    this.next = new Float64Array(this.lanes);
  }

  resize(capacity: number): void {
    if (this.lanes === 0) return;
    this.values = grown(this.values, capacity * this.lanes);
    this.moverAt = grown(this.moverAt, capacity);
  }

  /** Rounds a row's columns into `next`. */
  sample(row: number): void {
    const { tracks, next } = this;
    for (let i = 0; i < tracks.length; i++) {
      const { column, lane, step, euler } = tracks[i];
      const { data, width } = column;
      if (euler !== undefined) {
        euler.toSteps(data, 4 * row, next, lane);
        if (next[lane] !== next[lane]) next.fill(0, lane, lane + 3);
        continue;
      }
      const { scale } = step;
      for (let axis = 0, at = row * width; axis < width; axis++) {
        const count = Math.floor(data[at + axis] * scale + 0.5);
        next[lane + axis] = (count | 0) === count ? count : this.sampleFar(tracks[i], at + axis);
      }
    }
  }

  private sampleFar({ column, step }: Track, at: number): number {
    const count = step.count(column.repaired(column.data[at]));
    this.fit(count);
    return count;
  }

  /** Makes sure that `values` can hold this count. */
  fit(count: number): void {
    if ((count | 0) !== count && this.values instanceof Int32Array) this.values = Float64Array.from(this.values);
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

  /** Samples a row. @returns The lanes that are not where the baseline has them. */
  differences(row: number): number {
    this.sample(row);
    const { next, values, lanes } = this;
    let mask = 0;
    for (let lane = 0, at = row * lanes; lane < lanes; lane++) mask |= Number(next[lane] !== values[at + lane]) << lane;
    return mask;
  }

  /** Starts a row at rest where its columns have it. */
  reset(row: number): void {
    this.sample(row);
    const { next, values, lanes } = this;
    for (let lane = 0; lane < lanes; lane++) values[row * lanes + lane] = next[lane];
  }

  /** Writes the given lanes of a row into its columns. */
  publish(row: number, lanes: number, journal: Journal): void {
    const { tracks, values } = this;
    for (let i = 0; i < tracks.length; i++) {
      const { column, lane, mask, step, euler } = tracks[i];
      if ((mask & lanes) === 0) continue;
      if (column.watched) journal.before(column, row);
      const { data, width, element } = column;
      const from = row * this.lanes + lane;
      if (euler !== undefined) euler.toQuat(values, from, data, 4 * row);
      else
        for (let axis = 0; axis < width; axis++)
          data[row * width + axis] = element.within(step.value(values[from + axis]));
    }
  }

  isMoving(row: number): boolean {
    return this.lanes > 0 && this.moverAt[row] !== 0;
  }

  /** Makes a row a mover with no velocity yet. @returns Its place in the pool. */
  start(row: number, mask: number): number {
    const size = VELOCITY + this.lanes;
    const at = (this.moverAt[row] ||= this.free.pop() ?? (this.poolSize += size) - size);
    if (this.poolSize > this.pool.length) this.pool = grown(this.pool, this.poolSize + (this.poolSize >> 1));
    for (let i = 0; i < size; i++) this.pool[at + i] = 0;
    this.pool[at + USED] = mask;
    this.setMask(at, mask);
    return at;
  }

  setMask(at: number, mask: number): void {
    const { pool } = this;
    let active = 0;
    for (let lane = 0; lane < this.lanes; lane++) {
      if (mask & (1 << lane)) active++;
      else pool[at + VELOCITY + lane] = 0;
    }
    pool[at + MASK] = mask;
    pool[at + ACTIVE] = active;
  }

  stop(row: number): void {
    if (!this.isMoving(row)) return;
    this.free.push(this.moverAt[row]);
    this.moverAt[row] = 0;
  }
}
