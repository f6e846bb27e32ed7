/** What the command and the processes that run its bots tell each other. */
import type { Plan } from './plan.js';
import type { Trouble } from './troubles.js';

/** Amounts since the last report, which add up. */
const NONE = {
  started: 0,
  joined: 0,
  /** Connections that were lost and came back. */
  resumed: 0,
  bytesReceived: 0,
  bytesSent: 0,
  /** The time in a room, over all clients. */
  clientMs: 0,
  /** The part of that in which ticks were counted, and those that came and that were due in it. */
  tickedMs: 0,
  ticks: 0,
  dueTicks: 0,
  /** The time that this is about, and how much of it the process was at work. */
  spanMs: 0,
  busyMs: 0,
};

export type Counts = typeof NONE;

export function noCounts(): Counts {
  return { ...NONE };
}

export interface Report {
  readonly type: 'report';
  readonly counts: Counts;
  readonly joinMs: readonly number[];
  readonly roundTripMs: readonly number[];
  readonly troubles: readonly Trouble[];
  /** At this moment. */
  readonly connected: number;
  readonly joining: number;
  readonly reconnecting: number;
  /** Every bot has started, returned and left. */
  readonly isIdle: boolean;
  readonly isLast: boolean;
}

export type FromWorker = Report | { readonly type: 'loaded' } | { readonly type: 'unusable'; readonly text: string };

export type ToWorker =
  | { readonly type: 'load'; readonly plan: Plan; readonly share: number }
  | { readonly type: 'start' }
  /** If the run is cut short, joins that are under way have not failed. */
  | { readonly type: 'stop'; readonly isCutShort: boolean };
