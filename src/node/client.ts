/** `replicore/client` in Node, which has no WebSocket of its own before version 22. */
import { WebSocket } from 'ws';
import { type Connect, connectWith, type Socket } from '../browser/connect.js';

export type { ConnectOptions } from '../browser/connect.js';
export { offline, type OfflineOptions } from '../browser/offline.js';

/** A join is one packet, and a large world's is larger than `ws` takes unless told. */
const MAX_FRAME_BYTES = 1024 * 1024 * 1024;
/** A server that no longer answers must not keep the process alive. */
const CLOSE_WAIT_MS = 1000;

class NodeSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    super.close(code, reason);
    setTimeout(() => this.terminate(), CLOSE_WAIT_MS).unref();
  }
}

export const connect: Connect = connectWith(
  (url) => new NodeSocket(url, { maxPayload: MAX_FRAME_BYTES, perMessageDeflate: false }) as Socket,
);
