/** The client's end of a connection: it puts frames back in order, whichever lane brought them. */
import { malformed } from '../errors.js';
import { ACK, FRAME, PIECES, PROBE, RESENT, SEEK } from '../wire/packets.js';
import { Link } from './link.js';
import { ACK_BYTES, ACKED_SERIALS, HEAD_BYTES, headed, type Piece, readPieces } from './pieces.js';
import { getCounter, LossMeter, putCounter, Serials } from './serials.js';
import type { Transport } from './transport.js';

/** The server sends a datagram at least every tick or 100 ms. After this long without one, the stream is safer. */
const QUIET_MS = 1500;
/** Roughly what holding a packet costs beyond its bytes, so that tiny ones count too. */
export const PACKET_OVERHEAD = 128;

export class ClientLink extends Link {
  /** The size of what waits behind a gap, or for the rest of its frame. */
  heldBytes = 0;
  private readonly early = new Map<number, Piece>();
  private parts: Uint8Array[] = [];
  /** The number of the first piece that is lacking, and that of the next frame on the stream. */
  private next = this.firstCount;
  private streamNext = this.firstCount;
  private serials: Serials | undefined = undefined;
  private loss = new LossMeter();
  private isUp = false;
  /** Datagrams before this one were sent before the server last changed lanes. */
  private laneSerial = this.firstCount;
  private heardMs = 0;

  constructor(
    transport: Transport,
    firstCount: number,
    private readonly deliver: (frame: Uint8Array, nowMs: number) => void,
  ) {
    super(transport, firstCount);
  }

  override get usesDatagrams(): boolean {
    const isOpen = !this.isHungUp && this.transport.datagrams !== undefined;
    return this.isUp && isOpen && this.awakeMs - this.heardMs < QUIET_MS;
  }

  protected override get datagramLoss(): number {
    return this.loss.value;
  }

  override attach(transport: Transport): void {
    super.attach(transport);
    this.early.clear();
    [this.parts, this.heldBytes, this.serials, this.isUp] = [[], 0, undefined, false];
    this.next = this.streamNext = this.laneSerial = this.firstCount;
  }

  override receive(bytes: Uint8Array, nowMs: number): boolean {
    if (super.receive(bytes, nowMs)) return true;
    const kind = bytes[0];
    if (kind & FRAME) this.receiveFrame(bytes, nowMs);
    else if (kind === PIECES || kind === PROBE || kind === RESENT) this.receivePieces(bytes, nowMs);
    else if (kind !== SEEK) return false;
    else if (bytes.length === HEAD_BYTES) this.streamNext = getCounter(bytes, 1, this.next);
    else throw malformed("a frame's number has the wrong length");
    return true;
  }

  private receiveFrame(bytes: Uint8Array, nowMs: number): void {
    const number = this.streamNext++;
    if (number < this.next) throw malformed('a frame has the number of an earlier one');
    if (number > this.next || this.heldBytes > 0) return this.add({ number, bytes, endsFrame: true }, nowMs);
    this.next++;
    this.deliver(bytes, nowMs);
  }

  private receivePieces(packet: Uint8Array, nowMs: number): void {
    const serials = (this.serials ??= new Serials(this.firstCount - 1));
    const [kind, serial, { newest }] = [packet[0], getCounter(packet, 1, serials.newest), serials];
    const pieces = readPieces(packet, this.next);
    if (kind !== RESENT && !serials.add(serial)) return;
    if (serial >= this.laneSerial && this.isUp !== (kind === PIECES) && (kind !== RESENT || serial > newest)) {
      [this.isUp, this.laneSerial, this.loss] = [kind === PIECES, serial, new LossMeter()];
    } else if (kind === RESENT) this.laneSerial = Math.max(this.laneSerial, serial);
    for (const piece of pieces) this.add(piece, nowMs);
    if (kind === RESENT) return;
    this.heardMs = this.awakeMs;
    // A datagram is lost once no acknowledgement can name it.
    const from = Math.max(this.laneSerial, newest - ACKED_SERIALS + 1, serial - 8 * ACKED_SERIALS);
    for (let old = from; old <= serial - ACKED_SERIALS; old++) this.loss.add(!serials.has(old));
    this.acknowledge(serials);
  }

  private acknowledge(serials: Serials): void {
    const ack = headed(ACK, serials.newest, ACK_BYTES);
    for (let bit = 0; bit < ACKED_SERIALS; bit++)
      if (serials.has(serials.newest - bit - 1)) ack[HEAD_BYTES + (bit >> 3)] |= 1 << (bit & 7);
    putCounter(ack, HEAD_BYTES + 4, this.next);
    this.sendDatagram(ack);
  }

  private add(piece: Piece, nowMs: number): void {
    const { early } = this;
    if (piece.number < this.next || early.has(piece.number)) return;
    early.set(piece.number, piece);
    this.heldBytes += piece.bytes.length + PACKET_OVERHEAD;
    for (let due = early.get(this.next); due; due = early.get(this.next)) {
      early.delete(this.next++);
      this.parts.push(due.bytes);
      if (!due.endsFrame) continue;
      const frame = joined(this.parts);
      this.heldBytes -= frame.length + this.parts.length * PACKET_OVERHEAD;
      this.parts = [];
      if ((frame[0] & FRAME) === 0) throw malformed('its pieces make no frame');
      this.deliver(frame, nowMs);
    }
  }
}

function joined(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, { length }) => size + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}
