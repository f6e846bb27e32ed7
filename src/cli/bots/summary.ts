/** The outcome of a run, in the form that `--json` prints. */
import { type Plan, shownUrls } from './plan.js';
import type { Percentiles, Tally } from './tally.js';
import type { Trouble, TroubleKind } from './troubles.js';

/** Its time was up; every bot had left; it gave up, since no bot could join; a signal came; a process was lost. */
export type Ending = 'duration' | 'finished' | 'unreachable' | 'interrupted' | 'crashed';

export interface Reasons {
  readonly count: number;
  readonly reasons: readonly Omit<Trouble, 'kind'>[];
}

export interface Warning {
  readonly code: string;
  readonly message: string;
}

export interface Summary extends Record<TroubleKind, Reasons> {
  readonly version: 1;
  readonly ok: boolean;
  readonly ending: Ending;
  readonly urls: readonly string[];
  readonly seconds: number;
  readonly clients: number;
  readonly started: number;
  readonly joined: number;
  readonly mostConnected: number;
  readonly resumed: number;
  readonly joinMs: Percentiles | null;
  readonly roundTripMs: Percentiles | null;
  readonly ticksPerSecond: number | null;
  readonly received: Traffic;
  readonly sent: Traffic;
  /** From 0 to 1: how much of their time the bots' processes were at work. */
  readonly busy: number;
  readonly warnings: readonly Warning[];
}

export interface Traffic {
  readonly bytes: number;
  readonly bytesPerClientSecond: number;
}

/** Less than either is a burst of joins, or code that is not compiled yet. */
const SATURATED = { share: 0.2, ms: 1000 };
const SLOW_TICKS = { share: 0.9, dueForEach: 30 };

/** What to do about a join that failed with such a message. */
const ADVICE: readonly (readonly [code: string, pattern: RegExp, message: string])[] = [
  [
    'ADDRESS_LIMIT',
    /limits\.(connectionsPerAddress|requestsPerSecond)|response: 429/,
    'The server limits each address, and all bots share one. For the test, give serve a higher limits.connectionsPerAddress and limits.requestsPerSecond, or lower --clients and --rate.',
  ],
  [
    'SERVER_LIMIT',
    /limits\.(connections|handshakes|rooms)\b|response: 503/,
    "The server is at its limit of connections, rooms or joins at once. Raise it in serve's limits, or lower --clients and --rate.",
  ],
  [
    'CONNECTION_RESET',
    /ECONNRESET|socket hang up|EPIPE/,
    'The server or a proxy cut connections without an answer, as a server does far past its limits.connectionsPerAddress. Raise that, or lower --rate.',
  ],
  ['ROOM_FULL', /the room is full/, "Raise the room's capacity for the test, or lower --clients."],
  [
    'OUT_OF_SOCKETS',
    /EMFILE|ENFILE|EADDRNOTAVAIL/,
    'This machine ran out of sockets. Raise ulimit -n, add --processes, or use more machines.',
  ],
];

/** Whether the bots' own processes have been too busy for the times to be the server's. */
function isSaturated({ saturatedMs, counts }: Tally): boolean {
  return saturatedMs >= Math.max(SATURATED.ms, SATURATED.share * counts.spanMs);
}

function* warningsOf(plan: Plan, tally: Tally, ending: Ending): Generator<Warning> {
  const { counts, troubles } = tally;
  const failures = troubles.all('failedJoins');
  for (const [code, pattern, message] of ADVICE)
    if (failures.some((failure) => pattern.test(failure.message))) yield { code, message };
  if (isSaturated(tally)) {
    const cause = `The bots had no time to spare for ${Math.round((100 * tally.saturatedMs) / counts.spanMs)}% of the run`;
    const message = `${cause}, so the times above include their own delays. Add --processes if there are idle cores, or use another machine.`;
    yield { code: 'BOTS_SATURATED', message };
  } else if (
    counts.dueTicks > SLOW_TICKS.dueForEach * counts.joined &&
    counts.ticks < SLOW_TICKS.share * counts.dueTicks
  ) {
    const share = Math.round((100 * counts.ticks) / counts.dueTicks);
    yield {
      code: 'SLOW_TICKS',
      message: `Only ${share}% of the ticks that were due came: the server is not keeping up.`,
    };
  }
  if (ending !== 'duration' && ending !== 'finished') return;
  if (counts.started < plan.clients)
    yield { code: 'NOT_STARTED', message: `Only ${counts.started} of ${plan.clients} bots had started at the end.` };
  if (counts.joined === 0 && troubles.all().length === 0)
    yield { code: 'NO_CLIENTS', message: 'No bot called bot.connect. Only the clients that it makes are measured.' };
}

export function summaryOf(plan: Plan, tally: Tally, ending: Ending, elapsedMs: number): Summary {
  const { counts, troubles } = tally;
  const { started, joined, resumed, clientMs, tickedMs } = counts;
  const reasonsOf = (kind: TroubleKind): Reasons => ({
    count: troubles.count(kind),
    reasons: troubles.all(kind).map(({ count, code, message, place }) => ({ count, code, message, place })),
  });
  const trafficOf = (bytes: number): Traffic => ({
    bytes,
    bytesPerClientSecond: clientMs > 0 ? Math.round((1000 * bytes) / clientMs) : 0,
  });
  return {
    version: 1,
    ok: joined > 0 && troubles.all().length === 0 && (started === plan.clients || ending === 'interrupted'),
    ending,
    urls: shownUrls(plan),
    seconds: Math.round(elapsedMs / 100) / 10,
    clients: plan.clients,
    started,
    joined,
    mostConnected: tally.mostConnected,
    failedJoins: reasonsOf('failedJoins'),
    disconnects: reasonsOf('disconnects'),
    errors: reasonsOf('errors'),
    resumed,
    joinMs: tally.joinMs.percentiles,
    roundTripMs: tally.roundTripMs.percentiles,
    ticksPerSecond: tickedMs >= 1000 ? Math.round((10_000 * counts.ticks) / tickedMs) / 10 : null,
    received: trafficOf(counts.bytesReceived),
    sent: trafficOf(counts.bytesSent),
    busy: counts.spanMs > 0 ? Math.round((100 * counts.busyMs) / counts.spanMs) / 100 : 0,
    warnings: [...warningsOf(plan, tally, ending)],
  };
}
