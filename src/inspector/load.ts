/** What the process and each room's ticks cost. Ticks are timed only while the page looks. */
import type { Server } from '../server/server.js';
import type { Inspected } from './inspected.js';
import { intercept } from './intercept.js';
import { Lease } from './lease.js';

/** The figures are of the last whole stretch of this length. */
const STRETCH_MS = 1000;

class Stopwatch {
  last: { meanMs: number; longestMs: number } | undefined = undefined;
  readonly lease: Lease;
  private stretch = { fromMs: performance.now(), ticks: 0, sumMs: 0, longestMs: 0 };
  private tickMs = 0;

  constructor(server: Server, onEnd: () => void) {
    const { workings } = server;
    const timed =
      (endsTick: boolean) =>
      <A extends unknown[]>(run: (...args: A) => void) =>
      (...args: A): void => {
        const fromMs = performance.now();
        run(...args);
        this.tickMs += performance.now() - fromMs;
        if (endsTick) this.endTick();
      };
    // A cluster runs the two halves of a tick apart.
    const stops = [
      intercept(server, 'step', server.step, timed(true)),
      intercept(workings, 'run', workings.run, timed(false)),
      intercept(workings, 'send', workings.send, timed(true)),
    ];
    this.lease = new Lease(() => {
      for (const stop of stops) stop();
      onEnd();
    });
  }

  private endTick(): void {
    const { stretch, tickMs } = this;
    const nowMs = performance.now();
    this.tickMs = 0;
    stretch.ticks++;
    stretch.sumMs += tickMs;
    stretch.longestMs = Math.max(stretch.longestMs, tickMs);
    if (nowMs - stretch.fromMs < STRETCH_MS) return;
    this.last = { meanMs: stretch.sumMs / stretch.ticks, longestMs: stretch.longestMs };
    this.stretch = { fromMs: nowMs, ticks: 0, sumMs: 0, longestMs: 0 };
  }
}

export function loadRequests(host: Inspected) {
  const watches = new Map<Server, Stopwatch>();
  host.onClose(() => watches.forEach(({ lease }) => lease.end()));
  return {
    'load.get': ({ room }: { room: string }) => {
      const { server } = host.room(room);
      const watch = watches.get(server) ?? new Stopwatch(server, () => watches.delete(server));
      const { user, system } = process.cpuUsage();
      watches.set(server, watch);
      watch.lease.renew();
      return {
        atMs: performance.now(),
        cpuMs: (user + system) / 1000,
        memoryBytes: process.memoryUsage.rss(),
        tick: watch.last,
      };
    },
  };
}
