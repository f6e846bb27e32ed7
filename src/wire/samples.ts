/** Gets a table's movers ready for plain steps: it says where their first four lanes are, and looks at the others. */
import type { Euler } from '../math/euler.js';
import { type Baseline, sampleNumber, type Track } from './baseline.js';
import { FIRST_LANES, type Mover } from './movers.js';

/** A lane's value is at `row * width + (place & byPlace) + axis`, and `scale` turns it into steps. */
class Source {
  data: Float64Array = new Float64Array(1);
  width = 0;
  axis = 0;
  byPlace = 0;
  /** A fraction from the start, so that V8 need not change the field's form. */
  scale = 0.5;
}

const angles = new Float64Array(3);

/** Such a lane has moved, which keeps its mover from a plain step. */
function check(mover: Mover, lane: number, count: number): void {
  if (count !== mover.baseline.count(mover, lane)) mover.moved |= 1 << lane;
}

function mayBePlain({ mask }: Mover): boolean {
  return mask !== 0 && mask >> FIRST_LANES === 0;
}

function checkNumbers(all: readonly Mover[], track: Track, axis: number): void {
  const { column, lane } = track;
  for (let place = 0; place < all.length; place++) {
    const mover = all[place];
    if (mayBePlain(mover)) check(mover, lane + axis, sampleNumber(track, mover.row * column.width + axis));
  }
}

export class Samples {
  readonly sourceA = new Source();
  readonly sourceB = new Source();
  readonly sourceC = new Source();
  readonly sourceD = new Source();
  private readonly sources = [this.sourceA, this.sourceB, this.sourceC, this.sourceD];

  constructor(readonly baseline: Baseline) {
    for (const { column, lane, count, step, euler } of baseline.tracks) {
      this.sources.slice(lane, lane + count).forEach((source, axis) => {
        Object.assign(source, euler ? { byPlace: -1, scale: 1 } : { width: column.width, axis, scale: step.scale });
      });
    }
  }

  prepare(): void {
    const { sources } = this;
    const { movers, tracks } = this.baseline;
    for (let i = 0; i < tracks.length; i++) {
      const { column, lane, count, euler } = tracks[i];
      for (let axis = 0; axis < count; axis++) {
        if (lane + axis >= FIRST_LANES) {
          if (!euler) checkNumbers(movers.all, tracks[i], axis);
        } else if (!euler) sources[lane + axis].data = column.data;
        else if (sources[lane + axis].data.length < movers.all.length)
          sources[lane + axis].data = new Float64Array(2 * movers.all.length);
      }
      if (euler) this.sampleRotations(movers.all, tracks[i], euler);
    }
  }

  private sampleRotations(all: readonly Mover[], track: Track, euler: Euler): void {
    const { data } = track.column;
    // As in a transform, where the yaw follows the position.
    const yaws = track.lane === FIRST_LANES - 1 ? this.sourceD.data : undefined;
    for (let place = 0; place < all.length; place++) {
      const mover = all[place];
      if (!mayBePlain(mover)) continue;
      const from = 4 * mover.row;
      if (yaws !== undefined && mover.more === undefined && data[from] === 0 && data[from + 2] === 0)
        euler.putYaw(data, from, yaws, place);
      else this.sampleRotation(mover, place, track);
    }
  }

  private sampleRotation(mover: Mover, place: number, { column, lane, euler }: Track): void {
    euler!.toSteps(column.data, 4 * mover.row, angles, 0);
    for (let axis = 0; axis < 3; axis++) {
      if (lane + axis < FIRST_LANES) this.sources[lane + axis].data[place] = angles[axis];
      else check(mover, lane + axis, angles[axis] | 0);
    }
  }
}
