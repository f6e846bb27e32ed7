/** Records a room or one of its connections, and lists the recordings to play. */
import { useRef, useState } from 'preact/hooks';
import { ask, usePoll } from '../api.js';
import { bytes, count, duration } from '../format.js';
import { go, useParam } from '../route.js';
import { Empty, Panel, Problem } from '../widgets/panel.js';
import { download, upload } from './recording-files.js';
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

interface Listed {
  readonly name: string;
  readonly bytes: number;
  readonly modifiedMs: number;
}

function Item({ one, chosen, onChoose }: { one: Listed; chosen?: string; onChoose: (name: string) => void }) {
  const title = one.name.slice(one.name.lastIndexOf('/') + 1);
  return (
    <button
      class={`item recording ${one.name === chosen ? 'selected' : ''}`}
      title={`${title}\n${new Date(one.modifiedMs).toLocaleString()}`}
      onClick={() => onChoose(one.name)}
    >
      <span class="subject">{title.replace(/\.replay$/, '')}</span>
      <span class="muted">{bytes(one.bytes)}</span>
    </button>
  );
}

function OpenFile({ onFile }: { onFile: (file: File) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const take = (): void => {
    const file = input.current!.files?.[0];
    // So that the same file can be chosen again.
    input.current!.value = '';
    if (file) onFile(file);
  };
  return (
    <>
      <input ref={input} type="file" accept=".replay" hidden onChange={take} />
      <button onClick={() => input.current!.click()}>Open a file…</button>
    </>
  );
}

export function RecordingsView({ room }: ViewProps) {
  const { data, error, refresh } = usePoll('recordings.list', {}, 1000);
  const [name] = useParam('recording');
  const [refusal, setRefusal] = useState<unknown>();
  const act = (work: Promise<unknown>): void => void work.then(() => setRefusal(undefined), setRefusal).then(refresh);
  const choose = (recording: string | undefined): void =>
    void (recording !== name && go({ recording, tick: undefined, entity: undefined }));
  const stop = (stopped: string): void => act(ask('recordings.stop', { name: stopped }).then(() => choose(stopped)));
  const discard = (gone: string): void => act(ask('recordings.discard', { name: gone }).then(() => choose(undefined)));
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
            <div key={one.name} class="row">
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
        <Panel title="In memory" actions={<OpenFile onFile={(file) => act(upload(file).then(choose))} />} flush>
          {data?.kept.map((one) => (
            <div key={one.name}>
              <Item one={one} chosen={name} onChoose={choose} />
              {one.name === name && (
                <div class="section row">
                  <button onClick={() => act(download(name))}>Download</button>
                  <button onClick={() => discard(name)}>Discard</button>
                </div>
              )}
            </div>
          ))}
          {data && (
            <div class="section muted">
              {Math.ceil((100 * data.keptBytes) / data.mostBytes)}% of {data.mostBytes / 2 ** 20} MiB is used. These are
              gone when the server stops or reloads, so download what you want to keep.
            </div>
          )}
        </Panel>
        <Panel title="In the project" flush>
          <Problem error={data?.folderProblem} />
          {data?.files.map((one) => (
            <Item key={one.name} one={one} chosen={name} onChoose={choose} />
          ))}
          {data && data.fileCount > data.files.length && (
            <div class="section muted">And {count(data.fileCount - data.files.length)} older ones.</div>
          )}
          {data?.fileCount === 0 && !data.folderProblem && (
            <Empty>The project's recordings folder has no .replay files.</Empty>
          )}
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
