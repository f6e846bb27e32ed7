/** The rooms of one host: making them, finding one for a client, and ending them all. */
import { now } from '../browser/drive.js';
import { checkKeys } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import { type Pass, refused } from '../server/door.js';
import type { RoomDef } from '../server/room.js';
import type { CreateOptions, RoomInfo, Rooms, SeatOptions } from '../server/rooms.js';
import { isSessionError } from '../wire/packets.js';
import { Directory, type Entry } from './directory.js';
import type { Fleet } from './fleet.js';
import type { AllLimits } from './host-limits.js';
import { Instance, type Surroundings } from './instance.js';
import type { Monitor } from './monitor.js';
import { keyOf, type Kind, type Plan } from './plan.js';
import { Scheduler } from './scheduler.js';
import { acceptSeat } from './seats.js';
import { within } from './time.js';
import { noRoom, type Wish } from './wish.js';

/** A client that has been authenticated. */
export interface Guest {
  readonly auth: unknown;
  isWaiting(): boolean;
  enter(room: Instance, pass: Pass): void;
}

/** Stands between a host and its rooms, so that `replicore dev` can carry them over from another. */
export interface Supervisor {
  /** Runs before the host starts, and may open permanent rooms for it. */
  prepare(matchmaker: Matchmaker): Promise<void>;
  defOf(room: Instance): RoomDef;
}

export const shuttingDown = (): ReplicationError => new ReplicationError('SHUTDOWN', 'The server is shutting down.');

export class Matchmaker implements Surroundings {
  readonly scheduler = new Scheduler();
  readonly directory = new Directory<Instance>();
  /** By kind. One that has stopped stays here. */
  readonly permanent = new Map<string, Instance>();
  state: 'starting' | 'ok' | 'draining' | 'closed' = 'starting';
  fleet: Fleet | undefined = undefined;
  /** Rooms that have ended and whose last callbacks still run, and the count of all that are not yet disposed of. */
  private readonly ending = new Set<Instance>();
  private count = 0;

  readonly rooms: Rooms = {
    create: (room, options) => this.create(room, options as CreateOptions) as never,
    reserve: (id, options) => this.reserve(id, options),
    list: (room) => new Promise((resolve) => resolve(this.list(room) as never)),
  };

  constructor(
    readonly kinds: ReadonlyMap<string, Kind>,
    readonly limits: AllLimits,
    readonly monitor: Monitor,
    private readonly supervisor?: Supervisor,
  ) {}

  defOf(room: Instance): RoomDef {
    return this.supervisor?.defOf(room) ?? room.def;
  }

  async start(): Promise<void> {
    if (this.supervisor) await this.supervisor.prepare(this);
    for (const kind of this.kinds.values()) {
      if (!kind.def.permanent || this.permanent.has(kind.name)) continue;
      await this.openPermanent(kind, this.fleet && (await this.fleet.idOfWorld(kind.name)));
    }
    this.state = 'ok';
    await this.fleet?.renew();
  }

  /** Resolves when it takes players. If the others take over from it before that, its successor is waited for. */
  private async openPermanent(kind: Kind, sharedId: string | undefined, after?: Promise<void>): Promise<void> {
    const room = this.open(kind, { options: kind.def.acceptOptions(), sharedId, after });
    this.permanent.set(kind.name, room);
    await room.ready.catch(async (error: unknown) => {
      const successor = this.permanent.get(kind.name)!;
      if (successor === room) throw error;
      await successor.ready;
    });
  }

  get isFull(): boolean {
    return this.count >= this.limits.rooms;
  }

  /** Whether this is a shared world whose players had better go to another server now. */
  isAbsent({ name }: Kind): boolean {
    const room = this.fleet && this.permanent.get(name);
    return room !== undefined && (room.state !== 'running' || !room.share!.isTaking);
  }

  /** Those of the whole cluster, oldest first. */
  entries(): Iterable<Entry> {
    return this.fleet?.merged(this.directory.all()) ?? this.directory.all();
  }

  open(kind: Kind, plan: Plan): Instance {
    if (this.state === 'draining' || this.state === 'closed') throw shuttingDown();
    // A shared world's successor takes the place of a room that is still counted.
    if (this.isFull && plan.sharedId === undefined)
      throw new ReplicationError(
        'LIMIT_EXCEEDED',
        `The server has as many rooms as limits.rooms, ${this.limits.rooms}.`,
      );
    const room = new Instance(kind, plan, this);
    this.count++;
    this.directory.add(room);
    if (!kind.def.permanent) void this.fleet?.announce(room);
    return room;
  }

  ended(room: Instance): void {
    this.directory.remove(room);
    this.ending.add(room);
    void room.disposed.then(() => {
      this.ending.delete(room);
      this.count--;
    });
    if (room.share?.member.state !== 'expelled' || this.state === 'draining' || this.state === 'closed') return;
    this.openPermanent(this.kinds.get(room.kind)!, room.id, room.disposed).catch((error: unknown) => {
      if (error instanceof ReplicationError && this.state === 'ok') this.monitor.report(error, room.id);
      else if (this.state === 'ok') this.monitor.failed(`the setup of ${room.kind}`, error);
    });
  }

  private kindOf(given: unknown, place: string): Kind {
    const kinds = [...this.kinds.values()].filter(({ name, def }) => given === name || given === def);
    if (kinds.length === 1) return kinds[0];
    const cause =
      kinds.length > 1 ? 'a room that is served under several names' : `${show(given)}, which is not served`;
    throw badArgument(`${place} got ${cause}. Use one of: ${[...this.kinds.keys()].join(', ')}.`);
  }

