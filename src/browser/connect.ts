/** Connects a client over a WebSocket, and again when that is lost. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys, checkName, isRecord } from '../checks.js';
import { Client } from '../client/client.js';
import { CLIENT_KEYS, type ClientOptions } from '../client/options.js';
import { badArgument, messageOf, type ReplicationError, show } from '../errors.js';
import { resolveLimits } from '../limits.js';
import type { Conditioner } from '../link/transport.js';
import type { OpenPeer } from './dialler.js';
import { driveClient, now } from './drive.js';
import { Route } from './route.js';
import { type Listener, type OpenSocket, SocketTransport } from './socket.js';

export type { Socket } from './socket.js';

/** The options of `connect`. */
export interface ConnectOptions<Join = unknown> extends ClientOptions<Join> {
  /** Which kind of room, if the server has several. */
  readonly room?: string;
  /** One room, by its `server.id`. */
  readonly id?: string;
  /** The values of the room's `options`, to be matched by and to create it with. */
  readonly options?: object;
  /** If true, always a new room; if false, never. Otherwise one is made when none has a free seat. */
  readonly create?: boolean;
  /** A reserved seat. */
  readonly seat?: string;
  /** Leaves `client.update()` to the game loop. */
  readonly manual?: boolean;
  /** If false, it keeps to the WebSocket even where the server has datagrams. If true, Node must have the package. */
  readonly datagrams?: boolean;
  /** A `LinkConditioner`, to play under latency and loss. */
  readonly conditioner?: Conditioner;
}

/**
 * Resolves when the first state is in, and rejects with the error that ended the attempt. Given the addresses of several
 * servers of a cluster, it tries them in order, to connect and to resume.
 */
export type Connect = <Join>(
  protocol: Protocol<Join>,
  url: string | URL | readonly (string | URL)[],
  options?: ConnectOptions<NoInfer<Join>>,
) => Promise<Client>;

const KEYS = [...CLIENT_KEYS, 'room', 'id', 'options', 'create', 'seat', 'manual', 'datagrams', 'conditioner'];

function addressOf(url: string | URL): URL {
  const base = typeof location === 'undefined' ? undefined : location.href;
  let address: URL | undefined;
  try {
    address = new URL(url, base);
  } catch {
    address = undefined;
  }
  if (!address || url === undefined || Array.isArray(url) || !/^(ws|http)s?:$/.test(address.protocol)) {
    throw badArgument(`connect needs an address such as 'ws://localhost:2567', but got ${show(url)}.`);
  }
  address.protocol = address.protocol.replace('http', 'ws');
  address.hash = '';
  return address;
}

function jsonOf(options: unknown): string {
  if (!isRecord(options)) throw badArgument(`connect: options must be an object, but is ${show(options)}.`);
  try {
    return JSON.stringify(options);
  } catch (error) {
    throw badArgument(`connect: options must be plain JSON (${messageOf(error)}).`);
  }
}

function addressToJoin(url: string | URL, given: ConnectOptions): URL {
  const address = addressOf(url);
  const { searchParams } = address;
  for (const key of ['room', 'id', 'seat'] as const)
    if (given[key] !== undefined) searchParams.set(key, checkName(given[key], `connect: ${key}`, 'BAD_ARGUMENT'));
  const { options, create } = given;
  if (options !== undefined) searchParams.set('options', jsonOf(options));
  if (create === undefined) return address;
  if (typeof create !== 'boolean') throw badArgument(`connect: create must be true or false, but is ${show(create)}.`);
  searchParams.set('create', create ? '1' : '0');
  return address;
}

/** Only the room's id goes in the address, which proxies log. The secret goes in the greeting. */
function addressToResume(first: URL, token: string): URL {
  const address = new URL(first);
  const { searchParams } = address;
  for (const key of ['room', 'seat', 'options', 'create']) searchParams.delete(key);
  searchParams.set('id', token.slice(0, Math.max(0, token.lastIndexOf('.'))));
  searchParams.set('resume', '1');
  return address;
}

export function connectWith(openSocket: OpenSocket, openPeer: OpenPeer): Connect {
  return async (protocol, url, given = {}) => {
    checkKeys(given, KEYS, 'connect', 'BAD_ARGUMENT');
    const {
      token,
      join,
      limits,
      resume,
      onProgress,
      manual = false,
      datagrams = true,
      conditioner,
    } = given as ConnectOptions;
    const urls: readonly (string | URL)[] = Array.isArray(url) && url.length > 0 ? url : [url];
    const route = new Route(urls.map((one) => addressToJoin(one, given as ConnectOptions)));
    if (conditioner !== undefined && typeof conditioner?.carry !== 'function')
      throw badArgument(`connect: conditioner must be a LinkConditioner, but is ${show(conditioner)}.`);
    if (typeof datagrams !== 'boolean')
      throw badArgument(`connect: datagrams must be true or false, but is ${show(datagrams)}.`);
    const { inboxBytes } = resolveLimits(limits);
    const attempt = async (): Promise<Client> => {
      const listener: Listener = {
        receive: (bytes) => (client.receive(bytes, now()), wake()),
        closed: (reason) => (client.closed(reason), wake()),
      };
      const newTransport = (): SocketTransport =>
        new SocketTransport(listener, conditioner, datagrams ? openPeer : undefined, redial);
      const redial = (resumeToken: string): SocketTransport => {
        const next = newTransport();
        route.turn();
        next.open(openSocket, addressToResume(route.dial(), resumeToken), inboxBytes, route);
        return next;
      };
      const transport = newTransport();
      // The client is made first, so that bad options fail before anything is opened.
      const client: Client = new Client(protocol, transport, {
        token,
        join,
        limits,
        resume,
        onProgress,
        host: { clock: now },
      });
      const address = route.dial();
      transport.open(openSocket, resume === undefined ? address : addressToResume(address, resume), inboxBytes, route);
      const { ready, wake } = driveClient(client, manual);
      client.greet();
      return ready;
    };
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        // Any other answer would be the same from every server.
        const { code } = error as ReplicationError;
        const isAway = code === 'SHUTDOWN' || (code === 'CONNECTION_FAILURE' && !route.hasAnswered);
        if (!isAway || !route.failOver()) throw error;
      }
    }
  };
}
