/** The life of each connection: greeting, authentication, joining, its packets and its end. */
import { BitSource } from '../bits/source.js';
import { isThenable } from '../checks.js';
import { malformed, ReplicationError, type SessionCode } from '../errors.js';
import type { Limits } from '../limits.js';
import { Link, type Transport } from '../link/link.js';
import { type Call, readCallOrResult } from '../wire/calls.js';
import {
  asSessionError,
  CALL,
  closePacket,
  HELLO,
  INPUT,
  isSessionError,
  mismatchPacket,
  readHello,
} from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import { ConnectionImpl } from './connection.js';
import type { Door } from './door.js';
import { dismiss } from './leaving.js';
import type { Replicator } from './replicator.js';
import type { RoomDef } from './room.js';
import type { Router } from './router.js';

/** After a stall, a client's calls arrive all at once. */
const BURST_SECONDS = 10;

const NOT_AUTHENTICATED = 'The server refused: not authenticated.';

/** Something that waits for the next tick: a call or, without one, the end of a connection behind its last calls. */
interface Inbound {
  readonly from: ConnectionImpl;
  readonly call?: Call;
}

export class Sessions {
  /** Those that the game knows, and those of them that get frames. Both are replaced on every change. */
  joined: readonly ConnectionImpl[] = Object.freeze([]);
  open: readonly ConnectionImpl[] = [];
  readonly onStart: Listeners<[]>;
  readonly onJoin: Listeners<[ConnectionImpl]>;
  readonly onLeave: Listeners<[ConnectionImpl, ReplicationError]>;
  /** Set once the server has stopped. */
  shutdown: ReplicationError | undefined = undefined;
  private readonly live = new Set<ConnectionImpl>();
  private inbound: Inbound[] = [];
  private readonly input = new BitSource();
  private nextId = 1;
  private started = false;

  constructor(
    private readonly core: Core,
    private readonly room: RoomDef,
    private readonly limits: Limits,
    private readonly replicator: Replicator,
    private readonly router: Router,
    private readonly door: Door,
  ) {
    this.onStart = new Listeners('onStart', core.reporter);
    this.onJoin = new Listeners('onJoin', core.reporter);
    this.onLeave = new Listeners('onLeave', core.reporter);
  }

  start(): void {
    if (this.started) return;
    this.started = true;
    this.onStart.emit();
  }

  accept(transport: Transport): ConnectionImpl {
    const connection = new ConnectionImpl(
      this.core,
      this.replicator.rules,
      this.limits,
      new Link(transport),
      (one, error) => this.end(one, error),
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
      if (kind === INPUT && connection.state === 'open')
        return connection.controls.receive(this.input, bytes.length, nowMs);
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
    this.start();
    if (connection.closeReason) return;
    if (connection.pass) return this.admit(connection, connection.pass.auth);
    if (!authenticate) return this.admit(connection, undefined);
    // Every falsy result refuses, or `token && users.get(token)` would let an empty token in.
    const decide = (auth: unknown): void =>
      auth ? this.admit(connection, auth) : this.refuse(connection, 'CONNECTION_FAILURE', NOT_AUTHENTICATED);
    whenDone(
      () => authenticate(hello.token, { join }),
      decide,
      (error) => this.turnAway(connection, 'authenticate', error, NOT_AUTHENTICATED),
    );
  }

  private refuse(connection: ConnectionImpl, code: SessionCode, message: string): void {
    this.end(connection, new ReplicationError(code, message));
  }

  /** A callback that decides on a join has thrown. Only a reason that was meant for the client reaches it. */
  private turnAway(connection: ConnectionImpl, callback: string, error: unknown, otherwise: string): void {
    if (isSessionError(error)) return this.refuse(connection, 'CONNECTION_FAILURE', error.message);
    this.core.reporter.failed(callback, error);
    this.refuse(connection, 'CONNECTION_FAILURE', otherwise);
  }

  private admit(connection: ConnectionImpl, auth: unknown): void {
    if (connection.state !== 'authenticating') return;
    const refusal = this.door.refusal(this.joined.length, connection.pass);
    if (refusal) return this.end(connection, refusal);
    connection.state = 'joining';
    connection.id = this.nextId++;
    connection.auth = auth;
    this.joined = Object.freeze([...this.joined, connection]);
    this.runOnJoin(connection);
  }

  /** A listener that failed may have left the view half set up, so then the client is shown nothing. */
  private runOnJoin(connection: ConnectionImpl): void {
    let unfinished = 1;
    const finish = (): void => {
      if (--unfinished > 0 || connection.state !== 'joining') return;
      connection.state = 'open';
      this.open = [...this.open, connection];
    };
    const fail = (error: unknown): void =>
      this.turnAway(connection, 'onJoin', error, 'The server refused: it could not set this player up.');
    for (const { listener, active } of this.onJoin.all) {
      if (!active || connection.state !== 'joining') continue;
      unfinished++;
      whenDone(() => listener(connection), finish, fail);
    }
    finish();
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
      const { from, call } = item;
      if (!call) this.leave(from);
      else if (from.state === 'authenticating' || from.state === 'joining') this.inbound.push(item);
      else if (from.state !== 'left') this.router.receive(from, call);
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
    if (!this.live.delete(connection)) return;
    const hasCalls = connection.state === 'open' && connection.inboundBytes > 0;
    connection.state = 'closed';
    connection.closeReason = new ReplicationError('DISCONNECTION', 'The client closed the connection.');
    if (this.core.locked || hasCalls) this.inbound.push({ from: connection });
    else this.leave(connection);
  }

  end(connection: ConnectionImpl, error: ReplicationError): void {
    if (!this.live.delete(connection)) return;
    connection.state = 'closed';
    connection.closeReason = error;
    const { link } = connection;
    for (const step of [() => link.send(closePacket(error)), () => link.transport.close()]) {
      try {
        step();
      } catch {
        // A transport that is already broken needs no goodbye.
      }
    }
    if (this.core.locked) this.inbound.unshift({ from: connection });
    else this.leave(connection);
  }

  private leave(connection: ConnectionImpl): void {
    if (connection.state === 'left') return;
    const hadJoined = this.joined.includes(connection);
    connection.state = 'left';
    if (!hadJoined) return;
    this.joined = Object.freeze(this.joined.filter((other) => other !== connection));
    this.open = this.open.filter((other) => other !== connection);
    this.replicator.guards.forget(connection.view);
    connection.view.close();
    connection.calls.clear();
    this.onLeave.emit(connection, connection.closeReason!);
    dismiss(this.core, connection);
  }

  stop(error: ReplicationError): void {
    this.shutdown = error;
    for (const connection of [...this.live]) this.end(connection, error);
    for (const connection of this.joined) this.leave(connection);
    this.inbound = [];
  }
}

/** Runs a callback that may be async. One that is not costs no turn of the event loop. */
function whenDone(run: () => unknown, done: (result: unknown) => void, failed: (error: unknown) => void): void {
  let result: unknown;
  try {
    result = run();
  } catch (error) {
    return failed(error);
  }
  if (isThenable(result)) void Promise.resolve(result).then(done, failed);
  else done(result);
}
