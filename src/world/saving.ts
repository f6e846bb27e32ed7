/** What a world knows of saves. The code is given to it from above, so that a client's bundle does not carry it. */
import type { AnyComponent } from '../schema/component.js';
import type { AnyPrefab, Entity, Peer } from '../schema/handles.js';
import type { Core } from './core.js';
import type { EntityImpl } from './entity.js';
import { notAuthority } from './failures.js';

/** One entity of a save, as plain data that a migration may edit. */
export interface SavedEntity {
  /** What references and children know it by. */
  id: number;
  /** The prefab that was spawned to make it. */
  prefab?: string;
  /** Or else the map that was loaded. */
  map?: string;
  /** Its path in that prefab or map; empty for a prefab's root. */
  path: string;
  /** Shared by the entities of one spawn or load. It is `id` unless set. */
  instance?: number;
  /** The prefab or map has it, but it was despawned. */
  removed?: boolean;
  /** An id, or null for none. Unless set, it is where its prefab or map puts it. */
  parent?: number | null;
  /** The id of the connection that owned it. */
  owner?: number;
  /** The name that was assigned to its node's `container`. */
  container?: string;
  /** Those that were assigned to its node. */
  audiences?: string[];
  /** Its node was taken out of replication. */
  released?: boolean;
  /** Values by component and field; null for a component that is off. What is left out is as the prefab or map has it. */
  components: Record<string, Record<string, unknown> | null>;
}

/** A save as plain data, which `migrate` may edit. */
export interface SaveData {
  /** Whether `world.save` or `entity.save` made it. */
  readonly kind: 'world' | 'hierarchy';
  /** The game's own number, from `save({ version })`. */
  readonly version: number;
  /** The protocol's name, which must match. */
  protocol: string;
  /** The tick in which it was made. */
  readonly tick: number;
  /** Ticks a second in the world that made it. */
  readonly tickRate: number;
  /** The first id that the world had not used. */
  readonly nextId: number;
  /** What it holds. */
  entities: SavedEntity[];
}

/** The options of `world.restore`. */
export interface RestoreOptions {
  /** Edits the save in place, before it is checked against today's definitions. */
  readonly migrate?: (save: SaveData) => void;
  /** Server-only prefabs that the protocol does not reach. */
  readonly prefabs?: readonly AnyPrefab[];
  /** Components that are added at run time, which the protocol does not reach. */
  readonly components?: readonly AnyComponent[];
  /** For a hierarchy: the server owns it unless set. */
  readonly owner?: Peer | null;
  /** For a hierarchy: the entity to put it under. */
  readonly parent?: Entity | null;
  /** For a hierarchy: what a reference to something outside it becomes. Null unless set. */
  readonly outside?: (id: number) => Entity | null | undefined;
}

/** @internal */
export interface Saves {
  /** @param root Undefined for the whole world. */
  save(root: EntityImpl | undefined, options: unknown): Uint8Array;
  restore(save: unknown, options: RestoreOptions): EntityImpl | undefined;
}

/** @internal */
export function savesOf(core: Core, doing: string): Saves {
  if (core.saves) return core.saves;
  throw notAuthority(doing);
}
