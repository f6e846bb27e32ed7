/** Adds up the reports of all processes. Its size does not grow with the length of a run. */
import { createHistogram } from 'node:perf_hooks';
import { type Counts, noCounts, type Report } from './messages.js';
import { type Trouble, Troubles } from './troubles.js';

export interface Percentiles {
  readonly samples: number;
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
  readonly max: number;
}

/** A process that is at work for this share of a report's time keeps packets waiting. */
const SATURATED = 0.9;

/** Times in milliseconds, to three digits. */
class Times {
  private readonly micros = createHistogram();

  add(times: readonly number[]): void {
    for (const ms of times) this.micros.record(Math.max(1, Math.round(ms * 1000)));
  }

  clear(): void {
    this.micros.reset();
  }

  get percentiles(): Percentiles | null {
    const { micros } = this;
    if (micros.count === 0) return null;
    const [p50, p95, p99, max] = [50, 95, 99, 100].map((at) => +(micros.percentile(at) / 1000).toPrecision(3));
    return { samples: micros.count, p50, p95, p99, max };
  }
}

export class Tally {
  readonly counts = noCounts();
  readonly troubles = new Troubles();
  readonly joinMs = new Times();
  readonly roundTripMs = new Times();
  /** Those since the last line of progress. */
  readonly recentRoundTripMs = new Times();
  mostConnected = 0;
  /** Of `counts.spanMs`. */
  saturatedMs = 0;
  private readonly newest: Report[] = [];

  constructor(private readonly processes: number) {}

  /** @returns The troubles that are the first of their sort. */
  add(share: number, report: Report): Trouble[] {
    const { counts } = report;
    this.newest[share] = report;
    for (const key of Object.keys(counts) as (keyof Counts)[]) this.counts[key] += counts[key];
    this.joinMs.add(report.joinMs);
    this.roundTripMs.add(report.roundTripMs);
    this.recentRoundTripMs.add(report.roundTripMs);
    this.mostConnected = Math.max(this.mostConnected, this.now('connected'));
    if (counts.busyMs >= SATURATED * counts.spanMs) this.saturatedMs += counts.spanMs;
    return report.troubles.flatMap((trouble) => this.troubles.add(trouble) ?? []);
  }

  now(what: 'connected' | 'joining' | 'reconnecting'): number {
    return this.newest.reduce((sum, report) => sum + report[what], 0);
  }

  get isIdle(): boolean {
    return this.newest.filter(({ isIdle }) => isIdle).length === this.processes;
  }
}
