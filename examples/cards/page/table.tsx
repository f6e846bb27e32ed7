import type { ReactNode } from 'react';
import type { Client } from 'replicore';
import { useComponent, useQuery, useStatus } from 'replicore/react';
import { Player, Table } from '../shared/game.js';
import { isWild, PLAYERS } from '../shared/rules.js';
import { CardFace, SuitSign } from './card.js';
import { Hand } from './hand.js';
import { PlayerView } from './player.js';

/** Clockwise, from the player's own chair. */
const SIDES = ['south', 'west', 'north', 'east'];

export function TableView({ client, onLeave }: { client: Client; onLeave(): void }): ReactNode {
  const { world } = client;
  const isConnected = useStatus(client) === 'connected';
  const players = useQuery(world, Player);
  const table = useComponent(world.single(Table), Table)!;
  const winner = useComponent(table.winner, Player);
  const me = players.find((player) => player.node?.isOwner)!;
  const canMove = isConnected && table.turn === me;

  return (
    <main className="table">
      <button className="leave" onClick={onLeave}>
        Leave
      </button>
      {!isConnected && <p role="alert">Reconnecting…</p>}
      {players.map((player) => (
        <PlayerView
          key={player.id}
          world={world}
          player={player}
          side={SIDES[(player.get(Player).place - me.get(Player).place + PLAYERS) % PLAYERS]}
          turnEndsAt={table.turn === player ? table.turnEndsAt : undefined}
        />
      ))}
      {table.playing ? (
        <div className="middle piles">
          <button className="card stock" disabled={!canMove} onClick={() => me.call(Player.rpcs.draw, {})}>
            {table.deckSize > 0 ? 'Draw' : 'Pass'}
          </button>
          <CardFace key={table.top.rank + table.top.suit} card={table.top} />
          <p role="status">
            {canMove && <strong>Your turn</strong>}
            Play {isWild(table.top) ? 'an eight' : table.top.rank} or <SuitSign suit={table.suit} />
          </p>
        </div>
      ) : (
        <div className="middle">
          <h2>
            {winner ? (
              <>
                <bdi>{winner.name}</bdi> wins!
              </>
            ) : (
              'Wait for friends, or play the bots'
            )}
          </h2>
          <button className="primary" onClick={() => me.call(Player.rpcs.deal, {})}>
            Deal
          </button>
        </div>
      )}
      <Hand me={me} table={table} canMove={canMove} />
    </main>
  );
}
