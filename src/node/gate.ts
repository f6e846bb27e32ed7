/** Decides which requests become WebSockets, and counts those that are open. */
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { now } from '../browser/drive.js';
import { SENT_ON, TRY_ANOTHER } from '../browser/route.js';
import { ReplicationError, show } from '../errors.js';
import { refused } from '../server/door.js';
import { asSessionError } from '../wire/packets.js';
import type { Address, Addresses } from './addresses.js';
import type { DatagramPort } from './datagram-port.js';
import { ABSENT, Handshake } from './handshake.js';
import { JsonSocket } from './json-socket.js';
import { type Matchmaker, shuttingDown } from './matchmaker.js';
import { referById, referByWish } from './referrals.js';
import { decline, type Upgrade } from './routes.js';
import { ClientSocket } from './socket.js';
import { idOf, noRoom, wishOf } from './wish.js';

type Excess = 'connections' | 'handshakes' | 'connectionsPerAddress' | 'requestsPerSecond' | 'jsonPeers';

/** A little more than the limit is read, so that a client just past it can still be told why it was closed. */
const PAYLOAD_MARGIN = 2;
/** A page cannot read an HTTP refusal, so this many at once get a WebSocket only to be told of a limit. */
export const MOST_TOLD = 64;
/** The first few are reported, since the page itself cannot learn why it was refused. */
const MOST_ORIGINS_REPORTED = 8;

export class Gate {
  readonly handshakes = new Set<Handshake>();
  datagrams: DatagramPort | undefined = undefined;
  takesJson = true;
  private readonly server: WebSocketServer;
  private readonly strangeOrigins = new Set<string>();
  private told = 0;
  private jsonPeers = 0;

  constructor(
    private readonly matchmaker: Matchmaker,
    readonly addresses: Addresses,
    readonly allowsOrigin: (request: IncomingMessage) => boolean,
  ) {
    const maxPayload = Math.min(2 ** 31 - 1, PAYLOAD_MARGIN * matchmaker.limits.messageBytes);
    this.server = new WebSocketServer({ noServer: true, maxPayload, perMessageDeflate: false, autoPong: false });
  }

  get connections(): number {
    return this.server.clients.size - this.told;
  }

  readonly upgrade: Upgrade = (request, stream, head, query) => {
    const { limits, monitor } = this.matchmaker;
    if (!this.allowsOrigin(request)) return this.refuseOrigin(request.headers.origin!, stream);
    const address = this.addresses.of(request);
    const isJson = query.get('format') === 'json';
    const excess = this.excessOf(address, isJson);
    if (excess) monitor.counters?.refused(excess);
    // A client that is resuming tries again after an HTTP refusal, and gives up when it is told.
    if (excess && (this.told >= MOST_TOLD || query.has('resume')))
      return decline(stream, excess === 'requestsPerSecond' || excess === 'connectionsPerAddress' ? 429 : 503);
    this.server.handleUpgrade(request, stream, head, (webSocket) => {
      const socket = new (isJson ? JsonSocket : ClientSocket)(webSocket, stream, limits, monitor);
      if (this.datagrams && !isJson) socket.allowDatagrams(this.datagrams, request.socket.localAddress);
      this.count(webSocket, excess ? undefined : address, isJson);
      if (excess) socket.refuse(refused(`limits.${excess}, ${limits[excess]}, is used up. Try again later`));
      else if (isJson && !this.takesJson) this.refuse(socket, refused('it takes no JSON peers'));
      else this.begin(socket, query);
    });
  };

  private excessOf(address: Address, isJson: boolean): Excess | undefined {
    const { limits } = this.matchmaker;
    if (!address.requests.take(1, now())) return 'requestsPerSecond';
    if (address.connections >= address.mostConnections) return 'connectionsPerAddress';
    if (this.connections >= limits.connections) return 'connections';
    if (isJson && this.jsonPeers >= limits.jsonPeers) return 'jsonPeers';
    return this.handshakes.size >= limits.handshakes ? 'handshakes' : undefined;
  }

  private count(socket: WebSocket, address: Address | undefined, isJson: boolean): void {
    const add = (step: number): void => {
      if (address) address.connections += step;
      else this.told += step;
      if (address && isJson) this.jsonPeers += step;
    };
    add(1);
    socket.once('close', () => add(-1));
  }

  private begin(socket: ClientSocket, query: URLSearchParams): void {
    const { matchmaker } = this;
    if (matchmaker.fleet && matchmaker.state === 'starting') return socket.close(TRY_ANOTHER, 'it is still starting');
    // Its id is still good on the other servers.
    if (
      matchmaker.fleet &&
      [...matchmaker.permanent.values()].some(({ id, state }) => state === 'ended' && id === idOf(query))
    )
      return socket.close(TRY_ANOTHER, ABSENT);
    const referral = referById(query, matchmaker);
    if (!referral) return this.admit(socket, query);
    void referral.then((address) =>
      address ? socket.close(SENT_ON, address) : this.refuse(socket, noRoom(idOf(query)!)),
    );
  }

  private admit(socket: ClientSocket, query: URLSearchParams): void {
    const { matchmaker } = this;
    try {
      if (matchmaker.state === 'starting') throw refused('it is still starting');
      const wish = wishOf(query, matchmaker.kinds, matchmaker.directory);
      const address = referByWish(query, wish, matchmaker);
      if (socket instanceof JsonSocket) socket.begin(wish.kind.def);
      if (address !== undefined) socket.close(SENT_ON, address);
      else if (matchmaker.isAbsent(wish.kind)) socket.close(TRY_ANOTHER, ABSENT);
      else new Handshake(socket, wish, matchmaker, this.handshakes);
    } catch (thrown) {
      this.refuse(socket, asSessionError(thrown));
    }
  }

  private refuse(socket: ClientSocket, error: ReplicationError): void {
    this.matchmaker.monitor.counters?.refused(error.code);
    socket.refuse(error);
  }

  private refuseOrigin(origin: string, stream: Duplex): void {
    const { monitor } = this.matchmaker;
    monitor.counters?.refused('origin');
    decline(stream, 403);
    if (this.strangeOrigins.size >= MOST_ORIGINS_REPORTED || this.strangeOrigins.has(origin)) return;
    this.strangeOrigins.add(origin);
    const message = `A page at ${show(origin)} was refused. If it is yours, add it to serve's origins.`;
    monitor.report(new ReplicationError('CONNECTION_FAILURE', message));
  }

  /** Call once the rooms have stopped, which closes their sockets. Resolves when every socket is gone. */
  async close(): Promise<void> {
    for (const handshake of this.handshakes) handshake.fail(shuttingDown());
    await new Promise((resolve) => this.server.close(resolve));
  }
}
