/** The server of one world. It does no I/O and reads no clock: a host gives it packets and the time. */
import type { Protocol } from '../assets/protocol.js';
import { checkFunction, checkKeys, isThenable } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { type Limits, resolveLimits } from '../limits.js';
import type { DroppedCall } from '../link/handlers.js';
import type { Transport } from '../link/transport.js';
import type { HandlerResult, Message, Rpc } from '../schema/calls.js';
import type { AnyComponent, Snapshot } from '../schema/component.js';
import type { NamedCondition } from '../schema/condition.js';
import type { Json } from '../schema/field-types.js';
import type { CopiedValues, InputValues, PartialValues } from '../schema/field.js';
import type { Entity, Peer, Prefab, Stop } from '../schema/handles.js';
import { WorldSaves } from '../storage/save/saves.js';
import { Core } from '../world/core.js';
import { EntityImpl, entityIn } from '../world/entity.js';
import { Listeners } from '../world/listeners.js';
import { World } from '../world/world.js';
import { type Connection, ConnectionImpl, connectionIn } from './connection.js';
import { Door } from './door.js';
import { explain } from './explain.js';
import type { Workings } from './workings.js';
import { Replicator } from './replicator.js';
import { type Room, roomOf } from './room.js';
import { acceptJson, type Hosting, NO_ROOMS, type Rooms } from './rooms.js';
import { Router } from './router.js';
import { nodeIn, type PredicateOptions } from './rules.js';
import { Sessions, type Simulated } from './sessions.js';
import { Simulator } from './simulator.js';
import { Timers } from './timers.js';

/** The options of `new Server`. */
export interface ServerOptions {
  /** This side's limits, where they are not the defaults. */
  readonly limits?: Partial<Limits>;
  /** The values of the room's `options`. */
  readonly options?: object;
  /** @internal */
  readonly offline?: boolean;
  /** @internal */
  readonly simulated?: Simulated;
  /** @internal */
  readonly hosting?: Hosting;
}

/** What a host tells the server about one client's transport. */
export interface Endpoint {
  /** A packet has arrived, by either lane. */
  receive(bytes: Uint8Array, nowMs: number): void;
  /** The transport has closed. A session that can be resumed waits for that, unless given a reason to end with. */
  closed(reason?: ReplicationError): void;
}

export interface TickInfo {
  readonly tick: number;
  /** The length of a tick in seconds. */
  readonly dt: number;
}

/** One room: its world, its connections and its ticks. A room's setup is given one. */
export class Server<Auth = unknown, Join = unknown, Options = unknown> {
  /** The authoritative world. */
  readonly world: World;
  /** What `connect` takes as `id`. It is empty without `serve`. */
  readonly id: string;
  /** What this room was created with. */
  readonly options: CopiedValues<Options>;
  /** All the rooms of this room's host. */
  readonly rooms: Rooms;
  /** A private room is neither listed nor matched. Its id and its seats still let clients in. */
  private = false;
  /** @internal */
  readonly door: Door;
  /** @internal */
  readonly draining: Listeners<[leftMs: number]>;
  /** @internal What async callbacks of `onLeave` and `onDispose` still have to do. */
  readonly unfinished = new Set<Promise<unknown>>();
  /** @internal */
  readonly isOffline: boolean;
  /** @internal What an async setup returned. */
  readonly ready: PromiseLike<unknown> | undefined;
  /** @internal */
  readonly afterStep: Listeners<[nowMs: number]>;
  /** @internal */
  readonly workings: Workings;
  readonly #core: Core;
  readonly #replicator: Replicator;
  readonly #router: Router;
  readonly #sessions: Sessions;
  readonly #simulator: Simulator;
  readonly #timers: Timers;
  readonly #onTick: Listeners<[TickInfo]>;
  readonly #onDispose: Listeners<[]>;
  #metadata: Json = null;
  #started = false;
  #stepping = false;
  #hasEnded = false;

