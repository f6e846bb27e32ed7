/** Riders are children of their cart, and the driver owns it. */
import { Transform2D, type Entity, type Server } from 'replicore';
import { NitroBottle, SignalNitroTaken, Vehicle } from '../generated/index.js';
import { Player, Rider } from '../shared/components.js';
import { TICK_RATE } from '../shared/game.js';
import { CART_SEATS } from '../shared/kinds.js';
import { town } from '../shared/map.js';
import { poseOf, setPose, type Placed } from '../shared/pose.js';
import { canReach, placeNear } from '../shared/rules.js';
import { REFILL_SECONDS } from '../shared/vehicle/nitro.js';
import { playerOf } from './players.js';

const DRIVERS_SEAT = 0;
const STEP_DOWN = 1.7;

export function addCarts(server: Server): void {
  server.handle(Vehicle.rpcs.climbIn, (cart, _args, from) => {
    const player = playerOf(from);
    if (!player || !cart.has(Transform2D) || !canReach(town, poseOf(player), poseOf(cart))) return;
    // In a cluster the two may be on different servers, and so what can change meanwhile is checked inside.
    server.gather([cart, player], () => {
      if (player.parent) return;
      const taken = cart.children.map((rider) => rider.get(Rider)?.seat);
      const seat = CART_SEATS.findIndex((_, index) => !taken.includes(index));
      if (seat < 0) return player.call(Player.rpcs.tell, { text: 'The cart is full.' });
      player.setParent(cart);
      player.add(Rider, { seat });
      setPose(player, CART_SEATS[seat].x, CART_SEATS[seat].z, 0);
      if (seat !== DRIVERS_SEAT) return;
      cart.get(Vehicle).Flags.Parking = false;
      // Passengers stay their own: `give` skips what another connection owns.
      cart.node?.give(player.node!.owner);
    });
  });

  SignalNitroTaken.on(server.world, (bottle) => {
    const backAt = server.tick + REFILL_SECONDS * TICK_RATE;
    if (bottle?.has(NitroBottle)) server.gather([bottle], () => (bottle.get(NitroBottle).BackAt = backAt));
  });

  server.handle(Player.rpcs.climbOut, (player) => {
    if (player.parent?.has(Transform2D) && !isDriver(player)) stepDown(player, player.parent);
  });

  // A driver's tab draws the cart ahead of the server, and others behind. Only at rest can it change over unseen.
  server.onTick(() => {
    for (const cart of server.world.query(Vehicle, Transform2D)) {
      const { Flags, ForwardSpeed } = cart.get(Vehicle);
      const driver = Flags.Parking && ForwardSpeed === 0 && cart.children.find(isDriver);
      if (!driver) continue;
      // Detached first, or `give` would take the driver's own player along with the cart.
      stepDown(driver, cart);
      cart.node?.give(null);
    }
  });
}

function isDriver(player: Entity): boolean {
  return player.get(Rider)?.seat === DRIVERS_SEAT;
}

function stepDown(player: Entity, cart: Placed): void {
  if (!player.has(Transform2D) || !player.has(Rider)) return;
  const { seat } = player.get(Rider);
  const pose = poseOf(cart);
  const { x, z } = placeNear(town, pose, (CART_SEATS[seat].x < 0 ? -1 : 1) * (Math.PI / 2 + seat * 0.3), STEP_DOWN);
  player.setParent(null);
  player.remove(Rider);
  setPose(player, x, z, pose.yaw);
}
