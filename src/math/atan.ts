/**
 * An arc tangent from basic arithmetic alone: both ends round a prefab's rotation, and must agree on every engine.
 * It has no branches either, which headings in no particular order would defeat.
 */

const PARTS = 64;

/** Exact to the last bits for the small arguments that it gets here. */
function series(u: number): number {
  const s = u * u;
  return u * (1 - s * (1 / 3 - s * (1 / 5 - s * (1 / 7 - s * (1 / 9)))));
}

/** The angles of the points (PARTS - k, k), each found from the one before. */
const KNOWN = new Float64Array(PARTS + 1);
for (let k = 1; k <= PARTS; k++) {
  KNOWN[k] = KNOWN[k - 1] + series(PARTS / ((PARTS - k) * (PARTS - k + 1) + k * (k - 1)));
}

export function atan2(y: number, x: number): number {
  const up = Math.abs(y);
  // The nudge makes the origin point along x, and is lost in any other value.
  const right = Math.abs(x) + 1e-300;
  const k = ((PARTS * up) / (right + up) + 0.5) | 0;
  const angle = KNOWN[k] + series((up * (PARTS - k) - right * k) / (right * (PARTS - k) + up * k));
  const left = +(x < 0);
  return (1 - 2 * +(y < 0)) * (Math.PI * left + (1 - 2 * left) * angle);
}
