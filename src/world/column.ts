/** One field of every row of a table. A column checks what is assigned and tells the table what changed. */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { FieldDef } from '../schema/component.js';
import { LocalType } from '../schema/values/scalars.js';
import { placed, type Raw, type ValueType } from '../schema/values/type.js';
import { grown } from './bag.js';
import { deadHandle, notAuthority, readOnlyNow } from './failures.js';
import { DEAD, LOCAL, MOVED, PROXY, REPLACED, STEADY } from './flags.js';
import type { Store } from './store.js';
import type { Table } from './table.js';

export interface ColumnSetup {
  readonly store: Store;
  /** Undefined for the switch of an optional component. */
  readonly field: FieldDef | undefined;
  readonly type: ValueType;
  /** The row flag that a write sets: MOVED, CHANGED, GUARDED or LOCAL. */
  readonly flag: number;
}

const CLOSED = new Uint8Array(0);

export abstract class Column {
  readonly table: Table;
  readonly store: Store;
  readonly field: FieldDef | undefined;
  readonly type: ValueType;
  readonly flag: number;
  readonly label: string;
  marks = new Uint8Array(0);
  /** A write has nothing to do but store while `gate[row] & bit` is set. */
  gate: Uint8Array = this.marks;
  protected readonly bit: number;
  /** Whether a client must journal changes to it. */
  watched = false;
  /** The column that the wire reads and writes: this one, or a shadow of it. */
  wire: Column = this;

  constructor({ store, field, type, flag }: ColumnSetup) {
    this.table = store.table;
    this.store = store;
    this.field = field;
    this.type = type;
    this.flag = flag;
    this.label = field?.label ?? store.component.name;
    this.bit = flag === MOVED ? MOVED | STEADY : REPLACED;
  }

  /** What a getter returns. */
  abstract get(row: number): unknown;
  /** A user's assignment. */
  abstract set(row: number, value: unknown): void;
  /** A frozen copy. */
  abstract copy(row: number): unknown;
  abstract raw(row: number): Raw;
  abstract equals(row: number, raw: Raw): boolean;
  /** Stores a checked value and marks it for sending. */
  abstract assign(row: number, raw: Raw): void;
  /** Stores a checked value and marks nothing. */
  abstract fill(row: number, raw: Raw): void;
  /** Lays a spawn's value, which may be partial, over what the row has. */
  abstract start(row: number, value: unknown): void;
  abstract write(out: BitSink, row: number): void;
  abstract read(input: BitSource): Raw;

  /** The stored value, safe from later edits. */
  clone(row: number): Raw {
    return this.raw(row);
  }

  /** Forgets the value's changes, once they were sent or need not be. */
  settle(row: number): void {
    this.marks[row] = 0;
  }

  release(row: number): void {
    this.marks[row] = 0;
  }

  /** Call after the table's flags have grown. */
  resize(capacity: number): void {
    this.marks = grown(this.marks, capacity);
    this.seal(false);
  }

  /** While it is sealed every write takes the slow way, which refuses it if the world is locked. */
  seal(sealed: boolean): void {
    this.gate = sealed ? CLOSED : this.flag === MOVED ? this.table.flags : this.marks;
  }

  /** Checks a user's value without storing it. */
  check(value: unknown, base?: Raw): Raw {
    try {
      return this.type.accept(value, this.table.core, base);
    } catch (error) {
      throw placed(error, this.label);
    }
  }

  checkWritable(row: number): void {
    if (row < 0 || this.table.flags[row] & DEAD) throw this.gone();
    if (this.flag === LOCAL) {
      // The next news of a ghost would undo it.
      if (!this.table.entities[row]?.isGhost || this.type instanceof LocalType) return;
      throw notAuthority(`${this.label} cannot be written`, this.table.core);
    }
    if (this.table.flags[row] & PROXY && !this.table.core.motion.mayWrite?.(this, row)) {
      throw notAuthority(`${this.label} cannot be written`, this.table.core);
    }
    if (this.table.core.locked) throw readOnlyNow(`${this.label} cannot be written`);
  }

  gone(): Error {
    return deadHandle(`The component or entity behind this ${this.label}`);
  }

  mark(row: number, mark: number): void {
    // A proxy's marks belong to the journal, and would open the gate to unchecked writes.
    if (this.table.flags[row] & PROXY) return;
    if (this.flag !== MOVED) this.marks[row] |= mark;
    if (this.flag !== LOCAL) this.table.touch(row, this.flag);
  }
}
