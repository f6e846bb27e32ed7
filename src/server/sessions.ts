/** The life of each connection: greeting, authentication, joining, its packets and its end. */
import { BitSource } from '../bits/source.js';
import { isThenable } from '../checks.js';
import { malformed, ReplicationError, type SessionCode } from '../errors.js';
import type { Limits } from '../limits.js';
import { Link, type Transport } from '../link/link.js';
import { type Call, readCallOrResult } from '../wire/calls.js';
import { asSessionError, CALL, closePacket, HELLO, mismatchPacket, readHello } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import { ConnectionImpl } from './connection.js';
import { dismiss } from './leaving.js';
import type { Replicator } from './replicator.js';
import type { RoomDef } from './room.js';
import type { Router } from './router.js';

/** After a stall, a client's calls arrive all at once. */
const BURST_SECONDS = 10;

/** Something that waits for the next tick: a call, or the end of a connection behind its last calls. */
type Inbound = { readonly from: ConnectionImpl } & ({ readonly call: Call } | { readonly end: ReplicationError });

export class Sessions {
  /** Those that the game knows, and those of them that get frames. Both are replaced on every change. */
  joined: readonly ConnectionImpl[] = Object.freeze([]);
  open: readonly ConnectionImpl[] = [];
  readonly onJoin: Listeners<[ConnectionImpl]>;
  readonly onLeave: Listeners<[ConnectionImpl, ReplicationError]>;
  /** Set once the server has stopped. */
  shutdown: ReplicationError | undefined = undefined;
  private readonly live = new Set<ConnectionImpl>();
  private inbound: Inbound[] = [];
  private readonly input = new BitSource();
  private nextId = 1;

  constructor(
    private readonly core: Core,
    private readonly room: RoomDef,
    private readonly limits: Limits,
    private readonly replicator: Replicator,
    private readonly router: Router,
  ) {
    this.onJoin = new Listeners('onJoin', core.reporter);
    this.onLeave = new Listeners('onLeave', core.reporter);
  }

  accept(transport: Transport): ConnectionImpl {
    const connection = new ConnectionImpl(this.core, this.replicator.rules, new Link(transport), (one, error) =>
      this.end(one, error),
    );
    connection.callCredit = BURST_SECONDS * this.limits.callsPerSecond;
    this.live.add(connection);
    if (this.shutdown) this.end(connection, this.shutdown);
    return connection;
  }

  receive(connection: ConnectionImpl, bytes: Uint8Array, nowMs: number): void {
    if (!this.live.has(connection)) return;
    try {
      const { messageBytes } = this.limits;
      if (bytes.length > messageBytes) {
        throw new ReplicationError(
          'FLOODED',
          `A packet of ${bytes.length} bytes is past limits.messageBytes, ${messageBytes}.`,
        );
      }
      if (connection.link.receive(bytes, nowMs)) return;
      const kind = this.input.load(bytes).get(8);
      if (kind !== (connection.state === 'greeting' ? HELLO : CALL)) throw malformed('it is of no kind that fits here');
      if (kind === HELLO) this.greet(connection);
      else this.queueCall(connection, bytes.length);
    } catch (error) {
      this.end(connection, asSessionError(error));
    }
  }

  private greet(connection: ConnectionImpl): void {
    const { protocol, authenticate } = this.room;
    const hello = readHello(this.input, protocol);
    if (!hello) {
      connection.link.send(mismatchPacket(protocol.manifest));
      return this.refuse(connection, 'JIP_ERROR', 'The client was built from other definitions.');
    }
    const join = (connection.join = protocol.join.copy(hello.join, this.core) as never);
    connection.state = 'authenticating';
    if (!authenticate) return this.admit(connection, undefined);
    const fail = (error: unknown): void => {
      const isMeant = error instanceof ReplicationError;
      if (!isMeant) this.core.reporter.failed('authenticate', error);
      this.refuse(connection, 'CONNECTION_FAILURE', isMeant ? error.message : 'The server refused: not authenticated.');
    };
    const decide = (auth: unknown): void => {
      if (auth !== false && auth !== null && auth !== undefined) return this.admit(connection, auth);
      this.refuse(connection, 'CONNECTION_FAILURE', 'The server refused: not authenticated.');
    };
    try {
      const auth = authenticate(hello.token, { join });
      if (isThenable(auth)) auth.then(decide, fail);
      else decide(auth);
    } catch (error) {
      fail(error);
    }
  }

  private refuse(connection: ConnectionImpl, code: SessionCode, message: string): void {
    this.end(connection, new ReplicationError(code, message));
  }

