/** The server sends 30 poses a second and a screen shows more, so what is drawn trails the latest pose a little. */
import { Transform2D, type Entity } from 'replicore';
import { poseOf, type Placed } from '../shared/pose.js';
import { toWorld, wrapAngle, type Pose } from '../shared/space.js';

/** The time in seconds in which about two thirds of a gap close. */
const LAG = 0.07;

export class Smoothing {
  private readonly poses = new WeakMap<Entity, Pose>();

  /** The pose to draw, `dt` seconds after the last. Call it once a frame, for a cart before its riders. */
  advance(entity: Placed, dt: number): Readonly<Pose> {
    let pose = this.poses.get(entity);
    if (!pose) this.poses.set(entity, (pose = poseOf(entity)));
    const { position, rotation } = entity.get(Transform2D);
    const carrier = entity.parent && this.poses.get(entity.parent);
    // A rider that was smoothed on its own would slide about in its seat.
    if (carrier) return Object.assign(pose, toWorld(carrier, position.x, position.y), { yaw: carrier.yaw - rotation });
    const share = 1 - Math.exp(-dt / LAG);
    pose.x += (position.x - pose.x) * share;
    pose.z += (position.y - pose.z) * share;
    pose.yaw += wrapAngle(-rotation - pose.yaw) * share;
    return pose;
  }
}
