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
import { Movers, NO_COUNT, SLOTS } from './movers.js';

const MAX_VELOCITY = 1 << 24;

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
  /** By row and lane; for a mover on the server, only after `catchUp`. It is widened the first time that a value does not fit. */
  values: Int32Array | Float64Array = new Int32Array(0);
  readonly movers: Movers;
  /** The lanes of the row that was sampled last. */
  readonly next: Float64Array;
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
    this.movers = new Movers(this.lanes);
    this.limits = new Int32Array(this.movers.span).map((_, lane) =>
      turns[lane] > 0 ? turns[lane] >> 1 : MAX_VELOCITY,
    );
    this.next = new Float64Array(this.lanes);
  }

  resize(capacity: number): void {
    if (this.lanes === 0) return;
    // The reader takes four lanes of a row without asking how many there are.
    this.values = grown(this.values, (capacity - 1) * this.lanes + this.movers.span);
    this.movers.placeOf = grown(this.movers.placeOf, capacity);
  }

  /** Rounds a row's columns into `next`. */
  sample(row: number): void {
    const { tracks, next } = this;
    for (let i = 0; i < tracks.length; i++) {
      const { column, lane, step, euler } = tracks[i];
      const { data, width } = column;
      if (euler !== undefined) {
        euler.toSteps(data, 4 * row, next, lane);
        // Only `world.columns` can bring in a NaN.
        for (let axis = lane; axis < lane + 3; axis++) next[axis] |= 0;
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

  /** Makes sure that `values` can hold this count, and returns it. */
  fit(count: number): Int32Array | Float64Array {
    if ((count | 0) !== count && this.values instanceof Int32Array) this.values = Float64Array.from(this.values);
    return this.values;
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

  /** Brings a row's `values` up to date. The server keeps a mover's counts beside its velocities, which is faster. */
  catchUp(row: number): void {
    if (!this.isMoving(row)) return;
    const { values, lanes, movers } = this;
    const counts = movers.placeOf[row] + SLOTS.VELOCITY + movers.span;
    for (let lane = 0; lane < lanes; lane++) {
      if (movers.pool[counts + lane] !== NO_COUNT) values[row * lanes + lane] = movers.pool[counts + lane];
    }
  }

  /** Samples a row. @returns The lanes that are not where the baseline has them. */
  differences(row: number): number {
    this.catchUp(row);
    this.sample(row);
    const { next, values, lanes } = this;
    let mask = 0;
    for (let lane = 0; lane < lanes; lane++) if (next[lane] !== values[row * lanes + lane]) mask |= 1 << lane;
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
      if (euler !== undefined) {
        euler.toQuat(values, from, data, 4 * row);
        continue;
      }
      for (let axis = 0; axis < width; axis++)
        data[row * width + axis] = element.within(step.value(values[from + axis]));
    }
  }

  /** The step to expect of a lane after this one. An angle that wraps goes on the short way. */
  velocityAfter(delta: number, lane: number): number {
    if (Math.abs(delta) < this.limits[lane]) return delta;
    const turn = this.turns[lane];
    return turn > 0 ? delta - turn * Math.round(delta / turn) : 0;
  }

  isMoving(row: number): boolean {
    return this.lanes > 0 && this.movers.placeOf[row] !== 0;
  }

  stop(row: number): void {
    this.catchUp(row);
    if (this.isMoving(row)) this.movers.stop(row);
  }
}
