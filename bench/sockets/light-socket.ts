/** A WebSocket client that reads only the start of each message, so that one core can be thousands of them. */
import { connect, type Socket } from 'node:net';

const [BINARY, CLOSE, PING, PONG] = [2, 8, 9, 10];
const [FINAL, MASKED] = [0x80, 0x80];
const NOTHING = Buffer.alloc(0);
/** All sockets read into this. */
const SHARED = Buffer.alloc(256 * 1024);

export interface Listener {
  open(): void;
  /** Gets the first two bytes of a message. */
  message(first: number, second: number): void;
}

export class LightSocket {
  isClosed = false;
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  private readonly socket: Socket;
  private isOpen = false;
  /** The start of a frame, or of the HTTP response. */
  private unread = NOTHING;

  constructor(
    port: number,
    path: string,
    private readonly listener: Listener,
  ) {
    const callback = (length: number) => (this.read(length), true);
    this.socket = connect({ host: '127.0.0.1', port, noDelay: true, onread: { buffer: SHARED, callback } });
    let reason = new Error('The server closed a light client');
    this.socket.on('error', (error) => (reason = error));
    this.closed = new Promise((resolve) => this.socket.once('close', () => ((this.isClosed = true), resolve(reason))));
    const upgrade = 'Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13';
    const key = `Sec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}`;
    this.socket.write(`GET ${path} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n${upgrade}\r\n${key}\r\n\r\n`);
  }

  /** Up to 125 bytes. The mask is not zero, since a server may skip the work for one that is. */
  send(bytes: ArrayLike<number>, opcode = BINARY): void {
    const masked = Array.from(bytes, (byte) => byte ^ 1);
    if (this.socket.writable)
      this.socket.write(Uint8Array.of(FINAL | opcode, MASKED | bytes.length, 1, 1, 1, 1, ...masked));
  }

  close(): Promise<unknown> {
    this.socket.destroy();
    return this.closed;
  }

  private read(length: number): void {
    const end = this.unread.length + length;
    const bytes = this.unread.length > 0 ? Buffer.concat([this.unread, SHARED], end) : SHARED;
    let at = this.isOpen ? 0 : this.readResponse(bytes.subarray(0, end));
    for (let next; this.isOpen && (next = this.readFrame(bytes, at, end)) > at;) at = next;
    this.unread = at === end ? NOTHING : Buffer.from(bytes.subarray(at, end));
  }

  /** @returns Where it ends, or 0 if it is not whole yet. */
  private readResponse(bytes: Buffer): number {
    const end = bytes.indexOf('\r\n\r\n');
    if (end < 0) return 0;
    const [status] = bytes.toString('latin1', 0, end).split('\r\n');
    this.isOpen = status.includes(' 101 ');
    if (this.isOpen) this.listener.open();
    else this.socket.destroy(new Error(`The server answered ${status}`));
    return end + 4;
  }

  /** Neither server splits a message into frames. @returns Where it ends, or `at` if it is not whole yet. */
  private readFrame(bytes: Buffer, at: number, end: number): number {
    if (at + 2 > end) return at;
    const size = bytes[at + 1];
    const from = at + (size < 126 ? 2 : size === 126 ? 4 : 10);
    if (from > end) return at;
    const to = from + (size < 126 ? size : size === 126 ? bytes.readUInt16BE(at + 2) : bytes.readUInt32BE(at + 6));
    if (to > end) return at;
    const opcode = bytes[at] & 15;
    if (opcode === BINARY) this.listener.message(bytes[from], bytes[from + 1]);
    else if (opcode === PING) this.send(bytes.subarray(from, to), PONG);
    else if (opcode === CLOSE) this.socket.destroy();
    return to;
  }
}
