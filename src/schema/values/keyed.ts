/** Maps and sets. A set is a map without values. A patch keeps the order of insertion, as JavaScript does. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { isRecord } from '../../checks.js';
import { show } from '../../errors.js';
import { absorb, Cell, CellType, detach, type Handle, patch } from './cell.js';
import { LiveMap, LiveSet } from './keyed-facade.js';
import { freezeCollection, isPlain } from './plain.js';
import { RefType } from './refs.js';
import { NO_WORLD, pastLimit, type Raw, type Scope, under, type ValueType, wrongType } from './type.js';

class Log {
  cleared = false;
  /** Keys that the other end holds and must drop. */
  readonly deleted = new Set<Raw>();
  /** Keys to send, in order, each with whether it is new to the other end. */
  readonly written = new Map<Raw, boolean>();
}

export class KeyedCell extends Cell {
  declare readonly type: KeyedType;
  private log: Log | undefined = undefined;
  /** The size at which keys that refer to dead entities are next swept out. */
  private sweepAt = 32;

  constructor(
    type: KeyedType,
    scope: Scope,
    public entries: Map<Raw, Raw>,
  ) {
    super(type, scope);
    if (type.value?.mutable) for (const [key, value] of entries) this.adopt(value, key);
  }

  protected makeFacade(handle: Handle<this>): object {
    return this.type.value ? new LiveMap(handle) : new LiveSet(handle);
  }

  protected override splitOff(): this {
    const former = new KeyedCell(this.type, this.scope, new Map());
    [former.entries, this.entries] = [this.entries, new Map(this.entries)];
    return former as this;
  }

  protected makeCopy(): unknown {
    const { value } = this.type;
    const shown = [...this.shown()];
    if (!value) return freezeCollection(new Set(shown.map(([key]) => key)));
    return freezeCollection(new Map(shown.map(([key, raw]) => [key, value.copy(raw, this.scope)])));
  }

  /** Each key as users see it, with its stored value. A reference stays out of sight until it resolves. */
  *shown(): Generator<[unknown, Raw]> {
    for (const [raw, value] of this.entries) {
      const key = this.type.key.copy(raw, this.scope);
      if (key !== null || raw === null) yield [key, value];
    }
  }

  /** Throws unless `key` is there already or one more fits. */
  makeRoom(key: Raw): void {
    const { entries, type } = this;
    if (entries.has(key)) return;
    if (type.key instanceof RefType && entries.size >= Math.min(this.sweepAt, type.max)) {
      for (const id of entries.keys()) if (type.key.copy(id, this.scope) === null) this.delete(id);
      this.sweepAt = 32 + 2 * entries.size;
    }
    type.checkSize(entries.size + 1);
  }

  set(key: Raw, value: Raw): void {
    const isNew = !this.entries.has(key);
    if (!isNew && !(value instanceof Cell) && (this.type.value?.same(this.entries.get(key), value) ?? true)) return;
    this.store(key, value);
    const { written } = (this.log ??= new Log());
    if (!written.has(key)) written.set(key, isNew);
    this.touch();
  }

  private store(key: Raw, value: Raw): void {
    detach(this.entries.get(key));
    this.entries.set(key, this.adopt(value, key));
  }

  private drop(key: Raw): boolean {
    detach(this.entries.get(key));
    return this.entries.delete(key);
  }

  delete(key: Raw): boolean {
    if (!this.drop(key)) return false;
    const { written, deleted } = (this.log ??= new Log());
    if (written.get(key) !== true) deleted.add(key);
    written.delete(key);
    this.touch();
    return true;
  }

  clear(): void {
    if (this.entries.size === 0) return;
    this.dropAll();
    this.log = new Log();
    this.log.cleared = true;
    this.touch();
  }

  private dropAll(): void {
    this.entries.forEach(detach);
    this.entries.clear();
  }

  protected clearLog(): void {
    this.log = undefined;
  }

  merge({ entries: next }: this): boolean {
    const { entries, type } = this;
    if (next.size === 0) this.clear();
    // A key can stay where it is only while the kept keys come in the new order.
    const wanted = next.keys();
    let upcoming = wanted.next();
    for (const key of [...entries.keys()]) {
      if (!upcoming.done && upcoming.value === key) upcoming = wanted.next();
      else this.delete(key);
    }
    for (const [key, value] of next) {
      if (!entries.has(key) || (type.value && !absorb(type.value, entries.get(key), value))) this.set(key, value);
    }
    return true;
  }

