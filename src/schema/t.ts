/** The field types. docs/fields.md lists what each holds and how it travels. */
import type { Color, Quat, Vec2, Vec3 } from '../math/vectors.js';
import * as build from './builders.js';
import type { Field, FieldOptions, Fields, Initial, Options, TypedField } from './field.js';
import { FieldSpec } from './field.js';
import type * as Typed from './field-types.js';
import type { AnyPrefab } from './handles.js';
import type { BitReader, BitSerializer, BitWriter } from './streams.js';
import { JsonType } from './values/json.js';
import { ListType } from './values/list.js';
import { NumberType } from './values/number.js';
import { isPlain } from './values/plain.js';
import { AssetType } from './values/refs.js';
import { BoolType, ButtonType, BytesType, EnumType, LocalType, StringType } from './values/scalars.js';
import { StructType } from './values/struct.js';
import type { ValueType } from './values/type.js';
import { OptionalType, UnionType } from './values/union.js';

interface Range {
  readonly min?: number;
  readonly max?: number;
  /** Brings a value back into range instead of throwing. */
  readonly clamp?: boolean;
}
interface Stepped {
  /** Clients get the nearest multiple of this. Without it they get the exact value. */
  readonly step?: number;
}
interface Turned {
  /** Steps in a full turn. Without it clients get the exact value. */
  readonly steps?: number;
}
interface Fixed {
  /** Makes each part a `t.fixed`: rounded when assigned, and the same on every peer. */
  readonly fixed?: boolean;
}
interface Sized {
  /** The most elements, or for text and bytes the most bytes. 65,536 unless set. */
  readonly max?: number;
}
interface RefOptions extends FieldOptions<null> {
  /** Holds back the component's update until the client has the referent. */
  readonly wait?: boolean;
  /** Streams the referent in with its holder. */
  readonly pull?: boolean;
}
type OptionsOf<F> = FieldOptions<NoInfer<Initial<F>>>;
type Listed<E> = OptionsOf<Typed.ListField<E>>;
// A call signature here would make the compiler resolve the component early, and refuse one that refers to itself.
// eslint-disable-next-line @typescript-eslint/no-unsafe-function-type
type Lazy = Function;

export type Codec<T> =
  | { write(writer: BitWriter, value: T): void; read(reader: BitReader): T }
  | { serialize(serializer: BitSerializer, value: T | undefined): T };

// Not exported, so that a game's own declarations spell them out instead of having to import them.
type NumberField = TypedField<number> & { readonly '~numeric': true };
/** A field with a default, which a call's arguments may leave out. */
type Defaulted<F> = F & { readonly '~omittable': true };

/** A `t` function that takes only options. */
interface Maker<F, T, Extra = unknown> {
  (options: FieldOptions<T> & Extra & { readonly default: T }): Defaulted<F>;
  (options?: FieldOptions<T> & Extra): F;
}

export interface FieldTypes {
  readonly bool: Maker<TypedField<boolean>, boolean>;
  /** In a simulation's input, each tick in which it is true is one press, which is never lost or repeated. */
  button(options?: Omit<FieldOptions<boolean>, 'default'>): Defaulted<TypedField<boolean>>;
  readonly int: Maker<NumberField, number, Range>;
  readonly float: Maker<NumberField, number, Range & Stepped>;
  /** Radians. */
  readonly angle: Maker<NumberField, number, Turned>;
  /** A multiple of 1/65,536: rounded when assigned, and the same on every peer. */
  readonly fixed: Maker<NumberField, number, Range>;
  /** A moment on the world's clock, `world.nowMs`. */
  readonly deadline: Maker<NumberField, number>;
  readonly string: Maker<TypedField<string>, string, Sized>;
  /** Reads as a copy: assign to change it. */
  readonly bytes: Maker<TypedField<Readonly<Uint8Array>>, Uint8Array, Sized>;
  enum<const M extends string | number>(
    members: readonly M[],
    options: FieldOptions<NoInfer<M>> & { readonly default: NoInfer<M> },
  ): Defaulted<TypedField<M>>;
  enum<const M extends string | number>(members: readonly M[], options?: FieldOptions<NoInfer<M>>): TypedField<M>;
  /** An object with one boolean for each name. */
  flags<const N extends string>(names: readonly N[], options?: OptionsOf<Typed.FlagsField<N>>): Typed.FlagsField<N>;
  readonly vec2: Maker<Typed.VectorField<Vec2>, Partial<Vec2>, Range & Stepped & Fixed>;
  readonly vec3: Maker<Typed.VectorField<Vec3>, Partial<Vec3>, Range & Stepped & Fixed>;
  /** `steps` rounds yaw, pitch and roll, which is the cheapest; `step` rounds x, y, z and w. */
  readonly quat: Maker<Typed.VectorField<Quat>, Partial<Quat>, Stepped & Turned & Fixed>;
  readonly color: Maker<Typed.VectorField<Color, Omit<Color, 'a'> & { a?: number }>, Partial<Color>>;
  /** An entity that carries the given component, or null. */
  ref<T extends Lazy>(component: T, options?: RefOptions): Typed.RefField<T>;
  ref(options?: RefOptions): Typed.RefField;
  prefabRef(options?: FieldOptions<AnyPrefab | null>): TypedField<AnyPrefab | null>;
  prototypeRef<T extends Lazy>(component: T, options?: OptionsOf<Typed.PrototypeRefField>): Typed.PrototypeRefField<T>;
  prototypeRef(options?: OptionsOf<Typed.PrototypeRefField>): Typed.PrototypeRefField;
  list<E extends Field>(element: E, options?: Listed<E> & Sized): Typed.ListField<E>;
  /** A list whose length never changes. */
  array<E extends Field>(element: E, length: number, options?: Listed<E>): Typed.ListField<E>;
  map<K extends Field, V extends Field>(
    key: K,
    value: V,
    options?: OptionsOf<Typed.MapField<K, V>> & Sized,
  ): Typed.MapField<K, V>;
  set<K extends Field>(element: K, options?: OptionsOf<Typed.SetField<K>> & Sized): Typed.SetField<K>;
  struct<F extends Fields>(members: F, options?: OptionsOf<Typed.StructField<F>>): Typed.StructField<F>;
  /** One of the named types, as `{ type, value }`. */
  union<F extends Fields>(types: F, options?: OptionsOf<Typed.UnionField<F>>): Typed.UnionField<F>;
  /** A value or null. */
  optional<E extends Field>(type: E, options?: OptionsOf<Typed.OptionalField<E>>): Typed.OptionalField<E>;
  /** Frozen, and sent whole when assigned. */
  json<T = Typed.Json>(
    options: FieldOptions<NoInfer<T>> & Sized & { default: NoInfer<T> },
  ): TypedField<Typed.Frozen<T>>;
  json<T = Typed.Json>(options?: FieldOptions<NoInfer<T>> & Sized): TypedField<Typed.Frozen<T> | null>;
  /** Encoded when assigned, and sent whole. */
  custom<T>(codec: Codec<T>, options: FieldOptions<NoInfer<T>> & Sized & { default: NoInfer<T> }): TypedField<T>;
  custom<T>(codec: Codec<T>, options?: FieldOptions<NoInfer<T>> & Sized): TypedField<T | null>;
  /** Any object, such as a physics body. It is never sent, and a client may write it. */
  local<T>(options: FieldOptions<T> & { default: T }): TypedField<T>;
  local<T>(options?: FieldOptions<T>): TypedField<T | undefined>;
}

