/** The names by which a peer knows a protocol's prefabs and prototypes. */
import type { ProtocolDef } from '../assets/protocol.js';

export interface Names {
  readonly nameOf: ReadonlyMap<object, string>;
  readonly byName: ReadonlyMap<string, object>;
}

function namesOf(pairs: Iterable<readonly [object, string]>): Names {
  const [nameOf, byName] = [new Map<object, string>(), new Map<string, object>()];
  for (const [asset, name] of pairs) {
    if (byName.has(name)) continue;
    byName.set(name, asset);
    if (!nameOf.has(asset)) nameOf.set(asset, name);
  }
  return { nameOf, byName };
}

/** Each prototype's best name comes first. Those that only a map has are left with their numbers. */
function* prototypeNames({ catalogs, entries }: ProtocolDef): Iterable<readonly [object, string]> {
  const { items } = catalogs.prototype;
  for (const prototype of items) if (prototype.label !== undefined) yield [prototype, prototype.label];
  for (const { path, prototypes } of entries.items)
    for (const { reference, name } of prototypes) yield [reference, `${path}:${name}`];
  for (const [index, prototype] of items.entries()) yield [prototype, `${prototype.name}#${index}`];
}

export function assetNamesOf(protocol: ProtocolDef): Record<'prefab' | 'prototype', Names> {
  return {
    prefab: namesOf(protocol.catalogs.prefab.items.map((prefab) => [prefab, prefab.name])),
    prototype: namesOf(prototypeNames(protocol)),
  };
}
