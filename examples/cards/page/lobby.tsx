import { type ReactNode, useEffect, useState } from 'react';
import type { Client, RoomInfo } from 'replicore';
import { listRooms } from 'replicore/client';
import { type Listing, NAME_LENGTH } from '../shared/game.js';
import { PLAYERS, TURN_MS } from '../shared/rules.js';
import { CardFace } from './card.js';
import { SERVER, sitDown, type Wish } from './session.js';

const REFRESH_MS = 1500;

/** The tables, or null while the server does not answer. */
function useTables(): RoomInfo<unknown, Listing>[] | null {
  const [tables, setTables] = useState<RoomInfo<unknown, Listing>[] | null>([]);
  useEffect(() => {
    const refresh = () => void listRooms<unknown, Listing>(SERVER).then(setTables, () => setTables(null));
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return tables;
}

export function Lobby({ onSeated, notice }: { onSeated(client: Client): void; notice?: string }): ReactNode {
  const tables = useTables();
  const [name, setName] = useState(sessionStorage.getItem('cards.name') ?? '');
  const [problem, setProblem] = useState(notice);
  const [busy, setBusy] = useState(false);

  function join(wish: Wish) {
    sessionStorage.setItem('cards.name', name);
    setBusy(true);
    sitDown({ ...wish, join: { name } }).then(onSeated, (error: Error) => {
      setProblem(error.message);
      setBusy(false);
    });
  }

  return (
    <main className="lobby">
      <div className="fan" aria-hidden>
        <CardFace card={{ rank: '8', suit: 'clubs' }} />
        <CardFace card={{ rank: '8', suit: 'hearts' }} />
        <CardFace card={{ rank: '8', suit: 'spades' }} />
      </div>
      <h1>Crazy Eights</h1>
      <p>
        Play a card of the same suit or rank, or draw one. An eight fits anything, and names the next suit. You have{' '}
        {TURN_MS / 1000} seconds a turn, and the first to run out of cards wins.
      </p>
      <fieldset disabled={busy}>
        <form action={() => join({})}>
          <input
            aria-label="Your name"
            placeholder="Your name"
            maxLength={NAME_LENGTH}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <button className="primary">Play</button>
          <button type="button" onClick={() => join({ create: true })}>
            New table
          </button>
        </form>
        {problem && <p role="alert">{problem}</p>}
        <ul>
          {tables?.map(({ id, metadata, players, locked }) => (
            <li key={id}>
              <span className="names">{metadata.names.join(', ')}</span>
              <small>{locked ? 'playing' : `${players} of ${PLAYERS}`}</small>
              <button disabled={locked || players === PLAYERS} onClick={() => join({ id })}>
                Join
              </button>
            </li>
          ))}
        </ul>
        {!tables?.length && <small>{tables ? 'No tables yet. Bots fill empty chairs.' : 'The server is away.'}</small>}
      </fieldset>
    </main>
  );
}
