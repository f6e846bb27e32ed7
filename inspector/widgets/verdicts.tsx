/** Why each client does or does not see an entity. */
import { useState } from 'preact/hooks';
import { usePoll } from '../api.js';
import { Empty, Panel, Problem } from './panel.js';

export function Verdicts({ room, entity }: { room: string; entity: number }) {
  const [connection, choose] = useState<number>();
  const { data, error } = usePoll('rooms.explain', { room, entity, connection });
  const choice = (
    <select
      aria-label="Client"
      value={connection ?? ''}
      onChange={(event) => choose(Number(event.currentTarget.value) || undefined)}
    >
      <option value="">All clients</option>
      {data?.connections.map((id) => (
        <option key={id} value={id}>
          Connection {id}
        </option>
      ))}
    </select>
  );
  const unlisted = data && connection === undefined ? data.connections.length - data.verdicts.length : 0;
  return (
    <Panel title="Who sees it, and why" class="fit" actions={choice}>
      <Problem error={error} />
      {data?.verdicts.length === 0 && <Empty>No client is connected.</Empty>}
      {data?.verdicts.map(({ connection: id, holds, text }) => (
        <p key={id} class="verdict">
          <span class={`badge ${holds ? 'good' : 'bad'}`}>{holds ? 'yes' : 'no'}</span>
          <span>{text}</span>
        </p>
      ))}
      {unlisted > 0 && <p class="muted">And {unlisted} more. Choose one above.</p>}
    </Panel>
  );
}
