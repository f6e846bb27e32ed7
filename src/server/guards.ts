/** Decides which guarded fields each view gets, and remembers what it got (rules C1 and C2). */
import type { Guard } from '../assets/entry.js';
import { BitSink } from '../bits/sink.js';
import type { Peer } from '../schema/handles.js';
import { encodeGuardedChanges, type GuardedChanges, writeGuarded } from '../wire/guarded.js';
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { GUARDED } from '../world/flags.js';
import { readGround } from '../world/transforms.js';
import { nodeRootOf } from '../world/tree.js';
import type { ConnectionImpl } from './connection.js';
import type { ServerFeed } from './feed.js';
import type { Rules } from './rules.js';
import type { ViewImpl } from './view.js';

/** A group that is on stays on this much farther out, so that it does not flicker at its radius. */
const GROUP_MARGIN = 1.1;

/** What the manual conditions of one entity said of one view, with a bit for each guard. */
interface Answers {
  readonly owner: Peer | undefined;
  asked: number;
  granted: number;
}

export class Guards {
  /** For each entity, the views that get any of its guarded fields, with a bit for each guard. */
  private readonly seers = new Map<EntityImpl, Map<ViewImpl, number>>();
  /** Kept until the entity streams out, changes owner or is invalidated. */
  private readonly answers = new Map<EntityImpl, Map<ViewImpl, Answers>>();
  /** Entities with a condition that runs each tick, and those to look at once. */
  private readonly polled = new Set<EntityImpl>();
  private readonly stale = new Set<EntityImpl>();
  private readonly changes = new Map<EntityImpl, GuardedChanges>();
  private readonly sink = new BitSink();
  private readonly ground = new Float64Array(2);

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly rules: Rules,
    private readonly spectators: readonly ConnectionImpl[],
  ) {}

  /** The entity's feed or owner changed. */
  moved(entity: EntityImpl, from: ServerFeed | undefined, to: ServerFeed | undefined): void {
    const { guards } = entity.entry;
    if (guards.length === 0) return;
    from?.guarded?.delete(entity);
    if (to) (to.guarded ??= new Set()).add(entity);
    if (to && guards.some(({ condition }) => this.rules.isPolled(condition))) this.polled.add(entity);
    else this.polled.delete(entity);
    this.stale.add(entity);
  }

  invalidate(entity: EntityImpl): void {
    this.answers.delete(entity);
    this.moved(entity, undefined, this.layouts.feedOf(entity));
  }

  invalidateView(view: ViewImpl): void {
    view.guardsStale = true;
    for (const entity of this.answers.keys()) this.dropAnswers(view, entity);
  }

  private dropAnswers(view: ViewImpl, entity: EntityImpl): void {
    const views = this.answers.get(entity);
    if (views?.delete(view) && views.size === 0) this.answers.delete(entity);
  }

  /** The view gained or lost a feed. */
  switched(view: ViewImpl, feed: ServerFeed): void {
    if (feed.guarded) for (const entity of feed.guarded) view.guarded.add(entity);
  }

  forget(view: ViewImpl): void {
    this.invalidateView(view);
    for (const feed of view.places.keys()) for (const entity of feed.guarded ?? []) this.remember(view, entity, 0);
  }

  /** Encodes this tick's changes, before any predicate runs. */
  encode(): void {
    const { guarded } = this.layouts.core;
    if (this.changes.size > 0) this.changes.clear();
    this.sink.reset();
    for (let i = 0; i < guarded.size; i++) {
      const entity = guarded.items[i];
      entity.table.flags[entity.row] &= ~GUARDED;
      this.changes.set(entity, encodeGuardedChanges(this.sink, this.layouts.of(entity.table), entity.row));
      for (const view of this.seers.get(entity)?.keys() ?? []) view.guarded.add(entity);
    }
    guarded.clear();
  }

  /** Once the views have their feeds, tells each which entities its frame must look at. */
  distribute(): void {
    if (this.polled.size > 0) for (const entity of this.polled) this.offer(entity);
    if (this.stale.size === 0) return;
    for (const entity of this.stale) {
      for (const view of this.seers.get(entity)?.keys() ?? []) view.guarded.add(entity);
      for (const view of this.answers.get(entity)?.keys() ?? []) view.guarded.add(entity);
      this.offer(entity);
    }
    this.stale.clear();
  }

  private offer(entity: EntityImpl): void {
    if (entity.entry.guards.every(({ condition }) => condition === 'ownerOnly')) {
      const view = (nodeRootOf(entity)?.extra?.owner as ConnectionImpl | undefined)?.view;
      if (view?.holds(this.layouts.feedOf(entity))) view.guarded.add(entity);
      for (let i = 0; i < this.spectators.length; i++) this.spectators[i].view.guarded.add(entity);
    } else for (const view of this.layouts.feedOf(entity)?.holders ?? []) view.guarded.add(entity);
  }

  /** Whether a view that holds the entity gets the fields behind one guard. */
  passes(view: ViewImpl, entity: EntityImpl, { condition, group }: Guard, guard: number): boolean {
    if (view.seesAll) return true;
    const radius = view.groupRadii[group];
    if (radius < 0) return false;
    if (radius < Infinity) {
      const had = (this.seenBy(view, entity) & (1 << guard)) !== 0;
      if (!this.isWithin(view, entity, had ? GROUP_MARGIN * radius : radius)) return false;
    }
    const owner = nodeRootOf(entity)?.extra?.owner;
    if (typeof condition === 'string' || this.rules.isPolled(condition))
      return this.rules.allows(condition, entity, owner, view.connection);
    const answers = this.answersOf(view, entity, owner);
    const bit = 1 << guard;
    if ((answers.asked & bit) === 0) {
      answers.asked |= bit;
      if (this.rules.allows(condition, entity, owner, view.connection)) answers.granted |= bit;
    }
    return (answers.granted & bit) !== 0;
  }

  private answersOf(view: ViewImpl, entity: EntityImpl, owner: Peer | undefined): Answers {
    const views = this.answers.get(entity) ?? new Map<ViewImpl, Answers>();
    let answers = views.get(view);
    if (!answers || answers.owner !== owner)
      this.answers.set(entity, views.set(view, (answers = { owner, asked: 0, granted: 0 })));
    return answers;
  }

  private isWithin({ follows }: ViewImpl, entity: EntityImpl, radius: number): boolean {
    const { ground } = this;
    if (!readGround(entity, ground)) return true;
    return follows.some((follow) => Math.hypot(follow.ground[0] - ground[0], follow.ground[1] - ground[1]) <= radius);
  }

  private remember(view: ViewImpl, entity: EntityImpl, mask: number): void {
    const views = this.seers.get(entity);
    if (mask !== 0) this.seers.set(entity, (views ?? new Map<ViewImpl, number>()).set(view, mask));
    else if (views?.delete(view) && views.size === 0) this.seers.delete(entity);
  }

  /** The guards of an entity whose fields a view gets, a bit for each. */
  seenBy(view: ViewImpl, entity: EntityImpl): number {
    return this.seers.get(entity)?.get(view) ?? 0;
  }

  /** Writes what is new to one view. */
  write(out: BitSink, view: ViewImpl): void {
    if (view.guardsStale || view.hasDistanceGroups) for (const feed of view.places.keys()) this.switched(view, feed);
    view.guardsStale = false;
    if (view.guarded.size === 0) return;
    // By id: the order in which they were found depends on values that this view may not see.
    for (const entity of [...view.guarded].sort((a, b) => a.key - b.key)) this.writeEntity(out, view, entity);
    view.guarded.clear();
  }

  private writeEntity(out: BitSink, view: ViewImpl, entity: EntityImpl): void {
    const had = this.seenBy(view, entity);
    const held = view.holds(this.layouts.feedOf(entity));
    let has = 0;
    entity.entry.guards.forEach((guard, i) => (has |= Number(held && this.passes(view, entity, guard, i)) << i));
    this.remember(view, entity, entity.alive ? has : 0);
    if (!held || !entity.alive) this.dropAnswers(view, entity);
    const changes = this.changes.get(entity);
    // What is despawned keeps its fields for its last callbacks, and gets only the changes that are still allowed.
    const [from, to] = entity.alive ? [had, has] : [had & has, had & has];
    if (!held || (from === to && (to & (changes?.mask ?? 0)) === 0)) return;
    out.flag(true);
    writeGuarded(out, this.layouts.of(entity.table), entity, from, to, changes);
  }
}
