/** What the server and the client share about one connection: counting, pings, loose packets and noticing silence. */
import { malformed } from '../errors.js';
import { LOOSE, mayBeDatagram, PING, PONG } from '../wire/packets.js';
import { DATAGRAM_BYTES, HEAD_BYTES, headed } from './pieces.js';
import { getCounter, Serials } from './serials.js';
import type { ConnectionStats, Transport } from './transport.js';

const PING_INTERVAL_MS = 1000;
/** A longer gap between updates means that this side was asleep, which says nothing about the other. */
const LONGEST_STEP_MS = 1000;
const PING_NUMBERS = 32;
/** By number. A packet never changes, so each is made once. */
const [PINGS, PONGS]: Uint8Array[][] = [[], []];

export abstract class Link {
  droppedCalls = 0;
  roundTripMs = 0;
  /** The time that this side has been running for. */
  awakeMs = 0;
  /** Set from the end of one transport until the next. Nothing is sent meanwhile. */
  isHungUp = false;
  /** How many pings were sent, and up to which of them they were answered. */
  protected pings = 0;
  protected pongs = 0;
  /** Pings that came in since the last update or other packet. Only a few get an answer. */
  private pingsHeard = 0;
  private answeredMs = 0;
  private streamHeardMs = 0;
  private lastMs: number | undefined = undefined;
  private nextPingMs = -Infinity;
  private pingedAtMs: (number | undefined)[] = [];
  private roundTrips = 0;
  private jitterMs = 0;
  private looseSent: number;
  private looseHeard: Serials | undefined = undefined;
  private bytesSent = 0;
  private bytesReceived = 0;
  private packetsSent = 0;
  private packetsReceived = 0;

  /** @param firstCount Where the counters on the wire start: 0, but for tests of their wrap. */
  constructor(
    public transport: Transport,
    protected readonly firstCount: number,
  ) {
    this.looseSent = firstCount;
  }

  abstract get usesDatagrams(): boolean;
  protected abstract get datagramLoss(): number;

  get queuedBytes(): number {
    return this.transport.queuedBytes ?? 0;
  }

  get stats(): ConnectionStats {
    const { roundTripMs, jitterMs, bytesSent, bytesReceived, packetsSent, packetsReceived, usesDatagrams } = this;
    return {
      lane: usesDatagrams ? 'datagrams' : 'stream',
      roundTripMs,
      jitterMs,
      loss: usesDatagrams ? this.datagramLoss : (this.transport.loss ?? 0),
      bytesSent,
      bytesReceived,
      packetsSent,
      packetsReceived,
      queuedBytes: this.queuedBytes,
      droppedCalls: this.droppedCalls,
    };
  }

  /** Goes on over another transport. The counters on the wire start again, and the statistics do not. */
  attach(transport: Transport): void {
    this.transport = transport;
    this.isHungUp = false;
    this.pongs = this.pings;
    this.pingedAtMs = [];
    this.streamHeardMs = this.awakeMs;
    this.looseSent = this.firstCount;
    this.looseHeard = undefined;
  }

  hangUp(lastPacket?: Uint8Array): void {
    if (this.isHungUp) return;
    // A transport that is already broken needs no goodbye.
    if (lastPacket) unfailing(() => this.sendLast(lastPacket));
    this.isHungUp = true;
    unfailing(() => this.transport.close());
  }

  protected sendLast(packet: Uint8Array): void {
    this.send(packet);
  }

  send(bytes: Uint8Array): void {
    if (this.isHungUp) return;
    this.bytesSent += bytes.length;
    this.packetsSent++;
    this.transport.send(bytes);
  }

  /** A channel that throws has lost the datagram, and no more. */
  sendDatagram(bytes: Uint8Array): void {
    const { datagrams } = this.transport;
    if (this.isHungUp || !datagrams) return;
    this.bytesSent += bytes.length;
    this.packetsSent++;
    unfailing(() => datagrams.send(bytes));
  }

