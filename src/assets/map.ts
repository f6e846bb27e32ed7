/** Maps: named, placed prefabs that both sides have, so that only differences from them travel (rule N9). */
import { checkName, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { MAX_ASSET_ENTITIES, MAX_DEPTH } from '../limits.js';
import { compose, type Pose } from '../math/vectors.js';
import { REPLICATED } from '../schema/builtins.js';
import { type AnyComponent, type ComponentPrototype, PrototypeDef, type PrototypeValues } from '../schema/component.js';
import { checkOptions, type Options } from '../schema/field.js';
import type { AnyPrefab } from '../schema/handles.js';
import { numbersOf } from '../schema/values/vector.js';
import { type Blueprint, checkNodeOptions, type Entry, type NodeOptions, nodeOptionsOf } from './entry.js';
import { MapLayout } from './layout.js';
import { AnyMap } from './map-kinds.js';
import { checkPaths } from './paths.js';
import { checkChildName, PrefabDef } from './prefab.js';
import { AssetError, type Report, sited, throwIt } from './site.js';

/** A frozen set of prefabs, placed under names. List it in the protocol, and place it with `world.load`. */
export interface GameMap {
  readonly name: string;
  readonly '~map': true;
}

type ComponentsOf<P> = P extends AnyPrefab ? Extract<P['~prefab']['components' | 'optional'], AnyComponent> : never;

/** Without `prefab`, it changes the child of that name in the prefab above. */
export interface PlacedChild {
  readonly prefab?: AnyPrefab;
  readonly with?: Readonly<Record<string, object>>;
  readonly children?: Readonly<Record<string, PlacedChild>>;
}

export interface Placed<P> {
  readonly prefab: P;
  /** Values or a prototype, by component name. Naming an optional component switches it on. */
  readonly with?: NoInfer<
    AnyPrefab extends P
      ? Readonly<Record<string, object>>
      : { readonly [C in ComponentsOf<P> as C['name']]?: PrototypeValues<C> | ComponentPrototype<C> }
  >;
  readonly children?: Readonly<Record<string, PlacedChild>>;
}

const KEYS = ['prefab', 'with', 'children'];
const SHAPING = ['recursive', 'parentFromEntity'];

/** @internal One entity of a map. */
export class Placement implements Blueprint {
  /** Its number among the entities of its top-level placement, depth first. */
  readonly offset: number;
  /** The number of its top-level placement, in the order of declaration. */
  readonly group: number;
  readonly path: string;
  readonly depth: number;
  readonly prototypes: readonly PrototypeDef[];
  /** The optional components that the map switches on. */
  readonly switchedOn: readonly string[];
  readonly options: NodeOptions | undefined;
  readonly loadtime: boolean;
  /** Where the map puts it in the world. */
  readonly pose: Pose | undefined;
  readonly children: readonly Placement[];

  /** @param all Collects the entities of the top-level placement. */
  constructor(
    readonly map: MapDef,
    readonly entry: Entry,
    readonly name: string,
    definition: Options,
    readonly parent: Placement | undefined,
    all: Placement[],
  ) {
    this.offset = all.push(this) - 1;
    this.group = map.groups.length;
    if (map.size + this.offset >= MAX_ASSET_ENTITIES) {
      throw badDefinition(`The map ${map.name} has more than ${MAX_ASSET_ENTITIES} entities. Split it.`);
    }
    this.path = parent ? `${parent.path}/${name}` : name;
    this.depth = parent ? parent.depth + 1 : 1;
    const place = `The map ${map.name}, at ${this.path}`;
    const refusal = (fault: string): AssetError => new AssetError(`${place}, ${fault}.`, { path: this.path });
    if (this.depth > MAX_DEPTH) throw refusal(`nests deeper than ${MAX_DEPTH} levels. Flatten it`);
    if (entry.options && parent && !parent.entry.options) {
      const fix = `Add Replicated to ${parent.entry.path}, or place the node under an entity that has one`;
      throw refusal(`has a node whose parent entity does not root a node. ${fix}`);
    }
    this.prototypes = definition.with === undefined ? entry.prototypes : override(this, definition.with, place);
    // A prototype that the map names is no longer the prefab's.
    this.switchedOn = this.prototypes
      .filter((prototype, i) => prototype.isOptional && prototype !== entry.prototypes[i])
      .map(({ name }) => name);
    this.options = nodeOptionsOf(this.prototypes);
    checkNodeOptions(this.options, (problem) => {
      throw refusal(problem);
    });
    this.loadtime = (parent?.loadtime ?? true) && this.options?.stateOverride !== 'runtime';
    this.pose = this.findPose();
    this.children = this.placeChildren(definition.children ?? {}, place, all);
  }

  private findPose(): Pose | undefined {
    const { transform } = this.entry;
    const values = this.prototypes.find(({ component }) => component === transform)?.values;
    if (!values) return this.parent?.pose;
    const own = ([] as number[]).concat(...values.map(numbersOf));
    let above = this.parent;
    while (above && above.entry.transform !== transform) above = above.parent;
    return above ? compose(above.pose!, own) : own;
  }

  private placeChildren(children: unknown, place: string, all: Placement[]): Placement[] {
    if (!isRecord(children))
      throw badDefinition(`${place}, has ${show(children)} for children. Write { name: entry }.`);
    const own = this.entry.children.map((entry) => {
      const given = Object.hasOwn(children, entry.name) ? children[entry.name] : {};
      checkPlacement(given, `${place}/${entry.name},`);
      if ((given as Options).prefab !== undefined) {
        throw badDefinition(`${place}, already has a child ${entry.name} from its prefab. Rename the placed one.`);
      }
      return new Placement(this.map, entry, entry.name, given as Options, this, all);
    });
    const taken = new Set(own.map(({ name }) => name));
    const added = Object.entries(children).filter(([name]) => !taken.has(name));
    return [...own, ...added.map(([name, given]) => placePrefab(this.map, name, given, this, all))];
  }
}

function override({ entry, path, depth }: Placement, values: unknown, place: string): PrototypeDef[] {
  if (!isRecord(values)) throw badDefinition(`${place}, has ${show(values)} for with. Write { Component: { field } }.`);
  const prototypes = [...entry.prototypes];
  for (const [name, given] of Object.entries(values)) {
    const index = prototypes.findIndex((prototype) => prototype.name === name);
    if (index < 0) {
      const known = prototypes.map((prototype) => prototype.name).join(', ');
      throw badDefinition(`${place}, sets ${show(name)}, which ${entry.path} lacks. It has ${known}.`);
    }
    if (given === undefined) continue;
    prototypes[index] = sited({ path, component: name }, () => change(prototypes[index], given, place, depth));
  }
  return prototypes;
}

function change(base: PrototypeDef, given: unknown, place: string, depth: number): PrototypeDef {
  const next = given instanceof PrototypeDef ? replace(base, given, place, depth) : base.change(given, place, depth);
  const shaping = base.component === REPLICATED && SHAPING.find((key) => next.data[key] !== base.data[key]);
  if (shaping) throw badDefinition(`${place}, changes ${shaping}, which shapes the nodes. Set it in the prefab.`);
  return next;
}

function replace(base: PrototypeDef, given: PrototypeDef, place: string, depth: number): PrototypeDef {
  if (given.component !== base.component) {
    throw badDefinition(`${place}, gives ${base.name} a prototype of ${given.name}. Give it one of its own.`);
  }
  if (given.isOptional) throw badDefinition(`${place}, makes ${base.name} optional. Only its prefab can.`);
  const next = given.at(depth, place).over(base, place);
  return base.isOptional ? next.optional() : next;
}

function checkPlacement(given: unknown, place: string): void {
  if (given instanceof PrefabDef) throw badDefinition(`${place} has a bare prefab. Write { prefab: ${given.name} }.`);
  checkOptions(given, KEYS, place);
}

function placePrefab(
  map: MapDef,
  name: string,
  given: unknown,
  parent: Placement | undefined,
  all: Placement[],
): Placement {
  checkChildName(name, `The map ${map.name}: an entity`);
  const place = `The map ${map.name}, at ${parent ? `${parent.path}/` : ''}${name},`;
  checkPlacement(given, place);
  const { prefab } = given as Options;
  if (prefab === undefined && parent?.entry.children.length) {
    const known = parent.entry.children.map((child) => child.name).join(', ');
    throw badDefinition(`${place} has no prefab. Give it one, or name a child that is there: ${known}.`);
  }
  if (!(prefab instanceof PrefabDef)) throw badDefinition(`${place} has ${show(prefab)} for its prefab. Give it one.`);
  return new Placement(map, prefab.entries[0], name, given as Options, parent, all);
}

/** @internal */
export class MapDef extends AnyMap {
  /** For each top-level placement, in the order of declaration: its entities, itself first. */
  readonly groups: (readonly Placement[])[] = [];
  readonly roots: Placement[] = [];
  /** The count of all its entities. */
  readonly size: number = 0;

  constructor(
    readonly name: string,
    definition: Options,
    report: Report = throwIt,
  ) {
    super();
    checkOptions(definition, ['entities'], `The map ${name}`);
    const { entities } = definition;
    if (!isRecord(entities)) {
      throw badDefinition(`The map ${name} has ${show(entities)} for entities. Write { name: { prefab } }.`);
    }
    for (const key of Object.keys(entities)) {
      const all: Placement[] = [];
      try {
        this.roots.push(sited({ path: key }, () => placePrefab(this, key, entities[key], undefined, all)));
        this.groups.push(all);
        this.size += all.length;
      } catch (error) {
        if (!(error instanceof AssetError)) throw error;
        report(error);
      }
    }
    for (const group of this.groups) checkPaths(group, true, report);
    Object.freeze(this.groups);
    Object.freeze(this);
  }

  layOut(index: number, cell: number | undefined): MapLayout {
    return new MapLayout(this, index, cell);
  }
}

/** Declares a map: prefabs placed under names. Both sides have it, so only differences from it are sent. */
export function map<Entities extends Record<string, AnyPrefab>>(
  name: string,
  definition: { readonly entities: { readonly [K in keyof Entities]: Placed<Entities[K]> } },
): GameMap {
  return new MapDef(checkName(name, 'A map'), definition) as never;
}
