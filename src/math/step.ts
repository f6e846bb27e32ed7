/** Rounds numbers to whole steps and back. */

/** Differences of differences of this many steps are still exact in a double. */
export const MAX_STEPS = 2 ** 51;

export class Step {
  /** Steps per unit. */
  readonly scale: number;
  /** The step as a fraction, so that 7 steps of 0.01 read 0.07 and not 0.07000000000000001. */
  readonly numerator: number;
  readonly denominator: number;

  /** @param turn For an angle, the steps in a full turn; otherwise 0. */
  constructor(
    readonly size: number,
    readonly turn = 0,
  ) {
    this.denominator = denominatorOf(size);
    this.numerator = this.denominator === 1 ? size : Math.round(size * this.denominator);
    this.scale = this.denominator / this.numerator;
  }

  count(value: number): number {
    return Math.floor(value * this.scale + 0.5);
  }

  value(count: number): number {
    return (count * this.numerator) / this.denominator;
  }
}

function denominatorOf(size: number): number {
  const inverse = Math.round(1 / size);
  if (inverse > 0 && 1 / inverse === size) return inverse;
  for (let power = 10; power <= 1e9; power *= 10) if (Math.round(size * power) / power === size) return power;
  return 1;
}
