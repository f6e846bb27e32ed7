/** Clears what the placer noted about rows and feeds, once the tick has no more use for it. */
import type { Layouts } from '../wire/layout.js';
import { settleAll } from '../wire/values.js';
import type { Bag } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import { CHANGED, DEAD, ENTERING, LINKED, MOVED } from '../world/flags.js';
import type { Containers } from './containers.js';
import type { ServerFeed } from './feed.js';
import type { Rules } from './rules.js';

export function settleRows({ items, size }: Bag<EntityImpl>, layouts: Layouts): void {
  for (let i = 0; i < size; i++) {
    const { table, row, extra } = items[i];
    const layout = layouts.byTable[table.index];
    if (table.flags[row] & CHANGED) settleAll(layout.plain, row);
    if (table.flags[row] & DEAD || extra?.released) layout.baseline.stop(row);
    table.flags[row] &= ~(MOVED | CHANGED | LINKED);
  }
}

function settleEntering({ items, size }: Bag<EntityImpl>): void {
  for (let i = 0; i < size; i++) items[i].table.flags[items[i].row] &= ~ENTERING;
}

export function settleFeeds({ items, size }: Bag<ServerFeed>, containers: Containers): void {
  for (let i = 0; i < size; i++) {
    containers.watch(items[i]);
    settleEntering(items[i].events!.entering);
  }
}

export function releaseRows({ items, size }: Bag<EntityImpl>, layouts: Layouts, rules: Rules): void {
  for (let i = 0; i < size; i++) {
    const { table, row } = items[i];
    const layout = layouts.byTable[table.index];
    layout.feeds[row] = undefined;
    layout.slots[row] = 0;
    rules.forget(items[i]);
    table.release(row);
  }
}
