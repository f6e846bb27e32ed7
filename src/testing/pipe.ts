/** One direction of a simulated lane. */
import type { CLEAR } from './conditions.js';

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
  /** How many packets with news were sent up to it, if it is one; otherwise 0. */
  readonly news: number;
}

/** @internal */
export abstract class Pipe {
  /** How many packets with news were sent. */
  news = 0;
  protected flights: Flight[] = [];
  protected ended = false;
  private lastMs = 0;
  private burstLeft = 0;

  constructor(
    public conditions: typeof CLEAR,
    protected readonly random: () => number,
    private readonly deliver: (bytes: Uint8Array | undefined, nowMs: number) => void,
  ) {}

  abstract send(bytes: Uint8Array | undefined, nowMs: number, isNews: boolean): void;

  /** When the oldest packet next needs attention. */
  get nextMs(): number {
    return this.flights.length > 0 ? Math.max(this.lastMs, this.flights[0].atMs) : Infinity;
  }

  /** Whether any of the first `count` packets with news is still on its way. */
  carries(count: number): boolean {
    return this.flights.some(({ news }) => news > 0 && news <= count);
  }

  protected isLost(): boolean {
    const { loss, burst } = this.conditions;
    if (loss === 0 || loss === 1) this.burstLeft = 0;
    if (this.burstLeft === 0 && loss > 0 && this.random() < loss / (loss + burst * (1 - loss))) this.burstLeft = burst;
    if (this.burstLeft === 0) return false;
    this.burstLeft = loss === 1 ? 0 : this.burstLeft - 1;
    return true;
  }

  protected delayMs(): number {
    const { latencyMs, jitterMs } = this.conditions;
    return Math.max(0, latencyMs + (jitterMs > 0 ? (2 * this.random() - 1) * jitterMs : 0));
  }

  isDue(nowMs: number): boolean {
    return this.nextMs <= nowMs;
  }

  /** Delivers the oldest packet, which must be due. */
  deliverNext(): void {
    this.lastMs = this.nextMs;
    this.deliver(this.flights.shift()!.bytes, this.lastMs);
  }

  /** Loses what is on its way, and all that is sent later. The far end learns of it at this time, if ever. */
  sever(atMs = Infinity): void {
    this.ended = true;
    this.flights = atMs < Infinity ? [{ bytes: undefined, atMs, lost: false, news: ++this.news }] : [];
  }
}

/** @internal As on TCP, a lost packet comes late and holds up those behind it. */
export class StreamPipe extends Pipe {
  private attempts = 0;
  private losses = 0;

  get loss(): number {
    return this.losses / Math.max(1, this.attempts);
  }

  /** What a sender would see pile up: the first packet that is lost, and all behind it. */
  get queuedBytes(): number {
    let bytes = 0;
    for (const flight of this.flights) if (bytes > 0 || flight.lost) bytes += flight.bytes?.length ?? 0;
    return bytes;
  }

  send(bytes: Uint8Array | undefined, nowMs: number, isNews: boolean): void {
    if (this.ended) return;
    this.ended = bytes === undefined;
    const flight = { bytes, atMs: nowMs, lost: false, news: isNews ? ++this.news : 0 };
    this.launch(flight);
    this.flights.push(flight);
  }

  private launch(flight: Flight): void {
    this.attempts++;
    flight.lost = this.isLost();
    if (flight.lost) this.losses++;
    const delayMs = this.delayMs();
    flight.atMs += flight.lost ? Math.max(LEAST_RESEND_MS, 2 * this.conditions.latencyMs) : delayMs;
  }

  /** Sends again what is known by now to be lost. */
  resend(nowMs: number): void {
    for (const flight of this.flights) while (flight.lost && flight.atMs <= nowMs) this.launch(flight);
  }

  override isDue(nowMs: number): boolean {
    if (this.flights[0]?.lost) this.resend(nowMs);
    return super.isDue(nowMs) && !this.flights[0].lost;
  }
}

/** @internal Each packet goes its own way: it may be lost, overtaken or repeated. */
export class DatagramPipe extends Pipe {
  send(bytes: Uint8Array | undefined, nowMs: number, isNews: boolean): void {
    if (this.ended || !bytes || this.isLost()) return;
    const { flights, conditions } = this;
    const news = isNews ? ++this.news : 0;
    for (
      let copies = conditions.duplicates > 0 && this.random() < conditions.duplicates ? 2 : 1;
      copies > 0;
      copies--
    ) {
      const atMs = nowMs + this.delayMs();
      let place = flights.length;
      while (place > 0 && flights[place - 1].atMs > atMs) place--;
      flights.splice(place, 0, { bytes, atMs, lost: false, news });
    }
  }
}
