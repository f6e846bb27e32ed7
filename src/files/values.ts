/** Reads a field's value from JSON. It reports each fault where it stands, and returns undefined for a faulty value. */
import { isRecord } from '../checks.js';
import { messageOf, show } from '../errors.js';
import { KeyedType } from '../schema/values/keyed.js';
import { authoring, Link } from '../schema/values/links.js';
import { ListType } from '../schema/values/list.js';
import { NumberType } from '../schema/values/number.js';
import { freezeDeep } from '../schema/values/plain.js';
import { AssetType, RefType } from '../schema/values/refs.js';
import { BoolType, BytesType, EnumType, LocalType } from '../schema/values/scalars.js';
import { type Member, StructType } from '../schema/values/struct.js';
import { placed, Rejection, type ValueType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import { VectorType } from '../schema/values/vector.js';
import type { Cursor } from './cursor.js';

/** A name of a prefab or prototype. It is looked up when all files are read, since assets may name each other. */
export interface Mention {
  readonly link: Link;
  readonly label: string;
  readonly cursor: Cursor;
}

export const HEX_COLOR = /^#(?:[0-9a-fA-F]{2}){3,4}$/;

export function isFlags(type: StructType): boolean {
  return type.signature.startsWith('flags{');
}

export function failExcluded(cursor: Cursor, label: string): undefined {
  return cursor.fail(`${label} is marked excludeFromPrototype, so a file cannot set it. Remove it.`);
}

/** A bound beyond this is that of the type, and none that a game has set. */
const OPEN_END = Number.MAX_SAFE_INTEGER;

const SCOPE = authoring(0);

export class ValueReader {
  readonly mentions: Mention[] = [];

  read(type: ValueType, cursor: Cursor, label: string): unknown {
    if (type instanceof OptionalType) return cursor.value === null ? null : this.read(type.inner, cursor, label);
    if (type instanceof StructType) return this.struct(type, cursor, label);
    if (type instanceof ListType) return this.list(type, cursor, label);
    if (type instanceof KeyedType) return this.keyed(type, cursor, label);
    if (type instanceof UnionType) return this.union(type, cursor, label);
    if (type instanceof EnumType) return cursor.choice(label, type.members);
    if (type instanceof BytesType) return this.bytes(type, cursor, label);
    if (type instanceof LocalType) freezeDeep(cursor.value);
    const isLink = type instanceof AssetType || type instanceof RefType;
    return this.leaf(type, isLink ? cursor.name : cursor.value, cursor, label);
  }

  /** Leaves out the faulty members, so that what depends on the rest is still checked. */
  members(members: readonly Member[], cursors: readonly Cursor[], label: string): Record<string, unknown> {
    const values: Record<string, unknown> = {};
    for (const cursor of cursors) {
      const { key, findings } = cursor;
      const member = members.find(({ name }) => name === key);
      if (member?.type.excluded) failExcluded(cursor.asName(), `${label}.${key}`);
      else if (member) values[key] = this.read(member.type, cursor, `${label}.${key}`);
      else
        cursor.failName(
          `${label} has no field ${show(key)}.${findings.suggest(key, () => members.map(({ name }) => name))}`,
        );
    }
    return values;
  }

  private checked(cursor: Cursor, label: string, check: () => void, hint = ''): boolean {
    try {
      check();
      return true;
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      cursor.fail(messageOf(placed(error, label)) + hint);
      return false;
    }
  }

  private leaf(type: ValueType, value: unknown, cursor: Cursor, label: string): unknown {
    if ((type instanceof AssetType || type instanceof RefType) && value !== null && typeof value !== 'string') {
      return cursor.expect(label, `${type instanceof RefType ? 'a path' : 'a name'} in quotes, or null`);
    }
    if (type instanceof NumberType && !type.clamp && Number.isFinite(value)) {
      // The field's own message would spell out the end that it has left open.
      const { min, max } = type;
      if ((value as number) < min && max >= OPEN_END) return cursor.expect(label, `at least ${min}`);
      if ((value as number) > max && min <= -OPEN_END) return cursor.expect(label, `at most ${max}`);
    }
    const isQuoted = typeof value === 'string' && (type instanceof NumberType || type instanceof BoolType);
    const hint = isQuoted && /^(-?\d+(\.\d+)?|true|false)$/.test(value) ? ' Remove the quotes.' : '';
    const accept = (): void => {
      const raw = type.accept(value, SCOPE);
      if (raw instanceof Link && raw.kind !== 'entity') this.mentions.push({ link: raw, label, cursor });
    };
    return this.checked(cursor, label, accept, hint) ? value : undefined;
  }

  private bytes(type: BytesType, cursor: Cursor, label: string): unknown {
    const bytes = fromBase64(cursor.value);
    return bytes ? this.leaf(type, bytes, cursor, label) : cursor.expect(label, 'bytes in base64, such as "AQID"');
  }

  private struct(type: StructType, cursor: Cursor, label: string): unknown {
    const { value } = cursor;
    const { members } = type;
    if (isRecord(value)) return this.members(members, cursor.inner, label);
    const names = members.map(({ name }) => name);
    const object = (): string => `an object with ${names.join(', ')}`;
    if (isFlags(type)) {
      if (!Array.isArray(value)) return cursor.expect(label, `a list of names, or ${object()}`);
      const on = cursor.inner.map((flag) => flag.choice(`A flag of ${label}`, names));
      return Object.fromEntries(names.map((name) => [name, on.includes(name)]));
    }
    if (!(type instanceof VectorType)) return cursor.expect(label, object());
    const isColor = type.kind === 'color';
    if (isColor && typeof value === 'string' && HEX_COLOR.test(value)) {
      const parts = `${value}ff`.slice(1, 9).match(/../g)!;
      return Object.fromEntries(names.map((name, i) => [name, parseInt(parts[i], 16) / 255]));
    }
    if (!Array.isArray(value))
      return cursor.expect(label, `${isColor ? '"#rrggbb", ' : ''}[${names.join(', ')}] or ${object()}`);
    if (value.length !== names.length && !(isColor && value.length === 3)) {
      return cursor.fail(`${label} needs ${names.length} numbers, [${names.join(', ')}], but has ${value.length}.`);
    }
    const values: Record<string, unknown> = {};
    cursor.inner.forEach((part, i) => (values[names[i]] = this.read(members[i].type, part, `${label}.${names[i]}`)));
    return values;
  }

  private list(type: ListType, cursor: Cursor, label: string): unknown {
    const { value } = cursor;
    if (!Array.isArray(value)) return cursor.expect(label, 'an array');
    if (!this.checked(cursor, label, () => type.checkLength(value.length))) return undefined;
    const items = cursor.inner.map((item) => this.read(type.element, item, `${label}[${item.key}]`));
    return items.includes(undefined) ? undefined : items;
  }

  private keyed(type: KeyedType, cursor: Cursor, label: string): unknown {
    const isArray = Array.isArray(cursor.value);
    if (!isArray && !(type.value && isRecord(cursor.value))) {
      return cursor.expect(label, type.value ? 'an object, or an array of [key, value] pairs' : 'an array');
    }
    const { inner } = cursor;
    if (!this.checked(cursor, label, () => type.checkSize(inner.length))) return undefined;
    const seen = new Set<unknown>();
    const items = inner.map((item) => {
      if (!type.value) return this.read(type.key, item, `An element of ${label}`);
      if (isArray && !(Array.isArray(item.value) && item.value.length === 2)) {
        return item.expect(`${label}[${item.key}]`, 'a [key, value] pair');
      }
      const key = this.read(
        type.key,
        isArray ? item.at('0') : item.asName(keyOf(type.key, item.key)),
        `A key of ${label}`,
      );
      if (key !== undefined && seen.has(key)) item.failName(`${label} has the key ${show(key)} twice. Keep one.`);
      seen.add(key);
      const value = this.read(type.value, isArray ? item.at('1') : item, `${label}[${show(key ?? item.key)}]`);
      return key === undefined || value === undefined ? undefined : [key, value];
    });
    return items.includes(undefined) ? undefined : items;
  }

  private union(type: UnionType, cursor: Cursor, label: string): unknown {
    if (!isRecord(cursor.value) || !cursor.at('type').isGiven || !cursor.at('value').isGiven) {
      return cursor.expect(label, `{ "type", "value" } with a type of ${type.tags.map(show).join(', ')}`);
    }
    cursor.checkKeys(label, ['type', 'value']);
    const tag = cursor.at('type').choice(`${label}.type`, type.tags);
    if (tag === undefined) return undefined;
    const [variant] = type.shapes[type.tags.indexOf(tag)];
    if (variant.type.excluded) return failExcluded(cursor.at('type'), `The ${tag} of ${label}`);
    const value = this.read(variant.type, cursor.at('value'), `${label}.value`);
    return value === undefined ? undefined : { type: tag, value };
  }
}

function fromBase64(text: unknown): Uint8Array | undefined {
  try {
    return typeof text === 'string' ? Uint8Array.from(atob(text), (character) => character.charCodeAt(0)) : undefined;
  } catch {
    return undefined;
  }
}

/** The names of an object are text, even where the keys of its map are not. */
function keyOf(type: ValueType, name: string): unknown {
  if (type instanceof EnumType) return type.members.find((member) => String(member) === name) ?? name;
  if (type instanceof BoolType && (name === 'true' || name === 'false')) return name === 'true';
  return type instanceof NumberType && /^-?\d+(\.\d+)?$/.test(name) ? Number(name) : name;
}
