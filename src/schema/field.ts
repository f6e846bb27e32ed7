/** Fields as users declare them, and the types that are inferred from them. */
import { checkKeys, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { MAX_DEPTH } from '../limits.js';
import type { Condition } from './condition.js';
import { isPlain } from './values/plain.js';
import { Asset } from './values/refs.js';
import { LocalType } from './values/scalars.js';
import type { Member } from './values/struct.js';
import { badOption, NO_WORLD, placed, under, type ValueType } from './values/type.js';

// Only the brand is here: checking a field against this must not resolve the component that a reference names.
/** What every function of `t` returns. */
export interface Field {
  readonly '~field': true;
}

export type Fields = Readonly<Record<string, Field>>;

/** A field with the types of its live value, of what it accepts, of its frozen copy and of a partial value. */
export interface TypedField<L, I = L, C = L, P = I> extends Field {
  readonly '~types': { live: L; input: I; copy: C; partial: P; initial: P };
}

type TypeOf<F, K extends string> = F extends { readonly '~types': Record<K, infer T> } ? T : never;
export type Live<F> = TypeOf<F, 'live'>;
export type Input<F> = TypeOf<F, 'input'>;
export type Copy<F> = TypeOf<F, 'copy'>;
export type PartialInput<F> = TypeOf<F, 'partial'>;
/** What a default may be. It never names a reference's target, which may be the component that is being defined. */
export type Initial<F> = TypeOf<F, 'initial'>;

type Omittable<F> = { [K in keyof F]: F[K] extends { readonly '~omittable': true } ? K : never }[keyof F];

/** The values of a set of fields as an accessor has them, which can be edited in place. */
export type LiveValues<F> = { -readonly [K in keyof F]: Live<F[K]> };
/** The values of a set of fields as frozen copies, as a snapshot has them and a handler gets them. */
export type CopiedValues<F> = { readonly [K in keyof F]: Copy<F[K]> };
/** Some of the values of a set of fields, as `with` takes them. */
export type PartialValues<F> = { readonly [K in keyof F]?: PartialInput<F[K]> };
/** The values of a set of fields as they are given, such as the arguments of a call. */
export type InputValues<F> = [keyof F] extends [never]
  ? Readonly<Record<string, never>>
  : { readonly [K in Exclude<keyof F, Omittable<F>>]: Input<F[K]> } & { readonly [K in Omittable<F>]?: Input<F[K]> };

export type Group = 1 | 2 | 3 | 4 | 5 | 6;

export interface FieldOptions<T> {
  /** The starting value. */
  readonly default?: T;
  /** Who gets the value. Everyone else reads the prefab's. */
  readonly condition?: Condition;
  /** From 1 to 6, only views that ask for that group get the value. */
  readonly group?: 'mandatory' | Group;
  /** A prefab or map may not set this field, or this member of a struct or union. */
  readonly excludeFromPrototype?: boolean;
  /** False leaves it out of saves. */
  readonly persist?: boolean;
  /** The node's owner may assign it. */
  readonly ownerWrites?: boolean;
  /** Whether `drawn` smooths it. Unless set, it smooths numbers and vectors, but for `int` and `deadline`. */
  readonly interpolate?: boolean;
  /** How long a correction glides: 200 unless set. */
  readonly intervalMs?: number;
  /** A correction farther than this snaps: 5 unless set. If set, so does an interpolated step. */
  readonly snap?: number;
}

/** The precision of transforms. */
export interface Precision {
  readonly step: number;
  readonly angleSteps: number;
}

export const DEFAULT_PRECISION: Precision = { step: 0.01, angleSteps: 4096 };

export type Options = Readonly<Record<string, unknown>>;

/** Options that only a component's own fields take. */
const FIELD_KEYS = ['condition', 'group', 'persist', 'ownerWrites', 'interpolate', 'intervalMs', 'snap'];

/** A recipe for a type. Nothing is checked until it is built, when the component's name is known. */
export class FieldSpec implements Field {
  declare readonly '~field': true;

  constructor(
    readonly options: Options,
    private readonly keys: readonly string[],
    private readonly make: (options: Options, depth: number, precision: Precision) => ValueType,
    /** Whether the type depends on the protocol's precision. */
    readonly spatial = false,
  ) {}

  /** @param depth 0 for a component's own field. */
  build(depth: number, precision = DEFAULT_PRECISION): ValueType {
    if (depth > MAX_DEPTH) throw badOption(`nests types deeper than ${MAX_DEPTH} levels. Flatten it`);
    const { options } = this;
    if (!isRecord(options)) throw badOption(`needs an object of options, but got ${show(options)}`);
    const known = [...this.keys, 'default', 'excludeFromPrototype', ...(depth === 0 ? FIELD_KEYS : [])];
    const unknown = Object.keys(options).find((key) => !known.includes(key));
    if (unknown !== undefined && FIELD_KEYS.includes(unknown)) {
      throw badOption(`cannot take the option ${unknown}. Only a component's own fields do: move it to one`);
    }
    if (unknown !== undefined) throw badOption(`has no option ${show(unknown)}. Use one of: ${known.join(', ')}`);
    const type = this.make(options, depth, precision);
    if (depth > 0 && type instanceof LocalType) throw badOption('cannot be local. Make it a field of a component');
    const { excludeFromPrototype = false } = options;
    if (typeof excludeFromPrototype !== 'boolean') {
      throw badOption(`needs true or false for excludeFromPrototype, but got ${show(excludeFromPrototype)}`);
    }
    type.excluded = excludeFromPrototype;
    if (options.default === undefined) return type;
    try {
      type.initial = type.accept(options.default, NO_WORLD, type.initial);
    } catch (error) {
      throw under(error, ' (its default)');
    }
    type.omittable = true;
    return type;
  }
}

export function buildType(field: unknown, depth: number): ValueType {
  if (field instanceof FieldSpec) return field.build(depth);
  throw badOption(`is ${show(field)}, which is not a field type. ${fixFor(field)}`);
}

function fixFor(field: unknown): string {
  if (typeof field === 'function') return 'Call it, as in t.int()';
  if (Array.isArray(field)) return 'Use t.list, as in t.list(t.int())';
  return isPlain(field) ? 'Wrap it in t.struct()' : 'Use one of the t functions, such as t.int()';
}

/** As properties, these would change how JavaScript treats an object, or seem to be given when they are left out. */
export function isReserved(name: string): boolean {
  return name in Object.prototype || name === 'toJSON';
}

export function buildMembers(fields: unknown, depth: number): Member[] {
  if (!isRecord(fields) || fields instanceof FieldSpec) {
    throw badOption(`needs an object of fields, such as { hp: t.int() }, but got ${show(fields)}`);
  }
  return Object.entries(fields).map(([name, field]) => {
    try {
      if (isReserved(name)) throw badOption('has a name that JavaScript reserves. Rename it');
      if (name === '~place') throw badOption('has a name that accessors keep for themselves. Rename it');
      return { name, type: buildType(field, depth) };
    } catch (error) {
      throw under(error, `.${name}`);
    }
  });
}

/** Names the components that a type refers to. Call it only once a protocol is made, when they all exist. */
export function targetNames(type: ValueType | undefined, place: string): string[] {
  return (type?.targets ?? []).map((target) => {
    const found = target();
    if (isRecord(found) && found.defaults instanceof Asset) return found.defaults.name;
    const what = found instanceof Asset ? `the ${found.assetKind} ${found.name}` : show(found);
    throw badDefinition(`${place} refers to ${what}. Its function must return a component, as in t.ref(() => Health).`);
  });
}

/** Runs part of a definition, and puts `place` on whatever it rejects. */
export function defining<T>(place: string, define: () => T): T {
  try {
    return define();
  } catch (error) {
    throw placed(error, place, 'BAD_DEFINITION');
  }
}

export function checkOptions(options: unknown, known: readonly string[], place: string): void {
  checkKeys(options, known, place, 'BAD_DEFINITION');
}

export function checkBoolean(value: unknown, place: string): boolean | undefined {
  if (value === undefined || typeof value === 'boolean') return value;
  throw badDefinition(`${place} must be true or false, but is ${show(value)}.`);
}
