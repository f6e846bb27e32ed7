/** Timers on the world's clock. They fire in ticks, in the order of their moments. */
import { checkFunction, checkNumber } from '../checks.js';
import type { Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';

interface Timer {
  dueMs: number;
  /** Each moment is counted from the start: adding up periods would drift. */
  startMs: number;
  runs: number;
  /** Orders timers that are due at the same moment. */
  readonly serial: number;
  readonly everyMs: number | undefined;
  callback: (() => unknown) | undefined;
}

/** A tick's length is rarely a whole number, and 30 of them must still make a second. */
const ROUNDING_MS = 1e-3;

function isBefore(a: Timer, b: Timer): boolean {
  return a.dueMs < b.dueMs || (a.dueMs === b.dueMs && a.serial < b.serial);
}

export class Timers {
  /** A binary heap, the soonest first. */
  private heap: Timer[] = [];
  private serial = 0;
  private cancelled = 0;

  constructor(private readonly core: Core) {}

  add(ms: number, callback: () => unknown, repeats: boolean): Stop {
    const place = repeats ? 'server.every' : 'server.after';
    checkNumber(ms, repeats ? 1 : 0, Number.MAX_SAFE_INTEGER, `${place}: the time in milliseconds`);
    checkFunction(callback, place);
    // Never in the tick that sets it, so a timer that sets itself cannot hold the tick up.
    const startMs = this.core.nowMs;
    const dueMs = startMs + Math.max(ms, 2 * ROUNDING_MS);
    const everyMs = repeats ? ms : undefined;
    const timer: Timer = { dueMs, startMs, runs: 0, serial: this.serial++, everyMs, callback };
    this.push(timer);
    return () => {
      if (!timer.callback) return;
      timer.callback = undefined;
      if (++this.cancelled <= 64 + this.heap.length / 2) return;
      // A sorted list is a heap too.
      this.heap = this.heap.filter((other) => other.callback).sort((a, b) => (isBefore(a, b) ? -1 : 1));
      this.cancelled = 0;
    };
  }

  run(): void {
    while (this.heap.length > 0 && this.heap[0].dueMs <= this.core.nowMs + ROUNDING_MS) {
      const timer = this.pop();
      const { callback, everyMs } = timer;
      if (!callback) continue;
      if (everyMs === undefined) timer.callback = undefined;
      else {
        timer.dueMs = timer.startMs + (++timer.runs + 1) * everyMs;
        this.push(timer);
      }
      this.core.reporter.run(everyMs === undefined ? 'server.after' : 'server.every', callback);
    }
  }

  /** Keeps each timer's remaining time when the clock is set. */
  shift(ms: number): void {
    for (const timer of this.heap) {
      timer.startMs += ms;
      timer.dueMs += ms;
    }
  }

  clear(): void {
    this.heap = [];
  }

  private push(timer: Timer): void {
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && isBefore(timer, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = timer;
  }

  private pop(): Timer {
    const { heap } = this;
    const [first] = heap;
    const last = heap.pop()!;
    if (heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
  }
}
