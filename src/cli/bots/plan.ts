/** What a run is to do, from its command line. */
import { badArgument, show } from '../../errors.js';

/** As typed. */
export interface BotsOptions {
  readonly clients: string;
  readonly url: string;
  readonly duration: string;
  readonly rate: string;
  readonly processes: string;
  readonly json?: boolean;
}

export interface Plan {
  readonly script: string;
  readonly urls: readonly string[];
  readonly clients: number;
  /** Bots started each second. */
  readonly rate: number;
  /** From the start of the last bot. */
  readonly durationMs: number;
  readonly processes: number;
}

const MOST_CLIENTS = 100_000;
const MOST_PROCESSES = 64;
const [LEAST_RATE, MOST_RATE] = [0.1, 10_000];
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, '': 1000, s: 1000, m: 60_000, h: 3_600_000 };
const LONGEST_MS = 24 * UNIT_MS.h;

function wholeNumber(option: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && +text >= 1 && +text <= most) return +text;
  throw badArgument(`${option} must be a whole number from 1 to ${most}, but is ${show(text)}.`);
}

function rateOf(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && +text >= LEAST_RATE && +text <= MOST_RATE) return +text;
  throw badArgument(`--rate must be from ${LEAST_RATE} to ${MOST_RATE} bots a second, but is ${show(text)}.`);
}

function durationOf(text: string): number {
  const [, amount, unit] = /^(\d*\.?\d+)(ms|s|m|h|)$/.exec(text) ?? [];
  const ms = +amount * UNIT_MS[unit];
  if (ms > 0 && ms <= LONGEST_MS) return ms;
  throw badArgument(`--duration must be a time such as 30s, 5m or 1h, of at most 24h, but is ${show(text)}.`);
}

function urlOf(text: string): string {
  if (/^(ws|http)s?:\/\//.test(text) && URL.canParse(text)) return text.replace(/^http/, 'ws');
  throw badArgument(`--url must be an address such as ws://127.0.0.1:2567, but is ${show(text)}.`);
}

export function planOf(script: string, options: BotsOptions): Plan {
  const clients = wholeNumber('--clients', options.clients, MOST_CLIENTS);
  return {
    script,
    urls: options.url.split(/,(?=\w+:\/\/)/).map(urlOf),
    clients,
    rate: rateOf(options.rate),
    durationMs: durationOf(options.duration),
    processes: Math.min(clients, wholeNumber('--processes', options.processes, MOST_PROCESSES)),
  };
}

export function startMsOf({ rate }: Plan, index: number): number {
  return (1000 * index) / rate;
}

export function lengthMsOf(plan: Plan): number {
  return startMsOf(plan, plan.clients - 1) + plan.durationMs;
}

/** Without a password or a query, which would end up in logs. */
export function shownUrls({ urls }: Plan): string[] {
  return urls.map((url) => new URL(url)).map(({ origin, pathname }) => origin + pathname.replace(/^\/$/, ''));
}
