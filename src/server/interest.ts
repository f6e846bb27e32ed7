/** Chooses each view's feeds. The choice depends only on how things stand, so it is made anew only when they change. */
import type { Layouts } from '../wire/layout.js';
import { firstResting } from '../wire/snapshot.js';
import { Bag } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import { hierarchyRootOf } from '../world/tree.js';
import type { Containers } from './containers.js';
import { type Container, type ServerFeed, WORLD } from './feed.js';
import type { Guards } from './guards.js';
import type { Loader } from './loader.js';
import type { Pulls } from './pulls.js';
import type { Rules } from './rules.js';
import { type Follow, isDistance, type ViewImpl } from './view.js';

/** With more changed containers than this, choosing every view's feeds anew is cheaper than testing each. */
const MANY_CHANGES = 256;

function covers(view: ViewImpl, container: Container): boolean {
  const { name, column, row } = container;
  if (name === WORLD || view.seesAll || (view.subscriptions.size > 0 && view.subscriptions.has(container.label)))
    return true;
  const { follows } = view;
  for (let i = 0; name === undefined && i < follows.length; i++) if (follows[i].reach.covers(column, row)) return true;
  return false;
}

function coversAny(view: ViewImpl, containers: readonly Container[]): boolean {
  for (let i = 0; i < containers.length; i++) if (covers(view, containers[i])) return true;
  return false;
}

function hasAudience(view: ViewImpl, { audiences }: ServerFeed): boolean {
  for (let i = 0; i < audiences.length; i++) if (view.audiences.has(audiences[i])) return true;
  return audiences.length === 0;
}

/** Not the order in which they were found, which depends on what a view may not see. */
export function inSnapshotOrder(a: ServerFeed, b: ServerFeed): number {
  return firstResting(a) === firstResting(b) ? a.serial - b.serial : firstResting(a) - firstResting(b);
}

function descending(a: number, b: number): number {
  return b - a;
}

