/** The page's shell: the list of views, the chosen room, and whether the server answers. */
import './style.css';
import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import { adoptToken, setToken, status, usePoll } from './api.js';
import { go, useParam } from './route.js';
import { VIEWS } from './views/index.js';
import type { RoomRow } from './views/view.js';
import { Empty, Panel, Problem } from './widgets/panel.js';

const STATUS = { live: 'Live', lost: 'Reconnecting', locked: 'Locked' };

function Lock({ onToken }: { onToken: () => void }) {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setToken(String(new FormData(event.target as HTMLFormElement).get('token')));
    onToken();
  };
  return (
    <Panel title="Locked">
      <Empty>
        <p>This inspector needs the token that was given to serve.</p>
        <form class="row" onSubmit={submit}>
          <input name="token" type="password" aria-label="Token" autofocus />
          <button class="primary">Open</button>
        </form>
      </Empty>
    </Panel>
  );
}

/** A server that was replaced has new ids, so a room of the same kind stands in for one that is gone. */
function useRoom(rooms: readonly RoomRow[]): RoomRow | undefined {
  const [[id], [kind]] = [useParam('room'), useParam('kind')];
  const room = rooms.find((one) => one.id === id) ?? rooms.find((one) => one.kind === kind) ?? rooms.at(0);
  useEffect(() => room && go({ room: room.id, kind: room.kind }), [room?.id, id]);
  return room;
}

function Inspector() {
  const state = status.use();
  const { data: rooms, error, refresh } = usePoll('rooms.list', {}, 1000);
  const room = useRoom(rooms ?? []);
  const [viewId] = useParam('view');
  const { id, title, View, needsRoom } = VIEWS.find((view) => view.id === viewId) ?? VIEWS[0];
  const choose = (chosen: string): void => go({ room: chosen, entity: undefined, connection: undefined });
  return (
    <>
      <header>
        <strong>Replicore</strong>
        <nav>
          {VIEWS.map((view) => (
            <button key={view.id} aria-current={view.id === id} onClick={() => go({ view: view.id })}>
              {view.title}
            </button>
          ))}
        </nav>
        {room && (
          <select aria-label="Room" value={room.id} onChange={(event) => choose(event.currentTarget.value)}>
            {rooms!.map((one) => (
              <option key={one.id} value={one.id}>
                {one.kind} · {one.id.slice(0, 6)}
              </option>
            ))}
          </select>
        )}
        <span role="status" class={`badge ${state === 'live' ? 'good' : 'bad'}`}>
          {STATUS[state]}
        </span>
      </header>
      <Problem error={error} />
      <main>
        {state === 'locked' ? (
          <Lock onToken={refresh} />
        ) : needsRoom && !room ? (
          <Panel title={title}>{rooms && <Empty>No room is running. One opens when a client joins.</Empty>}</Panel>
        ) : (
          <View key={needsRoom ? id + room!.id : id} room={room} />
        )}
      </main>
    </>
  );
}

adoptToken();
addEventListener('hashchange', adoptToken);
render(<Inspector />, document.body);
