/**
 * A mover is sampled every tick anyway, so its writes need not be queued. It is flagged STEADY, and the only thing
 * left to watch for is that it leaves its cell.
 */
import type { Layout } from '../wire/layout.js';
import type { Bag } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import { STEADY } from '../world/flags.js';
import type { NumberColumn } from '../world/number-column.js';
import type { ServerFeed } from './feed.js';
import { staysIn } from './grid.js';

/** In place of a cell, for a mover whose position does not decide its container. */
const NO_CELL = -(2 ** 30);

export function markSteady(entity: EntityImpl, { table, feeds, baseline, isRoot }: Layout<ServerFeed>): void {
  const { row, extra } = entity;
  // What streams on its own is worked out from the queue, when it or an ancestor moves.
  if (table.independent || extra?.independentBelow) return;
  // Writes to a steady mover pass no check, and a ghost must refuse them.
  if (entity.isProxy) return;
  const { container } = feeds[row]!;
  const hasCell = isRoot && container.name === undefined && extra?.parent === undefined;
  if (hasCell && Math.max(Math.abs(container.column), Math.abs(container.row)) >= -NO_CELL) return;
  const mover = baseline.movers.of(row)!;
  mover.cellColumn = hasCell ? container.column | 0 : NO_CELL;
  mover.cellRow = hasCell ? container.row | 0 : 0;
  table.flags[row] |= STEADY;
}

/** Has the entity's writes queued again. */
export function unsteady({ table, row }: EntityImpl): void {
  table.flags[row] &= ~STEADY;
}

/** Finds the steady movers that have left their cells. */
export function findCrossers({ table, baseline }: Layout, scale: number, into: Bag<EntityImpl>): void {
  const { all } = baseline.movers;
  const { data, width } = table.transform!.columns[0] as NumberColumn;
  const { flags } = table;
  for (let i = 0; i < all.length; i++) {
    const { row, mask, cellColumn, cellRow } = all[i];
    if (mask === 0 || cellColumn === NO_CELL) continue;
    const x = data[row * width] * scale;
    const y = data[row * width + width - 1] * scale;
    if (!staysIn(cellColumn, cellRow, x, y) && flags[row] & STEADY) into.push(table.entities[row]!);
  }
}
