import { room, type Room } from 'replicore';
import { game } from '../shared/game.js';
import { townMap } from '../shared/map.js';
import { addCarts } from './carts.js';
import { addHouses, streamInteriors } from './houses.js';
import { addItems } from './items.js';
import { addPlayers, type Join } from './players.js';
import { addVillagers } from './villagers.js';

/** For so long a player whose link has dropped stays in the town, with their bag and their seat. */
export const RECONNECT_MS = 20_000;

export function townRoom(villagers = 5000): Room<undefined, Join> {
  return room(game, { capacity: 100, permanent: true, reconnectMs: RECONNECT_MS }, (server) => {
    server.world.load(townMap);
    const players = addPlayers(server);
    addHouses(server, players);
    addVillagers(server, villagers);
    addCarts(server, players);
    addItems(server, players);
    streamInteriors(server, players);
  });
}
