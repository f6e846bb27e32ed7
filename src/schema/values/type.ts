/** The contract of every field type: how a value is checked, stored, shown and sent. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { type ErrorCode, ReplicationError, show } from '../../errors.js';

/** A value as stored: a primitive, an id for a reference, something frozen, or a cell. */
export type Raw = unknown;

export interface RefRule {
  /** The component that the referent must carry. */
  readonly target: (() => unknown) | undefined;
  readonly wait: boolean;
  readonly pull: boolean;
}

export type RefVisitor = (id: number, rule: RefRule) => void;

/** The assets of one kind that a protocol knows, numbered alike on every peer. */
export interface Catalog {
  readonly items: readonly object[];
  readonly indexOf: ReadonlyMap<object, number>;
}

/** What values need from the world that they are in. */
export interface Scope {
  readonly catalogs: { readonly prefab: Catalog; readonly prototype: Catalog } | undefined;
  entityOf(id: number, rule: RefRule): object | null;
  /** Throws a rejection unless `entity` may be referred to. */
  idOf(entity: unknown, rule: RefRule): number;
  /** The id of one of this world's entities, dead or alive, or 0. */
  keyOf(entity: unknown): number;
  /** Whether the authority knows that this id will never be sent again. */
  isGone(id: number): boolean;
  /** Only where a prototype is written: makes what stands for a name or a path. */
  readonly link?: (kind: 'entity' | 'prefab' | 'prototype', text: string, target: RefRule['target']) => Raw;
  /** Set for what an asset's author wrote, which may not have the excluded members. */
  readonly excludes?: boolean;
  /** Only where a prototype's value is cloned: what to put in place of such a link. */
  readonly resolve?: (link: object) => Raw;
  /** Only where a value is cloned to be repointed: what to put in place of an id. */
  readonly repoint?: (id: number) => number;
}

/** A refused value on its way up to the field, which knows the name to put on it. */
export class Rejection extends Error {
  path = '';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function wrongType(wanted: string, value: unknown): Rejection {
  return new Rejection('BAD_VALUE', `must be ${wanted}, but got ${show(value)}`);
}

export function badOption(message: string): Rejection {
  return new Rejection('BAD_DEFINITION', message);
}

export function pastLimit(size: number, max: number, unit: string): Rejection {
  return new Rejection('LIMIT_EXCEEDED', `holds at most ${max} ${unit}, but got ${size}. Raise the field's max`);
}

/** Adds one step to the path of a rejection. */
export function under(error: unknown, step: string): unknown {
  if (error instanceof Rejection) error.path = step + error.path;
  return error;
}

/** Turns a rejection into the error that users see. */
export function placed(error: unknown, place: string, code?: ErrorCode): unknown {
  if (!(error instanceof Rejection)) return error;
  return new ReplicationError(code ?? error.code, `${place}${error.path} ${error.message}.`);
}

/** The scope of definitions, which come before any world. */
export const NO_WORLD: Scope = {
  catalogs: undefined,
  entityOf: () => null,
  idOf() {
    throw new Rejection(
      'BAD_REFERENCE',
      'cannot refer to an entity in a definition. Give its path, or assign it after spawning',
    );
  },
  keyOf: () => 0,
  isGone: () => false,
};

export abstract class ValueType {
  /** Everything that shapes the wire, as text for the protocol's hash. */
  abstract readonly signature: string;
  /** The default. It is shared: clone it before it can be edited. */
  initial: Raw = undefined;
  /** Whether a struct or call may leave this member out. */
  omittable = false;
  /** Whether two values are the same exactly when they are the same key of a `Map`. */
  keyable = false;
  /** Whether it is a member that assets may not set. */
  excluded = false;
  /** Whether a value may be a cell. */
  mutable = false;
  depth = 0;
  /** The references inside, at any depth. */
  rules: readonly RefRule[] = [];
  /** The components that those and the prototype references inside must be of. They may not be defined yet. */
  targets: readonly (() => unknown)[] = [];

  /** Checks and copies a user's value. Members that it leaves out are taken from `base`, if there is one. */
  abstract accept(value: unknown, scope: Scope, base?: Raw): Raw;
  abstract write(out: BitSink, raw: Raw, scope: Scope): void;
  /** Throws a rejection for a value that parses but is out of range. */
  abstract read(input: BitSource, scope: Scope): Raw;

  /** What a getter returns. */
  live(raw: Raw, scope: Scope): unknown {
    return this.copy(raw, scope);
  }

  /** A frozen, plain copy. */
  copy(raw: Raw, _scope: Scope): unknown {
    return raw;
  }

  same(a: Raw, b: Raw): boolean {
    return Object.is(a, b);
  }

  clone(raw: Raw, _scope: Scope): Raw {
    return raw;
  }

  /** Calls `visit` for each reference that is not null. */
  refs(_raw: Raw, _visit: RefVisitor): void {}

  /** Calls `visit` for each prefab or prototype that the value names. */
  assets(_raw: Raw, _visit: (asset: object) => void): void {}

  protected contains(inner: readonly ValueType[]): void {
    this.depth = 1 + inner.reduce((depth, type) => Math.max(depth, type.depth), 0);
    this.rules = inner.flatMap((type) => type.rules);
    this.targets = inner.flatMap((type) => type.targets);
  }
}
