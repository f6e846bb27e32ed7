/**
 * Writes a key frame: a catch-up that no one is sent, and beside it the rest of what the next frames build on.
 * Either end of a connection can write it, since both keep the same feeds.
 *
 *   rest = loads:small {place} count {place} parents held count {parts} (0 | 1 {count {trace}})
 */
import { BitSink } from '../bits/sink.js';
import { writeBindings } from '../motion/control-part.js';
import type { Feed, FeedList } from '../wire/feed.js';
import { writeGuarded } from '../wire/guarded.js';
import type { Layouts } from '../wire/layout.js';
import { FRAME, GUARDS, LOADS, OPENING, SNAPSHOTS } from '../wire/packets.js';
import { type PartReader, PROGRESS_BITS, WHOLE } from '../wire/parts.js';
import { RecordWriter } from '../wire/record.js';
import { firstResting, writeRecords, writeSnapshots } from '../wire/snapshot.js';
import type { Traces } from '../wire/trace.js';
import { Bag } from '../world/bag.js';
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import type { Store } from '../world/store.js';
import { join } from './format.js';

/** What one connection holds after a frame. */
export interface Holdings {
  readonly layouts: Layouts;
  readonly identity: number;
  readonly list: FeedList<Feed>;
  /** The guards of an entity whose fields it gets, a bit for each. */
  seen(entity: EntityImpl): number;
  /** Set while its motion is paced. */
  readonly traces: { get(feed: Feed): Traces | undefined } | undefined;
  /** What only the client's end knows: parents that it lacks, components that wait, and parts that it keeps. */
  readonly parents?: ReadonlyMap<EntityImpl, number>;
  readonly held?: ReadonlyMap<EntityImpl, ReadonlyMap<Store, number>>;
  readonly parts?: PartReader;
}

/** The columns of a component that a `wait` reference holds back. */
export function waitingColumns({ columns }: Store): Column[] {
  return columns.filter((column) => column.wire !== column);
}

export function writeKey(holdings: Holdings): Uint8Array {
  const { layouts, list } = holdings;
  const feeds = list.feeds.toSorted((a, b) =>
    firstResting(a) === firstResting(b) ? 0 : firstResting(a) - firstResting(b),
  );
  const places = new Map(feeds.map((feed, place) => [feed, place]));
  const rest = new BitSink();
  rest.putSmall(layouts.core.loads.length);
  for (const feed of list.feeds) rest.putSmall(places.get(feed)!);
  for (const feed of list.moving) rest.putSmall(places.get(feed)!);
  writeParents(rest, holdings);
  writeHeld(rest, holdings);
  writeParts(rest, holdings);
  if (rest.flag(holdings.traces !== undefined)) for (const feed of list.moving) writeTraces(rest, holdings, feed);
  return join([writeCatchUp(holdings, feeds), rest.toBytes()]);
}

function writeCatchUp({ layouts, identity, seen }: Holdings, feeds: readonly Feed[]): Uint8Array {
  const { core } = layouts;
  const out = new BitSink(1024);
  out.put(FRAME | OPENING | LOADS | SNAPSHOTS | GUARDS, 8);
  out.putWide(core.tick);
  out.putWide(identity);
  out.putSmall(core.loads.length);
  for (const { layout, base } of core.loads) {
    out.putSmall(layout.index);
    out.putWide(base);
  }
  if (core.protocol.simulations.length > 0) writeBindings(out, core, []);
  const [added, records] = [new Bag<Feed>(), new RecordWriter(layouts)];
  for (const feed of feeds) added.push(feed);
  writeSnapshots(out, core, added, (sink, { members }) => writeRecords(sink, members, records));
  layouts.byTable.forEach((layout) => {
    for (let row = 0; layout.guarded.length > 0 && row < layout.table.size; row++) {
      const entity = layout.table.entities[row];
      const guards = entity?.alive && layout.feeds[row] ? seen(entity) : 0;
      if (guards === 0) continue;
      out.flag(true);
      writeGuarded(out, layout, entity!, 0, guards, undefined);
    }
  });
  out.flag(false);
  return out.toBytes();
}

function writeParents(out: BitSink, { parents }: Holdings): void {
  const absent = [...(parents ?? [])].filter(([root, key]) => root.extra?.parent?.key !== key);
  out.putSmall(absent.length);
  for (const [root, key] of absent) {
    out.putWide(root.key);
    out.putWide(key);
  }
}

function writeHeld(out: BitSink, { held }: Holdings): void {
  for (const [entity, stores] of held ?? []) {
    for (const [store, sinceMs] of entity.alive ? stores : []) {
      out.flag(true);
      out.putWide(entity.key);
      out.putSmall(store.index);
      out.putFloat64(sinceMs);
      for (const column of waitingColumns(store)) column.write(out, entity.row);
    }
  }
  out.flag(false);
}

/** Each part is written as the wire's `parts` of one, since their numbers may have gaps. */
function writeParts(out: BitSink, { parts }: Holdings): void {
  const begin = (first: number, count: number): void => {
    out.put(Math.round((parts?.progress ?? 1) * WHOLE), PROGRESS_BITS);
    out.flag(parts?.isJoining ?? false);
    out.putWide(0);
    out.putWide(first);
    out.putSmall(count);
  };
  out.putSmall(parts?.parts.size ?? 0);
  begin(0, 0);
  for (const [number, bytes] of parts?.parts ?? []) {
    begin(number, 1);
    out.putBytes(bytes);
  }
}

function writeTraces(out: BitSink, { layouts, traces }: Holdings, feed: Feed): void {
  const slots = new Map(feed.members.slice(0, feed.movers).map((entity, slot) => [entity, slot]));
  for (let trace = traces!.get(feed)!.first; trace; trace = trace.next) {
    // A client keeps the trace of what has left the feed until its turn comes.
    if (!slots.has(trace.entity)) continue;
    out.putSmall(slots.get(trace.entity)!);
    out.putSmall(layouts.core.tick - trace.tick);
    out.putSmall(trace.span);
    for (const number of trace.lanes) out.putSignedWide(number);
  }
}
