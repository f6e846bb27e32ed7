/** One room from its setup to its disposal. No fault in it gets past this class. */
import { randomBytes } from 'node:crypto';
import { now } from '../browser/drive.js';
import { ReplicationError } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import type { Stop } from '../schema/handles.js';
import { Door, type Pass } from '../server/door.js';
import type { Room, RoomDef } from '../server/room.js';
import type { RoomInfo, Rooms } from '../server/rooms.js';
import { Server } from '../server/server.js';
import { gather } from './direct-writer.js';
import type { Entry } from './directory.js';
import type { Fleet } from './fleet.js';
import type { AllLimits } from './host-limits.js';
import type { Monitor } from './monitor.js';
import { keyOf, type Kind, type Plan } from './plan.js';
import type { Scheduler } from './scheduler.js';
import { SEAT_MS, Seats } from './seats.js';
import { Share } from './share.js';
import type { ClientSocket } from './socket.js';
import { within } from './time.js';

/** What the rooms of one host share. */
export interface Surroundings {
  readonly rooms: Rooms;
  readonly limits: AllLimits;
  readonly scheduler: Scheduler;
  readonly monitor: Monitor;
  readonly fleet: Fleet | undefined;
  /** What a room's server is made from. */
  defOf(room: Instance): RoomDef;
  ended(room: Instance): void;
}

/** A private room is as secret as its id. */
const ID_BYTES = 12;

export class Instance implements Entry {
  readonly id: string;
  readonly bornMs = Date.now();
  readonly kind: string;
  readonly key: string;
  readonly def: RoomDef;
  readonly door: Door;
  readonly seats: Seats;
  /** Rejects with what the setup threw. */
  readonly ready: Promise<void>;
  /** Resolves when its last callback has finished. */
  readonly disposed: Promise<void>;
  state: 'starting' | 'running' | 'ended' = 'starting';
  share: Share | undefined = undefined;
  server: Server | undefined = undefined;
  private readonly sockets = new Set<ClientSocket>();
  /** If it is still empty then, it stops. Until its first client or seat, it waits as long as a seat would. */
  private emptyUntilMs = Infinity;
  private stopTicking: Stop | undefined = undefined;
  private markEnded!: () => void;

  constructor(
    kind: Kind,
    private readonly plan: Plan,
    private readonly around: Surroundings,
  ) {
    this.id = plan.sharedId ?? plan.id ?? randomBytes(ID_BYTES).toString('base64url');
    ({ name: this.kind, def: this.def } = kind);
    this.key = keyOf(kind, plan.options);
    this.door = new Door(this.id, kind.def.capacity);
    this.door.locked = plan.locked ?? false;
    this.seats = new Seats(this.door, plan.sharedId && around.fleet!.id);
    const ended = new Promise<void>((resolve) => (this.markEnded = resolve));
    this.disposed = ended.then(() => this.finish());
    this.ready = this.start(ended);
  }

  get players(): number {
    return this.server?.connections.length ?? 0;
  }

  get isEmpty(): boolean {
    return this.players + this.door.held === 0;
  }

  get isPrivate(): boolean {
    return this.server?.private ?? this.plan.private ?? false;
  }

  get isOpen(): boolean {
    return this.state !== 'ended' && !this.isPrivate && !this.door.locked && !this.door.isFull(this.players);
  }

  get isListed(): boolean {
    return this.state === 'running' && !this.isPrivate;
  }

  get info(): RoomInfo {
    const { id, kind: room, players, door, def } = this;
    const capacity = def.capacity === Infinity ? null : def.capacity;
    const [options, metadata] = [this.plan.options as Json, this.server?.metadata ?? null];
    return { id, room, options, metadata, players, reserved: door.held, capacity, locked: door.locked };
  }

  private async start(ended: Promise<void>): Promise<void> {
    const { def, door, plan, around } = this;
    // Also leaves the tick of a room that asked for this one.
    await plan.after;
    try {
      this.checkNotEnded();
      const hosting = { door, rooms: around.rooms, adopt: (made: Server) => this.adopt(made) };
      const server = new Server(around.defOf(this) as unknown as Room, {
        limits: around.limits.session,
        options: plan.options,
        hosting,
      });
      const { setupMs } = around.limits;
      if (server.ready && !(await within(def.permanent ? Infinity : setupMs, Promise.race([server.ready, ended]))))
        throw new ReplicationError('TIMEOUT', `The setup of ${this.kind} took longer than limits.setupMs, ${setupMs}.`);
      if (!server.stopped) server.start();
      this.checkNotEnded();
      if (plan.sharedId !== undefined) await Promise.race([this.join(server), ended]);
      this.checkNotEnded();
    } catch (error) {
      this.stop();
      throw error;
    }
    this.state = 'running';
    this.emptyUntilMs = now() + Math.max(SEAT_MS, def.emptyMs);
    if (!this.isEmpty) this.markUsed();
    if (!this.share) this.stopTicking = around.scheduler.add(def.protocol.tickRate, this.step);
  }

