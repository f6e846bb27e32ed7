/** One component of every row of a table: its columns, its accessors and whether it is there. */
import { isRecord } from '../checks.js';
import { badArgument, show } from '../errors.js';
import type { ComponentDef, PrototypeDef } from '../schema/component.js';
import type { Raw } from '../schema/values/type.js';
import { type ComponentAccessor, makeAccessor, retireAccessor } from './accessor.js';
import { lengthened, objects } from './bag.js';
import type { Column } from './column.js';
import { fieldOf } from './failures.js';
import { ABSENT } from './flags.js';
import { startValues } from './start-values.js';
import type { Table } from './table.js';
import { ValueColumn } from './value-column.js';

export class Store {
  /** By field number. */
  readonly columns = objects<Column>();
  /** For an optional item: the column that sends whether it is switched on. */
  toggle: Column | undefined = undefined;
  present = new Uint8Array(0);
  /** Made on first use and kept. The array only grows once one is asked for, and entities hold the usual one's. */
  accessors = objects<ComponentAccessor | undefined>();
  private copies: Map<number, Record<string, unknown>> | undefined = undefined;

  /** @param index Its place in the table, and in the prototypes of the table's blueprints. */
  constructor(
    readonly table: Table,
    readonly component: ComponentDef,
    readonly index: number,
    readonly isItem: boolean,
  ) {}

  accessor(row: number): ComponentAccessor {
    if (this.component === this.table.usual)
      return (this.table.entities[row]!.accessor ??= makeAccessor(this.component, this.columns, row));
    if (row >= this.accessors.length) this.accessors = lengthened(this.accessors, this.table.capacity);
    return (this.accessors[row] ??= makeAccessor(this.component, this.columns, row));
  }

  /** Rebuilds only the fields that changed, so the copy and its parts keep their identity until then. */
  copy(row: number): object {
    const old = (this.copies ??= new Map()).get(row);
    const copy: Record<string, unknown> = {};
    let same = old !== undefined;
    for (const column of this.columns) {
      const { name } = column.field!;
      const value = column.copy(row);
      const kept = old !== undefined && column.field!.sameCopy(old[name], value);
      copy[name] = kept ? old[name] : value;
      same &&= kept;
    }
    if (same) return old!;
    this.copies.set(row, Object.freeze(copy));
    return copy;
  }

  fill(row: number, prototype: PrototypeDef): void {
    const values = prototype.links.length > 0 ? startValues(this.table.entities[row]!, prototype) : prototype.values;
    const { columns } = this;
    for (let i = 0; i < columns.length; i++) columns[i].fill(row, values[i]);
  }

  /** Lays a spawn's values over those of the prototype. */
  start(row: number, values: unknown, place: string): void {
    this.checkValues(values, place);
    const { columns, component } = this;
    const { fields } = component;
    let index = 0;
    for (const name in values) {
      // They are usually given in the order of the fields, which spares a look-up.
      if (index === fields.length || fields[index].name !== name) index = fieldOf(component, name, place).index;
      const value = values[name];
      if (value !== undefined) columns[index].start(row, value);
      index++;
    }
  }

  /** Checks values for every field, taking what is missing from `base`. */
  check(values: unknown, base: readonly Raw[] | undefined, place: string): Raw[] {
    this.checkValues(values, place);
    for (const name in values) fieldOf(this.component, name, place);
    return this.columns.map((column, i) => {
      const value = values[column.field!.name];
      return value === undefined && base ? base[i] : column.check(value, base?.[i]);
    });
  }

  private checkValues(values: unknown, place: string): asserts values is Record<string, unknown> {
    if (isRecord(values)) return;
    throw badArgument(`${place} needs an object of values for ${this.component.name}, but got ${show(values)}.`);
  }

  /** Makes the component absent, and ends every handle to it. */
  retire(row: number): void {
    this.present[row] = ABSENT;
    this.copies?.delete(row);
    const entity = this.table.entities[row];
    const isUsual = this.component === this.table.usual;
    const accessor = isUsual ? entity?.accessor : row < this.accessors.length ? this.accessors[row] : undefined;
    if (!accessor) return;
    retireAccessor(accessor);
    if (isUsual) entity!.accessor = undefined;
    else this.accessors[row] = undefined;
    if (!entity?.alive) return;
    for (const column of this.columns) if (column instanceof ValueColumn) column.dropHandles(row);
  }
}
