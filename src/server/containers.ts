/** Finds the feed that a hierarchy belongs in, and makes and disposes of containers and feeds. */
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { audiencesOf } from '../world/node.js';
import { readGround } from '../world/transforms.js';
import { eachNode } from '../world/tree.js';
import { Container, ServerFeed, type Solo, WORLD } from './feed.js';
import { cellKey, staysIn } from './grid.js';
import type { Rules } from './rules.js';

/** An empty feed is kept this long, since something often comes back. */
const LINGER_MS = 2000;

function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a === b || (a.length === b.length && a.every((item) => b.includes(item)));
}

export class Containers {
  readonly named = new Map<string, Container>();
  readonly cells = new Map<number | string, Container>();
  /** Containers whose feeds are no longer the ones that views last looked at. */
  readonly changed = new Set<Container>();
  readonly solos = new Map<EntityImpl, ServerFeed>();
  /** Feeds that may be empty, with the time from which they were. */
  private readonly emptied = new Map<ServerFeed, number>();
  private readonly ground = new Float64Array(2);
  /** Cells per unit of length; 0 without a grid. */
  readonly scale: number;
  private serial = 0;

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly rules: Rules,
  ) {
    const { cell } = layouts.core.protocol;
    this.scale = cell ? 1 / cell : 0;
  }

  /** Whether a hierarchy's root has left the cell that it is in. */
  hasLeft(root: EntityImpl, cell: Container): boolean {
    const { ground, scale } = this;
    return readGround(root, ground) && !staysIn(cell.column, cell.row, ground[0] * scale, ground[1] * scale);
  }

  /** Undefined for a hierarchy that belongs in a cell. */
  nameFor(root: EntityImpl): string | undefined {
    const { always, container } = root.blueprint.options!;
    const name = root.extra?.container ?? (always ? WORLD : container);
    return name ?? (this.scale === 0 || !root.entry.transform ? WORLD : undefined);
  }

  /** Whether a hierarchy is still meant for those who hold this feed, however far it has moved. */
  suits(feed: ServerFeed, root: EntityImpl): boolean {
    if (feed.container.name !== this.nameFor(root) || !sameItems(feed.audiences, audiencesOf(root))) return false;
    return feed.solo ? feed.solo.root === root : !this.rules.setsApart(root);
  }

  /** The container that a hierarchy belongs in now. It is registered only once it has a feed. */
  containerOf(root: EntityImpl): Container {
    const { ground, scale } = this;
    const name = this.nameFor(root);
    if (name !== undefined) return this.named.get(name) ?? new Container(name);
    const current = this.layouts.feedOf(root)?.container;
    if (current && current.name === undefined && !this.hasLeft(root, current)) return current;
    readGround(root, ground);
    const column = Math.floor(ground[0] * scale) || 0;
    const row = Math.floor(ground[1] * scale) || 0;
    return this.cells.get(cellKey(column, row)) ?? new Container(undefined, column, row);
  }

  /** A container by the name that `node.container` gives it. */
  find(label: string): Container | undefined {
    const cell = /^cell:(-?\d+),(-?\d+)$/.exec(label);
    return cell ? this.cells.get(cellKey(Number(cell[1]), Number(cell[2]))) : this.named.get(label);
  }

  feedFor(root: EntityImpl): ServerFeed {
    const container = this.containerOf(root);
    const audiences = audiencesOf(root);
    if (this.rules.setsApart(root)) return this.soloFor(root, container, audiences);
    // Shared feeds come first in a container, so this does not walk through its solos.
    for (const feed of container.feeds) {
      if (feed.solo) break;
      if (sameItems(feed.audiences, audiences)) return feed;
    }
    return this.create(container, audiences, undefined);
  }

  private soloFor(root: EntityImpl, container: Container, audiences: readonly string[]): ServerFeed {
    const rules = this.rules.of(root);
    let feed = this.solos.get(root);
    if (!feed)
      this.solos.set(root, (feed = this.create(container, audiences, { root, rules, verdicts: new WeakMap() })));
    if (feed.container !== container) {
      this.unlist(feed);
      this.list(feed, container);
    }
    if (!sameItems(feed.audiences, audiences)) this.announce(feed);
    if (!sameItems(feed.solo!.rules, rules)) this.askAgain(feed);
    feed.audiences = audiences;
    feed.solo!.rules = rules;
    return feed;
  }

  /** Has the next tick run a solo's manual rules again. */
  askAgain(feed: ServerFeed): void {
    feed.solo!.verdicts = new WeakMap();
    this.announce(feed);
  }

  private create(container: Container, audiences: readonly string[], solo: Solo | undefined): ServerFeed {
    const feed = new ServerFeed(this.layouts, this.serial++, container, audiences, solo);
    this.list(feed, container);
    this.watch(feed);
    return feed;
  }

  /** Who may hold a solo has changed. A `pull` can reach it from any container. */
  private announce(feed: ServerFeed): void {
    this.changed.add(feed.container);
    for (const view of feed.holders) view.stale = true;
    eachNode(feed.solo!.root, (node) => void (this.rules.everyViewIsStale ||= this.rules.isMarked(node)));
  }

  private seat(feed: ServerFeed, place: number): void {
    feed.container.feeds[place] = feed;
    feed.place = place;
  }

  private list(feed: ServerFeed, container: Container): void {
    const { feeds, name, column, row } = (feed.container = container);
    if (name === undefined) this.cells.set(cellKey(column, row), container);
    else this.named.set(name, container);
    const firstSolo = feed.solo ? -1 : feeds.findIndex(({ solo }) => solo);
    if (firstSolo >= 0) this.seat(feeds[firstSolo], feeds.length);
    this.seat(feed, firstSolo >= 0 ? firstSolo : feeds.length);
    this.changed.add(container);
  }

  private unlist(feed: ServerFeed): void {
    const { feeds, name, column, row } = feed.container;
    let { place } = feed;
    for (; !feed.solo && feeds[place + 1] && !feeds[place + 1].solo; place++) this.seat(feeds[place + 1], place);
    const last = feeds.pop()!;
    if (place < feeds.length) this.seat(last, place);
    feed.place = -1;
    for (const view of feed.holders) view.stale = true;
    if (feeds.length > 0) return;
    if (name === undefined) this.cells.delete(cellKey(column, row));
    else this.named.delete(name);
  }

  /** Call when a feed may have lost its last entity. */
  watch(feed: ServerFeed): void {
    if (!feed.isEmpty) return;
    this.emptied.set(feed, this.layouts.core.nowMs);
    // Or whether they drop it now would depend on what else, hidden or not, has them choose again.
    if (feed.solo) for (const view of feed.holders) view.stale = true;
  }

  /** Disposes of feeds that have stayed empty. Their holders drop them in the next frame. */
  sweep(): void {
    if (this.emptied.size === 0) return;
    const { nowMs } = this.layouts.core;
    for (const [feed, sinceMs] of this.emptied) {
      if (feed.isEmpty && !feed.solo && nowMs - sinceMs < LINGER_MS) continue;
      this.emptied.delete(feed);
      if (!feed.isEmpty) continue;
      this.unlist(feed);
      if (feed.solo) this.solos.delete(feed.solo.root);
    }
  }
}
