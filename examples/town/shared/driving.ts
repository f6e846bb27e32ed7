/** Driving. A cart takes the input of whoever owns it, and owning it is what makes a player its driver. */
import { simulation, t } from 'replicore';
import { moveCircle } from './collision.js';
import { Cart } from './components.js';
import { CART_RADIUS } from './kinds.js';
import { town } from './map.js';
import { poseOf, setPose } from './pose.js';
import { CartPrefab } from './prefabs.js';
import { clamp, toWorld, turnTowards } from './space.js';
import { directionOf, wish } from './steering.js';

/** In metres, radians and seconds. */
export const DRIVING = { speed: 9, acceleration: 14, braking: 30, turnRate: 3 };

export const drive = simulation(CartPrefab, { wish, parks: t.button() }, (entity, input, { dt }) => {
  const cart = entity.get(Cart);
  if (input.parks) cart.parking = true;
  const direction = cart.parking ? undefined : directionOf(input.wish);
  if (!direction && cart.speed === 0) return;
  const pose = poseOf(entity);
  if (direction) pose.yaw = turnTowards(pose.yaw, direction, DRIVING.turnRate * dt);
  const ahead = toWorld({ x: 0, z: 0, yaw: pose.yaw }, 0, 1);
  // It goes only where it points, and slows down to turn.
  const wanted = direction ? DRIVING.speed * Math.max(0, ahead.x * direction.x + ahead.z * direction.z) : 0;
  cart.speed += clamp(wanted - cart.speed, -DRIVING.braking * dt, DRIVING.acceleration * dt);
  moveCircle(town, pose, ahead.x * cart.speed * dt, ahead.z * cart.speed * dt, CART_RADIUS, () => false);
  setPose(entity, pose.x, pose.z, pose.yaw);
});