type Make = (options: Options, depth: number) => ValueType;

function field(options: unknown, keys: readonly string[], make: Make): never {
  return new FieldSpec((options ?? {}) as Options, keys, make) as never;
}

/** Both arguments of a reference are optional. */
function withTarget(keys: readonly string[], make: (target: unknown, options: Options) => ValueType) {
  return (first?: unknown, second?: unknown): never => {
    const [target, options] = isPlain(first) ? [undefined, first] : [first, second];
    return field(options, keys, (checked) => make(target, checked));
  };
}

const RANGE = ['min', 'max', 'clamp'];
const STEPPED = [...RANGE, 'step'];
const VECTOR = [...STEPPED, 'fixed'];

export const t: FieldTypes = {
  bool: (options) => field(options, [], () => new BoolType()),
  button: (options) => field(options, [], () => new ButtonType()),
  int: (options) => field(options, RANGE, (o) => build.numberType('int', o)),
  float: (options) => field(options, STEPPED, (o) => build.numberType('float', o)),
  angle: (options) => field(options, ['steps'], build.angleType),
  fixed: (options) => field(options, RANGE, (o) => build.numberType('fixed', o)),
  deadline: (options) => field(options, [], () => new NumberType({ kind: 'float', discrete: true, isDeadline: true })),
  string: (options) => field(options, ['max'], (o) => new StringType(build.maxBytes(o))),
  bytes: (options) => field(options, ['max'], (o) => new BytesType(build.maxBytes(o))),
  enum: (members: unknown, options?: unknown) => field(options, [], () => new EnumType(members)),
  flags: (names, options) => field(options, [], () => build.flagsType(names)),
  vec2: (options) => field(options, VECTOR, (o) => build.vectorType('vec2', o)),
  vec3: (options) => field(options, VECTOR, (o) => build.vectorType('vec3', o)),
  quat: (options) => field(options, ['step', 'steps', 'fixed'], (o) => build.vectorType('quat', o)),
  color: (options) => field(options, [], (o) => build.vectorType('color', o)),
  ref: withTarget(['wait', 'pull'], build.refType),
  prefabRef: (options) => field(options, [], () => new AssetType('prefab')),
  prototypeRef: withTarget([], (target) => new AssetType('prototype', build.targetOf(target))),
  list: (element, options) =>
    field(options, ['max'], (o, depth) => new ListType(build.elementType(element, depth), build.maxElements(o), false)),
  array: (element, length, options) =>
    field(options, [], (_, depth) => {
      const size = build.count({ length: length ?? null }, 'length', 1, build.maxElements({}))!;
      return new ListType(build.elementType(element, depth), size, true);
    }),
  map: (key, value, options) =>
    field(options, ['max'], (o, depth) => build.keyedType(key, build.elementType(value, depth), o, depth)),
  set: (element, options) => field(options, ['max'], (o, depth) => build.keyedType(element, undefined, o, depth)),
  struct: (members, options) => field(options, [], (_, depth) => new StructType(build.membersOf(members, depth))),
  union: (types, options) => field(options, [], (_, depth) => new UnionType(build.membersOf(types, depth))),
  optional: (type, options) => field(options, [], (_, depth) => new OptionalType(build.elementType(type, depth, ''))),
  json: (options?: unknown) => field(options, ['max'], (o) => new JsonType(build.maxBytes(o))),
  custom: (codec: unknown, options?: unknown) => field(options, ['max'], (o) => build.customType(codec, o)),
  local: (options?: unknown) => field(options, [], () => new LocalType()),
};
