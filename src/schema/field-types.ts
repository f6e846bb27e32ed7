/** What each `t` function returns. They are interfaces, so that a reference's target is resolved only when used. */
import type { AnyComponent, ComponentPrototype } from './component.js';
import type {
  CopiedValues,
  Copy,
  Field,
  Initial,
  Input,
  InputValues,
  Live,
  LiveValues,
  PartialInput,
} from './field.js';
import type { PartialValues, TypedField } from './field.js';
import type { AnyPrefab, Entity } from './handles.js';

/** What a prototype takes: a partial value, with a name or a path for a reference. */
export type Authored<F> = F extends { readonly '~types': { authored: infer T } }
  ? T
  : AnyPrefab extends PartialInput<F>
    ? PartialInput<F> | string
    : PartialInput<F>;
export type AuthoredValues<F> = { readonly [K in keyof F]?: Authored<F[K]> };
/** The same as `convert` gets it: whole, unless it holds references. */
export type Written<F> = [Authored<F>] extends [PartialInput<F>] ? Copy<F> : Authored<F>;

/** What `t.vec2`, `t.vec3`, `t.quat` and `t.color` return. */
export interface VectorField<V, I = V> extends TypedField<V, Readonly<I>, Readonly<V>, Readonly<Partial<V>>> {
  /** `world.columns` has a typed array for it. */
  readonly '~numeric': true;
}

type Target<T> = T extends () => infer C ? (C extends AnyComponent ? C : never) : never;
type Referent<T> = Entity<Target<T>> | null;
type Prototype<T> = ComponentPrototype<T extends undefined ? AnyComponent : Target<T>, boolean> | null;

/** What `t.ref` returns. */
export interface RefField<T = undefined> extends Field {
  readonly '~types': {
    live: Referent<T>;
    input: Referent<T>;
    copy: Referent<T>;
    partial: Referent<T>;
    initial: null;
    authored: Referent<T> | string;
  };
}

/** What `t.prototypeRef` returns. */
export interface PrototypeRefField<T = undefined> extends Field {
  readonly '~types': {
    live: Prototype<T>;
    input: Prototype<T>;
    copy: Prototype<T>;
    partial: Prototype<T>;
    initial: Prototype<undefined>;
    authored: Prototype<T> | string;
  };
}

/** What `t.list` and `t.array` return. */
export interface ListField<E> extends Field {
  readonly '~types': {
    live: Live<E>[];
    input: readonly Input<E>[];
    copy: readonly Copy<E>[];
    partial: readonly PartialInput<E>[];
    initial: readonly Initial<E>[];
    authored: readonly Authored<E>[];
  };
}

type Key<K> = NonNullable<Live<K>>;
type Entries<K, V> = Iterable<readonly [K, V]> | ([K] extends [string] ? { [P in K]?: V } : never);
type Elements<K> = ReadonlySet<K> | readonly K[];

/** What `t.map` returns. */
export interface MapField<K, V> extends Field {
  readonly '~types': {
    live: Map<Key<K>, Live<V>>;
    input: Entries<Key<K>, Input<V>>;
    copy: ReadonlyMap<Key<K>, Copy<V>>;
    partial: Entries<Key<K>, PartialInput<V>>;
    initial: Entries<NonNullable<Initial<K>>, Initial<V>>;
    authored:
      | Entries<NonNullable<Authored<K>>, Authored<V>>
      | (string extends Authored<K> ? Entries<string, Authored<V>> : never);
  };
}

/** What `t.set` returns. */
export interface SetField<K> extends Field {
  readonly '~types': {
    live: Set<Key<K>>;
    input: Elements<Key<K>>;
    copy: ReadonlySet<Key<K>>;
    partial: Elements<Key<K>>;
    initial: Elements<NonNullable<Initial<K>>>;
    authored: Elements<NonNullable<Authored<K>>>;
  };
}

/** What `t.struct` returns. */
export interface StructField<F> extends Field {
  readonly '~types': {
    live: LiveValues<F>;
    input: InputValues<F>;
    copy: CopiedValues<F>;
    partial: PartialValues<F>;
    initial: { readonly [K in keyof F]?: Initial<F[K]> };
    authored: AuthoredValues<F>;
  };
}

/** What `t.union` returns. */
export interface UnionField<F> extends Field {
  readonly '~types': {
    live: { [K in keyof F]: { readonly type: K; value: Live<F[K]> } }[keyof F];
    input: { [K in keyof F]: { readonly type: K; readonly value: Input<F[K]> } }[keyof F];
    copy: { [K in keyof F]: { readonly type: K; readonly value: Copy<F[K]> } }[keyof F];
    partial: { [K in keyof F]: { readonly type: K; readonly value: PartialInput<F[K]> } }[keyof F];
    initial: { [K in keyof F]: { readonly type: K; readonly value: Initial<F[K]> } }[keyof F];
    authored: { [K in keyof F]: { readonly type: K; readonly value: Authored<F[K]> } }[keyof F];
  };
}

/** What `t.optional` returns. */
export interface OptionalField<E> extends Field {
  readonly '~omittable': true;
  readonly '~types': {
    live: Live<E> | null;
    input: Input<E> | null;
    copy: Copy<E> | null;
    partial: PartialInput<E> | null;
    initial: Initial<E> | null;
    authored: Authored<E> | null;
  };
}

type Flags<N extends string> = Readonly<Record<N, boolean>>;

/** What `t.flags` returns. */
export type FlagsField<N extends string> = TypedField<Record<N, boolean>, Partial<Flags<N>>, Flags<N>>;

/** Any value that JSON can hold. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

export type Frozen<T> = Json extends T ? T : T extends object ? { readonly [K in keyof T]: Frozen<T[K]> } : T;
