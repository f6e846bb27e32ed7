/** Values as the page has them, in JSON, and back. */
import { inspect } from 'node:util';
import { isRecord } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { PrototypeDef } from '../schema/component.js';
import { CustomType } from '../schema/values/custom.js';
import { KeyedType } from '../schema/values/keyed.js';
import { ListType } from '../schema/values/list.js';
import { type Asset, AssetType, RefType } from '../schema/values/refs.js';
import { BytesType, LocalType } from '../schema/values/scalars.js';
import { StructType } from '../schema/values/struct.js';
import type { ValueType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import type { Core } from '../world/core.js';
import { EntityImpl } from '../world/entity.js';

/** The way to a part of a value in its JSON. */
export type Path = readonly (string | number)[];

const MOST_DESCRIBED = 500;

/** One line about any value. It runs none of its getters. */
export function describe(value: unknown): string {
  const text = inspect(value, { depth: 2, breakLength: Infinity, maxArrayLength: 20, maxStringLength: 200 });
  return text.length > MOST_DESCRIBED ? `${text.slice(0, MOST_DESCRIBED)}…` : text;
}

export function assetName(asset: Asset): string {
  return (asset instanceof PrototypeDef && asset.label) || asset.name;
}

type Convert = (type: ValueType, value: unknown, step: Path[number]) => unknown;

/** Makes a value of the same form out of its converted parts. A leaf, and what has the wrong form, stays as it is. */
function mapParts(type: ValueType, value: unknown, convert: Convert): unknown {
  if (type instanceof StructType && isRecord(value))
    return Object.fromEntries(type.members.map(({ name, type }) => [name, convert(type, value[name], name)]));
  if (type instanceof UnionType && isRecord(value)) {
    const variant = type.shapes[type.tags.indexOf(value.type as string)]?.[0];
    return variant ? { type: value.type, value: convert(variant.type, value.value, 'value') } : value;
  }
  if (typeof value !== 'object' || value === null || !(Symbol.iterator in value)) return value;
  const each = (map: (item: unknown, index: number) => unknown): unknown[] => Array.from(value as unknown[], map);
  if (type instanceof ListType) return each((item, i) => convert(type.element, item, i));
  if (!(type instanceof KeyedType)) return value;
  if (!type.value) return each((item, i) => convert(type.key, item, i));
  return each((pair) =>
    Array.isArray(pair) ? [convert(type.key, pair[0], 0), convert(type.value!, pair[1], 1)] : pair,
  );
}

/** @param value A copy, as `entity.read` gives. */
export function jsonOf(type: ValueType, value: unknown): unknown {
  if (type instanceof LocalType || type instanceof CustomType) return describe(value);
  if (value === null || value === undefined) return null;
  if (type instanceof OptionalType) return jsonOf(type.inner, value);
  if (type instanceof BytesType) return Buffer.from(value as Uint8Array).toString('base64');
  if (type instanceof AssetType) return typeof value === 'string' ? value : assetName(value as Asset);
  if (value instanceof EntityImpl) return { id: value.key, name: value.name };
  return mapParts(type, value, jsonOf);
}

/** What to assign for some JSON. The field's own checks are still to come. */
function valueOf(type: ValueType, json: unknown, core: Core): unknown {
  if (type instanceof LocalType || type instanceof CustomType)
    throw badArgument('What a local field or a custom codec holds cannot be edited here.');
  if (json === null) return null;
  if (type instanceof OptionalType) return valueOf(type.inner, json, core);
  if (type instanceof BytesType) {
    const bytes = Buffer.from(typeof json === 'string' ? json : '', 'base64');
    // Node passes over what it cannot read, so only text that comes back the same is taken.
    if ([bytes.toString('base64'), bytes.toString('base64').replaceAll('=', '')].includes(json as string))
      return new Uint8Array(bytes);
    throw new ReplicationError('BAD_VALUE', `${show(json)} is not base64. Write bytes as in "AQID".`);
  }
  if (type instanceof RefType) {
    const id = isRecord(json) ? json.id : json;
    return (typeof id === 'number' && core.index.get(id)) || notFound(`replicated entity with the id ${show(id)}`);
  }
  if (type instanceof AssetType) {
    const assets: readonly Asset[] = core.catalogs[type.kind].items;
    return assets.find((asset) => assetName(asset) === json) ?? notFound(`${type.kind} ${show(json)}`);
  }
  return mapParts(type, json, (inner, part) => valueOf(inner, part, core));
}

function notFound(what: string): never {
  throw new ReplicationError('NOT_FOUND', `There is no ${what}.`);
}

/** A value with one part replaced. The others stay as the game has them now, and not as the page last saw them. */
export function withPart(type: ValueType, value: unknown, path: Path, json: unknown, core: Core): unknown {
  if (path.length === 0) return valueOf(type, json, core);
  if (type instanceof OptionalType) return withPart(type.inner, value, path, json, core);
  let isFound = false;
  const replacing = ([step, ...rest]: Path): Convert => {
    return (inner, part, at) => {
      if (at !== step) return part;
      isFound = true;
      return withPart(inner, part, rest, json, core);
    };
  };
  const next =
    type instanceof KeyedType && type.value && value !== null
      ? Array.from(value as Iterable<unknown>, (pair, i) =>
          i === path[0] ? (mapParts(type, [pair], replacing(path.slice(1))) as unknown[])[0] : pair,
        )
      : mapParts(type, value, replacing(path));
  return isFound ? next : notFound(`part ${show(path[0])} in that value any more`);
}
