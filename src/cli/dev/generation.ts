/** The game as one version of its code runs it: a host of its own, which can take over every room of the one before. */
import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { now } from '../../browser/drive.js';
import { messageOf, ReplicationError } from '../../errors.js';
import type { Instance } from '../../node/instance.js';
import type { Matchmaker, Supervisor } from '../../node/matchmaker.js';
import type { ServeOptions } from '../../node/serve-options.js';
import { type Host, serveUnder } from '../../node/serve.js';
import type { RoomDef } from '../../server/room.js';
import type { Server } from '../../server/server.js';
import { carry, type Stage } from './carry.js';
import type { Code } from './code.js';
import { Ledger } from './ledger.js';

/** Only a session that can be resumed outlives its room, so each can be, for at least as long as a page takes to load. */
const LEAST_RECONNECT_MS = 10_000;

export interface Outcome {
  readonly rooms: number;
  readonly players: number;
  /** Whether a client can go on with the world that it holds. */
  readonly isSeamless: boolean;
}

/** A room that is to replace another. */
interface Heir {
  readonly from: Stage;
  readonly room: Instance;
  /** What its callbacks have thrown. */
  readonly errors: ReplicationError[];
  markSetUp(): void;
  stopListening?(): void;
}

function noPlaceFor({ kind }: Instance, why: string): ReplicationError {
  const fix = 'Undo the change, or type r and Enter for a new world';
  return new ReplicationError('BAD_DEFINITION', `A room of the kind ${kind} is running, but ${why}. ${fix}.`);
}

export class Generation implements Supervisor {
  /** It never listens: the server that does passes its upgrades on. */
  private readonly http = createServer();
  private readonly streams = new Set<Duplex>();
  private isClosed = false;
  host: Host | undefined = undefined;
  private matchmaker!: Matchmaker;
  private readonly stages = new WeakMap<Instance, Stage>();
  /** By id, until they have taken over. */
  private readonly heirs = new Map<string, Heir>();
  private letHeirsRun!: () => void;
  private readonly takenOver = new Promise<void>((resolve) => (this.letHeirsRun = resolve));

  constructor(
    private readonly code: Code,
    private earlier: Generation | undefined,
  ) {}

  /**
   * If it rejects, the earlier generation runs on as it was, and this one is to be closed.
   * @param onReady Runs in the very turn in which the earlier worlds were read, and must close that generation.
   */
  async start(options: ServeOptions, onReady: (outcome: Outcome) => void): Promise<void> {
    this.host = await serveUnder(this, this.code.rooms, { ...options, limits: this.code.limits, server: this.http });
    // Rooms may be made while others are being set up.
    for (let [next] = this.orphans(); next; [next] = this.orphans()) await this.setUpHeir(next);
    if (this.isClosed) return this.host.close();
    const running = [...this.heirs.values()].map(({ room }) => room.ready);
    const outcome = this.takeOver();
    this.earlier = undefined;
    onReady(outcome);
    // The next generation takes over only the rooms that run.
    await Promise.allSettled(running);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.streams.add(stream.once('close', () => this.streams.delete(stream)));
    this.http.emit('upgrade', request, stream, head);
  }

  async prepare(matchmaker: Matchmaker): Promise<void> {
    this.matchmaker = matchmaker;
    for (const from of this.orphans()) {
      if (matchmaker.kinds.get(from.room.kind)?.def.permanent) await this.setUpHeir(from);
    }
  }

  defOf(room: Instance): RoomDef {
    return Object.create(room.def, {
      reconnectMs: { value: Math.max(room.def.reconnectMs, LEAST_RECONNECT_MS) },
      setup: { value: (server: Server) => this.setUp(room, server) },
    }) as RoomDef;
  }

  private running(): Stage[] {
    const rooms = [...this.matchmaker.directory.all()].filter(({ state }) => state === 'running');
    return rooms.map((room) => this.stages.get(room)!);
  }

  private orphans(): Stage[] {
    return this.earlier?.running().filter(({ room }) => !this.heirs.has(room.id)) ?? [];
  }

  private async setUpHeir(from: Stage): Promise<void> {
    const { kinds, permanent } = this.matchmaker;
    const kind = kinds.get(from.room.kind);
    if (!kind) throw noPlaceFor(from.room, `the kinds are now ${[...kinds.keys()].join(', ')}`);
    if (permanent.has(kind.name)) throw noPlaceFor(from.room, 'that kind is now permanent, and has its one room');
    let options: object;
    try {
      options = kind.def.acceptOptions(from.server.options);
    } catch (error) {
      throw noPlaceFor(from.room, `its options no longer fit: ${messageOf(error).replace(/\.$/, '')}`);
    }
    const room = this.matchmaker.open(kind, { id: from.room.id, options });
    if (kind.def.permanent) permanent.set(kind.name, room);
    await new Promise<void>((markSetUp, reject) => {
      this.heirs.set(room.id, { from, room, errors: [], markSetUp });
      room.ready.catch(reject);
    });
  }

  private async setUp(room: Instance, server: Server): Promise<void> {
    const heir = this.heirs.get(room.id);
    const { core, sessions } = server.workings;
    const ledger = new Ledger(core, heir?.from.ledger);
    this.stages.set(room, { room, server, ledger });
    if (heir) {
      sessions.admission.nextId = heir.from.server.workings.sessions.admission.nextId;
      heir.stopListening = server.onError((error) => heir.errors.push(error));
    }
    await room.def.setup(server as never);
    // What onStart spawns belongs to the setup.
    if (!server.stopped) server.start();
    ledger.close();
    if (!heir) return;
    heir.markSetUp();
    await this.takenOver;
  }

  private takeOver(): Outcome {
    const outcome = { rooms: 0, players: 0, isSeamless: true };
    for (const { from, room, errors, stopListening } of this.heirs.values()) {
      if (from.room.state === 'ended') room.stop();
      if (room.state === 'ended') continue;
      const to = this.stages.get(room)!;
      if (errors.length > 0) throw errors[0];
      outcome.isSeamless = carry(from, to, this.code.restoreOptions) && outcome.isSeamless;
      // Code that throws in every tick is found out while there is still a game to go back to.
      to.server.step(now());
      if (errors.length > 0) throw errors[0];
      stopListening!();
      outcome.rooms++;
      outcome.players += room.players;
    }
    this.heirs.clear();
    this.letHeirsRun();
    return outcome;
  }

  /** @param arePlayersKept Whether another generation has them. Then they have not left, and their clients resume. */
  async close(arePlayersKept: boolean): Promise<void> {
    this.isClosed = true;
    // Cut without a word: a client that was told of a shutdown, even in its handshake, would not try again.
    if (arePlayersKept) for (const stream of this.streams) stream.destroy();
    for (const room of [...((this.matchmaker as Matchmaker | undefined)?.directory.all() ?? [])]) {
      const sessions = this.stages.get(room)?.server.workings.sessions;
      if (arePlayersKept) for (const connection of sessions?.joined ?? []) sessions!.letGo(connection);
      room.stop();
    }
    await this.host?.close();
    await this.code.close();
  }
}
