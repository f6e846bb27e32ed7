/** Counters as they travel, and which numbers of one have been heard. Inside, a counter never wraps. */

export const COUNTER_BITS = 24;
export const COUNTER_BYTES = 3;

export function putCounter(bytes: Uint8Array, at: number, count: number): void {
  bytes[at] = count;
  bytes[at + 1] = count >> 8;
  bytes[at + 2] = count >> 16;
}

/** The count nearest to `near` that ends in the 24 bits at `at`. */
export function getCounter(bytes: Uint8Array, at: number, near: number): number {
  return near + ((((bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16)) - near) << 8) >> 8);
}

/** A packet that is overtaken by this many others counts as one that was heard before. */
const REMEMBERED = 1024;

export class Serials {
  private readonly heard = new Float64Array(REMEMBERED).fill(-1);

  constructor(public newest: number) {}

  has(serial: number): boolean {
    return this.heard[serial & (REMEMBERED - 1)] === serial;
  }

  /** @returns False for a repeat. */
  add(serial: number): boolean {
    if (serial <= this.newest - REMEMBERED || this.has(serial)) return false;
    this.heard[serial & (REMEMBERED - 1)] = serial;
    this.newest = Math.max(this.newest, serial);
    return true;
  }
}

/** The share that was lost of about the last 256 datagrams. */
export class LossMeter {
  value = 0;
  private count = 0;

  add(isLost: boolean): void {
    this.value += (Number(isLost) - this.value) / Math.min(++this.count, 256);
  }
}
