/** Prefabs: named trees of entities, checked and frozen where they are defined. */
import { checkChoice, checkName, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { MAX_DEPTH } from '../limits.js';
import { type AnyComponent, ComponentDef, PrototypeDef } from '../schema/component.js';
import { checkBoolean, checkOptions, type Options } from '../schema/field.js';
import type { AnyPrefab, Prefab } from '../schema/handles.js';
import { compareByIdentity } from '../schema/values/plain.js';
import { Asset } from '../schema/values/refs.js';
import { Entry, type Shape } from './entry.js';
import { type MotionDefinition, MOTION_KEYS, motionOptionsOf } from './motion-options.js';
import { checkPaths } from './paths.js';
import { type Report, sited, throwIt } from './site.js';

/** A component, or a prototype from `.with` or `.optional`. */
export type ComponentEntry = AnyComponent | { readonly component: AnyComponent; readonly isOptional: boolean };

interface Inheriting {
  /** In a variant: starts from the base's child of the same name, instead of replacing it. */
  readonly inherit?: boolean;
}

/** One entity of a prefab: its root, or a child. */
export interface EntityDefinition<
  List extends readonly ComponentEntry[] = readonly ComponentEntry[],
  Base = AnyPrefab,
> {
  /** Components, or their prototypes from `with` and `optional`. */
  readonly components?: List;
  /** Prefabs or definitions, by name. */
  readonly children?: Readonly<Record<string, AnyPrefab | (EntityDefinition & Inheriting)>>;
  /** Starts from another prefab. Values given here are laid over its values, and children replace its children by name. */
  readonly extends?: Base;
  /** Whether the entity has an id. Unless set, it has one if it roots a node or carries a replicated component. */
  readonly addressable?: boolean;
}

export interface PrefabDefinition<List extends readonly ComponentEntry[], Base>
  extends EntityDefinition<List, Base>, MotionDefinition {
  /** What happens to an instance when its owner leaves: `'despawn'` unless set; `'keep'` gives it to the server. */
  readonly onOwnerLeave?: 'despawn' | 'keep';
}

export type Present<E> = E extends AnyComponent ? E : E extends { component: infer C; isOptional: false } ? C : never;
export type Absent<E> = E extends { component: infer C; isOptional: true } ? C : never;
type Inherited<Base, K extends keyof AnyPrefab['~prefab']> = Base extends AnyPrefab ? Base['~prefab'][K] : never;

const ENTITY_KEYS = ['components', 'children', 'extends', 'addressable'];

/** @internal */
export class PrefabDef extends Asset {
  readonly assetKind = 'prefab';
  readonly shape: Shape;
  /** The prefab that it extends. */
  readonly base: PrefabDef | undefined;
  readonly onOwnerLeave: 'despawn' | 'keep' | undefined;
  /** Depth first; the root is the first. */
  readonly entries: readonly Entry[];

  constructor(
    readonly name: string,
    definition: Options,
    report: Report = throwIt,
  ) {
    super();
    const place = `The prefab ${name}`;
    checkOptions(definition, [...ENTITY_KEYS, ...MOTION_KEYS, 'onOwnerLeave'], place);
    const shape = shapeOf(definition, place, 1);
    this.base = shape.prefab;
    const motion = sited({ option: 'ownerWrites' }, () =>
      motionOptionsOf(definition, shape.motion, shape.prototypes, place),
    );
    this.shape = { ...shape, prefab: this, motion };
    const onOwnerLeave = definition.onOwnerLeave ?? this.base?.onOwnerLeave;
    this.onOwnerLeave =
      onOwnerLeave === undefined
        ? undefined
        : checkChoice(onOwnerLeave, ['despawn', 'keep'] as const, `${place}: onOwnerLeave`);
    const entries: Entry[] = [];
    new Entry(name, this.shape, undefined, entries);
    this.entries = entries;
    checkPaths(entries, entries[0].options !== undefined, report);
    compareByIdentity(this);
    Object.freeze(this);
  }
}

/** @internal */
export function checkChildName(name: string, place: string): void {
  checkName(name, place);
  if (name.includes('/')) throw badDefinition(`${place} is named ${show(name)}, but / separates paths. Rename it.`);
  if (name === '.' || name === '..')
    throw badDefinition(`${place} is named ${name}, which is a step in paths. Rename it.`);
}

function shapeOf(definition: Options, place: string, depth: number, inherited?: Shape): Shape {
  if (depth > MAX_DEPTH) throw badDefinition(`${place} nests deeper than ${MAX_DEPTH} levels. Flatten it.`);
  const { extends: parent, components = [], children = {} } = definition;
  if (parent !== undefined && !(parent instanceof PrefabDef)) {
    throw badDefinition(`${place} extends ${show(parent)}. Give it a prefab.`);
  }
  if (!isRecord(children)) throw badDefinition(`${place} has ${show(children)} for children. Write { name: entry }.`);
  const base = inherited ?? parent?.shape;
  const shapes = new Map(base?.children);
  for (const [name, child] of Object.entries(children)) {
    const at = `${place}/${name}`;
    checkChildName(name, `${place}: a child`);
    if (child === undefined) throw badDefinition(`${at} is undefined. Check its import, and define it first.`);
    if (child instanceof ComponentDef || child instanceof PrototypeDef) {
      throw badDefinition(`${at} is a component, not an entity. Write { components: [${child.name}] }.`);
    }
    if (child instanceof PrefabDef) shapes.set(name, child.shape);
    else shapes.set(name, childShape(child as Options, at, depth + 1, shapes.get(name)));
  }
  const own = prototypesOf(components, place).map((prototype) => prototype.at(depth - 1, place));
  return {
    prototypes: layOver(base?.prototypes ?? [], own, place),
    children: shapes,
    addressable: checkBoolean(definition.addressable, `${place}: addressable`) ?? base?.addressable,
    prefab: base?.prefab,
    motion: base?.motion,
  };
}

function childShape(child: Options, place: string, depth: number, below: Shape | undefined): Shape {
  checkOptions(child, [...ENTITY_KEYS, 'inherit'], place);
  if (!checkBoolean(child.inherit, `${place}: inherit`)) return shapeOf(child, place, depth);
  if (child.extends !== undefined) throw badDefinition(`${place} has both inherit and extends. Keep one.`);
  if (below) return shapeOf(child, place, depth, below);
  throw badDefinition(`${place} has inherit, but no base has a child of that name. Rename it, or drop that option.`);
}

/** @internal */
export function prototypesOf(components: unknown, place: string): PrototypeDef[] {
  if (!Array.isArray(components)) throw badDefinition(`${place} has ${show(components)} for components. Use an array.`);
  const names = new Set<string>();
  return Array.from(components, (given: unknown, index) => {
    const prototype = given instanceof ComponentDef ? given.defaults : given;
    if (!(prototype instanceof PrototypeDef)) {
      const fix = given === undefined ? 'Check its import, and define it first' : 'Make it with component()';
      throw badDefinition(`${place} has ${show(given)} as component number ${index + 1}. ${fix}.`);
    }
    if (names.has(prototype.name)) throw badDefinition(`${place} lists ${prototype.name} twice. Keep one.`);
    names.add(prototype.name);
    return prototype;
  });
}

function layOver(base: readonly PrototypeDef[], own: readonly PrototypeDef[], place: string): PrototypeDef[] {
  const merged = new Map(base.map((prototype) => [prototype.name, prototype]));
  for (const prototype of own) {
    const below = merged.get(prototype.name);
    if (below && below.component !== prototype.component) {
      throw badDefinition(`${place} has two different components named ${prototype.name}. Rename one.`);
    }
    merged.set(prototype.name, below ? prototype.over(below, place) : prototype);
  }
  return [...merged.values()];
}

/** Declares a frozen tree of entities, for `world.spawn`. With `Replicated` on its root, instances reach clients. */
export function prefab<
  const List extends readonly ComponentEntry[] = [],
  Base extends AnyPrefab | undefined = undefined,
>(
  name: string,
  definition: PrefabDefinition<List, Base>,
): Prefab<
  Extract<Present<List[number]> | Exclude<Inherited<Base, 'components'>, Absent<List[number]>>, AnyComponent>,
  Extract<Absent<List[number]> | Inherited<Base, 'optional'>, AnyComponent>
> {
  return new PrefabDef(checkName(name, 'A prefab'), definition as Options) as never;
}
