/** One player's side of a session. It does no I/O and reads no clock: a host gives it packets and the time. */
import { type Protocol, protocolOf } from '../assets/protocol.js';
import type { Simulation } from '../assets/simulation.js';
import { checkKeys } from '../checks.js';
import { badArgument, malformed, ReplicationError, show } from '../errors.js';
import { type Limits, resolveLimits } from '../limits.js';
import { type DroppedCall, Handlers } from '../link/handlers.js';
import { type ConnectionStats, Link, type Transport } from '../link/link.js';
import type { MotionStats, Rollback } from '../motion/reports.js';
import type { CallResult, Message, Rpc } from '../schema/calls.js';
import type { CopiedValues, InputValues } from '../schema/field.js';
import type { Entity, Stop } from '../schema/handles.js';
import { placed } from '../schema/values/type.js';
import { acceptArguments, messageTo } from '../wire/calls.js';
import { asSessionError, CLOSE, FRAME, helloPacket, MISMATCH, readClose, readMismatch } from '../wire/packets.js';
import { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import { World } from '../world/world.js';
import { Caller } from './caller.js';
import { FrameReader } from './frames.js';
import { Mirror } from './mirror.js';
import { Motion } from './motion.js';
import { Waitlist } from './waitlist.js';

export interface ClientOptions<Join = unknown> {
  /** For the room's `authenticate`. */
  readonly token?: string;
  /** The fields of `protocol({ join })`. */
  readonly join?: unknown extends Join ? object : InputValues<Join>;
  readonly limits?: Partial<Limits>;
  /** @internal */
  readonly host?: ClientHost;
}

/** @internal What the engine's own hosts add. They call `greet` themselves, once both ends exist. */
export interface ClientHost {
  readonly mode?: Client['mode'];
  /** What `update` takes for the time when it is given none. */
  readonly clock?: () => number;
}

export type ClientStatus = 'connecting' | 'connected' | 'closed';

export interface ClientStats extends ConnectionStats, MotionStats {
  /** Calls on the waitlist. */
  readonly waitingCalls: number;
}

/** @internal */
export const CLIENT_KEYS = ['token', 'join', 'limits'];
const NO_IDS = new Set<number>();

export class Client {
  readonly world: World;
  /** `'client'`, or the mode of the server that is in this process. */
  readonly mode: 'client' | 'listen' | 'offline';
  readonly #clock: (() => number) | undefined;
  readonly #hello: Uint8Array;
  readonly #core: Core;
  readonly #limits: Limits;
  readonly #link: Link;
  readonly #handlers: Handlers;
  readonly #caller: Caller;
  readonly #waitlist: Waitlist;
  readonly #mirror: Mirror;
  readonly #frames: FrameReader;
  readonly #motion: Motion;
  readonly #onStatus: Listeners<[ClientStatus]>;
  readonly #onClose: Listeners<[ReplicationError]>;
  /** Packets that wait for `update`, and last of all the error that ends the session. */
  #inbox: (Uint8Array | ReplicationError)[] = [];
  #inboxBytes = 0;
  /** When each of them arrived. */
  readonly #arrivals: number[] = [];
  #status: ClientStatus = 'connecting';
  #closeReason: ReplicationError | undefined = undefined;
  #updating = false;
  #nowMs = 0;

  /** For hosts: greets the server over a transport that is open. Games use `connect`. */
  constructor(protocol: Protocol, transport: Transport, options: ClientOptions = {}) {
    const core = (this.#core = new Core(protocolOf(protocol, 'A client'), 'client'));
    const { host, ...given } = options;
    checkKeys(given, CLIENT_KEYS, 'A client', 'BAD_ARGUMENT');
    this.mode = host?.mode ?? 'client';
    this.#clock = host?.clock;
    const limits = (this.#limits = resolveLimits(options.limits));
    this.#hello = helloFor(core, options);
    this.#link = new Link(transport);
    this.#handlers = new Handlers(core);
    const caller = (this.#caller = new Caller(core, limits, this.#link, this.#handlers));
    this.#waitlist = new Waitlist(core, limits, this.#handlers, (def, reason) => void caller.drop(def, reason));
    this.#mirror = new Mirror(core, limits);
    this.world = World.around(core);
    this.#motion = new Motion(this.world, limits, this.#link, this.#mirror);
    this.#frames = new FrameReader(core, this.#mirror, this.#motion);
    this.#onStatus = new Listeners('onStatus', core.reporter);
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
    this.#link.send(this.#hello);
  }

  /** The id of this client's connection, as in `node.owner.id`; 0 until it is connected. */
  get identity(): number {
    return this.#core.identity;
  }

  get status(): ClientStatus {
    return this.#status;
  }

  /** Why the session ended, once it has. */
  get closeReason(): ReplicationError | undefined {
    return this.#closeReason;
  }

  get stats(): ClientStats {
    return { ...this.#link.stats, ...this.#motion.stats, waitingCalls: this.#waitlist.size };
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

  onDroppedCall(listener: (call: DroppedCall) => unknown): Stop {
    return this.#handlers.dropped.add(listener);
  }

  handle<C, Args>(rpc: Rpc<C, Args>, handler: (entity: Entity<C>, args: CopiedValues<Args>) => unknown): Stop;
  handle<Args>(
    message: Message<Args, unknown, 'client' | 'both'>,
    handler: (args: CopiedValues<Args>) => unknown,
  ): Stop;
  handle(call: unknown, handler: unknown): Stop {
    return this.#handlers.add(call, handler);
  }

  send<Args, Returns>(
    message: Message<Args, Returns, 'server' | 'both'>,
    args: NoInfer<InputValues<Args>>,
  ): CallResult<Returns> {
    const def = messageTo(this.#core, message, 'server', 'client.send');
    return this.#caller.send(def, 0, acceptArguments(this.#core, def, args ?? {})) as never;
  }

  close(): void {
    this.#end(new ReplicationError('DISCONNECTION', 'The client closed the connection.'));
  }

  /** For hosts: a packet has arrived. It must not change until the next `update`, which applies it. */
  receive(bytes: Uint8Array, nowMs: number): void {
    if (this.#isEnding) return;
    try {
      if (this.#link.receive(bytes, nowMs)) return;
      const { inboxBytes } = this.#limits;
      if (bytes.length > inboxBytes) throw tooLarge(inboxBytes);
      if (this.#inbox.length > 0 && this.#inboxBytes + bytes.length > inboxBytes) {
        const cause = `More than limits.inboxBytes, ${inboxBytes}, wait for update()`;
        throw new ReplicationError('STALLED', `${cause}. Call it every frame.`);
      }
      this.#inboxBytes += bytes.length + PACKET_OVERHEAD;
      this.#arrivals[this.#inbox.length] = nowMs;
      this.#inbox.push(bytes);
    } catch (error) {
      this.closed(asSessionError(error));
      this.#hangUp();
    }
  }

  /** For hosts: the transport has closed. The session ends in `update`, after what arrived before. */
  closed(reason?: ReplicationError): void {
    if (this.#isEnding) return;
    const wasIn = this.#status === 'connected' || this.#inbox.length > 0;
    this.#inbox.push(
      reason ??
        (wasIn
          ? new ReplicationError('DISCONNECTION', 'The connection to the server was lost.')
          : new ReplicationError('CONNECTION_FAILURE', 'The server closed the connection without an answer.')),
    );
  }

  get #isEnding(): boolean {
    return this.#closeReason !== undefined || this.#inbox.at(-1) instanceof ReplicationError;
  }

  /** Applies the frames that have arrived. Every callback runs inside it. `connect` calls it, unless it is `manual`. */
  update(nowMs: number = this.#clock?.() ?? this.#nowMs): void {
    if (!Number.isFinite(nowMs)) throw badArgument(`client.update takes the time in ms, but got ${show(nowMs)}.`);
    if (this.#updating || this.#closeReason) return;
    this.#updating = true;
    this.#nowMs = nowMs;
    try {
      this.#motion.begin(nowMs, this.#clock?.());
      if (this.#waitlist.size > 0) this.#waitlist.run(NO_IDS, () => false);
      for (let i = 0; i < this.#inbox.length && !this.#closeReason; i++) this.#apply(this.#inbox[i], this.#arrivals[i]);
      this.#inbox.length = this.#inboxBytes = 0;
      if (this.#status === 'connected') this.#motion.update();
      if (!this.#closeReason) this.#keepAlive(nowMs);
    } catch (error) {
      this.#end(asSessionError(error));
    } finally {
      this.#updating = this.#core.decoding = false;
    }
  }

  #apply(item: Uint8Array | ReplicationError, arrivedMs: number): void {
    if (item instanceof ReplicationError) throw item;
    const input = this.#frames.input.load(item);
    const kind = input.get(8);
    if (kind === CLOSE) throw readClose(input);
    const isFirst = this.#status === 'connecting';
    if (kind === MISMATCH && isFirst) throw readMismatch(input, this.#core.protocol.manifest);
    if ((kind & FRAME) === 0) throw malformed('it is of no known kind');
    const { calls, gone } = this.#frames.read(kind);
    this.#motion.heard(arrivedMs);
    this.#mirror.commit(gone, (isLeaving) => {
      for (const call of calls) {
        if ('args' in call) this.#waitlist.add(call, isFirst);
        else this.#caller.settle(call);
      }
      this.#waitlist.run(gone, isLeaving);
    });
    if (isFirst && !this.#closeReason) this.#onStatus.emit((this.#status = 'connected'));
  }

  #keepAlive(nowMs: number): void {
    const { silenceMs } = this.#limits;
    const connected = this.#status === 'connected';
    if (this.#link.advance(nowMs, !connected) >= silenceMs) {
      throw connected
        ? new ReplicationError('TIMEOUT', `Nothing was heard from the server for ${silenceMs} ms.`)
        : new ReplicationError('CONNECTION_FAILURE', `No server answered within ${silenceMs} ms.`);
    }
    // The pong is timed by the host, whose clock need not be the game loop's.
    if (connected) this.#link.ping(this.#clock?.() ?? nowMs);
    this.#caller.expire(nowMs);
  }

  #end(reason: ReplicationError): void {
    if (this.#closeReason) return;
    this.#closeReason = reason;
    this.#core.decoding = false;
    this.#inbox = [];
    this.#caller.end(reason);
    this.#status = 'closed';
    this.#hangUp();
    this.#onStatus.emit('closed');
    this.#onClose.emit(reason);
  }

  #hangUp(): void {
    try {
      this.#link.transport.close();
    } catch {
      // A transport that is already broken needs no goodbye.
    }
  }
}

/** @internal */
export function tooLarge(inboxBytes: number): ReplicationError {
  const cause = `The server sent a packet past limits.inboxBytes, ${inboxBytes}`;
  return new ReplicationError('FLOODED', `${cause}. Raise it, or show this client less.`);
}

/** Roughly what holding a packet costs beyond its bytes, so that tiny ones count too. */
const PACKET_OVERHEAD = 128;

function helloFor(core: Core, { token, join = {} }: ClientOptions): Uint8Array {
  if (token !== undefined && typeof token !== 'string')
    throw badArgument(`A token must be a string, but is ${show(token)}.`);
  try {
    return helloPacket(core.protocol, { token, join: core.protocol.join.accept(join, core) });
  } catch (error) {
    throw placed(error, 'join');
  }
}
