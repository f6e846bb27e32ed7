/** Serves the town's page and its game on one port number, by TCP and UDP. */
import { createServer } from 'node:http';
import { serve } from 'replicore/node';
import { serveFiles } from './files.js';
import { parseOptions, USAGE } from './options.js';
import { townRoom } from './room.js';

async function main(): Promise<void> {
  const { port, host, page, help } = parseOptions(process.argv.slice(2), process.env);
  if (help) return console.log(USAGE);
  const running = await serve(townRoom(), { server: createServer(serveFiles(page)), port, host, datagrams: true });
  // Closing tells every player why, and leaves nothing to keep the process alive.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void running.close());
  console.log(`The town is at ${running.url.replace(/^ws/, 'http')} (Ctrl+C stops it). Each tab is a player.`);
}

try {
  await main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
