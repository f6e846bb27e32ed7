/** One entity's model, from the call of its maker to the release of its resources. */
import type { Object3D } from 'three';
import { bind, type Binding, type BindingImpl } from '../bindings/binding.js';
import type { ReplicationConfig } from '../bindings/config.js';
import { isRecord, isThenable } from '../checks.js';
import { messageOf, ReplicationError, show } from '../errors.js';
import type { Entity } from '../schema/handles.js';
import type { Reporter } from '../world/listeners.js';
import { acquire, markShown, release, type Resource, resourcesOf } from './resources.js';

export interface Maker {
  /** Such as `the prefab Player`. */
  readonly name: string;
  readonly make: (entity: Entity, asset: string) => unknown;
  readonly config: ReplicationConfig | undefined;
}

/** An object can be in one place only, so giving it to a second entity would take it from the first. */
const inUse = new WeakSet<object>();

export class Model {
  /** Set once it is in the scene. */
  object: Object3D | undefined = undefined;
  private loaded: Object3D | undefined = undefined;
  private resources: Iterable<Resource> = [];
  private binding: Binding | undefined = undefined;
  private isClosed = false;

  constructor(
    readonly maker: Maker,
    readonly asset: string,
    private readonly entity: Entity,
    private readonly reporter: Reporter,
  ) {
    this.guard(() => {
      const made = maker.make(entity, asset);
      if (!isThenable(made)) return this.take(made);
      made.then(
        (late) => this.guard(() => this.take(late)),
        (cause) => this.fail(cause),
      );
    });
  }

  private take(made: unknown): void {
    if (made === null || made === undefined) return;
    if (!isRecord(made) || made.isObject3D !== true) {
      const fix = isRecord(made) && 'scene' in made ? 'Return its scene' : 'Return an Object3D, or null for none';
      throw new ReplicationError('BAD_VALUE', `its maker gave ${show(made)}. ${fix}.`);
    }
    if (inUse.has(made)) {
      if (this.isClosed) return;
      throw new ReplicationError('BAD_VALUE', "its maker gave another entity's object. Return a clone each time.");
    }
    inUse.add(made);
    this.loaded = made as unknown as Object3D;
    acquire((this.resources = resourcesOf(this.loaded)));
    if (this.isClosed) this.close()();
  }

  /** Adds a model that has loaded. That waits for an update, so that the scene never changes behind a game's back. */
  attachTo(group: Object3D): void {
    const { loaded, maker } = this;
    if (!loaded || this.object) return;
    group.add((this.object = loaded));
    markShown(this.resources);
    if (!maker.config) return;
    this.guard(() => {
      this.binding = bind(this.entity, loaded, { config: maker.config });
      (this.binding as unknown as BindingImpl).run(false);
    });
  }

  /** Takes it out of the scene. @returns What releases its resources. */
  close(): () => void {
    const { loaded, resources } = this;
    this.isClosed = true;
    this.binding?.unbind();
    loaded?.removeFromParent();
    if (loaded) inUse.delete(loaded);
    [this.object, this.loaded, this.resources] = [undefined, undefined, []];
    return () => {
      for (const resource of resources) if (release(resource)) this.guard(() => resource.dispose());
    };
  }

  private guard(work: () => void): void {
    try {
      work();
    } catch (cause) {
      this.fail(cause);
    }
  }

  private fail(cause: unknown): void {
    const code = cause instanceof ReplicationError ? cause.code : 'HANDLER_FAILED';
    const message = `The model of ${this.entity.name}, for ${this.maker.name}, failed: ${messageOf(cause)}`;
    this.reporter.report(new ReplicationError(code, message, { cause }));
  }
}
