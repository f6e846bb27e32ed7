/** Plain vector shapes, and the composition of transforms. */

/** A position or direction in 2D. Any object of this shape will do, and assigning one to a field copies it. */
export interface Vec2 {
  x: number;
  y: number;
}
/** A position or direction in 3D. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}
/** A rotation in 3D. */
export interface Quat {
  x: number;
  y: number;
  z: number;
  w: number;
}
/** A colour. Each channel runs from 0 to 1. */
export interface Color {
  r: number;
  g: number;
  b: number;
  a: number;
}

/** A transform as numbers: `x y angle` in 2D, and `x y z` and a quaternion in 3D. */
export type Pose = readonly number[];

export function isFlat(pose: Pose): boolean {
  return pose.length === 3;
}

/** Where `local` is, given that it is relative to `parent`. */
export function compose(parent: Pose, local: Pose): Pose {
  if (isFlat(parent)) {
    const [sin, cos] = [Math.sin(parent[2]), Math.cos(parent[2])];
    const [x, y, angle] = local;
    return [parent[0] + x * cos - y * sin, parent[1] + x * sin + y * cos, parent[2] + angle];
  }
  const [qx, qy, qz, qw] = unitRotation(parent);
  const [x, y, z, rx, ry, rz, rw] = local;
  const [tx, ty, tz] = [2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)];
  return [
    parent[0] + x + qw * tx + qy * tz - qz * ty,
    parent[1] + y + qw * ty + qz * tx - qx * tz,
    parent[2] + z + qw * tz + qx * ty - qy * tx,
    qw * rx + qx * rw + qy * rz - qz * ry,
    qw * ry - qx * rz + qy * rw + qz * rx,
    qw * rz + qx * ry - qy * rx + qz * rw,
    qw * rw - qx * rx - qy * ry - qz * rz,
  ];
}

/** The inverse of `compose`: `world` as seen from `parent`. */
export function relativeTo(parent: Pose, world: Pose): Pose {
  const offset = world.map((value, i) => (i < (isFlat(parent) ? 2 : 3) ? value - parent[i] : value));
  if (isFlat(parent)) return compose([0, 0, -parent[2]], offset);
  return compose([0, 0, 0, -parent[3], -parent[4], -parent[5], parent[6]], offset);
}

function unitRotation([, , , x, y, z, w]: Pose): Pose {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return length === 0 ? [0, 0, 0, 1] : [x / length, y / length, z / length, w / length];
}

/** The two coordinates on the ground, which the grid divides: y is up in 3D. */
export function groundOf(pose: Pose): readonly [number, number] {
  return [pose[0], pose[isFlat(pose) ? 1 : 2]];
}
