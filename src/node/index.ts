/** `replicore/node`: rooms, served over WebSockets. */
export { room } from '../server/room.js';
export type { RecordingSink } from '../recording/outlet.js';
export type { Recording, RecordOptions } from '../recording/record.js';
export { record } from './recordings.js';
export { readSave, type ReadSaveOptions, writeSave } from './saves.js';
export { type Host, serve } from './serve.js';
export type { Bot } from './bot.js';
export type { DatagramOptions } from './datagram-options.js';
export type { HostLimits } from './host-limits.js';
export type { InspectorOptions } from './inspector.js';
export type { ServeOptions } from './serve-options.js';
