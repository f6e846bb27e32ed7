/** The plain model of a value: the same edits on ordinary arrays, maps and objects, and how copies compare. */
import { isDeepStrictEqual } from 'node:util';
import type { Entity } from 'replicore';
import { type Bag, mapValues, type Shape, type Source } from './shapes.js';

function isEntity(value: object): value is Entity {
  return 'despawn' in value;
}

/** A deep copy, with each entity replaced. A key that becomes null is left out. */
function copy(value: unknown, replace: (entity: Entity) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const inner = (part: unknown): unknown => copy(part, replace);
  if (value instanceof Uint8Array) return Uint8Array.from(value);
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Set) return new Set([...value].map(inner).filter((key) => key !== null));
  if (value instanceof Map) {
    const pairs = [...value].map(([key, part]) => [inner(key), inner(part)] as const);
    return new Map(pairs.filter(([key]) => key !== null));
  }
  return isEntity(value) ? replace(value) : mapValues(value as Bag, inner);
}

export function clone<T>(value: T): T {
  return copy(value, (entity) => entity) as T;
}

/** As it reads now, in a form that compares across worlds. */
export function portable<T>(value: T): T {
  return copy(value, (entity) => (entity.alive ? `#${entity.id}` : null)) as T;
}

export function isNear(shape: Shape, actual: unknown, expected: unknown): boolean {
  if (actual === null || expected === null) return actual === expected;
  const [got, wanted] = [actual as Bag, expected as Bag];
  switch (shape.kind) {
    case 'exact':
    case 'ref':
      return isDeepStrictEqual(actual, expected);
    case 'number': {
      const slack = shape.step > 0 ? shape.step * 0.500001 + Math.abs(Number(expected)) * 1e-15 : 0;
      return Math.abs(Number(actual) - Number(expected)) <= slack;
    }
    case 'rotation': {
      // Half a step in each of three angles, of which a quaternion holds the halves.
      const distance = Math.hypot(...[...'xyzw'].map((axis) => Number(got[axis]) - Number(wanted[axis])));
      return distance <= (1.5 * Math.PI) / shape.steps + 1e-9;
    }
    case 'struct':
      return Object.entries(shape.members).every(([name, member]) => isNear(member, got[name], wanted[name]));
    case 'union':
      return got.type === wanted.type && isNear(shape.members[got.type as string], got.value, wanted.value);
    case 'optional':
      return isNear(shape.element, actual, expected);
    case 'set':
      return isDeepStrictEqual([...(actual as Set<unknown>)], [...(expected as Set<unknown>)]);
    default: {
      const [left, right] = [actual, expected].map((all) => [...(all as Map<unknown, unknown>).entries()]);
      const same = ([key, part]: unknown[], i: number): boolean =>
        key === right[i][0] && isNear(shape.element, part, right[i][1]);
      return left.length === right.length && left.every(same);
    }
  }
}

/** Changes `key` of a live holder and of its model alike: in place, somewhere inside it, or by assignment. */
export function edit(source: Source, shape: Shape, live: Bag, model: Bag, key: string | number): void {
  if (source.random.chance(0.85) && editInside(source, shape, live[key], model[key])) return;
  const value = shape.make(source);
  live[key] = value;
  model[key] = clone(value);
}

function editInside(source: Source, shape: Shape, live: unknown, model: unknown): boolean {
  if (model === null) return false;
  switch (shape.kind) {
    case 'optional':
      return editInside(source, shape.element, live, model);
    case 'struct': {
      const name = source.random.pick(Object.keys(shape.members));
      edit(source, shape.members[name], live as Bag, model as Bag, name);
      return true;
    }
    case 'union':
      edit(source, shape.members[(model as Bag).type as string], live as Bag, model as Bag, 'value');
      return true;
    case 'list':
    case 'array':
      editList(source, shape.element, shape.kind === 'list', live as unknown[], model as unknown[]);
      return true;
    case 'set':
    case 'map':
      editKeyed(source, shape.key, shape.kind === 'map' ? shape.element : undefined, live as Keyed, model as Keyed);
      return true;
    default:
      return false;
  }
}

function editList(source: Source, element: Shape, grows: boolean, live: unknown[], model: unknown[]): void {
  const { random } = source;
  const { length } = model;
  if (length > 0 && random.chance(0.4))
    return edit(source, element, live as never, model as never, random.int(0, length - 1));
  const [at, count] = [random.int(-length, length), random.int(0, 2)];
  const values = random.several(1, 3, () => element.make(source));
  const inPlace: ((list: unknown[]) => unknown)[] = [(list) => list.reverse(), (list) => list.fill(values[0], at)];
  // These read the elements, and what a reference reads as depends on whether its entity lives.
  if (element.kind === 'number') {
    inPlace.push(
      (list) => list.sort((a, b) => Number(a) - Number(b)),
      (list) => list.copyWithin(at, count),
    );
  }
  const resizing: typeof inPlace = [
    (list) => list.push(...values),
    (list) => list.unshift(...values),
    (list) => list.pop(),
    (list) => list.shift(),
    (list) => list.splice(at, count),
    (list) => list.splice(at, count, ...values),
    (list) => (list.length = Math.abs(at)),
  ];
  const change = random.pick(grows ? [...inPlace, ...resizing] : inPlace);
  change(live);
  change(model);
  model.forEach((value, i) => (model[i] = clone(value)));
}

type Keyed = Map<unknown, unknown> & Set<unknown>;

function editKeyed(source: Source, keys: Shape, element: Shape | undefined, live: Keyed, model: Keyed): void {
  const { random } = source;
  const known = [...model.keys()].filter((key) => portable(key) !== null);
  const key = known.length > 0 && random.chance(0.5) ? random.pick(known) : keys.make(source);
  if (key === null) return;
  if (element && model.has(key) && random.chance(0.5) && editInside(source, element, live.get(key), model.get(key)))
    return;
  const [roll, value] = [random.next(), element?.make(source)];
  for (const keyed of [live, model]) {
    if (roll < 0.05) keyed.clear();
    else if (roll < 0.45) keyed.delete(key);
    // Some are deleted and put back, which moves them to the end.
    if (roll > 0.35) void (element ? keyed.set(key, clone(value)) : keyed.add(key));
  }
}
