/** What hooks and games see of entities, nodes, prefabs and peers. Later layers implement these. */
import type { Quat, Vec2, Vec3 } from '../math/vectors.js';
import type { CallResult, Rpc } from './calls.js';
import type { Accessor, AnyComponent, Snapshot } from './component.js';
import type { InputValues, PartialValues } from './field.js';

/** Stops what the call that returned it began. */
export type Stop = () => void;

/** One side of a session. On the server it is the `Connection` itself. */
export interface Peer {
  readonly id: number;
}

/** Any prefab, whatever its components. */
export interface AnyPrefab {
  readonly name: string;
  readonly '~prefab': { components: unknown; optional: unknown };
}

/** What `prefab` returns. `C` are the components that instances start with, and `Optional` those that start off. */
export interface Prefab<C extends AnyComponent = never, Optional extends AnyComponent = never> extends AnyPrefab {
  readonly '~prefab': { components: C; optional: Optional };
}

export interface WorldTransform2D {
  readonly position: Readonly<Vec2>;
  readonly rotation: number;
}

export interface WorldTransform3D {
  readonly position: Readonly<Vec3>;
  readonly rotation: Readonly<Quat>;
}

type Carries<Name> = { readonly '~has': (name: Name) => void };

type WorldTransformOf<E> =
  E extends Carries<'Transform3D'>
    ? WorldTransform3D
    : E extends Carries<'Transform2D'>
      ? WorldTransform2D
      : WorldTransform2D | WorldTransform3D | undefined;

/** How a client shows a node: a little in the past, or ahead of the server from its own or its owner's inputs. */
export type Display = 'interpolated' | 'predicted' | 'simulated';

export type FieldName<C extends AnyComponent> = keyof C['~fields'] & string;

/** A handle to an entity. `Entity<typeof Health>` is known to have `Health`, so `get(Health)` is never undefined. */
export interface Entity<in C = never> {
  /** Exists only in types. */
  readonly '~has': (name: (C & AnyComponent)['name']) => void;
  /** The same on every peer and never used again. It is 0 for an entity that is not an item. */
  readonly id: number;
  /** Its name in its map or parent prefab, or else its prefab's name. */
  readonly name: string;
  /** False once it is despawned or has left this client's view. Using it then throws `DEAD_HANDLE`. */
  readonly alive: boolean;
  /** The prefab that it is the root of. */
  readonly prefab: AnyPrefab | undefined;
  /** The node that it roots or belongs to. */
  readonly node: Node | undefined;
  /** Null for a root. */
  readonly parent: Entity | null;
  /** In the order in which they were spawned. */
  readonly children: readonly Entity[];
  /** Its transform combined with those of its ancestors. */
  readonly worldTransform: WorldTransformOf<this>;
  /** The same, of the drawn transforms. */
  readonly drawnWorldTransform: WorldTransformOf<this>;

