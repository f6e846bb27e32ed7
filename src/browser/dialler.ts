/** A client's end of a data channel. A failure here ends nothing: the stream goes on, and the server invites again. */
import {
  ANSWER,
  type Invitation,
  INVITE,
  keysPacket,
  OFFER,
  readDescription,
  readInvitation,
} from '../link/signals.js';
import type { Conditioner, DatagramChannel } from '../link/transport.js';
import { mayBeDatagram } from '../wire/packets.js';

/** A WebRTC connection with one channel, which neither orders nor repeats. */
export interface Peer extends DatagramChannel {
  readonly isOpen: boolean;
  /** Each takes or gives a session description. */
  offer(): Promise<string>;
  accept(answer: string): Promise<void>;
  close(): void;
}

/** Rejects where there is no WebRTC. */
export type OpenPeer = (receive: (bytes: Uint8Array) => void, invitation: Invitation) => Promise<Peer>;

export class Dialler {
  private peer: Peer | undefined = undefined;
  private invitation: Invitation | undefined = undefined;
  private readonly inward: (bytes: Uint8Array) => void;
  private readonly outward: DatagramChannel;

  constructor(
    private readonly openPeer: OpenPeer | undefined,
    private readonly signal: (bytes: Uint8Array) => void,
    receive: (bytes: Uint8Array) => void,
    conditioner: Conditioner | undefined,
  ) {
    const read = (bytes?: Uint8Array): void => void (this.peer && bytes && mayBeDatagram(bytes[0]) && receive(bytes));
    const write = (bytes?: Uint8Array): void => void (this.peer?.isOpen && bytes && this.peer.send(bytes));
    this.inward = conditioner?.carry('datagrams', 'client', read) ?? read;
    this.outward = { send: conditioner?.carry('datagrams', 'server', write) ?? write };
  }

  get channel(): DatagramChannel | undefined {
    return this.peer?.isOpen ? this.outward : undefined;
  }

  /** @returns Whether this packet of the stream was a signal. It throws for one that does not parse. */
  take(bytes: Uint8Array): boolean {
    const kind = bytes[0];
    if (kind === INVITE) this.dial(readInvitation(bytes)).catch(() => {});
    else if (kind === ANSWER) this.peer?.accept(readDescription(bytes, this.invitation)).catch(() => {});
    return kind === INVITE || kind === ANSWER;
  }

  private async dial(invitation: Invitation): Promise<void> {
    this.close();
    this.invitation = invitation;
    const peer = await this.openPeer?.(this.inward, invitation);
    if (!peer || this.invitation !== invitation) return peer?.close();
    this.peer = peer;
    const offer = await peer.offer();
    if (this.peer === peer) this.signal(keysPacket(OFFER, offer));
  }

  close(): void {
    this.peer?.close();
    this.peer = this.invitation = undefined;
  }
}
