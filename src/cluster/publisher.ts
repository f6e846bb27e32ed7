/** Publishes the state of containers, unfiltered and exact, for as long as another server keeps asking for it. */
import type { Birth } from '../motion/runner.js';
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Site } from '../world/extra.js';
import { ABSENT, LOCAL } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { type Announcement, type Block, packBlock } from './blocks.js';
import type { Peers } from './peers.js';
import type { Post } from './post.js';
import { type Records, travels, treeOf } from './records.js';
import type { Values } from './values.js';

/** A feed that nobody has asked for in this long ends. */
export const WANTED_MS = 6000;
/** Even one without news sends a block this often, so that a lost one is noticed. */
export const QUIET_TICKS = 10;
/** A snapshot repeats the calls of this long, for those who missed a block. */
const CALLS_KEPT_MS = 5000;

class Feed {
  block: Block;
  sentTick = 0;
  askedMs = 0;
  needsSnapshot = true;
  /** Whether a client may be predicting something in it, and so must learn of each tick. */
  isPlayed = false;
  recent: Announcement[] = [];

  constructor(
    readonly label: string,
    readonly subject: string,
  ) {
    this.block = emptyBlock();
  }
}

function emptyBlock(): Block {
  return {
    tick: 0,
    after: 0,
    records: [],
    changes: [],
    leaves: [],
    calls: [],
    jumps: [],
    births: [],
    inputs: [],
    owners: [],
    invalid: [],
  };
}

/** What a feed has said of one entity. */
interface Listing {
  readonly feed: Feed;
  /** By component and field; undefined for a component that is off. */
  readonly raws: (Raw[] | undefined)[];
  /** The components that it gained at run time. */
  readonly loose: readonly (readonly [Site, Raw[]])[];
  readonly links: readonly unknown[];
  inputs: readonly Raw[] | undefined;
  seenTick: number;
}

function linksOf({ extra }: EntityImpl): unknown[] {
  return [extra?.parent, extra?.owner, extra?.container, extra?.audiences, extra?.loose?.size ?? 0];
}

function copyOf({ store, row }: Site): Raw[] {
  return store.columns.map((column) => (travels(column) ? column.clone(row) : undefined));
}

function isPublished({ entry, extra }: EntityImpl): boolean {
  return (entry.onWire || entry.pinned) && !extra?.released;
}

export class Publisher {
  private readonly feeds = new Map<string, Feed>();
  private readonly listings = new Map<EntityImpl, Listing>();
  private news: { readonly entity: EntityImpl; readonly add: (feed: Feed) => void }[] = [];

  /** @param inputsOf This tick's inputs of a node's owner. */
  constructor(
    private readonly core: Core,
    private readonly post: Post,
    private readonly values: Values,
    private readonly records: Records,
    private readonly peers: Peers,
    private readonly inputsOf: (owner: Peer) => readonly Raw[] | undefined,
  ) {}

  want(label: string, isSnapshot: boolean): void {
    const feed = this.feeds.get(label) ?? new Feed(label, this.post.subjectOf('state', label));
    this.feeds.set(label, feed);
    feed.askedMs = this.core.nowMs;
    feed.needsSnapshot ||= isSnapshot;
  }

  /** A tree has come whose container is another server's, and may be gone before anyone could ask for it here. */
  host(tree: readonly EntityImpl[], label: string): void {
    this.want(label, true);
    for (const entity of tree) if (isPublished(entity)) this.list(entity, this.feeds.get(label)!);
  }

  /** The clock has been set forward. */
  skip(ticks: number): void {
    for (const feed of this.feeds.values()) feed.askedMs += (1000 * ticks) / this.core.protocol.tickRate;
  }

  isWanted(label: string): boolean {
    return this.feeds.has(label);
  }

  isListed(entity: EntityImpl): boolean {
    return this.listings.has(entity);
  }

  announce(entity: EntityImpl, call: number, args: unknown): void {
    const add = (feed: Feed): void => void feed.block.calls.push([this.core.tick, entity.key, call, args]);
    this.news.push({ entity, add });
  }

  jumped(entity: EntityImpl): void {
    this.news.push({ entity, add: ({ block }) => block.jumps.push(entity.key) });
  }

  invalidated(entity: EntityImpl): void {
    this.news.push({ entity, add: ({ block }) => block.invalid.push(entity.key) });
  }

  born({ spawner, prefab, turn }: Birth, { key }: EntityImpl): void {
    const index = this.core.catalogs.prefab.indexOf.get(prefab)!;
    this.news.push({ entity: spawner, add: ({ block }) => block.births.push([spawner.key, index, turn, key]) });
  }

