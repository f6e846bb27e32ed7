/**
 * The life of each connection: its packets, the loss and return of its transport, and its end. A host knows a transport
 * by the connection that was made for it, its port, which hands over to an older one if its client is resuming that.
 */
import { BitSource } from '../bits/source.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { COUNTER_BITS } from '../link/serials.js';
import { ServerLink } from '../link/server-link.js';
import type { Transport } from '../link/transport.js';
import { asSessionError, CALL, CLOSE, closePacket, HELLO, INPUT, LOOSE, mismatchPacket } from '../wire/packets.js';
import { PAUSE, readHello, RECEIPT, type Resume } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import { Admission, type Roster } from './admission.js';
import { ConnectionImpl } from './connection.js';
import { type Door, refused } from './door.js';
import { Flow } from './flow.js';
import { flooded, Inbound } from './inbound.js';
import { dismiss } from './leaving.js';
import type { Replicator } from './replicator.js';
import { Resumption, unwritable } from './resumption.js';
import type { RoomDef } from './room.js';
import type { Router } from './router.js';
import { type Entropy, Tickets } from './tickets.js';

/** What a simulated network sets, so that a seed repeats a run. */
export interface Simulated {
  readonly entropy: Entropy;
  /** Where ticks and the counters on the wire start. */
  readonly firstCount: number;
}

const NO_TRANSPORT: Transport = { send() {}, close() {} };

export class Sessions implements Roster {
  /** Those that the game knows, and those of them that get frames. Both are replaced on every change. */
  joined: readonly ConnectionImpl[] = Object.freeze([]);
  open: readonly ConnectionImpl[] = [];
  readonly admission: Admission;
  readonly resumption: Resumption;
  readonly onLeave: Listeners<[ConnectionImpl, ReplicationError]>;
  /** Set once the server has stopped. */
  shutdown: ReplicationError | undefined = undefined;
  /** Told of each connection before the game is. */
  onSeat: (connection: ConnectionImpl) => void = () => {};
  private readonly live = new Set<ConnectionImpl>();
  private readonly inbound: Inbound;
  private readonly flow: Flow;
  readonly tickets: Tickets;
  private readonly input = new BitSource();

  constructor(
    private readonly core: Core,
    private readonly room: RoomDef,
    private readonly limits: Limits,
    private readonly replicator: Replicator,
    router: Router,
    door: Door,
    private readonly simulated?: Simulated,
  ) {
    this.admission = new Admission(core, room, door, this);
    this.inbound = new Inbound(core, limits, router);
    this.flow = new Flow(core, limits, replicator.outbox);
    this.tickets = new Tickets(door.id, room.reconnectMs, simulated?.entropy);
    this.resumption = new Resumption(core, room.reconnectMs, this.tickets, this.flow);
    this.onLeave = new Listeners('onLeave', core.reporter);
  }

  accept(transport: Transport): ConnectionImpl {
    const connection = this.create(transport);
    this.live.add(connection);
    if (this.shutdown) this.end(connection, this.shutdown);
    return connection;
  }

  private create(transport: Transport): ConnectionImpl {
    const { core, replicator, limits } = this;
    const link = new ServerLink(transport, this.simulated?.firstCount ?? 0);
    const connection = new ConnectionImpl(core, replicator, limits, link, (one, error) => this.end(one, error));
    connection.callCredit = this.inbound.burst;
    return connection;
  }

  /** What game code gets for a player on another server. */
  standIn(id: number): ConnectionImpl {
    return Object.assign(this.create(NO_TRANSPORT), { id, state: 'open', isRemote: true });
  }

  /** Seats a session that another server had, as one that has dropped. */
  takeIn(id: number, token: string): ConnectionImpl {
    const connection = Object.assign(this.create(NO_TRANSPORT), { id, state: 'open', port: undefined, frames: 1 });
    connection.closeReason = new ReplicationError('DISCONNECTION', 'The connection was lost.');
    connection.droppedUntilMs = this.room.reconnectMs;
    this.tickets.adopt(connection, token);
    this.flow.hold(connection);
    this.live.add(connection);
    this.seat(connection);
    this.begin(connection);
    return connection;
  }

