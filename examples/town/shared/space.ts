/** A place on the ground, in metres. y is up. */
export interface Point {
  x: number;
  z: number;
}

/** Yaw is in radians: 0 faces +z and π/2 faces +x, as three.js's `rotation.y` does. */
export interface Pose extends Point {
  yaw: number;
}

/** Converts a point in `frame`'s own axes (+z ahead) to the town's. */
export function toWorld(frame: Pose, x: number, z: number): Point {
  const sin = Math.sin(frame.yaw);
  const cos = Math.cos(frame.yaw);
  return { x: frame.x + x * cos + z * sin, z: frame.z - x * sin + z * cos };
}

/** The same direction, in [-π, π]. */
export function wrapAngle(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}
