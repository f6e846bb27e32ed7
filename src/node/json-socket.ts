/** The socket of a JSON peer. To the server it is a binary client's, since the `Client` of its session is in between. */
import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { BitSource } from '../bits/source.js';
import { now } from '../browser/drive.js';
import { malformed, ReplicationError } from '../errors.js';
import { errorToJson, textOf } from '../json/messages.js';
import { JsonSession } from '../json/session.js';
import type { RoomDef } from '../server/room.js';
import { asSessionError, CLOSE, PING, PONG, readClose, RECEIPT } from '../wire/packets.js';
import { closeFrameOf } from './close-frame.js';
import type { AllLimits } from './host-limits.js';
import type { Monitor } from './monitor.js';
import { ClientSocket, flooded } from './socket.js';
import { Allowance } from './time.js';

export class JsonSocket extends ClientSocket {
  private session: JsonSession | undefined = undefined;
  /** The server's packets wait for its tick to end. So does the end of the socket, behind them. */
  private readonly packetsDue: Uint8Array[] = [];
  private working: Promise<void> | undefined = undefined;
  private ending: ReplicationError | undefined = undefined;
  private largestBytes = 0;
  private roundTripMs = 0;
  /** A receipt says what the peer has, so it waits for the answer to a ping that went after it. */
  private receipt: Uint8Array | undefined = undefined;
  private readonly pings = new Map<number, { readonly sentMs: number; readonly receipt: Uint8Array | undefined }>();

  constructor(
    socket: WebSocket,
    stream: Duplex,
    protected override readonly limits: AllLimits,
    monitor: Monitor,
  ) {
    super(socket, stream, limits, monitor);
    socket.on('pong', (data) => this.answered(data));
  }

  /** Call once the kind of room is known. */
  begin({ protocol, reconnectMs }: RoomDef): void {
    const calls = new Allowance(this.limits.callsPerSecond);
    this.session = new JsonSession(protocol, reconnectMs, {
      limits: this.limits.session,
      now,
      roundTripMs: () => this.roundTripMs,
      toPeer: (text) => this.write(text),
      toServer: (packet) => (packet[0] === RECEIPT ? void (this.receipt = packet) : this.forward(packet)),
      countCall: () => {
        if (!calls.take(1, now())) throw flooded('calls', 'callsPerSecond', this.limits);
      },
      fail: (error) => this.fail(error),
    });
  }

  /** The server allows for its largest frame, of which it knows only the binary size. */
  override get queuedBytes(): number {
    return Math.max(0, super.queuedBytes - this.largestBytes);
  }

  protected override read(data: Buffer, isBinary: boolean): void {
    const { messageBytes } = this.limits;
    if (data.length > messageBytes) {
      const cause = `A message of ${data.length} bytes is past limits.messageBytes, ${messageBytes}.`;
      this.fail(new ReplicationError('FLOODED', cause));
    } else if (isBinary) this.fail(malformed('it is binary, and a JSON peer sends text'));
    else this.session?.receive(data.toString());
  }

  private forward(packet: Uint8Array): void {
    if (!this.isClosed) this.holder?.receive(packet, now());
  }

  private write(text: string): void {
    const bytes = Buffer.from(text);
    this.largestBytes = Math.max(this.largestBytes, bytes.length);
    this.monitor.bytesSent += bytes.length;
    this.socket.send(bytes, { binary: false });
  }

  override send(packet: Uint8Array): void {
    if (this.isClosed) return;
    if (packet[0] === CLOSE) return void (this.ending = readClose(new BitSource().load(packet.subarray(1))));
    this.packetsDue.push(packet);
    this.working ??= this.work();
  }

  private async work(): Promise<void> {
    const { packetsDue, session, socket } = this;
    await Promise.resolve();
    try {
      for (const packet of packetsDue) {
        if (socket.readyState !== socket.OPEN) break;
        if (packet[0] === PING) this.ping(packet[1]);
        else {
          session!.apply(packet);
          await Promise.resolve();
          session!.flush();
        }
      }
    } catch (error) {
      this.fail(asSessionError(error));
    }
    packetsDue.length = 0;
    this.working = undefined;
  }

  /** As a WebSocket's own, which the peer's library answers. */
  private ping(number: number): void {
    this.pings.set(number, { sentMs: now(), receipt: this.receipt });
    this.socket.ping(Uint8Array.of(number));
  }

  private answered(data: Buffer): void {
    const ping = data.length === 1 ? this.pings.get(data[0]) : undefined;
    if (!ping) return;
    this.pings.delete(data[0]);
    this.roundTripMs = now() - ping.sentMs;
    this.forward(Uint8Array.of(PONG, data[0]));
    if (ping.receipt) this.forward(ping.receipt);
    if (ping.receipt === this.receipt) this.receipt = undefined;
  }

  protected override hangUp(code?: number, reason?: string): void {
    const { working, ending } = this;
    if (working) return void working.then(() => this.hangUp(code, reason));
    if (!ending) return super.hangUp(code, reason);
    this.write(textOf({ type: 'close', ...errorToJson(ending) }));
    super.hangUp(...closeFrameOf(ending));
  }
}