  private admit(connection: ConnectionImpl, auth: unknown): void {
    if (connection.state !== 'authenticating') return;
    const { capacity } = this.room;
    if (this.joined.filter((other) => this.live.has(other)).length >= capacity) {
      return this.refuse(connection, 'CONNECTION_FAILURE', `The server refused: the room is full, at ${capacity}.`);
    }
    connection.state = 'joining';
    connection.id = this.nextId++;
    connection.auth = auth;
    this.joined = Object.freeze([...this.joined, connection]);
    const pending = this.onJoin.all
      .map(({ listener }) => connection.state === 'joining' && this.core.reporter.run('onJoin', listener, connection))
      .filter(isThenable);
    const open = (): void => {
      if (connection.state !== 'joining') return;
      connection.state = 'open';
      this.open = [...this.open, connection];
    };
    if (pending.length > 0) void Promise.allSettled(pending).then(open);
    else open();
  }

  private queueCall(from: ConnectionImpl, size: number): void {
    const { callsPerSecond, queuedBytes } = this.limits;
    if (--from.callCredit < 0) {
      throw new ReplicationError(
        'FLOODED',
        `The client made more calls than limits.callsPerSecond, ${callsPerSecond}.`,
      );
    }
    if ((from.inboundBytes += size) > queuedBytes) {
      throw new ReplicationError(
        'FLOODED',
        `The client's calls in one tick are past limits.queuedBytes, ${queuedBytes}.`,
      );
    }
    const call = readCallOrResult(this.input, this.core);
    if (!('args' in call)) throw malformed('a client sent a result');
    if (!(call.args instanceof Error)) this.input.finish();
    this.inbound.push({ from, call });
  }

  /** The first part of a tick: time-outs, and what came in since the last. */
  advance(nowMs: number): void {
    const { silenceMs, callsPerSecond } = this.limits;
    for (const connection of this.live) {
      const credit = connection.callCredit + callsPerSecond / this.core.protocol.tickRate;
      connection.callCredit = Math.min(credit, BURST_SECONDS * callsPerSecond);
      if (connection.state === 'open') connection.inboundBytes = 0;
      if (connection.link.advance(nowMs, connection.state !== 'open') < silenceMs) continue;
      const what = connection.state === 'open' ? 'Nothing was heard from the client for' : 'Joining took longer than';
      this.refuse(connection, 'TIMEOUT', `${what} ${silenceMs} ms.`);
    }
    if (this.inbound.length === 0) return;
    const { inbound } = this;
    this.inbound = [];
    for (const item of inbound) {
      const { state } = item.from;
      if ('end' in item) this.leave(item.from, item.end);
      else if (state === 'authenticating' || state === 'joining') this.inbound.push(item);
      else if (state !== 'left') this.router.receive(item.from, item.call);
    }
  }

  /** The last part of a tick. */
  sendFrames(nowMs: number): void {
    const { queuedBytes } = this.limits;
    for (const connection of this.open) {
      const { link, frame } = connection;
      connection.frame = undefined;
      if (!frame || connection.state !== 'open') continue;
      try {
        connection.frames++;
        // A join may be larger than the limit by itself.
        connection.largestFrameBytes = Math.max(connection.largestFrameBytes, frame.length);
        link.send(frame);
        link.ping(nowMs);
        if ((link.transport.queuedBytes ?? 0) <= queuedBytes + connection.largestFrameBytes) continue;
        this.refuse(
          connection,
          'STALLED',
          `The client stopped taking data, and limits.queuedBytes, ${queuedBytes}, is used up.`,
        );
      } catch (error) {
        this.end(
          connection,
          new ReplicationError('DISCONNECTION', 'The connection could not be written to.', { cause: error }),
        );
      }
    }
  }

  /** The client has gone. What it sent before that still runs. */
  closed(connection: ConnectionImpl): void {
    const error = new ReplicationError('DISCONNECTION', 'The client closed the connection.');
    if (!this.live.delete(connection)) return;
    const wasOpen = connection.state === 'open';
    connection.state = 'closed';
    if (this.core.locked || (wasOpen && connection.inboundBytes > 0))
      this.inbound.push({ from: connection, end: error });
    else this.leave(connection, error);
  }

  end(connection: ConnectionImpl, error: ReplicationError): void {
    if (!this.live.delete(connection)) return;
    connection.state = 'closed';
    const { link } = connection;
    for (const step of [() => link.send(closePacket(error)), () => link.transport.close()]) {
      try {
        step();
      } catch {
        // A transport that is already broken needs no goodbye.
      }
    }
    if (this.core.locked) this.inbound.unshift({ from: connection, end: error });
    else this.leave(connection, error);
  }

  private leave(connection: ConnectionImpl, error: ReplicationError): void {
    if (connection.state === 'left') return;
    const hadJoined = this.joined.includes(connection);
    connection.state = 'left';
    if (!hadJoined) return;
    this.joined = Object.freeze(this.joined.filter((other) => other !== connection));
    this.open = this.open.filter((other) => other !== connection);
    this.replicator.guards.forget(connection.view);
    connection.view.close();
    connection.calls.length = 0;
    this.onLeave.emit(connection, error);
    dismiss(this.core, connection);
  }

  stop(error: ReplicationError): void {
    this.shutdown = error;
    for (const connection of [...this.live]) this.end(connection, error);
    for (const item of this.inbound.splice(0)) if ('end' in item) this.leave(item.from, item.end);
  }
}
