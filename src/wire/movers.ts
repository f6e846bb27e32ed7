/** The rows of one table that are moving, packed into one array so that a pass over them touches little memory. */
import { grown } from '../world/bag.js';

/**
 * The slots of a mover. Hot code takes them out into constants of its own, which the compiler folds; it would load an
 * imported one on every use.
 */
export const SLOTS = {
  /** -1 in a hole. */
  ROW: 0,
  /** Its active lanes, and how many they are. */
  MASK: 1,
  ACTIVE: 2,
  /** The writer's notes: the lanes that moved since the last review, and its ticks without moving. */
  USED: 3,
  STILL: 4,
  /** The server's note of the cell that it is in. */
  CELL_COLUMN: 5,
  CELL_ROW: 6,
  /** The writer's note of where its step goes in this tick. */
  WORD: 7,
  /** A velocity for each lane; on the server, `span` on, each lane's count, and `span` on again, its sample. */
  VELOCITY: 8,
} as const;
const { ROW, MASK, ACTIVE, USED, VELOCITY } = SLOTS;

/** In place of a count that is in the baseline's `values` and not in the pool. */
export const NO_COUNT = 2 ** 30 - 1;

export class Movers {
  readonly size: number;
  /** The lanes that a mover has room for. The writer reads the first four without asking how many there are. */
  readonly span: number;
  pool = new Int32Array(0);
  /** Movers lie from `size` up to here. Place 0 is left unused, so that it can stand for none. */
  end: number;
  /** Each row's place in the pool. */
  placeOf = new Int32Array(0);
  private readonly holes: number[] = [];

  constructor(readonly lanes: number) {
    this.span = Math.max(lanes, 4);
    this.end = this.size = VELOCITY + 3 * this.span;
  }

  get isEmpty(): boolean {
    return this.end === this.size;
  }

  /** Makes a row a mover with no velocity yet. @returns Its place. */
  start(row: number, mask: number): number {
    const { size } = this;
    const place = (this.placeOf[row] ||= this.holes.pop() ?? (this.end += size) - size);
    if (this.end > this.pool.length) this.pool = grown(this.pool, 2 * this.end);
    const { pool } = this;
    for (let i = 0; i < size; i++) pool[place + i] = 0;
    for (let lane = 0; lane < this.lanes; lane++) pool[place + VELOCITY + this.span + lane] = NO_COUNT;
    pool[place + ROW] = row;
    pool[place + USED] = mask;
    this.setMask(place, mask);
    return place;
  }

  setMask(place: number, mask: number): void {
    const { pool } = this;
    let active = 0;
    for (let lane = 0; lane < this.lanes; lane++) {
      if (mask & (1 << lane)) active++;
      else pool[place + VELOCITY + lane] = 0;
    }
    pool[place + MASK] = mask;
    pool[place + ACTIVE] = active;
  }

  stop(row: number): void {
    this.holes.push(this.placeOf[row]);
    this.pool[this.placeOf[row] + ROW] = -1;
    this.placeOf[row] = 0;
  }

  /** Fills the holes with the last movers. */
  compact(): void {
    const { pool, size, holes } = this;
    while (holes.length > 0) {
      const hole = holes.pop()!;
      while (this.end > size && pool[this.end - size + ROW] < 0) this.end -= size;
      if (hole >= this.end) continue;
      this.end -= size;
      for (let i = 0; i < size; i++) pool[hole + i] = pool[this.end + i];
      this.placeOf[pool[hole + ROW]] = hole;
    }
  }
}
