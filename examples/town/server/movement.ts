/** Clients say only which way they want to go. Speed and walls are the server's business. */
import { Transform2D, type Server } from 'replicore';
import { moveCircle } from '../shared/collision.js';
import { Cart, Steering, STILL } from '../shared/components.js';
import { CART_RADIUS, PLAYER_RADIUS } from '../shared/kinds.js';
import { town } from '../shared/map.js';
import { poseOf, setPose } from '../shared/pose.js';
import { clamp, toWorld, wrapAngle, type Point, type Pose } from '../shared/space.js';
import type { IsDoorOpen } from './houses.js';

/** In metres and radians a second. */
export const WALKING = { speed: 5, turnRate: 14, radius: PLAYER_RADIUS };
export const DRIVING = { speed: 9, turnRate: 3, radius: CART_RADIUS };

export function addMovement(server: Server, isDoorOpen: IsDoorOpen): void {
  server.handle(Steering.rpcs.steer, (entity, { x, z }) => {
    const length = Math.hypot(x, z);
    entity.get(Steering).wish = length > 0 ? { x: x / length, z: z / length } : STILL;
  });

  // A new owner does not inherit the last one's wish, and a cart whose driver has gone stops.
  server.world.onOwnerChange((entity) => {
    if (entity.has(Steering)) entity.get(Steering).wish = STILL;
  });

  server.onTick(({ dt }) => {
    for (const entity of server.world.query(Steering, Transform2D)) {
      const { wish } = entity.get(Steering);
      // A rider is moved by its parent.
      if (wish === STILL || entity.parent) continue;
      const isCart = entity.has(Cart);
      const { speed, turnRate, radius } = isCart ? DRIVING : WALKING;
      const pose = poseOf(entity);
      const error = wrapAngle(Math.atan2(wish.x, wish.z) - pose.yaw);
      pose.yaw = wrapAngle(pose.yaw + clamp(error, -turnRate * dt, turnRate * dt));
      const heading = isCart ? roll(pose.yaw, error) : wish;
      moveCircle(town, pose, heading.x * speed * dt, heading.z * speed * dt, radius, isDoorOpen);
      setPose(entity, pose.x, pose.z, pose.yaw);
    }
  });
}

/** A cart goes only where it points, and slows down to turn. */
function roll(yaw: number, error: number): Point {
  return toWorld({ x: 0, z: 0, yaw }, 0, Math.max(0, Math.cos(error)));
}

/** The place `gap` metres from a pose, `angle` from straight ahead, or as near to it as walls and doorways allow. */
export function placeNear({ x, z, yaw }: Pose, angle: number, gap: number): Point {
  const place = { x, z };
  moveCircle(town, place, Math.sin(yaw + angle) * gap, Math.cos(yaw + angle) * gap, PLAYER_RADIUS, () => false);
  return place;
}
