/**
 * Smooths a value that changes in steps. Each change is spread evenly over an interval and overlapping changes add
 * up, so one change glides for exactly that long and a steady run of them is drawn at a steady speed.
 */
import { shortWay } from '../motion/blend.js';
import { SNAP } from '../motion/smoothing.js';

/** More than any interval holds, unless a client applies a long backlog of frames at once. */
const MAX_CHANGES = 4096;

export type RampKind = 'plain' | 'angle' | 'quaternion';

interface Change {
  readonly startMs: number;
  readonly endMs: number;
  readonly by: readonly number[];
  readonly to: readonly number[];
}

export class Ramps {
  private readonly changes: Change[] = [];
  private readonly shown: number[];
  private readonly spanMs: number;

  /** @param settled The value before every change that is still under way. */
  constructor(
    private settled: readonly number[],
    private readonly kind: RampKind,
    intervalMs: number,
    private readonly tickMs: number,
  ) {
    this.shown = [...settled];
    this.spanMs = Math.max(intervalMs, tickMs);
  }

  /** @param atMs The moment of the tick that brought the value. It began to change one tick before. */
  add(value: readonly number[], atMs: number, snaps: boolean): void {
    if (this.changes.length >= MAX_CHANGES) this.settled = this.changes.shift()!.to;
    const from = this.changes.at(-1)?.to ?? this.settled;
    // A quaternion and its negative are one rotation, and only the nearer is the short way round.
    const flips = this.kind === 'quaternion' && value.reduce((dot, part, i) => dot + part * from[i], 0) < 0;
    const to = flips ? value.map((part) => -part) : value;
    const by = to.map((part, i) => part - from[i]);
    if (this.kind === 'angle') by.forEach((angle, i) => (by[i] = shortWay(angle)));
    const jumps = snaps || (this.kind === 'plain' && Math.hypot(...by) > SNAP);
    const startMs = jumps ? atMs : atMs - this.tickMs;
    this.changes.push({ startMs, endMs: jumps ? atMs : startMs + this.spanMs, by, to });
  }

  /** Ends the changes that are over by this moment. A jump ends those before it too. */
  private settle(ms: number): void {
    const { changes } = this;
    let over = changes.length;
    // Moments are sums of fractions, and a change that is all but over must not last another frame.
    while (over > 0 && changes[over - 1].endMs > ms + 1e-6) over--;
    if (over > 0) this.settled = changes.splice(0, over)[over - 1].to;
  }

  /** The value at a moment, in an array that the next call overwrites. */
  at(ms: number): readonly number[] {
    this.settle(ms);
    const { shown, settled, changes } = this;
    if (changes.length === 0 || changes[0].startMs >= ms) return settled;
    for (let i = 0; i < shown.length; i++) shown[i] = settled[i];
    for (const { startMs, endMs, by } of changes) {
      if (startMs >= ms) break;
      for (let i = 0; i < shown.length; i++) shown[i] += (by[i] * (ms - startMs)) / (endMs - startMs);
    }
    const length = this.kind === 'quaternion' ? Math.hypot(...shown) || 1 : 1;
    for (let i = 0; i < shown.length; i++) shown[i] /= length;
    return shown;
  }
}
