/** Turns a config entry into a getter and a setter on a game's object, or says why it does not fit. */
import { badDefinition, show } from '../errors.js';
import { didYouMean } from '../text/suggest.js';
import type { ConfigEntry } from './config.js';

type Holder = Record<string, unknown>;

/** Finds an object's child by name. */
export type ChildFinder = (object: object, name: string) => unknown;

export interface Access {
  readonly get?: (() => unknown) | undefined;
  readonly set?: ((value: unknown) => void) | undefined;
}

/** Functions, prototypes and the global object are the ways from one object's data to everybody's code. */
export function isData(value: unknown): value is Holder {
  if (typeof value !== 'object' || value === null || value === globalThis) return false;
  const { constructor } = value as { constructor?: { prototype?: unknown } };
  return constructor?.prototype !== value;
}

export function childrenOf({ children }: Holder): Holder[] {
  return Array.isArray(children) ? children.filter(isData) : [];
}

/** Scene graphs list named `children`, and other objects keep their parts in properties. */
function findChild(object: object, name: string): unknown {
  const holder = object as Holder;
  return childrenOf(holder).find((child) => child.name === name || child.label === name) ?? holder[name];
}

export function namesOf(holder: object): string[] {
  const names: string[] = [];
  for (let at: unknown = holder; at && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    names.push(...(Array.isArray(at) || ArrayBuffer.isView(at) ? [] : Object.getOwnPropertyNames(at)));
  }
  return names.filter((name) => name !== 'constructor');
}

export function follow(object: object, path: string, child: ChildFinder | undefined, place: string): object {
  return (path === '' ? [] : path.split('/')).reduce((at, name) => {
    const found = (child ?? findChild)(at, name);
    if (isData(found)) return found;
    const children = childrenOf(at as Holder).map((other) => other.name ?? other.label);
    const hint = didYouMean(name, [...children.filter((other) => typeof other === 'string'), ...namesOf(at)]);
    throw badDefinition(`${place} has a wrong path: there is no child ${show(name)}.${hint}`);
  }, object);
}

function isAssignable(holder: object, name: string): boolean {
  for (let at: unknown = holder; at; at = Object.getPrototypeOf(at)) {
    const descriptor = Object.getOwnPropertyDescriptor(at, name);
    if (descriptor) return descriptor.writable === true || descriptor.set !== undefined;
  }
  return false;
}

function isEditable(vector: unknown, axes: readonly string[] | undefined): vector is Holder {
  return axes !== undefined && isData(vector) && isAssignable(vector, axes[0]);
}

/** An engine's vector keeps its class, and is often not assignable at all, so its axes are written. */
function assign(holder: Holder, name: string, value: unknown, axes: readonly string[] | undefined): void {
  const vector = axes && holder[name];
  if (!isEditable(vector, axes)) return void (holder[name] = value);
  for (const axis of axes!) if (axis in vector) vector[axis] = (value as Holder)[axis];
  // Some getters give out a copy. Where the property is read-only, this does nothing.
  Reflect.set(holder, name, vector);
}

/** @param owner What the entry's path leads to. */
export function accessOf(
  owner: object,
  entry: ConfigEntry,
  axes: readonly string[] | undefined,
  place: string,
): Access {
  const { getter, setter } = entry;
  const steps = entry.property.split('.');
  const name = steps.pop()!;
  const noProperty = (holder: object, step: string): Error =>
    badDefinition(`${place} has a wrong property: there is no ${show(step)}.${didYouMean(step, namesOf(holder))}`);
  // Walked each time, since a game may well replace the material that holds a colour.
  const holderNow = (): Holder => {
    let at = owner as Holder;
    for (const step of steps) {
      const next = at[step];
      if (!(step in at)) throw noProperty(at, step);
      if (!isData(next)) throw badDefinition(`${place} has a wrong property: ${show(step)} holds no object of data.`);
      at = next;
    }
    return at;
  };
  const holder = holderNow();
  for (const [what, method] of Object.entries({ getter, setter })) {
    if (method === undefined || typeof holder[method] === 'function') continue;
    const hint = didYouMean(method, namesOf(holder));
    throw badDefinition(`${place} has a wrong ${what}: there is no method ${show(method)}.${hint}`);
  }
  if (getter === undefined || setter === undefined) {
    if (!(name in holder)) throw noProperty(holder, name);
    const value = holder[name];
    if (typeof value === 'function' || (typeof value === 'object' && value !== null && !isData(value))) {
      throw badDefinition(
        `${place} has a wrong property: ${show(name)} is no data. Name methods as getter and setter.`,
      );
    }
  }
  const call = (method: string, ...args: unknown[]): unknown => {
    const self = holderNow();
    return (self[method] as (...given: unknown[]) => unknown).apply(self, args);
  };
  const get = getter === undefined ? (): unknown => holderNow()[name] : (): unknown => call(getter);
  if (setter !== undefined) return { get, set: (value) => void call(setter, value) };
  if (!isAssignable(holder, name) && !isEditable(holder[name], axes)) return { get };
  return { get, set: (value) => assign(holderNow(), name, value, axes) };
}
