/** What a host needs of a cluster. `replicore/cluster` provides it, so that a host without one loads none of that. */
import type { ClusterStats, Member } from '../cluster/member.js';
import type { ReplicationError } from '../errors.js';
import type { SeatOptions } from '../server/rooms.js';
import type { Server } from '../server/server.js';
import type { Entry } from './directory.js';

/** What `cluster()` returns, for `serve`. */
export interface Cluster {
  readonly '~cluster': true;
}

/** A host's part in its cluster. `room` names a permanent room, and can be left out if there is only one. */
export interface HostCluster {
  /** This server's. */
  readonly name: string;
  /** This server's figures for a shared world. */
  stats(room?: string): ClusterStats;
  /** The name of the server that has a container now. */
  serverOf(container: string, room?: string): string | undefined;
}

/** @internal A server's place in a shared world. */
export interface Membership {
  readonly member: Member;
  readonly leaseMs: number;
  isConnected(): boolean;
  /** From then on, the member hears nothing. */
  close(): void;
}

/** @internal What a cluster is told of a host. */
export interface Home {
  /** Where clients reach it, if that can be known without being told. */
  readonly url: string | undefined;
  readonly hasPassingRooms: boolean;
  readonly isTaking: boolean;
  /** The kinds of room that it would make one more of. */
  readonly makes: readonly string[];
  /** The rooms that are on this server alone. */
  entries(): Iterable<Entry>;
  reserve(id: string, options: SeatOptions): string;
  report(error: ReplicationError): void;
}

/** @internal The other servers. Each method that gives an address gives undefined for "here, or nowhere". */
export interface Fleet {
  readonly name: string;
  /** This host's, and never used again. */
  readonly id: string;
  /** The id that a permanent room has on every server. */
  idOfWorld(kind: string): Promise<string>;
  join(server: Server, kind: string): Membership;
  addressOfHost(id: string): string | undefined;
  addressOfRoom(id: string): Promise<string | undefined>;
  /** Where a client belongs for whom this server has no open room: with an open one, or where the next is to be made. */
  addressToMatch(kind: string, key: string, mayCreate: boolean): string | undefined;
  /** These, and the rooms of the others, oldest first. */
  merged(own: Iterable<Entry>): Iterable<Entry>;
  /** Resolves to undefined if no other server has the room. */
  reserve(id: string, options: SeatOptions): Promise<string | undefined>;
  /** Resolves when the others can find the room, or the broker has failed. */
  announce(entry: Entry): Promise<void>;
  /** The same for the host, once it has started or begun to drain. */
  renew(): Promise<void>;
  close(): Promise<void>;
}

/** @internal */
export class ClusterDef {
  constructor(readonly open: (home: Home) => Promise<Fleet>) {}
}
