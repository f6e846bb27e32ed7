/** A prefab file's entities, with those that it inherits, and the edits that make an inherited one its own. */
import type { BaseEntity } from '../../src/inspector/editor/catalog.js';
import { follow, isObject, type Path, setValue, treeOf, wrapValue } from './edits.js';
import type { Catalog } from './review.js';

type Values = Readonly<Record<string, unknown>>;

export interface Entity {
  /** The way from the root. */
  readonly names: readonly string[];
  /** Where the file has it, or would. */
  readonly path: Path;
  /** What the file says, as an object. Undefined for one that is only inherited. */
  readonly written: Values | undefined;
  readonly base: BaseEntity | undefined;
  /** Whether it would still be there if the file said nothing of it. */
  readonly isInBase: boolean;
  readonly components: readonly string[];
  readonly children: readonly Entity[];
}

export function membersOf(value: unknown): Values {
  return isObject(value) ? value : (Object.create(null) as Values);
}

/** Names are read with their accents composed. */
export function nameIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value.normalize() : undefined;
}

const pathOf = (names: readonly string[]): Path => names.flatMap((name) => ['children', name]);

/** @param below The child of the same name that its parent inherits. */
export function entityOf(given: unknown, catalog: Catalog, names: string[] = [], below?: BaseEntity): Entity {
  const written = given === undefined ? undefined : typeof given === 'string' ? { extends: given } : membersOf(given);
  const extended = catalog.basePrefabs.find(({ name }) => name === nameIn(written?.extends));
  const base = !written || written.inherit === true ? below : extended;
  const merged = (inherited: readonly { name: string }[] = [], own: unknown): string[] => [
    ...new Set([...inherited.map(({ name }) => name), ...Object.keys(membersOf(own))]),
  ];
  const baseChildren = new Map(base?.children.map((child) => [child.name, child]));
  return {
    names,
    path: pathOf(names),
    written,
    base,
    isInBase: below !== undefined,
    components: merged(base?.components, written?.components),
    children: merged(base?.children, written?.children).map((name) =>
      entityOf(membersOf(written?.children)[name], catalog, [...names, name], baseChildren.get(name)),
    ),
  };
}

/** Depth first. */
export function flatten(entity: Entity): Entity[] {
  return [entity, ...entity.children.flatMap(flatten)];
}

/** Makes the value at a path an object. A name that stands there goes under `key`; if there is nothing, `empty` is put. */
export function asObject(text: string, path: Path, key: string, empty: object): string {
  const { node, rest } = follow(treeOf(text)!, path);
  if (rest.length === 0 && node.type === 'object') return text;
  return rest.length === 0 && node.type === 'string' ? wrapValue(text, path, key) : setValue(text, path, empty);
}

/** Gives the entity, and each above it, an object in the file, without changing what they mean. */
export function own(text: string, { names }: Entity): string {
  return names.reduce((now, _, i) => asObject(now, pathOf(names.slice(0, i + 1)), 'extends', { inherit: true }), text);
}
