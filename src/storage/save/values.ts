/** Stored values to plain data and back, at full precision. On the way back they are checked as an assignment is. */
import { show } from '../../errors.js';
import type { FieldDef } from '../../schema/component.js';
import { ANY_REF } from '../../schema/streams.js';
import type { Blob } from '../../schema/values/blob.js';
import { CustomType } from '../../schema/values/custom.js';
import { KeyedCell, KeyedType } from '../../schema/values/keyed.js';
import { ListCell, ListType } from '../../schema/values/list.js';
import { NumberType } from '../../schema/values/number.js';
import { isPlain } from '../../schema/values/plain.js';
import { type Asset, AssetType, RefType } from '../../schema/values/refs.js';
import { LocalType } from '../../schema/values/scalars.js';
import { type Member, type StructCell, StructType } from '../../schema/values/struct.js';
import { NO_WORLD, type Raw, type RefRule, Rejection, under, type ValueType } from '../../schema/values/type.js';
import { type Scope, wrongType } from '../../schema/values/type.js';
import { OptionalType, UnionType } from '../../schema/values/union.js';
import { VectorType } from '../../schema/values/vector.js';
import { isWhole } from './data.js';

export function persists({ type, spec }: FieldDef): boolean {
  return spec.options.persist !== false && !(type instanceof LocalType);
}

export interface Naming {
  /** Whether a reference still leads somewhere. */
  leads(id: number, rule: RefRule): boolean;
  nameOf(asset: Asset): string;
}

export function toPlain(type: ValueType, raw: Raw, naming: Naming): unknown {
  if (raw === null) return null;
  if (type instanceof RefType) return naming.leads(raw as number, type.rule) ? { $ref: raw } : null;
  if (type instanceof OptionalType) return toPlain(type.inner, raw, naming);
  if (typeof raw !== 'object') return raw;
  if (type instanceof ListType) return (raw as ListCell).items.map((item) => toPlain(type.element, item, naming));
  if (type instanceof KeyedType) {
    const pairs = [...(raw as KeyedCell).entries]
      .filter(([key]) => !(type.key instanceof RefType) || naming.leads(key as number, type.key.rule))
      .map(
        ([key, value]) => [toPlain(type.key, key, naming), type.value && toPlain(type.value, value, naming)] as const,
      );
    return type.value ? new Map(pairs) : new Set(pairs.map(([key]) => key));
  }
  if (type instanceof StructType || type instanceof UnionType) {
    const { members, values } = raw as StructCell;
    const plain: Record<string, unknown> = type instanceof UnionType ? { type: type.tagOf(members) } : {};
    members.forEach((member, i) => (plain[member.name] = toPlain(member.type, values[i], naming)));
    return plain;
  }
  if (type instanceof AssetType) return { [`$${(raw as Asset).assetKind}`]: naming.nameOf(raw as Asset) };
  if (!(type instanceof CustomType)) return type.copy(raw, NO_WORLD);
  const { bytes, ids } = raw as Blob;
  return { $bytes: bytes, $refs: ids.map((id) => (naming.leads(id, ANY_REF) ? id : 0)) };
}

export interface Resolving {
  /** The id that a saved one has now, or 0. */
  idFor(saved: number, rule: RefRule): number;
  assetFor(kind: Asset['assetKind'], name: string): Asset | undefined;
  /** No world, but the protocol's assets. */
  readonly scope: Scope;
  /** How far the world's clock is ahead of the save's. */
  readonly shiftMs: number;
}

/** A component's own field. A column of vectors wants only their numbers, which cost far less than a cell. */
export function fieldFromPlain(type: ValueType, plain: unknown, base: Raw, context: Resolving): Raw {
  if (type instanceof VectorType) return { values: membersFrom(type, plain, base, context) };
  return fromPlain(type, plain, base, context);
}

/**
 * Its cells belong to no world yet, like a prototype's.
 * @param base What members that the save lacks are taken from.
 */
