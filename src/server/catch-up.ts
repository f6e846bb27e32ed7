/** What stands in for frames that a client does not get: a log of its calls, and then a snapshot of all that it holds. */
import { BitSink } from '../bits/sink.js';
import type { Layouts } from '../wire/layout.js';
import type { RecordWriter } from '../wire/record.js';
import { writeRecords } from '../wire/snapshot.js';
import type { EntityImpl } from '../world/entity.js';
import { eachMember } from '../world/tree.js';
import type { CallLog } from './call-log.js';
import type { ConnectionImpl } from './connection.js';
import type { ServerFeed } from './feed.js';
import type { Guards } from './guards.js';
import { inSnapshotOrder } from './interest.js';
import type { ViewImpl } from './view.js';

export class CatchUps {
  private readonly unsent = new BitSink();

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly records: RecordWriter,
    private readonly guards: Guards,
  ) {}

  /** Call before a frame is built for a connection that has a log. @returns False if it is to get none. */
  prepare(connection: ConnectionImpl, log: CallLog): boolean {
    const { calls, gone, view, isBehind, isPaused } = connection;
    for (let i = 0; i < calls.size; i++) if (isBehind || calls.items[i].isReliable) log.addCall(calls.items[i]);
    if (gone.length > 0) log.addGone([...gone]);
    if (log.nodes.size > 0) this.keepEnded(connection, log);
    if (!isBehind) return true;
    calls.clear();
    connection.visitors.clear();
    // The view goes on as if it got frames, so that calls are routed to it as to any other.
    this.unsent.reset();
    this.guards.write(this.unsent, view);
    if (isPaused) gone.length = 0;
    else {
      this.restart(view);
      connection.loads = 0;
    }
    return !isPaused;
  }

  /** A client that misses this frame may never have held a node that ends in it, and still gets its calls (rule R4). */
  private keepEnded({ view, visitors }: ConnectionImpl, log: CallLog): void {
    for (const root of log.nodes.keys()) {
      if (root.alive) continue;
      log.nodes.delete(root);
      if (!visitors.has(root) && !view.holds(this.layouts.feedOf(root))) continue;
      const members: EntityImpl[] = [];
      eachMember(root, (member) => members.push(member));
      log.addRecords((out) => this.writeVisitors(out, members));
    }
  }

  /** Writes entities that end in the frame that brings them. */
  writeVisitors(out: BitSink, entities: readonly EntityImpl[]): void {
    for (const { table, row } of entities) this.layouts.of(table).baseline.reset(row);
    writeRecords(out, entities, this.records);
  }

  /** Has every feed and guarded field of a view sent anew, as at a join. */
  private restart(view: ViewImpl): void {
    this.guards.forget(view);
    for (const bag of [view.added, view.dropped, view.eventful, view.stilled]) bag.clear();
    view.list.clear();
    for (const feed of [...view.places.keys()].sort(inSnapshotOrder)) view.added.push(feed);
  }
}
