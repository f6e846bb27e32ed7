/**
 * Fields behind a condition or in a group. They travel in a frame's private part, addressed by id.
 *
 *   guarded = id, then for each guard of the entity one of: 0 (nothing new), 1 0 changes, 1 1 0 (hidden), 1 1 1 fields
 */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { EntityImpl } from '../world/entity.js';
import type { Layout } from './layout.js';
import type { Receiver } from './receiver.js';
import { inject, readChange, readDifferences, writeChange, writeDifferences } from './values.js';

/** This tick's changes of one entity, encoded once for all who get them. */
export interface GuardedChanges {
  /** The guards that have any. */
  readonly mask: number;
  readonly sink: BitSink;
  /** Where each guard's bits start, and where the last ends. */
  readonly bounds: readonly number[];
}

export function encodeGuardedChanges(sink: BitSink, { guarded }: Layout, row: number): GuardedChanges {
  const bounds = [sink.bitLength];
  let mask = 0;
  guarded.forEach((columns, guard) => {
    if (columns.some(({ marks }) => marks[row] !== 0)) {
      mask |= 1 << guard;
      for (const column of columns) if (sink.flag(column.marks[row] !== 0)) writeChange(sink, column, row);
    }
    bounds.push(sink.bitLength);
  });
  return { mask, sink, bounds };
}

/** Brings a client from the guards that it `had` to those that it `has`. */
export function writeGuarded(
  out: BitSink,
  layout: Layout,
  entity: EntityImpl,
  had: number,
  has: number,
  changes: GuardedChanges | undefined,
): void {
  out.putWide(entity.key);
  for (let guard = 0; guard < layout.guarded.length; guard++) {
    const bit = 1 << guard;
    const switched = ((had ^ has) & bit) !== 0;
    if (!out.flag(switched || (has & (changes?.mask ?? 0) & bit) !== 0)) continue;
    if (!out.flag(switched)) out.copy(changes!.sink, changes!.bounds[guard], changes!.bounds[guard + 1]);
    else if (out.flag((has & bit) !== 0)) writeDifferences(out, layout, entity, layout.guarded[guard]);
  }
}

export function readGuarded(input: BitSource, key: number, { layouts, journal }: Receiver): void {
  const entity = layouts.core.index.get(key);
  if (!entity?.entry.onWire) throw malformed('it has fields for an entity that is not there');
  const { table, row } = entity;
  const layout = layouts.of(table);
  layout.guarded.forEach((columns, guard) => {
    if (!input.flag()) return;
    if (!input.flag()) {
      for (const column of columns) if (input.flag()) readChange(input, column, row, journal);
    } else if (input.flag()) {
      table.seen[row] |= 1 << guard;
      readDifferences(input, layout, entity, columns, journal);
    } else {
      table.seen[row] &= ~(1 << guard);
      for (const column of columns) inject(column, row, layout.baseOf(entity, column), journal);
    }
  });
}
