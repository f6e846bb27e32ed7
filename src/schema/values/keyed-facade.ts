/** The Map and Set that users see. They pass for the real ones, but their content lives in a cell. */
import { Cell, type Handle } from './cell.js';
import type { KeyedCell } from './keyed.js';
import { collectionToJson, INSPECT } from './plain.js';
import { RefType } from './refs.js';
import type { Raw } from './type.js';

function storedKey({ type, scope }: KeyedCell, key: unknown): Raw {
  return type.key instanceof RefType ? scope.keyOf(key) : key;
}

function has(cell: KeyedCell, key: unknown): boolean {
  const raw = storedKey(cell, key);
  return cell.entries.has(raw) && cell.type.key.copy(raw, cell.scope) === (key === 0 ? 0 : key);
}

function sizeOf(cell: KeyedCell): number {
  return cell.type.key instanceof RefType ? [...cell.shown()].length : cell.entries.size;
}

function put(cell: KeyedCell, key: unknown, value?: unknown): void {
  const entry = cell.prepare(() => {
    const checked = cell.type.acceptEntry(key, value, cell.scope);
    cell.makeRoom(checked[0]);
    return checked;
  });
  const old = cell.entries.get(entry[0]);
  if (!(old instanceof Cell && old.isShownAs(value))) cell.set(...entry);
}

function remove(cell: KeyedCell, key: unknown): boolean {
  const wasShown = cell.prepare(() => has(cell, key));
  cell.delete(storedKey(cell, key));
  return wasShown;
}

function* keysOf(cell: KeyedCell): Generator<unknown, undefined> {
  for (const [key] of cell.shown()) yield key;
}

export class LiveMap extends Map<unknown, unknown> {
  readonly #handle: Handle<KeyedCell>;

  constructor(handle: Handle<KeyedCell>) {
    super();
    this.#handle = handle;
  }

  get #cell(): KeyedCell {
    return this.#handle.cell;
  }

  #live(raw: Raw): unknown {
    return this.#cell.type.value!.live(raw, this.#cell.scope);
  }

  override get size(): number {
    return sizeOf(this.#cell);
  }

  override has(key: unknown): boolean {
    return has(this.#cell, key);
  }

  override get(key: unknown): unknown {
    return this.has(key) ? this.#live(this.#cell.entries.get(storedKey(this.#cell, key))) : undefined;
  }

  override set(key: unknown, value: unknown): this {
    put(this.#cell, key, value);
    return this;
  }

  override delete(key: unknown): boolean {
    return remove(this.#cell, key);
  }

  override clear(): void {
    this.#cell.prepare(() => this.#cell.clear());
  }

  override keys(): MapIterator<unknown> {
    return keysOf(this.#cell);
  }

  override *values(): MapIterator<unknown> {
    for (const [, raw] of this.#cell.shown()) yield this.#live(raw);
  }

  override *entries(): MapIterator<[unknown, unknown]> {
    for (const [key, raw] of this.#cell.shown()) yield [key, this.#live(raw)];
  }

  override [Symbol.iterator](): MapIterator<[unknown, unknown]> {
    return this.entries();
  }

  override forEach(visit: (value: unknown, key: unknown, map: this) => void, self?: unknown): void {
    for (const [key, value] of this) visit.call(self, value, key, this);
  }

  [INSPECT](): unknown {
    return new Map(this);
  }
}

export class LiveSet extends Set<unknown> {
  readonly #handle: Handle<KeyedCell>;

  constructor(handle: Handle<KeyedCell>) {
    super();
    this.#handle = handle;
  }

  get #cell(): KeyedCell {
    return this.#handle.cell;
  }

  override get size(): number {
    return sizeOf(this.#cell);
  }

  override has(key: unknown): boolean {
    return has(this.#cell, key);
  }

  override add(key: unknown): this {
    put(this.#cell, key);
    return this;
  }

  override delete(key: unknown): boolean {
    return remove(this.#cell, key);
  }

  override clear(): void {
    this.#cell.prepare(() => this.#cell.clear());
  }

  override keys(): SetIterator<unknown> {
    return keysOf(this.#cell);
  }

  override values(): SetIterator<unknown> {
    return this.keys();
  }

  override *entries(): SetIterator<[unknown, unknown]> {
    for (const key of this) yield [key, key];
  }

  override [Symbol.iterator](): SetIterator<unknown> {
    return this.keys();
  }

  override forEach(visit: (value: unknown, key: unknown, set: this) => void, self?: unknown): void {
    for (const key of this) visit.call(self, key, key, this);
  }

  [INSPECT](): unknown {
    return new Set(this);
  }
}

function define(target: object, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, configurable: true, writable: true });
}

// Test matchers compare constructors before contents.
define(LiveMap.prototype, 'constructor', Map);
define(LiveSet.prototype, 'constructor', Set);
define(LiveMap.prototype, 'toJSON', collectionToJson);
define(LiveSet.prototype, 'toJSON', collectionToJson);

// Newer engines have methods that would read the built-in storage, which is empty here.
for (const name of Object.getOwnPropertyNames(Set.prototype)) {
  if (Object.hasOwn(LiveSet.prototype, name)) continue;
  const method = Reflect.get(Set.prototype, name) as (this: Set<unknown>, other: unknown) => unknown;
  define(LiveSet.prototype, name, function (this: LiveSet, other: unknown) {
    return method.call(new Set(this), other);
  });
}
define(LiveMap.prototype, 'getOrInsert', function (this: LiveMap, key: unknown, value: unknown) {
  return (this.has(key) ? this : this.set(key, value)).get(key);
});
define(
  LiveMap.prototype,
  'getOrInsertComputed',
  function (this: LiveMap, key: unknown, make: (key: unknown) => unknown) {
    return (this.has(key) ? this : this.set(key, make(key))).get(key);
  },
);
