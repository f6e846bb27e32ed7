/** A prefab, compiled: one entry for each of its entities, each knowing its node and its items (rules N1 to N3, N8). */
import { MAX_DEPTH, MAX_GUARDS, MAX_PREFAB_ENTITIES } from '../limits.js';
import { compareMaterialization, REPLICATED, TRANSFORMS } from '../schema/builtins.js';
import type { ComponentDef, FieldDef, PrototypeDef } from '../schema/component.js';
import { type Condition, conditionText } from '../schema/condition.js';
import type { MotionOptions } from './motion-options.js';
import type { PrefabDef } from './prefab.js';
import { AssetError } from './site.js';

/** An entity as its author wrote it, with `extends` resolved. */
export interface Shape {
  readonly prototypes: readonly PrototypeDef[];
  readonly children: ReadonlyMap<string, Shape>;
  readonly addressable: boolean | undefined;
  /** Set where the entity is the root of a prefab. */
  readonly prefab: PrefabDef | undefined;
  readonly motion: MotionOptions | undefined;
}

/** The prototype data of `Replicated`. */
export interface NodeOptions {
  readonly recursive: boolean;
  readonly parentFromEntity: boolean;
  readonly stateOverride: 'none' | 'runtime';
  readonly always: boolean;
  readonly stayOnceSeen: boolean;
  readonly container: string | null;
  readonly audiences: readonly string[];
}

/** A condition and a group that together decide who gets some of an entity's fields. */
export interface Guard {
  readonly condition: Condition;
  readonly group: number;
}

/** How to make one entity and those below it: an entry of a prefab, or a placement in a map. */
export interface Blueprint {
  readonly entry: Entry;
  readonly name: string;
  readonly path: string;
  readonly parent: Blueprint | undefined;
  /** For a placement: its map, with the placements at its top. */
  readonly map?: { readonly name: string; readonly roots: readonly Blueprint[] };
  /** Its number among the entities of its prefab or top-level placement. Ids are handed out by it. */
  readonly offset: number;
  readonly children: readonly Blueprint[];
  /** In the order of `entry.prototypes`. */
  readonly prototypes: readonly PrototypeDef[];
  /** Set where it roots a node. */
  readonly options: NodeOptions | undefined;
}

export function nodeOptionsOf(prototypes: readonly PrototypeDef[]): NodeOptions | undefined {
  return prototypes.find(({ component }) => component === REPLICATED)?.data as NodeOptions | undefined;
}

/** Checks the names in a node's options. */
export function checkNodeOptions(options: NodeOptions | undefined, fail: (problem: string) => never): void {
  if (options?.container === '' || options?.audiences.includes('')) fail('has an empty container or audience. Name it');
  if (options?.container?.startsWith('cell:')) {
    fail(`names the container ${options.container}, but a node's cell follows from its position. Remove that option`);
  }
}

/** Whether a component of a node is one of its items. An optional one always is, since its presence is sent. */
export function isItem({ component, isOptional }: PrototypeDef): boolean {
  return component.replicated || (isOptional && !component.neverReplicated);
}

export class Entry implements Blueprint {
  readonly entry: Entry = this;
  readonly offset: number;
  readonly path: string;
  readonly depth: number;
  readonly prefab: PrefabDef | undefined;
  readonly motion: MotionOptions | undefined;
  /** In the order of materialization. */
  readonly prototypes: readonly PrototypeDef[];
  /** In the order of declaration, without `Replicated`. */
  readonly itemComponents: readonly ComponentDef[];
  readonly options: NodeOptions | undefined;
  /** The entry that roots its node. */
  readonly root: Entry | undefined;
  /** Whether the entity itself is an item, and so has an id. */
  readonly addressable: boolean;
  /** Whether it has a place on the wire: it is an item or carries one. */
  readonly onWire: boolean;
  /** For a node's root: the entries of the node that are on the wire, itself first. */
  readonly members: Entry[] = [];
  /** Whether it or anything below it is on the wire for the node above it. */
  readonly pinned: boolean;
  readonly transform: ComponentDef | undefined;
  readonly guards: Guard[] = [];
  readonly children: readonly Entry[];

