/** The names that a save gives to definitions. Numbers would not do: they shift whenever the game gains a prefab. */
import type { Blueprint, Entry } from '../../assets/entry.js';
import type { MapLayout } from '../../assets/layout.js';
import { Placement } from '../../assets/map.js';
import type { PrefabDef } from '../../assets/prefab.js';
import type { ProtocolDef } from '../../assets/protocol.js';
import { defOf, MapEntityLink, Transform2DVertical, TRANSFORMS, View } from '../../schema/builtins.js';
import { type ComponentDef, PrototypeDef } from '../../schema/component.js';
import type { Core } from '../../world/core.js';

/** The prefab whose spawning makes this entry. */
export function prefabOf(entry: Entry): PrefabDef {
  return entry.parent ? prefabOf(entry.parent) : entry.prefab!;
}

export function pathOf(blueprint: Entry | Placement): string {
  return blueprint instanceof Placement ? blueprint.path : blueprint.path.slice(prefabOf(blueprint).name.length + 1);
}

function placeOf(blueprint: Blueprint): string {
  return blueprint instanceof Placement
    ? `map ${blueprint.map.name}/${blueprint.path}`
    : `prefab ${blueprint.entry.path}`;
}

/** A prototype is known by its name or else by where it is listed, so that its values can be tuned after a save. */
export class PrototypeNames {
  readonly byName = new Map<string, PrototypeDef>();
  private readonly first = new Map<PrototypeDef, string>();

  constructor({ components, entries, maps, catalogs }: ProtocolDef) {
    for (const one of catalogs.prototype.items) if (one.label !== undefined) this.add(one.label, one);
    for (const { name, defaults } of components.items) this.add(name, defaults);
    for (const blueprint of [...entries.items, ...maps.flatMap(({ placements }) => placements)]) {
      blueprint.prototypes.forEach((prototype, i) => {
        const isOwn = blueprint === blueprint.entry || prototype !== blueprint.entry.prototypes[i];
        if (isOwn) this.add(`${prototype.name} in ${placeOf(blueprint)}`, prototype);
      });
    }
    // A map's iterator also visits what is added on the way.
    for (const [holder, place] of this.first) {
      holder.members.forEach(({ name, type }, i) => {
        let count = 0;
        type.assets(holder.values[i], (asset) => {
          if (asset instanceof PrototypeDef) this.add(`${place} > ${name}[${count++}]`, asset);
        });
      });
    }
    for (const prototype of catalogs.prototype.items)
      if (!this.first.has(prototype)) this.add(prototype.name, prototype);
  }

  private add(wanted: string, prototype: PrototypeDef): void {
    let name = wanted;
    for (let twin = 2; this.byName.has(name); twin++) name = `${wanted} #${twin}`;
    this.byName.set(name, prototype);
    if (!this.first.has(prototype)) this.first.set(prototype, name);
  }

  /** One that several prefabs share is named after the entity's own, which it then follows if they part. */
  nameOf(prototype: PrototypeDef, holder: Blueprint): string {
    for (const blueprint of prototype.label === undefined ? [holder, holder.entry] : []) {
      const own = blueprint.prototypes.includes(prototype) && `${prototype.name} in ${placeOf(blueprint)}`;
      if (own && this.byName.get(own) === prototype) return own;
    }
    return this.first.get(prototype)!;
  }
}

export interface Definitions {
  readonly prefabs: ReadonlyMap<string, PrefabDef>;
  readonly components: ReadonlyMap<string, ComponentDef>;
  readonly maps: ReadonlyMap<string, MapLayout>;
}

/** What a save's names can mean here: what the protocol has, what this world has used, and what the game passed. */
export function definitionsOf(
  core: Core,
  prefabs: readonly PrefabDef[],
  components: readonly ComponentDef[],
): Definitions {
  const { protocol, tables } = core;
  const byName = <T extends { name: string }>(items: readonly T[]): Map<string, T> =>
    new Map(items.map((item) => [item.name, item]));
  const used = tables.flatMap(({ entry }) => (entry ? [prefabOf(entry)] : []));
  return {
    prefabs: byName([...used, ...prefabs, ...protocol.catalogs.prefab.items]),
    components: byName([
      ...TRANSFORMS,
      ...[Transform2DVertical, View, MapEntityLink].map(defOf),
      ...prefabs.flatMap(({ entries }) => entries.flatMap(({ prototypes }) => prototypes.map((own) => own.component))),
      ...protocol.components.items,
      ...tables.flatMap(({ stores }) => stores.map(({ component }) => component)),
      ...components,
    ]),
    maps: new Map(protocol.maps.map((layout) => [layout.map.name, layout])),
  };
}
