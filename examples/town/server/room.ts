import { room, type Room } from 'replicore';
import { game } from '../shared/game.js';
import { townMap } from '../shared/map.js';
import { addCarts } from './carts.js';
import { addHouses, streamInteriors } from './houses.js';
import { addItems } from './items.js';
import { addPlayers, type Join } from './players.js';
import { addPlots } from './plots.js';
import { addVillagers } from './villagers.js';

/** For so long a player whose link has dropped stays in the town, with their bag and their seat. */
export const RECONNECT_MS = 20_000;

export interface TownOptions {
  readonly villagers?: number;
  /** This server's name in a cluster. The rules are the same without one; the page then tints nothing. */
  readonly name?: string;
}

export function townRoom({ villagers = 5000, name }: TownOptions = {}): Room<undefined, Join> {
  return room(game, { capacity: 100, permanent: true, reconnectMs: RECONNECT_MS }, (server) => {
    server.world.load(townMap);
    addPlayers(server);
    addHouses(server);
    addVillagers(server, villagers);
    addCarts(server);
    addItems(server);
    streamInteriors(server);
    if (name !== undefined) addPlots(server, name);
  });
}
