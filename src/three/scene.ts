/** Keeps a three.js scene in step with a client's world. Models are made and objects moved only inside `update`. */
import type { Object3D } from 'three';
import { PrefabDef } from '../assets/prefab.js';
import { checkConfig, type ReplicationConfig } from '../bindings/config.js';
import { checkFunction, checkKeys, isRecord } from '../checks.js';
import { Client } from '../client/client.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { View } from '../schema/builtins.js';
import type { AnyComponent } from '../schema/component.js';
import type { Entity, Prefab, Stop } from '../schema/handles.js';
import { entityIn } from '../world/entity.js';
import type { World } from '../world/world.js';
import { Anchor, type Plane } from './anchor.js';
import { type Maker, Model } from './model.js';
import { acquire, type Resource, resourcesOf } from './resources.js';

type Made = Object3D | null | undefined | PromiseLike<Object3D | null | undefined>;

/** The options of `bindScene`. */
export interface SceneOptions {
  /** Where a `Transform2D` lies: on the ground, `'xz'`, unless set, or upright, `'xy'`. */
  readonly plane?: 'xz' | 'xy';
}

/** The options of a maker of models. */
export interface ModelOptions {
  /** Binds properties of each model to its entity. */
  readonly config?: ReplicationConfig;
}

/** What `bindScene` returns. It makes, parents, moves and disposes of objects inside `client.update`. */
export interface SceneBinding {
  /** Gives each instance of a prefab a model, unless its `View` names one. */
  prefab<C extends AnyComponent>(
    prefab: Prefab<C, AnyComponent>,
    make: (entity: Entity<NoInfer<C>>) => Made,
    options?: ModelOptions,
  ): Stop;
  /** Gives a model to each entity whose `View` names this asset. */
  view(asset: string, make: (entity: Entity<typeof View>) => Made, options?: ModelOptions): Stop;
  /** The same for every asset that has no maker of its own. */
  view(make: (entity: Entity<typeof View>, asset: string) => Made, options?: ModelOptions): Stop;
  /** The group that has the entity's transform, and holds its model and its children's groups. */
  objectOf(entity: Entity): Object3D;
  /** What its maker gave, once that is in the scene. */
  modelOf(entity: Entity): Object3D | undefined;
  /** The entity that an object, such as a ray's hit, is a part of. */
  entityOf(object: Object3D): Entity | undefined;
  /** Never disposes of these geometries, materials and textures, or of those in these objects. */
  keep(...resources: readonly (Object3D | { dispose(): void })[]): void;
  /** Removes all that it added, and disposes of the models. */
  dispose(): void;
}

/** The key of the maker for any asset. */
const ANY_ASSET = Symbol('any asset');

class SceneBindingImpl {
  readonly #world: World;
  readonly #root: Object3D;
  readonly #plane: Plane;
  /** By prefab, by asset, or for any asset. */
  readonly #makers = new Map<unknown, Maker>();
  /** The entities that may need a model, with the one that they have. */
  readonly #models = new Map<Entity, Model | undefined>();
  readonly #anchors = new Map<Entity, Anchor>();
  readonly #entities = new WeakMap<Object3D, Entity>();
  /** Run last in an update, so that a model that comes in it can take over from one that goes. */
  readonly #releases: (() => void)[] = [];
  readonly #stops = new Set<Stop>();

  constructor({ world }: Client, root: Object3D, plane: Plane) {
    this.#world = world;
    this.#root = root;
    this.#plane = plane;
    this.#stops.add(world.onAdd(View, (entity) => this.#watch(entity)));
    this.#stops.add(world.onDespawn((entity) => this.#forget(entity)));
    this.#stops.add(world.core.signals.draw.add(() => this.#update()));
  }

  prefab(prefab: unknown, make: unknown, options: ModelOptions = {}): Stop {
    if (!(prefab instanceof PrefabDef)) throw badArgument(`scene.prefab needs a prefab, but got ${show(prefab)}.`);
    const remove = this.#addMaker(prefab, `the prefab ${prefab.name}`, make, options);
    const stop = this.#world.onSpawn(prefab as unknown as Prefab, (entity) => this.#watch(entity));
    this.#stops.add(stop);
    return () => {
      this.#stops.delete(stop);
      stop();
      remove();
    };
  }

  view(first: unknown, second?: unknown, third?: unknown): Stop {
    if (typeof first === 'function') return this.#addMaker(ANY_ASSET, 'any asset', first, second ?? {});
    if (typeof first === 'string' && first)
      return this.#addMaker(first, `the asset ${show(first)}`, second, third ?? {});
    throw badArgument(`scene.view needs the name of an asset or a function, but got ${show(first)}.`);
  }

