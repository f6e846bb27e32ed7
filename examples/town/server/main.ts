/** Serves the town's page and its game on one port number, by TCP and UDP: alone, or as one server of a cluster. */
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { cluster } from 'replicore/cluster';
import { serve } from 'replicore/node';
import { serveFiles } from './files.js';
import { parseOptions, USAGE } from './options.js';
import { sliceOf } from './plots.js';
import { townRoom } from './room.js';

const DRAIN_MS = 15_000;

async function main(): Promise<void> {
  const { port, host, page, villagers, nats, name, ports, help } = parseOptions(process.argv.slice(2), process.env);
  if (help) return console.log(USAGE);
  const files = serveFiles(page, ports);
  const server = createServer(files);
  const running = await serve(townRoom({ villagers, name }), {
    server,
    port,
    host,
    datagrams: true,
    inspector: { root: fileURLToPath(new URL('..', import.meta.url)) },
    cluster: nats === undefined ? undefined : cluster({ servers: nats, name, place: sliceOf }),
    // A lost broker is no fault in the code, and its stack says nothing.
    onError: (error) => console.error(error.code === 'SERVICE_FAILURE' ? error.message : error),
  });
  server.off('request', files);
  server.on('request', (request, response) => running.handle(request, response, () => files(request, response)));
  // Closing tells every player why, and leaves nothing to keep the process alive. Draining first hands them on.
  process.on('SIGINT', () => void running.close());
  process.on('SIGTERM', () => void (running.cluster ? running.drain(DRAIN_MS) : running.close()));
  console.log(`The town is at ${running.url.replace(/^ws/, 'http')} (Ctrl+C stops it). Each tab is a player.`);
  if (running.inspectorUrl) console.log(`Its inspector is at ${running.inspectorUrl}`);
}

try {
  await main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
