/** One field on the wire: whole, as a difference from its prefab, or as this tick's change. */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { Cell } from '../schema/values/cell.js';
import type { Raw } from '../schema/values/type.js';
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import { REPLACED } from '../world/flags.js';
import type { ValueColumn } from '../world/value-column.js';
import type { Journal } from './baseline.js';
import type { Layout } from './layout.js';

/** Stores what arrived, unless it is what the client has. */
export function inject(column: Column, row: number, raw: Raw, journal: Journal): void {
  if (column.equals(row, raw)) return;
  if (column.watched) journal.before(column, row);
  column.fill(row, raw);
}

export function writeDifferences(out: BitSink, layout: Layout, entity: EntityImpl, columns: readonly Column[]): void {
  const bases = layout.basesOf(entity, columns);
  for (let i = 0; i < columns.length; i++) {
    const column = columns[i];
    if (out.flag(!column.equals(entity.row, bases[i]))) column.write(out, entity.row);
  }
}

export function readDifferences(
  input: BitSource,
  layout: Layout,
  entity: EntityImpl,
  columns: readonly Column[],
  journal: Journal,
): void {
  const bases = layout.basesOf(entity, columns);
  for (let i = 0; i < columns.length; i++) {
    const column = columns[i];
    inject(column, entity.row, input.flag() ? column.read(input) : bases[i], journal);
  }
}

/** Writing a change uses it up. */
export function writeChange(out: BitSink, column: Column, row: number): void {
  if (!column.type.mutable || out.flag((column.marks[row] & REPLACED) !== 0)) column.write(out, row);
  else (column.raw(row) as Cell).writePatch(out);
  column.settle(row);
}

export function readChange(input: BitSource, column: Column, row: number, journal: Journal): void {
  if (!column.type.mutable || input.flag()) return inject(column, row, column.read(input), journal);
  if (column.watched) journal.before(column, row);
  (column as ValueColumn).applyPatch(input, row);
}

export function settleAll(columns: readonly Column[], row: number): void {
  for (let i = 0; i < columns.length; i++) columns[i].settle(row);
}
