/** A world: its entity tree, its node tree, and the values of the chosen entity. */
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { usePoll } from '../api.js';
import { useId } from '../route.js';
import { EntityDetail } from './entity-detail.js';
import { Empty, Panel } from './panel.js';
import { Tree } from './tree.js';

interface Props {
  /** A room's id, or a name in the host's `worlds`. */
  readonly world: string;
  /** Changes when the world has jumped, so that the trees follow at once. */
  readonly moment?: number;
  /** More about the chosen entity. */
  readonly below?: (entity: number) => ComponentChildren;
}

export function WorldPanel({ world, moment, below }: Props) {
  const [entity, choose] = useId('entity');
  const [filter, setFilter] = useState('');
  const { data, error, refresh } = usePoll('world.entity', entity === undefined ? undefined : { world, entity }, 200);
  const shared = { world, moment, filter, chosen: entity, onChoose: choose };
  const search = (
    <input
      type="search"
      aria-label="Filter"
      placeholder="Name, component, #id, @owner"
      maxLength={200}
      value={filter}
      onInput={(event) => setFilter(event.currentTarget.value)}
    />
  );
  return (
    <>
      <Panel title="Entities" actions={search} flush>
        <Tree {...shared} tree="entities" marked={entity} />
      </Panel>
      <Panel title="Nodes" class="nodes" flush>
        <Tree {...shared} tree="nodes" marked={data?.node?.root.id ?? entity} />
      </Panel>
      <div class="stack wide">
        <Panel title="Values" flush>
          {data ? (
            <EntityDetail key={entity} world={world} entity={data} onChoose={choose} onEdited={refresh} />
          ) : (
            (error || entity === undefined) && <Empty>{error ?? 'Choose an entity to see its values.'}</Empty>
          )}
        </Panel>
        {data && below?.(data.id)}
      </div>
    </>
  );
}
