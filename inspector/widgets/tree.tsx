/** One tree of a world. The server keeps no state for it, and sends only the rows in sight. */
import { useEffect, useState } from 'preact/hooks';
import type { Row, RowId, Tree as TreeName } from '../../src/inspector/outline.js';
import { ask, usePoll } from '../api.js';
import { count } from '../format.js';
import { Empty, Problem } from './panel.js';
import { VirtualList } from './virtual-list.js';

interface Props {
  readonly world: string;
  readonly moment?: number;
  readonly tree: TreeName;
  readonly filter: string;
  /** The entity to bring into sight, and the one whose row stands for it in this tree. */
  readonly chosen: number | undefined;
  readonly marked: number | undefined;
  readonly onChoose: (entity: number) => void;
}

const MOST_ROWS = 500;

export function Tree({ world, moment, tree, filter, chosen, marked, onChoose }: Props) {
  const [open, setOpen] = useState<readonly RowId[]>([]);
  const [range, setRange] = useState({ from: 0, count: 0 });
  const [reveal, setReveal] = useState<{ row: number; total: number }>();
  const { data, error, refresh } = usePoll('world.rows', { world, tree, filter, open, ...range }, 1000, true);
  useEffect(() => void (moment !== undefined && refresh()), [moment]);
  // Until the rows of the opened tree have come, the list must already be long enough to scroll there.
  useEffect(() => setReveal(undefined), [data]);
  useEffect(() => {
    if (chosen === undefined) return;
    let isOver = false;
    ask('world.reveal', { world, tree, filter, open, entity: chosen }).then(
      (found) => {
        if (isOver) return;
        setOpen(found.open);
        setReveal(found);
      },
      // The entity's own panel says that it is gone.
      () => {},
    );
    return () => void (isOver = true);
  }, [chosen, filter]);

  const toggle = (id: RowId): void => setOpen(open.includes(id) ? open.filter((other) => other !== id) : [...open, id]);
  const onKey = (event: KeyboardEvent): void => {
    const rows = data?.rows.filter(({ id }) => typeof id === 'number') ?? [];
    const at = rows.findIndex(({ id }) => id === marked);
    const next = rows[at + (event.key === 'ArrowDown' ? 1 : -1)];
    if (!event.key.startsWith('Arrow')) return;
    event.preventDefault();
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') return void (next && onChoose(next.id as number));
    if (marked !== undefined && open.includes(marked) === (event.key === 'ArrowLeft')) toggle(marked);
  };
  const line = ({ id, depth, name, size, note, owner, isGhost, isLocal }: Row) => (
    <div
      role="treeitem"
      aria-level={depth + 1}
      aria-expanded={size > 0 ? open.includes(id) : undefined}
      aria-selected={id === marked}
      class={`item ${id === marked ? 'selected' : ''}`}
      style={{ paddingLeft: `${4 + 14 * depth}px` }}
      onClick={() => (typeof id === 'number' ? onChoose(id) : toggle(id))}
    >
      <span
        class="twisty"
        onClick={(event) => {
          if (size === 0) return;
          event.stopPropagation();
          toggle(id);
        }}
      />
      <span class={isLocal || isGhost ? 'muted' : ''}>{name}</span>
      {typeof id === 'number' ? <span class="muted mono">#{id}</span> : <span class="badge">{count(size)}</span>}
      {owner !== undefined && <span class="badge accent">@{owner}</span>}
      {isGhost && <span class="badge">ghost</span>}
      <span class="note">{note}</span>
    </div>
  );
  if (error) return <Problem error={error} />;
  if (data?.total === 0) return <Empty>{filter ? 'Nothing matches.' : `There are no ${tree}.`}</Empty>;
  return (
    <div role="tree" class="tree" tabIndex={0} onKeyDown={onKey}>
      <VirtualList
        count={Math.max(data?.total ?? 0, reveal?.total ?? 0)}
        reveal={reveal}
        onRange={(from, size) => setRange({ from, count: Math.min(size, MOST_ROWS) })}
        renderRow={(index) => data?.rows[index - data.from] && line(data.rows[index - data.from])}
      />
    </div>
  );
}
