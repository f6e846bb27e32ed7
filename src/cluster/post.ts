/** Sends plain data of any size over a bus, each piece marked with its sender. */
import type { Stop } from '../schema/handles.js';
import { decode, encode } from '../storage/save/encoding.js';
import { type Bus, tokenOf } from './bus.js';

/** The sender, the message's number, the piece's number, and how many pieces there are. */
const HEADER_BYTES = 20;

interface Partial {
  readonly serial: number;
  readonly pieces: Uint8Array[];
}

export type Topic = 'state' | 'input' | 'rpc';

export function split(bytes: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

export function join(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0));
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}

export class Post {
  /** This server's number. */
  sender = 0;
  bytesSent = 0;
  bytesReceived = 0;
  private serial = 0;
  private readonly stops = new Set<Stop>();

  /** @param failed Gets a message that does not parse, or that its listener cannot take. */
  constructor(
    private readonly bus: Bus,
    private readonly prefix: string,
    private readonly failed: (error: unknown) => void,
  ) {}

  subjectOf(topic: Topic, container: string): string {
    return `${this.prefix}.${topic}.${tokenOf(container)}`;
  }

  inboxOf(member: number): string {
    return `${this.prefix}.server.${member}`;
  }

  send(subject: string, data: unknown): void {
    const pieces = split(encode(data), this.bus.maxBytes - HEADER_BYTES);
    this.serial = (this.serial + 1) >>> 0;
    pieces.forEach((piece, index) => {
      const bytes = new Uint8Array(HEADER_BYTES + piece.length);
      const view = new DataView(bytes.buffer);
      view.setFloat64(0, this.sender);
      view.setUint32(8, this.serial);
      view.setUint32(12, index);
      view.setUint32(16, pieces.length);
      bytes.set(piece, HEADER_BYTES);
      this.bytesSent += bytes.length;
      this.bus.publish(subject, bytes);
    });
  }

  /** A message that lacks a piece is lost as a whole. This server's own are passed over. */
  listen<T>(subject: string, listener: (data: T, from: number) => void): Stop {
    const partials = new Map<number, Partial>();
    const unsubscribe = this.bus.subscribe(subject, (bytes) => {
      try {
        const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
        const [from, serial, index, count] = [
          view.getFloat64(0),
          view.getUint32(8),
          view.getUint32(12),
          view.getUint32(16),
        ];
        if (from === this.sender) return;
        this.bytesReceived += bytes.length;
        const partial = index === 0 ? { serial, pieces: [] } : partials.get(from);
        partials.delete(from);
        if (partial?.serial !== serial || partial.pieces.length !== index) return;
        if (partial.pieces.push(bytes.subarray(HEADER_BYTES)) < count) partials.set(from, partial);
        else listener(decode(count === 1 ? partial.pieces[0] : join(partial.pieces)) as T, from);
      } catch (error) {
        this.failed(error);
      }
    });
    const stop = (): void => void (this.stops.delete(stop) && unsubscribe());
    this.stops.add(stop);
    return stop;
  }

  close(): void {
    for (const stop of this.stops) stop();
  }
}
