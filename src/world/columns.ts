/** Direct access to a component's numbers, for systems that touch thousands of entities. */
import { ReplicationError } from '../errors.js';
import type { AnyComponent, ComponentDef } from '../schema/component.js';
import type { Entity } from '../schema/handles.js';
import type { Core } from './core.js';
import { ABSENT, DEAD, PROXY, REPLACED } from './flags.js';
import { NumberColumn } from './number-column.js';
import type { Store } from './store.js';

/** The rows of one prefab entry. It is good until the next spawn, which may move the arrays. */
export interface ColumnChunk<C extends AnyComponent> {
  /** Rows run from 0 to `size - 1`; some may be empty. */
  readonly size: number;
  /** One array for each number or vector field. A vector's parts lie side by side, as in `position[3 * row + 2]`. */
  readonly fields: {
    readonly [K in keyof C['~fields'] as C['~fields'][K] extends { '~numeric': true } ? K : never]: Float64Array;
  };
  /** Undefined for an empty row. */
  entity(row: number): Entity<C> | undefined;
  /** Call after writing to a row. A number that its field cannot hold is replaced by the nearest, and throws. */
  changed(row: number): void;
}

class Chunk {
  readonly size: number;
  readonly fields: Record<string, Float64Array>;
  readonly #store: Store;
  readonly #columns: readonly NumberColumn[];
  readonly #capacity: number;

  constructor(store: Store) {
    this.#store = store;
    this.#columns = store.columns.filter((column) => column instanceof NumberColumn);
    this.#capacity = store.table.capacity;
    this.size = store.table.size;
    this.fields = Object.fromEntries(this.#columns.map(({ field, data }) => [field!.name, data]));
  }

  entity(row: number): unknown {
    const entity = this.#store.present[row] > ABSENT ? this.#store.table.entities[row] : undefined;
    return entity?.isGhost ? undefined : entity;
  }

  changed(row: number): void {
    const { table, present } = this.#store;
    const isPlain = present[row] > ABSENT && (table.flags[row] & (PROXY | DEAD)) === 0 && !table.core.locked;
    if (!isPlain || table.capacity !== this.#capacity) this.#checkWritable(row);
    const columns = this.#columns;
    let fits = true;
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      if (!column.isOpen(row)) column.mark(row, REPLACED);
      fits &&= column.isAccepted(row);
    }
    if (!fits) this.#repair(row);
  }

  #checkWritable(row: number): void {
    const { component, table } = this.#store;
    if (!this.entity(row))
      throw new ReplicationError('DEAD_HANDLE', `Row ${row} has no ${component.name}. Check entity(row) first.`);
    if (table.capacity !== this.#capacity)
      throw new ReplicationError(
        'DEAD_HANDLE',
        'A spawn has moved these columns. Call world.columns() again after one.',
      );
    for (const column of this.#columns) column.checkWritable(row);
  }

  #repair(row: number): void {
    let refused: unknown;
    for (const column of this.#columns) {
      const { data, width } = column;
      for (let axis = 0, at = row * width; axis < width; axis++, at++) {
        try {
          data[at] = column.checked(data[at], axis);
        } catch (error) {
          data[at] = column.repaired(data[at]);
          refused ??= error;
        }
      }
    }
    if (refused) throw refused;
  }
}

/** @internal */
export function chunksOf(core: Core, component: ComponentDef): readonly unknown[] {
  return core.tables.flatMap((table) => table.storeOf(component) ?? []).map((store) => new Chunk(store));
}