  /** The component's live values. Assign to them on the server, and clients get the change. */
  get<K extends AnyComponent>(this: Entity<NoInfer<K>>, component: K): Accessor<K>;
  get<K extends AnyComponent>(component: K): Accessor<K> | undefined;
  /** A frozen copy, which stays the same object until the component changes. */
  read<K extends AnyComponent>(this: Entity<NoInfer<K>>, component: K): Snapshot<K>;
  read<K extends AnyComponent>(component: K): Snapshot<K> | undefined;
  /** The values to draw, interpolated or predicted as of the last `client.update`. The object is kept and stays current. */
  drawn<K extends AnyComponent>(this: Entity<NoInfer<K>>, component: K): Snapshot<K>;
  drawn<K extends AnyComponent>(component: K): Snapshot<K> | undefined;
  /** Like `read`, but with the authority's newest values where this client predicts or writes ahead of them. */
  confirmed<K extends AnyComponent>(this: Entity<NoInfer<K>>, component: K): Snapshot<K>;
  confirmed<K extends AnyComponent>(component: K): Snapshot<K> | undefined;
  /** Assigns every field from a snapshot, or none if one of them is refused. */
  restore<K extends AnyComponent>(component: K, snapshot: Snapshot<K>): void;
  // One that is known can still have been removed, and then the handle must not narrow to `never`.
  /** Whether it has the component now. If so, its type is narrowed. */
  has<K extends AnyComponent>(this: Entity<NoInfer<K>>, component: K): boolean;
  has<K extends AnyComponent>(component: K): this is Entity<C | K>;
  /** False where a condition or group hides the field, which then reads as its prefab value. */
  sees<K extends AnyComponent>(component: K, field: FieldName<K>): boolean;
  /** Switches an optional component on, or adds one that is not replicated. */
  add<K extends AnyComponent>(component: K, values?: PartialValues<K['~fields']>): Accessor<K>;
  /** Switches an optional component off, or removes one that is not replicated. */
  remove(component: AnyComponent): void;
  /** Runs on a client after a frame has changed this entity's field, with frozen copies of both values. */
  onChange<K extends AnyComponent, F extends FieldName<K>>(
    component: K,
    field: F,
    listener: (value: Snapshot<K>[F], previous: Snapshot<K>[F]) => void,
  ): Stop;
  /** Makes an RPC on it. If the RPC has `returns`, it gives a promise of the result. */
  call<Args, Returns>(rpc: Rpc<unknown, Args, Returns>, args: NoInfer<InputValues<Args>>): CallResult<Returns>;
  /** Finds a descendant by names, such as `'turret/barrel'`. */
  child(path: string): Entity | undefined;
  /** Moves it under another entity, or detaches it. With `keepWorld`, its transform changes so that it stays put. */
  setParent(parent: Entity | null, options?: { readonly keepWorld?: boolean }): void;
  /** Moves it, if told where, and has clients draw what changes in this tick as a jump. */
  teleport(to?: { readonly position?: Readonly<Vec2 | Vec3>; readonly rotation?: number | Readonly<Quat> }): void;
  /** It and everything below it as bytes, for `world.restore`. `version` is the game's own number. */
  save(options?: { readonly version?: number }): Uint8Array;
  /** Despawns it with everything below it. */
  despawn(): void;
}

/** A replicated entity (`component` is null) or component. */
export interface Item {
  readonly entity: Entity;
  readonly component: AnyComponent | null;
}

/** The unit of replication and ownership: an entity with `Replicated`, and those below it down to the next such. */
export interface Node {
  /** The entity that carries `Replicated`. */
  readonly entity: Entity;
  /** Fixed for the node's life: `Replicated`, its entity, that entity's components, and so on, depth first. */
  readonly items: readonly Item[];
  /** The node above it in its hierarchy. */
  readonly parent: Node | null;
  /** The nodes directly below it. */
  readonly children: readonly Node[];
  /** Whether this is the server's original or a client's copy. */
  readonly role: 'authority' | 'proxy';
  /** Whether it came from a map, was spawned by the server, or was spawned on this client. */
  readonly origin: 'loadtime' | 'runtime' | 'local';
  /** Null when the server owns it. */
  readonly owner: Peer | null;
  /** Whether this peer owns it. */
  readonly isOwner: boolean;
  /**
   * The container of its hierarchy: a name, `'cell:x,y'` or `'world'`; null on a client. Assign a name to move the
   * hierarchy there, and null to return it to where its prefab puts it.
   */
  container: string | null;
  /** If any are named, only views that have joined one of them hold its hierarchy. */
  audiences: readonly string[];
  /** How this client shows it; assign to change that. On the server it is what the prefab says for others. */
  display: Display;
  /** Hands over this node and those below it, except those that another connection owns. */
  give(owner: Peer | null): void;
  /** Takes this node and those below it out of replication. The entities stay on the authority. */
  release(): void;
}
