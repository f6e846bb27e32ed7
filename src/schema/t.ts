/**
 * The field types. docs/fields.md lists what each holds and how it travels. `t` is this module, so that a bundle has
 * only the types that its game uses.
 */
import type { Color, Quat, Vec2, Vec3 } from '../math/vectors.js';
import * as build from './builders.js';
import type { Field, FieldOptions, Fields, Initial, Options, TypedField } from './field.js';
import { FieldSpec } from './field.js';
import type * as Typed from './field-types.js';
import type { AnyPrefab } from './handles.js';
import type { Codec } from './streams.js';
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

// Not exported, so that a game's own declarations spell them out instead of having to import them.
type NumberField = TypedField<number> & { readonly '~numeric': true };
/** A field with a default, which a call's arguments may leave out. */
type Defaulted<F> = F & { readonly '~omittable': true };

/** A `t` function that takes only options. */
interface Maker<F, T, Extra = unknown> {
  (options: FieldOptions<T> & Extra & { readonly default: T }): Defaulted<F>;
  (options?: FieldOptions<T> & Extra): F;
}

type Make = (options: Options, depth: number) => ValueType;

function field(options: unknown, keys: readonly string[], make: Make): never {
  return new FieldSpec((options ?? {}) as Options, keys, make) as never;
}

/** Both arguments of a reference are optional. */
function withTarget(
  first: unknown,
  second: unknown,
  keys: readonly string[],
  make: (target: unknown, options: Options) => ValueType,
): never {
  const [target, options] = isPlain(first) ? [undefined, first] : [first, second];
  return field(options, keys, (checked) => make(target, checked));
}

const RANGE = ['min', 'max', 'clamp'];
const STEPPED = [...RANGE, 'step'];
const VECTOR = [...STEPPED, 'fixed'];

/** True or false. */
export const bool: Maker<TypedField<boolean>, boolean> = (options) => field(options, [], () => new BoolType());

/** In a simulation's input, each tick in which it is true is one press, which is never lost or repeated. */
export function button(options?: Omit<FieldOptions<boolean>, 'default'>): Defaulted<TypedField<boolean>> {
  return field(options, [], () => new ButtonType());
}

/** A safe integer. It takes `min`, `max` and `clamp`. */
export const int: Maker<NumberField, number, Range> = (options) =>
  field(options, RANGE, (o) => build.numberType('int', o));

/** A finite number. It takes `min`, `max` and `clamp`, and a `step`, which makes steady change cheap to send. */
export const float: Maker<NumberField, number, Range & Stepped> = (options) =>
  field(options, STEPPED, (o) => build.numberType('float', o));

/** Radians, not wrapped. `steps` is its precision, as the number of steps in a full turn. */
export const angle: Maker<NumberField, number, Turned> = (options) => field(options, ['steps'], build.angleType);

/** A multiple of 1/65,536: rounded when assigned, and the same on every peer. */
export const fixed: Maker<NumberField, number, Range> = (options) =>
  field(options, RANGE, (o) => build.numberType('fixed', o));

/** A moment on the world's clock, `world.nowMs`. */
export const deadline: Maker<NumberField, number> = (options) =>
  field(options, [], () => new NumberType({ kind: 'float', discrete: true, isDeadline: true }));

/** Text of at most `max` bytes of UTF-8. */
export const string: Maker<TypedField<string>, string, Sized> = (options) =>
  field(options, ['max'], (o) => new StringType(build.maxBytes(o)));

/** A `Uint8Array` of at most `max` bytes. It reads as a copy: assign to change it. */
export const bytes: Maker<TypedField<Readonly<Uint8Array>>, Uint8Array, Sized> = (options) =>
  field(options, ['max'], (o) => new BytesType(build.maxBytes(o)));

/** One of the listed strings or numbers. It starts as the first. */
function enumOf<const M extends string | number>(
  members: readonly M[],
  options: FieldOptions<NoInfer<M>> & { readonly default: NoInfer<M> },
): Defaulted<TypedField<M>>;
function enumOf<const M extends string | number>(
  members: readonly M[],
  options?: FieldOptions<NoInfer<M>>,
): TypedField<M>;
function enumOf(members: unknown, options?: unknown): never {
  return field(options, [], () => new EnumType(members));
}
export { enumOf as enum };

/** An object with one boolean for each name. */
export function flags<const N extends string>(
  names: readonly N[],
  options?: OptionsOf<Typed.FlagsField<N>>,
): Typed.FlagsField<N> {
  return field(options, [], () => build.flagsType(names));
}

/** A `Vec2`. It takes the options of `t.float` for each part, or `fixed`. */
export const vec2: Maker<Typed.VectorField<Vec2>, Partial<Vec2>, Range & Stepped & Fixed> = (options) =>
  field(options, VECTOR, (o) => build.vectorType('vec2', o));

/** A `Vec3`, with the same options as `t.vec2`. */
export const vec3: Maker<Typed.VectorField<Vec3>, Partial<Vec3>, Range & Stepped & Fixed> = (options) =>
  field(options, VECTOR, (o) => build.vectorType('vec3', o));

