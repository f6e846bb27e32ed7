/** A world's signals, and the clean-ups that their listeners return. */
import type { ComponentDef, FieldDef } from '../schema/component.js';
import type { Peer } from '../schema/handles.js';
import type { EntityImpl } from './entity.js';
import { Listeners, type Reporter } from './listeners.js';

export type ChangeListeners = Listeners<[entity: EntityImpl, value: unknown, previous: unknown]>;

/** Whether a listener's subject, a prefab or a component or nothing, takes in this entity. */
export function concerns(subject: unknown, entity: EntityImpl): boolean {
  return subject === undefined || subject === entity.entry.prefab || entity.holds(subject as ComponentDef);
}

/** A removal whose listeners are running. */
interface Removal {
  readonly entity: EntityImpl;
  readonly component: ComponentDef;
  readonly listeners: Listeners<[EntityImpl]>['all'];
  next: number;
}

/** Whether the entity still has this very value: one that was removed and added again has another accessor. */
export function stillHas(entity: EntityImpl, component: ComponentDef, accessor: unknown): boolean {
  return entity.alive && entity.get(component) === accessor;
}

export class Signals {
  readonly spawn: Listeners<[EntityImpl]>;
  readonly despawn: Listeners<[EntityImpl]>;
  readonly materialized: Listeners<[EntityImpl]>;
  readonly add: Listeners<[EntityImpl]>;
  readonly remove: Listeners<[EntityImpl]>;
  readonly parent: Listeners<[entity: EntityImpl, parent: EntityImpl | null, previous: EntityImpl | null]>;
  readonly owner: Listeners<[entity: EntityImpl, owner: Peer | null, previous: Peer | null]>;
  /** Before a server sends its tick or a client its writes, and when a client's drawn values are current. */
  readonly send: Listeners<[]>;
  readonly draw: Listeners<[]>;
  /** While a client reads a frame in which the entity was teleported. */
  readonly teleport: Listeners<[EntityImpl]>;
  /** In a cluster: an entity of another server has been made here, and this server has gained authority over one. */
  readonly arrive: Listeners<[EntityImpl]>;
  readonly authority: Listeners<[EntityImpl]>;
  readonly change = new Map<FieldDef, ChangeListeners>();
  private readonly removals: Removal[] = [];

  constructor(private readonly reporter: Reporter) {
    this.spawn = new Listeners('onSpawn', reporter);
    this.despawn = new Listeners('onDespawn', reporter);
    this.materialized = new Listeners('onMaterialized', reporter);
    this.add = new Listeners('onAdd', reporter);
    this.remove = new Listeners('onRemove', reporter);
    this.parent = new Listeners('onParentChange', reporter);
    this.owner = new Listeners('onOwnerChange', reporter);
    this.arrive = new Listeners('a ghost', reporter);
    this.authority = new Listeners('onAuthority', reporter);
    this.send = new Listeners('a binding', reporter);
    this.draw = new Listeners('onUpdate', reporter);
    this.teleport = new Listeners('a binding', reporter);
  }

  /** Tells the listeners whose subject takes in the entity. */
  tell(listeners: Listeners<[EntityImpl]>, entity: EntityImpl): void {
    const { all } = listeners;
    // An earlier listener may have despawned the entity.
    for (let i = 0; i < all.length && (entity.alive || listeners === this.despawn); i++) {
      const { listener, subject, active } = all[i];
      if (!active || !concerns(subject, entity)) continue;
      if (listeners === this.spawn || listeners === this.authority) this.begin(listener, entity);
      else this.reporter.run(listeners.name, listener, entity);
    }
  }

  tellAdded(entity: EntityImpl, component: ComponentDef): void {
    const { all } = this.add;
    for (let i = 0; i < all.length; i++) {
      const { listener, subject, active } = all[i];
      if (active && subject === component && !this.begin(listener, entity, component)) return;
    }
  }

  /**
   * Runs a listener that may return a clean-up, which is kept until the entity or the component goes.
   * @returns False if that went while the listener ran.
   */
  begin(listener: (entity: EntityImpl) => unknown, entity: EntityImpl, component?: ComponentDef): boolean {
    const { name } = component ? this.add : this.spawn;
    const accessor = component && entity.get(component);
    const cleanUp = this.reporter.run(name, listener, entity) as (() => void) | undefined;
    const remains = component ? stillHas(entity, component, accessor) : entity.alive;
    if (typeof cleanUp !== 'function') return remains;
    if (remains) (entity.extras().cleanUps ??= []).push({ component, cleanUp });
    else this.reporter.run(name, cleanUp);
    return remains;
  }

  /** Runs a component's `onRemove` listeners, and then its clean-ups. */
  tellRemoved(entity: EntityImpl, component: ComponentDef): void {
    if (this.remove.all.length === 0 && !entity.extra?.cleanUps) return;
    this.removals.push({ entity, component, listeners: this.remove.all, next: 0 });
    this.finishRemoval(entity, component);
    this.removals.pop();
  }

  /** A callback of a removal may despawn the entity or remove the component again. The others must run first. */
  finishRemoval(entity: EntityImpl, component: ComponentDef): void {
    const removal = this.removals.findLast((other) => other.entity === entity && other.component === component);
    if (!removal) return;
    const { listeners } = removal;
    while (removal.next < listeners.length) {
      const { listener, subject, active } = listeners[removal.next++];
      if (active && subject === component) this.reporter.run('onRemove', listener, entity);
    }
    // Once it is finished, any clean-ups belong to a component that was added since.
    while (removal.next !== Infinity) if (!this.cleanOne(entity, component)) removal.next = Infinity;
  }

  /** Runs the clean-ups of the entity itself. */
  end(entity: EntityImpl): void {
    while (this.cleanOne(entity, undefined));
  }

  private cleanOne({ extra }: EntityImpl, component: ComponentDef | undefined): boolean {
    const index = extra?.cleanUps?.findIndex((kept) => kept.component === component) ?? -1;
    if (index >= 0) this.reporter.run(component ? 'onAdd' : 'onSpawn', extra!.cleanUps!.splice(index, 1)[0].cleanUp);
    return index >= 0;
  }
}