  /** Sends a packet that may be lost, repeated or overtaken. @returns True if it went by the stream, and so will arrive. */
  sendLoose(bytes: Uint8Array): boolean {
    const byStream = !this.usesDatagrams || bytes.length > DATAGRAM_BYTES;
    if (byStream) this.send(bytes);
    else this.sendDatagram(bytes);
    return byStream;
  }

  /** Sends unreliable calls outside the order, numbered so that none runs twice. */
  sendLooseCalls(calls: Uint8Array): void {
    const packet = headed(LOOSE, this.looseSent++, HEAD_BYTES + calls.length);
    packet.set(calls, HEAD_BYTES);
    this.sendLoose(packet);
  }

  /** Counts a packet. @returns True if it needs nothing more. */
  receive(bytes: Uint8Array, nowMs: number): boolean {
    const kind = bytes[0];
    this.bytesReceived += bytes.length;
    this.packetsReceived++;
    // Reliable calls need the stream, so datagrams alone keep no session alive.
    if (!mayBeDatagram(kind)) this.streamHeardMs = this.awakeMs;
    if (kind !== PING && kind !== PONG) {
      // A game loop that is paused, as in a hidden tab, must go on answering.
      this.pingsHeard = 0;
      return kind === LOOSE && this.isRepeat(bytes);
    }
    if (bytes.length !== 2) throw malformed('a ping has the wrong length');
    if (kind === PONG) this.measure(bytes[1], nowMs);
    else if (this.mayAnswer(nowMs)) this.send((PONGS[bytes[1]] ??= Uint8Array.of(PONG, bytes[1])));
    return true;
  }

  private mayAnswer(nowMs: number): boolean {
    // A paused client gets nothing but pings, and no update. Inside one process they come with no time.
    if (!(nowMs - this.answeredMs <= PING_INTERVAL_MS / 2)) this.pingsHeard = 0;
    if (this.transport.full || this.pingsHeard++ >= PING_NUMBERS) return false;
    this.answeredMs = nowMs;
    return true;
  }

  private isRepeat(loose: Uint8Array): boolean {
    if (loose.length <= HEAD_BYTES) throw malformed('it ends early');
    const heard = (this.looseHeard ??= new Serials(this.firstCount - 1));
    return !heard.add(getCounter(loose, 1, heard.newest));
  }

  private measure(number: number, nowMs: number): void {
    const sentMs = this.pingedAtMs[number];
    if (sentMs === undefined) return;
    this.pingedAtMs[number] = undefined;
    this.pongs = this.pings - ((this.pings - 1 - number) % PING_NUMBERS);
    const error = Math.max(0, nowMs - sentMs) - this.roundTripMs;
    if (this.roundTrips++ > 0) this.jitterMs += (Math.abs(error) - this.jitterMs) / Math.min(this.roundTrips - 1, 8);
    this.roundTripMs += error / Math.min(this.roundTrips, 4);
  }

  /** @returns For how long the stream has been silent or, while joining, for how long that has gone on. */
  advance(nowMs: number, joining: boolean): number {
    this.awakeMs += Math.min(LONGEST_STEP_MS, Math.max(0, nowMs - (this.lastMs ?? nowMs)));
    this.lastMs = nowMs;
    this.pingsHeard = 0;
    return joining ? this.awakeMs : this.awakeMs - this.streamHeardMs;
  }

  /** Pings if it is time to. */
  ping(nowMs: number): void {
    if ((nowMs < this.nextPingMs && nowMs > this.nextPingMs - 2 * PING_INTERVAL_MS) || this.transport.full) return;
    this.nextPingMs = nowMs + PING_INTERVAL_MS;
    const number = this.pings++ % PING_NUMBERS;
    this.pingedAtMs[number] = nowMs;
    this.send((PINGS[number] ??= Uint8Array.of(PING, number)));
  }
}

function unfailing(run: () => void): void {
  try {
    run();
  } catch {
    // Each caller says why there is nothing to do.
  }
}
