/** An arc tangent from basic arithmetic alone: both ends round a prefab's rotation, and must agree on every engine. */

const PARTS = 16;

/** Exact to the last bits for the small arguments that it gets here. */
function series(u: number): number {
  const s = u * u;
  return u * (1 - s * (1 / 3 - s * (1 / 5 - s * (1 / 7 - s * (1 / 9 - s / 11)))));
}

/** The arc tangents of 0, 1/16, … 1. */
const KNOWN = new Float64Array(PARTS + 1);
for (let k = 1; k <= PARTS; k++) KNOWN[k] = KNOWN[k - 1] + series(PARTS / (PARTS * PARTS + k * (k - 1)));

export function atan2(y: number, x: number): number {
  const absX = Math.abs(x);
  const absY = Math.abs(y);
  const steep = absY > absX;
  const ratio = steep ? absX / absY : absY / (absX || 1);
  const k = (ratio * PARTS + 0.5) | 0;
  let angle = KNOWN[k] + series((ratio - k / PARTS) / (1 + (ratio * k) / PARTS));
  if (steep) angle = Math.PI / 2 - angle;
  if (x < 0) angle = Math.PI - angle;
  return y < 0 ? -angle : angle;
}
