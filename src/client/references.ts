/** Knows which fields refer to each id, so that they signal a change when it streams in or out (rule F2). */
import { objects } from '../world/bag.js';
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import { LOCAL } from '../world/flags.js';
import type { Table } from '../world/table.js';
import { type ChangeJournal, isShadow } from './journal.js';

interface Referrer {
  readonly entity: EntityImpl;
  readonly column: Column;
  readonly ids: readonly number[];
}

export class References {
  private readonly byId = new Map<number, Set<Referrer>>();
  private readonly byField = new Map<Column, Map<EntityImpl, Referrer>>();
  private readonly columns = objects<readonly Column[]>();

  columnsOf(table: Table): readonly Column[] {
    return (this.columns[table.index] ??= table.columns.filter(
      (column) => column.flag !== LOCAL && column.type.rules.length > 0 && !isShadow(column),
    ));
  }

  updateAll(entity: EntityImpl): void {
    const columns = this.columnsOf(entity.table);
    for (let i = 0; i < columns.length; i++) this.update(entity, columns[i]);
  }

  /** Reads a field's references again. */
  update(entity: EntityImpl, column: Column): void {
    this.remove(entity, column);
    const ids: number[] = [];
    column.type.refs(column.raw(entity.row), (id) => ids.push(id));
    if (ids.length === 0) return;
    const referrer = { entity, column, ids };
    this.byField.set(column, (this.byField.get(column) ?? new Map<EntityImpl, Referrer>()).set(entity, referrer));
    for (const id of ids) this.byId.set(id, (this.byId.get(id) ?? new Set<Referrer>()).add(referrer));
  }

  remove(entity: EntityImpl, column: Column): void {
    const referrer = this.byField.get(column)?.get(entity);
    if (!referrer) return;
    this.byField.get(column)!.delete(entity);
    for (const id of referrer.ids)
      if (this.byId.get(id)?.delete(referrer) && this.byId.get(id)!.size === 0) this.byId.delete(id);
  }

  /** Notes the fields that refer to these entities, before they come or go. */
  noteReferrers(entities: readonly EntityImpl[], journal: ChangeJournal): void {
    if (this.byId.size === 0) return;
    for (const { key } of entities)
      for (const { entity, column } of this.byId.get(key) ?? []) journal.note(entity, column);
  }
}
