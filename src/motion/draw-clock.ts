/**
 * The tick at which interpolated nodes are drawn. It trails the frames by one tick and by as much as they are usually
 * late, and changes its pace instead of jumping. Nothing is worked out until someone asks.
 */
import { Window } from './window.js';

const SAMPLES = 128;
/** The most that it allows for frames that are late. */
const MOST_LATENESS_MS = 400;
const SMALL_DELAY_MS = 138;
/** It closes a gap at this rate, and runs at most this much faster or slower than real time. */
const CLOSING_MS = 500;
const MOST_SLEW = 0.08;
/** Farther behind than this it jumps, and farther ahead than half of it runs at half speed. */
const JUMP_MS = 400;
/** It runs on through a shorter outage, so that it is right when frames come again. */
const MOST_AHEAD_MS = 1000;

export class DrawClock {
  /** When each frame could be applied, less its tick's time. */
  private readonly offsets = new Window(SAMPLES);
  private newestMs = 0;
  private positionMs = -Infinity;
  private atMs = -Infinity;

  constructor(private readonly tickMs: number) {}

  heard(tick: number, arrivedMs: number): void {
    this.newestMs = tick * this.tickMs;
    this.offsets.add(arrivedMs - this.newestMs);
  }

  get delayMs(): number {
    const { offsets, tickMs } = this;
    if (offsets.size === 0) return tickMs;
    const usual = offsets.quantile(0.5);
    // Jitter is always waited for. The rarer stalls that losses cause are waited for only while the delay stays small.
    const bearable = Math.max(offsets.quantile(0.8) - usual + tickMs / 2, SMALL_DELAY_MS - tickMs);
    return tickMs + Math.min(offsets.quantile(0.98) - usual, bearable, MOST_LATENESS_MS);
  }

  /** A tick that it has passed, or will jump past. */
  get pastTick(): number {
    return Math.max(this.positionMs, this.newestMs - MOST_LATENESS_MS - JUMP_MS - 2 * this.tickMs) / this.tickMs;
  }

  /** It never goes down. */
  tickAt(nowMs: number): number {
    if (this.offsets.size === 0) return 0;
    if (nowMs > this.atMs) this.advance(nowMs);
    return this.positionMs / this.tickMs;
  }

  private advance(nowMs: number): void {
    const targetMs = nowMs - this.offsets.quantile(0.5) - this.delayMs;
    const stepMs = nowMs - this.atMs;
    let nextMs = this.positionMs + stepMs;
    const gapMs = targetMs - nextMs;
    // With no position yet, the gap is not a number.
    if (!(gapMs < JUMP_MS) || stepMs > JUMP_MS) nextMs = targetMs;
    else if (gapMs < -JUMP_MS / 2) nextMs -= stepMs / 2;
    else nextMs += Math.max(-MOST_SLEW, Math.min(MOST_SLEW, gapMs / CLOSING_MS)) * stepMs;
    this.positionMs = Math.max(this.positionMs, Math.min(nextMs, this.newestMs + MOST_AHEAD_MS));
    this.atMs = nowMs;
  }
}
