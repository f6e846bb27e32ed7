/** Angles and seeded numbers. */
export const TAU = 2 * Math.PI;

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
export const wrapAngle = (angle: number): number => ((angle % TAU) + TAU) % TAU;
export const angleBetween = (from: number, to: number): number => wrapAngle(to - from + Math.PI) - Math.PI;

/** A repeatable source of numbers in [0, 1). */
export function createRandom(seed: number): () => number {
  let counter = seed | 0;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let hash = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
  };
}