  writePatch(out: BitSink): void {
    const { cleared, deleted, written } = this.log ?? new Log();
    const { type, scope } = this;
    out.flag(cleared);
    out.putSmall(deleted.size);
    for (const key of deleted) type.key.write(out, key, scope);
    out.putSmall(written.size);
    for (const key of written.keys()) {
      type.key.write(out, key, scope);
      if (type.value) this.writeNew(out, type.value, this.entries.get(key));
    }
    if (!type.value?.mutable) return;
    const edited = this.dirtyChildren();
    out.putSmall(edited.length);
    for (const cell of edited) {
      type.key.write(out, cell.key, scope);
      cell.writePatch(out);
    }
  }

  readPatch(input: BitSource): void {
    const { type, scope, entries } = this;
    const readKey = (): Raw => type.key.read(input, scope);
    if (input.flag()) this.dropAll();
    for (let left = input.getCount(); left > 0; left--) this.drop(readKey());
    for (let left = input.getCount(); left > 0; left--) this.store(readKey(), type.value?.read(input, scope));
    for (let left = type.value?.mutable ? input.getCount() : 0; left > 0; left--) patch(entries.get(readKey()), input);
    type.checkSize(entries.size);
  }
}

export class KeyedType extends CellType {
  readonly signature: string;

  /** @param value Undefined for a set. */
  constructor(
    readonly key: ValueType,
    readonly value: ValueType | undefined,
    readonly max: number,
  ) {
    super();
    this.contains(value ? [key, value] : [key]);
    if (key instanceof RefType) key.isKey = true;
    this.signature = `keyed(${key.signature},${value?.signature ?? ''},${max})`;
    this.initial = new KeyedCell(this, NO_WORLD, new Map());
  }

  checkSize(size: number): void {
    if (size > this.max) throw pastLimit(size, this.max, 'elements');
  }

  acceptEntry(key: unknown, value: unknown, scope: Scope, base?: Raw): [Raw, Raw] {
    try {
      const raw = this.key.accept(key, scope);
      // A Map treats -0 as 0, and so must the wire.
      return [raw === 0 ? 0 : raw, this.value?.accept(value, scope, base)];
    } catch (error) {
      throw under(error, `[${show(key)}]`);
    }
  }

  accept(value: unknown, scope: Scope, base?: Raw): Raw {
    const entries = new Map<Raw, Raw>();
    for (const [key, member] of this.pairsOf(value)) {
      entries.set(...this.acceptEntry(key, member, scope, base === undefined ? undefined : this.value?.initial));
      this.checkSize(entries.size);
    }
    return new KeyedCell(this, scope, entries);
  }

  private pairsOf(value: unknown): Iterable<readonly unknown[]> {
    const iterable = Array.isArray(value) || (isRecord(value) && Symbol.iterator in value);
    const items = iterable ? [...(value as Iterable<unknown>)] : undefined;
    if (!this.value) {
      if (!items || value instanceof Map) throw wrongType('a Set or an array', value);
      return items.map((item) => [item]);
    }
    if (isPlain(value)) return Object.entries(value);
    if (!items?.every((pair) => Array.isArray(pair) && pair.length === 2)) throw wrongType('a Map', value);
    return items as unknown[][];
  }

  protected each(raw: Raw, visit: (type: ValueType, raw: Raw) => void): void {
    for (const [key, value] of (raw as KeyedCell).entries) {
      visit(this.key, key);
      if (this.value) visit(this.value, value);
    }
  }

  override same(a: Raw, b: Raw): boolean {
    const [left, right] = [(a as KeyedCell).entries, (b as KeyedCell).entries];
    if (left.size !== right.size) return false;
    const keys = right.keys();
    for (const [key, value] of left) {
      if (keys.next().value !== key || this.value?.same(value, right.get(key)) === false) return false;
    }
    return true;
  }

  override clone(raw: Raw, scope: Scope): Raw {
    const entries = new Map<Raw, Raw>();
    for (const [key, value] of (raw as KeyedCell).entries) {
      entries.set(this.key.clone(key, scope), this.value?.clone(value, scope));
    }
    return new KeyedCell(this, scope, entries);
  }

  write(out: BitSink, raw: Raw, scope: Scope): void {
    out.putSmall((raw as KeyedCell).entries.size);
    this.each(raw, (type, inner) => type.write(out, inner, scope));
  }

  read(input: BitSource, scope: Scope): Raw {
    const count = input.getCount();
    this.checkSize(count);
    const entries = new Map<Raw, Raw>();
    for (let i = 0; i < count; i++) entries.set(this.key.read(input, scope), this.value?.read(input, scope));
    return new KeyedCell(this, scope, entries);
  }
}
