/**
 * Slow paths that must stay out of a game's loop. V8 inlines only so much there, and would spend it on these, of which
 * it sees a lot in the first ticks. It cannot tell what `call` on an import will reach, so they are called that way.
 */
import type { ComponentDef } from '../schema/component.js';
import type { Column } from './column.js';
import type { EntityImpl } from './entity.js';
import { GONE } from './flags.js';
import type { NumberColumn } from './number-column.js';

export function assign(this: Column, row: number, value: unknown): void {
  this.set(row, value);
}

export function put(this: NumberColumn, row: number, axis: number, value: unknown): void {
  this.put(row, axis, value as number);
}

/** `entity.get`, for any component but its usual one. */
export function find(this: EntityImpl, component: ComponentDef): unknown {
  const store = this.life === GONE ? undefined : this.table.storeOf(component);
  const accessor = store && this.row < store.accessors.length ? store.accessors[this.row] : undefined;
  return accessor ?? this.firstGet(component);
}
