/** One WebSocket as a transport, with the data channel that its server may invite it to. */
import { tooLarge } from '../client/line.js';
import { malformed, messageOf, ReplicationError } from '../errors.js';
import type { Conditioner, DatagramChannel, Transport } from '../link/transport.js';
import { asSessionError } from '../wire/packets.js';
import { Dialler, type OpenPeer } from './dialler.js';
import { type Route, SENT_ON, TRY_ANOTHER } from './route.js';

/** The part of a WebSocket that the browser's and `ws` have in common. */
export interface Socket {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(bytes: Uint8Array): void;
  close(): void;
  addEventListener(type: 'open', listener: () => void): void;
  addEventListener(type: 'close', listener: (event: { code: number; reason: string }) => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'error', listener: (event: { error?: SocketError }) => void): void;
}

/** Only `ws` says what went wrong; a browser keeps that to itself. */
interface SocketError {
  readonly code?: string;
  readonly message: string;
}

/** @param maxBytes The size of the largest packet that the socket need take. */
export type OpenSocket = (url: string, maxBytes: number) => Socket;

/** Where a socket's news goes. */
export interface Listener {
  receive(bytes: Uint8Array): void;
  closed(reason: ReplicationError | undefined): void;
}

const [CONNECTING, OPEN] = [0, 1];
/** Close codes of the WebSocket protocol, which a server sends when it cannot read far enough to answer in ours. */
const [PROTOCOL_ERROR, BAD_TEXT, TOO_LARGE] = [1002, 1007, 1009];

function noAnswer({ origin, pathname }: URL, detail: string | undefined): ReplicationError {
  const cause = `No server answered at ${origin}${pathname}${detail ? ` (${detail})` : ''}`;
  return new ReplicationError('CONNECTION_FAILURE', `${cause}. Check the address, and that it runs.`);
}

function closeReasonOf(code: number): ReplicationError | undefined {
  if (code === TOO_LARGE) return new ReplicationError('FLOODED', "A packet is past the server's limits.messageBytes.");
  return code === PROTOCOL_ERROR || code === BAD_TEXT ? malformed('the server could not read it') : undefined;
}

export class SocketTransport implements Transport {
  private socket: Socket | undefined = undefined;
  /** What was sent before the socket opened. */
  private readonly early: Uint8Array[] = [];
  private reason: ReplicationError | undefined = undefined;
  private isClosed = false;
  private readonly dialler: Dialler;
  private readonly outward: (bytes?: Uint8Array) => void;
  private readonly inward: (bytes?: Uint8Array) => void;

  constructor(
    listener: Listener,
    conditioner: Conditioner | undefined,
    openPeer: OpenPeer | undefined,
    readonly redial: (resumeToken: string) => Transport,
  ) {
    const write = (bytes?: Uint8Array): void => {
      const { socket } = this;
      if (!bytes) socket?.close();
      else if (socket?.readyState === OPEN) socket.send(bytes);
      else if (socket?.readyState === CONNECTING) this.early.push(bytes);
    };
    const read = (bytes?: Uint8Array): void => {
      if (this.isClosed) return;
      if (!bytes) return end(this.reason);
      try {
        if (this.dialler.take(bytes)) return;
      } catch (error) {
        return end(asSessionError(error));
      }
      listener.receive(bytes);
    };
    const end = (reason: ReplicationError | undefined): void => {
      this.dialler.close();
      listener.closed(reason);
    };
    this.outward = conditioner?.carry('stream', 'server', write) ?? write;
    this.inward = conditioner?.carry('stream', 'client', read) ?? read;
    this.dialler = new Dialler(openPeer, this.outward, listener.receive, conditioner);
  }

  get datagrams(): DatagramChannel | undefined {
    return this.dialler.channel;
  }

  get queuedBytes(): number {
    return this.socket?.bufferedAmount ?? 0;
  }

  send(bytes: Uint8Array): void {
    this.outward(bytes);
  }

  close(): void {
    this.isClosed = true;
    this.dialler.close();
    this.outward();
  }

  open(openSocket: OpenSocket, address: URL, inboxBytes: number, route: Route): void {
    try {
      this.socket = openSocket(address.href, inboxBytes);
    } catch (error) {
      // A browser throws for ws: on a secure page.
      throw noAnswer(address, messageOf(error));
    }
    const { socket } = this;
    let hasOpened = false;
    const end = (reason: ReplicationError | undefined): void => {
      this.reason ??= reason;
      this.inward();
      socket.close();
    };
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => {
      hasOpened = true;
      for (const bytes of this.early.splice(0)) socket.send(bytes);
    });
    socket.addEventListener('message', ({ data }) => {
      if (!this.isClosed) route.hasAnswered = true;
      if (typeof data === 'string') end(malformed('it is text, which a Replicore server never sends'));
      else this.inward(new Uint8Array(data as ArrayBuffer));
    });
    socket.addEventListener('error', ({ error }) => {
      if (!hasOpened) end(noAnswer(address, error?.message || error?.code));
      else if (error?.code?.endsWith('_LENGTH')) end(tooLarge(inboxBytes));
      else if (error?.code?.startsWith('WS_ERR_')) end(malformed(error.message));
    });
    socket.addEventListener('close', ({ code, reason }) => {
      if (code === SENT_ON && !this.isClosed) route.sendOn(reason);
      if (code === SENT_ON) end(noAnswer(address, `it sent the client on to ${reason}`));
      else if (code === TRY_ANOTHER) end(noAnswer(address, reason));
      else end(hasOpened ? closeReasonOf(code) : noAnswer(address, undefined));
    });
  }
}
