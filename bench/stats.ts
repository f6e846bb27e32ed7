/** Timing, memory and order statistics. */
import { setTimeout as sleep } from 'node:timers/promises';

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

/** Processor time, with that of the collector's threads, which a busy machine hardly changes. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** In bytes, typed arrays included. It needs `--expose-gc`. */
export async function memoryInUse(): Promise<number> {
  for (let pass = 0; pass < 3; pass++) {
    await sleep(10);
    globalThis.gc!();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
