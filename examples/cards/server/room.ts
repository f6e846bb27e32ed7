/** A table: four chairs, which people take over from bots and leave to them again. */
import { randomInt } from 'node:crypto';
import { type Connection, type Room, room } from 'replicore';
import { Chair, game, type join, type Listing, Player, Table } from '../shared/game.js';
import { PLAYERS } from '../shared/rules.js';
import { BOT_NAMES } from './bot.js';
import { Dealer } from './dealer.js';
import type { Pick } from './deck.js';

export const RECONNECT_MS = 60_000;

/** Tests pass a seeded `pick`. The default cannot be predicted from the cards that a player has seen. */
export function tableRoom(pick: Pick = randomInt): Room<undefined, typeof join> {
  return room(game, { capacity: PLAYERS, reconnectMs: RECONNECT_MS }, (server) => {
    const table = server.world.single(Table).get(Table);
    const players = BOT_NAMES.map((name, place) => server.world.spawn(Chair, { with: { Player: { name, place } } }));
    const dealer = new Dealer(server, players, pick);

    const playerOf = (connection: Connection) => players.find((player) => player.node!.owner === connection)!;

    function updateListing(): void {
      const people = players.map((player) => player.get(Player)).filter(({ presence }) => presence !== 'bot');
      server.metadata = { names: people.map(({ name }) => name) } satisfies Listing;
    }
    updateListing();

    server.onJoin((connection) => {
      const player = players.find((player) => player.get(Player).presence === 'bot')!;
      // Owning the chair is what shows this connection the hand, and lets it make the chair's calls.
      player.node!.give(connection);
      Object.assign(player.get(Player), { name: connection.join.name.trim() || 'Guest', presence: 'here', wins: 0 });
      if (table.winner === player) table.winner = null;
      updateListing();
    });

    server.onDrop((connection) => (playerOf(connection).get(Player).presence = 'away'));
    server.onResume((connection) => (playerOf(connection).get(Player).presence = 'here'));

    server.onLeave((connection) => {
      const player = playerOf(connection);
      Object.assign(player.get(Player), { name: BOT_NAMES[player.get(Player).place], presence: 'bot', wins: 0 });
      if (table.winner === player) table.winner = null;
      if (table.turn === player) dealer.startTurn(player);
      updateListing();
    });

    server.handle(Player.rpcs.deal, () => dealer.deal());
    server.handle(Player.rpcs.play, (player, { card, suit }) => dealer.play(player, card, suit));
    server.handle(Player.rpcs.draw, (player) => dealer.draw(player));
  });
}
