/** Each connection gets a player, and holds what is around that. The engine despawns a leaver's player. */
import { Transform2D, type Connection, type Server } from 'replicore';
import { PlayerPrefab } from '../shared/assets.js';
import { type Bag, Player } from '../shared/components.js';
import type { game } from '../shared/game.js';
import { town } from '../shared/map.js';
import { poseOf, setPose, transformAt, type Placed } from '../shared/pose.js';
import { placeNear, tidyName } from '../shared/rules.js';
import { SHOVE } from '../shared/throwing.js';

export const VIEW_RADIUS = 50;

export type Join = (typeof game)['~join'];
export type PlayerEntity = Placed<typeof Player | typeof Bag>;

/** A connection's player, which in a cluster may be a ghost. A handler's `from` is null when the server itself calls. */
export function playerOf(connection: Connection | null): PlayerEntity | undefined {
  return connection?.owned.find((one): one is PlayerEntity => one.has(Player));
}

export function addPlayers(server: Server<undefined, Join>): void {
  server.onJoin((connection) => {
    const number = connection.id - 1;
    // A cluster's ids run into the millions.
    const name = tidyName(connection.join.name) || `Guest ${connection.id % 1000}`;
    const player = server.world.spawn(PlayerPrefab, {
      owner: connection,
      with: {
        Transform2D: transformAt(town.starts[number % town.starts.length]),
        Player: { name, look: number % 256 },
      },
    });
    connection.view.follow(player, { radius: VIEW_RADIUS });
  });

  server.handle(Player.rpcs.shove, (player, { yaw }, from) => {
    if (from || player.parent || !player.has(Transform2D)) return;
    const pose = poseOf(player);
    const { x, z } = placeNear(town, { ...pose, yaw }, 0, SHOVE);
    setPose(player, x, z, pose.yaw);
  });
}
