/** Reads entities into plain data. A map's are given as differences from the map, and all others whole unless `onlyChanges`. */
import type { Blueprint, Entry } from '../../assets/entry.js';
import type { Placement } from '../../assets/map.js';
import { badDefinition } from '../../errors.js';
import { defOf, MapEntityLink, REPLICATED } from '../../schema/builtins.js';
import { PrototypeDef } from '../../schema/component.js';
import type { Asset } from '../../schema/values/refs.js';
import type { RefRule } from '../../schema/values/type.js';
import type { Column } from '../../world/column.js';
import type { Core } from '../../world/core.js';
import type { EntityImpl } from '../../world/entity.js';
import { ABSENT, BUILDING } from '../../world/flags.js';
import { startsOn } from '../../world/materialize.js';
import { NumberColumn } from '../../world/number-column.js';
import type { SavedEntity } from '../../world/saving.js';
import { startValues } from '../../world/start-values.js';
import type { Store } from '../../world/store.js';
import { setOwn } from './encoding.js';
import { pathOf, prefabOf, type PrototypeNames } from './names.js';
import { type Naming, persists, toPlain } from './values.js';

/** A hook runs again at a restore, so what it may write cannot be left to the map. */
function hasHooks({ entry }: EntityImpl): boolean {
  return entry.prototypes.some(({ component }) => component.hooks.materialize);
}

/** The map fills it, and goes on doing so when an entity is renamed. */
export function isMapLink({ extra }: EntityImpl, { component, table }: Store): boolean {
  return extra?.placement !== undefined && table.entry !== undefined && component === defOf(MapEntityLink);
}

export class Capture implements Naming {
  private readonly keys = new Set<number>();
  private readonly saved: SavedEntity[] = [];
  private holder: Blueprint | undefined = undefined;

  /**
   * @param withMaps False saves a map's entities as instances of their prefabs, which any world can take.
   * @param onlyChanges True saves spawned entities as differences too, so that they follow an edit of their prefab.
   */
  constructor(
    private readonly core: Core,
    private readonly names: () => PrototypeNames,
    private readonly withMaps: boolean,
    private readonly onlyChanges = false,
  ) {}

  leads(id: number, { target }: RefRule): boolean {
    const entity = this.core.index.get(id);
    return entity !== undefined && (entity.alive || this.keys.has(id)) && (!!target || entity.entry.addressable);
  }

  nameOf(asset: Asset): string {
    return asset instanceof PrototypeDef ? this.names().nameOf(asset, this.holder!) : asset.name;
  }

  run(entities: readonly EntityImpl[]): SavedEntity[] {
    checkNames(entities);
    for (const { key } of entities) this.keys.add(key);
    for (const entity of entities) this.add(entity);
    for (const { layout, base } of this.withMaps ? this.core.loads : []) {
      for (const first of layout.starts) this.noteIfRemoved(layout.placements[first], base + first);
    }
    return this.saved;
  }

  private head(blueprint: Blueprint, id: number): SavedEntity {
    const { entry } = blueprint;
    if (this.withMaps && blueprint !== entry) {
      const { map, path } = blueprint as Placement;
      return { id, map: map.name, path, instance: this.core.loadOf(id)!.base, components: {} };
    }
    const head: SavedEntity = { id, prefab: prefabOf(entry).name, path: pathOf(entry), components: {} };
    let top = blueprint as Entry | Placement;
    while (top.entry.parent) top = top.parent!;
    if (top !== blueprint) head.instance = id - blueprint.offset + top.offset;
    return head;
  }

  /** Without this note it would pass for something that the prefab or map has gained since. */
  private noteIfRemoved(blueprint: Blueprint, id: number): void {
    if (!this.keys.has(id)) this.saved.push({ ...this.head(blueprint, id), removed: true });
  }

