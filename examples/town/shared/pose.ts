/** Converts between the town's poses and `Transform2D`, whose y is the town's z and which turns the other way. */
import { Transform2D, type Entity, type Snapshot } from 'replicore';
import type { Point, Pose } from './space.js';

/** An entity with a transform, and the components `C`. */
export type Placed<C = never> = Entity<typeof Transform2D | C>;

export function transformAt({ x, z, yaw = 0 }: Point & { yaw?: number }): Snapshot<typeof Transform2D> {
  return { position: { x, y: z }, rotation: -yaw };
}

export function poseFrom({ position, rotation }: Snapshot<typeof Transform2D>): Pose {
  return { x: position.x, z: position.y, yaw: -rotation };
}

/** In the town's axes, whatever the entity's parent is. */
export function poseOf(entity: Placed): Pose {
  return poseFrom(entity.worldTransform);
}

/** Where this peer draws it, in the town's axes. */
export function drawnPoseOf(entity: Placed): Pose {
  return poseFrom(entity.drawnWorldTransform);
}

/** In the axes of the entity's parent, if it has one. */
export function setPose(entity: Placed, x: number, z: number, yaw: number): void {
  const transform = entity.get(Transform2D);
  transform.position.x = x;
  transform.position.y = z;
  transform.rotation = -yaw;
}
