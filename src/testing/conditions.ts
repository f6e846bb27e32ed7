/** What a simulated link does to packets. */
import { checkKeys, checkNumber } from '../checks.js';
import { badArgument, show } from '../errors.js';
import type { Lane } from '../link/transport.js';

/** What is wrong with a link. Unless set, nothing is. */
export interface LinkConditions {
  /** One way. */
  readonly latencyMs?: number;
  /** Each packet takes up to this much more or less than `latencyMs`, so datagrams overtake each other. */
  readonly jitterMs?: number;
  /** The share of packets that are lost, from 0 to 1. The stream sends them again, and holds up those behind. */
  readonly loss?: number;
  /** How many packets in a row each loss takes: 1 unless set. The share stays `loss`. */
  readonly burst?: number;
  /** The chance that a datagram arrives twice. */
  readonly duplicates?: number;
  /** Lets nothing through in this direction. */
  readonly cut?: 'none' | 'toServer' | 'toClient' | 'both';
  /** Lets nothing through on this lane, without saying so. */
  readonly blocked?: 'none' | Lane;
}

/** A link of a `TestNet`. */
export interface LinkOptions extends LinkConditions {
  /** Whether a datagram channel is open beside the stream. */
  readonly datagrams?: boolean;
  /** Whether the server's transport says that it is full. Nothing reaches the client meanwhile. */
  readonly full?: boolean;
}

/** @internal */
export const CLEAR: Required<LinkConditions> = {
  latencyMs: 0,
  jitterMs: 0,
  loss: 0,
  burst: 1,
  duplicates: 0,
  cut: 'none',
  blocked: 'none',
};

/** @internal */
export const PERFECT: Required<LinkOptions> = { ...CLEAR, datagrams: false, full: false };

const RANGES: Readonly<Record<string, readonly [min: number, max: number] | undefined>> = {
  latencyMs: [0, 3_600_000],
  jitterMs: [0, 3_600_000],
  loss: [0, 1],
  burst: [1, 10_000],
  duplicates: [0, 1],
};

const CHOICES: Readonly<Record<string, readonly unknown[]>> = {
  cut: ['none', 'toServer', 'toClient', 'both'],
  blocked: ['none', 'stream', 'datagrams'],
  datagrams: [true, false],
  full: [true, false],
};

/** @internal Checks `link`, and takes what it leaves out from `base`. */
export function conditionsOf<C extends Required<LinkConditions>>(link: LinkOptions, base: C): C {
  checkKeys(link, Object.keys(base), 'link', 'BAD_ARGUMENT');
  const given = Object.entries(link).filter(([, value]) => value !== undefined) as [string, unknown][];
  for (const [key, value] of given) {
    const range = RANGES[key];
    if (range) checkNumber(value, ...range, `link.${key}`);
    else if (!CHOICES[key].includes(value))
      throw badArgument(`link.${key} is ${show(value)}. Use one of: ${CHOICES[key].map(show).join(', ')}.`);
  }
  if (!Number.isInteger(link.burst ?? 1)) throw badArgument(`link.burst must be a whole number, but is ${link.burst}.`);
  return Object.freeze({ ...base, ...Object.fromEntries(given) });
}

/** @internal The conditions of one lane in one direction. */
export function wayOf(link: Required<LinkConditions> & LinkOptions, lane: Lane, to: 'server' | 'client'): typeof CLEAR {
  const isCut = link.cut === 'both' || link.cut === (to === 'server' ? 'toServer' : 'toClient');
  return isCut || link.blocked === lane || (link.full && to === 'client') ? { ...link, loss: 1 } : link;
}
