/** An opened recording: it is checked from end to end once, and then read a chunk at a time. */
import { Manifest } from '../assets/manifest.js';
import type { ProtocolDef } from '../assets/protocol.js';
import { isRecord } from '../checks.js';
import { ReplicationError } from '../errors.js';
import { crc32 } from '../math/crc.js';
import { FRAME, LOOSE, WIRE_VERSION } from '../wire/packets.js';
import { badRecording, CHECKSUM_BYTES, END, HEAD_BYTES, type Header, HEADER, KEY, MAGIC } from './format.js';
import { MAX_CHUNK_BYTES, PACKETS, readHead, RECORDING_FORMAT, split, START_BYTES } from './format.js';
import { tickAfter, viewOf } from './format.js';

/** The bytes of a recording, wherever they are. */
export interface Source {
  /** What errors call it. */
  readonly name: string;
  readonly size: number;
  read(from: number, to: number): Uint8Array;
  close?(): void;
}

export interface Chunk {
  readonly kind: number;
  /** Where its content starts and ends. */
  readonly from: number;
  readonly to: number;
  /** Set for one that the file ends in, which has no checksum. */
  readonly isCut: boolean;
  /** The tick that the world is at after it. */
  tick: number;
}

const UPDATE = 'Update Replicore to the release that wrote it';
/** More than a whole recording ends with. */
const LEAST_ZEROS = 16;
/** A longer run of zeros is read in pieces. */
const ZEROS_BYTES = 1 << 16;

export function sourceOf(bytes: Uint8Array, name = 'The recording'): Source {
  return { name, size: bytes.length, read: (from, to) => bytes.subarray(from, to) };
}

export class Reel {
  readonly header: Header;
  /** Its key frames and packets, once it has been scanned. */
  readonly chunks: Chunk[] = [];
  isCutOff = true;
  private readonly headerEnd: number;
  /** Where the file ends, or the zeros start that it ends with. */
  private readonly written: number;

  /** Reads only the header. */
  constructor(readonly source: Source) {
    const { name } = source;
    const start = source.read(0, Math.min(source.size, START_BYTES));
    if (start.subarray(0, MAGIC.length).some((byte, i) => byte !== MAGIC.charCodeAt(i)))
      throw badRecording(`${name} does not start with ${MAGIC}: it is no recording, or was altered.`);
    if (start.length < START_BYTES) throw this.empty();
    const format = viewOf(start).getUint32(MAGIC.length, true);
    if (format !== RECORDING_FORMAT)
      throw badRecording(
        `${name} is in format ${format}, but this Replicore reads format ${RECORDING_FORMAT}. ${UPDATE}.`,
      );
    this.written = writtenOf(source);
    const chunk = this.chunkAt(START_BYTES, 0);
    if (!chunk || chunk.isCut) throw this.empty();
    const header = chunk.kind === HEADER ? parseHeader(this.contentOf(chunk)) : undefined;
    if (!header) throw this.damaged(START_BYTES, 'it has no header');
    this.header = header;
    this.headerEnd = chunk.to + CHECKSUM_BYTES;
  }

  get lastTick(): number {
    return this.chunks.at(-1)?.tick ?? 0;
  }

  empty(): ReplicationError {
    const { name, size } = this.source;
    if (this.isCutOff) return badRecording(`${name} is cut off before its first tick: it has only ${size} bytes.`);
    return badRecording(`${name} is empty: it was stopped before its first tick.`);
  }

  damaged(at: number, problem: string, cause?: unknown): ReplicationError {
    return badRecording(`${this.source.name} is damaged at byte ${at}: ${problem}. Use another copy.`, cause);
  }

  /** Throws unless its frames can be read with these definitions. */
  checkFits({ manifest }: ProtocolDef): void {
    const { name } = this.source;
    const { wire, definitions } = this.header;
    if (wire !== WIRE_VERSION)
      throw badRecording(`${name} is of wire version ${wire}, but this Replicore reads ${WIRE_VERSION}. ${UPDATE}.`);
    const recorded = new Manifest(new Map(definitions));
    if (recorded.hash === manifest.hash) return;
    const cause = `${name} was made with other definitions: ${manifest.differences(recorded, 'in the recording')}`;
    throw new ReplicationError('RECORDING_MISMATCH', `${cause}. Play it with the build that recorded it.`);
  }

