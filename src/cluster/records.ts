/** One entity as another server gets it: for a ghost, or to take it over. */
import type { Blueprint } from '../assets/entry.js';
import type { PrefabDef } from '../assets/prefab.js';
import { ReplicationError } from '../errors.js';
import type { ComponentDef } from '../schema/component.js';
import { LocalType } from '../schema/values/scalars.js';
import type { Raw } from '../schema/values/type.js';
import { type Definitions, definitionsOf, prefabOf } from '../storage/save/names.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Site } from '../world/extra.js';
import { ABSENT } from '../world/flags.js';
import { childrenOf } from '../world/tree.js';
import type { Values } from './values.js';

/** Field numbers and values in turn, for the fields that are not as the prototype has them; null if it is off. */
export type Fields = readonly unknown[] | null;

export interface EntityRecord {
  readonly key: number;
  /** Its prefab's name and its number in that; null for an entity of a map, which its id names. */
  readonly prefab: string | null;
  readonly offset: number;
  /** Ids, or 0. */
  readonly parent: number;
  readonly owner: number;
  readonly container: string | null;
  readonly audiences: readonly string[] | null;
  readonly released: boolean;
  /** In the order of its prefab's components. */
  readonly stores: readonly Fields[];
  /** The components that it gained at run time. */
  readonly loose: readonly (readonly [name: string, fields: Fields])[];
}

/** Ghosts have server-only fields too, since the rules that hide things from a client run where its socket is. */
export function travels({ type }: Column): boolean {
  return !(type instanceof LocalType);
}

/** An entity and all below it, parents first. */
export function treeOf(top: EntityImpl): EntityImpl[] {
  const all = [top];
  for (let i = 0; i < all.length; i++) if (all[i].extra?.children) all.push(...childrenOf(all[i]));
  return all;
}

export function topOf(entity: EntityImpl): EntityImpl {
  while (entity.extra?.parent) entity = entity.extra.parent;
  return entity;
}

export class Records {
  private definitions: Definitions | undefined = undefined;
  private readonly reported = new Set<string>();

  /** @param prefabs Server-only prefabs, and `components` that are added at run time, which the protocol lacks. */
  constructor(
    private readonly core: Core,
    private readonly values: Values,
    private readonly prefabs: readonly PrefabDef[],
    private readonly components: readonly ComponentDef[],
  ) {}

  of(entity: EntityImpl): EntityRecord {
    const { key, table, row, entry, blueprint, extra } = entity;
    return {
      key,
      prefab: extra?.placement ? null : prefabOf(entry).name,
      offset: entry.offset,
      parent: extra?.parent?.key ?? 0,
      owner: extra?.owner?.id ?? 0,
      container: extra?.container ?? null,
      audiences: extra?.audiences ?? null,
      released: extra?.released ?? false,
      stores: table.stores.map((store) => this.fieldsOf({ store, row }, blueprint.prototypes[store.index].values)),
      loose: [...(extra?.loose ?? [])].map(([{ name, defaults }, site]) => [
        name,
        this.fieldsOf(site, defaults.values),
      ]),
    };
  }

  private fieldsOf({ store, row }: Site, base: readonly Raw[]): Fields {
    if (store.present[row] === ABSENT) return null;
    const fields: unknown[] = [];
    store.columns.forEach((column, i) => {
      if (travels(column) && !column.equals(row, base[i]))
        fields.push(i, this.values.packField(column, column.raw(row)));
    });
    return fields;
  }

  blueprintOf({ key, prefab, offset }: EntityRecord): Blueprint {
    const blueprint = prefab === null ? this.core.placementOf(key) : this.find('prefabs', prefab).entries[offset];
    if (blueprint) return blueprint;
    throw new ReplicationError(
      'SERVICE_FAILURE',
      `Entity ${key} is of a map that this server has not loaded. Load maps in the room's setup.`,
    );
  }

  componentOf(name: string): ComponentDef {
    return this.find('components', name);
  }

  /** For where nothing can be refused. What this server does not know is reported once, and left out. */
  ifKnown<T>(look: () => T): T | undefined {
    try {
      return look();
    } catch (error) {
      if (!(error instanceof ReplicationError)) throw error;
      if (!this.reported.has(error.message)) this.core.reporter.report(error);
      this.reported.add(error.message);
      return undefined;
    }
  }

  private find<K extends 'prefabs' | 'components'>(
    kind: K,
    name: string,
  ): K extends 'prefabs' ? PrefabDef : ComponentDef {
    // The world may have used it since.
    if (!this.definitions?.[kind].has(name)) this.definitions = definitionsOf(this.core, this.prefabs, this.components);
    const found = this.definitions[kind].get(name);
    if (found) return found as never;
    throw new ReplicationError(
      'SERVICE_FAILURE',
      `This server does not know ${name}. List it in the cluster's ${kind}.`,
    );
  }
}
