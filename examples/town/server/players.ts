/** Each connection gets a player, and holds what is around that. The engine despawns a leaver's player. */
import type { Peer, Server } from 'replicore';
import type { Bag, Player } from '../shared/components.js';
import type { game } from '../shared/game.js';
import { town } from '../shared/map.js';
import { transformAt, type Placed } from '../shared/pose.js';
import { PlayerPrefab } from '../shared/assets.js';
import { tidyName } from '../shared/rules.js';

export const VIEW_RADIUS = 50;

export type Join = (typeof game)['~join'];
export type PlayerEntity = Placed<typeof Player | typeof Bag>;
/** Finds a connection's player. It takes a handler's `from`, which is null when the server itself calls. */
export type Players = (connection: Peer | null) => PlayerEntity | undefined;

export function addPlayers(server: Server<undefined, Join>): Players {
  const players = new WeakMap<Peer, PlayerEntity>();

  server.onJoin((connection) => {
    const number = connection.id - 1;
    const player = server.world.spawn(PlayerPrefab, {
      owner: connection,
      with: {
        Transform2D: transformAt(town.starts[number % town.starts.length]),
        Player: { name: tidyName(connection.join.name) || `Guest ${connection.id}`, look: number % 256 },
      },
    });
    players.set(connection, player);
    connection.view.follow(player, { radius: VIEW_RADIUS });
  });

  return (connection) => (connection ? players.get(connection) : undefined);
}
