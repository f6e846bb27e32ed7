/** The server's end of the datagram lane. A piece is kept until the client has it, by one lane or the other. */
import { malformed } from '../errors.js';
import { PIECES, PROBE, RESENT } from '../wire/packets.js';
import type { Link } from './link.js';
import { ACK_BYTES, ACKED_SERIALS, HEAD_BYTES, type Piece, PIECE_BYTES, piecesPacket, runsOf } from './pieces.js';
import { getCounter, LossMeter } from './serials.js';

interface Unacked extends Piece {
  readonly madeMs: number;
  /** When it was last sent. */
  sentMs: number;
  arrived: boolean;
}

interface Flight {
  readonly serial: number;
  readonly sentMs: number;
  readonly pieces: readonly Unacked[];
  arrived: boolean;
}

/** After this long without a loss, frames are sent only once. */
const CLEAN_MS = 10_000;
/** The stream takes over when an acknowledgement is this much later than one and a half round trips. */
const PATIENCE_MS = 250;
/** The pause between probes starts at the first and doubles up to the second. */
const [LEAST_PROBE_MS, MOST_PROBE_MS] = [100, 1000];
/** A lane that fails again within `CLEAN_MS` is left alone for twice as long as before, up to this. */
const MOST_REST_MS = 8000;
const MOST_PROBES = 64;
const RESENDS_PER_TICK = 32;

export class Sender {
  isUp = false;
  loss = new LossMeter();
  /** The pieces from the first that the client lacks, and the size of those that it should have had by now. */
  pieces: Unacked[] = [];
  lateBytes = 0;
  private flights: Flight[] = [];
  private lastFrame: Unacked[] = [];
  private newestAcked: number;
  private roundTripMs = 0;
  private upMs = 0;
  private lostMs = 0;
  private nextProbeMs = -Infinity;
  private probeMs = LEAST_PROBE_MS;
  private restMs = 0;
  private resends = 0;

  constructor(
    private readonly link: Link,
    private serial: number,
  ) {
    this.newestAcked = serial - 1;
  }

  /** Sends a frame, and the one before it again. @returns How many numbers it takes. */
  sendFrame(frame: Uint8Array, first: number, nowMs: number): number {
    const again = nowMs - this.lostMs < CLEAN_MS ? this.lastFrame.filter(({ arrived }) => !arrived) : [];
    const fresh: Unacked[] = (this.lastFrame = []);
    for (let at = 0; at < frame.length; at += PIECE_BYTES) {
      const [bytes, endsFrame] = [frame.subarray(at, at + PIECE_BYTES), at + PIECE_BYTES >= frame.length];
      fresh.push({ number: first + fresh.length, bytes, endsFrame, madeMs: nowMs, sentMs: nowMs, arrived: false });
    }
    this.pieces.push(...fresh);
    for (const run of runsOf([...again, ...fresh])) this.launch(run, nowMs);
    return fresh.length;
  }

  private launch(pieces: readonly Unacked[], nowMs: number): void {
    const serial = this.serial++;
    for (const piece of pieces) piece.sentMs = nowMs;
    this.flights.push({ serial, sentMs: nowMs, pieces, arrived: false });
    this.nextProbeMs = nowMs + this.probeMs;
    this.link.sendDatagram(piecesPacket(this.isUp ? PIECES : PROBE, serial, pieces));
  }

  /** Call before a tick's frame: hands over to the stream if datagrams have stopped getting through. */
  check(nowMs: number): void {
    this.resends = 0;
    if (!this.isUp) return;
    const patienceMs = 1.5 * this.roundTripMs + PATIENCE_MS;
    this.lateBytes = 0;
    for (const piece of this.pieces) if (nowMs - piece.madeMs > patienceMs) this.lateBytes += piece.bytes.length;
    const askedMs = this.flights.find(({ serial }) => serial > this.newestAcked)?.sentMs ?? nowMs;
    // A path may pass small datagrams and no large ones, and then acknowledgements go on.
    const madeMs = this.pieces.find(({ arrived }) => !arrived)?.madeMs ?? nowMs;
    const isAnswered = nowMs - Math.max(askedMs, this.upMs) <= patienceMs && nowMs - madeMs <= 4 * patienceMs;
    if (isAnswered && this.link.transport.datagrams) return;
    this.restMs = nowMs - this.upMs < CLEAN_MS ? Math.min(MOST_REST_MS, 2 * this.restMs || PATIENCE_MS) : 0;
    this.nextProbeMs = nowMs + this.restMs;
    this.handOver();
  }

