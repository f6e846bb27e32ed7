/** `replicore dev`: the page, the game and the inspector on one port, reloaded after each change. */
import { existsSync, realpathSync } from 'node:fs';
import { createServer, type Server as HttpServer } from 'node:http';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { ViteDevServer } from 'vite';
import { badArgument, messageOf, ReplicationError, show } from '../../errors.js';
import { addressOf, listen } from '../../node/listen.js';
import { decline } from '../../node/routes.js';
import { find } from '../../qtn/find.js';
import { generate } from '../../qtn/generate.js';
import { Report } from '../../qtn/report.js';
import { FileError, formatProblem } from '../../text/problem.js';
import { EXIT, SIGNALS, type Terminal } from '../terminal.js';
import { loadCode } from './code.js';
import { Faults } from './faults.js';
import { Reloader } from './reloader.js';
import { watchForStalls } from './stalls.js';
import { loadVite, startVite } from './vite.js';

export interface DevOptions {
  readonly port: string;
  readonly host: string;
  readonly generated: string;
}

/** How long the process may outlive its servers. */
const EXIT_MS = 200;
const INSPECTOR = /^\/inspector($|[/?])/;

function withPort(port: string): string {
  return `npm run dev -- --port ${port}`;
}

function check(entry: string, { port, host }: DevOptions): void {
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw badArgument(`--port must be a whole number from 0 to 65535, but is ${show(port)}.`);
  // Node would listen on every address.
  if (host.trim() === '') throw badArgument('--host is empty. Use 127.0.0.1, or 0.0.0.0 for every address.');
  if (existsSync(entry)) return;
  // npm keeps an option for itself unless it comes after --, and passes on only its value.
  if (/^\d+$/.test(entry)) throw badArgument(`There is no ${entry}. For that port, run: ${withPort(entry)}`);
  const fix = "Run this in the project's folder, name the module that exports its room, or start with replicore create";
  throw badArgument(`There is no ${entry}. ${fix}.`);
}

function compileQtn(out: string, terminal: Terminal): void {
  if (find(['.'], out, new Report()).files.length === 0) return;
  const { report, output } = generate(['.'], { out });
  if (!output) throw new FileError(report.problems.filter(({ severity }) => severity === 'error'));
  for (const warning of report.problems) terminal.err(`${formatProblem(warning)}\n`);
}

/** What is not the game's is Vite's. */
function share(http: HttpServer, reloader: Reloader, vite: ViteDevServer): void {
  http.on('request', (request, response) => {
    if (reloader.current?.host!.handle(request, response)) return;
    if (reloader.current || !INSPECTOR.test(request.url!)) return vite.middlewares(request, response);
    response.writeHead(503, { 'content-type': 'text/plain' }).end('The game has not started. The terminal says why.\n');
  });
  http.on('upgrade', (request, stream, head) => {
    if (/^vite-(hmr|ping)$/.test(request.headers['sec-websocket-protocol'] ?? '')) return;
    if (reloader.current) reloader.current.upgrade(request, stream, head);
    else decline(stream, 503);
  });
}

export async function dev(entry: string, options: DevOptions, terminal: Terminal): Promise<number> {
  check(entry, options);
  const root = realpathSync('.');
  const library = await loadVite(root);
  const faults = new Faults(root, terminal);
  const reloader = new Reloader(faults, terminal);
  const http = createServer();
  const vite = await startVite(library, root, http, reloader);
  share(http, reloader, vite);
  try {
    await listen(http, Number(options.port), options.host);
  } catch (error) {
    await vite.close();
    const advice = `The options are --host and --port. For any free port, run: ${withPort('0')}`;
    throw new ReplicationError('LISTEN_FAILED', `${messageOf(error)}\n${advice}`);
  }

  process.setSourceMapsEnabled(true);
  // A throw in the game's own timer or promise must not cost its world.
  process.on('uncaughtException', faults.report);
  const interrupted = new Promise((stop) => SIGNALS.forEach((name) => process.once(name, stop)));
  watchForStalls(faults, terminal);
  const started = reloader.start({
    vite,
    serveOptions: { inspector: { root }, onError: faults.report },
    generate: () => compileQtn(options.generated, terminal),
    load: () => loadCode(library, vite, resolve(root, entry)),
  });
  await Promise.race([started, interrupted]);

  const { host, port } = addressOf(http);
  const url = `http://${host}:${port}`;
  terminal.out(`Play at ${url} (each tab is a player).\n`);
  const isOff = process.env.NODE_ENV === 'production';
  terminal.out(isOff ? 'The inspector is off, since NODE_ENV is production.\n' : `Inspect at ${url}/inspector\n`);
  terminal.out('Saving a file reloads the game. Type r and Enter for a new world, or Ctrl+C to stop.\n');
  const input = createInterface({ input: process.stdin }).on(
    'line',
    (line) => line.trim() === 'r' && reloader.startAfresh(),
  );

  await interrupted;
  input.close();
  await reloader.close();
  await vite.close();
  http.close().closeAllConnections();
  // The timers and sockets of the game's modules were never ours to close.
  setTimeout(() => process.exit(), EXIT_MS).unref();
  return EXIT.ok;
}
