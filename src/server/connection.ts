/** The server's side of one client. */
import type { BitSink } from '../bits/sink.js';
import { checkNumber } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { ServerLink } from '../link/server-link.js';
import type { ConnectionStats } from '../link/transport.js';
import type { InputStats } from '../motion/reports.js';
import type { Json } from '../schema/field-types.js';
import type { CopiedValues } from '../schema/field.js';
import type { Entity, Peer } from '../schema/handles.js';
import { INSPECT } from '../schema/values/plain.js';
import { Bag } from '../world/bag.js';
import type { Core } from '../world/core.js';
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { Budget } from './budget.js';
import type { CallLog } from './call-log.js';
import { Controls } from './controls.js';
import type { Pass } from './door.js';
import type { Pacer } from './pacer.js';
import type { ServerFeed } from './feed.js';
import type { Rules } from './rules.js';
import type { Ticket } from './tickets.js';
import { type View, ViewImpl } from './view.js';

/** The server's end of one client's session. */
export interface Connection<Auth = unknown, Join = unknown> extends Peer {
  /** Never used again on this server. The client knows it as `client.identity`. */
  readonly id: number;
  /** What `authenticate` returned. */
  readonly auth: Auth;
  /** The fields of `protocol({ join })`, as the client sent them. */
  readonly join: CopiedValues<Join>;
  /** The data of the reserved seat that it came in by. */
  readonly seat: Json | undefined;
  /** Whether it has lost its transport, and keeps its place for the room's `reconnectMs`. */
  readonly dropped: boolean;
  /** The roots of the nodes that it owns. */
  readonly owned: readonly Entity[];
  /** Decides which hierarchies its client holds. Requests add up, and the `Stop` that one returns takes it back. */
  readonly view: View;
  /** Counts of its traffic and its inputs. */
  readonly stats: ConnectionStats & InputStats;
  /** Its budget: what it is sent, on average. Motion and snapshots are slowed to fit. `Infinity` unless set. */
  bytesPerSecond: number;
  /** Ends the session with DISCONNECTION and this reason, at once: what this tick would have sent is not sent. */
  kick(reason?: string): void;
}

/** @internal A call or a result, as bits [from, to) of a sink. */
export interface Encoded {
  readonly sink: BitSink;
  readonly from: number;
  readonly to: number;
  readonly isReliable: boolean;
  /** What it is called on, and the entities that its arguments refer to. */
  readonly entity: EntityImpl | undefined;
  readonly ids: readonly number[];
}

/** @internal `closed` has ended on the wire, and `left` in the game too. */
export type ConnectionState = 'greeting' | 'authenticating' | 'joining' | 'open' | 'closed' | 'left';

/** @internal */
export class ConnectionImpl {
  state: ConnectionState = 'greeting';
  /** Set once it is `closed`, and while it is dropped. */
  closeReason: ReplicationError | undefined = undefined;
  id = 0;
  auth: unknown = undefined;
  join: unknown = undefined;
  pass: Pass | undefined = undefined;
  readonly view: ViewImpl;
  readonly controls: Controls;
  /** Whether its player is in the server's own process. */
  isLocal = false;
  /** Whether it stands in for a player whose socket is on another server. */
  isRemote = false;
  /** Frames and loaded maps that it was sent. */
  frames = 0;
  loads = 0;
  largestFrameBytes = 0;
  /** How many more calls it may make at once, and the bytes of those that wait for the next tick. */
  callCredit = Infinity;
  inboundBytes = 0;
  /** How many reliable calls have come from its client. */
  reliableCalls = 0;

  /** The connection that was made for its transport: itself, or one that resumed it. Undefined while it is dropped. */
  port: ConnectionImpl | undefined = this;
  /** The connection that this one resumed. */
  heir: ConnectionImpl | undefined = undefined;
  ticket: Ticket | undefined = undefined;
  droppedUntilMs = 0;
  /** Set while it is behind, and always if it can be resumed. */
  log: CallLog | undefined = undefined;
  /** Whether it gets no frame in this tick, and whether its next must be a catch-up. */
  isPaused = false;
  isBehind = false;
  /** Since when it cannot take frames, on its link's clock. */
  blockedSinceMs: number | undefined = undefined;
  /** Whether its client wants none, and on the world's clock when it last caught up and when it next may. */
  asksForPause = false;
  caughtUpMs = -Infinity;
  pausedUntilMs = 0;
  /** The last tick that had more for it than that time passes. */
  newsTick = 0;
  budget: Budget | undefined = undefined;
  /** Set while its motion is slowed. */
  pacer: Pacer | undefined = undefined;
  /** The parts of snapshots that it was sent. */
  parts = 0;

  /** For its next frame. */
  readonly calls = new Bag<Encoded>();
  /** Those that go outside the order. */
  readonly loose = new Bag<Encoded>();
  /** The last call that was posted to it, so that none is posted twice. */
  lastCall: Encoded | undefined = undefined;
  /** Until when calls may be waiting on its client; 0 if none can be. */
  waitsUntilMs = 0;
  readonly visitors = new Set<EntityImpl>();
  readonly gone: number[] = [];
  frame: Uint8Array | undefined = undefined;

  constructor(
    readonly core: Core,
    { rules, layouts }: { rules: Rules; layouts: Layouts<ServerFeed> },
    limits: Limits,
    readonly link: ServerLink,
    private readonly onEnd: (connection: ConnectionImpl, error: ReplicationError) => void,
  ) {
    this.view = new ViewImpl(core, rules, layouts, this);
    this.controls = new Controls(core, limits, this);
  }

  get seat(): Json | undefined {
    return this.pass?.seat;
  }

  get dropped(): boolean {
    return this.port === undefined && this.state === 'open';
  }

  get owned(): readonly EntityImpl[] {
    return [...(this.core.owned.get(this) ?? [])].filter(({ alive }) => alive);
  }

  get stats(): ConnectionStats & InputStats {
    return { ...this.link.stats, ...this.controls.stats };
  }

  get bytesPerSecond(): number {
    return this.budget?.bytesPerSecond ?? Infinity;
  }

  set bytesPerSecond(given: number) {
    const rate = checkNumber(given, 1, Infinity, 'connection.bytesPerSecond');
    if (rate === Infinity) this.budget = undefined;
    else if (this.budget) this.budget.bytesPerSecond = rate;
    else this.budget = new Budget(rate, this.core.protocol.tickRate, this.link.stats.bytesSent, this.frames === 0);
  }

  kick(reason?: string): void {
    this.end(new ReplicationError('DISCONNECTION', reason === undefined ? 'Kicked by the server.' : String(reason)));
  }

  end(error: ReplicationError): void {
    this.onEnd(this, error);
  }

  toJSON(): unknown {
    return { id: this.id };
  }

  [INSPECT](): string {
    return `Connection(${this.id})`;
  }
}

/** @internal Throws unless `given` is a connection of this server. */
export function connectionIn(core: Core, given: unknown, place: string): ConnectionImpl {
  if (given instanceof ConnectionImpl && given.core === core) return given;
  const what = given instanceof ConnectionImpl ? 'one of another server' : show(given);
  throw badArgument(`${place} needs one of this server's connections, but got ${what}.`);
}
