/** Chooses each view's feeds. The choice depends only on how things stand, so it is made anew only when they change. */
import type { Layouts } from '../wire/layout.js';
import { firstResting } from '../wire/snapshot.js';
import { objects } from '../world/bag.js';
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
  const [first, second] = [firstResting(a), firstResting(b)];
  return first === second ? a.serial - b.serial : first - second;
}

export class Interest {
  private stamp = 0;
  private readonly wanted = objects<ServerFeed>();
  /** What the view that is choosing has just let go of. */
  private readonly dropped = objects<ServerFeed>();
  private readonly near = objects<Container>();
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
      if (this.dropped.length > 0) this.dropped.length = 0;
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
    const edges: Container[] = [];
    if (!view.follows[0].reach.collectChanged(this.containers.cells, edges)) return false;
    if (edges.length === 0) return true;
    const wanted: ServerFeed[] = [];
    const places: number[] = [];
    for (const cell of edges) {
      const isCovered = covers(view, cell);
      for (const feed of cell.feeds) {
        if (feed.solo) return false;
        if (isCovered && hasAudience(view, feed)) wanted.push(feed);
        else if (view.holds(feed)) places.push(view.places.get(feed)!);
      }
    }
    if (places.length > 1) places.sort((a, b) => b - a);
    for (const place of places) this.drop(view, place);
    if (wanted.length > 0 || view.load) this.add(view, wanted);
    return true;
  }

  private choose(view: ViewImpl): void {
    const { near, hidden, containers } = this;
    this.stamp++;
    view.stale = view.polling = false;
    if (view.seesAll) return this.chooseAll(view);
    for (const [root, { shown }] of view.marks) {
      const feed = shown ? undefined : this.feedOfMarked(root);
      if (feed) hidden.add(feed);
    }
    for (const [root, { shown }] of view.marks) {
      const feed = shown ? this.feedOfMarked(root) : undefined;
      if (feed && !hidden.has(feed)) this.want(feed);
      if (!root.alive) view.marks.delete(root);
    }
    for (const name of [WORLD, ...view.subscriptions.keys()]) {
      const container = containers.find(name);
      if (container) near.push(container);
    }
    for (const { reach } of view.follows) reach.collect(containers.cells, near);
    for (const { feeds } of near) for (const feed of feeds) this.consider(view, feed);
    for (const feed of view.list.feeds)
      if (feed.place >= 0 && feed.solo?.root.blueprint.options!.stayOnceSeen) this.consider(view, feed);
    if (this.pulls.byHolder.size > 0) this.followPulls(view);
    this.apply(view);
    near.length = this.wanted.length = 0;
    if (hidden.size > 0) hidden.clear();
  }

  private chooseAll(view: ViewImpl): void {
    const { named, cells } = this.containers;
    for (const all of [named, cells]) for (const { feeds } of all.values()) for (const feed of feeds) this.want(feed);
    this.apply(view);
    this.wanted.length = 0;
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
    for (let count = -1; count !== this.wanted.length;) {
      count = this.wanted.length;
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
    const { feeds } = view.list;
    // From the end, so that the feed that fills a gap has been looked at.
    for (let place = feeds.length - 1; place >= 0; place--)
      if (feeds[place].stamp !== this.stamp) this.drop(view, place);
    if (view.places.size < this.wanted.length || view.load) this.add(view, this.wanted);
  }

  private drop(view: ViewImpl, place: number): void {
    const { list, places } = view;
    const feed = list.feeds[place];
    view.dropped.push(place);
    this.dropped.push(feed);
    list.drop(place);
    places.delete(feed);
    if (place < list.feeds.length) places.set(list.feeds[place], place);
    feed.holders.splice(feed.holders.indexOf(view), 1);
    this.guards.switched(view, feed);
    // A manual rule is asked again at the next stream-in.
    if (feed.solo?.verdicts.get(view)) feed.solo.verdicts.delete(view);
  }

  private add(view: ViewImpl, feeds: readonly ServerFeed[]): void {
    const fresh = feeds.filter((feed) => !view.holds(feed));
    const admitted = this.loader.admit(view, fresh, this.dropped);
    for (const feed of admitted.length > 1 ? admitted.sort(inSnapshotOrder) : admitted) {
      view.added.push(feed);
      view.places.set(feed, -1);
      feed.holders.push(view);
      this.guards.switched(view, feed);
    }
  }
}
