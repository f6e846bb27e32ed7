/** Finds each saved entity its place in today's prefabs and maps, and checks that they still make a lawful tree. */
import type { Entry } from '../../assets/entry.js';
import { MapLayout } from '../../assets/layout.js';
import type { Placement } from '../../assets/map.js';
import type { PrefabDef } from '../../assets/prefab.js';
import { MAX_DEPTH } from '../../limits.js';
import type { ComponentDef } from '../../schema/component.js';
import type { Raw } from '../../schema/values/type.js';
import type { EntityImpl } from '../../world/entity.js';
import type { SaveData, SavedEntity } from '../../world/saving.js';
import { type Definitions, pathOf } from './names.js';
import type { Problems } from './problems.js';

type Source = PrefabDef | MapLayout;

/** One spawn or load. Its entities have neighbouring ids, in the order of its blueprints. */
export interface Instance {
  readonly source: Source;
  readonly blueprints: readonly (Entry | Placement)[];
  /** By place among the blueprints; null for one that was despawned. */
  readonly members: (Planned | null | undefined)[];
  /** Its first id in the save, or 0 for one that the save lacks. */
  readonly savedBase: number;
  /** Its first id in the world, or 0 until that is chosen. */
  base: number;
}

/** One component of a planned entity. */
export interface Part {
  readonly component: ComponentDef;
  /** By field, and undefined for one that the save lacks; null if the component is off. */
  readonly raws: readonly Raw[] | null;
}

export interface Planned {
  readonly instance: Instance;
  readonly index: number;
  readonly blueprint: Entry | Placement;
  /** Undefined for one that its prefab or map has gained. */
  readonly saved: SavedEntity | undefined;
  parent: Planned | undefined;
  depth: number;
  released: boolean;
  /** The components that the save names. */
  parts: readonly Part[];
  entity: EntityImpl | undefined;
}

export function keyOf({ instance, index }: Planned): number {
  return instance.base + index;
}

export function labelOf({ instance: { source }, blueprint }: Planned): string {
  return source instanceof MapLayout ? `${blueprint.path} in the map ${source.map.name}` : blueprint.path;
}

const NO_PARTS: readonly Part[] = [];

/** Whether the save has nothing to say of a map's entity but that it was there. */
function isUntouched(saved: SavedEntity): boolean {
  const { map, parent, container, audiences, released, components } = saved;
  const isInPlace = parent === undefined && container === undefined && audiences === undefined && !released;
  return map !== undefined && isInPlace && Object.keys(components).length === 0;
}

export class Plan {
  readonly instances: Instance[] = [];
  /** Parents first, once it is complete. */
  readonly entities: Planned[] = [];
  readonly byId = new Map<number, Planned>();
  /** Untouched entities that their map no longer has. They go with it, unless something refers to them. */
  readonly unmapped = new Map<number, SavedEntity>();
  private readonly bySource = new Map<Source, { places: Map<string, number>; instances: Map<number, Instance> }>();
  /** Those whose problem is known, so that their children's need not be listed too. */
  private readonly homeless = new Set<number>();

  /** @param singletons Those that the world must have, whether the save does or not. */
  constructor(
    save: SaveData,
    private readonly definitions: Definitions,
    singletons: readonly PrefabDef[],
    private readonly problems: Problems,
  ) {
    for (const saved of save.entities) this.place(saved);
    for (const prefab of singletons) {
      if (!this.bySource.has(prefab)) this.add(this.instanceOf(prefab, 0), 0, undefined);
    }
    for (const instance of this.instances) this.complete(instance);
    for (const planned of this.entities) this.findParent(planned);
    for (const planned of this.entities) this.check(planned);
    this.entities.sort((a, b) => a.depth - b.depth);
  }

  private instanceOf(source: Source, savedBase: number): Instance {
    const blueprints = source instanceof MapLayout ? source.placements : source.entries;
    let known = this.bySource.get(source);
    if (!known) {
      const places = new Map(blueprints.map((blueprint, index) => [pathOf(blueprint), index]));
      this.bySource.set(source, (known = { places, instances: new Map() }));
    }
    let instance = known.instances.get(savedBase);
    if (!instance) {
      instance = { source, blueprints, members: [], savedBase, base: 0 };
      known.instances.set(savedBase, instance);
      this.instances.push(instance);
    }
    return instance;
  }

