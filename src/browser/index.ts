/** `replicore/client`, wherever there is a global WebSocket. */
import { type Connect, connectWith, type Socket } from './connect.js';
import { openBrowserPeer } from './peer.js';

export type { ConnectOptions } from './connect.js';
export { offline, type OfflineOptions } from './offline.js';
export { openReplay, record, type ReplayOptions } from './recordings.js';
export type { RecordingSink } from '../recording/outlet.js';
export type { Recording, RecordOptions } from '../recording/record.js';
export type { Replay } from '../recording/replay.js';
export { type ListOptions, listRooms } from './rooms.js';

/** Joins the server at `url`. It resolves when the first state is in. */
export const connect: Connect = /* @__PURE__ */ connectWith((url) => new WebSocket(url) as Socket, openBrowserPeer);
