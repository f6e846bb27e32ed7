/** What the server and the client share about one connection: counting, pings, and noticing silence. */
import { malformed } from '../errors.js';
import { PING, PONG } from '../wire/packets.js';

/** Carries packets to the other side, whole, once and in order. A WebSocket does. */
export interface Transport {
  /** The bytes never change afterwards, but they may be a view of a buffer that holds others' packets too. */
  send(bytes: Uint8Array): void;
  close(): void;
  /** Bytes that were sent but have not left yet. */
  readonly queuedBytes?: number;
  /** The share of packets that had to be sent again, where that is known. */
  readonly loss?: number;
}

export interface ConnectionStats {
  /** Smoothed; 0 until the first ping has come back. */
  readonly roundTripMs: number;
  /** How far one round trip is from the smoothed one, on average. */
  readonly jitterMs: number;
  /** From 0 to 1. A WebSocket hides its losses, and reads 0. */
  readonly loss: number;
  readonly bytesSent: number;
  readonly bytesReceived: number;
  readonly packetsSent: number;
  readonly packetsReceived: number;
  readonly queuedBytes: number;
  /** Calls and messages that were refused. */
  readonly droppedCalls: number;
}

const PING_INTERVAL_MS = 1000;
/** A longer gap between updates means that this side was asleep, which says nothing about the other. */
const LONGEST_STEP_MS = 1000;
const PING_NUMBERS = 32;

export class Link {
  droppedCalls = 0;
  /** Pings that came in since the last update or other packet. Only a few get an answer. */
  private pingsHeard = 0;
  private silentMs = 0;
  private joiningMs = 0;
  private lastMs: number | undefined = undefined;
  private nextPingMs = -Infinity;
  private pings = 0;
  private pingedAtMs: (number | undefined)[] = [];
  private roundTrips = 0;
  private roundTripMs = 0;
  private jitterMs = 0;
  private bytesSent = 0;
  private bytesReceived = 0;
  private packetsSent = 0;
  private packetsReceived = 0;

  constructor(readonly transport: Transport) {}

  get stats(): ConnectionStats {
    const { roundTripMs, jitterMs, bytesSent, bytesReceived, packetsSent, packetsReceived, droppedCalls } = this;
    const { loss = 0, queuedBytes = 0 } = this.transport;
    return {
      roundTripMs,
      jitterMs,
      loss,
      bytesSent,
      bytesReceived,
      packetsSent,
      packetsReceived,
      queuedBytes,
      droppedCalls,
    };
  }

  send(bytes: Uint8Array): void {
    this.bytesSent += bytes.length;
    this.packetsSent++;
    this.transport.send(bytes);
  }

  /** Sends a packet that may be lost or overtaken. @returns True if it went by the stream, and so will arrive. */
  sendLoose(bytes: Uint8Array): boolean {
    this.send(bytes);
    return true;
  }

  /** Counts a packet. @returns True if it was a ping or a pong, which need nothing more. */
  receive(bytes: Uint8Array, nowMs: number): boolean {
    this.bytesReceived += bytes.length;
    this.packetsReceived++;
    this.silentMs = 0;
    if (bytes[0] !== PING && bytes[0] !== PONG) {
      // A game loop that is paused, as in a hidden tab, must go on answering.
      this.pingsHeard = 0;
      return false;
    }
    if (bytes.length !== 2) throw malformed('a ping has the wrong length');
    if (bytes[0] === PONG) this.measure(bytes[1], nowMs);
    else if (this.pingsHeard++ < PING_NUMBERS) this.send(Uint8Array.of(PONG, bytes[1]));
    return true;
  }

  private measure(number: number, nowMs: number): void {
    const sentMs = this.pingedAtMs[number];
    if (sentMs === undefined) return;
    this.pingedAtMs[number] = undefined;
    const error = Math.max(0, nowMs - sentMs) - this.roundTripMs;
    if (this.roundTrips++ > 0) this.jitterMs += (Math.abs(error) - this.jitterMs) / Math.min(this.roundTrips - 1, 8);
    this.roundTripMs += error / Math.min(this.roundTrips, 4);
  }

  /** @returns For how long nothing has been heard or, while joining, for how long that has gone on. */
  advance(nowMs: number, joining: boolean): number {
    const stepMs = Math.min(LONGEST_STEP_MS, Math.max(0, nowMs - (this.lastMs ?? nowMs)));
    this.lastMs = nowMs;
    this.pingsHeard = 0;
    return joining ? (this.joiningMs += stepMs) : (this.silentMs += stepMs);
  }

  /** Pings if it is time to. */
  ping(nowMs: number): void {
    if (nowMs < this.nextPingMs && nowMs > this.nextPingMs - 2 * PING_INTERVAL_MS) return;
    this.nextPingMs = nowMs + PING_INTERVAL_MS;
    const number = this.pings++ % PING_NUMBERS;
    this.pingedAtMs[number] = nowMs;
    this.send(Uint8Array.of(PING, number));
  }
}
