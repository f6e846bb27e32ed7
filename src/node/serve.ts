/** Serves rooms over WebSockets. */
import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import { Server as NetServer } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { WebSocketServer } from 'ws';
import { runServer } from '../browser/drive.js';
import { checkKeys, checkName, checkNumber, isRecord } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { type Limits, resolveLimits } from '../limits.js';
import { type Room, RoomDef } from '../server/room.js';
import { Server } from '../server/server.js';
import { addressOf, listen } from './listen.js';
import { route } from './routes.js';
import { attach, hangUp, refuse } from './socket.js';

export interface ServeOptions {
  /** 2567 unless set; 0 picks a free one. */
  readonly port?: number;
  /** 127.0.0.1 unless set, which only this machine can reach. Use `'0.0.0.0'` for every address. */
  readonly host?: string;
  /** An HTTP or HTTPS server of your own. It listens on `port` if that is set, and otherwise when you tell it to. */
  readonly server?: HttpServer;
  /** Takes only WebSockets that ask for this path, and leaves the others to your server. */
  readonly path?: string;
  readonly limits?: Partial<Limits>;
}

export interface Host {
  /** The address to give `connect`. */
  readonly url: string;
  readonly port: number;
  /** Stops every room, which ends each session with SHUTDOWN, and closes what `serve` opened. */
  close(): Promise<void>;
}

const DEFAULT_PORT = 2567;
/** A little more than the limit is read, so that a client just past it can still be told why it was closed. */
const PAYLOAD_MARGIN = 2;

function roomsOf(given: unknown): Map<string, RoomDef> {
  if (given instanceof RoomDef) return new Map([[given.protocol.name, given]]);
  const entries = isRecord(given) ? Object.entries(given) : [];
  if (entries.length > 0 && entries.every(([, room]) => room instanceof RoomDef))
    return new Map(entries as [string, RoomDef][]);
  throw badArgument(`serve needs what room() returns, or an object of them, but got ${show(given)}.`);
}

function check(options: ServeOptions): void {
  checkKeys(options, ['port', 'host', 'server', 'path', 'limits'], 'serve', 'BAD_ARGUMENT');
  const { port = 0, host = 'localhost', server, path = '/' } = options;
  if (!Number.isInteger(checkNumber(port, 0, 65_535, 'serve: port')))
    throw badArgument(`serve: port ${port} is not a whole number.`);
  checkName(host, 'serve: host', 'BAD_ARGUMENT');
  if (typeof path !== 'string' || !path.startsWith('/'))
    throw badArgument(`serve: path must start with /, but is ${show(path)}.`);
  if (server === undefined) return;
  if (!((server as unknown) instanceof NetServer)) {
    throw badArgument(
      `serve: server must be a Node HTTP server, but is ${show(server)}. For an Express app, pass createServer(app).`,
    );
  }
  if (options.host === undefined || (options.port !== undefined && !server.listening)) return;
  throw badArgument(
    server.listening
      ? 'serve: host would have no effect, since your server is already listening. Give the host to its listen().'
      : "serve: host has no effect on your own server without port. Add port, or give the host to your server's listen().",
  );
}

function pick(servers: ReadonlyMap<string, Server>, name: string | null): Server | ReplicationError {
  const server = name === null && servers.size === 1 ? [...servers.values()][0] : servers.get(name ?? '');
  if (server) return server;
  const cause = name === null ? 'The server has several rooms' : `The server has no room ${show(name)}`;
  return new ReplicationError(
    'CONNECTION_FAILURE',
    `${cause}. Give connect one of these as room: ${[...servers.keys()].join(', ')}.`,
  );
}

/** Runs one server for each room. Clients choose among several by the key. */
export async function serve(rooms: Room | Readonly<Record<string, Room>>, options: ServeOptions = {}): Promise<Host> {
  const defs = roomsOf(rooms);
  check(options);
  const limits = resolveLimits(options.limits);
  const { host = '127.0.0.1', path } = options;
  const isOwn = options.server === undefined;
  const port = options.port ?? (isOwn ? DEFAULT_PORT : undefined);
  const http =
    options.server ??
    createServer((_, response) => response.writeHead(426).end('This is a Replicore server. Use connect().\n'));
  const maxPayload = Math.min(2 ** 31 - 1, PAYLOAD_MARGIN * limits.messageBytes);
  const sockets = new WebSocketServer({ noServer: true, maxPayload, perMessageDeflate: false });
  const servers = new Map<string, Server>();

  let isReady = false;
  const stopRouting = route(http, path, (request, stream, head, query) => {
    sockets.handleUpgrade(request, stream, head, (socket) => {
      if (!isReady) return refuse(socket, new ReplicationError('CONNECTION_FAILURE', 'The server is still starting.'));
      const server = pick(servers, query.get('room'));
      if (server instanceof Server) attach(socket, server);
      else refuse(socket, server);
    });
  });

  let listensHere = false;
  const shutDown = async (): Promise<void> => {
    stopRouting();
    for (const server of servers.values()) server.stop();
    const closing = [...sockets.clients].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    sockets.clients.forEach(hangUp);
    await Promise.all(closing);
    if (!listensHere || !http.listening) return;
    const closed = once(http, 'close');
    http.close();
    http.closeAllConnections();
    await closed;
  };

  try {
    // First, so that a second copy of a server runs none of the game: its onDispose could save over the first's.
    if (port !== undefined && !http.listening) {
      await listen(http, port, host);
      listensHere = true;
    }
    for (const [name, room] of defs) {
      const server = new Server(room as unknown as Room, { limits });
      servers.set(name, server);
      await server.ready;
      server.start();
    }
  } catch (error) {
    await shutDown();
    throw error;
  }
  isReady = true;
  servers.forEach(runServer);

  let closing: Promise<void> | undefined;
  let address = addressOf(http);
  const current = (): typeof address => (http.listening ? (address = addressOf(http)) : address);
  return {
    get url() {
      return `${http instanceof TlsServer ? 'wss' : 'ws'}://${current().host}:${current().port}${path ?? ''}`;
    },
    get port() {
      return current().port;
    },
    close: () => (closing ??= shutDown()),
  };
}