  #addMaker(key: unknown, name: string, make: unknown, options: ModelOptions): Stop {
    this.#checkOpen();
    checkFunction(make, `The maker for ${name}`);
    checkKeys(options, ['config'], `The maker for ${name}`, 'BAD_ARGUMENT');
    if (this.#makers.has(key)) throw badArgument(`The scene has a maker for ${name} already. Stop that one first.`);
    const config = options.config === undefined ? undefined : checkConfig(options.config);
    const maker = { name, make: make as Maker['make'], config };
    this.#makers.set(key, maker);
    return () => void (this.#makers.get(key) === maker && this.#makers.delete(key));
  }

  #checkOpen(): void {
    if (this.#stops.size > 0) return;
    throw new ReplicationError('DEAD_HANDLE', 'This scene binding was disposed of. Call bindScene again.');
  }

  objectOf(entity: Entity): Object3D {
    this.#checkOpen();
    entityIn(this.#world.core, entity, 'scene.objectOf');
    // Its despawn may have been seen already, and then nothing would remove a new group.
    if (!entity.alive && !this.#anchors.has(entity)) return new Anchor(entity, this.#plane).group;
    return this.#anchorOf(entity).group;
  }

  modelOf(entity: Entity): Object3D | undefined {
    return this.#models.get(entity)?.object;
  }

  entityOf(object: Object3D): Entity | undefined {
    for (let at: Object3D | null = object; at; at = at.parent) {
      const entity = this.#entities.get(at);
      if (entity) return entity;
    }
    return undefined;
  }

  keep(...resources: readonly (Object3D | Resource)[]): void {
    for (const resource of resources) {
      const given: unknown = resource;
      if (isRecord(given) && (given.isObject3D || given.dispose)) acquire(resourcesOf(resource), Infinity);
      else throw badArgument(`scene.keep needs objects, geometries, materials or textures, but got ${show(given)}.`);
    }
  }

  dispose(): void {
    for (const stop of this.#stops) stop();
    this.#stops.clear();
    for (const entity of [...this.#models.keys(), ...this.#anchors.keys()]) this.#forget(entity);
    this.#release();
  }

  #watch(entity: Entity): void {
    if (!this.#models.has(entity)) this.#models.set(entity, undefined);
  }

  #forget(entity: Entity): void {
    const model = this.#models.get(entity);
    if (model) this.#releases.push(model.close());
    this.#models.delete(entity);
    this.#anchors.get(entity)?.close();
    this.#anchors.delete(entity);
  }

  #release(): void {
    for (const release of this.#releases.splice(0)) release();
  }

  #anchorOf(entity: Entity): Anchor {
    let anchor = this.#anchors.get(entity);
    if (anchor) return anchor;
    this.#anchors.set(entity, (anchor = new Anchor(entity, this.#plane)));
    this.#entities.set(anchor.group, entity);
    this.#place(anchor);
    return anchor;
  }

  #place(anchor: Anchor): void {
    anchor.refresh();
    const { frame, group } = anchor;
    const parent = frame ? this.#anchorOf(frame).group : this.#root;
    if (group.parent !== parent) parent.add(group);
  }

  #update(): void {
    this.#models.forEach((model, entity) => entity.alive && this.#dress(entity, model));
    this.#anchors.forEach((anchor) => this.#place(anchor));
    if (this.#releases.length > 0) this.#release();
  }

  /** Gives an entity the model that it should have now. */
  #dress(entity: Entity, model: Model | undefined): void {
    const makers = this.#makers;
    const named = entity.get(View)?.asset;
    const byView = named ? (makers.get(named) ?? makers.get(ANY_ASSET)) : undefined;
    const [maker, asset] = byView ? [byView, named!] : [makers.get(entity.prefab), ''];
    if (maker !== model?.maker || asset !== (model?.asset ?? '')) {
      if (model) this.#releases.push(model.close());
      model = maker && new Model(maker, asset, entity, this.#world.core.reporter);
      // The maker may have despawned the entity, or disposed of all this.
      if (!this.#models.has(entity)) return model?.close()();
      this.#models.set(entity, model);
    }
    if (model && !model.object) model.attachTo(this.#anchorOf(entity).group);
  }
}

/** Shows a client's entities under `root`, which is a scene or any object in one. */
export function bindScene(client: Client, root: Object3D, options: SceneOptions = {}): SceneBinding {
  if (!(client instanceof Client)) throw badArgument(`bindScene needs a client, but got ${show(client)}.`);
  if (root?.isObject3D !== true)
    throw badArgument(`bindScene needs a Scene or another Object3D, but got ${show(root)}.`);
  checkKeys(options, ['plane'], 'bindScene', 'BAD_ARGUMENT');
  const { plane = 'xz' } = options;
  if (plane !== 'xz' && plane !== 'xy')
    throw badArgument(`bindScene needs "xz" or "xy" for plane, but got ${show(plane)}.`);
  return new SceneBindingImpl(client, root, plane);
}