export class Interest {
  private stamp = 0;
  /** Of the view that is choosing: the feeds that it wants, those of them that it lacks, and those it has let go of. */
  private readonly wanted = new Bag<ServerFeed>();
  private readonly fresh = new Bag<ServerFeed>();
  private readonly dropped = new Bag<ServerFeed>();
  private readonly places = new Bag<number>();
  private readonly near = new Bag<Container>();
  private readonly edges = new Bag<Container>();
  private readonly hidden = new Set<ServerFeed>();
  /** A follow lasts through the tick in which its entity is despawned, or a player would miss their own end. */
  private readonly ended = new WeakSet<Follow>();

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly containers: Containers,
    private readonly rules: Rules,
    private readonly guards: Guards,
    private readonly pulls: Pulls,
    private readonly loader: Loader,
  ) {}

  update(connections: readonly { readonly view: ViewImpl }[]): void {
    const { changed } = this.containers;
    const all = this.rules.everyViewIsStale || changed.size > MANY_CHANGES;
    const containers = all || changed.size === 0 ? undefined : [...changed];
    this.rules.everyViewIsStale = false;
    if (changed.size > 0) changed.clear();
    for (let i = 0; i < connections.length; i++) {
      const { view } = connections[i];
      const moved = view.follows.length > 0 && this.track(view);
      const isStale = all || view.stale || view.polling || (containers !== undefined && coversAny(view, containers));
      if (isStale || (moved && !this.shift(view))) this.choose(view);
      if (this.dropped.size > 0) this.dropped.clear();
    }
  }

  /** @returns Whether the cells that the view follows may have changed. */
  private track(view: ViewImpl): boolean {
    const { scale } = this.containers;
    let moved = false;
    const { follows } = view;
    for (let i = 0; i < follows.length; i++) {
      const { entity, ground, reach } = follows[i];
      if (!entity.alive) this.end(view, follows[i]);
      else if (readGround(entity, ground) && reach.moveTo(ground[0] * scale, ground[1] * scale)) moved = true;
    }
    return moved;
  }

  private end(view: ViewImpl, follow: Follow): void {
    if (this.ended.has(follow)) view.setFollows(view.follows.filter((other) => other !== follow));
    else this.ended.add(follow);
  }

  /**
   * What `choose` would do, for the usual case: a view has moved a little, and the few cells at its edges are plain.
   * @returns False if this is not that case.
   */
  private shift(view: ViewImpl): boolean {
    if (view.follows.length > 1 || this.pulls.byHolder.size > 0) return false;
    const { edges, fresh, places } = this;
    edges.clear();
    if (!view.follows[0].reach.collectChanged(this.containers.cells, edges)) return false;
    if (edges.size === 0) return true;
    fresh.clear();
    places.clear();
    for (let i = 0; i < edges.size; i++) {
      const { feeds } = edges.items[i];
      const isCovered = covers(view, edges.items[i]);
      for (let at = 0; at < feeds.length; at++) {
        const feed = feeds[at];
        if (feed.solo) return false;
        const place = view.places.get(feed);
        if (!isCovered || !hasAudience(view, feed)) {
          if (place !== undefined) places.push(place);
        } else if (place === undefined) fresh.push(feed);
      }
    }
    places.sort(descending);
    for (let i = 0; i < places.size; i++) this.drop(view, places.items[i]);
    if (fresh.size > 0 || view.load) this.add(view);
    return true;
  }

  private choose(view: ViewImpl): void {
    const { near, hidden } = this;
    this.stamp++;
    this.wanted.clear();
    view.stale = view.polling = false;
    if (view.seesAll) return this.chooseAll(view);
    if (view.marks.size > 0) this.followMarks(view);
    near.clear();
    this.collectNear(view);
    for (let i = 0; i < near.size; i++) {
      const { feeds } = near.items[i];
      for (let at = 0; at < feeds.length; at++) this.consider(view, feeds[at]);
    }
    const { feeds } = view.list;
    for (let i = 0; i < feeds.length; i++)
      if (feeds[i].place >= 0 && feeds[i].solo?.root.blueprint.options!.stayOnceSeen) this.consider(view, feeds[i]);
    if (this.pulls.byHolder.size > 0) this.followPulls(view);
    this.apply(view);
    if (hidden.size > 0) hidden.clear();
  }

  private followMarks({ marks }: ViewImpl): void {
    const { hidden } = this;
    for (const [root, { shown }] of marks) {
      const feed = shown ? undefined : this.feedOfMarked(root);
      if (feed) hidden.add(feed);
    }
    for (const [root, { shown }] of marks) {
      const feed = shown ? this.feedOfMarked(root) : undefined;
      if (feed && !hidden.has(feed)) this.want(feed);
      if (!root.alive) marks.delete(root);
    }
  }

  private collectNear({ subscriptions, follows }: ViewImpl): void {
    const { near, containers } = this;
    const world = containers.named.get(WORLD);
    if (world) near.push(world);
    if (subscriptions.size > 0) {
      for (const name of subscriptions.keys()) {
        const container = containers.find(name);
        if (container) near.push(container);
      }
    }
    for (let i = 0; i < follows.length; i++) follows[i].reach.collect(containers.cells, near);
  }

  private chooseAll(view: ViewImpl): void {
    const { named, cells } = this.containers;
    for (const all of [named, cells]) for (const { feeds } of all.values()) for (const feed of feeds) this.want(feed);
    this.apply(view);
  }

  /** A mark lasts through the tick in which its whole hierarchy ends, which has the last state and calls. */
  private feedOfMarked(node: EntityImpl): ServerFeed | undefined {
    if (node.alive) return this.layouts.feedOf(node);
    const root = hierarchyRootOf(node);
    return root.alive ? undefined : this.containers.solos.get(root);
  }

  private want(feed: ServerFeed): void {
    if (feed.stamp !== this.stamp) this.wanted.push(feed);
    feed.stamp = this.stamp;
  }

  private consider(view: ViewImpl, feed: ServerFeed): void {
    if (feed.stamp === this.stamp || !hasAudience(view, feed)) return;
    if (!feed.solo || (!this.hidden.has(feed) && this.admits(view, feed))) this.want(feed);
  }

  private admits(view: ViewImpl, feed: ServerFeed): boolean {
    if (!feed.isEmpty) return this.passesRules(view, feed);
    // No rule can be asked about what has been despawned, so its last answer stands.
    const { root } = feed.solo!;
    return view.holds(feed) || (!root.alive && this.rules.of(root).length === 0);
  }

  passesRules(view: ViewImpl, feed: ServerFeed): boolean {
    const { root, rules, verdicts } = feed.solo!;
    if (rules.length === 0) return true;
    const passesAll = (manual: boolean): boolean =>
      rules.every((rule) => rule.manual !== manual || this.rules.passes(rule, root, view.connection));
    if (rules.some(({ manual }) => !manual)) view.polling = true;
    if (!verdicts.has(view)) verdicts.set(view, passesAll(true));
    return verdicts.get(view)! && passesAll(false);
  }

  private followPulls(view: ViewImpl): void {
    let waiting = [...this.pulls.byHolder];
    for (let count = -1; count !== this.wanted.size;) {
      count = this.wanted.size;
      waiting = waiting.filter(([holder, pulls]) => {
        if (this.layouts.feedOf(holder)?.stamp !== this.stamp) return true;
        for (const { target, guard } of pulls) {
          const feed = this.feedOfMarked(target);
          const gate = holder.entry.guards[guard];
          if (guard >= 0 && (this.rules.isPolled(gate.condition) || isDistance(view.groupRadii[gate.group])))
            view.polling = true;
          if (feed && (guard < 0 || this.guards.passes(view, holder, gate, guard))) this.consider(view, feed);
        }
        return false;
      });
    }
  }

  private apply(view: ViewImpl): void {
    const { wanted, fresh } = this;
    const { feeds } = view.list;
    // From the end, so that the feed that fills a gap has been looked at.
    for (let place = feeds.length - 1; place >= 0; place--)
      if (feeds[place].stamp !== this.stamp) this.drop(view, place);
    if (view.places.size >= wanted.size && !view.load) return;
    fresh.clear();
    for (let i = 0; i < wanted.size; i++) if (!view.holds(wanted.items[i])) fresh.push(wanted.items[i]);
    this.add(view);
  }

  private drop(view: ViewImpl, place: number): void {
    const { list, places } = view;
    const feed = list.feeds[place];
    view.dropped.push(place);
    this.dropped.push(feed);
    list.drop(place);
    places.delete(feed);
    if (place < list.feeds.length) places.set(list.feeds[place], place);
    feed.letGo(view);
    this.guards.switched(view, feed);
    // A manual rule is asked again at the next stream-in.
    if (feed.solo?.verdicts.get(view)) feed.solo.verdicts.delete(view);
  }

  private add(view: ViewImpl): void {
    const { fresh } = this;
    this.loader.admit(view, fresh, this.dropped);
    fresh.sort(inSnapshotOrder);
    for (let i = 0; i < fresh.size; i++) {
      const feed = fresh.items[i];
      view.added.push(feed);
      view.places.set(feed, -1);
      feed.holders.push(view);
      this.guards.switched(view, feed);
    }
  }
}
