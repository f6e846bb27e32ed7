/** The game's predicates, and the nodes that views or references have singled out. */
import { PrefabDef } from '../assets/prefab.js';
import { checkFunction, checkKeys } from '../checks.js';
import { badArgument, badDefinition, show } from '../errors.js';
import { ComponentDef } from '../schema/component.js';
import { type Condition, NamedCondition } from '../schema/condition.js';
import type { Peer, Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { EntityImpl, entityIn } from '../world/entity.js';
import { LINKED } from '../world/flags.js';
import { eachNode, hierarchyRootOf, nodeRootOf } from '../world/tree.js';

export interface PredicateOptions {
  /** Runs it only at stream-in, at a change of owner and on `server.invalidate`, and not each tick. */
  readonly manual?: boolean;
}

export interface Rule {
  /** What it is called in errors and explanations. */
  readonly name: string;
  readonly predicate: (entity: EntityImpl, connection: Peer) => unknown;
  readonly manual: boolean;
}

const NO_RULES: readonly Rule[] = [];

function makeRule(name: string, predicate: unknown, options: PredicateOptions, place: string): Rule {
  checkFunction(predicate, place);
  checkKeys(options, ['manual'], place, 'BAD_ARGUMENT');
  return { name, predicate: predicate as Rule['predicate'], manual: options.manual === true };
}

/** The root of the node that an argument's entity is in. */
export function nodeIn(core: Core, given: unknown, place: string): EntityImpl {
  const entity = entityIn(core, given, place);
  const root = nodeRootOf(entity);
  if (root) return root;
  throw badArgument(
    `${place} got ${entity.name}, which is in no node and so is never sent. Add Replicated to its prefab.`,
  );
}

export class Rules {
  /** Set by a change whose effect on each view is not worth working out. */
  everyViewIsStale = false;
  private readonly conditions = new Map<string, Rule>();
  private readonly bySubject = new Map<EntityImpl | PrefabDef | ComponentDef, readonly Rule[]>();
  /** How many `show`, `hide` and `pull` name each node. */
  private readonly marks = new Map<EntityImpl, number>();

  constructor(private readonly core: Core) {}

  define(condition: unknown, predicate: unknown, options: PredicateOptions): void {
    if (!(condition instanceof NamedCondition)) {
      throw badArgument(`server.condition needs what condition() returns, but got ${show(condition)}.`);
    }
    this.conditions.set(
      condition.name,
      makeRule(`the condition ${condition.name}`, predicate, options, 'server.condition'),
    );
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
  passes({ name, predicate }: Rule, entity: EntityImpl, connection: Peer): boolean {
    if (!entity.alive) return false;
    const answer = this.core.reporter.run(name, predicate, entity, connection);
    if (!(answer instanceof Promise)) return Boolean(answer);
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
    const isKind = given instanceof PrefabDef || given instanceof ComponentDef;
    const subject = isKind ? given : hierarchyRootOf(nodeIn(this.core, given, place));
    const rule = makeRule(`the visibility rule of ${subject.name}`, predicate, options, place);
    const update = (rules: readonly Rule[]): void => {
      if (rules.length > 0) this.bySubject.set(subject, rules);
      else this.bySubject.delete(subject);
      if (subject instanceof EntityImpl) return this.replace(subject);
      for (const { entry, entities } of this.core.tables) {
        const concerned = entry?.prefab === subject || entry?.prototypes.some(({ component }) => component === subject);
        if (concerned && entry?.options) for (const entity of entities) if (entity) this.replace(entity);
      }
    };
    this.core.checkUnlocked('A visibility rule cannot be added');
    update([...(this.bySubject.get(subject) ?? []), rule]);
    return () => update((this.bySubject.get(subject) ?? []).filter((other) => other !== rule));
  }

  /** The rules that a hierarchy's root must pass. */
  of(root: EntityImpl): readonly Rule[] {
    if (this.bySubject.size === 0) return NO_RULES;
    const subjects = [root, root.entry.prefab, ...root.table.stores.map(({ component }) => component)];
    return subjects.flatMap((subject) => (subject && this.bySubject.get(subject)) ?? []);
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
    let apart = root.blueprint.options!.stayOnceSeen || this.of(root).length > 0;
    if (!apart && this.marks.size > 0) eachNode(root, (node) => !(apart ||= this.marks.has(node)));
    return apart;
  }

  forget(entity: EntityImpl): void {
    if (this.bySubject.size > 0) this.bySubject.delete(entity);
    if (this.marks.size > 0) this.marks.delete(entity);
  }
}
