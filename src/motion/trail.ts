/** A few numbers as they were at recent ticks, read at any moment between. */
import { grown } from '../world/bag.js';
import { mix } from './blend.js';

/** A sample is its tick, whether it was reached by a jump, and its numbers. */
const [TICK, JUMP, NUMBERS] = [0, 1, 2];

export class Trail {
  private data: Float64Array;
  private readonly size: number;
  /** Where the newest sample starts; negative while there is none. */
  private last: number;
  private jumps = false;
  private neededTick = -Infinity;

  /** @param kinds PLAIN, ANGLE or QUAT for each number. */
  constructor(private readonly kinds: Uint8Array) {
    this.size = NUMBERS + kinds.length;
    this.data = new Float64Array(4 * this.size);
    this.last = -this.size;
  }

  get isEmpty(): boolean {
    return this.last < 0;
  }

  get isCut(): boolean {
    return this.jumps;
  }

  get newestTick(): number {
    return this.last < 0 ? -Infinity : this.data[this.last + TICK];
  }

  /** One number of the newest sample. */
  newest(index: number): number {
    return this.data[this.last + NUMBERS + index];
  }

  clear(): void {
    this.last = -this.size;
    this.jumps = false;
  }

  /** The next sample is a jump: the one before it is held until then. */
  cut(): void {
    this.jumps = true;
  }

  /** Nothing before this moment will be read again. */
  forget(tick: number): void {
    this.neededTick = tick;
  }

  /** Adds a sample, in place of any from that tick on. */
  add(tick: number, values: ArrayLike<number>): void {
    const { size } = this;
    while (this.last >= 0 && this.data[this.last + TICK] >= tick) this.last -= size;
    // Three equal samples say no more than the outer two.
    if (this.last < size || !this.holds(this.last, values) || !this.holds(this.last - size, values)) {
      if (this.last + 2 * size > this.data.length) this.makeRoom();
      this.last += size;
    }
    const { data, last } = this;
    data[last + TICK] = tick;
    data[last + JUMP] = this.jumps ? 1 : 0;
    this.jumps = false;
    for (let i = NUMBERS; i < size; i++) data[last + i] = values[i - NUMBERS];
  }

  private holds(at: number, values: ArrayLike<number>): boolean {
    for (let i = NUMBERS; i < this.size; i++) if (this.data[at + i] !== values[i - NUMBERS]) return false;
    return true;
  }

  private makeRoom(): void {
    const { data, size } = this;
    let first = 0;
    while (first < this.last && data[first + size + TICK] <= this.neededTick) first += size;
    data.copyWithin(0, first, this.last + size);
    this.last -= first;
    if (first < data.length / 4) this.data = grown(data, 2 * data.length);
  }

  /**
   * Reads the numbers at a moment. There must be a sample.
   * @param beyond For how many ticks past the newest sample they go on as they went.
   */
  at(tick: number, out: Float64Array, beyond = 0): void {
    const { data, size } = this;
    let to = this.last;
    while (to > 0 && data[to - size + TICK] >= tick) to -= size;
    const from = to - size;
    const toTick = data[to + TICK];
    tick = Math.min(tick, toTick + beyond);
    if (from >= 0 && tick !== toTick && data[to + JUMP] === 0) {
      const share = (tick - data[from + TICK]) / (toTick - data[from + TICK]);
      return mix(this.kinds, data, from + NUMBERS, to + NUMBERS, share, out);
    }
    const held = (from >= 0 && tick < toTick ? from : to) + NUMBERS;
    for (let i = 0; i < size - NUMBERS; i++) out[i] = data[held + i];
  }
}
