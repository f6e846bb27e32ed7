/** The fields of a node that prediction saves, compares and restores. Both sides list them in the same order. */
import { isOwnerWritten } from '../assets/simulation.js';
import { repointed } from '../schema/values/links.js';
import type { Raw } from '../schema/values/type.js';
import { numbersOf } from '../schema/values/vector.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, GUARDED, LOCAL } from '../world/flags.js';
import { NumberColumn } from '../world/number-column.js';
import { eachMember } from '../world/tree.js';

export interface FieldSite<C extends Column = Column> {
  readonly entity: EntityImpl;
  readonly column: C;
}

export interface NumberSite extends FieldSite<NumberColumn> {
  /** Where its numbers start among the node's. */
  readonly at: number;
}

export function isOwnerColumn({ table, store, field }: Column): boolean {
  return field !== undefined && table.entry !== undefined && isOwnerWritten(table.entry, store.component, field);
}

/** Stores a copy of a value, unless the field has it. */
export function put({ entity, column }: FieldSite, raw: Raw): void {
  if (column.equals(entity.row, raw)) return;
  column.fill(entity.row, column instanceof NumberColumn ? raw : column.type.clone(raw, column.table.core));
}

/** Puts other ids in place of some in the fields that are never sent, such as the target of a client's camera. */
export function repointLocalFields(core: Core, ids: ReadonlyMap<number, number>): void {
  for (const { columns, entities } of core.tables) {
    for (const column of columns) {
      if (column.flag !== LOCAL || column.type.rules.length === 0) continue;
      entities.forEach((entity, row) => {
        if (!entity || column.store.present[row] === ABSENT) return;
        const raw = repointed(column.type, column.raw(row), ids, core);
        if (raw !== column.raw(row)) column.fill(row, raw);
      });
    }
  }
}

/** A frozen copy of a value that a column had. */
export function copyOf(column: Column, raw: Raw): unknown {
  if (!(column instanceof NumberColumn) || !column.axes) return column.type.copy(raw, column.table.core);
  return Object.freeze(Object.fromEntries(column.axes.map((name, axis) => [name, numbersOf(raw)[axis]])));
}

export class Sites {
  readonly members: EntityImpl[] = [];
  readonly numbers: NumberSite[] = [];
  readonly values: FieldSite[] = [];
  /** Those of `numbers` that the wire rounds. */
  readonly rounded: readonly NumberSite[];
  /** Those of both that a condition or a group may hide. */
  readonly guarded: readonly FieldSite[];
  readonly count: number;

  constructor(root: EntityImpl) {
    let count = 0;
    eachMember(root, (entity) => {
      this.members.push(entity);
      for (const { toggle, columns } of entity.table.stores) {
        for (const column of toggle ? [toggle, ...columns] : columns) {
          if (column.flag === LOCAL || isOwnerColumn(column)) continue;
          if (!(column instanceof NumberColumn)) this.values.push({ entity, column });
          else this.numbers.push({ entity, column, at: (count += column.width) - column.width });
        }
      }
    });
    this.count = count;
    this.guarded = [...this.numbers, ...this.values].filter(({ column }) => column.flag === GUARDED);
    this.rounded = this.numbers.filter(({ column: { element } }) => element.step && element.kind === 'float');
  }
}