  /** Forgets a session that another server takes over. Its player has not left. */
  letGo(connection: ConnectionImpl): void {
    const reason = new ReplicationError('DISCONNECTION', 'The session was resumed on another server.');
    connection.link.hangUp(closePacket(reason));
    this.finish(connection, reason);
    this.unseat(connection);
  }

  /** Cuts every connection, so that those that can resume do so on another server. */
  dropAll(reason: ReplicationError): void {
    for (const connection of [...this.live]) this.resumption.lose(connection, reason);
  }

  /** Has every client's next frame be a catch-up. */
  holdAll(): void {
    for (const connection of this.open) if (connection.frames > 0) this.flow.hold(connection);
  }

  seat(connection: ConnectionImpl): void {
    this.joined = Object.freeze([...this.joined, connection]);
    this.onSeat(connection);
  }

  begin(connection: ConnectionImpl): void {
    this.open = [...this.open, connection];
  }

  /** The connection that a port carries, unless that has ended or gone on without it. */
  private carriedBy(port: ConnectionImpl): ConnectionImpl | undefined {
    const connection = port.heir ?? port;
    return connection.port === port && this.live.has(connection) ? connection : undefined;
  }

  receive(port: ConnectionImpl, bytes: Uint8Array, nowMs: number): void {
    const connection = this.carriedBy(port);
    if (!connection) return;
    try {
      const { messageBytes } = this.limits;
      if (bytes.length > messageBytes)
        throw flooded(`A packet of ${bytes.length} bytes is past limits.messageBytes, ${messageBytes}.`);
      if (!connection.link.receive(bytes, nowMs)) this.read(connection, bytes, nowMs);
    } catch (error) {
      this.end(connection, asSessionError(error));
    }
  }

  private read(connection: ConnectionImpl, bytes: Uint8Array, nowMs: number): void {
    const { state, ticket } = connection;
    const input = this.input.load(bytes);
    const kind = input.get(8);
    if (kind === CLOSE && bytes.length === 1) return this.part(connection);
    if (kind === HELLO && state === 'greeting') return this.greet(connection);
    if (kind === CALL && state !== 'greeting') return this.inbound.add(connection, input, bytes.length, false);
    if (kind === INPUT && state !== 'greeting')
      return state === 'open'
        ? connection.controls.receive(input, bytes.length, nowMs)
        : connection.link.countChatter();
    if (state === 'open' && kind === LOOSE) {
      input.skip(COUNTER_BITS);
      return this.inbound.add(connection, input, bytes.length, true);
    }
    if (state === 'open' && kind === PAUSE) this.flow.pause(connection, input.flag());
    else if (ticket && kind === RECEIPT) this.tickets.acknowledge(connection, input.getWide());
    else throw malformed('it is of no kind that fits here');
    input.finish();
    connection.link.countChatter();
  }

  private greet(port: ConnectionImpl): void {
    const { protocol } = this.room;
    const hello = readHello(this.input, protocol);
    if (hello) return hello.resume ? this.seek(port, hello.resume) : this.admission.greet(port, hello);
    port.link.send(mismatchPacket(protocol.manifest));
    this.end(port, new ReplicationError('JIP_ERROR', 'The client was built from other definitions.'));
  }

  private seek(port: ConnectionImpl, resume: Resume): void {
    const { relay } = this.core;
    if (!relay) return this.resume(port, resume);
    port.state = 'authenticating';
    const isWaiting = (): boolean => this.live.has(port);
    relay.fetchSession(resume, isWaiting, () => isWaiting() && this.resume(port, resume));
  }

  private resume(port: ConnectionImpl, resume: Resume): void {
    const connection = this.resumption.claim(resume);
    if (!connection) return this.end(port, refused('the session is over, or its token has been used. Join anew'));
    this.live.delete(port);
    this.resumption.resume(connection, port, resume);
  }

