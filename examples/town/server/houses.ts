import { Transform2D, type Peer, type Server, type Stop } from 'replicore';
import { Door, Furniture } from '../shared/components.js';
import { SWING_MS } from '../shared/doors.js';
import { town } from '../shared/map.js';
import { poseOf } from '../shared/pose.js';
import { canReachDoor } from '../shared/rules.js';
import { distance } from '../shared/space.js';
import type { House } from '../shared/town.js';
import { playerOf, VIEW_RADIUS } from './players.js';

/** Furniture is sent from the first distance and kept until the second, so that it does not flicker. */
const FURNISH_WITHIN = 14;
const UNFURNISH_BEYOND = 18;
const FURNISH_EVERY_MS = 200;

/** The named container that holds a house's furniture. */
const interiorOf = ({ name }: { name: string }): string => `interior ${name}`;

export function addHouses(server: Server): void {
  for (const { node, parent } of server.world.query(Furniture)) if (node && parent) node.container = interiorOf(parent);

  // Anyone who holds the house may call this, and that is from much farther than an arm's length.
  server.handle(Door.rpcs.toggle, (door, _args, from) => {
    const player = playerOf(from);
    if (!player || !door.has(Transform2D) || !canReachDoor(poseOf(player), poseOf(door))) return;
    const state = door.get(Door);
    state.open = !state.open;
    state.swungAt = server.world.nowMs + SWING_MS;
  });
}

/** A client holds every house in sight, but the furniture of only the nearest. */
export function streamInteriors(server: Server): void {
  const subscriptions = new WeakMap<Peer, Map<House, Stop>>();

  server.every(FURNISH_EVERY_MS, () => {
    for (const connection of server.connections) {
      const player = playerOf(connection);
      if (!player) continue;
      let held = subscriptions.get(connection);
      if (!held) {
        subscriptions.set(connection, (held = new Map<House, Stop>()));
        // A player who comes from another server brings their subscriptions along, but not the means to stop them.
        connection.view.clear();
        connection.view.follow(player, { radius: VIEW_RADIUS });
      }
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
