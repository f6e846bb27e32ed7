/** Connects a client over a WebSocket. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys, checkName } from '../checks.js';
import { Client, CLIENT_KEYS, type ClientOptions, tooLarge } from '../client/client.js';
import { badArgument, malformed, messageOf, ReplicationError, show } from '../errors.js';
import { resolveLimits } from '../limits.js';
import type { Transport } from '../link/link.js';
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
  addEventListener(type: 'open', listener: () => void): void;
  addEventListener(type: 'close', listener: (event: { code: number }) => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'error', listener: (event: { error?: SocketError }) => void): void;
}

/** Only `ws` says what went wrong; a browser keeps that to itself. */
interface SocketError {
  readonly code?: string;
  readonly message: string;
}

const OPEN = 1;
/** Close codes of the WebSocket protocol, which a server sends when it cannot read far enough to answer in ours. */
const [PROTOCOL_ERROR, BAD_TEXT, TOO_LARGE] = [1002, 1007, 1009];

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

function noAnswer({ origin, pathname }: URL, detail: string | undefined): ReplicationError {
  const cause = `No server answered at ${origin}${pathname}${detail ? ` (${detail})` : ''}`;
  return new ReplicationError('CONNECTION_FAILURE', `${cause}. Check the address, and that it runs.`);
}

function closeReasonOf(code: number): ReplicationError | undefined {
  if (code === TOO_LARGE) return new ReplicationError('FLOODED', "A packet is past the server's limits.messageBytes.");
  return code === PROTOCOL_ERROR || code === BAD_TEXT ? malformed('the server could not read it') : undefined;
}

function transportOver(socket: () => Socket): Transport {
  return {
    send: (bytes) => void (socket().readyState === OPEN && socket().send(bytes)),
    close: () => socket().close(),
    get queuedBytes() {
      return socket().bufferedAmount;
    },
  };
}

/** Hands a socket's events to its client. */
function listen(socket: Socket, client: Client, address: URL, inboxBytes: number, wake: () => void): void {
  let hasOpened = false;
  const end = (reason: ReplicationError | undefined): void => {
    client.closed(reason);
    socket.close();
    wake();
  };
  socket.binaryType = 'arraybuffer';
  socket.addEventListener('open', () => {
    hasOpened = true;
    client.greet();
  });
  socket.addEventListener('message', ({ data }) => {
    if (typeof data === 'string') return end(malformed('it is text, which a Replicore server never sends'));
    client.receive(new Uint8Array(data as ArrayBuffer), now());
    wake();
  });
  socket.addEventListener('error', ({ error }) => {
    if (!hasOpened) end(noAnswer(address, error?.message || error?.code));
    else if (error?.code?.endsWith('_LENGTH')) end(tooLarge(inboxBytes));
    else if (error?.code?.startsWith('WS_ERR_')) end(malformed(error.message));
  });
  socket.addEventListener('close', ({ code }) => end(hasOpened ? closeReasonOf(code) : noAnswer(address, undefined)));
}

/** @param open Gets the size of the largest packet that the socket need take. */
export function connectWith(open: (url: string, maxBytes: number) => Socket): Connect {
  return async (protocol, url, options = {}) => {
    checkKeys(options, [...CLIENT_KEYS, 'room', 'manual'], 'connect', 'BAD_ARGUMENT');
    const { room, manual = false, ...rest } = options;
    const address = addressOf(url, room);
    const { inboxBytes } = resolveLimits(rest.limits);
    let socket: Socket;
    const transport = transportOver(() => socket);
    // The client is made first, so that bad options fail before anything is opened.
    const client = new Client(protocol, transport, { ...(rest as ClientOptions), host: { clock: now } });
    try {
      socket = open(address.href, inboxBytes);
    } catch (error) {
      // A browser throws for ws: on a secure page.
      throw noAnswer(address, messageOf(error));
    }
    const { ready, wake } = driveClient(client, manual);
    listen(socket, client, address, inboxBytes, wake);
    return ready;
  };
}
