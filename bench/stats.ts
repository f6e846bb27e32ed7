/** Timing and order statistics. */

/** `fraction` is from 0 to 1. */
export function percentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** The milliseconds that `work` took. */
export function time(work: () => void): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}
