/** A client's pictures. An interpolated entity gets them when it is first drawn, so what is never drawn costs nothing. */
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { GONE } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { viewMakerFor } from './drawn-view.js';
import { Picture, type Timeline } from './picture.js';
import { recall } from './recall.js';
import { Smoothing } from './smoothing.js';

const NONE: readonly Picture[] = [];

export class Pictures {
  private readonly byEntity = new Map<EntityImpl, Picture[]>();
  private readonly smoothings = new Map<Store, Smoothing>();
  private readonly viewMakers = new Map<Store, (picture: Picture) => object>();
  private readonly jumpTicks = new WeakMap<EntityImpl, number>();
  sampledTick = 0;
  /** For a mover that is slowed by a budget, the tick that its numbers are of. */
  pacedTickOf: (entity: EntityImpl) => number | undefined = () => undefined;

  constructor(
    private readonly layouts: Layouts,
    private readonly timeline: Timeline,
  ) {
    layouts.core.signals.parent.add((entity) => {
      this.jumpTicks.set(entity, layouts.core.tick);
      for (const picture of this.of(entity)) {
        if (picture.store !== entity.table.transform) continue;
        picture.reset();
        if (!picture.isAhead) picture.sample(layouts.core.tick);
      }
    });
  }

  of(entity: EntityImpl): readonly Picture[] {
    return this.byEntity.get(entity) ?? NONE;
  }

  /** Undefined if the component has nothing to smooth. */
  obtain(entity: EntityImpl, store: Store): Picture | undefined {
    const own = this.of(entity);
    for (let i = 0; i < own.length; i++) if (own[i].store === store) return own[i];
    if (!this.smoothings.has(store)) this.smoothings.set(store, new Smoothing(store));
    const smoothing = this.smoothings.get(store)!;
    if (smoothing.fields.length === 0) return undefined;
    const picture = new Picture(entity, store, smoothing, this.timeline);
    this.byEntity.set(entity, [...own, picture]);
    return picture;
  }

  viewOf(entity: EntityImpl, store: Store): object | undefined {
    const picture = this.obtain(entity, store);
    if (!picture || picture.view) return picture?.view;
    if (!picture.isAhead && picture.trail.isEmpty) this.start(picture);
    if (!this.viewMakers.has(store)) this.viewMakers.set(store, viewMakerFor(picture));
    return (picture.view = this.viewMakers.get(store)!(picture));
  }

  /** The frame that is being read has teleported an entity. */
  cut(entity: EntityImpl): void {
    this.jumpTicks.set(entity, this.layouts.core.tick);
    for (const picture of this.of(entity)) picture.cut();
  }

  /** Begins a trail of frames. */
  start(picture: Picture): void {
    const { entity, smoothing } = picture;
    const pacedTick = this.pacedTickOf(entity);
    const tick = pacedTick ?? this.layouts.core.tick;
    const { baseline } = this.layouts.of(entity.table);
    if (baseline.isMoving(entity.row) && this.jumpTicks.get(entity) !== tick) {
      const values = new Float64Array(smoothing.kinds.length);
      recall(baseline, entity.row, smoothing, values);
      picture.trail.add(tick - 1, values);
    }
    picture.sample(tick);
    picture.isPaced = pacedTick !== undefined;
  }

  /** Call when a frame's state is in. */
  sampleFrame(): void {
    const { tick } = this.layouts.core;
    // Nothing is known about the way that things took in ticks that had no frame: they may have been teleported.
    const isGap = tick - this.sampledTick > 1;
    this.sampledTick = tick;
    if (this.byEntity.size === 0) return;
    for (const pictures of this.byEntity.values()) {
      if (pictures[0].entity.life === GONE) this.byEntity.delete(pictures[0].entity);
      else {
        const pacedTick = this.pacedTickOf(pictures[0].entity);
        for (let i = 0; i < pictures.length; i++) {
          const picture = pictures[i];
          if (picture.isAhead) continue;
          if (isGap) picture.reset();
          if (pacedTick === undefined && !picture.isPaced) picture.sample(tick);
          else picture.samplePaced(pacedTick ?? tick, pacedTick !== undefined);
        }
      }
    }
  }
}
