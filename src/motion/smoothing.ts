/** Which fields of a component are smoothed, and how. */
import type { Options } from '../schema/field.js';
import { VectorType } from '../schema/values/vector.js';
import { LOCAL } from '../world/flags.js';
import { NumberColumn } from '../world/number-column.js';
import type { Store } from '../world/store.js';
import { ANGLE, PLAIN, QUAT } from './blend.js';

/** Unless set: how long a correction glides, and the largest one that does. */
export const INTERVAL_MS = 200;
export const SNAP = 5;

export interface SmoothField {
  readonly column: NumberColumn;
  /** Where its numbers start among the component's. */
  readonly at: number;
  readonly kind: number;
  readonly intervalMs: number;
  /** The largest correction that glides, and the largest step between ticks that is interpolated. */
  readonly snap: number;
  readonly stepSnap: number;
}

function kindOf({ type, element }: NumberColumn): number {
  return type instanceof VectorType && type.kind === 'quat' ? QUAT : element.isAngle ? ANGLE : PLAIN;
}

export class Smoothing {
  readonly fields: SmoothField[] = [];
  readonly kinds: Uint8Array;
  readonly snapsSteps: boolean;

  /** @param isWanted Picks among the fields that are smoothed. */
  constructor(store: Store, isWanted: (options: Options) => boolean = () => true) {
    const kinds: number[] = [];
    for (const column of store.columns) {
      if (!(column instanceof NumberColumn) || column.flag === LOCAL) continue;
      const { spec } = column.field!;
      const options = spec.spatial ? { interpolate: true, ...store.table.core.protocol.smoothing } : spec.options;
      if (!(options.interpolate ?? !column.element.discrete) || !isWanted(options)) continue;
      const { intervalMs = INTERVAL_MS, snap } = options as { intervalMs?: number; snap?: number };
      const kind = kindOf(column);
      // A transform's snap distance is a length, which says nothing about its rotation.
      const own = spec.spatial && kind !== PLAIN ? undefined : snap;
      this.fields.push({ column, at: kinds.length, kind, intervalMs, snap: own ?? SNAP, stepSnap: own ?? Infinity });
      for (let axis = 0; axis < column.width; axis++) kinds.push(kind);
    }
    this.kinds = Uint8Array.from(kinds);
    this.snapsSteps = this.fields.some(({ stepSnap }) => stepSnap < Infinity);
  }

  /** Copies a row's numbers out of its columns. */
  read(row: number, out: Float64Array): void {
    const { fields } = this;
    for (let i = 0; i < fields.length; i++) {
      const { column, at } = fields[i];
      const { data, width } = column;
      for (let axis = 0; axis < width; axis++) out[at + axis] = data[row * width + axis];
    }
  }
}
