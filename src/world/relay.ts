/** What a server asks of the cluster that it is in. To a server, a proxy is a ghost of another server's entity. */
import type { PrefabDef } from '../assets/prefab.js';
import type { ReplicationError } from '../errors.js';
import type { CallDef } from '../schema/calls.js';
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { EntityImpl } from './entity.js';

export type Reply = (value: Raw, error?: ReplicationError) => void;

export interface Relay {
  /** Moves `nextKey` to a range of ids that has room for this many. */
  moreKeys(count: number): void;
  /** The players on other servers who own something here. */
  controllers(): readonly Peer[];
  /** Whether no other server has a part of the world. */
  hasAll(): boolean;
  /** Has other servers run manual predicates again: for a node, for a player, or all. */
  invalidate(subject: EntityImpl | Peer | undefined): void;
  labelOf(entity: EntityImpl): string;
  /** Whether what is asked of an entity must be passed on. */
  isAway(entity: EntityImpl): boolean;
  /** Whether a ghost is still as it was before the tick that is being sent. */
  isStale(entity: EntityImpl): boolean;
  forward(entity: EntityImpl, def: CallDef, args: Raw, from: Peer | null, reply: Reply): void;
  /** Has other servers give an RPC, or a message, to their clients. */
  announce(entity: EntityImpl, def: CallDef, args: Raw): void;
  send(def: CallDef, args: Raw, to: readonly Peer[] | undefined): void;
  give(root: EntityImpl, owner: Peer | undefined): void;
  summon(entities: readonly EntityImpl[], run: () => unknown): void;
  heardInput(from: Peer, input: unknown): void;
  forwardWrite(from: Peer, entity: EntityImpl, write: unknown): void;
  jumped(entity: EntityImpl): void;
  born(birth: { tick: number; spawner: EntityImpl; prefab: PrefabDef; turn: number }, entity: EntityImpl): void;
  /** Looks for a session on the other servers. `done` runs once this one has it, or never will. */
  fetchSession(resume: unknown, isWaiting: () => boolean, done: () => void): void;
}
