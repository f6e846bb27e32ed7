/**
 * A link is a reference as its author wrote it: a name or a path (rule M5). It stands in a prototype's value where an
 * id or an asset would, and never reaches a world: a protocol resolves names, and each instance resolves paths.
 */
import { NO_WORLD, type Raw, type Scope, type ValueType, wrongType } from './type.js';

export class Link {
  #steps: readonly string[] | undefined;

  /**
   * @param target The component that the referent must have, or be a prototype of.
   * @param depth How far the entity that holds it is below the root of the prefab or map in which it was written.
   */
  constructor(
    readonly kind: 'entity' | 'prefab' | 'prototype',
    readonly text: string,
    readonly target: (() => unknown) | undefined,
    readonly depth: number,
  ) {}

  /** Whether it is a path that starts at the root, and not at its holder. */
  get isRooted(): boolean {
    return this.kind === 'entity' && !/^\.\.?(\/|$)/.test(this.text);
  }

  /** The way from its holder to its referent: the names of children, and `..` for a parent. */
  get steps(): readonly string[] {
    return (this.#steps ??= Array<string>(this.isRooted ? this.depth : 0)
      .fill('..')
      .concat(this.text.split('/').filter((step) => step !== '' && step !== '.')));
  }
}

const scopes: Scope[] = [];

/** The scope in which a prototype's values are accepted. */
export function authoring(depth: number): Scope {
  return (scopes[depth] ??= makeScope(depth));
}

function makeScope(depth: number): Scope {
  const link: Scope['link'] = (kind, text, target) => {
    if (text === '') throw wrongType(`${kind === 'entity' ? 'a path' : 'a name'} or null`, text);
    return new Link(kind, text, target, depth);
  };
  const idOf: Scope['idOf'] = (entity, rule) => {
    if (typeof entity === 'string') return link('entity', entity, rule.target) as number;
    if (typeof entity === 'object' && entity !== null && 'alive' in entity) return NO_WORLD.idOf(entity, rule);
    throw wrongType("a path, such as 'inn/door'", entity);
  };
  return { ...NO_WORLD, link, idOf, excludes: true };
}

/** For `clone`. */
export function resolved(raw: Raw, { resolve, repoint }: Scope): Raw {
  if (repoint && typeof raw === 'number') return repoint(raw);
  return resolve && raw instanceof Link ? resolve(raw) : raw;
}

/** A value that prefabs may share, with something else in place of each link. */
export function relink(type: ValueType, raw: Raw, resolve: (link: Link) => Raw): Raw {
  if (raw instanceof Link) return resolve(raw);
  return type.clone(type.clone(raw, { ...NO_WORLD, resolve: resolve as Scope['resolve'] }), NO_WORLD);
}

/** A value with other ids in place of some. It is the same value if it has none of them. */
export function repointed(type: ValueType, raw: Raw, ids: ReadonlyMap<number, number>, scope: Scope): Raw {
  let hasAny = false;
  type.refs(raw, (id) => (hasAny ||= ids.has(id)));
  return hasAny ? type.clone(type.clone(raw, { ...NO_WORLD, repoint: (id) => ids.get(id) ?? id }), scope) : raw;
}

export function eachLink(type: ValueType, raw: Raw, visit: (link: Link) => void): void {
  if (typeof raw !== 'object') return;
  const sift = (found: unknown): void => void (found instanceof Link && visit(found));
  type.refs(raw, sift);
  type.assets(raw, sift);
}

const AS_WRITTEN: Scope = {
  ...NO_WORLD,
  resolve: (link) => (link as Link).text,
  entityOf: (text) => text as never,
};

/** A frozen copy in which each link is its text. */
export function writtenCopy(type: ValueType, raw: Raw): unknown {
  return type.copy(type.clone(raw, AS_WRITTEN), AS_WRITTEN);
}
