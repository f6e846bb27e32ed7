/** Lists and fixed arrays. Every edit is a splice, and a patch replays the splices. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { malformed } from '../../errors.js';
import { absorb, Cell, CellType, detach, type Handle, noteCopy, patch } from './cell.js';
import { differences } from './diff.js';
import { listFacade } from './list-facade.js';
import { NO_WORLD, pastLimit, type Raw, Rejection, type Scope, under, type ValueType, wrongType } from './type.js';

interface Splice {
  start: number;
  removed: number;
  readonly added: Raw[];
}

/** With more edited cells than this, one pass over the list beats a search for each. */
const FEW_CELLS = 4;
/** The most elements that go into one native `splice`, which takes them as arguments. */
const ARGUMENTS = 8192;

export class ListCell extends Cell {
  declare readonly type: ListType;
  private log: Splice[] | undefined = undefined;
  /** Splices and elements in the log. Past the list's own size, the whole list is the cheaper patch. */
  private logged = 0;

  constructor(
    type: ListType,
    scope: Scope,
    public items: Raw[],
  ) {
    super(type, scope);
    this.adoptAll();
  }

  private adoptAll(): void {
    if (this.type.element.mutable) for (const item of this.items) this.adopt(item);
  }

  protected makeFacade(handle: Handle<this>): object {
    return listFacade(handle);
  }

  protected override splitOff(): this {
    const former = new ListCell(this.type, this.scope, []);
    [former.items, this.items] = [this.items, [...this.items]];
    return former as this;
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

  /** Takes on these elements, which may be its own, and logs only the differences. */
  become(next: readonly Raw[], same: (old: Raw, next: Raw) => boolean = Object.is): void {
    const { items } = this;
    const changes = differences(items, next, same);
    if (changes.length === 0) return;
    // One pass builds the result: a native splice for each change would take quadratic time.
    const old = items.splice(0);
    let at = 0;
    for (const { start, removed, added } of changes) {
      while (items.length < start) items.push(old[at++]);
      for (const end = at + removed; at < end; at++) detach(old[at]);
      for (let i = 0; i < added; i++) items.push(next[start + i]);
    }
    while (at < old.length) items.push(old[at++]);
    this.adoptAll();
    for (const { start, removed, added } of changes) this.record(start, removed, next.slice(start, start + added));
    this.touch();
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
    // An edit that reaches the end of the last one joins it, as runs of push, pop and shift do.
    if (last && offset <= last.added.length && offset + removed >= last.added.length) {
      const kept = Math.max(0, offset);
      this.logged += kept + added.length - last.added.length;
      last.removed += removed - (last.added.length - kept);
      last.start = Math.min(last.start, start);
      last.added.length = kept;
      for (const item of added) last.added.push(item);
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
    const { element, fixed } = this.type;
    const { items } = this;
    if (fixed) {
      next.forEach((item, index) => absorb(element, items[index], item) || this.splice(index, 1, [item]));
      return true;
    }
    const own = this.reclaim(next);
    this.become(next, (old, item) => (own.has(old) || own.has(item) ? old === item : element.same(old, item)));
    return true;
  }

  /** Puts this list's own elements in place of their copies in `next`, so that handles to them stay live. */
  private reclaim(next: Raw[]): Set<Raw> {
    const own = new Set<Raw>();
    if (!this.type.element.mutable) return own;
    const byToken = new Map<unknown, Cell>();
    for (const item of this.items) if (item instanceof Cell && item.token) byToken.set(item.token, item);
    next.forEach((copy, index) => {
      const item = copy instanceof Cell && byToken.get(copy.token);
      if (item && this.type.element.same(item, copy)) own.add((next[index] = item));
    });
    return own;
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
      for (const value of values) items.push(noteCopy(value, this.element.accept(value, scope, base)));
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
