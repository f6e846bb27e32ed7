/** A field's value between the short and partial forms that a file may have and the full one that the forms show. */
import type { Shape } from '../../src/inspector/shapes.js';
import { isObject, isSame } from './edits.js';

type Values = Record<string, unknown>;
type Compound = Shape & { readonly kind: 'struct' | 'vector' | 'color' | 'flags' };

const HEX_COLOR = /^#(?:[0-9a-f]{2}){3,4}$/i;

/** What is written has no form that its type takes. */
class Misfit extends Error {}

function need(isFit: boolean): asserts isFit {
  if (!isFit) throw new Misfit();
}

function isCompound(shape: Shape): shape is Compound {
  return ['struct', 'vector', 'color', 'flags'].includes(shape.kind);
}

function variantOf(shape: Shape & { kind: 'union' | Compound['kind'] }, tag: unknown): Shape | undefined {
  return shape.members.find(({ name }) => name === tag)?.shape;
}

function membersIn({ kind, members }: Compound, written: unknown): Values {
  const byPlace = (parts: readonly unknown[]): Values =>
    Object.fromEntries(members.map(({ name }, i) => [name, parts[i]]));
  if (kind === 'color' && typeof written === 'string' && HEX_COLOR.test(written)) {
    return byPlace(
      `${written}ff`
        .slice(1)
        .match(/../g)!
        .map((part) => parseInt(part, 16) / 255),
    );
  }
  if (kind === 'struct' || !Array.isArray(written)) {
    need(isObject(written) && Object.keys(written).every((key) => members.some(({ name }) => name === key)));
    return written as Values;
  }
  if (kind === 'flags') {
    need(written.every((flag) => members.some(({ name }) => name === flag)));
    return byPlace(members.map(({ name }) => written.includes(name)));
  }
  need(written.length === members.length || (kind === 'color' && written.length === 3));
  return byPlace(written);
}

/** The names of an object are text, even where the keys of its map are not. */
function keyIn(shape: Shape, name: string): unknown {
  if (shape.kind === 'enum') return shape.members.find((member) => String(member) === name) ?? name;
  if (shape.kind === 'bool' && /^(true|false)$/.test(name)) return name === 'true';
  return shape.kind === 'number' && /^-?\d+(\.\d+)?$/.test(name) ? Number(name) : name;
}

function pairsIn(key: Shape, written: unknown): unknown[][] {
  if (isObject(written)) return Object.entries(written).map(([name, value]) => [keyIn(key, name), value]);
  need(Array.isArray(written) && written.every((pair) => Array.isArray(pair) && pair.length === 2));
  return written as unknown[][];
}

function full(shape: Shape, written: unknown, base: unknown = shape.initial): unknown {
  if (isCompound(shape)) {
    const given = written === undefined ? {} : membersIn(shape, written);
    return Object.fromEntries(
      shape.members.map(({ name, shape }) => [name, full(shape, given[name], (base as Values)[name])]),
    );
  }
  const value = written === undefined ? base : written;
  switch (shape.kind) {
    case 'optional':
      return value === null ? null : full(shape.inner, value);
    case 'list':
      need(Array.isArray(value) && (!shape.fixed || value.length === shape.max));
      return (value as unknown[]).map((element) => full(shape.element, element));
    case 'map':
      return pairsIn(shape.key, value).map(([key, inner]) => [full(shape.key, key), full(shape.value, inner)]);
    case 'union': {
      const variant = isObject(value) ? variantOf(shape, value.type) : undefined;
      need(variant !== undefined);
      return { type: (value as Values).type, value: full(variant, (value as Values).value) };
    }
    case 'json':
      return value;
    case 'bool':
    case 'number':
    case 'string':
      need(typeof value === typeof shape.initial);
      return value;
    default:
      need(value === null || typeof value !== 'object');
      return typeof value === 'string' && shape.kind !== 'enum' ? value.normalize() : value;
  }
}

/**
 * @param written Undefined where the file has nothing.
 * @param base What the field has without it.
 * @returns Undefined if it can only be shown as the JSON that it is.
 */
export function expand(shape: Shape, written: unknown, base?: unknown): unknown {
  try {
    return full(shape, written, base);
  } catch (error) {
    if (error instanceof Misfit) return undefined;
    throw error;
  }
}

function contractMembers(shape: Compound, next: Values, written: unknown, base: unknown): unknown {
  const { kind, members } = shape;
  const parts = members.map(({ name }) => next[name]);
  if (Array.isArray(written) && kind === 'flags') return members.map(({ name }) => name).filter((name) => next[name]);
  const old = full(shape, written, base) as Values;
  if (Array.isArray(written)) return written.length === 3 && next.a === old.a ? parts.slice(0, 3) : parts;
  if (typeof written === 'string') {
    const bytes = parts.map((part) => Math.round(255 * (part as number)));
    // The colour picker gives three decimals.
    if (bytes.some((byte, i) => byte < 0 || byte > 255 || Math.abs(byte / 255 - (parts[i] as number)) > 0.0005)) {
      return parts.map((part) => Number((part as number).toFixed(4)));
    }
    const kept = bytes.slice(0, written.length === 7 && bytes[3] === 255 ? 3 : 4);
    return `#${kept.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  }
  const given = (written ?? {}) as Values;
  const mayOmit = base !== undefined || written !== undefined;
  const entries = members.flatMap(({ name, shape }) => {
    if (mayOmit && isSame(full(shape, next[name]), old[name]))
      return given[name] === undefined ? [] : [[name, given[name]]];
    return [[name, contract(shape, next[name], given[name], (base as Values | undefined)?.[name])]];
  });
  return Object.fromEntries(entries);
}

/** Each element is laid over the one that it was made from, which after a removal has another index. */
function sourcesOf<T>(next: readonly unknown[], written: readonly T[], read: (element: T) => unknown): readonly T[] {
  if (next.length >= written.length) return written;
  const gone = written.findIndex((element, i) => i >= next.length || !isSame(read(element), next[i]));
  return written.toSpliced(gone, 1);
}

/**
 * What to write so that the field has the value `next`: as little as will do, in the form that the file has already.
 * @param base Left out where nothing is inherited member by member, as in a list.
 */
export function contract(shape: Shape, next: unknown, written: unknown, base?: unknown): unknown {
  if (isCompound(shape)) return contractMembers(shape, next as Values, written, base);
  if (shape.kind === 'optional') return next === null ? null : contract(shape.inner, next, written ?? undefined);
  if (shape.kind === 'union') {
    const [{ type, value }, old] = [next as Values, written as Values | undefined];
    return { type, value: contract(variantOf(shape, type)!, value, old?.type === type ? old?.value : undefined) };
  }
  if (shape.kind === 'list') {
    const sources = sourcesOf(next as unknown[], (written ?? []) as unknown[], (one) => full(shape.element, one));
    return (next as unknown[]).map((element, i) => contract(shape.element, element, sources[i]));
  }
  if (shape.kind !== 'map') return next;
  const read = ([key, value]: unknown[]): unknown => [key, full(shape.value, value)];
  const sources = sourcesOf(next as unknown[], pairsIn(shape.key, written ?? []), read);
  const pairs = (next as unknown[][]).map(([key, value], i) => [key, contract(shape.value, value, sources[i]?.[1])]);
  // An object would swallow a key that is given twice, and has no place for null.
  const hasNames =
    new Set(pairs.map(([key]) => String(key))).size === pairs.length && pairs.every(([key]) => key !== null);
  return hasNames && !Array.isArray(written) ? Object.fromEntries(pairs) : pairs;
}
