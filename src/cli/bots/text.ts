/** A run in words, for a terminal or a log. */
import { lengthMsOf, type Plan, shownUrls } from './plan.js';
import type { Ending, Reasons, Summary, Traffic } from './summary.js';
import type { Percentiles } from './tally.js';
import type { Trouble, TroubleKind } from './troubles.js';

const ENDINGS: Readonly<Record<Ending, string>> = {
  duration: 'Ran for',
  finished: 'Every bot had ended after',
  unreachable: 'Gave up, since no bot could join, after',
  interrupted: 'Interrupted after',
  crashed: 'Broke off after',
};

const FIRST: Readonly<Record<TroubleKind, string>> = {
  failedJoins: 'Failed join',
  disconnects: 'Disconnect',
  errors: 'Script error',
};

const LABEL_WIDTH = 15;

export function whole(count: number): string {
  return count.toLocaleString('en');
}

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${power === 0 ? Math.round(bytes) : +(bytes / 1000 ** power).toPrecision(3)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

export function time(ms: number): string {
  return `${ms < 10 ? ms.toFixed(1) : whole(Math.round(ms))} ms`;
}

export function opening(plan: Plan): string {
  const { clients, script, rate } = plan;
  const who = clients === 1 ? '1 bot' : `${whole(clients)} bots`;
  const pace = clients === 1 ? '' : `, starting ${rate} a second`;
  const seconds = +(lengthMsOf(plan) / 1000).toFixed(1);
  return `Running ${script} as ${who} against ${shownUrls(plan).join(', ')}${pace}, for ${seconds} s. Ctrl+C stops early.`;
}

function reason({ code, message, place }: Omit<Trouble, 'kind'>): string {
  return `${code}: ${message}${place ? ` (${place})` : ''}`;
}

export function firstOf(trouble: Trouble): string {
  return `${FIRST[trouble.kind]}: ${reason(trouble)}`;
}

function row(label: string, text: string): string {
  return `  ${label.padEnd(LABEL_WIDTH)}${text}`;
}

function reasonRows(label: string, { count, reasons }: Reasons): string[] {
  return [row(label, whole(count)), ...reasons.map((one) => `    ${whole(one.count)} × ${reason(one)}`)];
}

function times(label: string, all: Percentiles | null): string[] {
  if (!all) return [];
  return [row(label, (['p50', 'p95', 'p99', 'max'] as const).map((at) => `${at} ${time(all[at])}`).join(', '))];
}

function traffic(label: string, { bytes, bytesPerClientSecond }: Traffic): string {
  return row(label, `${size(bytes)}, ${size(bytesPerClientSecond)}/s for each client`);
}

export function summaryText(summary: Summary): string {
  const { started, clients, joined, mostConnected, ticksPerSecond } = summary;
  const play = [
    row('Resumed', whole(summary.resumed)),
    ...times('Join time', summary.joinMs),
    ...times('Round trip', summary.roundTripMs),
    ...(ticksPerSecond === null ? [] : [row('Ticks', `${ticksPerSecond} a second`)]),
    traffic('Received', summary.received),
    traffic('Sent', summary.sent),
    row("Bots' load", `${Math.round(100 * summary.busy)}%`),
  ];
  const lines = [
    `${ENDINGS[summary.ending]} ${summary.seconds} s.`,
    row('Started', `${whole(started)} of ${whole(clients)}`),
    row('Joined', whole(joined) + (mostConnected > 0 ? `, at most ${whole(mostConnected)} at once` : '')),
    ...reasonRows('Failed joins', summary.failedJoins),
    ...reasonRows('Disconnects', summary.disconnects),
    ...reasonRows('Script errors', summary.errors),
    ...(joined > 0 ? play : []),
    ...summary.warnings.map(({ message }) => `warning: ${message}`),
    summary.ok ? 'Passed.' : 'Failed.',
  ];
  return `${lines.join('\n')}\n`;
}
