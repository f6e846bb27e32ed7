/** What the bit sink and the bit source agree on. docs/wire-format.md describes each code. */

/** The most bits that one step moves: with 7 bits pending they still fit a small integer. */
export const STEP_BITS = 24;

/** A small number is a run of ones that picks a class, a zero, and that class's payload. */
export const SMALL_PAYLOAD_BITS = [0, 1, 2, 4, 7];
/** The first number of each class; the last entry is the first that needs the wide code. */
export const SMALL_STARTS = [0, 1, 3, 7, 23, 151];
export const SMALL_CLASSES = SMALL_PAYLOAD_BITS.length;

/** In the wide code's length field: the number has more than 30 bits. */
export const WIDE_ESCAPE = 31;

/** Bits needed to tell `count` things apart. */
export function bitsFor(count: number): number {
  return count > 1 ? 32 - Math.clz32(count - 1) : 0;
}
