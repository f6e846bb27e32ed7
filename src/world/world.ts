/** The public face of a world. */
import type { GameMap } from '../assets/map.js';
import { PrefabDef } from '../assets/prefab.js';
import { type Protocol, protocolOf } from '../assets/protocol.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Accessor, AnyComponent, ComponentPrototype, Snapshot } from '../schema/component.js';
import { ComponentDef, PrototypeDef } from '../schema/component.js';
import type { CopiedValues, PartialValues } from '../schema/field.js';
import type { Entity, FieldName, Peer, Prefab, Stop } from '../schema/handles.js';
import { chunksOf, type ColumnChunk } from './columns.js';
import { Core } from './core.js';
import type { EntityImpl } from './entity.js';
import { componentOf, fieldOf } from './failures.js';
import { ALIVE, ANNOUNCED } from './flags.js';
import { Listeners } from './listeners.js';
import { Query } from './query.js';
import { type RestoreOptions, savesOf } from './saving.js';
import { concerns, stillHas } from './signals.js';
import { load, spawn } from './spawn.js';
import { depthOf } from './tree.js';

export interface SpawnOptions<C extends AnyComponent = never> {
  /** The server owns it unless set. */
  readonly owner?: Peer | null;
  /** The entity to put it under. */
  readonly parent?: Entity | null;
  /** Values for the root's components, by name. Naming an optional component switches it on. */
  readonly with?: { readonly [K in C as K['name']]?: PartialValues<K['~fields']> };
}

/** What `world.load` returns. */
export interface LoadedMap {
  /** Finds an entity by its path in the map, such as `'inn/door'`. A client finds only what it holds. */
  find(path: string): Entity | undefined;
}

/** A prefab, whose own instances it means, or a component. */
type Subject<C extends AnyComponent> = Prefab<C, AnyComponent> | C;
type Listener<C> = (entity: Entity<C>) => unknown;
type AnyListener = (...args: never[]) => unknown;

/** The type of `server.world` and `client.world`, and so the members of every `World`. */
export class World {
  /** @internal */
  readonly core: Core;
  readonly #everything: Query;
  readonly #withGhosts: Query;

  /** A world that stands alone, for tools and tests. A server and a client each make their own. */
  constructor(protocol: Protocol) {
    const given: unknown = protocol;
    this.core = given instanceof Core ? given : new Core(protocolOf(protocol, 'World'), 'alone');
    Object.defineProperty(this, 'core', { enumerable: false });
    this.#everything = new Query(this.core, [], this.core.tracking);
    this.#withGhosts = this.core.tracking ? new Query(this.core, [], false) : this.#everything;
    if (!this.core.isClient) for (const prefab of this.core.protocol.singletons) spawn(this.core, prefab, {});
  }

  /** @internal */
  static around(core: Core): World {
    return new World(core as never);
  }

  /** The tick that is running or ran last; on a client, that of the newest frame. */
  get tick(): number {
    return this.core.tick;
  }

  /** The world's clock: the tick in milliseconds. Deadlines are moments on it. */
  get nowMs(): number {
    return this.core.nowMs;
  }

  /** Makes an instance of a prefab, and returns its root. On a client, what is spawned is local and never sent. */
  spawn<C extends AnyComponent, O extends AnyComponent>(
    prefab: Prefab<C, O>,
    options?: NoInfer<SpawnOptions<C | O>>,
  ): Entity<C> {
    const { core } = this;
    if (core.running) return core.running.spawn(prefab, options ?? {}) as never;
    // With `call`, it stays out of line.
    return spawn.call(undefined, core, prefab, options ?? {}) as never;
  }

  /** Places a map of the protocol. Clients load it by themselves; there, this only returns the handle. */
  load(map: GameMap): LoadedMap {
    const { core } = this;
    const layout = core.protocol.maps.find((known) => known.map === (map as unknown));
    if (!layout) {
      throw badArgument(
        `world.load got ${show(map?.name ?? map)}, which is no map of the protocol. Add it to its maps.`,
      );
    }
    if (core.relay)
      throw badArgument(`The map ${map.name} cannot be loaded once a cluster runs. Load it in the room's setup.`);
    const loaded = core.isClient ? undefined : load(core, layout);
    let offsets: Map<string, number> | undefined;
    return {
      find(path) {
        offsets ??= new Map(layout.placements.map((placement, offset) => [placement.path, offset]));
        const base = (loaded ?? core.loads.findLast((other) => other.layout === layout))?.base;
        return base === undefined || !offsets.has(path)
          ? undefined
          : (core.index.get(base + offsets.get(path)!) as never);
      },
    };
  }

