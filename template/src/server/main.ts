/** The production server: the built page and the game on one port. `npm run dev` does not use this file. */
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { serve } from 'replicore/node';
import sirv from 'sirv';
import rooms from './room.js';

const page = sirv(fileURLToPath(new URL('../page', import.meta.url)), { etag: true, maxAge: 0 });
const server = createServer();
const host = await serve(rooms, {
  server,
  port: Number(process.env.PORT || 2567),
  host: process.env.HOST || '127.0.0.1',
});
server.on('request', (request, response) => host.handle(request, response, () => page(request, response)));

// Closing tells every player why.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void host.close());
console.log(`Play at ${host.url.replace('ws', 'http')}`);