  /**
   * @param staying The trees that this server keeps, with their containers.
   * @param labelOf The container that any entity is in now, or is being handed to.
   */
  publish(staying: ReadonlyMap<EntityImpl, string>, labelOf: (entity: EntityImpl) => string): void {
    const { core, listings } = this;
    const { tick } = core;
    // Last states and calls go where an entity was, so that they reach those who are about to lose it.
    for (const [entity, listing] of listings) this.compare(entity, listing);
    this.news = this.news.filter(({ entity, add }) =>
      listings.has(entity) ? void add(listings.get(entity)!.feed) : true,
    );
    for (const [top, label] of this.feeds.size > 0 ? staying : []) {
      const feed = this.feeds.get(label);
      if (feed) for (const entity of treeOf(top)) if (isPublished(entity)) this.keep(entity, feed);
    }
    for (const [entity, { feed, seenTick }] of listings) {
      if (seenTick === tick) continue;
      feed.block.leaves.push([entity.key, entity.alive && isPublished(entity) ? labelOf(entity) : null]);
      listings.delete(entity);
    }
    for (const { entity, add } of this.news.splice(0)) if (listings.has(entity)) add(listings.get(entity)!.feed);
    for (const feed of this.feeds.values()) this.send(feed);
  }

  private keep(entity: EntityImpl, feed: Feed): void {
    let listing = this.listings.get(entity);
    if (listing && listing.feed !== feed) listing.feed.block.leaves.push([entity.key, feed.label]);
    if (listing?.feed !== feed || feed.needsSnapshot) listing = this.list(entity, feed);
    listing.seenTick = this.core.tick;
    const owner = entity.extra?.owner;
    const simulations = owner && this.core.protocol.simulationsOf.get(entity.entry);
    if (!simulations) return;
    feed.isPlayed = true;
    const all = this.core.protocol.simulations;
    const [inputs, before] = [this.inputsOf(owner), listing.inputs];
    const isNews = (one: (typeof all)[number], i: number): boolean =>
      one.input.members.length > 0 && simulations.includes(one) && !(before && one.input.same(before[i], inputs![i]));
    if (!inputs || !all.some(isNews)) return;
    listing.inputs = inputs;
    feed.block.inputs.push([entity.key, all.map(({ input }, i) => this.values.pack(input, inputs[i]))]);
  }

  private list(entity: EntityImpl, feed: Feed): Listing {
    const { table, row, extra } = entity;
    const raws = table.stores.map((store) => (store.present[row] === ABSENT ? undefined : copyOf({ store, row })));
    const loose = [...(extra?.loose?.values() ?? [])].map((site) => [site, copyOf(site)] as const);
    const listing = { feed, raws, loose, links: linksOf(entity), inputs: undefined, seenTick: 0 };
    this.listings.set(entity, listing);
    feed.block.records.push(this.records.of(entity));
    if (extra?.owner && !feed.block.owners.some(({ id }) => id === extra.owner!.id)) {
      const { id, home, json } = this.peers.describe(extra.owner);
      feed.block.owners.push({ id, home, json });
    }
    return listing;
  }

  private compare(entity: EntityImpl, { feed, raws, loose, links }: Listing): void {
    const { table, row, key, extra } = entity;
    const { stores } = table;
    // What was despawned between two ticks has lost its row.
    if (table.entities[row] !== entity || extra?.released) return;
    if (entity.alive) {
      let isSame = extra === undefined || linksOf(entity).every((link, i) => link === links[i]);
      for (let i = 0; i < stores.length; i++) isSame &&= (stores[i].present[row] === ABSENT) === !raws[i];
      for (const [site] of loose) isSame &&= extra!.loose!.get(site.store.component) === site;
      if (!isSame) return void this.list(entity, feed);
      for (const [{ store, row }, last] of loose) this.compareFields(feed, key, store.component.name, store, row, last);
    }
    for (let i = 0; i < stores.length; i++) if (raws[i]) this.compareFields(feed, key, i, stores[i], row, raws[i]!);
  }

  private compareFields(
    feed: Feed,
    key: number,
    component: number | string,
    store: Store,
    row: number,
    last: Raw[],
  ): void {
    const { columns } = store;
    // A despawn has cleared its server-only fields.
    const isGone = store.present[row] === ABSENT;
    for (let k = 0; k < columns.length; k++) {
      const column = columns[k];
      if ((column.flag === LOCAL && (isGone || !travels(column))) || column.equals(row, last[k])) continue;
      last[k] = column.clone(row);
      feed.block.changes.push(key, component, k, this.values.packField(column, last[k]));
    }
  }

  private send(feed: Feed): void {
    const { core, post } = this;
    const { tick, nowMs } = core;
    const { block, needsSnapshot, isPlayed } = feed;
    const firstKept = tick - (CALLS_KEPT_MS * core.protocol.tickRate) / 1000;
    if (feed.recent.length + block.calls.length > 0)
      feed.recent = [...feed.recent.filter(([made]) => made > firstKept), ...block.calls];
    const hasNews = Object.values(block).some((part) => Array.isArray(part) && part.length > 0);
    if (hasNews || needsSnapshot || isPlayed || tick - feed.sentTick >= QUIET_TICKS) {
      const head = needsSnapshot ? { tick, after: 0, calls: feed.recent } : { tick, after: feed.sentTick };
      post.send(feed.subject, packBlock({ ...block, ...head }));
      feed.block = emptyBlock();
      feed.sentTick = tick;
    }
    feed.needsSnapshot = feed.isPlayed = false;
    if (nowMs - feed.askedMs <= WANTED_MS) return;
    this.feeds.delete(feed.label);
    for (const [entity, listing] of this.listings) if (listing.feed === feed) this.listings.delete(entity);
  }
}
