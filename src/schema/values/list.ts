/** Lists and fixed arrays. Every edit is a splice, and a patch replays the splices. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { malformed } from '../../errors.js';
import { absorb, Cell, CellType, detach, patch } from './cell.js';
import { listFacade } from './list-facade.js';
import { NO_WORLD, pastLimit, type Raw, Rejection, type Scope, under, type ValueType, wrongType } from './type.js';

interface Splice {
  readonly start: number;
  removed: number;
  readonly added: Raw[];
}

/** With more edited cells than this, one pass over the list beats a search for each. */
const FEW_CELLS = 4;
/** The most elements that go into one native `splice`, which takes them as arguments. */
const ARGUMENTS = 8192;
/** How far an assigned list is searched for the next element that it shares with the old one. */
const LOOK_AHEAD = 8;

export class ListCell extends Cell {
  declare readonly type: ListType;
  private log: Splice[] | undefined = undefined;
  /** Splices and elements in the log. Past the list's own size, the whole list is the cheaper patch. */
  private logged = 0;

  constructor(
    type: ListType,
    scope: Scope,
    readonly items: Raw[],
  ) {
    super(type, scope);
    if (type.element.mutable) for (const item of items) this.adopt(item);
  }

  protected makeFacade(): unknown {
    return listFacade(this);
  }

  protected makeCopy(): unknown {
    return Object.freeze(this.items.map((item) => this.type.element.copy(item, this.scope)));
  }

  /** Replaces checked elements. @returns Those taken out. */
  splice(start: number, count: number, added: readonly Raw[]): Raw[] {
    if (count === 0 && added.length === 0) return [];
    const removed = this.replace(start, count, added);
    this.record(start, count, added);
    this.touch();
    return removed;
  }

  /** Puts the same elements in another order; handles to them stay live. */
  reorder(items: readonly Raw[]): void {
    let [start, end] = [0, items.length];
    while (start < end && Object.is(items[start], this.items[start])) start++;
    while (end > start && Object.is(items[end - 1], this.items[end - 1])) end--;
    this.splice(start, end - start, items.slice(start, end));
  }

  private replace(start: number, count: number, added: readonly Raw[]): Raw[] {
    const { items } = this;
    const removed = items.splice(start, count, ...added.slice(0, ARGUMENTS));
    for (let i = ARGUMENTS; i < added.length; i += ARGUMENTS) {
      items.splice(start + i, 0, ...added.slice(i, i + ARGUMENTS));
    }
    if (this.type.element.mutable) {
      removed.forEach(detach);
      for (const item of added) this.adopt(item);
    }
    return removed;
  }

  private record(start: number, removed: number, added: readonly Raw[]): void {
    if (this.logged === Infinity) return;
    const log = (this.log ??= []);
    const last = log.at(-1);
    const offset = last ? start - last.start : -1;
    if (last && offset === last.added.length) {
      last.removed += removed;
      for (const item of added) last.added.push(item);
      this.logged += added.length;
    } else if (last && offset >= 0 && offset < last.added.length && removed === 1 && added.length === 1) {
      last.added[offset] = added[0];
    } else {
      log.push({ start, removed, added: [...added] });
      this.logged += 1 + added.length;
    }
    if (this.logged <= this.items.length + 1) return;
    this.log = undefined;
    this.logged = Infinity;
  }

  protected clearLog(): void {
    this.log = undefined;
    this.logged = 0;
  }

  merge({ items: next }: this): boolean {
    const { items } = this;
    const { element } = this.type;
    const matches = (at: number, from: number): boolean =>
      at < items.length && from < next.length && element.same(items[at], next[from]);
    let tail = 0;
    while (tail < Math.min(items.length, next.length) && matches(items.length - 1 - tail, next.length - 1 - tail))
      tail++;
    // Elements before `at` already agree. A short run that was removed or inserted is told from an edit by looking ahead.
    for (let at = 0; at < Math.min(items.length, next.length) - tail; at++) {
      if (matches(at, at)) continue;
      const room = Math.min(items.length, next.length) - tail - at;
      const resumes = (old: number, added: number): boolean =>
        at + old < items.length - tail &&
        at + added < next.length - tail &&
        matches(at + old, at + added) &&
        (room === 1 || matches(at + old + 1, at + added + 1));
      let gap = this.type.fixed || (items.length === next.length && resumes(1, 1)) ? LOOK_AHEAD + 1 : 1;
      while (gap <= LOOK_AHEAD && !resumes(gap, 0) && !resumes(0, gap)) gap++;
      if (gap > LOOK_AHEAD) {
        if (!this.type.fixed || !absorb(element, items[at], next[at])) this.splice(at, 1, [next[at]]);
      } else if (resumes(gap, 0)) this.splice(at, gap, []);
      else {
        this.splice(at, 0, next.slice(at, at + gap));
        at += gap;
      }
    }
    const start = Math.min(items.length, next.length) - tail;
    this.splice(start, items.length - tail - start, next.slice(start, next.length - tail));
    return true;
  }

