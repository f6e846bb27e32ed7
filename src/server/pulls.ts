/** Keeps track of what `pull` references point at (rule F4). */
import type { Layouts } from '../wire/layout.js';
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, GUARDED, LOCAL } from '../world/flags.js';
import type { Table } from '../world/table.js';
import { nodeRootOf } from '../world/tree.js';
import type { ServerFeed } from './feed.js';
import type { Rules } from './rules.js';

export interface Pull {
  /** The root of the referent's node. */
  readonly target: EntityImpl;
  /** The guard on the field, or -1. A client that does not get the field does not get the referent through it. */
  readonly guard: number;
}

export class Pulls {
  readonly byHolder = new Map<EntityImpl, readonly Pull[]>();
  readonly inUse: boolean;
  private readonly columns: (readonly Column[])[] = [];

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly rules: Rules,
  ) {
    const fields = layouts.core.protocol.components.items.flatMap((component) => component.fields);
    this.inUse = fields.some(({ type }) => type.rules.some(({ pull }) => pull));
  }

  columnsOf(table: Table): readonly Column[] {
    return (this.columns[table.index] ??= table.columns.filter(
      ({ type, flag }) => flag !== LOCAL && type.rules.some(({ pull }) => pull),
    ));
  }

  /** Reads an entity's references again. */
  update(holder: EntityImpl): void {
    const { table, row, entry } = holder;
    const pulls: Pull[] = [];
    for (const column of holder.alive && !holder.extra?.released ? this.columnsOf(table) : []) {
      if (column.store.present[row] === ABSENT) continue;
      const guard = column.flag === GUARDED ? entry.guardOf(column.field!) : -1;
      column.type.refs(column.raw(row), (id, { pull }) => {
        const referent = pull ? table.core.index.get(id) : undefined;
        const target = referent && nodeRootOf(referent);
        if (target) pulls.push({ target, guard });
      });
    }
    const old = this.byHolder.get(holder) ?? [];
    const same = ({ target, guard }: Pull, i: number): boolean => target === old[i].target && guard === old[i].guard;
    if (old.length === pulls.length && pulls.every(same)) return;
    for (const { target } of pulls) this.rules.mark(target, 1);
    for (const { target } of old) this.rules.mark(target, -1);
    if (pulls.length > 0) this.byHolder.set(holder, pulls);
    else this.byHolder.delete(holder);
    for (const view of this.layouts.feedOf(holder)?.holders ?? []) view.stale = true;
  }
}
