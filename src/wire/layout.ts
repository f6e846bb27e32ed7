/** How the rows of one table travel, and which feed each is in. */
import type { Raw } from '../schema/values/type.js';
import { grown, lengthened, objects } from '../world/bag.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { CHANGED, GUARDED, MOVED } from '../world/flags.js';
import { startsOn } from '../world/materialize.js';
import type { NumberColumn } from '../world/number-column.js';
import { startValue } from '../world/start-values.js';
import type { Store } from '../world/store.js';
import type { Table } from '../world/table.js';
import { rawsOf } from '../world/transforms.js';
import { Baseline } from './baseline.js';
import type { Feed } from './feed.js';

export class Layout<F extends Feed = Feed> {
  readonly baseline: Baseline;
  /** The columns whose changes are events. */
  readonly plain: readonly Column[];
  /** The columns behind each of the entry's guards. */
  readonly guarded: readonly (readonly Column[])[];
  /** The components with `save` and `load` hooks. */
  readonly savers: readonly Store[];
  /** The columns that stand in for the ones that the game reads. */
  readonly shadows: readonly Column[];
  readonly isRoot: boolean;
  readonly entryIndex: number;
  feeds = objects<F | undefined>();
  /** On the server, each row's place among its feed's members; -1 while it rests as its map has it. */
  slots = new Int32Array(0);
  private readonly moving: readonly NumberColumn[];
  private readonly prefabLanes: Float64Array;
  /** What the prefab gives each plain column; undefined if a link makes that depend on the entity. */
  private readonly prefabPlain: readonly Raw[] | undefined;

  constructor(readonly table: Table) {
    const entry = table.entry!;
    const columns = table.stores.flatMap((store) => [...(store.toggle ? [store.toggle] : []), ...store.columns]);
    const flagged = (flag: number): Column[] =>
      columns.filter((column) => column.flag === flag).map(({ wire }) => wire);
    this.moving = flagged(MOVED) as NumberColumn[];
    this.baseline = new Baseline(this.moving);
    this.plain = flagged(CHANGED);
    this.guarded = entry.guards.map((_, guard) =>
      flagged(GUARDED).filter(({ field }) => entry.guardOf(field!) === guard),
    );
    this.savers = table.stores.filter(({ isItem, component }) => isItem && component.hooks.save);
    this.shadows = columns.filter((column) => column.wire !== column).map(({ wire }) => wire);
    this.isRoot = entry.options !== undefined;
    this.entryIndex = table.core.protocol.entries.indexOf.get(entry)!;
    const raws = this.baseline.tracks.map(
      ({ column }) => entry.prototypes[column.store.index].values[column.field!.index],
    );
    this.prefabLanes = this.baseline.round(raws);
    const prefabValue = ({ store, field }: Column): Raw =>
      field ? entry.prototypes[store.index].values[field.index] : !entry.prototypes[store.index].isOptional;
    this.prefabPlain = entry.prototypes.some(({ links }) => links.length > 0) ? undefined : this.plain.map(prefabValue);
  }

  /** Catches up with the table's size. */
  fit(): void {
    const { capacity, core } = this.table;
    this.feeds = lengthened(this.feeds, capacity);
    if (core.tracking) this.slots = grown(this.slots, capacity);
    this.baseline.resize(capacity);
  }

  /** The value that an entity's prefab or map gives a column. Records are differences from these. */
  baseOf(entity: EntityImpl, { store, field }: Column): Raw {
    if (!field) return startsOn(entity, store);
    const placement = entity.extra?.placement;
    if (placement && this.table.independent && store === this.table.transform)
      return rawsOf(placement.pose!)[field.index];
    return startValue(entity, entity.blueprint.prototypes[store.index], field.index);
  }

  basesOf(entity: EntityImpl, columns: readonly Column[]): readonly Raw[] {
    if (columns === this.plain && this.prefabPlain && entity.extra?.placement === undefined) return this.prefabPlain;
    return this.resolveBases(entity, columns);
  }

  /** Apart, since a function with a closure in it allocates on every call. */
  private resolveBases(entity: EntityImpl, columns: readonly Column[]): Raw[] {
    return columns.map((column) => this.baseOf(entity, column));
  }

  baseLanesOf(entity: EntityImpl): Float64Array {
    if (entity.extra?.placement === undefined) return this.prefabLanes;
    return this.baseline.round(this.resolveBases(entity, this.moving));
  }
}

/** The layouts of one world's tables. */
export class Layouts<F extends Feed = Feed> {
  /** By table number. Any table with a member in a feed has one here, grown to fit it. */
  readonly byTable = objects<Layout<F>>();

  constructor(readonly core: Core) {}

  of(table: Table): Layout<F> {
    const layout = (table.index < this.byTable.length ? this.byTable[table.index] : undefined) ?? this.add(table);
    if (layout.feeds.length < table.capacity) layout.fit();
    return layout;
  }

  private add(table: Table): Layout<F> {
    return (this.byTable[table.index] = new Layout<F>(table));
  }

  feedOf(entity: EntityImpl): F | undefined {
    return entity.entry.onWire ? this.of(entity.table).feeds[entity.row] : undefined;
  }
}
