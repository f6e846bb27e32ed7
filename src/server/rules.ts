/** The game's predicates, and the nodes that views or references have singled out. */
import { PrefabDef } from '../assets/prefab.js';
import { checkFunction, checkKeys, isThenable } from '../checks.js';
import { badArgument, badDefinition, show } from '../errors.js';
import { ComponentDef } from '../schema/component.js';
import { type Condition, NamedCondition } from '../schema/condition.js';
import type { Peer, Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { EntityImpl, entityIn } from '../world/entity.js';
import { GONE, LINKED } from '../world/flags.js';
import { eachNode, nodeRootOf } from '../world/tree.js';

export interface PredicateOptions {
  /** Runs it only at stream-in, at a change of owner and on `server.invalidate`, and not each tick. */
  readonly manual?: boolean;
}

/** @internal */
export interface Rule {
  /** What it is called in errors and explanations. */
  readonly name: string;
  readonly predicate: (entity: EntityImpl, connection: Peer) => unknown;
  readonly manual: boolean;
  /** The entity that it was set on. Without one it judges the hierarchy's root. */
  readonly subject?: EntityImpl;
}

const NO_RULES: readonly Rule[] = [];

function entityRuleInCluster(): Error {
  const cause = 'In a cluster, server.visibility cannot take an entity: the other servers would show it to everyone';
  return badArgument(`${cause}. Set the rule on its prefab or one of its components.`);
}

function makeRule(name: string, predicate: unknown, options: PredicateOptions, place: string): Rule {
  checkFunction(predicate, place);
  checkKeys(options, ['manual'], place, 'BAD_ARGUMENT');
  const { manual = false } = options;
  if (typeof manual !== 'boolean') throw badArgument(`${place}: manual must be true or false, but is ${show(manual)}.`);
  return { name, predicate: predicate as Rule['predicate'], manual };
}

/** @internal The root of the node that an argument's entity is in. */
export function nodeIn(core: Core, given: unknown, place: string): EntityImpl {
  const entity = entityIn(core, given, place);
  const root = nodeRootOf(entity);
  if (root) return root;
  throw badArgument(
    `${place} got ${entity.name}, which is in no node and so is never sent. Add Replicated to its prefab.`,
  );
}

/** In entities. */
export const BIG_HIERARCHY = 256;

/** @internal */
export class Rules {
  private big: WeakSet<EntityImpl> | undefined = undefined;
  /** Set by a change whose effect on each view is not worth working out. */
  everyViewIsStale = false;
  private readonly conditions = new Map<string, Rule>();
  private readonly byKind = new Map<PrefabDef | ComponentDef, readonly Rule[]>();
  /** By the root of the node that they were set on, which they follow from one hierarchy to another. */
  private readonly byNode = new Map<EntityImpl, readonly Rule[]>();
  /** For each component that has had a rule, the entities that had it when they were despawned. */
  private readonly endedWith = new Map<ComponentDef, WeakSet<EntityImpl>>();
  /** How many `show`, `hide` and `pull` name each node. */
  private readonly marks = new Map<EntityImpl, number>();

  constructor(private readonly core: Core) {}

  define(condition: unknown, predicate: unknown, options: PredicateOptions): void {
    if (!(condition instanceof NamedCondition)) {
      throw badArgument(`server.condition needs what condition() returns, but got ${show(condition)}.`);
    }
    const rule = makeRule(`the condition ${condition.name}`, predicate, options, 'server.condition');
    this.core.checkUnlocked('A condition cannot be defined');
    const wasPolled = this.isPolled(condition);
    this.conditions.set(condition.name, rule);
    // Whether an entity is polled is decided when it is placed.
    if (wasPolled !== this.isPolled(condition)) this.replaceAll(({ entry }) => entry.guards.length > 0);
  }

  /** Throws if a rule has been set that other servers would not know of. */
  checkShared(): void {
    if (this.byNode.size > 0) throw entityRuleInCluster();
  }

  /** Throws if the protocol uses a condition that has no predicate. */
  checkConditions(): void {
    const { components, calls } = this.core.protocol;
    for (const { condition, label } of [...components.items.flatMap(({ fields }) => fields), ...calls.items]) {
      if (typeof condition === 'string' || this.conditions.has(condition.name)) continue;
      const fix = 'Give it one with server.condition(condition, predicate) before the first tick';
      throw badDefinition(`${label} uses the condition ${condition.name}, which has no predicate. ${fix}.`);
    }
  }

  /** Whether a condition must be asked again each tick. */
  isPolled(condition: Condition): boolean {
    return typeof condition !== 'string' && this.conditions.get(condition.name)?.manual !== true;
  }

  /** A predicate that throws, or that answers with a promise, hides. */
  passes({ name, predicate, subject }: Rule, entity: EntityImpl, connection: Peer): boolean {
    const judged = subject ?? entity;
    // One that is being despawned can still be read, and its callbacks may make calls.
    if (judged.life === GONE) return false;
    const answer = this.core.reporter.run(name, predicate, judged, connection);
    if (!isThenable(answer)) return Boolean(answer);
    this.core.reporter.failed(name, new Error('it returned a promise, but must answer at once'));
    return false;
  }

  /** Whether a condition lets this connection have an entity's field or call. */
  allows(condition: Condition, entity: EntityImpl, owner: Peer | undefined, connection: Peer): boolean {
    if (typeof condition === 'string')
      return condition === 'none' || (condition === 'ownerOnly') === (owner === connection);
    const rule = this.conditions.get(condition.name);
    return rule !== undefined && this.passes(rule, entity, connection);
  }

  addVisibility(given: unknown, predicate: unknown, options: PredicateOptions): Stop {
    const place = 'server.visibility';
    const ruleOf = ({ name }: { name: string }): Rule =>
      makeRule(`the visibility rule of ${name}`, predicate, options, place);
    this.core.checkUnlocked('A visibility rule cannot be added');
    if (given instanceof PrefabDef) {
      return this.keep(this.byKind, given, ruleOf(given), () => this.replaceAll(({ entry }) => entry.prefab === given));
    }
    if (given instanceof ComponentDef) {
      this.watchComponent(given);
      return this.keep(this.byKind, given, ruleOf(given), () => this.replaceAll((entity) => entity.holds(given)));
    }
    if (!(given instanceof EntityImpl)) {
      throw badArgument(`${place} needs a prefab, a component or an entity, but got ${show(given)}.`);
    }
    if (this.core.relay) throw entityRuleInCluster();
    const node = nodeIn(this.core, given, place);
    return this.keep(this.byNode, node, { ...ruleOf(given), subject: given }, () => this.replace(node));
  }

  private keep<K>(all: Map<K, readonly Rule[]>, key: K, rule: Rule, changed: () => void): Stop {
    all.set(key, [...(all.get(key) ?? []), rule]);
    changed();
    return () => {
      if (!all.get(key)?.includes(rule)) return;
      const rest = all.get(key)!.filter((other) => other !== rule);
      if (rest.length > 0) all.set(key, rest);
      else all.delete(key);
      changed();
    };
  }

  /** A component's rule applies while an entity has the component, which may come and go. */
  private watchComponent(component: ComponentDef): void {
    if (this.endedWith.has(component)) return;
    const ended = new WeakSet<EntityImpl>();
    this.endedWith.set(component, ended);
    const switched = (entity: EntityImpl): void => {
      if (!entity.isRoot || !this.byKind.has(component)) return;
      if (entity.alive) this.replace(entity);
      else ended.add(entity);
    };
    this.core.signals.add.add(switched, component);
    this.core.signals.remove.add(switched, component);
  }

  /** The rules that a hierarchy must pass: those of its root's kinds, and those set on any of its nodes. */
  of(root: EntityImpl): readonly Rule[] {
    if (this.byKind.size + this.byNode.size === 0) return NO_RULES;
    const rules: Rule[] = [];
    for (const [kind, own] of this.byKind) {
      const applies =
        kind instanceof PrefabDef
          ? kind === root.entry.prefab
          : root.alive
            ? root.holds(kind)
            : this.endedWith.get(kind)!.has(root);
      if (applies) rules.push(...own);
    }
    if (this.byNode.size > 0) eachNode(root, (node) => void rules.push(...(this.byNode.get(node) ?? NO_RULES)));
    return rules;
  }

  private replaceAll(isConcerned: (entity: EntityImpl) => boolean): void {
    for (const { entry, entities } of this.core.tables) {
      if (!entry?.root) continue;
      for (const entity of entities) {
        const node = entity?.alive && isConcerned(entity) && nodeRootOf(entity);
        if (node) this.replace(node);
      }
    }
  }

  /** Has the next tick choose the feed of a node's hierarchy anew. */
  private replace(root: EntityImpl): void {
    if (root.alive) root.table.touch(root.row, LINKED);
  }

  mark(root: EntityImpl, change: 1 | -1): void {
    const count = (this.marks.get(root) ?? 0) + change;
    if (count > 0) this.marks.set(root, count);
    else this.marks.delete(root);
    if (count === (change > 0 ? 1 : 0)) this.replace(root);
  }

  isMarked(root: EntityImpl): boolean {
    return this.marks.size > 0 && this.marks.has(root);
  }

  /** Whether a hierarchy needs a feed of its own. */
  setsApart(root: EntityImpl): boolean {
    return root.blueprint.options!.stayOnceSeen || this.big?.has(root) || this.singlesOut(root);
  }

  /** Call for a new hierarchy. A big one gets a feed of its own, so that it can be sent in parts (rule N6). */
  weigh(root: EntityImpl): void {
    let size = 0;
    eachNode(root, ({ entry }) => (size += entry.members.length) <= BIG_HIERARCHY);
    if (size > BIG_HIERARCHY) (this.big ??= new WeakSet()).add(root);
  }

  /** Whether a rule, a view or a reference names a node or any below it. */
  singlesOut(root: EntityImpl): boolean {
    let apart = this.of(root).length > 0;
    if (!apart && this.marks.size > 0) eachNode(root, (node) => !(apart ||= this.marks.has(node)));
    return apart;
  }

  forget(entity: EntityImpl): void {
    if (this.byNode.size > 0) this.byNode.delete(entity);
    if (this.marks.size > 0) this.marks.delete(entity);
  }
}
