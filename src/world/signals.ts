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

export class Signals {
  readonly spawn: Listeners<[EntityImpl]>;
  readonly despawn: Listeners<[EntityImpl]>;
  readonly materialized: Listeners<[EntityImpl]>;
  readonly add: Listeners<[EntityImpl]>;
  readonly remove: Listeners<[EntityImpl]>;
  readonly parent: Listeners<[entity: EntityImpl, parent: EntityImpl | null, previous: EntityImpl | null]>;
  readonly owner: Listeners<[entity: EntityImpl, owner: Peer | null, previous: Peer | null]>;
  readonly change = new Map<FieldDef, ChangeListeners>();

  constructor(private readonly reporter: Reporter) {
    this.spawn = new Listeners('onSpawn', reporter);
    this.despawn = new Listeners('onDespawn', reporter);
    this.materialized = new Listeners('onMaterialized', reporter);
    this.add = new Listeners('onAdd', reporter);
    this.remove = new Listeners('onRemove', reporter);
    this.parent = new Listeners('onParentChange', reporter);
    this.owner = new Listeners('onOwnerChange', reporter);
  }

  /** Tells the listeners whose subject takes in the entity or, if one is given, is that component. */
  tell(listeners: Listeners<[EntityImpl]>, entity: EntityImpl, component?: ComponentDef): void {
    const { all } = listeners;
    const starts = listeners !== this.despawn && listeners !== this.remove;
    for (let i = 0; i < all.length; i++) {
      const { listener, subject, active } = all[i];
      // An earlier listener may have despawned the entity, or removed the component.
      if (starts && (!entity.alive || (component && !entity.holds(component)))) return;
      if (!active || !(component ? subject === component : concerns(subject, entity))) continue;
      if (listeners === this.spawn || listeners === this.add) this.begin(listeners.name, listener, entity, component);
      else this.reporter.run(listeners.name, listener, entity);
    }
  }

  /** Runs a listener that may return a clean-up, which is kept until the entity or the component goes. */
  begin(name: string, listener: (entity: EntityImpl) => unknown, entity: EntityImpl, component?: ComponentDef): void {
    const cleanUp = this.reporter.run(name, listener, entity) as (() => void) | undefined;
    if (typeof cleanUp !== 'function') return;
    if (!entity.alive || (component && !entity.holds(component))) this.reporter.run(name, cleanUp);
    else (entity.extras().cleanUps ??= []).push({ component, cleanUp });
  }

  /** Runs the clean-ups of a component, or without one those of the entity itself. */
  end(entity: EntityImpl, component?: ComponentDef): void {
    const { extra } = entity;
    if (!extra?.cleanUps) return;
    const due = extra.cleanUps.filter((kept) => kept.component === component);
    extra.cleanUps = extra.cleanUps.filter((kept) => kept.component !== component);
    for (const { cleanUp } of due) this.reporter.run(component ? 'onAdd' : 'onSpawn', cleanUp);
  }
}