  private refuse({ id }: SavedEntity, problem: string): void {
    this.homeless.add(id);
    this.problems.add(problem, id);
  }

  private place(saved: SavedEntity): void {
    const { id, prefab, map, path, removed } = saved;
    const source = map === undefined ? this.definitions.prefabs.get(prefab!) : this.definitions.maps.get(map);
    const name = map === undefined ? `The prefab ${prefab}` : `The map ${map}`;
    if (!source) {
      const fix = map === undefined ? "the protocol's prefabs, or restore's if it is no node" : "the protocol's maps";
      if (!removed)
        this.refuse(saved, `${name} is unknown. List it in ${fix}; or in migrate, rename it or drop its entities`);
      return;
    }
    const instance = this.instanceOf(source, saved.instance ?? id);
    const index = this.bySource.get(source)!.places.get(path);
    if (index === undefined) {
      if (removed) return;
      if (isUntouched(saved)) return void this.unmapped.set(id, saved);
      return this.refuse(saved, `${name} has no entity at "${path}". In migrate, change its path or drop it`);
    }
    if (instance.members[index] !== undefined || this.byId.has(id)) {
      return this.refuse(saved, `${name} has an id or a path twice in one instance. In migrate, drop one of them`);
    }
    if (removed) instance.members[index] = null;
    else this.byId.set(id, this.add(instance, index, saved));
  }

  private add(instance: Instance, index: number, saved: SavedEntity | undefined): Planned {
    const blueprint = instance.blueprints[index];
    const released = saved?.released ?? false;
    const planned = {
      instance,
      index,
      blueprint,
      saved,
      parent: undefined,
      depth: 0,
      released,
      parts: NO_PARTS,
      entity: undefined,
    };
    this.entities.push(planned);
    return (instance.members[index] = planned);
  }

  private usualParentOf({ blueprints, members }: Instance, index: number): Planned | undefined {
    const { parent, offset } = blueprints[index];
    return (parent && members[index - offset + parent.offset]) ?? undefined;
  }

  /** Adds what the prefab or map has gained, and what a node cannot be without. */
  private complete(instance: Instance): void {
    const { blueprints, members, source } = instance;
    for (let index = 0; index < blueprints.length; index++) {
      if (members[index]) continue;
      const { parent, entry } = blueprints[index];
      const above = this.usualParentOf(instance, index);
      if (parent ? !above : !(source instanceof MapLayout)) continue;
      if (members[index] === null && !(entry.pinned && !above!.released)) continue;
      this.add(instance, index, undefined).released = above?.released ?? false;
    }
  }

  private findParent(planned: Planned): void {
    const { saved, instance, index, blueprint } = planned;
    const id = saved?.parent;
    if (id === null || (id === undefined && !blueprint.parent)) return;
    planned.parent = id === undefined ? this.usualParentOf(instance, index) : this.byId.get(id);
    if (planned.parent || this.homeless.has(id ?? 0)) return;
    const fix = 'In migrate, set its parent to another id or null, or drop it';
    this.problems.add(`${labelOf(planned)} has a parent that is no longer there. ${fix}`, saved!.id);
  }

  private check(planned: Planned): void {
    const { blueprint, parent, released, saved, instance, index } = planned;
    const fail = (problem: string): void => this.problems.add(`${labelOf(planned)} ${problem}`, saved?.id);
    for (let at: Planned | undefined = planned; at && planned.depth <= MAX_DEPTH; at = at.parent) planned.depth++;
    if (planned.depth > MAX_DEPTH)
      fail(`is in a cycle, or deeper than ${MAX_DEPTH} levels. In migrate, change its parent`);
    if (blueprint.options && !released && parent && (!parent.blueprint.options || parent.released)) {
      fail(`is a node, but its parent ${labelOf(parent)} roots none. In migrate, change its parent`);
    }
    if (blueprint.entry.pinned) {
      const above = this.usualParentOf(instance, index);
      const isFixed = above !== undefined && !above.released;
      if (released ? isFixed : !isFixed || parent !== above) {
        fail(
          'holds items of the node above it, but was saved apart from it. In migrate, delete its parent and released',
        );
      }
    }
    if (!blueprint.options && (saved?.container !== undefined || saved?.audiences)) {
      fail('has a container or audiences, but roots no node. In migrate, delete them');
    }
  }
}
