import { Transform2D, type Peer, type Server, type Stop } from 'replicore';
import { Door, Furniture } from '../shared/components.js';
import { SWING_MS } from '../shared/doors.js';
import { town } from '../shared/map.js';
import { poseOf } from '../shared/pose.js';
import { canReachDoor } from '../shared/rules.js';
import { distance } from '../shared/space.js';
import type { House } from '../shared/town.js';
import type { Players } from './players.js';

/** Furniture is sent from the first distance and kept until the second, so that it does not flicker. */
const FURNISH_WITHIN = 14;
const UNFURNISH_BEYOND = 18;
const FURNISH_EVERY_MS = 200;

/** The named container that holds a house's furniture. */
const interiorOf = ({ name }: { name: string }): string => `interior ${name}`;

export function addHouses(server: Server, players: Players): void {
  for (const { node, parent } of server.world.query(Furniture)) if (node && parent) node.container = interiorOf(parent);

  // Anyone who holds the house may call this, and that is from much farther than an arm's length.
  server.handle(Door.rpcs.toggle, (door, _args, from) => {
    const player = players(from);
    if (!player || !door.has(Transform2D) || !canReachDoor(poseOf(player), poseOf(door))) return;
    const state = door.get(Door);
    state.open = !state.open;
    state.swungAt = server.world.nowMs + SWING_MS;
  });
}

/** A client holds every house in sight, but the furniture of only the nearest. */
export function streamInteriors(server: Server, players: Players): void {
  const subscriptions = new WeakMap<Peer, Map<House, Stop>>();
  server.onJoin((connection) => subscriptions.set(connection, new Map()));

  server.every(FURNISH_EVERY_MS, () => {
    for (const connection of server.connections) {
      const player = players(connection);
      const held = subscriptions.get(connection);
      if (!player || !held) continue;
      const at = poseOf(player);
      for (const house of town.houses) {
        const gap = distance(at, house);
        const stop = held.get(house);
        if (!stop && gap < FURNISH_WITHIN) {
          held.set(house, connection.view.subscribe(interiorOf(house)));
        } else if (stop && gap > UNFURNISH_BEYOND) {
          stop();
          held.delete(house);
        }
      }
    }
  });
}
