/** What is left of a correction. It is added to the right value, and shrinks to nothing over the field's interval. */
import { ANGLE, QUAT, shortWay, turn } from './blend.js';
import type { SmoothField, Smoothing } from './smoothing.js';

/** How far apart two values of a field are: in its own units, or in radians. */
export function distance({ at, kind, column }: SmoothField, a: Float64Array, b: Float64Array): number {
  if (kind === ANGLE) return Math.abs(shortWay(a[at] - b[at]));
  let [squares, opposite] = [0, 0];
  for (let i = at; i < at + column.width; i++) {
    squares += (a[i] - b[i]) ** 2;
    opposite += (a[i] + b[i]) ** 2;
  }
  return kind === QUAT ? 4 * Math.asin(Math.min(1, Math.sqrt(Math.min(squares, opposite)) / 2)) : Math.sqrt(squares);
}

export class Glide {
  private readonly offsets: Float64Array;
  /** For each field, when its offset is gone. */
  private readonly endsMs: Float64Array;

  constructor(private readonly smoothing: Smoothing) {
    this.offsets = new Float64Array(smoothing.kinds.length);
    this.endsMs = new Float64Array(smoothing.fields.length).fill(-Infinity);
  }

  /** Has one field go on from `shown` to `right`, or snap if they are too far apart. */
  start(index: number, shown: Float64Array, right: Float64Array, nowMs: number): void {
    const { offsets } = this;
    const field = this.smoothing.fields[index];
    const { at, kind, column, intervalMs, snap } = field;
    this.endsMs[index] = distance(field, shown, right) > snap ? -Infinity : nowMs + intervalMs;
    if (kind !== QUAT) {
      for (let i = at; i < at + column.width; i++) offsets[i] = shown[i] - right[i];
      if (kind === ANGLE) offsets[at] = shortWay(offsets[at]);
      return;
    }
    for (let axis = 0; axis < 4; axis++) offsets[at + axis] = axis < 3 ? -right[at + axis] : right[at + axis];
    turn(offsets, at, shown[at], shown[at + 1], shown[at + 2], shown[at + 3]);
    if (offsets[at + 3] < 0) for (let i = at; i < at + 4; i++) offsets[i] = -offsets[i];
  }

  /** @returns False if nothing is left. */
  addTo(values: Float64Array, nowMs: number): boolean {
    const { offsets, endsMs } = this;
    let isLeft = false;
    for (let index = 0; index < endsMs.length; index++) {
      const { at, kind, column, intervalMs } = this.smoothing.fields[index];
      const share = Math.min(1, (endsMs[index] - nowMs) / intervalMs);
      if (!(share > 1e-9)) continue;
      isLeft = true;
      if (kind !== QUAT) for (let i = at; i < at + column.width; i++) values[i] += share * offsets[i];
      else {
        const w = 1 + share * (offsets[at + 3] - 1);
        turn(values, at, share * offsets[at], share * offsets[at + 1], share * offsets[at + 2], w);
      }
    }
    return isLeft;
  }
}
