/**
 * A cell is a value that is edited in place: a struct, list, map or set. Each logs its own edits since the last
 * block and tells its holder once, so a patch visits only what changed.
 */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { malformed, ReplicationError } from '../../errors.js';
import { placed, type Raw, type RefVisitor, type Scope, ValueType } from './type.js';

/** The field at the top of a tree of cells. */
export interface Anchor {
  /** Such as `Bag.items`. */
  readonly label: string;
  /** Throws if the field may not be written. */
  checkWritable(): void;
  markEdited(): void;
}

export abstract class Cell {
  holder: Cell | Anchor | undefined = undefined;
  /** Its key or member number in the holder; a list finds its cells by search. */
  key: unknown = undefined;
  dirty = false;
  /** Cells below that became dirty; some may have been removed or sent since. */
  protected edited: Cell[] | undefined = undefined;
  private frozen: unknown = undefined;
  private facade: unknown = undefined;

  constructor(
    readonly type: ValueType,
    readonly scope: Scope,
  ) {}

  protected abstract makeFacade(): unknown;
  protected abstract makeCopy(): unknown;
  protected abstract clearLog(): void;
  /** Takes on the content of a new cell, logging only the differences. @returns False if it must be replaced. */
  abstract merge(next: this): boolean;
  abstract writePatch(out: BitSink): void;
  abstract readPatch(input: BitSource): void;

  live(): unknown {
    return (this.facade ??= this.makeFacade());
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
      const cause = 'This value was removed from its field, or its entity is gone, so the edit would be lost';
      throw new ReplicationError('DEAD_HANDLE', `${cause}. Read it again from where it is now.`);
    }
    holder.checkWritable();
    try {
      return check();
    } catch (error) {
      throw placed(error, holder.label);
    }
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

  override copy(raw: Raw, _scope?: Scope): unknown {
    return (raw as Cell).copy();
  }

  override refs(raw: Raw, visit: RefVisitor): void {
    if (this.rules.length > 0) this.each(raw, (type, inner) => type.refs(inner, visit));
  }

  override assets(raw: Raw, visit: (asset: object) => void): void {
    this.each(raw, (type, inner) => type.assets(inner, visit));
  }
}
