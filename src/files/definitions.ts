/** What files may name that is defined in code. */
import { reach } from '../assets/gather.js';
import { PrefabDef } from '../assets/prefab.js';
import { ProtocolDef } from '../assets/protocol.js';
import { isRecord } from '../checks.js';
import { badArgument, show } from '../errors.js';
import * as builtins from '../schema/builtins.js';
import { ComponentDef, PrototypeDef } from '../schema/component.js';
import { isPlain } from '../schema/values/plain.js';

/** Enough for a list of modules that export lists. */
const MAX_NESTING = 4;

export const BUILTINS: ReadonlySet<ComponentDef> = new Set(
  Object.values<unknown>(builtins).filter((one) => one instanceof ComponentDef),
);

export class Definitions {
  readonly components = new Map<string, ComponentDef>();
  readonly prefabs = new Map<string, PrefabDef>();
  readonly prototypes = new Map<string, PrototypeDef>();
  readonly protocols = new Set<ProtocolDef>();
  /** Whether it has nothing but the built-in components. */
  readonly isEmpty: boolean;

  /**
   * @param given A module, or an array of modules and definitions. What else a module exports is passed over.
   * @param isWanted False leaves a prefab or prototype out.
   */
  constructor(given: unknown, isWanted: (asset: PrefabDef | PrototypeDef) => boolean = () => true) {
    if (!Array.isArray(given) && !isRecord(given)) {
      throw badArgument(`loadAssets needs a module or an array for its definitions, but got ${show(given)}.`);
    }
    const lost = Array.isArray(given) ? given.findIndex((item) => item === undefined) : -1;
    if (lost >= 0) throw badArgument(`loadAssets got undefined as definition number ${lost + 1}. Check its import.`);
    const assets: (PrefabDef | PrototypeDef)[] = [];
    this.collect(given, assets, 0);
    this.isEmpty = assets.length + this.protocols.size === 0;
    for (const asset of reach(assets, [])) {
      if (asset instanceof PrototypeDef) add(this.components, asset.name, asset.component, 'components');
      if (!isWanted(asset)) continue;
      if (asset instanceof PrefabDef) add(this.prefabs, asset.name, asset, 'prefabs');
      else if (asset.label !== undefined) add(this.prototypes, asset.label, asset, 'prototypes');
    }
    for (const builtin of BUILTINS) if (!this.components.has(builtin.name)) this.components.set(builtin.name, builtin);
  }

  private collect(given: unknown, assets: (PrefabDef | PrototypeDef)[], depth: number): void {
    if (given instanceof ComponentDef) assets.push(given.defaults);
    else if (given instanceof PrefabDef || given instanceof PrototypeDef) assets.push(given);
    else if (given instanceof ProtocolDef) {
      this.protocols.add(given);
      for (const prefab of given.catalogs.prefab.items) if (!given.singletons.includes(prefab)) assets.push(prefab);
      for (const prototype of given.catalogs.prototype.items) assets.push(prototype);
    } else if (depth < MAX_NESTING && (Array.isArray(given) || isPlain(given) || isModule(given))) {
      for (const inner of Object.values(given as object)) this.collect(inner, assets, depth + 1);
    }
  }
}

function isModule(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Module]';
}

function add<T>(table: Map<string, T>, name: string, definition: T, kind: string): void {
  if ((table.get(name) ?? definition) === definition) table.set(name, definition);
  else throw badArgument(`The definitions have two different ${kind} named ${name}. Rename one.`);
}
