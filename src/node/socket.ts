/** One client's WebSocket and data channel, as a transport. Whatever it sends is metered before anything else is done with it. */
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { now } from '../browser/drive.js';
import { malformed, ReplicationError } from '../errors.js';
import { DATAGRAM_BYTES } from '../link/pieces.js';
import { OFFER } from '../link/signals.js';
import type { DatagramChannel, Transport } from '../link/transport.js';
import type { Endpoint } from '../server/server.js';
import { asSessionError, closePacket, mayBeDatagram } from '../wire/packets.js';
import { closeFrameOf } from './close-frame.js';
import type { DatagramPort } from './datagram-port.js';
import { DirectWriter } from './direct-writer.js';
import type { HostLimits } from './host-limits.js';
import { Inviter } from './inviter.js';
import type { Monitor } from './monitor.js';
import { Allowance } from './time.js';

/** How long a closed socket may take to get its last packets out. */
const CLOSE_WAIT_MS = 2000;
/** How much more is read from it, in the hope of its goodbye. */
const LAST_BYTES = 64 * 1024;
/** A burst is read at this many times the allowed rate: fast enough to find a flood out, with ticks in between. */
const PACE = 4;
const LONGEST_REST_MS = 100;
/** Less than this in one read is all that had arrived. */
const BURST_READ_BYTES = 16 * 1024;

/** Who has the socket: first its handshake, then its session. */
export interface Holder extends Endpoint {
  fail(error: ReplicationError): void;
}

export function flooded(what: string, limit: keyof HostLimits, limits: HostLimits): ReplicationError {
  return new ReplicationError('FLOODED', `The client sent more ${what} than limits.${limit}, ${limits[limit]}.`);
}

export class ClientSocket implements Transport {
  isClosed = false;
  protected holder: Holder | undefined = undefined;
  private inviter: Inviter | undefined = undefined;
  /** What it may still send before it is in a room, or after it was closed. */
  private bytesLeft: number;
  /** How late its rests ended. That earns no bytes, or a busy host would never find a flood out. */
  private oversleptMs = 0;
  /** Whoever sends text cannot read a binary goodbye. */
  private textRefusal: ReplicationError | undefined = undefined;
  private readonly packets: Allowance;
  private readonly bytes: Allowance;
  private readonly writer: DirectWriter;

