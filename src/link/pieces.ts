/**
 * Frames as datagrams carry them. They are cut into pieces, which are numbered in one run; a frame that goes whole by
 * the stream takes one number of that run.
 *
 *   pieces = kind serial [number {size bytes}]
 *   ack    = kind newest-serial earlier-serials:u32 next-number
 */
import { malformed } from '../errors.js';
import { COUNTER_BYTES, getCounter, putCounter } from './serials.js';

/** A WebRTC data channel adds up to 65 bytes, and 1,200 bytes of UDP fit any path. */
export const DATAGRAM_BYTES = 1124;
/** A packet's kind and one counter. */
export const HEAD_BYTES = 1 + COUNTER_BYTES;
export const ACK_BYTES = HEAD_BYTES + 4 + COUNTER_BYTES;
/** How many datagrams before the newest an acknowledgement covers. */
export const ACKED_SERIALS = 32;

const FIRST_PIECE_AT = HEAD_BYTES + COUNTER_BYTES;
const SIZE_BYTES = 2;
export const PIECE_BYTES = DATAGRAM_BYTES - FIRST_PIECE_AT - SIZE_BYTES;

export interface Piece {
  readonly number: number;
  readonly bytes: Uint8Array;
  readonly endsFrame: boolean;
}

export function headed(kind: number, count: number, size = HEAD_BYTES): Uint8Array {
  const packet = new Uint8Array(size);
  packet[0] = kind;
  putCounter(packet, 1, count);
  return packet;
}

/** Splits pieces, in order, into the runs that each make one packet. */
export function runsOf<P extends Piece>(pieces: readonly P[]): P[][] {
  const runs: P[][] = [];
  let room = 0;
  for (const piece of pieces) {
    const size = SIZE_BYTES + piece.bytes.length;
    if (size > room || piece.number !== runs.at(-1)!.at(-1)!.number + 1) {
      runs.push([]);
      room = DATAGRAM_BYTES - FIRST_PIECE_AT;
    }
    runs.at(-1)!.push(piece);
    room -= size;
  }
  return runs;
}

export function piecesPacket(kind: number, serial: number, run: readonly Piece[]): Uint8Array {
  if (run.length === 0) return headed(kind, serial);
  const packet = headed(
    kind,
    serial,
    run.reduce((size, { bytes }) => size + SIZE_BYTES + bytes.length, FIRST_PIECE_AT),
  );
  putCounter(packet, HEAD_BYTES, run[0].number);
  let at = FIRST_PIECE_AT;
  for (const { bytes, endsFrame } of run) {
    packet[at++] = bytes.length;
    packet[at++] = (bytes.length >> 8) | (endsFrame ? 128 : 0);
    packet.set(bytes, at);
    at += bytes.length;
  }
  return packet;
}

export function readPieces(packet: Uint8Array, near: number): Piece[] {
  const pieces: Piece[] = [];
  if (packet.length === HEAD_BYTES) return pieces;
  let number = getCounter(packet, HEAD_BYTES, near);
  let at = FIRST_PIECE_AT;
  while (at + SIZE_BYTES < packet.length) {
    const [size, endsFrame] = [packet[at] | ((packet[at + 1] & 127) << 8), packet[at + 1] >= 128];
    at += SIZE_BYTES + size;
    if (size === 0) throw malformed('a piece of a frame is empty');
    pieces.push({ number: number++, bytes: packet.subarray(at - size, at), endsFrame });
  }
  if (at !== packet.length || pieces.length === 0) throw malformed('its pieces do not fill it');
  return pieces;
}
