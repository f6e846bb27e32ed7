/** `replicore/node`: rooms, served over WebSockets. */
export { room } from '../server/room.js';
export { type Host, serve, type ServeOptions } from './serve.js';
