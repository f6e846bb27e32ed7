/** One player's side of a session. It does no I/O and reads no clock: a host gives it packets and the time. */
import { type Protocol, protocolOf } from '../assets/protocol.js';
import type { Simulation } from '../assets/simulation.js';
import { checkKeys } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { resolveLimits } from '../limits.js';
import { type DroppedCall, Handlers } from '../link/handlers.js';
import type { ConnectionStats, Transport } from '../link/transport.js';
import type { MotionStats, Rollback } from '../motion/reports.js';
import type { CallResult, Message, Rpc } from '../schema/calls.js';
import type { CopiedValues, InputValues } from '../schema/field.js';
import type { Entity, Stop } from '../schema/handles.js';
import { acceptArguments, messageTo } from '../wire/calls.js';
import { asSessionError } from '../wire/packets.js';
import { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import { World } from '../world/world.js';
import { Applier } from './applier.js';
import { Caller } from './caller.js';
import { Line } from './line.js';
import { Mirror } from './mirror.js';
import { Motion } from './motion.js';
import { CLIENT_KEYS, type ClientOptions, helloOf } from './options.js';
import { Waitlist } from './waitlist.js';

export type { ClientOptions } from './options.js';

/** Where a session stands. Only a room with `reconnectMs` has clients that are `'reconnecting'`. */
export type ClientStatus = 'connecting' | 'connected' | 'reconnecting' | 'closed';

/** The type of `client.stats`. */
export interface ClientStats extends ConnectionStats, MotionStats {
  /** Calls on the waitlist. */
  readonly waitingCalls: number;
}

/** A player's end of a session. Games get one from `connect`, `offline` or `TestNet.join`. */
export class Client {
  /** Its copy of what it may see of the server's world. */
  readonly world: World;
  /** `'client'`, the mode of the server that is in this process, or `'replay'`. */
  readonly mode: 'client' | 'listen' | 'offline' | 'replay';
  readonly #applier: Applier;
  readonly #clock: (() => number) | undefined;
  readonly #core: Core;
  readonly #line: Line;
  readonly #handlers: Handlers;
  readonly #caller: Caller;
  readonly #waitlist: Waitlist;
  readonly #motion: Motion;
  readonly #onStatus: Listeners<[ClientStatus]>;
  readonly #onProgress: Listeners<[number, Client]>;
  readonly #onClose: Listeners<[ReplicationError]>;
  #status: ClientStatus = 'connecting';
  #closeReason: ReplicationError | undefined = undefined;
  #progress = 0;
  #updating = false;
  #nowMs = 0;

  /** For hosts: greets the server over a transport that is open. Games use `connect`. */
  constructor(protocol: Protocol, transport: Transport, options: ClientOptions = {}) {
    const core = (this.#core = new Core(protocolOf(protocol, 'A client'), 'client'));
    const { host, ...given } = options;
    checkKeys(given, CLIENT_KEYS, 'A client', 'BAD_ARGUMENT');
    this.mode = host?.mode ?? 'client';
    this.#clock = host?.clock;
    const limits = resolveLimits(options.limits);
    const line = (this.#line = new Line(core, limits, transport, helloOf(core, options), host));
    this.#handlers = new Handlers(core);
    const caller = (this.#caller = new Caller(core, limits, line, this.#handlers));
    this.#waitlist = new Waitlist(core, limits, this.#handlers, (def, reason) => void caller.drop(def, reason));
    const mirror = new Mirror(core, limits);
    this.world = World.around(core);
    this.#motion = new Motion(this.world, limits, line.link, mirror);
    this.#applier = new Applier(core, limits, line, mirror, this.#motion, this.#waitlist, caller);
    this.#onStatus = new Listeners('onStatus', core.reporter);
    this.#onProgress = new Listeners('onProgress', core.reporter);
    if (options.onProgress !== undefined) this.onProgress(options.onProgress);
    this.#onClose = new Listeners('onClose', core.reporter);
    core.host = {
      call: (entity, rpc, args) => caller.call(entity, rpc, args),
      containerOf: () => null,
      checkOwner() {},
    };
    if (!host) this.greet();
  }

  /** @internal */
  greet(): void {
    this.#line.greet();
  }

  /** @internal What a recording taps and a replay drives. */
  get applier(): Applier {
    return this.#applier;
  }

  /** The id of this client's connection, as in `node.owner.id`; 0 until it is connected. */
  get identity(): number {
    return this.#core.identity;
  }

  /** The `server.id` of its room. */
  get roomId(): string {
    return this.#line.roomId;
  }

  /** What a new client gives as `resume` to take this session over. It changes whenever the session resumes. */
  get resumeToken(): string | undefined {
    return this.#line.resumer.token;
  }

  /** Where the session stands. */
  get status(): ClientStatus {
    return this.#status;
  }

  /** How much has come of a join, a catch-up or anything else that is spread over ticks; 1 if nothing is on its way. */
  get progress(): number {
    return this.#progress;
  }

  /** Why the session ended, once it has. */
  get closeReason(): ReplicationError | undefined {
    return this.#closeReason;
  }

  /** Counts of its traffic and its prediction. */
  get stats(): ClientStats {
    return { ...this.#line.link.stats, ...this.#motion.stats, waitingCalls: this.#waitlist.size };
  }

  /** The moment on the world's clock at which interpolated nodes are drawn. */
  get drawnMs(): number {
    return this.#motion.drawnMs;
  }

  /** The tick that predicted nodes have reached. */
  get predictedTick(): number {
    return this.#motion.predictedTick;
  }

  /** Feeds a simulation: `sample` gives the input for the nodes that this client owns, once a tick or more often. */
  input<Input>(simulation: Simulation<Input>, sample: () => NoInfer<InputValues<Input>>): Stop {
    return this.#motion.input(simulation, sample);
  }

  /** Runs when the authority's state was not what had been predicted, after the inputs since were replayed. */
  onRollback(listener: (rollback: Rollback) => unknown): Stop {
    return this.#motion.onRollback.add(listener);
  }

  /** Runs at the end of each `update`, when the drawn values are current. */
  onUpdate(listener: () => unknown): Stop {
    return this.#motion.onUpdate.add(listener);
  }

  /** Runs when `progress` has changed. */
  onProgress(listener: (progress: number, client: Client) => unknown): Stop {
    return this.#onProgress.add(listener);
  }

  /** Runs when `status` has changed. */
  onStatus(listener: (status: ClientStatus) => unknown): Stop {
    return this.#onStatus.add(listener);
  }

  /** Runs once when the session ends, or at once if it has. The world stays as it was last seen. */
  onClose(listener: (reason: ReplicationError) => unknown): Stop {
    const stop = this.#onClose.add(listener);
    if (!this.#closeReason) return stop;
    // Or it would run twice when added by onStatus, which comes first.
    stop();
    this.#core.reporter.run('onClose', listener, this.#closeReason);
    return stop;
  }

  /** Gets what callbacks throw, and waits that ran out. Without a listener, these go to the console. */
  onError(listener: (error: ReplicationError) => unknown): Stop {
    return this.#core.reporter.listeners.add(listener);
  }

  /** Runs for each call that this client drops. */
  onDroppedCall(listener: (call: DroppedCall) => unknown): Stop {
    return this.#handlers.dropped.add(listener);
  }

  /** Handles an RPC or a message from the server. The frame's state is applied before it runs. */
  handle<C, Args>(rpc: Rpc<C, Args>, handler: (entity: Entity<C>, args: CopiedValues<Args>) => unknown): Stop;
  handle<Args>(
    message: Message<Args, unknown, 'client' | 'both'>,
    handler: (args: CopiedValues<Args>) => unknown,
  ): Stop;
  handle(call: unknown, handler: unknown): Stop {
    return this.#handlers.add(call, handler);
  }

  /** Sends a message to the server. If the message has `returns`, it gives a promise of the result. */
  send<Args, Returns>(
    message: Message<Args, Returns, 'server' | 'both'>,
    args: NoInfer<InputValues<Args>>,
  ): CallResult<Returns> {
    const def = messageTo(this.#core, message, 'server', 'client.send');
    return this.#caller.send(def, 0, acceptArguments(this.#core, def, args ?? {})) as never;
  }

  /** Leaves for good: the server keeps no seat. */
  close(): void {
    this.end(new ReplicationError('DISCONNECTION', 'The client closed the connection.'));
  }

  /** For hosts: a packet has arrived, by either lane. It must not change afterwards. */
  receive(bytes: Uint8Array, nowMs: number): void {
    this.#line.receive(bytes, nowMs);
  }

  /** For hosts: the transport has closed. `update` resumes the session or ends it, after what arrived before. */
  closed(reason?: ReplicationError): void {
    this.#line.closed(reason);
  }

  /** @internal Goes on reconnecting while `update` is not being called. */
  redial(): void {
    this.#line.redial(this.#clock!());
  }

  /** Applies the frames that have arrived. Every callback runs inside it. `connect` calls it, unless it is `manual`. */
  update(nowMs: number = this.#clock?.() ?? this.#nowMs): void {
    if (!Number.isFinite(nowMs)) throw badArgument(`client.update takes the time in ms, but got ${show(nowMs)}.`);
    if (this.#updating || this.#closeReason) return;
    const line = this.#line;
    this.#updating = true;
    this.#nowMs = nowMs;
    let needsDrawing = true;
    try {
      this.#motion.begin(nowMs, this.#clock?.());
      this.#applier.runWaiting();
      for (let i = 0; i < line.inbox.length && !this.#closeReason; i++) {
        const isIn = this.#applier.apply(line.inbox[i], line.arrivals[i]);
        const { progress } = this.#applier;
        if (progress !== this.#progress) this.#onProgress.emit((this.#progress = progress), this);
        if (isIn) this.#setStatus('connected');
      }
      line.clearInbox();
      line.keepAlive(nowMs);
      if (line.ending) throw line.ending;
      if (line.hasGap && this.#status === 'connected') this.#setStatus('reconnecting');
      needsDrawing = this.#status !== 'connected';
      if (!needsDrawing) this.#motion.update();
      this.#caller.expire(nowMs);
    } catch (error) {
      // A frame that was left half read is not shown.
      needsDrawing &&= !this.#core.decoding;
      this.end(asSessionError(error));
    } finally {
      // The last frames before a session is lost must still reach what draws them.
      if (needsDrawing) this.#core.signals.draw.emit();
      this.#updating = this.#core.decoding = false;
    }
  }

  #setStatus(status: ClientStatus): void {
    if (!this.#closeReason && this.#status !== status) this.#onStatus.emit((this.#status = status));
  }

  /** @internal */
  end(reason: ReplicationError): void {
    if (this.#closeReason) return;
    this.#closeReason = reason;
    this.#core.decoding = false;
    this.#caller.end(reason);
    this.#status = 'closed';
    this.#line.clearInbox();
    this.#line.end(reason);
    this.#onStatus.emit('closed');
    this.#onClose.emit(reason);
  }
}
