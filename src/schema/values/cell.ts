/**
 * A cell is a value that is edited in place: a struct, list, map or set. Each logs its own edits since the last
 * block and tells its holder once, so a patch visits only what changed.
 */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { malformed, ReplicationError } from '../../errors.js';
import { NO_WORLD, placed, type Raw, type RefVisitor, Rejection, type Scope, ValueType } from './type.js';

/** The field at the top of a tree of cells. */
export interface Anchor {
  /** Such as `Bag.items`. */
  readonly label: string;
  /** Throws if the field may not be written. */
  checkWritable(): void;
  markEdited(): void;
}

/** How a facade finds its cell. */
export interface Handle<C extends Cell> {
  cell: C;
}

const cellsByFacade = new WeakMap<object, Cell>();

export abstract class Cell {
  holder: Cell | Anchor | undefined = undefined;
  /** Its key, if its holder is a map; a list finds its cells by search. */
  key: unknown = undefined;
  dirty = false;
  /** Cells below that became dirty; some may have been removed or sent since. */
  protected edited: Cell[] | undefined = undefined;
  private frozen: unknown = undefined;
  private facade: object | undefined = undefined;
  private handle: Handle<this> | undefined = undefined;
  /** Shared with the last copy that was made of it, so that a list can tell its own elements when they come back. */
  token: object | undefined = undefined;

  constructor(
    readonly type: ValueType,
    readonly scope: Scope,
  ) {}

  protected abstract makeFacade(handle: Handle<this>): object;
  protected abstract makeCopy(): unknown;
  protected abstract clearLog(): void;
  /** Takes on the content of a new cell, logging only the differences. @returns False if it must be replaced. */
  abstract merge(next: this): boolean;
  abstract writePatch(out: BitSink): void;
  abstract readPatch(input: BitSource): void;

  live(): unknown {
    if (!this.facade) cellsByFacade.set((this.facade = this.makeFacade((this.handle = { cell: this }))), this);
    return this.facade;
  }

  isShownAs(value: unknown): boolean {
    return this.facade !== undefined && this.facade === value;
  }

  /** For a collection: a cell of no field, with the present content. */
  protected splitOff(): this | undefined {
    return undefined;
  }

  /** Leaves the present content to whoever holds the facade. */
  dropFacade(): void {
    const former = this.handle && this.splitOff();
    if (!former) return;
    this.handle!.cell = former;
    this.facade = this.handle = undefined;
  }

  copy(): unknown {
    // What a reference resolves to changes without an edit.
    return this.type.rules.length > 0 ? this.makeCopy() : (this.frozen ??= this.makeCopy());
  }

  /** Checks that this cell may be edited, and runs `check` with the field's name on what it rejects. */
  prepare<T>(check: () => T): T {
    let { holder } = this;
    while (holder instanceof Cell) holder = holder.holder;
    if (!holder) {
      const cause = 'This value was removed or replaced, or its entity is gone, so the edit would be lost';
      throw new ReplicationError('DEAD_HANDLE', `${cause}. Read it again from where it is now.`);
    }
    holder.checkWritable();
    try {
      return check();
    } catch (error) {
      throw placed(error, holder.label);
    }
  }

  refuse(message: string): never {
    return this.prepare(() => {
      throw new Rejection('BAD_VALUE', message);
    });
  }

  /** Call with each edit. */
  protected touch(): void {
    const { holder, dirty } = this;
    this.frozen = undefined;
    this.dirty = true;
    if (!(holder instanceof Cell)) return holder?.markEdited();
    if (!dirty) holder.noteEdited(this);
    holder.touch();
  }

  private noteEdited(child: Cell): void {
    const edited = (this.edited ??= []);
    edited.push(child);
    // Where no block ever comes to clear the list, removed cells must not pile up in it.
    if (edited.length >= 64 && (edited.length & (edited.length - 1)) === 0) this.edited = this.dirtyChildren();
  }

  protected dirtyChildren(): Cell[] {
    return this.edited?.filter((child) => child.dirty && child.holder === this) ?? [];
  }

  /** Forgets the edits here and below, once they were sent or need not be. */
  settle(): void {
    if (!this.dirty) return;
    this.dirty = false;
    this.clearLog();
    this.edited?.forEach(settle);
    this.edited = undefined;
  }

  applyPatch(input: BitSource): void {
    this.frozen = undefined;
    this.readPatch(input);
  }

  adopt(raw: Raw, key?: unknown): Raw {
    if (raw instanceof Cell) {
      raw.holder = this;
      raw.key = key;
    }
    return raw;
  }

  /** Writes a value that is new to the other end, and so has no edits to follow it. */
  protected writeNew(out: BitSink, type: ValueType, raw: Raw): void {
    type.write(out, raw, this.scope);
    settle(raw);
  }
}

export function settle(raw: Raw): void {
  if (raw instanceof Cell) raw.settle();
}

export function detach(raw: Raw): void {
  if (raw instanceof Cell) raw.holder = undefined;
}

/** Makes `old` equal to `next` in place, so that handles to it stay live. @returns False if it must be replaced. */
export function absorb(type: ValueType, old: Raw, next: Raw): boolean {
  return old instanceof Cell && next instanceof Cell ? old.merge(next) : type.same(old, next);
}

/** Call before a user's assignment is absorbed: as in JavaScript, `old = a.list; a.list = []` must not empty `old`. */
export function supersede(old: Raw, value: unknown): void {
  if (old instanceof Cell && !old.isShownAs(value)) old.dropFacade();
}

/** Notes that `copy` was made from `value`, if that is a live value. */
export function noteCopy(value: unknown, copy: Raw): Raw {
  const source = copy instanceof Cell && cellsByFacade.get(value as object);
  if (source) source.token = copy.token = {};
  return copy;
}

export function patch(raw: Raw, input: BitSource): void {
  if (!(raw instanceof Cell)) throw malformed('it edits a value that is not there');
  raw.applyPatch(input);
}

export abstract class CellType extends ValueType {
  override mutable = true;

  /** Calls `visit` with each value directly inside. */
  protected abstract each(raw: Raw, visit: (type: ValueType, raw: Raw) => void): void;

  override live(raw: Raw, _scope?: Scope): unknown {
    return (raw as Cell).live();
  }

  override copy(raw: Raw, scope: Scope): unknown {
    // A prototype's cell is of no world, so it cannot find the entities that it refers to.
    const isShared = this.rules.length > 0 && (raw as Cell).scope === NO_WORLD;
    return ((isShared ? this.clone(raw, scope) : raw) as Cell).copy();
  }

  override refs(raw: Raw, visit: RefVisitor): void {
    if (this.rules.length > 0) this.each(raw, (type, inner) => type.refs(inner, visit));
  }

  override assets(raw: Raw, visit: (asset: object) => void): void {
    this.each(raw, (type, inner) => type.assets(inner, visit));
  }
}
