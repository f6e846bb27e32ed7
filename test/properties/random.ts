/** Seeded choices, and the loop over seeds. `SEEDS=2000` runs more of them, and `SEED=17` starts at that one. */
import type { LinkOptions } from 'replicore/testing';

export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** From 0 up to 1. */
  next(): number {
    let bits = (this.state = (this.state + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + this.next() * (high - low);
  }

  /** Both ends included. */
  int(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)];
  }

  several<T>(low: number, high: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.int(low, high) }, (_, index) => make(index));
  }

  link(): LinkOptions {
    if (this.chance(0.5)) return {};
    return { latencyMs: this.int(10, 150), jitterMs: this.int(0, 40), loss: this.pick([0, 0.05, 0.2]) };
  }
}

/** The seeds to run, in batches that each make one test. */
export function batches(usualCount: number): [first: number, last: number][] {
  const { SEED, SEEDS } = process.env;
  const first = Number(SEED ?? 1);
  const count = Number(SEEDS ?? (SEED ? 1 : usualCount));
  const size = 20;
  return Array.from({ length: Math.ceil(count / size) }, (_, i) => [
    first + i * size,
    first + Math.min(count, (i + 1) * size) - 1,
  ]);
}

export function eachSeed(first: number, last: number, run: (seed: number) => void): void {
  for (let seed = first; seed <= last; seed++) {
    try {
      run(seed);
    } catch (error) {
      if (error instanceof Error) error.message = `SEED=${seed}: ${error.message}`;
      throw error;
    }
  }
}
