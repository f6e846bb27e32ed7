/** The one rounding that `t.fixed` and `FP` share. */

/** Raw units in 1. */
export const ONE = 65_536;
/** 2^35. Up to here a double holds every FP value, and the sum of any four. */
export const LARGEST_FP = 34_359_738_368;

/** Doubles this large are 1/65,536 apart, so adding it rounds. */
const SHIFT = 103_079_215_104;

/** The nearest multiple of 1/65,536 to a number within `LARGEST_FP`. A tie goes to the even one, and -0 to 0. */
export function nearestFP(value: number): number {
  return value + SHIFT - SHIFT;
}
