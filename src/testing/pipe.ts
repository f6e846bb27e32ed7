/** One direction of a simulated stream. As on TCP, a lost packet comes late and holds up those behind it. */
import { checkKeys, checkNumber } from '../checks.js';
import { badArgument, show } from '../errors.js';

export interface LinkOptions {
  /** One way. */
  readonly latencyMs?: number;
  /** Each packet takes up to this much more or less than `latencyMs`. */
  readonly jitterMs?: number;
  /** The chance, from 0 to 1, that a packet must be sent again. At 1 nothing gets through. */
  readonly loss?: number;
  /** Whether the link would let datagrams through. Frames travel on the stream either way. */
  readonly datagrams?: boolean;
}

export type Conditions = Required<LinkOptions>;

export const PERFECT: Conditions = { latencyMs: 0, jitterMs: 0, loss: 0, datagrams: false };

/** @internal */
export function conditionsOf(link: LinkOptions, base: Conditions): Conditions {
  checkKeys(link, Object.keys(PERFECT), 'link', 'BAD_ARGUMENT');
  const { latencyMs = base.latencyMs, jitterMs = base.jitterMs, loss = base.loss, datagrams = base.datagrams } = link;
  if (typeof datagrams !== 'boolean')
    throw badArgument(`link.datagrams must be true or false, but is ${show(datagrams)}.`);
  return {
    latencyMs: checkNumber(latencyMs, 0, 3_600_000, 'link.latencyMs'),
    jitterMs: checkNumber(jitterMs, 0, 3_600_000, 'link.jitterMs'),
    loss: checkNumber(loss, 0, 1, 'link.loss'),
    datagrams,
  };
}

/** @internal A repeatable source of numbers in [0, 1). */
export function seededRandom(seed: number): () => number {
  let counter = seed | 0;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** A loss is noticed a round trip later, and no sooner than this. */
const LEAST_RESEND_MS = 30;

interface Flight {
  /** Undefined for the end of the stream. */
  readonly bytes: Uint8Array | undefined;
  /** When this attempt arrives or, if it is lost, when the next one starts. */
  atMs: number;
  lost: boolean;
}

/** @internal */
export class Pipe {
  /** Packets sent and delivered, and the number of the last one that had news. */
  sent = 0;
  delivered = 0;
  lastNews = 0;
  private flights: Flight[] = [];
  private attempts = 0;
  private losses = 0;
  private lastMs = 0;
  private ended = false;

  constructor(
    public conditions: Conditions,
    private readonly random: () => number,
    private readonly deliver: (bytes: Uint8Array | undefined, nowMs: number) => void,
  ) {}

  get loss(): number {
    return this.losses / Math.max(1, this.attempts);
  }

  /** What a sender would see pile up: the first packet that is lost, and all behind it. */
  get queuedBytes(): number {
    let bytes = 0;
    for (const flight of this.flights) if (bytes > 0 || flight.lost) bytes += flight.bytes?.length ?? 0;
    return bytes;
  }

  /** When the oldest packet next needs attention. */
  get nextMs(): number {
    return this.flights.length > 0 ? Math.max(this.lastMs, this.flights[0].atMs) : Infinity;
  }

  send(bytes: Uint8Array | undefined, nowMs: number, isNews: boolean): void {
    if (this.ended) return;
    this.ended = bytes === undefined;
    const flight = { bytes, atMs: nowMs, lost: false };
    this.launch(flight);
    this.flights.push(flight);
    this.sent++;
    if (isNews) this.lastNews = this.sent;
  }

  private launch(flight: Flight): void {
    const { latencyMs, jitterMs, loss } = this.conditions;
    this.attempts++;
    flight.lost = loss > 0 && this.random() < loss;
    if (flight.lost) this.losses++;
    const jitter = jitterMs > 0 ? (2 * this.random() - 1) * jitterMs : 0;
    flight.atMs += flight.lost ? Math.max(LEAST_RESEND_MS, 2 * latencyMs) : Math.max(0, latencyMs + jitter);
  }

  /** Sends again what is known by now to be lost. */
  resend(nowMs: number): void {
    for (const flight of this.flights) while (flight.lost && flight.atMs <= nowMs) this.launch(flight);
  }

  /** Delivers the oldest packet, which must be due. */
  deliverNext(): void {
    this.lastMs = this.nextMs;
    this.delivered++;
    this.deliver(this.flights.shift()!.bytes, this.lastMs);
  }

  isDue(nowMs: number): boolean {
    if (this.flights[0]?.lost) this.resend(nowMs);
    return this.nextMs <= nowMs && !this.flights[0].lost;
  }
}
