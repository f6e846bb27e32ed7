/** One component of one entity as it is drawn: a moment on its trail, plus what is left of its corrections. */
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import { GONE } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { distance, Glide } from './glide.js';
import type { Smoothing } from './smoothing.js';
import { Trail } from './trail.js';

/** The moments that pictures are read at. */
export interface Timeline {
  readonly nowMs: number;
  /** Changes whenever any of these has. */
  readonly stamp: number;
  readonly drawnTick: number;
  readonly predictedTick: number;
  /** Nothing before this will be drawn again. Unlike `drawnTick`, it may be asked for between frames. */
  readonly pastTick: number;
  /** How far past its newest frame an interpolated node goes on. */
  readonly beyondTicks: number;
  readonly pacedBeyondTicks: number;
  /** Whether this client has assigned the field as its owner. It is then drawn as it is. */
  isOwn(column: Column, row: number): boolean;
}

export class Picture {
  readonly trail: Trail;
  /** Whether its trail is of predicted ticks, and not of frames. */
  isAhead = false;
  /** Whether a budget leaves gaps between its samples, across which it goes on as it went. */
  isPaced = false;
  /** What `entity.drawn` returns. */
  view: object | undefined = undefined;
  private readonly values: Float64Array;
  private stamp = -1;
  private glide: Glide | undefined = undefined;
  /** What was drawn before a correction, and the same without the glide. */
  private before: readonly [shown: Float64Array, plain: Float64Array] | undefined = undefined;
  private wasCut = false;

  constructor(
    readonly entity: EntityImpl,
    readonly store: Store,
    readonly smoothing: Smoothing,
    private readonly timeline: Timeline,
  ) {
    this.trail = new Trail(smoothing.kinds);
    this.values = new Float64Array(smoothing.kinds.length);
  }

  /** The numbers to draw. */
  current(): Float64Array {
    const { timeline, values, entity } = this;
    if (entity.life === GONE) entity.checkLive();
    if (this.stamp !== timeline.stamp || this.trail.isEmpty) {
      this.readPlain(values);
      if (this.glide?.addTo(values, timeline.nowMs) === false) this.glide = undefined;
      this.stamp = timeline.stamp;
    }
    return values;
  }

  private readPlain(out: Float64Array): void {
    const { trail, timeline } = this;
    if (trail.isEmpty) this.smoothing.read(this.entity.row, out);
    else if (this.isAhead) trail.at(timeline.predictedTick, out);
    else trail.at(timeline.drawnTick, out, this.isPaced ? timeline.pacedBeyondTicks : timeline.beyondTicks);
  }

  isOwn(column: Column): boolean {
    return this.timeline.isOwn(column, this.entity.row);
  }

  /** Adds what the columns have now. */
  sample(tick: number): void {
    const { values, trail, smoothing, timeline } = this;
    smoothing.read(this.entity.row, values);
    this.stamp = -1;
    if (!this.isAhead && smoothing.snapsSteps && this.isLongStep(tick)) trail.cut();
    trail.forget(this.isAhead ? tick - 2 : timeline.pastTick);
    trail.add(tick, values);
  }

  /** Adds what the columns have if that is news, and glides over to it from where it had been expected. */
  samplePaced(tick: number, isPaced: boolean): void {
    const { trail } = this;
    if (tick <= trail.newestTick) return;
    // Otherwise nothing was drawn past the newest sample.
    if (tick > trail.newestTick + 1 && !trail.isCut) this.keepShown();
    this.sample(tick);
    this.isPaced = isPaced;
    this.endCorrection();
  }

  private keepShown(): void {
    if (this.trail.isEmpty || this.before) return;
    this.before = [this.current().slice(), this.values.slice()];
    this.readPlain(this.before[1]);
  }

  private isLongStep(tick: number): boolean {
    const { values, trail } = this;
    if (trail.isEmpty) return false;
    const last = values.map((_, i) => trail.newest(i));
    const ticks = this.isPaced ? tick - trail.newestTick : 1;
    return this.smoothing.fields.some((field) => distance(field, values, last) > ticks * field.stepSnap);
  }

  /** Has the trail go on from where it is at this moment, and not from its newest sample. */
  branch(tick: number): void {
    if (this.trail.isEmpty) return;
    this.trail.at(tick, this.values);
    this.trail.add(tick, this.values);
    this.stamp = -1;
  }

  /** Starts a new trail. Once it has samples, `endCorrection` glides over to it. */
  beginCorrection(isAhead: boolean): void {
    this.keepShown();
    this.isAhead = isAhead;
    this.trail.clear();
  }

  endCorrection(): void {
    const { before, values, smoothing, wasCut } = this;
    this.before = undefined;
    this.wasCut = false;
    if (!before) return;
    this.readPlain(values);
    this.stamp = -1;
    smoothing.fields.forEach((field, index) => {
      if (distance(field, before[1], values) < 1e-9) return;
      (this.glide ??= new Glide(smoothing)).start(index, wasCut ? values : before[0], values, this.timeline.nowMs);
    });
  }

  /** The authority has teleported it. */
  cut(): void {
    if (this.isAhead) this.wasCut = true;
    else this.trail.cut();
  }

  /** Its past is relative to another parent, and of no use. */
  reset(): void {
    this.trail.clear();
    this.glide = this.before = undefined;
    this.stamp = -1;
  }
}
