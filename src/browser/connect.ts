/** Connects a client over a WebSocket. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys, checkName } from '../checks.js';
import { Client, CLIENT_KEYS, type ClientOptions } from '../client/client.js';
import { badArgument, malformed, ReplicationError, show } from '../errors.js';
import { driveClient, now } from './drive.js';

export interface ConnectOptions<Join = unknown> extends ClientOptions<Join> {
  /** Which of the server's rooms, if it has several. */
  readonly room?: string;
  /** Leaves `client.update()` to the game loop. */
  readonly manual?: boolean;
}

/** Resolves when the first state is in, and rejects with the error that ended the attempt. */
export type Connect = <Join>(
  protocol: Protocol<Join>,
  url: string | URL,
  options?: ConnectOptions<NoInfer<Join>>,
) => Promise<Client>;

/** The part of a WebSocket that the browser's and `ws` have in common. */
export interface Socket {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(bytes: Uint8Array): void;
  close(): void;
  addEventListener(type: 'open' | 'close', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'error', listener: (event: { message?: string }) => void): void;
}

const [CONNECTING, OPEN] = [0, 1];

function addressOf(url: string | URL, room: string | undefined): URL {
  const base = typeof location === 'undefined' ? undefined : location.href;
  let address: URL | undefined;
  try {
    address = new URL(url, base);
  } catch {
    address = undefined;
  }
  if (!address || url === undefined || !/^(ws|http)s?:$/.test(address.protocol)) {
    throw badArgument(`connect needs an address such as 'ws://localhost:2567', but got ${show(url)}.`);
  }
  address.protocol = address.protocol.replace('http', 'ws');
  address.hash = '';
  if (room !== undefined) address.searchParams.set('room', checkName(room, 'connect: room', 'BAD_ARGUMENT'));
  return address;
}

export function connectWith(open: (url: string) => Socket): Connect {
  return async (protocol, url, options = {}) => {
    checkKeys(options, [...CLIENT_KEYS, 'room', 'manual'], 'connect', 'BAD_ARGUMENT');
    const { room, manual = false, ...rest } = options;
    const address = addressOf(url, room);
    let socket: Socket | undefined = undefined;
    // The client is made first, so that bad options fail before anything is opened.
    const early: Uint8Array[] = [];
    const transport = {
      send(bytes: Uint8Array): void {
        if (!socket || socket.readyState === CONNECTING) early.push(bytes);
        else if (socket.readyState === OPEN) socket.send(bytes);
      },
      close: () => socket?.close(),
      get queuedBytes(): number {
        return socket?.bufferedAmount ?? 0;
      },
    };
    const client = new Client(protocol, transport, rest as ClientOptions);
    const opened = (socket = open(address.href));
    const { ready, wake } = driveClient(client, manual);
    let detail = '';
    opened.binaryType = 'arraybuffer';
    opened.addEventListener('open', () => early.splice(0).forEach(transport.send));
    opened.addEventListener('error', ({ message }) => (detail = message ? ` (${message})` : ''));
    opened.addEventListener('message', ({ data }) => {
      if (typeof data === 'string') client.closed(malformed('it is text. Is this a Replicore server'));
      else client.receive(new Uint8Array(data as ArrayBuffer), now());
      wake();
    });
    opened.addEventListener('close', () => {
      const message = `No server answered at ${address.origin}${address.pathname}${detail}. Check the address, and that it runs.`;
      client.closed(early.length > 0 ? new ReplicationError('CONNECTION_FAILURE', message) : undefined);
      wake();
    });
    return ready;
  };
}