  /** The first part of a tick: time-outs, backpressure, and what came in since the last. */
  advance(nowMs: number): void {
    const { silenceMs } = this.limits;
    for (const connection of this.live) {
      const { link, state } = connection;
      this.inbound.refill(connection);
      link.refill(1 / this.core.protocol.tickRate);
      const silentMs = link.advance(nowMs, state !== 'open');
      if (connection.dropped) {
        if (link.awakeMs >= connection.droppedUntilMs) this.end(connection, connection.closeReason!);
      } else if (silentMs >= silenceMs) {
        const what = state === 'open' ? 'Nothing was heard from the client for' : 'Joining took longer than';
        this.resumption.lose(connection, new ReplicationError('TIMEOUT', `${what} ${silenceMs} ms.`));
      }
      const stall = connection.state === 'open' ? this.flow.regulate(connection) : undefined;
      if (stall) this.resumption.lose(connection, stall);
    }
    if (this.inbound.items.length > 0) this.inbound.run((connection) => this.leave(connection));
  }

  /** The last part of a tick. */
  sendFrames(nowMs: number): void {
    const { open } = this;
    for (let i = 0; i < open.length; i++) {
      const connection = open[i];
      const { frame } = connection;
      connection.frame = undefined;
      if (connection.state !== 'open') continue;
      try {
        if (frame && connection.frames === 0) this.tickets.welcome(connection);
        this.flow.send(connection, frame, nowMs);
      } catch (error) {
        this.resumption.lose(connection, unwritable(error));
      }
      const overflow = this.flow.overflow(connection);
      if (overflow) this.end(connection, overflow);
    }
  }

  /** A transport has closed. With a reason, it ends its session for good. */
  closed(port: ConnectionImpl, reason?: ReplicationError): void {
    const connection = this.carriedBy(port);
    if (!connection) return;
    if (reason) this.end(connection, reason);
    else if (!connection.ticket) this.part(connection);
    else this.resumption.lose(connection, new ReplicationError('DISCONNECTION', 'The connection was lost.'));
  }

  /** The client has gone. What it sent before that still runs. */
  private part(connection: ConnectionImpl): void {
    const hasCalls = connection.state === 'open' && connection.inboundBytes > 0;
    this.finish(connection, new ReplicationError('DISCONNECTION', 'The client closed the connection.'));
    connection.link.hangUp();
    if (this.core.locked || hasCalls) this.inbound.items.push({ from: connection });
    else this.leave(connection);
  }

  end(connection: ConnectionImpl, error: ReplicationError): void {
    if (!this.live.has(connection)) return;
    this.finish(connection, error);
    connection.link.hangUp(closePacket(error));
    if (this.core.locked) this.inbound.items.unshift({ from: connection });
    else this.leave(connection);
  }

  private finish(connection: ConnectionImpl, reason: ReplicationError): void {
    this.live.delete(connection);
    this.tickets.revoke(connection);
    connection.state = 'closed';
    connection.closeReason = reason;
  }

  private leave(connection: ConnectionImpl): void {
    if (connection.state === 'left' || !this.unseat(connection)) return;
    this.onLeave.emit(connection, connection.closeReason!);
    dismiss(this.core, connection);
  }

  /** @returns Whether it had a seat. */
  private unseat(connection: ConnectionImpl): boolean {
    connection.state = 'left';
    if (!this.joined.includes(connection)) return false;
    this.joined = Object.freeze(this.joined.filter((other) => other !== connection));
    this.open = this.open.filter((other) => other !== connection);
    this.replicator.guards.forget(connection.view);
    connection.view.close();
    connection.calls.clear();
    connection.log = undefined;
    return true;
  }

  stop(error: ReplicationError): void {
    this.shutdown = error;
    for (const connection of [...this.live]) this.end(connection, error);
    for (const connection of this.joined) this.leave(connection);
    this.inbound.items = [];
  }
}