  private async create(given: unknown, options: CreateOptions = {}): Promise<RoomInfo> {
    const kind = this.kindOf(given, 'rooms.create');
    checkKeys(options, ['options', 'locked', 'private'], 'rooms.create', 'BAD_ARGUMENT');
    const wrong = (['locked', 'private'] as const).find((key) => typeof (options[key] ?? false) !== 'boolean');
    if (wrong) throw badArgument(`rooms.create: ${wrong} must be true or false, but is ${show(options[wrong])}.`);
    if (kind.def.permanent)
      throw badArgument(`rooms.create got ${kind.name}, which is permanent, so there is only one.`);
    const room = this.open(kind, { ...options, options: kind.def.acceptOptions(options.options) });
    await room.ready;
    await this.fleet?.announce(room);
    return room.info;
  }

  private async reserve(id: string, options: SeatOptions = {}): Promise<string> {
    const isElsewhere = this.fleet && typeof id === 'string' && !this.directory.byId(id);
    return (isElsewhere && (await this.fleet!.reserve(id, acceptSeat(options)))) || this.reserveHere(id, options);
  }

  reserveHere(id: string, options: SeatOptions): string {
    const room = this.directory.byId(id);
    if (!room) throw new ReplicationError('NOT_FOUND', `There is no room with the id ${show(id)}. It may have ended.`);
    if (this.state === 'draining') throw shuttingDown();
    const seat = room.seats.reserve(options, room.players, now());
    room.markUsed();
    return seat;
  }

  private list(given: unknown): RoomInfo[] {
    const name = given === undefined ? undefined : this.kindOf(given, 'rooms.list').name;
    const rooms = [...this.entries()].filter(({ kind, isListed }) => isListed && kind === (name ?? kind));
    return rooms.map(({ info }) => info);
  }

  /** Puts a guest in a room, or throws the refusal. Nothing is awaited between the last check and its entry. */
  async place(wish: Wish, guest: Guest): Promise<void> {
    while (guest.isWaiting()) {
      if (this.state !== 'ok' && (this.state !== 'draining' || wish.seat === undefined)) throw shuttingDown();
      const found = wish.room ?? this.match(wish);
      const room = found ?? this.openFor(wish);
      if (room.state === 'starting') {
        // It holds a seat meanwhile, so that a crowd which arrives during a setup is split as it would be after.
        const seats = wish.seat === undefined && !room.door.isFull(room.players) ? 1 : 0;
        room.door.held += seats;
        try {
          await room.ready;
        } catch (error) {
          throw isMeant(error) ? error : refused('it could not set the room up');
        } finally {
          room.door.held -= seats;
        }
        // The setup may have locked the room, or given its seats away.
        if (!guest.isWaiting() || (found && !wish.room && !room.isOpen)) continue;
      }
      if (room.state === 'ended') throw noRoom(room.id);
      const seat = wish.seat === undefined ? undefined : takeSeat(room, wish.seat);
      const pass = { auth: guest.auth, seat, isInvited: !found || seat !== undefined };
      const refusal = room.door.refusal(room.players, pass);
      if (refusal) throw refusal;
      return guest.enter(room, pass);
    }
  }

  private match({ kind, options, create }: Wish): Instance | undefined {
    const only = this.permanent.get(kind.name);
    if (!only) return create ? undefined : this.directory.match(keyOf(kind, options));
    if (only.state === 'ended') throw new ReplicationError('SHUTDOWN', `The room ${kind.name} has stopped.`);
    if (create) throw refused(`${kind.name} is permanent, so there is only one`);
    if (only.isPrivate) throw refused('the room is private. Give connect its id');
    return only;
  }

  private openFor({ kind, options, create }: Wish): Instance {
    if (create && !kind.def.clientsCreate) throw refused(`clients may not create rooms of ${kind.name}`);
    if (create === false || !kind.def.clientsCreate) throw refused(`no room of ${kind.name} is open to this client`);
    // A room that is still saving must not be loaded by its successor.
    const key = keyOf(kind, options);
    const after = Promise.all([...this.ending].filter((room) => room.key === key).map(({ disposed }) => disposed));
    let room: Instance;
    try {
      room = this.open(kind, { options, after });
    } catch {
      throw refused(`it has as many rooms as limits.rooms, ${this.limits.rooms}`);
    }
    room.ready.catch((error: unknown) => void (isMeant(error) || room.failed(`the setup of ${kind.name}`, error)));
    return room;
  }

  /** Takes no more clients, but for those with a seat or a session to resume. */
  drain(leftMs: number): void {
    if (this.state !== 'ok') return;
    this.state = 'draining';
    void this.fleet?.renew();
    for (const room of [...this.directory.all()]) room.drain(leftMs);
  }

  async close(): Promise<void> {
    this.state = 'closed';
    void this.fleet?.renew();
    await Promise.all([...this.directory.all()].map((room) => this.stop(room)));
    await Promise.all([...this.ending].map(({ disposed }) => disposed));
    await this.fleet?.close();
  }

  private async stop(room: Instance): Promise<void> {
    const { share, disposed } = room;
    if (share) {
      share.drain();
      if (!(await within(this.limits.disposeMs, disposed))) share.abandon();
    }
    room.stop();
  }
}

/** Whether what a setup threw is a reason for the client, rather than a fault. */
function isMeant(error: unknown): error is ReplicationError {
  return isSessionError(error) && (error.code === 'CONNECTION_FAILURE' || error.code === 'SHUTDOWN');
}

function takeSeat(room: Instance, secret: string): Json {
  const seat = room.seats.take(secret, now());
  if (!seat) throw refused('the seat is unknown, taken already or expired');
  return seat.data;
}