  private join(server: Server): Promise<void> {
    const share = (this.share = new Share(server, this.around.fleet!.join(server, this.kind), {
      sockets: this.sockets,
      ticked: (ms) => {
        this.around.monitor.counters?.ticked(this.kind, ms);
        this.seats.expire(now());
      },
      stop: () => this.stop(),
      fail: (error) => this.fail(error),
    }));
    this.stopTicking = () => share.stop();
    return share.ready;
  }

  private checkNotEnded(): void {
    if (this.state === 'ended') throw new ReplicationError('SHUTDOWN', 'The room was stopped while it was starting.');
  }

  private adopt(server: Server): void {
    const { monitor } = this.around;
    const { counters } = monitor;
    this.server = server;
    server.private = this.plan.private ?? false;
    server.onDispose(() => this.end());
    server.onError((error) => {
      const isTaken = server.world.core.reporter.listeners.all.length > 1;
      if (isTaken) counters?.failed(error.code);
      else monitor.report(error, this.id);
    });
    monitor.onServer?.(server);
    if (!counters) return;
    server.onJoin(() => counters.joined(this.kind));
    server.onLeave((_, { code }) => counters.left(this.kind, code));
  }

  /** From now on, it lasts only `emptyMs` with nobody in it. */
  markUsed(): void {
    this.emptyUntilMs = Infinity;
  }

  private readonly step = (): void => {
    const nowMs = now();
    try {
      gather(this.server!, nowMs);
    } catch (error) {
      this.fail(error);
    }
    this.around.monitor.counters?.ticked(this.kind, now() - nowMs);
    this.seats.expire(nowMs);
    if (this.def.permanent) return;
    if (!this.isEmpty) return this.markUsed();
    if (this.emptyUntilMs === Infinity) this.emptyUntilMs = nowMs + this.def.emptyMs;
    if (nowMs >= this.emptyUntilMs) this.stop('The room was empty.');
  };

  /** Hands the socket to the room's server, with the packets that it has sent so far. */
  enter(socket: ClientSocket, packets: readonly Uint8Array[], pass: Pass | undefined): void {
    const { endpoint, connection } = this.server!.acceptConnection(socket);
    const receive = (bytes: Uint8Array, nowMs: number): void => {
      try {
        endpoint.receive(bytes, nowMs);
      } catch (error) {
        this.fail(error);
      }
    };
    const closed = (): void => {
      this.sockets.delete(socket);
      this.guarded(() => endpoint.closed());
    };
    connection.pass = pass;
    this.sockets.add(socket);
    socket.handTo({ receive, closed, fail: (error) => this.guarded(() => endpoint.closed(error)) }, true);
    if (pass) this.markUsed();
    for (const bytes of packets) receive(bytes, now());
  }

  /** Reports what one of this room's callbacks threw outside its server. */
  failed(what: string, error: unknown): void {
    (this.server?.world.core.reporter ?? this.around.monitor).failed(what, error);
  }

  drain(leftMs: number): void {
    if (this.share) this.share.drain();
    else if (this.state === 'running') this.server!.draining.emit(leftMs);
  }

  stop(reason?: string): void {
    this.guarded(() => this.server?.stop(reason));
    this.end();
  }

  private guarded(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.fail(error);
    }
  }

  /** The game's own errors never get this far. After one of the engine's, the world cannot be trusted. */
  private fail(cause: unknown): void {
    const error = new ReplicationError('SYSTEM_FAILURE', 'The room stopped after an internal fault.', { cause });
    try {
      this.share?.abandon();
      this.server!.fail(cause);
    } catch {
      // The world is too broken for goodbyes, and the first fault has been reported.
    }
    for (const socket of this.sockets) socket.refuse(error);
    this.end();
  }

  private end(): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.stopTicking?.();
    this.around.ended(this);
    this.markEnded();
  }

  private async finish(): Promise<void> {
    const { server, around } = this;
    const { disposeMs } = around.limits;
    if (!server || server.unfinished.size === 0 || (await within(disposeMs, Promise.all(server.unfinished)))) return;
    const cause = `An onLeave or onDispose callback of ${this.kind} took longer than limits.disposeMs, ${disposeMs}`;
    server.world.core.reporter.report(new ReplicationError('TIMEOUT', `${cause}. It is no longer waited for.`));
  }
}