  constructor(
    protected readonly socket: WebSocket,
    stream: Duplex,
    protected readonly limits: HostLimits,
    protected readonly monitor: Monitor,
  ) {
    this.bytesLeft = limits.handshakeBytes;
    this.packets = new Allowance(limits.packetsPerSecond);
    this.bytes = new Allowance(limits.uploadBytesPerSecond);
    this.writer = new DirectWriter(stream);
    // Below the WebSocket, so that a message which never ends counts too.
    stream.prependListener('data', ({ length }: Buffer) => this.countBytes(length));
    socket.on('message', (data: Buffer, isBinary) => {
      const nowMs = now();
      if (this.countPacket(nowMs)) this.read(data, isBinary, nowMs);
    });
    socket.on('ping', (data) => this.countPacket(now()) && socket.bufferedAmount === 0 && socket.pong(data));
    socket.on('pong', () => this.countPacket(now()));
    socket.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      const isTooLarge = code?.endsWith('_LENGTH');
      this.fail(
        isTooLarge ? new ReplicationError('FLOODED', 'A packet is past limits.messageBytes.') : malformed(message),
      );
    });
    socket.on('close', () => {
      this.isClosed = true;
      this.inviter?.close();
      this.holder?.closed();
    });
  }

  get queuedBytes(): number {
    return this.socket.bufferedAmount;
  }

  get datagrams(): DatagramChannel | undefined {
    return this.inviter?.channel;
  }

  allowDatagrams(port: DatagramPort, localAddress: string | undefined): void {
    this.inviter = new Inviter(port, port.invitationAt(localAddress), this, this.limits, this.monitor);
  }

  protected read(data: Buffer, isBinary: boolean, nowMs: number): void {
    if (!isBinary) this.fail((this.textRefusal = malformed('it is text, and the address lacks format=json')));
    else if (data[0] === OFFER && this.inviter) this.answer(this.inviter, data);
    else this.holder?.receive(data, nowMs);
  }

  private answer(inviter: Inviter, offer: Uint8Array): void {
    try {
      inviter.answer(offer);
    } catch (error) {
      this.fail(asSessionError(error));
    }
  }

  receiveDatagram(bytes: Uint8Array): void {
    const nowMs = now();
    this.monitor.bytesReceived += bytes.length;
    if (!this.countPacket(nowMs)) return;
    if (!this.bytes.take(bytes.length, nowMs)) this.fail(flooded('bytes', 'uploadBytesPerSecond', this.limits));
    else if (bytes.length > DATAGRAM_BYTES || !mayBeDatagram(bytes[0])) this.fail(malformed('it is no datagram'));
    else this.holder?.receive(bytes, nowMs);
  }

  handTo(holder: Holder, isInRoom: boolean): void {
    this.holder = holder;
    if (!isInRoom) return;
    this.bytesLeft = Infinity;
    // By the next turn, a client with a bad resume token has been closed.
    if (!this.isClosed) this.inviter?.inviteAfter(0);
  }

  send(bytes: Uint8Array): void {
    this.monitor.bytesSent += bytes.length;
    if (this.socket.readyState === this.socket.OPEN && this.writer.write(bytes)) return;
    // A packet that has to wait would keep the whole buffer that it is a view of.
    this.socket.send(this.socket.bufferedAmount > 0 ? new Uint8Array(bytes) : bytes);
  }

  /** Without a packet, so a client that can resume tries to. */
  close(code?: number, reason?: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.writer.flush();
    this.bytesLeft = LAST_BYTES;
    this.inviter?.close();
    if (this.textRefusal) this.hangUp(...closeFrameOf(this.textRefusal));
    else this.hangUp(code, reason);
  }

  protected hangUp(code?: number, reason?: string): void {
    if (this.socket.readyState === this.socket.CLOSED) return;
    this.socket.close(code, reason);
    const timer = setTimeout(() => this.socket.terminate(), CLOSE_WAIT_MS);
    this.socket.once('close', () => clearTimeout(timer));
  }

  /** Closes, and tells the client why. */
  refuse(error: ReplicationError): void {
    if (!this.isClosed) this.send(closePacket(error));
    this.close();
  }

  protected fail(error: ReplicationError): void {
    if (!this.isClosed) this.holder?.fail(error);
    this.refuse(error);
  }

  private countBytes(length: number): void {
    this.monitor.bytesReceived += length;
    this.bytesLeft -= length;
    if (this.isClosed) return void (this.bytesLeft < 0 && this.socket.pause());
    if (this.bytesLeft < 0) this.fail(flooded('bytes before it had joined', 'handshakeBytes', this.limits));
    else if (!this.bytes.take(length, now() - this.oversleptMs))
      this.fail(flooded('bytes', 'uploadBytesPerSecond', this.limits));
    else if (length >= BURST_READ_BYTES) this.rest((1000 * length) / (PACE * this.limits.uploadBytesPerSecond));
  }

  /** Node would otherwise read megabytes from one socket before it ran a timer. */
  private rest(ms: number): void {
    this.socket.pause();
    const restMs = Math.min(ms, LONGEST_REST_MS);
    const dueMs = now() + restMs;
    setTimeout(() => {
      this.oversleptMs += Math.max(0, now() - dueMs);
      if (this.bytesLeft >= 0) this.socket.resume();
    }, restMs);
  }

  /** @returns Whether the packet is to be read. */
  private countPacket(nowMs: number): boolean {
    if (!this.isClosed && !this.packets.take(1, nowMs)) this.fail(flooded('packets', 'packetsPerSecond', this.limits));
    return !this.isClosed;
  }
}