/** A `Quat`. `steps` rounds yaw, pitch and roll, which is the cheapest; `step` rounds x, y, z and w. */
export const quat: Maker<Typed.VectorField<Quat>, Partial<Quat>, Stepped & Turned & Fixed> = (options) =>
  field(options, ['step', 'steps', 'fixed'], build.quatType);

/** A `Color`, sent in steps of 1/255. */
export const color: Maker<Typed.VectorField<Color, Omit<Color, 'a'> & { a?: number }>, Partial<Color>> = (options) =>
  field(options, [], (o) => build.vectorType('color', o));

/** An entity or null. Given `() => Component`, it is an entity that has that component. */
export function ref<T extends Lazy>(component: T, options?: RefOptions): Typed.RefField<T>;
export function ref(options?: RefOptions): Typed.RefField;
export function ref(first?: unknown, second?: unknown): never {
  return withTarget(first, second, ['wait', 'pull'], build.refType);
}

/** A prefab of the protocol, or null. */
export function prefabRef(options?: FieldOptions<AnyPrefab | null>): TypedField<AnyPrefab | null> {
  return field(options, [], () => new AssetType('prefab'));
}

/** A prototype or null. Given `() => Component`, it is a prototype of that component. */
export function prototypeRef<T extends Lazy>(
  component: T,
  options?: OptionsOf<Typed.PrototypeRefField>,
): Typed.PrototypeRefField<T>;
export function prototypeRef(options?: OptionsOf<Typed.PrototypeRefField>): Typed.PrototypeRefField;
export function prototypeRef(first?: unknown, second?: unknown): never {
  return withTarget(first, second, [], (target) => new AssetType('prototype', build.targetOf(target)));
}

/** An array of at most `max` elements. Edit it in place, and only the edits are sent. */
export function list<E extends Field>(element: E, options?: Listed<E> & Sized): Typed.ListField<E> {
  return field(
    options,
    ['max'],
    (o, depth) => new ListType(build.elementType(element, depth), build.maxElements(o), false),
  );
}

/** A list whose length never changes. */
export function array<E extends Field>(element: E, length: number, options?: Listed<E>): Typed.ListField<E> {
  return field(options, [], (_, depth) => {
    const size = build.count({ length: length ?? null }, 'length', 1, build.maxElements({}))!;
    return new ListType(build.elementType(element, depth), size, true);
  });
}

/** A `Map` of at most `max` entries, which is edited in place too. */
export function map<K extends Field, V extends Field>(
  key: K,
  value: V,
  options?: OptionsOf<Typed.MapField<K, V>> & Sized,
): Typed.MapField<K, V> {
  return field(options, ['max'], (o, depth) => build.keyedType(key, build.elementType(value, depth), o, depth));
}

/** A `Set` of at most `max` elements, which is edited in place too. */
export function set<K extends Field>(element: K, options?: OptionsOf<Typed.SetField<K>> & Sized): Typed.SetField<K> {
  return field(options, ['max'], (o, depth) => build.keyedType(element, undefined, o, depth));
}

/** An object with these members. */
export function struct<F extends Fields>(members: F, options?: OptionsOf<Typed.StructField<F>>): Typed.StructField<F> {
  return field(options, [], (_, depth) => new StructType(build.membersOf(members, depth)));
}

/** One of the named types, as `{ type, value }`. */
export function union<F extends Fields>(types: F, options?: OptionsOf<Typed.UnionField<F>>): Typed.UnionField<F> {
  return field(options, [], (_, depth) => new UnionType(build.membersOf(types, depth)));
}

/** A value or null. */
export function optional<E extends Field>(
  type: E,
  options?: OptionsOf<Typed.OptionalField<E>>,
): Typed.OptionalField<E> {
  return field(options, [], (_, depth) => new OptionalType(build.elementType(type, depth, '')));
}

/** Any JSON. It is frozen, and sent whole when assigned. */
export function json<T = Typed.Json>(
  options: FieldOptions<NoInfer<T>> & Sized & { default: NoInfer<T> },
): TypedField<Typed.Frozen<T>>;
export function json<T = Typed.Json>(options?: FieldOptions<NoInfer<T>> & Sized): TypedField<Typed.Frozen<T> | null>;
export function json(options?: unknown): never {
  return field(options, ['max'], (o) => new JsonType(build.maxBytes(o)));
}

/** Whatever the codec writes. It is encoded when assigned, and sent whole. */
export function custom<T>(
  codec: Codec<T>,
  options: FieldOptions<NoInfer<T>> & Sized & { default: NoInfer<T> },
): TypedField<T>;
export function custom<T>(codec: Codec<T>, options?: FieldOptions<NoInfer<T>> & Sized): TypedField<T | null>;
export function custom(codec: unknown, options?: unknown): never {
  return field(options, ['max'], (o) => build.customType(codec, o));
}

/** Any object, such as a physics body. It is never sent, and a client may write it. */
export function local<T>(options: FieldOptions<T> & { default: T }): TypedField<T>;
export function local<T>(options?: FieldOptions<T>): TypedField<T | undefined>;
export function local(options?: unknown): never {
  return field(options, [], () => new LocalType());
}
