/** The array that users see for a list. It is a Proxy, since nothing else notices `list[2] = 35`. */
import { show } from '../../errors.js';
import { Cell, type Handle } from './cell.js';
import type { ListCell } from './list.js';
import { INSPECT, thaw } from './plain.js';
import type { Raw } from './type.js';

const CELL = Symbol('cell');
type Facade = unknown[] & { readonly [CELL]: ListCell };

function indexOf(key: string | symbol): number {
  const index = typeof key === 'string' && key.charCodeAt(0) <= 57 ? Number(key) : -1;
  return Number.isInteger(index) && index >= 0 ? index : -1;
}

/** An index as the array methods read it: counted from the end if negative, and kept in bounds. */
function clampIndex(given: number | undefined, length: number, fallback: number): number {
  const index = given === undefined ? fallback : Math.trunc(given) || 0;
  return index < 0 ? Math.max(0, length + index) : Math.min(index, length);
}

function live(cell: ListCell, raw: Raw): unknown {
  return cell.type.element.live(raw, cell.scope);
}

/** Checks everything first, so that a refused edit leaves the list as it was. */
function edit(cell: ListCell, start: number, count: number, values: readonly unknown[]): Raw[] {
  const added = cell.prepare(() => {
    cell.type.checkLength(cell.items.length - count + values.length);
    return cell.type.acceptItems(values, start, cell.scope);
  });
  const stays = (old: Raw, i: number): boolean =>
    old instanceof Cell ? old.isShownAs(values[i]) : Object.is(old, added[i]);
  const unchanged = count === added.length && added.every((_, i) => stays(cell.items[start + i], i));
  return unchanged ? added : cell.splice(start, count, added);
}

/** What is taken out comes back as plain data, free to be changed and put somewhere else. */
function take(cell: ListCell, start: number, count: number, values: readonly unknown[] = []): unknown[] {
  return edit(cell, start, count, values).map((raw) => thaw(cell.type.element.copy(raw, cell.scope)));
}

function reorder(list: Facade, arrange: (items: Raw[], cell: ListCell) => Raw[]): Facade {
  const cell = list[CELL];
  const items = cell.prepare(() => arrange([...cell.items], cell));
  if (items.length !== cell.items.length)
    cell.refuse('changed while it was being sorted. Only compare in the callback');
  cell.become(items);
  return list;
}

const METHODS: Record<string | symbol, unknown> & ThisType<Facade> = {
  __proto__: null,
  push(...values: unknown[]): number {
    edit(this[CELL], this.length, 0, values);
    return this.length;
  },
  unshift(...values: unknown[]): number {
    edit(this[CELL], 0, 0, values);
    return this.length;
  },
  pop(): unknown {
    return take(this[CELL], Math.max(0, this.length - 1), Math.min(1, this.length))[0];
  },
  shift(): unknown {
    return take(this[CELL], 0, Math.min(1, this.length))[0];
  },
  splice(...args: [start?: number, count?: number, ...values: unknown[]]): unknown[] {
    const start = clampIndex(args[0], this.length, 0);
    const wanted = args.length === 1 ? Infinity : Math.trunc(args[1] ?? 0) || 0;
    return take(this[CELL], start, Math.max(0, Math.min(wanted, this.length - start)), args.slice(2));
  },
  fill(value: unknown, from?: number, to?: number): Facade {
    const start = clampIndex(from, this.length, 0);
    const count = Math.max(0, clampIndex(to, this.length, this.length) - start);
    edit(this[CELL], start, count, new Array<unknown>(count).fill(value));
    return this;
  },
  copyWithin(target: number, from?: number, to?: number): Facade {
    const start = clampIndex(target, this.length, 0);
    const values = this.slice(from, to).slice(0, this.length - start);
    edit(this[CELL], start, values.length, values);
    return this;
  },
  reverse(): Facade {
    return reorder(this, (items) => items.reverse());
  },
  sort(compare = (a: unknown, b: unknown): number => (`${a}` < `${b}` ? -1 : Number(`${a}` > `${b}`))): Facade {
    return reorder(this, (items, cell) => items.sort((a, b) => compare(live(cell, a), live(cell, b))));
  },
  *[Symbol.iterator](): Generator<unknown> {
    const cell = this[CELL];
    for (const raw of cell.items) yield live(cell, raw);
  },
};

class Traps implements ProxyHandler<Raw[]> {
  constructor(private readonly handle: Handle<ListCell>) {}

  private get cell(): ListCell {
    return this.handle.cell;
  }

  get(items: Raw[], key: string | symbol): unknown {
    if (key === 'length') return items.length;
    if (key === CELL) return this.cell;
    const index = indexOf(key);
    if (index < 0) return METHODS[key] ?? Reflect.get(items, key);
    return index < items.length ? live(this.cell, items[index]) : undefined;
  }

  getOwnPropertyDescriptor(items: Raw[], key: string | symbol): PropertyDescriptor | undefined {
    const descriptor = Reflect.getOwnPropertyDescriptor(items, key);
    return descriptor && indexOf(key) >= 0 ? { ...descriptor, value: this.get(items, key) } : descriptor;
  }

  set({ length }: Raw[], key: string | symbol, value: unknown): boolean {
    const index = key === 'length' ? (typeof value === 'number' ? indexOf(String(value)) : -1) : indexOf(key);
    if (index < 0) this.cell.refuse(`is a list, and cannot take ${show(value)} as its ${String(key)}`);
    if (index > length) this.cell.refuse(`has ${length} elements and cannot have holes. Use push() to grow it`);
    if (key === 'length') edit(this.cell, index, length - index, []);
    else edit(this.cell, index, index < length ? 1 : 0, [value]);
    return true;
  }

  deleteProperty(): boolean {
    return this.cell.refuse('cannot have holes. Use splice() to remove an element');
  }

  defineProperty(): boolean {
    return this.cell.refuse('changes only by assignment and through the methods of an array');
  }

  preventExtensions(): boolean {
    return this.cell.refuse('cannot be frozen. Use entity.read() for a frozen copy');
  }
}

export function listFacade(handle: Handle<ListCell>): unknown[] {
  const facade = new Proxy(handle.cell.items, new Traps(handle));
  // Node's console looks at the target and not through the traps.
  Object.defineProperty(handle.cell.items, INSPECT, { value: () => [...facade], configurable: true });
  return facade;
}
