/** Records a room or one of its connections, and lists the recordings to play. */
import { useState } from 'preact/hooks';
import { ask, usePoll } from '../api.js';
import { bytes, count, duration } from '../format.js';
import { go, useParam } from '../route.js';
import { Empty, Panel, Problem } from '../widgets/panel.js';
import { Player } from './replay-player.js';
import './recordings.css';
import type { ViewProps } from './view.js';

function Start({ room, onStart }: { room: string; onStart: (connection: number | undefined) => void }) {
  const { data: players = [] } = usePoll('rooms.players', { room }, 1000);
  const [chosen, choose] = useState('');
  // One that has left stays chosen, so that the whole room and its secrets are not recorded in its place.
  const ids = new Set([...players.map(({ id }) => String(id)), ...(chosen ? [chosen] : [])]);
  return (
    <div class="row">
      <select aria-label="What to record" value={chosen} onChange={(event) => choose(event.currentTarget.value)}>
        <option value="">The whole room</option>
        {[...ids].map((id) => (
          <option key={id} value={id}>
            Connection {id}
          </option>
        ))}
      </select>
      <button class="primary" onClick={() => onStart(chosen ? Number(chosen) : undefined)}>
        Record
      </button>
    </div>
  );
}

export function RecordingsView({ room }: ViewProps) {
  const { data, error, refresh } = usePoll('recordings.list', {}, 1000);
  const [name] = useParam('recording');
  const [refusal, setRefusal] = useState<unknown>();
  const act = (work: Promise<unknown>): void => void work.then(() => setRefusal(undefined), setRefusal).then(refresh);
  const choose = (recording: string): void =>
    void (recording !== name && go({ recording, tick: undefined, entity: undefined }));
  const stop = (stopped: string): void => act(ask('recordings.stop', { name: stopped }).then(() => choose(stopped)));
  return (
    <>
      <div class="stack side">
        <Panel title="Record" class="fit recorder">
          {room ? (
            <Start
              key={room.id}
              room={room.id}
              onStart={(connection) => act(ask('recordings.start', { room: room.id, connection }))}
            />
          ) : (
            <span class="muted">No room is running. One opens when a client joins.</span>
          )}
          {data?.running.map((one) => (
            <div key={one.name} class="row" title={one.name}>
              <span class="badge bad">recording</span>
              <span class="subject">
                {one.connection === undefined ? `Room ${one.room.slice(0, 6)}` : `@${one.connection}`}{' '}
                <span class="muted">
                  {duration(one.durationMs)} · {bytes(one.bytes)}
                </span>
              </span>
              <button onClick={() => stop(one.name)}>Stop</button>
            </div>
          ))}
          <Problem error={refusal ?? error ?? data?.problem} />
        </Panel>
        <Panel title="Recordings" flush>
          {data?.files.map((file) => (
            <button
              key={file.name}
              class={`item recording ${file.name === name ? 'selected' : ''}`}
              title={`${file.name}\n${new Date(file.modifiedMs).toLocaleString()}`}
              onClick={() => choose(file.name)}
            >
              <span class="subject">{file.name.replace(/\.replay$/, '')}</span>
              <span class="muted">{bytes(file.bytes)}</span>
            </button>
          ))}
          {data && data.fileCount > data.files.length && (
            <div class="section muted">And {count(data.fileCount - data.files.length)} older ones.</div>
          )}
          {data?.fileCount === 0 && <Empty>The project's recordings folder has no .replay files.</Empty>}
        </Panel>
      </div>
      {name === undefined ? (
        <Panel title="Replay">
          <Empty>Choose a recording to play it.</Empty>
        </Panel>
      ) : (
        <Player key={name} name={name} fileBytes={data?.files.find((file) => file.name === name)?.bytes} />
      )}
    </>
  );
}
