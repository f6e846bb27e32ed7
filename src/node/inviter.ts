/** The server's end of one client's data channel. A client gets at most one peer, and only for an invitation. */
import { now } from '../browser/drive.js';
import { malformed } from '../errors.js';
import { ANSWER, type Invitation, invitePacket, keysPacket, readDescription } from '../link/signals.js';
import type { DatagramChannel } from '../link/transport.js';
import type { DatagramPort } from './datagram-port.js';
import type { HostLimits } from './host-limits.js';
import type { Monitor } from './monitor.js';
import type { NodePeer } from './peer.js';

/** How long a peer may take to open. */
const OPENING_MS = 10_000;
/** The pause before another invitation starts at the first and doubles up to the second, unless a peer lasted that long. */
const [LEAST_PAUSE_MS, MOST_PAUSE_MS] = [1000, 60_000];

export interface Invitee {
  send(bytes: Uint8Array): void;
  receiveDatagram(bytes: Uint8Array): void;
}

export class Inviter {
  /** Set while it is open. */
  channel: DatagramChannel | undefined = undefined;
  private peer: NodePeer | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;
  private isInvited = false;
  private pauseMs = LEAST_PAUSE_MS;
  private openedMs = Infinity;

  constructor(
    private readonly port: DatagramPort,
    private readonly invitation: Invitation,
    private readonly socket: Invitee,
    private readonly limits: HostLimits,
    private readonly monitor: Monitor,
  ) {}

  inviteAfter(ms: number): void {
    this.timer = setTimeout(() => {
      this.isInvited = true;
      this.socket.send(invitePacket(this.invitation));
    }, ms);
  }

  /** Throws for an offer that is malformed or was not asked for. */
  answer(offer: Uint8Array): void {
    if (!this.isInvited) throw malformed('it offers a data channel without an invitation');
    this.isInvited = false;
    const description = readDescription(offer);
    if (this.port.peers >= this.limits.dataChannels) return this.retry();
    try {
      this.peer = this.port.openPeer({
        receive: (bytes) => this.socket.receiveDatagram(bytes),
        opened: () => this.opened(this.peer!),
        lost: () => this.retry(),
      });
      this.port.peers++;
      this.timer = setTimeout(() => this.retry(), OPENING_MS);
      this.socket.send(keysPacket(ANSWER, this.peer.answer(description)));
    } catch {
      // The library refuses these keys, or has run out of something. The stream needs neither.
      this.retry();
    }
  }

  private opened(peer: NodePeer): void {
    clearTimeout(this.timer);
    this.openedMs = now();
    this.channel = {
      send: (bytes) => {
        this.monitor.bytesSent += bytes.length;
        peer.send(bytes);
      },
    };
  }

  private retry(): void {
    if (now() - this.openedMs >= MOST_PAUSE_MS) this.pauseMs = LEAST_PAUSE_MS;
    this.close();
    this.inviteAfter(this.pauseMs);
    this.pauseMs = Math.min(MOST_PAUSE_MS, 2 * this.pauseMs);
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.peer) this.port.peers--;
    this.peer?.close();
    this.peer = this.channel = undefined;
    this.openedMs = Infinity;
  }
}
