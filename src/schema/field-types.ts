/** What each `t` function returns. They are interfaces, so that a reference's target is resolved only when used. */
import type { AnyComponent, ComponentPrototype } from './component.js';
import type { CopiedValues, Copy, Field, Input, InputValues, Live, LiveValues, PartialInput } from './field.js';
import type { PartialValues, TypedField } from './field.js';
import type { Entity } from './handles.js';

export type VectorField<V, I = V> = TypedField<V, Readonly<I>, Readonly<V>, Readonly<Partial<V>>>;

type Target<T> = T extends () => infer C ? (C extends AnyComponent ? C : never) : never;

interface Same<T> {
  live: T;
  input: T;
  copy: T;
  partial: T;
}

export interface RefField<T = undefined> extends Field {
  readonly '~types': Same<Entity<Target<T>> | null>;
}

export interface PrototypeRefField<T = undefined> extends Field {
  readonly '~types': Same<ComponentPrototype<T extends undefined ? AnyComponent : Target<T>, boolean> | null>;
}

export interface ListField<E> extends Field {
  readonly '~types': {
    live: Live<E>[];
    input: readonly Input<E>[];
    copy: readonly Copy<E>[];
    partial: readonly PartialInput<E>[];
  };
}

type Key<K> = NonNullable<Live<K>>;
type Entries<K, V> = Iterable<readonly [Key<K>, V]> | ([Key<K>] extends [string] ? { [P in Key<K>]?: V } : never);

export interface MapField<K, V> extends Field {
  readonly '~types': {
    live: Map<Key<K>, Live<V>>;
    input: Entries<K, Input<V>>;
    copy: ReadonlyMap<Key<K>, Copy<V>>;
    partial: Entries<K, PartialInput<V>>;
  };
}

export interface SetField<K> extends Field {
  readonly '~types': {
    live: Set<Key<K>>;
    input: ReadonlySet<Key<K>> | readonly Key<K>[];
    copy: ReadonlySet<Key<K>>;
    partial: ReadonlySet<Key<K>> | readonly Key<K>[];
  };
}

export interface StructField<F> extends Field {
  readonly '~types': { live: LiveValues<F>; input: InputValues<F>; copy: CopiedValues<F>; partial: PartialValues<F> };
}

export interface UnionField<F> extends Field {
  readonly '~types': {
    live: { [K in keyof F]: { readonly type: K; value: Live<F[K]> } }[keyof F];
    input: { [K in keyof F]: { readonly type: K; readonly value: Input<F[K]> } }[keyof F];
    copy: { [K in keyof F]: { readonly type: K; readonly value: Copy<F[K]> } }[keyof F];
    partial: { [K in keyof F]: { readonly type: K; readonly value: Input<F[K]> } }[keyof F];
  };
}

export interface OptionalField<E> extends Field {
  readonly '~omittable': true;
  readonly '~types': {
    live: Live<E> | null;
    input: Input<E> | null;
    copy: Copy<E> | null;
    partial: PartialInput<E> | null;
  };
}

export type FlagsField<N extends string> = VectorField<Record<N, boolean>, Partial<Record<N, boolean>>>;

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

export type Frozen<T> = Json extends T ? T : T extends object ? { readonly [K in keyof T]: Frozen<T[K]> } : T;
