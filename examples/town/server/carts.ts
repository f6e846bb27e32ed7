/** Riders are children of their cart, and the driver owns it. */
import { Transform2D, type Server } from 'replicore';
import { Cart, Player, Rider, Steering, STILL } from '../shared/components.js';
import { CART_SEATS } from '../shared/kinds.js';
import { town } from '../shared/map.js';
import { poseOf, setPose, transformAt } from '../shared/pose.js';
import { CartPrefab } from '../shared/prefabs.js';
import { canReach } from '../shared/rules.js';
import { placeNear } from './movement.js';
import type { Players } from './players.js';

const DRIVERS_SEAT = 0;
const STEP_DOWN = 1.7;

export function addCarts(server: Server, players: Players): void {
  town.carts.forEach((pose, look) => {
    server.world.spawn(CartPrefab, { with: { Transform2D: transformAt(pose), Cart: { look } } });
  });

  server.handle(Cart.rpcs.climbIn, (cart, _args, from) => {
    const player = players(from);
    if (!player || player.parent || !cart.has(Transform2D) || !canReach(town, poseOf(player), poseOf(cart))) return;
    const taken = cart.children.map((rider) => rider.get(Rider)?.seat);
    const seat = CART_SEATS.findIndex((_, index) => !taken.includes(index));
    if (seat < 0) return player.call(Player.rpcs.tell, { text: 'The cart is full.' });
    player.setParent(cart);
    player.add(Rider, { seat });
    player.get(Steering).wish = STILL;
    setPose(player, CART_SEATS[seat].x, CART_SEATS[seat].z, 0);
    // Passengers stay their own: `give` skips what another connection owns.
    if (seat === DRIVERS_SEAT) cart.node?.give(from);
  });

  server.handle(Player.rpcs.climbOut, (player) => {
    const cart = player.parent;
    if (!cart?.has(Transform2D) || !player.has(Transform2D) || !player.has(Rider)) return;
    const { seat } = player.get(Rider);
    const pose = poseOf(cart);
    const { x, z } = placeNear(pose, (CART_SEATS[seat].x < 0 ? -1 : 1) * (Math.PI / 2 + seat * 0.3), STEP_DOWN);
    // Detached first, or `give` would take the driver's own player along with the cart.
    player.setParent(null);
    player.remove(Rider);
    setPose(player, x, z, pose.yaw);
    if (seat === DRIVERS_SEAT) cart.node?.give(null);
  });
}