  /** For hosts: makes the world and runs the room's setup. Games use `serve`. */
  constructor(game: Room<Auth, Join, Options> | Protocol<Join>, options: ServerOptions = {}) {
    const room = roomOf(game, 'Server');
    const { offline = false, hosting, simulated, ...given } = options;
    checkKeys(given, ['limits', 'options'], 'Server', 'BAD_ARGUMENT');
    this.isOffline = offline;
    this.door = hosting?.door ?? new Door('', room.capacity);
    this.id = this.door.id;
    this.options = room.acceptOptions(options.options) as never;
    this.rooms = hosting?.rooms ?? NO_ROOMS;
    const limits = resolveLimits(options.limits);
    const core = (this.#core = new Core(room.protocol, 'server'));
    core.tick = simulated?.firstCount ?? 0;
    const replicator = (this.#replicator = new Replicator(core, limits, (...args) => this.#router.drop(...args)));
    this.#timers = new Timers(core);
    const router = (this.#router = new Router(core, replicator, this.#timers, () => this.#sessions.joined));
    this.#sessions = new Sessions(core, room, limits, replicator, router, this.door, simulated);
    this.#onTick = new Listeners('onTick', core.reporter);
    this.#onDispose = new Listeners('onDispose', core.reporter);
    this.draining = new Listeners('onDrain', core.reporter);
    this.afterStep = new Listeners('a local client', core.reporter);
    core.host = {
      call: (entity, rpc, args) => router.call(entity, rpc, args),
      containerOf: (root) => core.relay?.labelOf(root) ?? replicator.containers.containerOf(root).label,
      checkOwner(owner, place) {
        const { state, id } = connectionIn(core, owner, place);
        if (state === 'left')
          throw badArgument(`${place} got connection ${id}, which has left. Check server.connections.`);
      },
    };
    core.saves = new WorldSaves(core, {
      peers: () => this.#sessions.joined,
      clockMoved: (ms) => this.#timers.shift(ms),
    });
    this.world = World.around(core);
    this.#simulator = new Simulator(this.world, limits, replicator.layouts);
    this.workings = {
      core,
      room,
      replicator,
      router,
      sessions: this.#sessions,
      simulator: this.#simulator,
      run: (nowMs, first) => this.#run(nowMs, first),
      send: (nowMs) => {
        this.#send(nowMs);
        this.afterStep.emit(nowMs);
      },
      skip: (ticks) => {
        core.tick += ticks;
        this.#timers.shift((1000 * ticks) / room.protocol.tickRate);
        this.#sessions.holdAll();
      },
    };
    hosting?.adopt(this as never);
    const result = room.setup(this as never);
    this.ready = isThenable(result) ? result : undefined;
  }

  /** The tick that is running or ran last. */
  get tick(): number {
    return this.#core.tick;
  }

  /** A listen server has a local player, and an offline one has nobody else. */
  get mode(): 'dedicated' | 'listen' | 'offline' {
    return this.isOffline ? 'offline' : this.#sessions.joined.some(({ isLocal }) => isLocal) ? 'listen' : 'dedicated';
  }

  /** Who has joined, those who have dropped and may resume included. */
  get connections(): readonly Connection<Auth, Join>[] {
    return this.#sessions.joined as never;
  }

  /** Counts for the whole room. */
  get stats(): { readonly droppedCalls: number } {
    return { droppedCalls: this.#router.droppedCalls };
  }

  /** @internal */
  get stopped(): boolean {
    return this.#sessions.shutdown !== undefined;
  }

  /** What listings say of this room. It is copied and frozen: to change it, assign it anew. */
  get metadata(): Json {
    return this.#metadata;
  }

  set metadata(value: Json) {
    this.#metadata = acceptJson(value, 'server.metadata');
  }

  /** Whether `lock` is in force. */
  get locked(): boolean {
    return this.door.locked;
  }

  /** Keeps out everyone but those who have a reserved seat or are resuming. */
  lock(): void {
    this.door.locked = true;
  }

  /** Lifts `lock`. */
  unlock(): void {
    this.door.locked = false;
  }

  /** Runs once, before the first join or tick. */
  onStart(listener: () => unknown): Stop {
    return this.#sessions.admission.onStart.add(listener);
  }

  /** The client gets nothing until this has returned or, if it is async, resolved. If it throws, it is refused. */
  onJoin(listener: (connection: Connection<Auth, Join>) => unknown): Stop {
    return this.#sessions.admission.onJoin.add(listener as never);
  }

  /** Runs when a client's connection is lost, in a room with `reconnectMs`. `onResume` or `onLeave` follows. */
  onDrop(listener: (connection: Connection<Auth, Join>, reason: ReplicationError) => unknown): Stop {
    return this.#sessions.resumption.onDrop.add(listener as never);
  }

  /** Runs when a dropped client is back, with the same `connection`. */
  onResume(listener: (connection: Connection<Auth, Join>) => unknown): Stop {
    return this.#sessions.resumption.onResume.add(listener as never);
  }

  /** Runs while the leaver's nodes are still there. */
  onLeave(listener: (connection: Connection<Auth, Join>, reason: ReplicationError) => unknown): Stop {
    return this.#sessions.onLeave.add(this.#awaited('onLeave', listener) as never);
  }

  /** Runs each tick, after calls, timers and simulations, and before state is sent. It gets `tick` and `dt`. */
  onTick(listener: (info: TickInfo) => unknown): Stop {
    return this.#onTick.add(listener);
  }

  /** Runs when the server stops, after everyone has left. If it is async, `host.close` waits for it. */
  onDispose(listener: () => unknown): Stop {
    return this.#onDispose.add(this.#awaited('onDispose', listener));
  }

  /** Runs when `host.drain` is called: the room will be stopped in `leftMs` at the latest. */
  onDrain(listener: (leftMs: number) => unknown): Stop {
    return this.draining.add(listener);
  }

  #awaited<A extends unknown[]>(name: string, listener: (...args: A) => unknown): (...args: A) => void {
    checkFunction(listener, name);
    return (...args) => {
      const result = listener(...args);
      if (!isThenable(result)) return;
      const work: Promise<unknown> = Promise.resolve(result)
        .catch((error: unknown) => this.#core.reporter.failed(name, error))
        .then(() => this.unfinished.delete(work));
      this.unfinished.add(work);
    };
  }

  /** Gets what callbacks throw. Without a listener, that goes to the console. */
  onError(listener: (error: ReplicationError) => unknown): Stop {
    return this.#core.reporter.listeners.add(listener);
  }

  /** Runs for each call that this server drops. */
  onDroppedCall(listener: (call: DroppedCall) => unknown): Stop {
    return this.#router.handlers.dropped.add(listener);
  }

  /** Runs once, in the first tick that is `ms` later on the world's clock. */
  after(ms: number, callback: () => unknown): Stop {
    return this.#timers.add(ms, callback, false);
  }

  /** Runs each `ms` on the world's clock. */
  every(ms: number, callback: () => unknown): Stop {
    return this.#timers.add(ms, callback, true);
  }

  /** Handles an RPC or a message, and may return its result. `from` is null when the server itself made the RPC. */
  handle<C, Args, Returns>(
    rpc: Rpc<C, Args, Returns>,
    handler: (
      entity: Entity<C>,
      args: CopiedValues<Args>,
      from: Connection<Auth, Join> | null,
    ) => HandlerResult<Returns>,
  ): Stop;
  handle<Args, Returns>(
    message: Message<Args, Returns, 'server' | 'both'>,
    handler: (args: CopiedValues<Args>, from: Connection<Auth, Join>) => HandlerResult<Returns>,
  ): Stop;
  handle(call: unknown, handler: unknown): Stop {
    return this.#router.handlers.add(call, handler);
  }

  /** Sends a message with this tick's frame: to everyone, unless `to` says who. */
  send<Args>(
    message: Message<Args, unknown, 'client' | 'both'>,
    args: NoInfer<InputValues<Args>>,
    to?: Peer | Iterable<Peer>,
  ): void {
    this.#router.send(message, args ?? {}, to);
  }

  /** Judges what an owner has assigned, before it is stored. Return false to refuse it, or values to store instead. */
  onWrite<C extends AnyComponent>(
    component: C,
    hook: (
      entity: Entity<C>,
      values: Partial<Snapshot<C>>,
      from: Connection<Auth, Join>,
    ) => boolean | PartialValues<C['~fields']> | void,
  ): Stop {
    return this.#simulator.writes.listen(component, hook);
  }

  /** Runs `look` with things where a client was drawing them when it made the call or the input that is running. */
  rewind<T>(connection: Peer, look: () => T): T {
    checkFunction(look, 'server.rewind');
    return this.#simulator.rewind(connectionIn(this.#core, connection, 'server.rewind'), look);
  }

  /** Runs `change` once this server has authority over all these entities: at once, unless a cluster must fetch some. */
  gather(entities: readonly Entity[], change: () => unknown): void {
    checkFunction(change, 'server.gather');
    if (!Array.isArray(entities))
      throw badArgument(`server.gather needs an array of entities, but got ${show(entities)}.`);
    const all = entities.map((entity) => entityIn(this.#core, entity, 'server.gather'));
    if (all.some(({ isProxy }) => isProxy)) this.#core.relay!.summon(all, change);
    else change();
  }

  /** Gives a named condition its predicate. One that throws hides. */
  condition(
    condition: NamedCondition,
    predicate: (entity: Entity, connection: Connection<Auth, Join>) => boolean,
    options: PredicateOptions = {},
  ): void {
    this.#replicator.rules.define(condition, predicate, options);
    this.invalidate();
  }

  /** Keeps a hierarchy from the connections that `rule` says no to: one entity's, or each whose root is of a kind. */
  visibility<C extends AnyComponent = never>(
    subject: Prefab<C, AnyComponent> | C | Entity<C>,
    rule: (entity: Entity<NoInfer<C>>, connection: Connection<Auth, Join>) => boolean,
    options: PredicateOptions = {},
  ): Stop {
    return this.#replicator.rules.addVisibility(subject, rule, options);
  }

  /** Runs manual predicates again in the next tick: for an entity's hierarchy, for a connection, or all. */
  invalidate(subject?: Entity | Peer): void {
    const given: unknown = subject;
    const isView = given === undefined || given instanceof ConnectionImpl;
    const judged = isView ? given : nodeIn(this.#core, given, 'server.invalidate');
    if (judged instanceof EntityImpl) this.#replicator.invalidate(judged);
    else this.#replicator.invalidateViews(judged ? [judged] : this.#sessions.joined);
    this.#core.relay?.invalidate(judged);
  }

  /** Says in words why a client does or does not hold an entity. */
  explain(connection: Peer, entity: Entity): string {
    const given: unknown = entity;
    if (!(given instanceof EntityImpl) || given.table.core !== this.#core) {
      throw badArgument(`server.explain needs an entity of the server's world, but got ${show(given)}.`);
    }
    return explain(this.#replicator, connectionIn(this.#core, connection, 'server.explain'), given);
  }

  /** Ends every session with SHUTDOWN. */
  stop(reason = 'The server stopped.'): void {
    this.#core.checkUnlocked('The server cannot be stopped');
    this.#end(new ReplicationError('SHUTDOWN', String(reason)));
  }

  /** @internal Stops after a fault of the engine's own. */
  fail(cause: unknown): void {
    const error = new ReplicationError('SYSTEM_FAILURE', 'The server stopped after an internal fault.', { cause });
    this.#core.reporter.report(error);
    this.#end(error);
  }

  #end(error: ReplicationError): void {
    // A cluster's last server has stopped its sessions already, before its last checkpoint.
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#timers.clear();
    this.#router.stop(error);
    this.#sessions.stop(error);
    this.#onDispose.emit();
  }

  /** For hosts: a client has connected over this transport. */
  accept(transport: Transport): Endpoint {
    return this.acceptConnection(transport).endpoint;
  }

  /** @internal */
  acceptConnection(transport: Transport): { endpoint: Endpoint; connection: ConnectionImpl } {
    const sessions = this.#sessions;
    const connection = sessions.accept(transport);
    const receive = (bytes: Uint8Array, nowMs: number): void => sessions.receive(connection, bytes, nowMs);
    return { connection, endpoint: { receive, closed: (reason) => sessions.closed(connection, reason) } };
  }

  /** @internal Throws if the game is not ready to run. */
  start(): void {
    if (this.#started) return;
    this.#replicator.rules.checkConditions();
    this.#started = true;
    this.#sessions.admission.start();
  }

  /** For hosts: runs one tick and sends its frames. `nowMs` is real time, for pings and time-outs. */
  step(nowMs: number): void {
    if (!Number.isFinite(nowMs)) throw badArgument(`server.step needs the time in ms, but got ${show(nowMs)}.`);
    if (this.#stepping)
      throw badArgument('A tick cannot be run from inside another. Step the server from outside its callbacks.');
    this.#stepping = true;
    try {
      this.#run(nowMs, undefined);
      this.#send(nowMs);
    } finally {
      this.#stepping = false;
    }
    this.afterStep.emit(nowMs);
  }

  #run(nowMs: number, first: (() => void) | undefined): void {
    const core = this.#core;
    const sessions = this.#sessions;
    // Any callback may stop the server.
    if (!this.stopped) {
      this.start();
      core.tick++;
      first?.();
      sessions.advance(nowMs);
      this.#timers.run();
    }
    if (!this.stopped) this.#simulator.step(sessions.open, nowMs);
    if (!this.stopped) core.signals.draw.emit();
    if (!this.stopped && this.#onTick.all.length > 0)
      this.#onTick.emit({ tick: core.tick, dt: 1 / core.protocol.tickRate });
    if (!this.stopped) core.signals.send.emit();
    if (!this.stopped) this.#replicator.extract();
  }

  #send(nowMs: number): void {
    const { joined } = this.#sessions;
    const open = this.#replicator.withSpectators(this.#sessions.open);
    if (!this.stopped) {
      this.#simulator.announceJumps(open);
      this.#replicator.flush(open, joined);
      this.#simulator.record();
    }
    this.#sessions.sendFrames(nowMs);
  }
}
