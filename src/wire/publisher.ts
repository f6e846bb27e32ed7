/** Writes the lanes that a frame has moved into the columns of one table. */
import { type Baseline, type Journal, publish, type Track } from './baseline.js';
import { FIRST_LANES, type Mover, NO_COUNT } from './movers.js';

/** An import would be loaded on every use. */
const ELSEWHERE = NO_COUNT;

/** Where one of the first four lanes goes. */
class Target {
  data: Float64Array = new Float64Array(0);
  /** The lanes of its track; 0 if that is published by itself. */
  mask = 0;
  width = 0;
  axis = 0;
  /** Fractions from the start, so that V8 need not change the fields' form. */
  numerator = 0.5;
  denominator = 0.5;
  min = 0.5;
  max = 0.5;
}

function put({ data, width, axis, numerator, denominator, min, max }: Target, row: number, count: number): void {
  const value = (count * numerator) / denominator;
  data[(Math.imul(row, width) + axis) | 0] = value < min ? min : value > max ? max : value;
}

function isFirst({ lane, count, euler }: Track): boolean {
  return euler === undefined && lane + count <= FIRST_LANES;
}

function note(all: readonly Mover[], { column, mask }: Track, journal: Journal): void {
  for (let place = 0; place < all.length; place++) if (all[place].moved & mask) journal.before(column, all[place].row);
}

function publishTrack({ movers: { all }, next }: Baseline, track: Track): void {
  const { column, lane, count, mask, euler } = track;
  // As in a transform, where the yaw follows the position.
  const turn = lane === FIRST_LANES - 1 ? euler : undefined;
  for (let place = 0; place < all.length; place++) {
    const mover = all[place];
    if ((mover.moved & mask) === 0) continue;
    const { countD: yaw, more } = mover;
    if (turn !== undefined && yaw !== ELSEWHERE && more?.countA !== ELSEWHERE && more?.countB !== ELSEWHERE) {
      turn.toQuat(yaw, more?.countA ?? 0, more?.countB ?? 0, column.data, 4 * mover.row);
      continue;
    }
    for (let at = lane; at < lane + count; at++) next[at] = mover.baseline.count(mover, at);
    publish(track, mover.row, next);
  }
}

export class Publisher {
  private readonly targetA = new Target();
  private readonly targetB = new Target();
  private readonly targetC = new Target();
  private readonly targetD = new Target();
  private readonly targets = [this.targetA, this.targetB, this.targetC, this.targetD];

  constructor(private readonly baseline: Baseline) {
    for (const { column, lane, count, mask, step } of baseline.tracks.filter(isFirst)) {
      const { width, min, max } = column;
      const { numerator, denominator } = step;
      for (let axis = 0; axis < count; axis++)
        Object.assign(this.targets[lane + axis], { mask, width, axis, numerator, denominator, min, max });
    }
  }

  run(journal: Journal): void {
    const { baseline, targets } = this;
    const { tracks, movers } = baseline;
    for (let i = 0; i < tracks.length; i++) if (tracks[i].column.watched) note(movers.all, tracks[i], journal);
    for (let i = 0; i < tracks.length; i++) {
      const track = tracks[i];
      if (!isFirst(track)) publishTrack(baseline, track);
      else for (let axis = 0; axis < track.count; axis++) targets[track.lane + axis].data = track.column.data;
    }
    this.publishFirst(movers.all);
  }

  private publishFirst(all: readonly Mover[]): void {
    const { targetA, targetB, targetC, targetD } = this;
    for (let place = 0; place < all.length; place++) {
      const mover = all[place];
      if (mover.moved === 0) continue;
      // A track that has not moved is left alone: it may hold a predicted node's exact value.
      const { moved, row, countA, countB, countC, countD } = mover;
      mover.moved = 0;
      if (moved & targetA.mask) put(targetA, row, countA);
      if (moved & targetB.mask) put(targetB, row, countB);
      if (moved & targetC.mask) put(targetC, row, countC);
      if (moved & targetD.mask) put(targetD, row, countD);
      if (countA === ELSEWHERE || countB === ELSEWHERE || countC === ELSEWHERE || countD === ELSEWHERE)
        this.publishFar(row, moved);
    }
  }

  private publishFar(row: number, moved: number): void {
    const { baseline } = this;
    for (const track of baseline.tracks)
      if (isFirst(track) && track.mask & moved) publish(track, row, baseline.countsOf(row));
  }
}
