/** Keeps ticks on a fixed schedule, whatever the timer that drives it does. */

/** After a longer stall the missed ticks are given up, or catching up would stall it again. */
const MOST_LATE_MS = 250;

export class Ticker {
  private readonly tickMs: number;
  /** When the next tick is due. */
  dueMs: number;

  constructor(tickRate: number, nowMs: number) {
    this.tickMs = 1000 / tickRate;
    this.dueMs = nowMs + this.tickMs;
  }

  /** Whether a tick is due. If so, it counts as run. */
  take(nowMs: number): boolean {
    // Timers fire on whole milliseconds, so half of one early is as near as they come.
    if (nowMs < this.dueMs - 0.5) return false;
    this.dueMs = Math.max(this.dueMs, nowMs - MOST_LATE_MS) + this.tickMs;
    return true;
  }

  waitMs(nowMs: number): number {
    return Math.max(0, Math.round(this.dueMs - nowMs));
  }
}
