/** Mixing and subtracting the three kinds of smoothed number. */
export const PLAIN = 0;
export const ANGLE = 1;
/** Each of a quaternion's four numbers. */
export const QUAT = 2;

/** The same angle, within half a turn of zero. */
export function shortWay(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}

function normalize(q: Float64Array, at: number): void {
  const length = Math.sqrt(q[at] ** 2 + q[at + 1] ** 2 + q[at + 2] ** 2 + q[at + 3] ** 2);
  if (length > 0) for (let i = at; i < at + 4; i++) q[i] /= length;
}

/** Puts into `out` what lies `share` of the way from the numbers at `from` to those at `to`, or beyond them. */
export function mix(
  kinds: Uint8Array,
  data: Float64Array,
  from: number,
  to: number,
  share: number,
  out: Float64Array,
): void {
  const rest = 1 - share;
  for (let i = 0; i < kinds.length; i++) {
    const a = from + i;
    const b = to + i;
    if (kinds[i] !== QUAT) {
      const back = data[a] - data[b];
      out[i] = data[b] + rest * (kinds[i] === ANGLE ? shortWay(back) : back);
      continue;
    }
    let dot = 0;
    let differs = false;
    for (let axis = 0; axis < 4; axis++) {
      dot += data[a + axis] * data[b + axis];
      differs ||= data[a + axis] !== data[b + axis];
    }
    const sign = dot < 0 ? -1 : 1;
    for (let axis = 0; axis < 4; axis++)
      out[i + axis] = data[b + axis] + rest * (sign * data[a + axis] - data[b + axis]);
    if (differs) normalize(out, i);
    i += 3;
  }
}

/** Turns the quaternion at `at` by (x, y, z, w). */
export function turn(q: Float64Array, at: number, x: number, y: number, z: number, w: number): void {
  const qx = q[at];
  const qy = q[at + 1];
  const qz = q[at + 2];
  const qw = q[at + 3];
  q[at] = w * qx + x * qw + y * qz - z * qy;
  q[at + 1] = w * qy - x * qz + y * qw + z * qx;
  q[at + 2] = w * qz + x * qy - y * qx + z * qw;
  q[at + 3] = w * qw - x * qx - y * qy - z * qz;
  normalize(q, at);
}
