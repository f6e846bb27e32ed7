import { room, type Room } from 'replicore';
import { game } from '../shared/game.js';
import { addCarts } from './carts.js';
import { addHouses, streamInteriors } from './houses.js';
import { addItems } from './items.js';
import { addMovement } from './movement.js';
import { addPlayers, type Join } from './players.js';
import { addVillagers } from './villagers.js';

export function townRoom(villagers = 5000): Room<undefined, Join> {
  return room(game, { capacity: 100, permanent: true }, (server) => {
    const players = addPlayers(server);
    const isDoorOpen = addHouses(server, players);
    addVillagers(server, villagers);
    addCarts(server, players);
    addItems(server, players);
    addMovement(server, isDoorOpen);
    streamInteriors(server, players);
  });
}
