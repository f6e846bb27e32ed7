/**
 * The file of a recording. docs/recordings.md describes it, and every later release must go on reading it.
 *
 *   recording = "RPLCRECD" format:u32 header {key | packets} end        each of the last four is a chunk
 *   chunk     = kind:u8 number:u32 length:u32 crc32:u32 content crc32:u32
 */
import { BitSource } from '../bits/source.js';
import { ReplicationError } from '../errors.js';
import { crc32 } from '../math/crc.js';
import type { Json } from '../schema/field-types.js';
import { LOOSE, OPENING, PARTS } from '../wire/packets.js';

export const RECORDING_FORMAT = 1;
export const MAGIC = 'RPLCRECD';
export const START_BYTES = 12;
export const HEAD_BYTES = 13;
export const CHECKSUM_BYTES = 4;
export const MAX_CHUNK_BYTES = 2 ** 30;

/** The kinds of chunk. */
export const HEADER = 1;
export const KEY = 2;
export const PACKETS = 3;
export const END = 4;

/** The content of the first chunk, as JSON. */
export interface Header {
  readonly wire: number;
  readonly protocol: string;
  readonly tickRate: number;
  /** The name and hash of each definition, to say what differs. */
  readonly definitions: readonly (readonly [string, number])[];
  readonly metadata: Json;
}

export function badRecording(message: string, cause?: unknown): ReplicationError {
  return new ReplicationError('BAD_RECORDING', message, cause === undefined ? undefined : { cause });
}

export function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

export function startOfFile(): Uint8Array {
  const bytes = new Uint8Array(START_BYTES);
  bytes.set(new TextEncoder().encode(MAGIC));
  viewOf(bytes).setUint32(MAGIC.length, RECORDING_FORMAT, true);
  return bytes;
}

/** The head has a checksum of its own, so that a damaged length is not taken for a cut. */
export function sealChunk(kind: number, number: number, content: Uint8Array): Uint8Array {
  const chunk = new Uint8Array(HEAD_BYTES + content.length + CHECKSUM_BYTES);
  const view = viewOf(chunk);
  chunk[0] = kind;
  view.setUint32(1, number, true);
  view.setUint32(5, content.length, true);
  view.setUint32(9, crc32(chunk.subarray(0, 9)), true);
  chunk.set(content, HEAD_BYTES);
  view.setUint32(HEAD_BYTES + content.length, crc32(content), true);
  return chunk;
}

/** @returns Undefined if the head is not as it was written. */
export function readHead(head: Uint8Array): { kind: number; number: number; length: number } | undefined {
  const view = viewOf(head);
  if (view.getUint32(9, true) !== crc32(head.subarray(0, 9))) return undefined;
  return { kind: head[0], number: view.getUint32(1, true), length: view.getUint32(5, true) };
}

/** Puts each piece behind its length, in seven bits to a byte. */
export function join(pieces: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((size, { length }) => size + 5 + length, 0));
  let at = 0;
  for (const piece of pieces) {
    let { length } = piece;
    for (; length > 127; length >>>= 7) bytes[at++] = 128 | (length & 127);
    bytes[at++] = length;
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes.subarray(0, at);
}

/** Undoes `join`, as far as the pieces are whole. */
export function split(bytes: Uint8Array): { pieces: Uint8Array[]; isWhole: boolean } {
  const pieces: Uint8Array[] = [];
  for (let at = 0; at < bytes.length;) {
    let length = 0;
    for (let scale = 1, byte = 128; byte > 127; scale *= 128) length += ((byte = bytes[at++]) & 127) * scale;
    if (!(length > 0 && at + length <= bytes.length)) return { pieces, isWhole: false };
    pieces.push(bytes.subarray(at, (at += length)));
  }
  return { pieces, isWhole: true };
}

export function isFrame(packet: Uint8Array): boolean {
  return packet[0] !== LOOSE && packet[0] !== PARTS;
}

/** Holds a frame's first byte and the longest tick. */
const OPENING_BYTES = 9;

/** The tick of a world that was at `tick`, once it has applied this packet. */
export function tickAfter(packet: Uint8Array, tick: number): number {
  if (!isFrame(packet)) return tick;
  return packet[0] & OPENING ? new BitSource().load(packet.subarray(1, OPENING_BYTES)).getWide() : tick + 1;
}
