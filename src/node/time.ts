/** Rates and deadlines on real time. */
import type { Stop } from '../schema/handles.js';

/** After a stall, all that a client sent arrives at once. */
const BURST_SECONDS = 10;
/** Node runs a timer that is set for longer at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** A rate, with bursts of ten seconds' worth. */
export class Allowance {
  private spent = 0;
  private atMs = 0;

  constructor(private readonly perSecond: number) {}

  /** Takes nothing if there is not enough. */
  take(amount: number, nowMs: number): boolean {
    if (this.perSecond === Infinity) return true;
    this.refill(nowMs);
    if (this.spent + amount > BURST_SECONDS * this.perSecond) return false;
    this.spent += amount;
    return true;
  }

  isUnused(nowMs: number): boolean {
    if (this.spent > 0) this.refill(nowMs);
    return this.spent === 0;
  }

  private refill(nowMs: number): void {
    this.spent = Math.max(0, this.spent - ((nowMs - this.atMs) * this.perSecond) / 1000);
    this.atMs = nowMs;
  }
}

export function timerMs(ms: number): number {
  return Math.min(Math.ceil(ms), LONGEST_MS);
}

/** A timer takes a millisecond at least, which is too long to catch up by, so what is due runs in the next turn. */
export function runAfter(ms: number, run: () => void): Stop {
  if (ms > 0) {
    const timer = setTimeout(run, Math.ceil(ms));
    return () => clearTimeout(timer);
  }
  const immediate = setImmediate(run);
  return () => clearImmediate(immediate);
}

/** @returns Whether the work finished in time. */
export async function within(ms: number, work: PromiseLike<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, timerMs(ms), false)));
  try {
    return await Promise.race([work.then(() => true), late]);
  } finally {
    clearTimeout(timer);
  }
}
