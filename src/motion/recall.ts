/** Where a mover was a tick ago. A client keeps no past of what is not drawn, but the wire knows its last step. */
import type { Baseline } from '../wire/baseline.js';
import type { Smoothing } from './smoothing.js';

/** Puts a row's smoothed numbers, as they were before its last step, into `out`. */
export function recall(baseline: Baseline, row: number, smoothing: Smoothing, out: Float64Array): void {
  const mover = baseline.movers.of(row)!;
  smoothing.read(row, out);
  for (const { column, at } of smoothing.fields) {
    const track = baseline.tracks.find((one) => one.column === column);
    if (!track) continue;
    const { lane, count, step, euler } = track;
    const counts = new Float64Array(count).map((_, i) => baseline.count(mover, lane + i) - mover.velocity(lane + i));
    if (euler) euler.toQuat(counts[0], counts[1], counts[2], out, at);
    else counts.forEach((steps, axis) => (out[at + axis] = step.value(steps)));
  }
}