  /** @param all Collects every entry of the prefab, depth first. */
  constructor(
    readonly name: string,
    shape: Shape,
    readonly parent: Entry | undefined,
    all: Entry[],
  ) {
    this.offset = all.push(this) - 1;
    this.path = parent ? `${parent.path}/${name}` : name;
    this.depth = parent ? parent.depth + 1 : 1;
    this.prefab = shape.prefab;
    this.motion = shape.motion;
    this.options = nodeOptionsOf(shape.prototypes);
    this.checkPlace(all[0]);
    const inherited = parent?.root?.options?.recursive ? parent.root : undefined;
    const root = (this.root = this.options ? this : inherited);
    this.prototypes = [...shape.prototypes].sort((a, b) => compareMaterialization(a.component, b.component));
    const items = root ? shape.prototypes.filter(isItem) : [];
    this.itemComponents = items.map(({ component }) => component).filter((component) => component !== REPLICATED);
    this.addressable = root !== undefined && (shape.addressable ?? items.length > 0);
    this.onWire = this.addressable || items.length > 0;
    if (this.onWire) root?.members.push(this);
    this.transform = this.findTransform();
    // Guards are numbered on the wire, which must not depend on the order of listing.
    for (const { component } of this.prototypes) {
      if (this.itemComponents.includes(component)) for (const field of component.fields) this.addGuard(field);
    }
    this.children = [...shape.children].map(([childName, child]) => new Entry(childName, child, this, all));
    this.pinned = !this.options && (this.onWire || this.children.some((child) => child.pinned));
  }

  private fail(problem: string): never {
    const place = this.parent ? `${this.top().name}, at ${this.path},` : this.name;
    throw new AssetError(`The prefab ${place} ${problem}.`, { path: this.path });
  }

  private top(): Entry {
    return this.parent?.top() ?? this;
  }

  private checkPlace(top: Entry): void {
    const { parent } = this;
    if (this.depth > MAX_DEPTH) this.fail(`nests entities deeper than ${MAX_DEPTH} levels. Flatten it`);
    if (this.offset >= MAX_PREFAB_ENTITIES) this.fail(`has more than ${MAX_PREFAB_ENTITIES} entities. Use a map`);
    checkNodeOptions(this.options, (problem) => this.fail(problem));
    if (!this.options || !parent) return;
    if (!top.options) {
      const fix = 'Move it to the root, or add one there as well (needed if the inner entity is to change parent)';
      this.fail(`has Replicated below a root that has none. ${fix}`);
    }
    if (!parent.options) {
      const fix = `Add Replicated to ${parent.path}, or make the node a direct child of an entity that has one`;
      this.fail(`has a node whose parent entity does not root a node. ${fix}`);
    }
  }

  private findTransform(): ComponentDef | undefined {
    const found = this.prototypes.filter(({ component }) => TRANSFORMS.includes(component));
    if (found.length > 1) this.fail('has both Transform2D and Transform3D. Keep one');
    const fixed = this.prototypes.find(({ component, isOptional }) => {
      return isOptional && (component === REPLICATED || TRANSFORMS.includes(component));
    });
    if (fixed) this.fail(`makes ${fixed.name} optional, but streaming depends on it. Remove .optional()`);
    return found[0]?.component;
  }

  private addGuard(field: FieldDef): void {
    if (!field.replicated || (field.condition === 'none' && field.group === 0) || this.guardOf(field) >= 0) return;
    if (this.guards.push({ condition: field.condition, group: field.group }) <= MAX_GUARDS) return;
    this.fail(`uses more than ${MAX_GUARDS} pairs of condition and group. Move some components to a child`);
  }

  /** The number of the guard on a field, or -1 if everyone who holds the entity gets it. */
  guardOf({ condition, group }: FieldDef): number {
    const text = conditionText(condition);
    return this.guards.findIndex((guard) => guard.group === group && conditionText(guard.condition) === text);
  }
}
