/** A column of fixed-point vectors. It rounds what it stores, so that the columns of floats need not ask. */
import { nearestFP } from '../math/fp-round.js';
import { NumberColumn } from './number-column.js';

export class FixedColumn extends NumberColumn {
  override put(row: number, axis: number, value: number): void {
    // The bounds are multiples too, so rounding stays within them. Anything else is clamped or refused as it is.
    const fits = typeof value === 'number' && value >= this.element.min && value <= this.element.max;
    super.put(row, axis, fits ? nearestFP(value) : value);
  }

  /** An open gate would let accessors store what is not rounded. */
  override seal(): void {
    super.seal(true);
  }

  override start(row: number, value: unknown): void {
    this.fill(row, this.check(value, this.raw(row)));
  }
}
