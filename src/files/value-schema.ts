/** The JSON Schema of a field's value, in the forms that `ValueReader` takes. */
import { KeyedType } from '../schema/values/keyed.js';
import { ListType } from '../schema/values/list.js';
import { NumberType } from '../schema/values/number.js';
import { AssetType, RefType } from '../schema/values/refs.js';
import { BoolType, BytesType, EnumType, StringType } from '../schema/values/scalars.js';
import { type Member, StructType } from '../schema/values/struct.js';
import type { ValueType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import { VectorType } from '../schema/values/vector.js';
import { HEX_COLOR, isFlags } from './values.js';

export type Schema = Readonly<Record<string, unknown>>;

/** The schema of a name of a prefab, or of a prototype of the given component. */
export type NameSchema = (kind: 'prefab' | 'prototype', component?: unknown) => Schema;

const NULL = { type: 'null' };

export function objectOf(properties: Record<string, unknown>, required?: readonly string[]): Schema {
  return { type: 'object', properties, ...(required && { required }), additionalProperties: false };
}

export function propertiesOf(members: readonly Member[], names: NameSchema): Record<string, Schema> {
  const settable = members.filter(({ type }) => !type.excluded);
  return Object.fromEntries(settable.map(({ name, type }) => [name, { ...schemaOf(type, names), ...defaultOf(type) }]));
}

function defaultOf(type: ValueType): Schema {
  const isSimple = [NumberType, BoolType, StringType, EnumType].some((kind) => type instanceof kind);
  return isSimple ? { default: type.initial } : {};
}

function arrayOf(items: unknown, minItems: number, maxItems: number): Schema {
  return { type: 'array', items, minItems, maxItems };
}

function schemaOf(type: ValueType, names: NameSchema): Schema {
  if (type instanceof BoolType) return { type: 'boolean' };
  if (type instanceof NumberType) return numberSchema(type);
  if (type instanceof StringType) return { type: 'string', maxLength: type.max };
  if (type instanceof BytesType)
    return { type: 'string', description: 'Bytes in base64.', pattern: '^[A-Za-z0-9+/=\\s]*$' };
  if (type instanceof EnumType) return { enum: type.members };
  if (type instanceof OptionalType) return { anyOf: [schemaOf(type.inner, names), NULL] };
  if (type instanceof AssetType) return { anyOf: [names(type.kind, type.target?.()), NULL] };
  if (type instanceof RefType) {
    const description =
      'The path of an entity: from the root of this prefab or map, or with ./ or ../ from this entity.';
    return { description, anyOf: [{ type: 'string', minLength: 1 }, ...(type.isKey ? [] : [NULL])] };
  }
  if (type instanceof StructType) return structSchema(type, names);
  if (type instanceof ListType) return arrayOf(schemaOf(type.element, names), type.fixed ? type.max : 0, type.max);
  if (type instanceof KeyedType) return keyedSchema(type, names);
  if (!(type instanceof UnionType)) return {};
  const variant = (tag: string, index: number): Schema =>
    objectOf({ type: { const: tag }, value: schemaOf(type.shapes[index][0].type, names) }, ['type', 'value']);
  const variants = type.tags.map(variant).filter((_, index) => !type.shapes[index][0].type.excluded);
  return variants.length > 0 ? { anyOf: variants } : { not: {} };
}

function numberSchema({ kind, min, max, clamp }: NumberType): Schema {
  return {
    type: kind === 'int' ? 'integer' : 'number',
    ...(!clamp && min > -Number.MAX_SAFE_INTEGER && { minimum: min }),
    ...(!clamp && max < Number.MAX_SAFE_INTEGER && { maximum: max }),
  };
}

function structSchema(type: StructType, names: NameSchema): Schema {
  const { members } = type;
  const object = objectOf(propertiesOf(members, names));
  if (isFlags(type)) return { anyOf: [{ type: 'array', items: { enum: members.map(({ name }) => name) } }, object] };
  if (!(type instanceof VectorType)) return object;
  const isColor = type.kind === 'color';
  const list = arrayOf(numberSchema(type.element), isColor ? 3 : members.length, members.length);
  return { anyOf: [object, list, ...(isColor ? [{ type: 'string', pattern: HEX_COLOR.source }] : [])] };
}

function keyedSchema(type: KeyedType, names: NameSchema): Schema {
  const key = schemaOf(type.key, names);
  if (!type.value) return arrayOf(key, 0, type.max);
  const value = schemaOf(type.value, names);
  const keys = type.key instanceof EnumType && { propertyNames: { enum: type.key.members.map(String) } };
  const object = { type: 'object', ...keys, additionalProperties: value, maxProperties: type.max };
  return { anyOf: [object, arrayOf(arrayOf([key, value], 2, 2), 0, type.max)] };
}