  /** The whole world as bytes. `version` is the game's own number, for its migrations. */
  save(options: { readonly version?: number } = {}): Uint8Array {
    return savesOf(this.core, 'The world cannot be saved').save(undefined, options);
  }

  /** A world's save replaces all that is here. A hierarchy's is added, and its root is returned. */
  restore(save: Uint8Array, options: RestoreOptions & ({ owner: unknown } | { parent: unknown })): Entity;
  restore(save: Uint8Array, options?: RestoreOptions): Entity | undefined;
  restore(save: Uint8Array, options: RestoreOptions = {}): unknown {
    return savesOf(this.core, 'A save cannot be restored').restore(save, options);
  }

  #query(components: readonly unknown[], method: string, query = this.#everything): Query {
    for (const component of components) query = query.and(componentOf(component, method));
    return query;
  }

  /** The entities that have all these components. A loop over them skips any that stop matching on the way. */
  query<const List extends readonly AnyComponent[]>(...components: List): readonly Entity<List[number]>[] {
    return this.#query(components, 'world.query').all() as never;
  }

  /** The same, but on a server of a cluster with its ghosts of other servers' entities, which can only be read. */
  queryAll<const List extends readonly AnyComponent[]>(...components: List): readonly Entity<List[number]>[] {
    return this.#query(components, 'world.queryAll', this.#withGhosts).all() as never;
  }

  /** One entity that has all these components, if there is any. */
  first<const List extends readonly AnyComponent[]>(...components: List): Entity<List[number]> | undefined {
    return this.#query(components, 'world.first').first() as never;
  }

  /** The one entity that has these components, such as a singleton's. It throws unless there is exactly one. */
  single<const List extends readonly AnyComponent[]>(...components: List): Entity<List[number]> {
    const found = this.#query(components, 'world.single', this.#withGhosts).all();
    if (found.length === 1) return found[0] as never;
    const names = components.map(({ name }) => name).join(' and ');
    const fix = 'List it in protocol({ singletons }), or use first() or query()';
    throw new ReplicationError('NOT_FOUND', `world.single found ${found.length} entities with ${names}. ${fix}.`);
  }

  /** The entity with this id, if this world holds it. */
  byId(id: number): Entity | undefined {
    const entity = typeof id === 'number' ? this.core.index.get(id) : undefined;
    return entity?.entry.addressable ? (entity as never) : undefined;
  }

  /** The values and the extra data of a prototype. */
  findPrototype<C extends AnyComponent>(
    prototype: ComponentPrototype<C, boolean>,
  ): Snapshot<C> & CopiedValues<C['~extra']>;
  findPrototype<C extends AnyComponent>(
    prototype: ComponentPrototype<C, boolean> | null,
  ): (Snapshot<C> & CopiedValues<C['~extra']>) | undefined;
  findPrototype(prototype: unknown): unknown {
    if (prototype === null) return undefined;
    if (prototype instanceof PrototypeDef) return this.core.protocol.names.dataOf(prototype);
    throw badArgument(`world.findPrototype needs a prototype, but got ${show(prototype)}.`);
  }

  /** The component's numbers and vectors as typed arrays, for systems that touch thousands of entities. */
  columns<C extends AnyComponent>(component: C): readonly ColumnChunk<C>[] {
    return chunksOf(this.core, componentOf(component, 'world.columns')) as never;
  }

  #listen(listeners: Listeners<[EntityImpl]>, first: unknown, second: unknown): Stop {
    if (second === undefined && typeof first === 'function') return listeners.add(first as never);
    if (first instanceof PrefabDef || first instanceof ComponentDef) return listeners.add(second as never, first);
    throw badArgument(`world.${listeners.name} needs a prefab or a component, but got ${show(first)}.`);
  }

  /** Runs for each entity, parents first, and at once for those already there. It may return a clean-up. */
  onSpawn<C extends AnyComponent>(subject: Subject<C>, listener: Listener<NoInfer<C>>): Stop;
  onSpawn(listener: Listener<never>): Stop;
  onSpawn(first: unknown, second?: AnyListener): Stop {
    const { signals } = this.core;
    const stop = this.#listen(signals.spawn, first, second);
    const { listener, subject } = signals.spawn.all.at(-1)!;
    const tables = this.core.tables.filter(
      ({ entry }) => entry && (!(subject instanceof PrefabDef) || entry.prefab === subject),
    );
    const present = tables
      .flatMap(({ entities }) => entities)
      .filter((entity): entity is EntityImpl => entity?.life === ALIVE && !entity.isGhost && concerns(subject, entity));
    for (const entity of present.sort((a, b) => depthOf(a) - depthOf(b))) {
      if (entity.alive) signals.begin(listener, entity);
    }
    return stop;
  }

  /** Like `onSpawn`, but in a cluster also whenever an entity comes to this server. Its clean-up runs when it goes. */
  onAuthority<C extends AnyComponent>(subject: Subject<C>, listener: Listener<NoInfer<C>>): Stop {
    const stops = [this.onSpawn(subject, listener), this.#listen(this.core.signals.authority, subject, listener)];
    return () => stops.forEach((stop) => stop());
  }

  /** Runs while the entity can still be read, children first. */
  onDespawn<C extends AnyComponent>(subject: Subject<C>, listener: Listener<NoInfer<C>>): Stop;
  onDespawn(listener: Listener<never>): Stop;
  onDespawn(first: unknown, second?: AnyListener): Stop {
    return this.#listen(this.core.signals.despawn, first, second);
  }

  /** Runs when an entity has all its components; for a map, when all its entities have. */
  onMaterialized<C extends AnyComponent>(subject: Subject<C>, listener: Listener<NoInfer<C>>): Stop;
  onMaterialized(listener: Listener<never>): Stop;
  onMaterialized(first: unknown, second?: AnyListener): Stop {
    return this.#listen(this.core.signals.materialized, first, second);
  }

  /** Runs whenever an entity gains the component, and at once for those that have it. It may return a clean-up. */
  onAdd<C extends AnyComponent>(component: C, listener: (entity: Entity<C>, value: Accessor<C>) => unknown): Stop {
    const def = componentOf(component, 'world.onAdd');
    const { signals } = this.core;
    const run = withValue(listener as AnyListener, def);
    const stop = signals.add.add(run, def);
    const isAnnounced = (entity: EntityImpl): boolean => {
      const site = entity.siteOf(def);
      return site?.store.present[site.row] === ANNOUNCED;
    };
    const present = this.#everything.and(def).all().filter(isAnnounced);
    const accessors = present.map((entity) => entity.get(def));
    present.forEach((entity, i) => stillHas(entity, def, accessors[i]) && signals.begin(run, entity, def));
    return stop;
  }

  /** Runs while the component can still be read, at a despawn too. */
  onRemove<C extends AnyComponent>(component: C, listener: (entity: Entity<C>, value: Accessor<C>) => unknown): Stop {
    const def = componentOf(component, 'world.onRemove');
    return this.core.signals.remove.add(withValue(listener as AnyListener, def), def);
  }

  /** Runs on a client after a frame has changed the field, with frozen copies of both values. */
  onChange<C extends AnyComponent, F extends FieldName<C>>(
    component: C,
    field: F,
    listener: (entity: Entity<C>, value: Snapshot<C>[F], previous: Snapshot<C>[F]) => unknown,
  ): Stop {
    const { signals, tables, reporter } = this.core;
    const def = componentOf(component, 'world.onChange');
    const key = fieldOf(def, field, 'world.onChange');
    if (!signals.change.has(key)) signals.change.set(key, new Listeners('onChange', reporter));
    for (const table of tables) {
      const column = table.storeOf(def)?.columns[key.index];
      if (column) column.watched = true;
    }
    return signals.change.get(key)!.add(listener as never);
  }

  /** Runs when an entity changes parent. */
  onParentChange(listener: (entity: Entity, parent: Entity | null, previous: Entity | null) => unknown): Stop {
    return this.core.signals.parent.add(listener as never);
  }

  /** Runs for the root entity of each node that changes hands. */
  onOwnerChange(listener: (entity: Entity, owner: Peer | null, previous: Peer | null) => unknown): Stop {
    return this.core.signals.owner.add(listener as never);
  }
}

function withValue(listener: AnyListener, component: ComponentDef): (entity: EntityImpl) => unknown {
  if (typeof listener !== 'function') return listener;
  return (entity) => listener(entity as never, entity.get(component) as never);
}
