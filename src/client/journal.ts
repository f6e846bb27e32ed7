/** The watched fields that a frame changes, with their values from before it. */
import type { Entity } from '../schema/handles.js';
import { samePlain } from '../schema/values/plain.js';
import type { Journal } from '../wire/baseline.js';
import { objects } from '../world/bag.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ANNOUNCED, BUILDING, INJECTED, NOTED } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { depthOf } from '../world/tree.js';

export interface Note {
  readonly entity: EntityImpl;
  readonly column: Column;
  /** Whether anyone listens, and so whether `previous` was kept. */
  heard: boolean;
  readonly previous: unknown;
}

export function isShadow(column: Column): boolean {
  return column.field !== undefined && column.store.columns[column.field.index] !== column;
}

export function runBeforeInject(entity: EntityImpl, store: Store): void {
  const { name, hooks } = store.component;
  if (!hooks.beforeInject || !store.table.core.runsHooks) return;
  store.table.core.reporter.run(
    `${name}'s beforeInject`,
    hooks.beforeInject,
    store.accessor(entity.row),
    entity as unknown as Entity,
  );
}

/** Sorts parents before their children, and leaves the order alone otherwise. */
export function parentsFirst<T>(items: T[], entityOf: (item: T) => EntityImpl): T[] {
  if (!items.some((item) => entityOf(item).extra?.parent)) return items;
  return items.sort((a, b) => depthOf(entityOf(a)) - depthOf(entityOf(b)));
}

export class ChangeJournal implements Journal {
  notes = objects<Note>();

  constructor(private readonly core: Core) {}

  before(column: Column, row: number): void {
    const { store } = column;
    const entity = column.table.entities[row]!;
    if (entity.life === BUILDING) return;
    const injects =
      store.component.hooks.beforeInject && column.field && !isShadow(column) && store.present[row] === ANNOUNCED;
    if (injects && !store.columns.some(({ marks }) => marks[row] & INJECTED)) runBeforeInject(entity, store);
    this.note(entity, column);
    column.marks[row] |= INJECTED;
  }

  /** Keeps a field's value as it reads now. */
  note(entity: EntityImpl, column: Column): void {
    const { row, extra } = entity;
    const { field, marks } = column;
    if (marks[row] & NOTED) return;
    marks[row] |= NOTED;
    const listened =
      field && (this.core.signals.change.get(field)?.all.length || extra?.listeners?.get(field)?.all.length);
    const heard = Boolean(listened) && !isShadow(column) && column.store.present[row] === ANNOUNCED;
    this.notes.push({ entity, column, heard, previous: heard ? column.copy(row) : undefined });
  }

  /** Takes back what was noted of a field. */
  silence(entity: EntityImpl, column: Column): void {
    column.marks[entity.row] = 0;
    for (const note of this.notes) if (note.entity === entity && note.column === column) note.heard = false;
  }

  /** Ends the journal of one frame. @returns Its notes. */
  close(): Note[] {
    const { notes } = this;
    if (notes.length === 0) return notes;
    this.notes = objects();
    for (const { entity, column } of notes) column.marks[entity.row] = 0;
    return notes;
  }

  signal(notes: readonly Note[]): void {
    if (notes.length === 0) return;
    const heard = notes.filter((note) => note.heard);
    for (const { entity, column, previous } of parentsFirst(heard, (note) => note.entity)) {
      if (!entity.alive || column.store.present[entity.row] !== ANNOUNCED) continue;
      const value = column.copy(entity.row);
      if (samePlain(value, previous)) continue;
      this.core.signals.change.get(column.field!)?.emit(entity, value, previous);
      entity.extra?.listeners?.get(column.field!)?.emit(value, previous);
    }
  }
}
