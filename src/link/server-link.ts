/** The server's end of a connection: it numbers frames, and sends each by the lane that suits it. */
import { malformed, ReplicationError } from '../errors.js';
import { ACK, OPENING, SEEK } from '../wire/packets.js';
import { Link } from './link.js';
import { headed } from './pieces.js';
import { Sender } from './sender.js';
import type { Transport } from './transport.js';

/** A larger frame goes by the stream, which paces it. */
const LARGE_FRAME_BYTES = 16 * 1024;
const MOST_UNACKED_PIECES = 2048;
/** Pings, receipts and the like from one client: how many at once, and how many more each second or for a datagram. */
const [MOST_CHATTER, CHATTER_PER_SECOND, CHATTER_PER_DATAGRAM] = [20_000, 200, 4];

export class ServerLink extends Link {
  /** Made when the transport first has datagrams. */
  private sender: Sender | undefined = undefined;
  /** The number of the next piece, and the one that the client would give the next frame on the stream. */
  private next = this.firstCount;
  private streamNext = this.firstCount;
  /** Pings before this one were sent behind a large frame, or to a client that may never answer any. */
  private firstTellingPing = 0;
  private chatter = MOST_CHATTER;

  override get usesDatagrams(): boolean {
    return this.sender !== undefined && this.sender.isUp && !this.isHungUp;
  }

  protected override get datagramLoss(): number {
    return this.sender!.loss.value;
  }

  override get queuedBytes(): number {
    return super.queuedBytes + (this.sender?.lateBytes ?? 0);
  }

  /** Whether the transport says that it is full, or acknowledgements have stopped. */
  get isBlocked(): boolean {
    if (this.transport.full) return true;
    if (this.usesDatagrams) return this.sender!.pieces.length >= MOST_UNACKED_PIECES;
    return this.pongs > this.firstTellingPing && this.pings - this.pongs > 2.5 + this.roundTripMs / 1000;
  }

  override attach(transport: Transport): void {
    super.attach(transport);
    this.sender = undefined;
    this.next = this.streamNext = this.firstCount;
    this.firstTellingPing = this.pings;
  }

  override sendDatagram(bytes: Uint8Array): void {
    this.chatter += CHATTER_PER_DATAGRAM;
    super.sendDatagram(bytes);
  }

  /** Call once a tick, with the tick's frame if one was built. */
  sendFrame(frame: Uint8Array | undefined, nowMs: number): void {
    if (this.transport.datagrams) this.sender ??= new Sender(this, this.firstCount);
    const { sender } = this;
    sender?.check(nowMs);
    if (frame) {
      const isLarge = frame.length > LARGE_FRAME_BYTES;
      if (isLarge || frame[0] & OPENING) this.firstTellingPing = this.pings;
      if (sender?.isUp && !isLarge) this.next += sender.sendFrame(frame, this.next, nowMs);
      else {
        if (this.streamNext !== this.next) this.send(headed(SEEK, this.next));
        this.streamNext = ++this.next;
        this.send(frame);
      }
    }
    sender?.probe(nowMs);
  }

  /** The last packet must not overtake a frame. */
  protected override sendLast(packet: Uint8Array): void {
    this.sender?.handOver();
    this.send(packet);
  }

  override receive(bytes: Uint8Array, nowMs: number): boolean {
    const isDone = super.receive(bytes, nowMs);
    if (!isDone && bytes[0] !== ACK) return false;
    this.countChatter();
    if (isDone) return true;
    if (!this.sender) throw malformed('it acknowledges what was never sent');
    this.sender.acknowledge(bytes, this.next, nowMs);
    return true;
  }

  /** Counts a packet that only keeps the session going. */
  countChatter(): void {
    if (--this.chatter < 0) throw new ReplicationError('FLOODED', 'The client sent too many pings or receipts.');
  }

  refill(seconds: number): void {
    this.chatter = Math.min(MOST_CHATTER, this.chatter + seconds * CHATTER_PER_SECOND);
  }
}
