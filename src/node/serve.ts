/** Serves rooms over WebSockets. */
import { once } from 'node:events';
import { createServer, type Server as HttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server as TlsServer } from 'node:tls';
import { now } from '../browser/drive.js';
import { checkNumber } from '../checks.js';
import type { Room } from '../server/room.js';
import type { Rooms } from '../server/rooms.js';
import { Addresses } from './addresses.js';
import { DatagramPort } from './datagram-port.js';
import type { ClusterDef, HostCluster } from './fleet.js';
import { Gate, MOST_TOLD } from './gate.js';
import { homeOf, hostClusterOf } from './home.js';
import { type HostLimits, resolveHostLimits } from './host-limits.js';
import { openInspector } from './inspector.js';
import { addressOf, DEFAULT_PORT, listen } from './listen.js';
import { Matchmaker, type Supervisor } from './matchmaker.js';
import { Monitor } from './monitor.js';
import { originCheck } from './origins.js';
import { Pages } from './pages.js';
import { loadLibrary } from './peer.js';
import { route } from './routes.js';
import { checkServeOptions, kindsOf, type ServeOptions } from './serve-options.js';
import { timerMs } from './time.js';

/** What `serve` resolves to: the listener and all its rooms. */
export interface Host {
  /** The address to give `connect`. */
  readonly url: string;
  /** The TCP port that it listens on. */
  readonly port: number;
  /** The UDP port, if there are `datagrams`. */
  readonly datagramPort: number | undefined;
  /** The address of the inspector's page, if that is on. */
  readonly inspectorUrl: string | undefined;
  /** Creates and lists rooms, and reserves seats in them. */
  readonly rooms: Rooms;
  /** Set if `serve` was given a cluster. */
  readonly cluster: HostCluster | undefined;
  /**
   * For an HTTP server of your own: answers a request for `/health`, `/rooms`, `/metrics` or `/inspector` under `path`.
   * For any other it calls `next`, if given, and returns false.
   */
  readonly handle: (request: IncomingMessage, response: ServerResponse, next?: () => void) => boolean;
  /** Takes no new players, and closes when all have left or after `ms`. */
  drain(ms: number): Promise<void>;
  /** Stops every room, which ends each session with SHUTDOWN, waits for `onDispose`, and closes what `serve` opened. */
  close(): Promise<void>;
}

const DRAIN_CHECK_MS = 20;

/** With bounds on the connections that never get as far as a WebSocket. */
function ownServer(pages: Pages, addresses: Addresses, { connections, handshakes, silenceMs }: HostLimits): HttpServer {
  const waitMs = timerMs(silenceMs);
  const timeouts = {
    headersTimeout: waitMs,
    requestTimeout: waitMs,
    connectionsCheckingInterval: Math.min(waitMs, 1000),
  };
  const http = createServer(timeouts, (request, response) => {
    if (!pages.handle(request, response)) response.writeHead(426).end('This is a Replicore server. Use connect().\n');
  });
  http.maxConnections = connections + handshakes + MOST_TOLD;
  return http.setTimeout(waitMs).on('connection', addresses.watch);
}

/** Undefined if it listens on every address, of which clients may reach any or none. */
function namedUrlOf(http: HttpServer, path = ''): string | undefined {
  const { host, port } = addressOf(http);
  return host === 'localhost' ? undefined : `ws://${host}:${port}${path}`;
}

async function stopListening(http: HttpServer): Promise<void> {
  const closed = once(http, 'close');
  http.close();
  http.closeAllConnections();
  await closed;
}

async function drain(matchmaker: Matchmaker, ms: number): Promise<void> {
  const endMs = now() + checkNumber(ms, 0, Infinity, 'host.drain: the time in milliseconds');
  matchmaker.drain(ms);
  while (now() < endMs && [...matchmaker.directory.all()].some(({ isEmpty }) => !isEmpty)) await sleep(DRAIN_CHECK_MS);
}

/** Serves one kind of room, or several by name. It resolves once the permanent ones have been set up. */
export function serve(rooms: Room | Readonly<Record<string, Room>>, options: ServeOptions = {}): Promise<Host> {
  return serveUnder(undefined, rooms, options);
}

/** @internal */
export async function serveUnder(
  supervisor: Supervisor | undefined,
  rooms: unknown,
  options: ServeOptions,
): Promise<Host> {
  const kinds = kindsOf(rooms);
  checkServeOptions(options);
  const limits = resolveHostLimits(options.limits);
  const { host = '127.0.0.1', path, metrics } = options;
  const port = options.port ?? (options.server ? undefined : DEFAULT_PORT);
  const monitor = new Monitor(options.onError);
  const matchmaker = new Matchmaker(kinds, limits, monitor, supervisor);
  const allowsOrigin = originCheck(options.origins, (error) => monitor.failed('origins', error));
  const gate = new Gate(matchmaker, new Addresses(limits, options.proxies ?? 0), allowsOrigin);
  gate.takesJson = options.json ?? true;
  const pages = new Pages(path, matchmaker, gate, options.listing ?? true);
  const http = options.server ?? ownServer(pages, gate.addresses, limits);
  const stopRouting = route(http, path, gate.upgrade);

  let listensHere = false;
  const shutDown = async (): Promise<void> => {
    stopRouting();
    await Promise.all([matchmaker.close(), gate.close(), pages.inspector?.host.close()]);
    await gate.datagrams?.close();
    if (listensHere && http.listening) await stopListening(http);
  };

  try {
    if (metrics) {
      const { Metrics } = await import('./metrics.js');
      pages.addMetrics(
        (monitor.counters = new Metrics(matchmaker, gate)),
        metrics === true ? undefined : metrics.token,
      );
    }
    if (options.inspector)
      pages.inspector = await openInspector(options.inspector, `${pages.prefix}/inspector`, matchmaker);
    const library = options.datagrams && (await loadLibrary('serve'));
    // Before any room, so that a second copy of a server runs none of the game: its onDispose could save over the first's.
    if (port !== undefined && !http.listening) {
      await listen(http, port, host);
      listensHere = true;
    }
    if (library) gate.datagrams = await DatagramPort.open(library, options, http);
    if (options.cluster) {
      const url = listensHere && !options.server && !options.proxies ? namedUrlOf(http, path) : undefined;
      matchmaker.fleet = await (options.cluster as unknown as ClusterDef).open(homeOf(matchmaker, url));
    }
    await matchmaker.start();
  } catch (error) {
    await shutDown();
    throw error;
  }

  let closing: Promise<void> | undefined;
  // From a turn of its own, since the caller may be in the middle of a room's tick.
  const close = (): Promise<void> => (closing ??= Promise.resolve().then(shutDown));
  let address = addressOf(http);
  const current = (): typeof address => (http.listening ? (address = addressOf(http)) : address);
  return {
    get url() {
      return `${http instanceof TlsServer ? 'wss' : 'ws'}://${current().host}:${current().port}${path ?? ''}`;
    },
    get port() {
      return current().port;
    },
    get inspectorUrl() {
      const scheme = http instanceof TlsServer ? 'https' : 'http';
      return pages.inspector && `${scheme}://${current().host}:${current().port}${pages.prefix}/inspector`;
    },
    datagramPort: gate.datagrams?.port,
    rooms: matchmaker.rooms,
    cluster: hostClusterOf(matchmaker),
    handle: pages.handle,
    drain: (ms) => drain(matchmaker, ms).then(close),
    close,
  };
}