  private add(entity: EntityImpl): void {
    const { key, extra } = entity;
    const blueprint = (this.holder = entity.blueprint as Entry | Placement);
    const saved = this.head(blueprint, key);
    this.saved.push(saved);
    const keyOf = ({ offset }: Blueprint): number => key - blueprint.offset + offset;
    const isBound = ({ entry }: Blueprint): boolean => this.withMaps || entry.parent !== undefined;
    const usualParent = blueprint.parent && isBound(blueprint) ? keyOf(blueprint.parent) : null;
    const parent = extra?.parent && this.keys.has(extra.parent.key) ? extra.parent.key : null;
    if (parent !== usualParent) saved.parent = parent;
    if (extra) this.addNode(entity, saved);
    this.addComponents(entity, saved.components);
    for (const child of blueprint.children) if (isBound(child)) this.noteIfRemoved(child, keyOf(child));
  }

  private addNode({ extra, entry }: EntityImpl, saved: SavedEntity): void {
    const { owner, released, placement } = extra!;
    let { container, audiences } = extra!;
    if (!this.withMaps && placement?.options && placement.options !== entry.options) {
      container ??= placement.options.container ?? undefined;
      audiences ??= placement.options.audiences;
    }
    if (owner) saved.owner = owner.id;
    if (container !== undefined) saved.container = container;
    if (audiences) saved.audiences = [...audiences];
    if (released) saved.released = true;
  }

  private addComponents(entity: EntityImpl, all: SavedEntity['components']): void {
    const { table, row, extra, blueprint } = entity;
    const isMapped = this.withMaps && extra?.placement !== undefined;
    const isRelative = isMapped || this.onlyChanges;
    const isSparse = isRelative && !hasHooks(entity);
    for (const store of table.stores) {
      const { component } = store;
      if (component === REPLICATED) continue;
      const isOn = store.present[row] !== ABSENT || (entity.life === BUILDING && startsOn(entity, store));
      const isUsual = isRelative && isOn === startsOn(entity, store);
      if (!isOn) {
        if (!isUsual) setOwn(all, component.name, null);
        continue;
      }
      const base = isSparse ? startValues(entity, blueprint.prototypes[store.index]) : undefined;
      const values = isMapped && isMapLink(entity, store) ? {} : this.valuesOf(store, row, base);
      if (!isUsual || Object.keys(values).length > 0) setOwn(all, component.name, values);
    }
    extra?.loose?.forEach(({ store, row }, { name }) => setOwn(all, name, this.valuesOf(store, row, undefined)));
  }

  private valuesOf({ columns }: Store, row: number, base: readonly unknown[] | undefined): Record<string, unknown> {
    const values: Record<string, unknown> = {};
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      if (persists(column.field!) && !(base && column.equals(row, base[i]))) {
        values[column.field!.name] = this.valueOf(column, row);
      }
    }
    return values;
  }

  private valueOf(column: Column, row: number): unknown {
    if (!(column instanceof NumberColumn)) return toPlain(column.type, column.raw(row), this);
    // A write through `world.columns` passes no check, and must not make a save that cannot be restored.
    const { axes } = column;
    if (!axes) return column.repaired(column.at(row, 0));
    const vector: Record<string, number> = {};
    for (let axis = 0; axis < axes.length; axis++) vector[axes[axis]] = column.repaired(column.at(row, axis));
    return vector;
  }
}

/** The protocol has checked its own names, but not those of what only the server uses. */
function checkNames(entities: readonly EntityImpl[]): void {
  const { protocol } = entities[0]?.table.core ?? {};
  const prefabs = new Map<string, object>(protocol?.catalogs.prefab.items.map((prefab) => [prefab.name, prefab]));
  const components = new Map<string, object>();
  const check = (known: Map<string, object>, definition: { name: string }, kind: string): void => {
    const { name } = definition;
    if ((known.get(name) ?? definition) === definition) return void known.set(name, definition);
    throw badDefinition(
      `The world has two different ${kind} named ${name}, and a save knows them by name. Rename one.`,
    );
  };
  for (const { entry } of new Set(entities.map(({ table }) => table))) {
    check(prefabs, prefabOf(entry!), 'prefabs');
    for (const { component } of entry!.prototypes) check(components, component, 'components');
  }
  for (const { extra } of entities) extra?.loose?.forEach((_, component) => check(components, component, 'components'));
}
