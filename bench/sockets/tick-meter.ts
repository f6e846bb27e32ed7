/**
 * Times each tick from when it was due until its packets are written. One room's tick is short however many rooms
 * there are, so it is the wait for the others that shows a full core.
 */
import { WORLD } from '../workloads/types.js';

export const TICK_MS = 1000 / WORLD.hz;

interface Times {
  readonly starts: number[];
  readonly ends: number[];
}

/** A room's ticks are due at even steps, placed so that the most punctual one started on time. */
export function delaysOf({ starts, ends }: Times): number[] {
  const firstDueMs = Math.min(...starts.map((startMs, tick) => startMs - tick * TICK_MS));
  return ends.map((endMs, tick) => endMs - (firstDueMs + tick * TICK_MS));
}

export class TickMeter {
  private rooms: Map<object, Times> | undefined = undefined;
  private readonly unfinished: Times[] = [];

  start(rooms: readonly object[]): void {
    this.rooms = new Map(rooms.map((room) => [room, { starts: [], ends: [] }]));
  }

  begin(room: object): void {
    const times = this.rooms?.get(room);
    if (!times) return;
    times.starts.push(performance.now());
    // A microtask runs as soon as the timer's callback has returned, which needs no hook in either engine.
    if (this.unfinished.push(times) === 1) queueMicrotask(this.finish);
  }

  private readonly finish = (): void => {
    const nowMs = performance.now();
    while (this.unfinished.length > 0) this.unfinished.pop()!.ends.push(nowMs);
  };

  /** @returns The delay of every tick since `start`. */
  stop(): number[] {
    const delays = [...this.rooms!.values()].flatMap(delaysOf);
    this.rooms = undefined;
    return delays;
  }
}
