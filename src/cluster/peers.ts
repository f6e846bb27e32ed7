/** Players whose sockets are on other servers. Each has a stand-in here, which game code takes for its connection. */
import { ReplicationError } from '../errors.js';
import { ticksIn } from '../motion/inputs.js';
import type { Peer } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import { dismiss } from '../server/leaving.js';
import type { Workings } from '../server/workings.js';
import { setOwner } from '../world/node.js';
import type { Channels } from './channels.js';
import type { Profile } from './ledger.js';
import type { Roster } from './roster.js';

/** How long news of a player is kept, for the hierarchies that were on their way when it came. */
const REMEMBERED_MS = 60_000;

interface Remote {
  readonly connection: ConnectionImpl;
  /** 0 until its profile has come. */
  home: number;
  /** Whether `home` is from news of a move, which a profile that was on its way must not undo. */
  hasMoved: boolean;
  usedTick: number;
  /** Since when its home has been dead. */
  orphanTick: number | undefined;
}

export class Peers {
  /** The stand-ins that own something that this server has authority over. */
  controllers: readonly ConnectionImpl[] = [];
  private readonly local = new Map<number, ConnectionImpl>();
  private readonly remote = new Map<number, Remote>();
  private readonly reported = new WeakSet<ConnectionImpl>();
  private readonly tellLeft: (to: number, id: number) => void;
  private readonly tellMoved: (to: number, id: number) => void;

  /** @param equip Has a stand-in pass on what is asked of it. */
  constructor(
    private readonly server: Workings,
    private readonly roster: Roster,
    channels: Channels,
    private readonly equip: (standIn: ConnectionImpl) => void,
  ) {
    const { sessions } = server;
    this.tellLeft = channels.define('left', (id) => this.markGone(this.remoteOf(id)));
    this.tellMoved = channels.define('moved', (id, home) => {
      // A server that died as it handed a session over can leave it on two. The one without the client gives way.
      const connection = this.local.get(id);
      if (connection && !connection.dropped) return;
      if (connection) this.moveOut(connection, home);
      Object.assign(this.remoteOf(id), { home, hasMoved: true });
    });
    sessions.onSeat = (connection) => this.local.set(connection.id, connection);
    sessions.onLeave.add(({ id }) => {
      this.local.delete(id);
      this.markGone(this.remoteOf(id));
      this.tellAll(this.tellLeft, id);
    });
  }

  tellAll<T>(tell: (to: number, body: T) => void, body: T): void {
    for (const member of this.roster.inState('live', 'draining')) if (member !== this.roster.self) tell(member, body);
  }

  localOf(id: number): ConnectionImpl | undefined {
    return this.local.get(id);
  }

  of(id: number): ConnectionImpl {
    return this.local.get(id) ?? this.remoteOf(id).connection;
  }

  homeOf({ id }: Peer): number {
    return this.local.has(id) ? this.roster.self : this.remoteOf(id).home;
  }

  private remoteOf(id: number): Remote {
    let remote = this.remote.get(id);
    if (!remote) {
      const connection = this.server.sessions.standIn(id);
      this.equip(connection);
      this.remote.set(id, (remote = { connection, home: 0, hasMoved: false, usedTick: 0, orphanTick: undefined }));
    }
    remote.usedTick = this.server.core.tick;
    return remote;
  }

  describe(peer: Peer): Profile & { readonly inputTick: number } {
    const connection = this.of(peer.id);
    const { id, controls } = connection;
    return { id, home: this.homeOf(peer), json: this.jsonOf(connection), inputTick: controls.buffer?.usedTick ?? 0 };
  }

  private jsonOf(connection: ConnectionImpl): string {
    const { id, auth, join, seat } = connection;
    try {
      return JSON.stringify({ auth, join, seat });
    } catch (cause) {
      const message = `The auth of connection ${id} is no JSON, so other servers do not get it. Make it plain data.`;
      if (!this.reported.has(connection))
        this.server.core.reporter.report(new ReplicationError('BAD_VALUE', message, { cause }));
      this.reported.add(connection);
      return JSON.stringify({ join, seat });
    }
  }

  learn({ id, home, json }: Profile): ConnectionImpl {
    if (this.local.has(id)) return this.local.get(id)!;
    const remote = this.remoteOf(id);
    if (remote.connection.join === undefined) applyProfile(remote.connection, json);
    if (!remote.hasMoved) remote.home = home;
    return remote.connection;
  }

  /** A player's session is this server's from now on. */
  moveIn(connection: ConnectionImpl): void {
    const { id } = connection;
    this.reown(this.remote.get(id)?.connection, connection);
    this.remote.delete(id);
    this.tellAll(this.tellMoved, id);
  }

  moveOut(connection: ConnectionImpl, home: number): void {
    const { json } = this.describe(connection);
    this.server.sessions.letGo(connection);
    this.local.delete(connection.id);
    this.reown(connection, this.learn({ id: connection.id, home, json }));
  }

  private reown(from: Peer | undefined, to: Peer): void {
    for (const root of [...((from && this.server.core.owned.get(from)) ?? [])]) setOwner(root, to);
  }

  private markGone({ connection }: Remote): void {
    connection.state = 'left';
    connection.closeReason = new ReplicationError('DISCONNECTION', 'The player has left.');
    dismiss(this.server.core, connection);
  }

  dismissIfGone(id: number): void {
    const connection = this.remote.get(id)?.connection;
    if (connection?.state === 'left') dismiss(this.server.core, connection);
  }

  /** Call at the start of a tick, after handovers. */
  review(): void {
    const { core, room } = this.server;
    const { tick, owned } = core;
    const controllers: ConnectionImpl[] = [];
    for (const [id, remote] of this.remote) {
      const { connection, home } = remote;
      let isOwner = false;
      for (const root of owned.get(connection) ?? []) if ((isOwner = !root.isProxy)) break;
      if (owned.has(connection)) remote.usedTick = tick;
      else if (tick - remote.usedTick > ticksIn(REMEMBERED_MS, core)) this.remote.delete(id);
      const isOrphan = home !== 0 && (this.roster.isSilenced(home) || !this.roster.known.has(home));
      remote.orphanTick = isOrphan ? (remote.orphanTick ?? tick) : undefined;
      // The second is for the news that it has come back on another server.
      if (isOwner && tick - (remote.orphanTick ?? tick) > ticksIn(room.reconnectMs + 1000, core)) this.markGone(remote);
      else if (isOwner) controllers.push(connection);
    }
    this.controllers = controllers;
  }
}

export function applyProfile(connection: ConnectionImpl, json: string): void {
  const { auth, join, seat } = JSON.parse(json) as { auth: unknown; join: unknown; seat: never };
  Object.assign(connection, { auth, join: join ?? {}, pass: { auth, seat, isInvited: false } });
}
