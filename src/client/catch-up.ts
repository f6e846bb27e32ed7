/** A catch-up is merged by id into what the client holds: all of that is let go, and what its snapshots bring stays. */
import type { Feed, FeedList } from '../wire/feed.js';
import { inject } from '../wire/values.js';
import type { EntityImpl } from '../world/entity.js';
import type { Mirror } from './mirror.js';

/** Entities, each with the guards that it was seen through. */
export type Seen = readonly (readonly [EntityImpl, number])[];

/** Call before a catch-up's snapshots are read. */
export function letGo(list: FeedList<Feed>, mirror: Mirror): Seen {
  const seen: [EntityImpl, number][] = [];
  mirror.layouts.byTable.forEach(({ table, guarded, feeds }) => {
    for (let row = 0; guarded.length > 0 && row < table.size; row++) {
      if (!feeds[row] || table.seen[row] === 0) continue;
      seen.push([table.entities[row]!, table.seen[row]]);
      table.seen[row] = 0;
    }
  });
  for (const feed of list.feeds) mirror.drop(feed);
  list.clear();
  return seen;
}

/** Call after its guarded fields: those that it did not bring are hidden now. What leaves keeps them to the end. */
export function hideOmitted(seen: Seen, { layouts, journal }: Mirror): void {
  for (const [entity, had] of seen) {
    const { table, row } = entity;
    const layout = layouts.of(table);
    if (!layout.feeds[row]) table.seen[row] = had;
    layout.guarded.forEach((columns, guard) => {
      if ((had & ~table.seen[row] & (1 << guard)) === 0) return;
      for (const column of columns) inject(column, row, layout.baseOf(entity, column), journal);
    });
  }
}
