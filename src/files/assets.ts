/** What `loadAssets` returns. */
import type { GameMap, MapDef } from '../assets/map.js';
import { type Absent, type ComponentEntry, type PrefabDef, type Present, prototypesOf } from '../assets/prefab.js';
import { ReplicationError, show } from '../errors.js';
import type { AnyComponent, ComponentPrototype, PrototypeDef } from '../schema/component.js';
import type { Prefab } from '../schema/handles.js';
import { didYouMean } from '../text/suggest.js';

/** What `loadAssets` returns. Spread it into a protocol: `protocol({ name, ...assets })`. */
export interface Assets {
  /** Those of the files, and those in code that the files' values name. */
  readonly prefabs: readonly Prefab[];
  /** The named prototypes. */
  readonly prototypes: readonly ComponentPrototype[];
  /** Those of the files. */
  readonly maps: readonly GameMap[];
  /** A prefab, checked to have the given components on its root and typed accordingly. */
  prefab<const List extends readonly ComponentEntry[]>(
    name: string,
    ...components: List
  ): Prefab<Extract<Present<List[number]>, AnyComponent>, Extract<Absent<List[number]>, AnyComponent>>;
  /** A named prototype, checked to be of this component. */
  prototype<C extends AnyComponent>(name: string, component: C): ComponentPrototype<C>;
  /** A map, by its name. */
  map(name: string): GameMap;
}

function notFound(message: string): ReplicationError {
  return new ReplicationError('NOT_FOUND', message);
}

function pick<T>(assets: readonly T[], nameOf: (asset: T) => string, kind: string, name: string): T {
  const found = assets.find((asset) => nameOf(asset) === name);
  if (found) return found;
  throw notFound(`The files have no ${kind} ${show(name)}.${didYouMean(String(name), assets.map(nameOf))}`);
}

/** @internal A question that the game has put to its assets, and will put again when it next starts. */
export type Demand = (assets: LoadedAssets) => unknown;

/** @internal Its methods are not its own properties, so that spreading it gives just the lists. */
export class LoadedAssets {
  readonly #demands: Map<string, Demand> | undefined;

  /** @param demands Gets each question that is answered, once. */
  constructor(
    readonly prefabs: readonly PrefabDef[],
    readonly prototypes: readonly PrototypeDef[],
    readonly maps: readonly MapDef[],
    demands?: Map<string, Demand>,
  ) {
    this.#demands = demands;
    [prefabs, prototypes, maps, this].forEach((part) => Object.freeze(part));
  }

  prefab(name: string, ...components: unknown[]): PrefabDef {
    const prefab = pick(this.prefabs, (one) => one.name, 'prefab', name);
    const list = prototypesOf(components, `assets.prefab(${show(name)})`);
    for (const wanted of list) {
      const own = prefab.entries[0].prototypes.find(({ component }) => component === wanted.component);
      if (!own) throw notFound(`The prefab ${name} has no ${wanted.name} on its root. Add it to its components.`);
      if (own.isOptional && !wanted.isOptional) {
        throw notFound(`The ${own.name} of the prefab ${name} is optional. Ask for ${own.name}.optional().`);
      }
    }
    const names = list.map((wanted) => `, ${wanted.name}${wanted.isOptional ? '.optional()' : ''}`).join('');
    this.#demands?.set(`assets.prefab(${JSON.stringify(name)}${names})`, (other) => other.prefab(name, ...list));
    return prefab;
  }

  prototype(name: string, component: unknown): PrototypeDef {
    const prototype = pick(this.prototypes, ({ label }) => label!, 'prototype', name);
    const [wanted] = prototypesOf([component], `assets.prototype(${show(name)})`);
    if (prototype.component !== wanted.component) {
      throw notFound(`${name} is a prototype of ${prototype.name}, and not of ${wanted.name}.`);
    }
    const call = `assets.prototype(${JSON.stringify(name)}, ${wanted.name})`;
    this.#demands?.set(call, (other) => other.prototype(name, wanted));
    return prototype;
  }

  map(name: string): MapDef {
    const map = pick(this.maps, (one) => one.name, 'map', name);
    this.#demands?.set(`assets.map(${JSON.stringify(name)})`, (other) => other.map(name));
    return map;
  }
}
