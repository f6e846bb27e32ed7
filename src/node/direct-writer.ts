/**
 * Writes small WebSocket messages straight to a TCP socket's file descriptor. A send is most of what a client costs, and
 * the layers of `ws` and of Node's streams add a third to the system call, and all of its garbage.
 */
import { writeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

const FINAL_BINARY = 0x82;
/** From this length on, the length takes two bytes of its own. */
const LONG = 126;
const MOST_HEAD_BYTES = 4;

/** The messages that wait for one socket. They never wait past the end of `gather`, so all sockets share it. */
const waiting = { bytes: new Uint8Array(16 * 1024), length: 0, writer: undefined as DirectWriter | undefined };
let isGathering = false;

/** Runs a tick so that a frame and what follows it to the same client, such as a ping, take one system call. */
export function gather(stepper: { step(nowMs: number): void }, nowMs: number): void {
  isGathering = true;
  try {
    stepper.step(nowMs);
  } finally {
    isGathering = false;
    waiting.writer?.flush();
  }
}

/** -1 where bytes cannot go to it as they are: under TLS, on Windows, or for a stream that is no socket. */
function descriptorOf(stream: Duplex): number {
  if (Object.getPrototypeOf(stream) !== Socket.prototype) return -1;
  const fd = (stream as { _handle?: { fd?: unknown } })._handle?.fd;
  return typeof fd === 'number' ? fd : -1;
}

export class DirectWriter {
  private readonly fd: number;

  constructor(private readonly stream: Duplex) {
    this.fd = descriptorOf(stream);
  }

  /** @returns False if the message must go through the stream, which then has everything before it. */
  write(message: Uint8Array): boolean {
    const { bytes } = waiting;
    const { length } = message;
    if (waiting.writer !== this || waiting.length + MOST_HEAD_BYTES + length > bytes.length) waiting.writer?.flush();
    if (MOST_HEAD_BYTES + length > bytes.length || !this.isClear) {
      this.flush();
      return false;
    }
    let at = waiting.length;
    bytes[at++] = FINAL_BINARY;
    bytes[at++] = Math.min(length, LONG);
    if (length >= LONG) {
      bytes[at++] = length >> 8;
      bytes[at++] = length;
    }
    bytes.set(message, at);
    waiting.length = at + length;
    waiting.writer = this;
    if (!isGathering) this.flush();
    return true;
  }

  /** Call before anything else writes to the stream. */
  flush(): void {
    if (waiting.writer !== this) return;
    const { bytes, length } = waiting;
    waiting.writer = undefined;
    waiting.length = 0;
    const written = this.isClear ? this.writeNow(bytes, length) : 0;
    if (written < length && this.stream.writable) this.stream.write(bytes.slice(written, length));
  }

  /** Once a stream is no longer writable, its descriptor may be another file's. */
  private get isClear(): boolean {
    return this.fd >= 0 && this.stream.writable && this.stream.writableLength === 0;
  }

  private writeNow(bytes: Uint8Array, length: number): number {
    try {
      return writeSync(this.fd, bytes, 0, length);
    } catch {
      // The socket is full or broken. The stream waits for the one, and reports the other.
      return 0;
    }
  }
}
