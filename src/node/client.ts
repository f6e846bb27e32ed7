/** `replicore/client` in Node, which has no WebSocket of its own before version 22. */
import { WebSocket } from 'ws';
import { type Connect, connectWith, type Socket } from '../browser/connect.js';
import type { OpenPeer } from '../browser/dialler.js';
import { isLoopback } from './addresses.js';
import { loadLibrary, NodePeer } from './peer.js';

export type { ConnectOptions } from '../browser/connect.js';
export { offline, type OfflineOptions } from '../browser/offline.js';
export type { ReplayOptions } from '../browser/recordings.js';
export { openReplay, record } from './recordings.js';
export type { RecordingSink } from '../recording/outlet.js';
export type { Recording, RecordOptions } from '../recording/record.js';
export type { Replay } from '../recording/replay.js';
export { type ListOptions, listRooms } from '../browser/rooms.js';

/** `ws` keeps its limit in a signed 32-bit integer. */
const MOST_BYTES = 2 ** 31 - 1;
/** A server that no longer answers must not keep the process alive. */
const CLOSE_WAIT_MS = 1000;

class NodeSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    if (this.readyState === this.CLOSED) return;
    super.close(code, reason);
    setTimeout(() => this.terminate(), CLOSE_WAIT_MS).unref();
  }
}

/** The package is loaded only when a server invites, so a game without datagrams never needs it. */
const openPeer: OpenPeer = async (receive, { addresses }) =>
  new NodePeer(await loadLibrary('connect'), { receive }, addresses.every(isLoopback) ? addresses[0] : undefined);

const connectInNode = connectWith(
  (url, maxBytes) =>
    new NodeSocket(url, { maxPayload: Math.min(maxBytes, MOST_BYTES), perMessageDeflate: false }) as Socket,
  openPeer,
);

/** Joins the server at `url`. It resolves when the first state is in. */
export const connect: Connect = async (protocol, url, options) => {
  if (options?.datagrams === true) await loadLibrary('connect');
  return connectInNode(protocol, url, options);
};