  writePatch(out: BitSink): void {
    const { items } = this;
    if (out.flag(this.logged === Infinity)) return this.writeItems(out, items);
    for (const { start, removed, added } of this.log ?? []) {
      out.flag(true);
      out.putSmall(start);
      out.putSmall(removed);
      this.writeItems(out, added);
    }
    out.flag(false);
    if (!this.type.element.mutable) return;
    const edited = this.dirtyChildren();
    const indices = edited.length <= FEW_CELLS ? edited.map((cell) => items.indexOf(cell)) : items.keys();
    for (const index of indices) {
      const item = items[index];
      if (!(item instanceof Cell && item.dirty)) continue;
      out.flag(true);
      out.putSmall(index);
      item.writePatch(out);
    }
    out.flag(false);
  }

  private writeItems(out: BitSink, items: readonly Raw[]): void {
    out.putSmall(items.length);
    for (const item of items) this.writeNew(out, this.type.element, item);
  }

  readPatch(input: BitSource): void {
    const { items, type, scope } = this;
    if (input.flag()) this.replace(0, items.length, type.readItems(input, input.getCount(), scope));
    else {
      while (input.flag()) {
        const [start, removed] = [input.getSmall(), input.getSmall()];
        if (start + removed > items.length) throw malformed('it edits a list past its end');
        this.replace(start, removed, type.readItems(input, input.getCount(), scope));
      }
      while (type.element.mutable && input.flag()) patch(items[input.getSmall()], input);
    }
    type.checkLength(items.length);
  }
}

export class ListType extends CellType {
  readonly signature: string;

  /** @param fixed Whether the length is always `max`. */
  constructor(
    readonly element: ValueType,
    readonly max: number,
    readonly fixed: boolean,
  ) {
    super();
    this.contains([element]);
    this.signature = `${fixed ? 'array' : 'list'}(${element.signature},${max})`;
    const items = Array.from({ length: fixed ? max : 0 }, () => element.clone(element.initial, NO_WORLD));
    this.initial = new ListCell(this, NO_WORLD, items);
  }

  checkLength(length: number): void {
    if (this.fixed && length !== this.max) {
      throw new Rejection('BAD_VALUE', `always has ${this.max} elements, not ${length}. Use t.list if that may change`);
    }
    if (length > this.max) throw pastLimit(length, this.max, 'elements');
  }

  /** Checks elements that will stand from index `start` on. */
  acceptItems(values: readonly unknown[], start: number, scope: Scope, base?: Raw): Raw[] {
    const items: Raw[] = [];
    try {
      for (const value of values) items.push(this.element.accept(value, scope, base));
    } catch (error) {
      throw under(error, `[${start + items.length}]`);
    }
    return items;
  }

  accept(value: unknown, scope: Scope, base?: Raw): Raw {
    if (!Array.isArray(value)) throw wrongType('an array', value);
    this.checkLength(value.length);
    const items = this.acceptItems(value, 0, scope, base === undefined ? undefined : this.element.initial);
    return new ListCell(this, scope, items);
  }

  protected each(raw: Raw, visit: (type: ValueType, raw: Raw) => void): void {
    for (const item of (raw as ListCell).items) visit(this.element, item);
  }

  override same(a: Raw, b: Raw): boolean {
    const [left, right] = [(a as ListCell).items, (b as ListCell).items];
    return left.length === right.length && left.every((item, index) => this.element.same(item, right[index]));
  }

  override clone(raw: Raw, scope: Scope): Raw {
    const items = (raw as ListCell).items.map((item) => this.element.clone(item, scope));
    return new ListCell(this, scope, items);
  }

  write(out: BitSink, raw: Raw, scope: Scope): void {
    const { items } = raw as ListCell;
    if (!this.fixed) out.putSmall(items.length);
    for (const item of items) this.element.write(out, item, scope);
  }

  readItems(input: BitSource, count: number, scope: Scope): Raw[] {
    const items: Raw[] = [];
    while (items.length < count) items.push(this.element.read(input, scope));
    return items;
  }

  read(input: BitSource, scope: Scope): Raw {
    const count = this.fixed ? this.max : input.getCount();
    this.checkLength(count);
    return new ListCell(this, scope, this.readItems(input, count, scope));
  }
}