export function fromPlain(type: ValueType, plain: unknown, base: Raw, context: Resolving): Raw {
  if (type instanceof NumberType) {
    // 0 is a deadline that was never set.
    const value = type.accept(plain);
    return type.isDeadline && value !== 0 && context.shiftMs !== 0 ? type.accept(value + context.shiftMs) : value;
  }
  if (type instanceof StructType) return type.make(NO_WORLD, type.members, membersFrom(type, plain, base, context));
  if (type instanceof OptionalType) {
    return plain === null ? null : fromPlain(type.inner, plain, base ?? type.inner.initial, context);
  }
  if (type instanceof ListType) return listFrom(type, plain, base, context);
  if (type instanceof KeyedType) return keyedFrom(type, plain, context);
  if (type instanceof UnionType) return unionFrom(type, plain, base, context);
  if (type instanceof RefType) {
    if (plain === null) return 0;
    if (!isPlain(plain) || !isWhole(plain.$ref)) throw wrongType('{ $ref: id } or null', plain);
    return context.idFor(plain.$ref as number, type.rule);
  }
  if (type instanceof AssetType && isPlain(plain)) return type.accept(assetFrom(plain, context), NO_WORLD);
  if (type instanceof CustomType && isPlain(plain) && plain.$bytes instanceof Uint8Array) {
    const { $bytes, $refs } = plain;
    if (!Array.isArray($refs) || !$refs.every(isWhole)) throw wrongType('{ $bytes, $refs } with a list of ids', $refs);
    return type.check({ bytes: $bytes, ids: $refs.map((id: number) => id && context.idFor(id, ANY_REF)) }, NO_WORLD);
  }
  return type.accept(plain, context.scope);
}

function within(step: string | number, type: ValueType, plain: unknown, base: Raw, context: Resolving): Raw {
  try {
    return fromPlain(type, plain, base, context);
  } catch (error) {
    throw under(error, typeof step === 'number' ? `[${step}]` : `.${step}`);
  }
}

function namesOf(members: readonly Member[]): string {
  return members.map(({ name }) => name).join(', ');
}

function membersFrom(type: StructType, plain: unknown, base: Raw, context: Resolving): Raw[] {
  const { members } = type;
  if (!isPlain(plain)) throw wrongType(`an object with ${namesOf(members)}`, plain);
  let given = 0;
  const values = members.map(({ name, type: inner }, i) => {
    const inherited = (base as StructCell).values[i];
    if (plain[name] === undefined) return inner.clone(inherited, NO_WORLD);
    given++;
    return within(name, inner, plain[name], inherited, context);
  });
  const keys = Object.keys(plain);
  const lost = keys.length > given && keys.filter((key) => !members.some(({ name }) => name === key));
  if (!lost || lost.length === 0) return values;
  throw new Rejection('BAD_VALUE', `has no ${lost.map(show).join(', ')}. It has ${namesOf(members)}`);
}

function unionFrom(type: UnionType, plain: unknown, base: Raw, context: Resolving): Raw {
  const shape = isPlain(plain) ? type.shapes[type.tags.indexOf(plain.type as string)] : undefined;
  if (!shape) {
    const wanted = `{ type, value } with a type of ${type.tags.map(show).join(', ')}`;
    throw wrongType(wanted, isPlain(plain) ? plain.type : plain);
  }
  const [{ type: inner }] = shape;
  const old = base as StructCell;
  const inherited = old.members === shape ? old.values[0] : inner.initial;
  return type.make(NO_WORLD, shape, [within('value', inner, (plain as { value: unknown }).value, inherited, context)]);
}

function listFrom(type: ListType, plain: unknown, base: Raw, context: Resolving): Raw {
  if (!Array.isArray(plain)) throw wrongType('an array', plain);
  type.checkLength(plain.length);
  const { element, fixed } = type;
  const items = Array.from(plain, (item, i) =>
    within(i, element, item, fixed ? (base as ListCell).items[i] : element.initial, context),
  );
  return new ListCell(type, NO_WORLD, items);
}

function keyedFrom(type: KeyedType, plain: unknown, context: Resolving): Raw {
  const { key: keyType, value: valueType } = type;
  if (!(plain instanceof (valueType ? Map : Set))) throw wrongType(valueType ? 'a Map' : 'a Set', plain);
  const entries = new Map<Raw, Raw>();
  for (const [given, value] of plain.entries()) {
    try {
      const key = fromPlain(keyType, given, keyType.initial, context);
      if (key === 0 && keyType instanceof RefType) continue;
      if (entries.has(key)) throw new Rejection('BAD_VALUE', 'would become the same key as another');
      entries.set(key, valueType && fromPlain(valueType, value, valueType.initial, context));
    } catch (error) {
      throw under(error, `[${show(given)}]`);
    }
  }
  type.checkSize(entries.size);
  return new KeyedCell(type, NO_WORLD, entries);
}

function assetFrom(plain: Record<string, unknown>, context: Resolving): Asset {
  const kind = plain.$prefab === undefined ? 'prototype' : 'prefab';
  const name = plain[`$${kind}`];
  if (typeof name !== 'string') throw wrongType('{ $prefab: name }, { $prototype: name } or null', plain);
  const asset = context.assetFor(kind, name);
  if (asset) return asset;
  throw new Rejection('BAD_REFERENCE', `names the ${kind} ${JSON.stringify(name)}, which the protocol lacks`);
}