  /** Call after a tick's frame, or in place of it: asks whether datagrams get through, unless the frame has. */
  probe(nowMs: number): void {
    if (nowMs < this.nextProbeMs || !this.link.transport.datagrams) return;
    this.launch([], nowMs);
    if (this.isUp) return;
    this.probeMs = Math.min(MOST_PROBE_MS, 2 * this.probeMs);
    if (this.flights.length > MOST_PROBES) this.flights.shift();
  }

  /** Sends by the stream all that is not known to have arrived. */
  handOver(): void {
    if (!this.isUp) return;
    const runs = runsOf(this.pieces.filter(({ arrived }) => !arrived));
    this.isUp = false;
    [this.pieces, this.flights, this.lastFrame, this.lateBytes] = [[], [], [], 0];
    for (const run of runs.length > 0 ? runs : [[]]) this.link.send(piecesPacket(RESENT, this.serial, run));
  }

  /** @param numbers The number that the next piece will have. */
  acknowledge(ack: Uint8Array, numbers: number, nowMs: number): void {
    if (ack.length !== ACK_BYTES) throw malformed('an acknowledgement has the wrong length');
    const [newest, next] = [getCounter(ack, 1, this.serial), getCounter(ack, HEAD_BYTES + 4, numbers)];
    if (newest >= this.serial || next > numbers) throw malformed('it acknowledges what was never sent');
    let answered: Flight | undefined;
    for (const flight of this.flights) {
      const bit = newest - flight.serial - 1;
      if (bit === -1) answered = flight;
      else if (bit < 0 || bit >= ACKED_SERIALS || (ack[HEAD_BYTES + (bit >> 3)] & (1 << (bit & 7))) === 0) continue;
      flight.arrived = true;
      for (const piece of flight.pieces) piece.arrived = true;
    }
    while (this.pieces.length > 0 && this.pieces[0].number < next) this.pieces.shift()!.arrived = true;
    if (!answered || newest <= this.newestAcked) return;
    this.newestAcked = newest;
    if (!this.isUp) this.rise(nowMs - answered.sentMs, nowMs);
    this.roundTripMs += (nowMs - answered.sentMs - this.roundTripMs) / 8;
    this.judge(nowMs);
    this.resendBefore(answered.sentMs, nowMs);
  }

  private rise(roundTripMs: number, nowMs: number): void {
    this.isUp = true;
    this.roundTripMs = roundTripMs;
    this.upMs = this.lostMs = nowMs;
    this.probeMs = LEAST_PROBE_MS;
    this.nextProbeMs = nowMs + LEAST_PROBE_MS;
    this.loss = new LossMeter();
    this.flights = this.flights.filter(({ serial }) => serial > this.newestAcked);
  }

  /** Counts the datagrams of which no acknowledgement will say any more. */
  private judge(nowMs: number): void {
    while (this.flights.length > 0 && this.flights[0].serial <= this.newestAcked - ACKED_SERIALS) {
      const { arrived } = this.flights.shift()!;
      this.loss.add(!arrived);
      if (!arrived) this.lostMs = nowMs;
    }
  }

  /** What left in one go may arrive in any order, so only a later datagram shows a gap. */
  private resendBefore(sentMs: number, nowMs: number): void {
    const gaps = this.pieces.filter((piece) => !piece.arrived && piece.sentMs < sentMs);
    if (gaps.length > 0) this.lostMs = nowMs;
    for (const run of runsOf(gaps)) if (this.resends++ < RESENDS_PER_TICK) this.launch(run, nowMs);
  }
}
