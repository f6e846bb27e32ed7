/** Lag compensation: keeps where things were, and puts them back there for as long as a callback runs. */
import { badArgument } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { GONE } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { ticksIn } from './inputs.js';
import { Smoothing } from './smoothing.js';
import { Trail } from './trail.js';

/** One component of one entity. */
interface Past {
  readonly smoothing: Smoothing;
  readonly trail: Trail;
  readonly values: Float64Array;
}

interface Moved {
  readonly entity: EntityImpl;
  readonly smoothing: Smoothing;
  readonly present: Float64Array;
  readonly past: Float64Array;
}

export class Rewinder {
  private readonly byEntity = new Map<EntityImpl, readonly Past[]>();
  private readonly smoothings = new Map<Store, Smoothing>();
  private readonly reach: number;

  constructor(
    private readonly core: Core,
    limits: Limits,
  ) {
    this.reach = ticksIn(limits.rollbackMs, core);
    if (core.protocol.rewound.size === 0) return;
    for (const signal of [core.signals.spawn, core.signals.arrive])
      signal.add((entity) => void (core.protocol.rewound.has(entity.entry) && this.keep(entity)));
    core.signals.parent.add((entity) => this.byEntity.get(entity)?.forEach(({ trail }) => trail.clear()));
  }

  private keep(entity: EntityImpl): void {
    const pasts = entity.table.stores.flatMap((store) => {
      // Were every number put back, damage would be taken from a past health.
      if (!this.smoothings.has(store))
        this.smoothings.set(store, new Smoothing(store, (options) => !!options.interpolate));
      const smoothing = this.smoothings.get(store)!;
      const { kinds } = smoothing;
      return kinds.length > 0 ? [{ smoothing, trail: new Trail(kinds), values: new Float64Array(kinds.length) }] : [];
    });
    if (pasts.length > 0) this.byEntity.set(entity, pasts);
  }

  cut(entity: EntityImpl): void {
    this.byEntity.get(entity)?.forEach(({ trail }) => trail.cut());
  }

  /** Call at the end of a tick. */
  record(): void {
    if (this.byEntity.size === 0) return;
    const { tick } = this.core;
    for (const [entity, pasts] of this.byEntity) {
      if (entity.life === GONE) this.byEntity.delete(entity);
      else {
        for (const { smoothing, trail, values } of pasts) {
          smoothing.read(entity.row, values);
          trail.forget(tick - this.reach);
          trail.add(tick, values);
        }
      }
    }
  }

  /** @param isDrawnLate Whether the client holds an entity and interpolates it. */
  rewind<T>(lagTicks: number, isDrawnLate: (entity: EntityImpl) => boolean, look: () => T): T {
    const { core } = this;
    if (core.protocol.rewound.size === 0) {
      throw badArgument('server.rewind has nothing to move back. Set rewind: true in the prefabs that can be hit.');
    }
    const tick = core.tick - Math.max(0, Math.min(lagTicks, this.reach));
    const moved: Moved[] = [];
    for (const [entity, pasts] of this.byEntity) {
      if (entity.life === GONE || !isDrawnLate(entity)) continue;
      for (const { smoothing, trail, values } of pasts) {
        if (trail.isEmpty) continue;
        const [present, past] = [values.slice(), values.slice()];
        smoothing.read(entity.row, present);
        trail.at(tick, past);
        moved.push({ entity, smoothing, present, past });
      }
    }
    for (const one of moved) swap(one, one.present, one.past);
    try {
      return look();
    } finally {
      for (const one of moved) swap(one, one.past, one.present);
    }
  }
}

/** Replaces the numbers that still are as in `from`. What was assigned meanwhile stays. */
function swap({ entity, smoothing }: Moved, from: Float64Array, to: Float64Array): void {
  for (const { column, at } of smoothing.fields) {
    const { data, width } = column;
    for (let axis = 0, i = entity.row * width; axis < width; axis++, i++) {
      if (data[i] === from[at + axis]) data[i] = to[at + axis];
    }
  }
}
