/** A host as the inspector's features see it. */
import type { ProtocolDef } from '../assets/protocol.js';
import type { Member } from '../cluster/member.js';
import { ReplicationError, show } from '../errors.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { RoomInfo } from '../server/rooms.js';
import type { Server } from '../server/server.js';
import type { World } from '../world/world.js';

export interface InspectedRoom {
  readonly id: string;
  readonly kind: string;
  readonly bornMs: number;
  readonly info: RoomInfo;
  readonly server: Server;
  /** Set for a world that a cluster shares. */
  readonly member: Member | undefined;
}

export class Inspected {
  /** Worlds that are no room's, by a name that the page can show them under. */
  readonly worlds = new Map<string, () => World | undefined>();
  private readonly serverListeners: ((server: Server) => void)[] = [];
  private readonly closeListeners: (() => unknown)[] = [];

  /**
   * @param root The project's folder, as an absolute path.
   * @param protocols By kind of room.
   * @param rooms Those that are running.
   */
  constructor(
    readonly root: string,
    readonly protocols: ReadonlyMap<string, ProtocolDef>,
    readonly rooms: () => InspectedRoom[],
  ) {}

  room(id: unknown): InspectedRoom {
    const room = this.rooms().find((one) => one.id === id);
    if (room) return room;
    throw new ReplicationError('NOT_FOUND', `There is no room ${show(id)}. It may have ended.`);
  }

  connection(room: unknown, id: unknown): ConnectionImpl {
    const connection = this.room(room).server.workings.sessions.joined.find((one) => one.id === id);
    if (connection) return connection;
    throw new ReplicationError('NOT_FOUND', `The room has no connection ${show(id)}. It may have left.`);
  }

  /** @param name A room's id, or a key of `worlds`. */
  world(name: unknown): World {
    const other = this.worlds.get(name as string);
    const world = other ? other() : this.room(name).server.world;
    if (world) return world;
    throw new ReplicationError('NOT_FOUND', `The world ${show(name)} is not open.`);
  }

  /** Runs for each room's server, before its setup. */
  onServer(listener: (server: Server) => void): void {
    this.serverListeners.push(listener);
  }

  onClose(listener: () => unknown): void {
    this.closeListeners.push(listener);
  }

  adopt(server: Server): void {
    for (const listener of this.serverListeners) listener(server);
  }

  async close(): Promise<void> {
    await Promise.all(this.closeListeners.splice(0).map((listener) => listener()));
  }
}
