/** Writes bits, least significant first, to a buffer that grows. Callers pass values that fit. */
import { SMALL_CLASSES, SMALL_PAYLOAD_BITS, SMALL_STARTS, STEP_BITS, WIDE_ESCAPE } from './codes.js';

/** A buffer that one big join made larger than this is not kept. */
const KEPT_BYTES = 256 * 1024;
const scratch = new DataView(new ArrayBuffer(8));

/** The code of each small number that needs no wide one, as `bits << 5 | count`. */
const SMALL_WORDS = Int32Array.from({ length: SMALL_STARTS[SMALL_CLASSES] }, (_, value) => {
  const ones = SMALL_STARTS.findLastIndex((start) => start <= value);
  const bits = ((1 << ones) - 1) | ((value - SMALL_STARTS[ones]) << (ones + 1));
  return (bits << 5) | (ones + 1 + SMALL_PAYLOAD_BITS[ones]);
});

export class BitSink {
  private bytes: Uint8Array;
  private view: DataView;
  private room: number;
  private at = 0;
  private pending = 0;
  private fill = 0;

  constructor(size = 64) {
    this.bytes = new Uint8Array(size);
    this.view = new DataView(this.bytes.buffer);
    this.room = size - 8;
  }

  get bitLength(): number {
    return 8 * this.at + this.fill;
  }

  get byteLength(): number {
    return this.at + (this.fill > 0 ? 1 : 0);
  }

  reset(): void {
    const oversized = this.bytes.length > KEPT_BYTES && this.at < this.bytes.length / 8;
    this.at = this.pending = this.fill = 0;
    if (oversized) this.resize(KEPT_BYTES / 4);
  }

  /** Forgets what was written after the first `bitLength` bits. */
  rewind(bitLength: number): void {
    this.at = bitLength >>> 3;
    this.fill = bitLength & 7;
    this.pending = this.bytes[this.at] & ((1 << this.fill) - 1);
    this.bytes[this.at] = this.pending;
  }

  setFirstByte(value: number): void {
    this.bytes[0] = value;
  }

  private resize(size: number): void {
    const bytes = new Uint8Array(size);
    bytes.set(this.bytes.subarray(0, this.byteLength));
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
    this.room = size - 8;
  }

  /** Appends up to 24 bits. */
  put(value: number, count: number): void {
    if (this.at > this.room) this.resize(2 * this.bytes.length);
    const bits = this.pending | (value << this.fill);
    const fill = this.fill + count;
    this.view.setInt32(this.at, bits, true);
    this.at += fill >> 3;
    this.pending = bits >> (fill & 24);
    this.fill = fill & 7;
  }

  /**
   * Appends words of the form `bits << 5 | count`, each of up to 24 bits, and stops at a 0.
   * @returns Where it stopped.
   */
  putWords(words: Int32Array, from: number, to: number): number {
    if (this.at + 3 * (to - from) > this.room) this.resize(2 * (this.at + 3 * (to - from) + 8));
    const { view } = this;
    let { at, pending, fill } = this;
    for (; from < to && words[from] !== 0; from++) {
      const word = words[from];
      const bits = pending | ((word >> 5) << fill);
      view.setInt32(at, bits, true);
      fill += word & 31;
      at += fill >> 3;
      pending = bits >> (fill & 24);
      fill &= 7;
    }
    this.at = at;
    this.pending = pending;
    this.fill = fill;
    return from;
  }

  /** Appends one bit and returns it, so that a caller can branch on what it wrote. */
  flag(value: boolean): boolean {
    this.put(value ? 1 : 0, 1);
    return value;
  }

  /** Appends up to 53 bits. */
  putLong(value: number, count: number): void {
    for (; count > STEP_BITS; count -= STEP_BITS) {
      this.put(value & 0xffffff, STEP_BITS);
      value = Math.floor(value / 0x1000000);
    }
    this.put(value, count);
  }

  /** A whole number whose size is anyone's guess: its length, then its bits without the top one. */
  putWide(value: number): void {
    if (value >= 0x40000000) {
      this.put(WIDE_ESCAPE, 5);
      this.putLong(value, 53);
      return;
    }
    const length = 32 - Math.clz32(value);
    this.put(length, 5);
    if (length > 1) this.putLong(value ^ (1 << (length - 1)), length - 1);
  }

  /** A whole number that is usually near zero. */
  putSmall(value: number): void {
    if (value < SMALL_WORDS.length) return this.put(SMALL_WORDS[value] >> 5, SMALL_WORDS[value] & 31);
    this.put((1 << SMALL_CLASSES) - 1, SMALL_CLASSES);
    this.putWide(value);
  }

  putSignedSmall(value: number): void {
    const size = Math.abs(value);
    if (size < SMALL_WORDS.length) {
      const word = SMALL_WORDS[size];
      return this.put((word >> 5) | (+(value < 0) << (word & 31)), (word & 31) + +(size > 0));
    }
    this.putSmall(size);
    this.flag(value < 0);
  }

