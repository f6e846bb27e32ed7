/** Ticks any number of rooms from one timer, spread over the tick so that sockets are read in between. */
import { now } from '../browser/drive.js';
import type { Stop } from '../schema/handles.js';
import { Ticker } from '../session/ticker.js';
import { runAfter } from './time.js';

/** The rooms that tick at one moment of each period. */
interface Slot {
  readonly ticker: Ticker;
  readonly steps: Set<() => void>;
}

const MOST_SLOTS = 16;
/** Timers cannot tell moments apart that are nearer. */
const SHORTEST_GAP_MS = 2;

export class Scheduler {
  /** By tick rate, with a gap wherever no room is. */
  private readonly rings = new Map<number, (Slot | undefined)[]>();
  private readonly slots = new Set<Slot>();
  private cancel: Stop | undefined = undefined;

  /** `step` must not throw. */
  add(tickRate: number, step: () => void): Stop {
    const tickMs = 1000 / tickRate;
    const size = Math.max(1, Math.min(MOST_SLOTS, Math.floor(tickMs / SHORTEST_GAP_MS)));
    const ring = this.rings.get(tickRate) ?? Array<Slot | undefined>(size).fill(undefined);
    this.rings.set(tickRate, ring);
    const loads = ring.map((slot) => slot?.steps.size ?? 0);
    const index = loads.indexOf(Math.min(...loads));
    const nowMs = now();
    const lastMs = nowMs - ((nowMs + tickMs - (index * tickMs) / size) % tickMs);
    const slot = (ring[index] ??= { ticker: new Ticker(tickRate, lastMs), steps: new Set() });
    slot.steps.add(step);
    if (!this.slots.has(slot)) {
      this.slots.add(slot);
      this.arm();
    }
    return () => {
      if (!slot.steps.delete(step) || slot.steps.size > 0) return;
      ring[index] = undefined;
      this.slots.delete(slot);
      this.arm();
    };
  }

  private next(): Slot | undefined {
    let next: Slot | undefined;
    for (const slot of this.slots) if (!next || slot.ticker.dueMs < next.ticker.dueMs) next = slot;
    return next;
  }

  private arm(): void {
    this.cancel?.();
    const waitMs = this.next()?.ticker.waitMs(now());
    this.cancel = waitMs === undefined ? undefined : runAfter(waitMs, this.run);
  }

  /** One slot to a turn of the event loop, so that sockets are read even while catching up. */
  private readonly run = (): void => {
    const slot = this.next();
    if (slot?.ticker.take(now())) for (const step of slot.steps) step();
    this.arm();
  };
}
