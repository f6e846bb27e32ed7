/**
 * The rows of one prefab entry. A node's items are fixed, so its entities need no index per component. A row never
 * moves: accessors and `world.columns` can hold on to its number.
 */
import type { Entry } from '../assets/entry.js';
import { TRANSFORMS } from '../schema/builtins.js';
import type { ComponentDef, FieldDef, PrototypeDef } from '../schema/component.js';
import { NumberType } from '../schema/values/number.js';
import { BoolType } from '../schema/values/scalars.js';
import type { ValueType } from '../schema/values/type.js';
import { VectorType } from '../schema/values/vector.js';
import { Bag, grown, lengthened, objects } from './bag.js';
import type { Column, ColumnSetup } from './column.js';
import type { Core } from './core.js';
import type { EntityImpl } from './entity.js';
import { FixedColumn } from './fixed-column.js';
import { CHANGED, GUARDED, LOCAL, MOVED, QUEUED } from './flags.js';
import { NumberColumn } from './number-column.js';
import { Store } from './store.js';
import { ValueColumn } from './value-column.js';

/** Numbers of one entity that move by extrapolation: each is a bit of a mask. Any more travel as plain changes. */
export const MAX_LANES = 24;

export function lanesOf(type: ValueType): number {
  if (type instanceof VectorType) return type.euler ? 3 : type.element.step ? type.members.length : 0;
  return type instanceof NumberType && type.step ? 1 : 0;
}

function makeColumn(setup: ColumnSetup): Column {
  if (setup.type instanceof VectorType && setup.type.element.kind === 'fixed') return new FixedColumn(setup);
  const numeric = setup.type instanceof NumberType || setup.type instanceof VectorType;
  return numeric ? new NumberColumn(setup) : new ValueColumn(setup);
}

export class Table {
  readonly stores: Store[];
  /** Every column, shadows and toggles included. */
  readonly columns: Column[] = [];
  readonly transform: Store | undefined;
  /** The component that games are likeliest to ask for in every tick: one that moves, if there is one. */
  readonly usual: ComponentDef | null;
  /** Whether its transform travels in world space (rule N5). */
  readonly independent: boolean;
  entities = objects<EntityImpl | undefined>();
  flags = new Uint8Array(0);
  /** On a client, a bit for each guard whose fields it gets. */
  seen = new Int32Array(0);
  capacity = 0;
  /** Rows from here on have never been used. */
  size = 0;
  /** Goes up whenever a query over this table may have another result. */
  version = 0;
  /** Rows with news for the wire. */
  readonly queue = new Bag<number>();
  private readonly free: number[] = [];
  private lanes = 0;

  /** @param entry Undefined for the table of a component that entities gain at run time. */
  constructor(
    readonly core: Core,
    readonly index: number,
    readonly entry: Entry | undefined,
    prototypes: readonly PrototypeDef[],
  ) {
    this.independent = entry?.options?.parentFromEntity === false;
    this.stores = prototypes.map((prototype, i) => this.makeStore(prototype, i));
    this.transform = this.stores.find(({ component }) => TRANSFORMS.includes(component));
    const moving = this.stores.find(({ columns }) => columns.some(({ flag }) => flag === MOVED));
    this.usual = (entry && (moving ?? this.stores.at(-1))?.component) ?? null;
  }

  private makeStore({ component, isOptional }: PrototypeDef, index: number): Store {
    const store = new Store(this, component, index, this.entry?.itemComponents.includes(component) ?? false);
    if (store.isItem && isOptional) {
      store.toggle = this.add({ store, field: undefined, type: new BoolType(), flag: CHANGED });
      store.toggle.watched = true;
    }
    const waits = this.core.isClient && component.fields.some(({ type }) => type.rules.some(({ wait }) => wait));
    const shadowed = waits || (this.independent && TRANSFORMS.includes(component));
    for (const field of component.fields) {
      const type = this.core.protocol.typeOf(field);
      const setup = { store, field, type, flag: this.flagFor(store, field, type) };
      const column = this.add(setup);
      column.watched = this.core.signals.change.has(field) || !!component.hooks.beforeInject || type.rules.length > 0;
      store.columns.push(column);
      if (!shadowed || setup.flag === LOCAL) continue;
      column.wire = this.add(setup);
      column.wire.watched = true;
    }
    return store;
  }

  private add(setup: ColumnSetup): Column {
    const column = makeColumn(setup);
    this.columns.push(column);
    return column;
  }

  private flagFor(store: Store, field: FieldDef, type: ValueType): number {
    if (!store.isItem || !field.replicated) return LOCAL;
    if (this.entry!.guardOf(field) >= 0) return GUARDED;
    const lanes = lanesOf(type);
    if (lanes === 0 || this.lanes + lanes > MAX_LANES) return CHANGED;
    this.lanes += lanes;
    return MOVED;
  }

  storeOf(component: ComponentDef): Store | undefined {
    const { stores } = this;
    for (let i = 0; i < stores.length; i++) if (stores[i].component === component) return stores[i];
    return undefined;
  }

  /** The rows in use. */
  get count(): number {
    return this.size - this.free.length;
  }

  allocate(): number {
    if (this.free.length === 0 && this.size === this.capacity) this.grow();
    return this.free.pop() ?? this.size++;
  }

  private grow(): void {
    // Small steps once it is large, where spare rows would cost more than the copying.
    const step = this.capacity < 16_384 ? Math.max(4, this.capacity) : this.capacity >> 3;
    // Not all that is coming need be for this table.
    const capacity = (this.capacity += Math.max(step, Math.min(this.core.coming, 7 * step)));
    this.entities = lengthened(this.entities, capacity);
    this.flags = grown(this.flags, capacity);
    if (this.entry?.guards.length) this.seen = grown(this.seen, capacity);
    for (const store of this.stores) store.present = grown(store.present, capacity);
    for (const column of this.columns) column.resize(capacity);
  }

  release(row: number): void {
    const { columns } = this;
    for (let i = 0; i < columns.length; i++) columns[i].release(row);
    if (this.seen.length > 0) this.seen[row] = 0;
    this.entities[row] = undefined;
    this.flags[row] = 0;
    this.free.push(row);
  }

  touch(row: number, flag: number): void {
    const flags = this.flags[row];
    this.flags[row] = flags | flag;
    if (flag === GUARDED) return this.touchGuarded(row, flags);
    if ((flags & QUEUED) !== 0 || !this.core.tracking) return;
    if (this.queue.size === 0) this.core.touched.push(this);
    this.queue.push(row);
  }

  private touchGuarded(row: number, flags: number): void {
    if ((flags & GUARDED) === 0 && this.core.tracking) this.core.guarded.push(this.entities[row]!);
  }
}