  putSignedWide(value: number): void {
    if (value === 0) return this.put(0, 1);
    const sign = value < 0 ? 3 : 1;
    const size = Math.abs(value);
    if (size < 1 << 18) {
      // Most fit one step, with their sign and length.
      const length = 32 - Math.clz32(size);
      return this.put(sign | (length << 2) | ((size ^ (1 << (length - 1))) << 7), length + 6);
    }
    this.put(sign, 2);
    this.putWide(size);
  }

  putFloat32(value: number): void {
    scratch.setFloat32(0, value);
    this.putLong(scratch.getUint32(0), 32);
  }

  putFloat64(value: number): void {
    scratch.setFloat64(0, value);
    this.putLong(scratch.getUint32(0), 32);
    this.putLong(scratch.getUint32(4), 32);
  }

  /** UTF-16 code units rather than UTF-8, so that even half a surrogate pair arrives as it was. */
  putText(text: string): void {
    let any = 0;
    for (let i = 0; i < text.length; i++) any |= text.charCodeAt(i);
    this.putSmall(text.length);
    const ascii = this.flag(any < 128);
    let i = 0;
    for (; ascii && i + 2 < text.length; i += 3) {
      this.put(text.charCodeAt(i) | (text.charCodeAt(i + 1) << 7) | (text.charCodeAt(i + 2) << 14), 21);
    }
    for (; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (ascii) this.put(unit, 7);
      else if (unit < 128) this.put(unit << 1, 8);
      else this.put((unit << 1) | 1, 17);
    }
  }

  putBytes(bytes: Uint8Array): void {
    this.putSmall(bytes.length);
    for (let i = 0; i < bytes.length; i++) this.put(bytes[i], 8);
  }

  /** Appends bits [from, to) of another sink. */
  copy(source: BitSink, from: number, to: number): void {
    const { view } = source;
    if (to - from > 4 * STEP_BITS) from = this.copyLong(source, from, to);
    for (; from < to; from += STEP_BITS) {
      const count = Math.min(STEP_BITS, to - from);
      this.put((view.getInt32(from >>> 3, true) >> (from & 7)) & ((1 << count) - 1), count);
    }
  }

  /**
   * Appends many ranges of another sink. Most are short, and those are joined without leaving this loop.
   * @param ranges For each, where its start and its end are in `bounds`.
   */
  copyEach(source: BitSink, bounds: Int32Array, ranges: readonly number[]): void {
    const input = source.view;
    for (let i = 0; i < ranges.length; i++) {
      if (this.at + 6 * (ranges.length - i) > this.room) this.resize(2 * (this.at + 6 * ranges.length + 8));
      const { view } = this;
      let { at, pending, fill } = this;
      for (; i < ranges.length; i++) {
        const from = bounds[ranges[i]];
        const count = bounds[ranges[i] + 1] - from;
        if (count > 2 * STEP_BITS) break;
        // Two steps, of which the second may be empty: a branch on the length would often be mispredicted.
        const second = (count - STEP_BITS) & ((STEP_BITS - count) >> 31);
        const first = count - second;
        let bits = pending | (((input.getInt32(from >>> 3, true) >> (from & 7)) & ((1 << first) - 1)) << fill);
        view.setInt32(at, bits, true);
        fill += first;
        at += fill >> 3;
        pending = bits >> (fill & 24);
        fill &= 7;
        const next = from + first;
        bits = pending | (((input.getInt32(next >>> 3, true) >> (next & 7)) & ((1 << second) - 1)) << fill);
        view.setInt32(at, bits, true);
        fill += second;
        at += fill >> 3;
        pending = bits >> (fill & 24);
        fill &= 7;
      }
      this.at = at;
      this.pending = pending;
      this.fill = fill;
      if (i < ranges.length) this.copy(source, bounds[ranges[i]], bounds[ranges[i] + 1]);
    }
  }

  /** Fills the current byte, then moves whole words. @returns Where the rest begins. */
  private copyLong(source: BitSink, from: number, to: number): number {
    const head = -this.fill & 7;
    this.put((source.view.getInt32(from >>> 3, true) >> (from & 7)) & ((1 << head) - 1), head);
    from += head;
    const size = ((to - from) >>> 5) << 2;
    if (this.at + size > this.room) this.resize(2 * (this.at + size + 8));
    const { view, at } = this;
    const first = from >>> 3;
    const shift = from & 7;
    // Nothing is worked out after the loop. V8 may compile it during its first run, and then bail out at every exit.
    const rest = from + 8 * size;
    this.at = at + size;
    if (shift === 0 && size > 64) this.bytes.set(source.bytes.subarray(first, first + size), at);
    else {
      const input = source.view;
      for (let i = 0; i < size; i += 4) {
        const low = input.getInt32(first + i, true) >>> shift;
        view.setInt32(at + i, low | ((input.getUint8(first + i + 4) << 1) << (31 - shift)), true);
      }
    }
    return rest;
  }

  /** Copies what was written into `target`, in whole words: it must have room for three bytes more. */
  copyTo(target: DataView, offset: number): void {
    const { view, byteLength } = this;
    for (let i = 0; i < byteLength; i += 4) target.setInt32(offset + i, view.getInt32(i, true), true);
  }

  /** A copy of what was written. */
  toBytes(): Uint8Array {
    return this.bytes.slice(0, this.byteLength);
  }
}
