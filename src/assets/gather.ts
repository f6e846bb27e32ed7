/** Finds every prefab and prototype that a protocol's lists lead to, in an order that no listing affects. */
import { badDefinition } from '../errors.js';
import { compareNames } from '../schema/builtins.js';
import { PrototypeDef } from '../schema/component.js';
import type { Raw } from '../schema/values/type.js';
import type { Blueprint } from './entry.js';
import type { MapDef } from './map.js';
import { AssetNames } from './names.js';
import { PrefabDef } from './prefab.js';

type Asset = PrefabDef | PrototypeDef;

/** Sorts, so that the order of listing does not matter, and refuses two things of one name. */
export function byName<T extends { readonly name: string }>(
  items: Iterable<T>,
  place: string,
  kind: string,
  nameOf = (item: T): string => item.name,
): T[] {
  const sorted = [...new Set(items)].sort((a, b) => compareNames(nameOf(a), nameOf(b)));
  const twin = sorted.find((item, index) => index > 0 && nameOf(item) === nameOf(sorted[index - 1]));
  if (twin) throw badDefinition(`${place} has two different ${kind} named ${nameOf(twin)}. Rename one.`);
  return sorted;
}

export function reach(
  start: readonly Asset[],
  maps: readonly MapDef[],
  valuesOf = (prototype: PrototypeDef): readonly Raw[] => prototype.values,
): Asset[] {
  const found = new Set<object>(start);
  const add = (asset: object | undefined): void => void (asset && found.add(asset));
  const addFrom = ({ entry, prototypes }: Blueprint): void => {
    add(entry.prefab);
    prototypes.forEach(add);
  };
  for (const asset of start) if (asset instanceof PrefabDef) asset.entries.forEach(addFrom);
  for (const { groups } of maps) for (const group of groups) group.forEach(addFrom);
  // A set's iterator also visits what is added on the way.
  for (const asset of found) {
    if (asset instanceof PrefabDef) asset.entries.forEach(addFrom);
    else if (asset instanceof PrototypeDef) {
      const values = valuesOf(asset);
      asset.members.forEach(({ type }, index) => type.assets(values[index], add));
      add(asset.reference);
      add(asset.component.defaults);
    }
  }
  return [...found] as Asset[];
}

export function gather(
  listed: readonly Asset[],
  maps: readonly MapDef[],
  place: string,
): { prefabs: PrefabDef[]; prototypes: PrototypeDef[]; names: AssetNames } {
  const nameless = listed.find((asset) => asset instanceof PrototypeDef && asset.label === undefined);
  if (nameless) throw badDefinition(`${place} lists a prototype of ${nameless.name} that has no name. Use .named().`);
  const reached = reach(listed, maps);
  const prefabs = byName(
    reached.filter((asset) => asset instanceof PrefabDef),
    place,
    'prefabs',
  );
  const labelled = reached.filter((asset) => asset instanceof PrototypeDef).filter(({ label }) => label !== undefined);
  const named = byName(labelled, place, 'prototypes', ({ label }) => label!);
  const names = new AssetNames(
    new Map(prefabs.map((prefab) => [prefab.name, prefab])),
    new Map(named.map((prototype) => [prototype.label!, prototype])),
    'Check its spelling, or list it in protocol({ prefabs, prototypes })',
  );
  const ordered = reach([...prefabs, ...named], maps, (prototype) => names.valuesOf(prototype));
  return { prefabs, prototypes: ordered.filter((asset) => asset instanceof PrototypeDef), names };
}
