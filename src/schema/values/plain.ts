/** Frozen plain copies: making them, comparing them and logging through them. */
import { ReplicationError } from '../../errors.js';
import { sameBytes } from './scalars.js';

/** The method through which Node's console asks an object how to show it. */
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

function refuseEdit(): never {
  throw new ReplicationError('READ_ONLY', 'This is a frozen copy. Edit the collection that entity.get() returns.');
}

/** JSON has no maps: keys that read well as text make an object, and other keys make a list of pairs. */
export function collectionToJson(this: ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>): unknown {
  if (this instanceof Set) return [...this];
  const entries = [...(this as ReadonlyMap<PropertyKey, unknown>)];
  return entries.some(([key]) => typeof key === 'object') ? entries : Object.fromEntries(entries);
}

const FROZEN_METHODS: PropertyDescriptorMap = {
  add: { value: refuseEdit },
  set: { value: refuseEdit },
  delete: { value: refuseEdit },
  clear: { value: refuseEdit },
  toJSON: { value: collectionToJson },
};

/** `Object.freeze` alone leaves a Map or Set open to edits. */
export function freezeCollection<T extends Map<unknown, unknown> | Set<unknown>>(collection: T): T {
  return Object.freeze(Object.defineProperties(collection, FROZEN_METHODS));
}

/** Freezes arrays and plain objects at every depth. @returns False if there is an instance of a class, which it leaves alone. */
export function freezeDeep(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value !== 'object' || value === null || seen.has(value)) return true;
  if (!Array.isArray(value) && !isPlain(value)) return false;
  seen.add(value);
  return Object.values(Object.freeze(value))
    .map((member) => freezeDeep(member, seen))
    .every(Boolean);
}

/** Objects that are the same only when they are one object, such as entities and assets. */
const byIdentity = new WeakSet<object>();

export function compareByIdentity(value: unknown): void {
  if (typeof value === 'object' && value !== null) byIdentity.add(value);
}

/** What decoded values were made from. They may keep their state where no comparison of properties would find it. */
const sources = new WeakMap<object, unknown>();

export function compareBySource(value: unknown, source: unknown): void {
  if (typeof value === 'object' && value !== null) sources.set(value, source);
}

/** Compares two copies by content. */
export function samePlain(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  const prototype = Object.getPrototypeOf(a) as object | null;
  if (prototype !== Object.getPrototypeOf(b) || byIdentity.has(a) || byIdentity.has(prototype ?? a)) return false;
  if (sources.has(a) && sources.has(b)) return samePlain(sources.get(a), sources.get(b));
  if (a instanceof Uint8Array) return sameBytes(a, b as Uint8Array);
  if (a instanceof Map || a instanceof Set) return samePlain([...a], [...(b as Iterable<unknown>)]);
  if (a instanceof Date) return a.getTime() === (b as Date).getTime();
  const [left, right] = [a, b] as Record<string, unknown>[];
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && samePlain(left[key], right[key]));
}

/** An editable copy of a frozen one. */
export function thaw(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(thaw);
  if (value instanceof Set) return new Set(value);
  if (value instanceof Map) return new Map([...value].map(([key, member]) => [key, thaw(member)]));
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, thaw(member)]));
}
