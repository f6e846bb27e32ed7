/** A WebRTC connection by node-datachannel, for either end. It is given no STUN or TURN server. */
import { randomBytes } from 'node:crypto';
import type * as DataChannels from 'node-datachannel';
import type { Peer } from '../browser/dialler.js';
import { badArgument, messageOf } from '../errors.js';

export type Library = typeof DataChannels;

/** The library takes 124 bytes off for headers, which leaves one whole datagram, and bundles no more than that. */
const MTU = 1248;
/** It cuts a longer message short, which is then still too long for a datagram. */
const MESSAGE_BYTES = 2048;
const CHANNEL = { negotiated: true, id: 0, unordered: true, maxRetransmits: 0 };

export interface PeerEvents {
  /** Text is not ours, and is handed on as an empty packet. */
  receive(bytes: Uint8Array): void;
  opened?(): void;
  /** Not called after `close`. */
  lost?(): void;
}

/** The library frees its hold on the process in a last callback, which it skips for an object that was collected. */
const unfinished = new Set<object>();

export async function loadLibrary(place: string): Promise<Library> {
  try {
    return await import('node-datachannel');
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND';
    const cause = isMissing ? 'is not installed' : `does not load (${messageOf(error)})`;
    const fix = "Run 'npm install node-datachannel', or leave datagrams out";
    throw badArgument(`${place}: datagrams needs the package node-datachannel, which ${cause}. ${fix}.`);
  }
}

export class NodePeer implements Peer {
  isOpen = false;
  private isClosed = false;
  private readonly connection: DataChannels.PeerConnection;
  private readonly channel: DataChannels.DataChannel;

  /** @param port A port that is shared with other peers. Without it, this one gets its own. */
  constructor(library: Library, events: PeerEvents, bindAddress?: string, port?: number) {
    const shared = port === undefined ? {} : { enableIceUdpMux: true, portRangeBegin: port, portRangeEnd: port };
    const config = { iceServers: [], disableAutoNegotiation: true, mtu: MTU, maxMessageSize: MESSAGE_BYTES };
    const connection = (this.connection = new library.PeerConnection('', { ...config, ...shared, bindAddress }));
    const channel = (this.channel = connection.createDataChannel('', CHANNEL));
    const lose = (): void => {
      if (this.isClosed) return;
      this.close();
      events.lost?.();
    };
    const holdUntilClosed = (held: DataChannels.DataChannel): void => {
      unfinished.add(held);
      held.onClosed(() => (unfinished.delete(held), lose()));
    };
    unfinished.add(connection);
    holdUntilClosed(channel);
    connection.onStateChange((state) => {
      if (state === 'closed') unfinished.delete(connection);
      if (state === 'closed' || state === 'failed' || state === 'disconnected') lose();
    });
    // What came on a second channel would pile up unread.
    connection.onDataChannel((other) => (holdUntilClosed(other), lose()));
    channel.onOpen(() => {
      if (this.isClosed) return;
      this.isOpen = true;
      events.opened?.();
    });
    channel.onMessage((data) => this.isClosed || events.receive(data instanceof Uint8Array ? data : new Uint8Array()));
  }

  async offer(): Promise<string> {
    return this.describe('offer');
  }

  async accept(answer: string): Promise<void> {
    this.connection.setRemoteDescription(answer, 'answer');
  }

  answer(offer: string): string {
    this.connection.setRemoteDescription(offer, 'offer');
    return this.describe('answer');
  }

  private describe(type: 'offer' | 'answer'): string {
    // A shared port tells peers apart by this name, and the library's own has only four letters.
    const [iceUfrag, icePwd] = [9, 18].map((size) => randomBytes(size).toString('base64'));
    this.connection.setLocalDescription(type, { iceUfrag, icePwd });
    return this.connection.localDescription()!.sdp;
  }

  send(bytes: Uint8Array): void {
    try {
      // The library would queue without bound for a path that takes nothing.
      if (this.channel.bufferedAmount() === 0) this.channel.sendMessageBinary(bytes);
    } catch {
      // The channel is closing, and a datagram may be lost.
    }
  }

  /** The library's `cleanup` is not needed after this, and would close the connections of other code too. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.isOpen = false;
    this.connection.close();
  }
}
