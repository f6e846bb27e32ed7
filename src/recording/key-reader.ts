/**
 * Puts a client's world where a key frame has it. As in a catch-up, the snapshots are merged by id into what it holds,
 * so only what differs is signalled. Unlike a catch-up, it may be of an earlier tick.
 */
import { BitSource } from '../bits/source.js';
import type { Applier } from '../client/applier.js';
import { hideOmitted, letGo } from '../client/catch-up.js';
import type { Mirror } from '../client/mirror.js';
import { Pacing } from '../client/pacing.js';
import { malformed } from '../errors.js';
import type { Feed, FeedList } from '../wire/feed.js';
import { OPENING } from '../wire/packets.js';
import { inject } from '../wire/values.js';
import type { Raw } from '../schema/values/type.js';
import type { Core, Load } from '../world/core.js';
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import type { Store } from '../world/store.js';
import { split } from './format.js';
import { waitingColumns } from './key-writer.js';

interface Held {
  readonly entity: EntityImpl;
  readonly store: Store;
  readonly sinceMs: number;
  readonly raws: readonly Raw[];
}

/** @param onRead Runs when the records are in, before any signal. */
export function applyKey(applier: Applier, key: Uint8Array, onRead?: () => void): void {
  const { frames, mirror, motion, waitlist } = applier;
  const { core } = mirror.layouts;
  const { pieces } = split(key);
  if (pieces.length !== 2 || !(pieces[0][0] & OPENING)) throw malformed('it is no key frame');
  const rest = new BitSource().load(pieces[1]);
  const roused = frames.list.feeds.flatMap(({ members }) => members.filter(({ extra }) => extra?.placement));
  // The nodes of a map that is not loaded yet must be let go while it still is.
  const seen = letGo(frames.list, mirror);
  const later = core.loads.splice(rest.getSmall());
  core.identity = 0;
  waitlist.waiting = [];
  const wasHeld = [...mirror.shadows.held];
  mirror.shadows.held.clear();
  frames.read(frames.input.load(pieces[0]).get(8), true);
  hideOmitted(seen, mirror);
  putToRest(roused, frames.list, mirror);
  // What was held back is not up to date, even where the key frame has the same values for it.
  for (const [entity, stores] of wasHeld)
    if (entity.alive && mirror.layouts.feedOf(entity))
      for (const store of stores.keys()) mirror.shadows.touch(entity, store);
  readOrder(rest, frames.list);
  for (let left = rest.getCount(); left > 0; left--) {
    const root = entityOf(core, rest.getWide());
    mirror.links.remember(root, rest.getWide());
  }
  const held = readHeld(rest, core);
  for (let left = rest.getCount() + 1; left > 0; left--) frames.parts.read(rest);
  if (rest.flag()) frames.pacing = readPacing(rest, frames.list, mirror);
  rest.finish();
  onRead?.();
  applier.isJoining = frames.parts.isJoining;
  motion.pictures.sampledTick = -Infinity;
  core.motion.seeks = (core.motion.seeks ?? 0) + 1;
  const { onState } = mirror;
  mirror.onState = () => {
    mirror.onState = onState;
    holdOnly(held, mirror);
    onState();
  };
  mirror.commit(new Set(), () => {});
  for (const load of later) unload(core, load);
}

function entityOf(core: Core, key: number): EntityImpl {
  const entity = core.index.get(key);
  if (!entity?.entry.onWire) throw malformed('it names an entity that is not there');
  return entity;
}

/** A map's node that had changed may be as the map has it again. No record says so, since live it never happens. */
function putToRest(roused: readonly EntityImpl[], { feeds }: FeedList<Feed>, mirror: Mirror): void {
  if (roused.length === 0) return;
  const { layouts, journal } = mirror;
  const recorded = new Set(feeds.flatMap(({ members }) => members));
  for (const entity of roused) {
    if (recorded.has(entity) || !layouts.feedOf(entity)) continue;
    const { row, key } = entity;
    const layout = layouts.of(entity.table);
    const { baseline } = layout;
    const { parent, offset } = entity.extra!.placement!;
    if (layout.isRoot) mirror.setLinks(entity, parent ? key - offset + parent.offset : 0, 0);
    baseline.stop(row);
    baseline.setCounts(row, layout.baseLanesOf(entity));
    // A node at rest has its map's exact values, which lanes would round.
    for (const column of [...layout.plain, ...baseline.tracks.map((track) => track.column)])
      inject(column, row, layout.baseOf(entity, column), journal);
  }
}

/** Despawns what a map has outside its nodes. */
function unload({ index }: Core, { layout, base }: Load): void {
  destroy(layout.starts.flatMap((first) => index.get(base + first) ?? []));
}

/** Snapshots come in an order of their own, and the frames after them count on the one that the connection had. */
function readOrder(input: BitSource, list: FeedList<Feed>): void {
  const [feeds, moving] = [[...list.feeds], [...list.moving]];
  const reorder = (all: readonly Feed[]): Feed[] => {
    const left = new Set(all);
    return all.map(() => {
      const feed = feeds[input.getSmall()];
      if (!left.delete(feed)) throw malformed('its feeds are in no order');
      return feed;
    });
  };
  list.clear();
  for (const feed of reorder(feeds)) list.feeds.push(feed);
  for (const feed of reorder(moving)) list.wake(feed);
}

function readHeld(input: BitSource, core: Core): Held[] {
  const held: Held[] = [];
  while (input.flag()) {
    const entity = entityOf(core, input.getWide());
    const store = entity.table.stores[input.getSmall()];
    if (!store || store === entity.table.transform) throw malformed('it holds back what cannot wait');
    const sinceMs = input.getFloat64();
    held.push({ entity, store, sinceMs, raws: waitingColumns(store).map((column) => column.read(input)) });
  }
  return held;
}

/** What a `wait` reference holds back depends on the past, so the key frame has the last word on it. */
function holdOnly(held: readonly Held[], { shadows, journal }: Mirror): void {
  for (const [{ row }, stores] of shadows.held) {
    for (const store of stores.keys())
      for (const column of waitingColumns(store)) inject(column, row, column.wire.clone(row), journal);
  }
  shadows.held.clear();
  for (const { entity, store, sinceMs, raws } of held) {
    waitingColumns(store).forEach((column, i) => inject(column, entity.row, raws[i], journal));
    shadows.held.set(entity, (shadows.held.get(entity) ?? new Map<Store, number>()).set(store, sinceMs));
  }
}

function readPacing(input: BitSource, { feeds, moving }: FeedList<Feed>, mirror: Mirror): Pacing {
  const pacing = new Pacing(mirror);
  for (const feed of feeds) pacing.adopt(feed);
  for (const feed of moving) {
    const queue = pacing.queues.get(feed)!;
    for (let left = feed.movers; left > 0; left--) {
      const trace = queue.get(feed.members[input.getSmall()]);
      if (!trace) throw malformed('it paces something that is at rest');
      const { lanes } = queue.requeue(trace);
      trace.tick -= input.getSmall();
      trace.span = Math.max(1, input.getSmall());
      for (let i = 0; i < lanes.length; i++) lanes[i] = input.getSignedWide();
      // A server's records have a mover where it is, and not where this client last heard of it.
      trace.inject(mirror.journal);
    }
  }
  return pacing;
}
