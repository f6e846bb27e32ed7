/** A column of numbers or vectors, kept at full precision in one typed array. */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { isRecord } from '../checks.js';
import type { NumberType } from '../schema/values/number.js';
import { placed, type Raw } from '../schema/values/type.js';
import { AXES, VectorType } from '../schema/values/vector.js';
import { grown } from './bag.js';
import { Column, type ColumnSetup } from './column.js';
import { DEAD, PROXY, REPLACED } from './flags.js';

/** The stored form of a vector, as far as a column cares. */
interface Numbers {
  readonly values: readonly number[];
}

/** A read by a name that varies is several times slower than these. */
function spatialPart(vector: Record<string, unknown>, axis: number): unknown {
  return axis === 0 ? vector.x : axis === 1 ? vector.y : axis === 2 ? vector.z : vector.w;
}

/** `Object.is`, which would box both numbers and call out of the compiled code. */
function same(a: number, b: number): boolean {
  return a === b ? a !== 0 || 1 / a === 1 / b : a !== a && b !== b;
}

export class NumberColumn extends Column {
  data = new Float64Array(0);
  readonly width: number;
  readonly element: NumberType;
  /** Undefined for a single number. */
  readonly axes: readonly string[] | undefined;
  readonly min: number;
  readonly max: number;

  constructor(setup: ColumnSetup) {
    super(setup);
    const { type } = setup;
    this.axes = type instanceof VectorType ? AXES[type.kind] : undefined;
    this.width = this.axes?.length ?? 1;
    this.element = type instanceof VectorType ? type.element : (type as NumberType);
    this.min = this.element.min;
    this.max = this.element.max;
  }

  override resize(capacity: number): void {
    super.resize(capacity);
    this.data = grown(this.data, capacity * this.width);
  }

  at(row: number, axis: number): number {
    if (row < 0) throw this.gone();
    return this.data[row * this.width + axis];
  }

  /** An assignment. While the gate is open, accessors store a number that fits without coming here. */
  put(row: number, axis: number, value: number): void {
    if (typeof value === 'number' && value >= this.min && value <= this.max && row >= 0 && this.gate[row] & this.bit) {
      this.data[row * this.width + axis] = value;
    } else this.checkAndPut(row, axis, value);
  }

  /** The slow part of a write, which runs until the value has changed once in the tick. */
  private checkAndPut(row: number, axis: number, given: number): void {
    const { table, data } = this;
    if (row < 0 || table.flags[row] & (PROXY | DEAD) || table.core.locked) this.checkWritable(row);
    const value = this.fits(given) ? given : this.checked(given, axis);
    const at = row * this.width + axis;
    if (!same(data[at], value)) this.mark(row, REPLACED);
    data[at] = value;
  }

  checked(value: unknown, axis: number): number {
    try {
      return this.element.accept(value);
    } catch (error) {
      throw placed(error, this.axes ? `${this.label}.${this.axes[axis]}` : this.label);
    }
  }

  get(row: number): unknown {
    return this.at(row, 0);
  }

  set(row: number, value: unknown): void {
    if (this.axes) this.setVector(row, value);
    else this.put(row, 0, this.checked(value, 0));
  }

  /** Reads and checks every part before it writes one, so that a refused vector leaves the old one whole. */
  private setVector(row: number, value: unknown): void {
    const { width } = this;
    const { x, y, z, w } = (value ?? 0) as Record<string, number>;
    const fits = this.fits(x) && this.fits(y) && (width < 3 || this.fits(z)) && (width < 4 || this.fits(w));
    if (!fits || this.axes![0] !== 'x') return this.assign(row, this.check(value));
    this.put(row, 0, x);
    this.put(row, 1, y);
    if (width > 2) this.put(row, 2, z);
    if (width > 3) this.put(row, 3, w);
  }

  /** Whether a row's write has been noted, or need not be. */
  isOpen(row: number): boolean {
    return (this.gate[row] & this.bit) !== 0;
  }

  /** Whether a row is sure to be just as an assignment would have stored it. */
  isAccepted(row: number): boolean {
    const { data, width, min, max } = this;
    const { kind } = this.element;
    for (let at = row * width, end = at + width; at < end; at++) {
      const value = data[at];
      if (!(value >= min && value <= max)) return false;
      if (kind !== 'float' && !Object.is(value | 0, value)) return false;
    }
    return true;
  }

  private fits(value: unknown): boolean {
    return typeof value === 'number' && value >= this.min && value <= this.max;
  }

  copy(row: number): unknown {
    if (!this.axes) return this.at(row, 0);
    const copy: Record<string, number> = {};
    this.axes.forEach((name, axis) => (copy[name] = this.at(row, axis)));
    return Object.freeze(copy);
  }

  raw(row: number): Raw {
    const { data, width } = this;
    if (!this.axes) return data[row];
    const values = new Array<number>(width);
    for (let axis = 0; axis < width; axis++) values[axis] = data[row * width + axis];
    return { values };
  }

  equals(row: number, raw: Raw): boolean {
    const { data, width } = this;
    if (!this.axes) return same(data[row], raw as number);
    const { values } = raw as Numbers;
    for (let axis = 0; axis < width; axis++) if (!same(data[row * width + axis], values[axis])) return false;
    return true;
  }

  assign(row: number, raw: Raw): void {
    if (!this.axes) return this.put(row, 0, raw as number);
    (raw as Numbers).values.forEach((value, axis) => this.put(row, axis, value));
  }

  fill(row: number, raw: Raw): void {
    const { data, width } = this;
    if (!this.axes) data[row] = raw as number;
    else for (let axis = 0; axis < width; axis++) data[row * width + axis] = (raw as Numbers).values[axis];
  }

  start(row: number, value: unknown): void {
    const { data, width, axes } = this;
    if (!axes) return void (data[row] = this.checked(value, 0));
    if (!isRecord(value)) return this.fill(row, this.check(value));
    let hasPart = false;
    for (let axis = 0; axis < width; axis++) {
      const part = axes[0] === 'x' ? spatialPart(value, axis) : value[axes[axis]];
      if (part === undefined) continue;
      data[row * width + axis] = this.fits(part) ? (part as number) : this.checked(part, axis);
      hasPart = true;
    }
    // It may be empty, but not misspelt.
    if (!hasPart) this.check(value, this.raw(row));
  }

  /** The nearest value that the field can hold. Writes through `world.columns` pass no check on their way in. */
  repaired(value: number): number {
    return this.element.within(this.element.kind === 'int' ? Math.round(value) || 0 : value === value ? value : 0);
  }

  write(out: BitSink, row: number): void {
    const { data, width, element } = this;
    for (let axis = 0; axis < width; axis++) element.write(out, this.repaired(data[row * width + axis]));
  }

  read(input: BitSource): Raw {
    return this.axes ? { values: this.axes.map(() => this.element.read(input)) } : this.element.read(input);
  }
}
