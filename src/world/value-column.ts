/** A column of anything but numbers. A row shares its prefab's collection until something asks to edit it. */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { absorb, type Anchor, Cell, detach, patch, settle, supersede } from '../schema/values/cell.js';
import { NO_WORLD, type Raw } from '../schema/values/type.js';
import { lengthened } from './bag.js';
import { Column } from './column.js';
import { PATCHED, REPLACED } from './flags.js';

class FieldAnchor implements Anchor {
  constructor(
    private readonly column: Column,
    private readonly row: number,
  ) {}

  get label(): string {
    return this.column.label;
  }

  checkWritable(): void {
    this.column.checkWritable(this.row);
  }

  markEdited(): void {
    this.column.mark(this.row, PATCHED);
  }
}

export class ValueColumn extends Column {
  private data: Raw[] = [];

  override resize(capacity: number): void {
    super.resize(capacity);
    this.data = lengthened(this.data, capacity);
  }

  private isOwnCell(raw: Raw): raw is Cell {
    return this.type.mutable && raw instanceof Cell && raw.scope !== NO_WORLD;
  }

  private keep(row: number, raw: Raw): void {
    if (this.isOwnCell(this.data[row])) detach(this.data[row]);
    if (this.isOwnCell(raw)) raw.holder = new FieldAnchor(this, row);
    this.data[row] = raw;
  }

  private unshared(raw: Raw): Raw {
    return raw instanceof Cell && raw.scope === NO_WORLD ? this.type.clone(raw, this.table.core) : raw;
  }

  private own(row: number): Raw {
    if (this.type.mutable && !this.isOwnCell(this.data[row])) this.keep(row, this.unshared(this.data[row]));
    return this.data[row];
  }

  get(row: number): unknown {
    if (row < 0) throw this.gone();
    return this.type.live(this.own(row), this.table.core);
  }

  set(row: number, value: unknown): void {
    this.checkWritable(row);
    const next = this.check(value);
    supersede(this.data[row], value);
    this.assign(row, next);
  }

  copy(row: number): unknown {
    return this.type.copy(this.data[row], this.table.core);
  }

  raw(row: number): Raw {
    return this.data[row];
  }

  override clone(row: number): Raw {
    return this.type.clone(this.data[row], this.table.core);
  }

  equals(row: number, raw: Raw): boolean {
    const own = this.data[row];
    return typeof raw === 'string' ? own === raw : Object.is(own, raw) || this.type.same(own, raw);
  }

  assign(row: number, raw: Raw): void {
    const next = this.type.mutable ? this.unshared(raw) : raw;
    if (this.type.mutable ? absorb(this.type, this.own(row), next) : this.type.same(this.data[row], next)) return;
    this.keep(row, next);
    this.mark(row, REPLACED);
  }

  fill(row: number, raw: Raw): void {
    const old = this.data[row];
    // Handles to a collection stay live when its entity is sent anew.
    if (this.isOwnCell(old) && absorb(this.type, old, this.unshared(raw))) old.settle();
    else this.keep(row, raw);
  }

  /** Ends the handles to a row's collection, and keeps its content, which the next patch may build on. */
  dropHandles(row: number): void {
    if (!this.isOwnCell(this.data[row])) return;
    this.keep(row, this.clone(row));
    if (this.marks[row] & PATCHED) this.marks[row] |= REPLACED;
  }

  start(row: number, value: unknown): void {
    this.keep(row, this.check(value, this.data[row]));
  }

  write(out: BitSink, row: number): void {
    this.type.write(out, this.data[row], this.table.core);
  }

  read(input: BitSource): Raw {
    return this.type.read(input, this.table.core);
  }

  applyPatch(input: BitSource, row: number): void {
    patch(this.own(row), input);
  }

  override settle(row: number): void {
    this.marks[row] = 0;
    if (this.type.mutable) settle(this.data[row]);
  }

  override release(row: number): void {
    this.marks[row] = 0;
    this.keep(row, undefined);
  }
}
