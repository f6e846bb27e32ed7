/** Describes a field's type in JSON, for the page's value editor. */
import { isFlags } from '../files/values.js';
import { JsonType } from '../schema/values/json.js';
import { KeyedType } from '../schema/values/keyed.js';
import { ListType } from '../schema/values/list.js';
import { NumberType } from '../schema/values/number.js';
import { AssetType, RefType } from '../schema/values/refs.js';
import { BoolType, BytesType, EnumType, StringType } from '../schema/values/scalars.js';
import { type Member, StructType } from '../schema/values/struct.js';
import { NO_WORLD, type ValueType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import { VectorType } from '../schema/values/vector.js';
import { jsonOf } from './values.js';

export interface NamedShape {
  readonly name: string;
  readonly shape: Shape;
}

type Form =
  | { kind: 'bool' | 'number' | 'string' | 'bytes' | 'json' }
  /** What a custom codec or a local field holds. Its value is a description, which cannot be edited. */
  | { kind: 'opaque' }
  | { kind: 'enum'; members: readonly (string | number)[] }
  /** `component` is what the referent must have, or be a prototype of. */
  | { kind: 'ref'; component?: string }
  | { kind: 'asset'; asset: 'prefab' | 'prototype'; component?: string }
  | { kind: 'struct' | 'vector' | 'color' | 'flags' | 'union'; members: readonly NamedShape[] }
  | { kind: 'list'; element: Shape; max: number; fixed: boolean; isSet?: true }
  | { kind: 'map'; key: Shape; value: Shape; max: number }
  | { kind: 'optional'; inner: Shape };

/** `initial` is the default, which a new element starts with. Asset files may not set what is `excluded`. */
export type Shape = Readonly<Form> & { readonly initial: unknown; readonly excluded?: true };

function named(members: readonly Member[]): NamedShape[] {
  return members.map(({ name, type }) => ({ name, shape: shapeOf(type) }));
}

function nameOf(target: (() => unknown) | undefined): string | undefined {
  return (target?.() as { name: string } | undefined)?.name;
}

function formOf(type: ValueType): Form {
  if (type instanceof BoolType) return { kind: 'bool' };
  if (type instanceof StringType) return { kind: 'string' };
  if (type instanceof BytesType) return { kind: 'bytes' };
  if (type instanceof JsonType) return { kind: 'json' };
  if (type instanceof NumberType) return { kind: 'number' };
  if (type instanceof EnumType) return { kind: 'enum', members: type.members as string[] };
  if (type instanceof RefType) return { kind: 'ref', component: nameOf(type.rule.target) };
  if (type instanceof AssetType) return { kind: 'asset', asset: type.kind, component: nameOf(type.target) };
  if (type instanceof VectorType)
    return { kind: type.kind === 'color' ? 'color' : 'vector', members: named(type.members) };
  if (type instanceof StructType) return { kind: isFlags(type) ? 'flags' : 'struct', members: named(type.members) };
  if (type instanceof UnionType)
    return { kind: 'union', members: type.tags.map((name, i) => ({ name, shape: shapeOf(type.shapes[i][0].type) })) };
  if (type instanceof OptionalType) return { kind: 'optional', inner: shapeOf(type.inner) };
  if (type instanceof ListType)
    return { kind: 'list', element: shapeOf(type.element), max: type.max, fixed: type.fixed };
  if (!(type instanceof KeyedType)) return { kind: 'opaque' };
  return type.value
    ? { kind: 'map', key: shapeOf(type.key), value: shapeOf(type.value), max: type.max }
    : { kind: 'list', element: shapeOf(type.key), max: type.max, fixed: false, isSet: true };
}

export function shapeOf(type: ValueType): Shape {
  const initial = jsonOf(type, type.copy(type.initial, NO_WORLD));
  return { ...formOf(type), initial, ...(type.excluded && { excluded: true }) };
}