  /** Checks and lists the chunks. It yields after each, so that its host can let other work run. */
  *scan(): Generator<void> {
    const { size } = this.source;
    for (let at = this.headerEnd, chunk; (chunk = this.chunkAt(at, this.chunks.length + 1)); yield) {
      if (chunk.isCut && chunk.kind !== PACKETS) return;
      if (chunk.kind !== KEY && chunk.kind !== PACKETS && chunk.kind !== END)
        throw this.damaged(at, 'a chunk is of no known kind');
      const packets = this.packetsOf(chunk);
      at = chunk.to + CHECKSUM_BYTES;
      if (chunk.kind === END) {
        if (at < size) throw this.damaged(at, 'it goes on past its end');
        return void (this.isCutOff = false);
      }
      chunk.tick = this.tickAfter(chunk, chunk.kind === KEY ? packets.slice(0, 1) : packets);
      this.chunks.push(chunk);
    }
  }

  private tickAfter({ from }: Chunk, packets: readonly Uint8Array[]): number {
    let tick = this.lastTick;
    for (const packet of packets) {
      const before = tick;
      try {
        tick = packet[0] & FRAME || packet[0] === LOOSE ? tickAfter(packet, tick) : NaN;
      } catch {
        tick = NaN;
      }
      if (!(tick >= before && tick < Number.MAX_SAFE_INTEGER)) throw this.damaged(from, 'its ticks are out of order');
    }
    return tick;
  }

  /** @returns Undefined if the file ends before the head does. */
  private chunkAt(at: number, number: number): Chunk | undefined {
    const { source, written } = this;
    const from = at + HEAD_BYTES;
    if (from > source.size) return undefined;
    const head = readHead(source.read(at, from));
    if (!head && from > written) return undefined;
    if (!head || head.length > MAX_CHUNK_BYTES) throw this.damaged(at, 'a checksum is wrong');
    if (head.number !== number) throw this.damaged(at, 'a chunk is missing or out of place');
    const to = from + head.length;
    const end = to + CHECKSUM_BYTES;
    // The zeros may be the checksum's own.
    const isCut = end > source.size || (end > written && !isSealed(source.read(from, end)));
    return { kind: head.kind, from, to: isCut ? Math.max(from, Math.min(to, written)) : to, isCut, tick: 0 };
  }

  /** Checked each time, since a file may change while it is open. */
  contentOf({ from, to, isCut }: Chunk): Uint8Array {
    if (isCut) return this.source.read(from, to);
    const bytes = this.source.read(from, to + CHECKSUM_BYTES);
    if (!isSealed(bytes)) throw this.damaged(from, 'a checksum is wrong');
    return bytes.subarray(0, to - from);
  }

  packetsOf(chunk: Chunk): Uint8Array[] {
    const { pieces, isWhole } = split(this.contentOf(chunk));
    if (!isWhole && !chunk.isCut) throw this.damaged(chunk.from, 'a length is wrong');
    return pieces;
  }

  /** The place of the last key frame that is not after this tick, or 0: a recording can be played from its start. */
  keyFor(tick: number): number {
    return Math.max(
      0,
      this.chunks.findLastIndex((chunk) => chunk.kind === KEY && chunk.tick <= tick),
    );
  }
}

/** Whether a chunk's content is followed by its checksum. */
function isSealed(bytes: Uint8Array): boolean {
  const length = bytes.length - CHECKSUM_BYTES;
  return length >= 0 && viewOf(bytes).getUint32(length, true) === crc32(bytes.subarray(0, length));
}

/** After a power cut, a file system may give zeros for what it had not stored yet, from any byte on. */
function writtenOf(source: Source): number {
  let written = 0;
  for (let to = source.size; to > 0 && written === 0; to -= ZEROS_BYTES) {
    const from = Math.max(0, to - ZEROS_BYTES);
    const last = source.read(from, to).findLastIndex((byte) => byte !== 0);
    if (last >= 0) written = from + last + 1;
  }
  return source.size - written < LEAST_ZEROS ? source.size : written;
}

function parseHeader(content: Uint8Array): Header | undefined {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder().decode(content));
  } catch {
    return undefined;
  }
  if (!isRecord(header) || !Array.isArray(header.definitions)) return undefined;
  const isPart = (part: unknown): boolean =>
    Array.isArray(part) && typeof part[0] === 'string' && typeof part[1] === 'number';
  const fits =
    typeof header.wire === 'number' && typeof header.protocol === 'string' && header.definitions.every(isPart);
  return fits ? (header as unknown as Header) : undefined;
}
