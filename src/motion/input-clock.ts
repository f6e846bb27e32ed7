/**
 * The clock of a client's inputs: far enough ahead of the server that each arrives just before its tick. The server
 * says how early each one came, which gives its deadline on this side's clock whatever this clock did meanwhile. So
 * there is no loop of feedback that could swing.
 */
import { Window } from './window.js';

const SAMPLES = 256;
/** The share of inputs that may be later than the deadline that it goes by. A margin covers most of them too. */
const LATE_SHARE = 0.01;
const LEAST_MARGIN_MS = 2;
const MOST_MARGIN_TICKS = 0.4;
/** So many deadlines in a row far to one side of the usual mean that the link or the server's schedule has changed. */
const CHANGE_SAMPLES = 12;
/** An input that is later than jitter explains by more than this was held up by an outage, which no lead would cover. */
const OUTAGE_MS = 250;
const CLOSING_MS = 300;
const MOST_SLEW = 0.1;
/** Farther ahead than this, it runs at half speed. */
const FAR_AHEAD_MS = 200;
/** A longer gap between updates is a hitch, which is not worth being early for. */
const LONGEST_FRAME_MS = 50;

export class InputClock {
  /** In ticks. A tick is due once this has passed the one before it. */
  position = 0;
  /** The longer gaps between recent updates. */
  frameMs = 0;
  /** When each input had to be sent, less its tick's time. */
  private readonly deadlines = new Window(SAMPLES);
  private surprises = 0;
  private atMs: number | undefined = undefined;

  constructor(private readonly tickMs: number) {}

  /** The input for `tick` was sent at `sentMs`, and could have been sent `spareTicks` later. */
  heard(tick: number, sentMs: number, spareTicks: number): void {
    const { deadlines, tickMs } = this;
    const deadlineMs = sentMs + (spareTicks - tick) * tickMs;
    if (deadlines.size === 0) return deadlines.add(deadlineMs);
    const usualMs = deadlines.quantile(0.5);
    const side = Math.abs(deadlineMs - usualMs) > 2 * tickMs ? Math.sign(deadlineMs - usualMs) : 0;
    this.surprises = side * this.surprises > 0 ? this.surprises + side : side;
    const hasChanged = Math.abs(this.surprises) >= CHANGE_SAMPLES;
    if (hasChanged) {
      deadlines.clear();
      this.surprises = 0;
    }
    if (hasChanged || deadlineMs > deadlines.quantile(0.25) - OUTAGE_MS) deadlines.add(deadlineMs);
  }

  /**
   * @param guess Where it should be, for as long as the server has said nothing.
   * @param least The newest frame's tick, and `most` how far it may get while no frame comes.
   */
  advance(nowMs: number, guess: number, least: number, most: number): void {
    const { deadlines, tickMs } = this;
    const stepMs = Math.max(0, nowMs - (this.atMs ?? nowMs));
    this.atMs = Math.max(nowMs, this.atMs ?? nowMs);
    const frameMs = Math.min(stepMs, Math.max(tickMs, LONGEST_FRAME_MS));
    if (stepMs > 0) this.frameMs = Math.max(frameMs, this.frameMs + (frameMs - this.frameMs) / 16);
    let next = this.position + stepMs / tickMs;
    const target = deadlines.size === 0 ? guess : this.targetAt(nowMs);
    const gapMs = (target - next) * tickMs;
    if (gapMs > (deadlines.size < CHANGE_SAMPLES ? 0 : 2 * tickMs)) next = target;
    else if (gapMs < -FAR_AHEAD_MS - tickMs) next -= stepMs / tickMs / 2;
    else next += (Math.max(-MOST_SLEW, Math.min(MOST_SLEW, gapMs / Math.max(CLOSING_MS, stepMs))) * stepMs) / tickMs;
    this.position = Math.max(this.position, least + LEAST_MARGIN_MS / tickMs, Math.min(next, most));
  }

  private targetAt(nowMs: number): number {
    const { deadlines, tickMs } = this;
    const earliestMs = deadlines.quantile(LATE_SHARE);
    const spreadMs = deadlines.quantile(0.5) - earliestMs;
    // An input is sent by the first update after it is due, which may be a frame later.
    const marginMs = Math.min(MOST_MARGIN_TICKS * tickMs, LEAST_MARGIN_MS + spreadMs / 3) + this.frameMs;
    return (nowMs - earliestMs + marginMs) / tickMs - 1;
  }
}
