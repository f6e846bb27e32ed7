/** Serves the page, the listing of tables and the game on one port. */
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { serve } from 'replicore/node';
import { serveFiles } from '../../town/server/files.js';
import { tableRoom } from './room.js';

const USAGE = `Usage: npm start -- cards [options]
  --port NUMBER   2567 unless this or the PORT variable is set; 0 picks a free one
  --host ADDRESS  127.0.0.1 unless set; 0.0.0.0 lets other machines in
  --page FOLDER   the built page: examples/cards/dist unless set`;

async function main(): Promise<void> {
  const { port, host, page, help } = parseArgs({
    options: {
      port: { type: 'string', default: process.env.PORT || '2567' },
      host: { type: 'string', default: '127.0.0.1' },
      page: { type: 'string', default: fileURLToPath(new URL('../dist', import.meta.url)) },
      help: { type: 'boolean', short: 'h' },
    },
  }).values;
  if (help) return console.log(USAGE);
  if (!/^\d+$/.test(port)) throw new Error(`The port must be a whole number, but is "${port}".`);

  const files = serveFiles(page);
  const server = createServer();
  const running = await serve(tableRoom(), { server, port: Number(port), host });
  server.on('request', (request, response) => running.handle(request, response) || files(request, response));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void running.close());
  console.log(`Crazy Eights is at ${running.url.replace(/^ws/, 'http')} (Ctrl+C stops it). Each tab is a player.`);
}

try {
  await main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
