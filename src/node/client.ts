/** `replicore/client` in Node, which has no WebSocket of its own before version 22. */
import { WebSocket } from 'ws';
import { type Connect, connectWith, type Socket } from '../browser/connect.js';

export type { ConnectOptions } from '../browser/connect.js';
export { offline, type OfflineOptions } from '../browser/offline.js';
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

export const connect: Connect = connectWith(
  (url, maxBytes) =>
    new NodeSocket(url, { maxPayload: Math.min(maxBytes, MOST_BYTES), perMessageDeflate: false }) as Socket,
);
