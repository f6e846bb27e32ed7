/**
 * The rows of one table that are moving. Each is an object with its first four lanes in fields, since V8 reaches a field
 * in one instruction and an element of a typed array in six.
 */
import { objects } from '../world/bag.js';
import type { Baseline } from './baseline.js';

/** The lanes that a mover has fields for, A to D. */
export const FIRST_LANES = 4;
/** Counts this far out stay in the baseline's own array, so that every field is a small integer. */
export const FAR = 2 ** 29;
/** In place of such a count. It is a jump away from every other. */
export const NO_COUNT = 2 ** 30 - 1;
/** Fewer holes than this are not worth closing. */
const FEW_HOLES = 16;

/** The counts and velocities of four lanes, and the way to the next four. */
export class Lanes {
  countA = 0;
  countB = 0;
  countC = 0;
  countD = 0;
  velocityA = 0;
  velocityB = 0;
  velocityC = 0;
  velocityD = 0;
  /** Undefined while all further lanes are 0, as the pitch and roll of what is upright are. */
  more: Lanes | undefined = undefined;

  /** It may be NO_COUNT. */
  count(lane: number): number {
    if (lane >= FIRST_LANES) return this.more === undefined ? 0 : this.more.count(lane - FIRST_LANES);
    return lane < 2 ? (lane === 0 ? this.countA : this.countB) : lane === 2 ? this.countC : this.countD;
  }

  velocity(lane: number): number {
    if (lane >= FIRST_LANES) return this.more === undefined ? 0 : this.more.velocity(lane - FIRST_LANES);
    return lane < 2 ? (lane === 0 ? this.velocityA : this.velocityB) : lane === 2 ? this.velocityC : this.velocityD;
  }

  /** Both must be small integers. */
  set(lane: number, count: number, velocity: number): void {
    if (lane === 0) {
      this.countA = count;
      this.velocityA = velocity;
    } else if (lane === 1) {
      this.countB = count;
      this.velocityB = velocity;
    } else if (lane === 2) {
      this.countC = count;
      this.velocityC = velocity;
    } else if (lane === 3) {
      this.countD = count;
      this.velocityD = velocity;
    } else if (this.more !== undefined || count !== 0 || velocity !== 0) {
      (this.more ??= new Lanes()).set(lane - FIRST_LANES, count, velocity);
    }
  }
}

export class Mover extends Lanes {
  row = 0;
  /** Its active lanes; 0 while it is a hole. */
  mask = 0;
  /** The lanes that have moved: on the server since the last review, and on a client since they were published. */
  moved = 0;
  /** The server's note of the cell that it is in. */
  cellColumn = 0;
  cellRow = 0;
  /** Its slot, and on the server the number of its feed. */
  slot = 0;
  feed = 0;
  /** On the server, its ticks without moving. */
  still = 0;

  constructor(readonly baseline: Baseline) {
    super();
  }

  setVelocity(lane: number, velocity: number): void {
    // No honest velocity is near the bound, which only keeps the field a small integer.
    this.set(lane, this.count(lane), Math.abs(velocity) < FAR ? velocity | 0 : 0);
  }

  setMask(mask: number): void {
    for (let lanes = this.mask & ~mask; lanes !== 0; lanes &= lanes - 1) this.setVelocity(lowestLane(lanes), 0);
    this.mask = mask;
  }
}

export function lowestLane(lanes: number): number {
  return 31 - Math.clz32(lanes & -lanes);
}

export function laneCount(lanes: number): number {
  const pairs = lanes - ((lanes >> 1) & 0x55555555);
  const fours = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return Math.imul((fours + (fours >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}

export class Movers {
  /** Holes are used again where they lie, so that a pass goes through memory in the order in which it was allocated. */
  all = objects<Mover>();
  /** How many are not holes. */
  size = 0;
  /** Each row's place in `all`, plus one; 0 for a row at rest. */
  placeOf = new Int32Array(0);
  private holes: number[] = [];

  of(row: number): Mover | undefined {
    // A table without lanes has no places.
    const place = this.size > 0 ? this.placeOf[row] : 0;
    return place > 0 ? this.all[place - 1] : undefined;
  }

  add(row: number, baseline: Baseline): Mover {
    const place = (this.placeOf[row] = this.holes.pop() ?? this.all.push(new Mover(baseline)));
    const mover = this.all[place - 1];
    mover.row = row;
    this.size++;
    return mover;
  }

  delete(mover: Mover): void {
    this.holes.push(this.placeOf[mover.row]);
    this.placeOf[mover.row] = mover.mask = mover.moved = 0;
    this.size--;
    if (this.holes.length >= this.size + FEW_HOLES) this.compact();
  }

  /** Lets go of the holes once they outnumber the movers, so that a pass costs no more than twice what moves. */
  private compact(): void {
    const { all, placeOf } = this;
    this.all = objects();
    this.holes = [];
    for (const mover of all) if (mover.mask !== 0) placeOf[mover.row] = this.all.push(mover);
  }
}
