/** The JSON form of every field type. It changes only the shape of a value: checking is left to the type itself. */
import type { ProtocolDef } from '../assets/protocol.js';
import { isRecord } from '../checks.js';
import { show } from '../errors.js';
import type { Blob } from '../schema/values/blob.js';
import { CustomType } from '../schema/values/custom.js';
import { KeyedType } from '../schema/values/keyed.js';
import { ListType } from '../schema/values/list.js';
import { AssetType, RefType } from '../schema/values/refs.js';
import { BytesType, LocalType } from '../schema/values/scalars.js';
import { type Member, StructType } from '../schema/values/struct.js';
import { Rejection, type Scope, under, type ValueType, wrongType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import { VectorType } from '../schema/values/vector.js';
import { assetNamesOf, type Names } from './asset-names.js';

export type JsonObject = Record<string, unknown>;

/** What to do about an id that the peer does not hold. */
export type Unheld = 'refuse' | 'null';

function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (const byte of bytes) text += String.fromCharCode(byte);
  return btoa(text);
}

function fromBase64(json: unknown): Uint8Array {
  if (typeof json !== 'string' || json.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(json))
    throw wrongType('bytes in base64, such as "AQID"', json);
  return Uint8Array.from(atob(json), (character) => character.charCodeAt(0));
}

function isId(json: unknown): json is number {
  return Number.isSafeInteger(json) && (json as number) >= 0;
}

/** What a codec decodes may be anything, such as a bigint or a cycle. */
function printed(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(value)) as unknown;
  } catch {
    return null;
  }
}

function variantOf(type: UnionType, tag: unknown): ValueType | undefined {
  return type.shapes[type.tags.indexOf(tag as string)]?.[0].type;
}

export class Values {
  private readonly names: Record<'prefab' | 'prototype', Names>;

  constructor(protocol: ProtocolDef) {
    this.names = assetNamesOf(protocol);
  }

  /** @param value A frozen copy, as signals and handlers get it. */
  toJson(type: ValueType, value: unknown, scope: Scope): unknown {
    if (typeof value !== 'object' && !(type instanceof CustomType)) return value;
    if (value === null || type instanceof VectorType) return value;
    if (type instanceof OptionalType) return this.toJson(type.inner, value, scope);
    if (type instanceof StructType) return this.membersToJson(type.members, value as JsonObject, scope);
    if (type instanceof RefType) return scope.keyOf(value);
    if (type instanceof AssetType) return this.names[type.kind].nameOf.get(value as object);
    if (type instanceof BytesType) return toBase64(value as Uint8Array);
    if (type instanceof ListType) return (value as unknown[]).map((item) => this.toJson(type.element, item, scope));
    if (type instanceof KeyedType) return this.keyedToJson(type, value as ReadonlyMap<unknown, unknown>, scope);
    if (type instanceof UnionType) {
      const { type: tag, value: inner } = value as JsonObject;
      return { type: tag, value: this.toJson(variantOf(type, tag)!, inner, scope) };
    }
    if (!(type instanceof CustomType)) return value;
    const { bytes, ids } = type.accept(value, scope) as Blob;
    return { bytes: toBase64(bytes), refs: ids, value: printed(value) };
  }

  membersToJson(members: readonly Member[], values: Readonly<JsonObject>, scope: Scope): JsonObject {
    const json: JsonObject = {};
    for (const { name, type } of members)
      if (!(type instanceof LocalType)) json[name] = this.toJson(type, values[name], scope);
    return json;
  }

  private keyedToJson({ key, value }: KeyedType, entries: ReadonlyMap<unknown, unknown>, scope: Scope): unknown[] {
    return Array.from(entries.entries(), ([one, member]) =>
      value ? [this.toJson(key, one, scope), this.toJson(value, member, scope)] : this.toJson(key, one, scope),
    );
  }

  /** @returns What a game would assign. What has the wrong shape is passed on, for `accept` to refuse. */
  fromJson(type: ValueType, json: unknown, scope: Scope, unheld: Unheld = 'refuse'): unknown {
    const inner = (of: ValueType, part: unknown, step: string): unknown => {
      try {
        return this.fromJson(of, part, scope, unheld);
      } catch (error) {
        throw under(error, step);
      }
    };
    if (json === null || json === undefined) return json;
    if (type instanceof OptionalType) return inner(type.inner, json, '');
    if (type instanceof RefType) return entityFrom(type, json, scope, unheld);
    if (type instanceof AssetType) return this.assetFrom(type, json);
    if (type instanceof BytesType) return fromBase64(json);
    if (type instanceof CustomType) return customFrom(type, json, scope);
    if (type instanceof ListType && Array.isArray(json))
      return json.map((item, i) => inner(type.element, item, `[${i}]`));
    if (type instanceof KeyedType) {
      const { key, value } = type;
      if (!Array.isArray(json)) throw wrongType(value ? 'an array of [key, value] pairs' : 'an array', json);
      return json.map((item: unknown, i) => {
        if (!value) return inner(key, item, `[${i}]`);
        if (!Array.isArray(item) || item.length !== 2) throw under(wrongType('a [key, value] pair', item), `[${i}]`);
        return [inner(key, item[0], `[${i}][0]`), inner(value, item[1], `[${i}][1]`)];
      });
    }
    if (!isRecord(json)) return json;
    const variant = type instanceof UnionType && variantOf(type, json.type);
    if (variant) return { type: json.type, value: inner(variant, json.value, '.value') };
    if (!(type instanceof StructType)) return json;
    const value = { ...json };
    for (const { name, type: of } of type.members) if (name in json) value[name] = inner(of, json[name], `.${name}`);
    return value;
  }

  private assetFrom({ kind }: AssetType, json: unknown): object {
    if (typeof json !== 'string') throw wrongType(`the name of a ${kind} or null`, json);
    const asset = this.names[kind].byName.get(json);
    if (asset) return asset;
    throw new Rejection('BAD_REFERENCE', `names the ${kind} ${show(json)}, which the protocol lacks`);
  }
}

function entityFrom({ rule }: RefType, json: unknown, scope: Scope, unheld: Unheld): object | null {
  if (!isId(json)) throw wrongType("an entity's id or null", json);
  const entity = scope.entityOf(json, rule);
  if (entity || unheld === 'null') return entity;
  const target = rule.target?.() as { name: string } | undefined;
  const what = target ? `no entity with ${target.name}` : 'no item';
  throw new Rejection('BAD_REFERENCE', `refers to ${json}, and this peer holds ${what} of that id`);
}

function customFrom(type: CustomType, json: unknown, scope: Scope): unknown {
  if (!isRecord(json) || (json.bytes === undefined && json.value === undefined))
    throw wrongType('{ bytes, refs } or { value }', json);
  if (json.bytes === undefined) return json.value;
  const ids = json.refs ?? [];
  if (!Array.isArray(ids) || !ids.every(isId)) throw under(wrongType('an array of ids', ids), '.refs');
  return type.copy(type.check({ bytes: fromBase64(json.bytes), ids }, scope), scope);
}
