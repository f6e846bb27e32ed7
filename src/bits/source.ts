/** Reads what a bit sink wrote. It trusts nothing: a read past the end throws SYSTEM_FAILURE. */
import { malformed } from '../errors.js';
import { bitsFor, SMALL_CLASSES, SMALL_PAYLOAD_BITS, SMALL_STARTS, STEP_BITS, WIDE_ESCAPE } from './codes.js';

const KEPT_BYTES = 256 * 1024;
/** Long text is joined from pieces, since a call takes only so many arguments. */
const TEXT_PIECE = 4096;
/** Room for the units of a short text, by its length. */
const SHORT_UNITS = Array.from({ length: 24 }, (_, length) => Array.from({ length }, () => 0));
const scratch = new DataView(new ArrayBuffer(8));

export class BitSource {
  private bytes = new Uint8Array(4);
  view = new DataView(this.bytes.buffer);
  bit = 0;
  end = 0;

  /** Copies the packet, so that 32-bit loads may run past its end. */
  load(packet: Uint8Array): this {
    const size = packet.length + 4;
    if (size > this.bytes.length || (this.bytes.length > KEPT_BYTES && size < this.bytes.length / 8)) {
      this.bytes = new Uint8Array(size + (size >> 1));
      this.view = new DataView(this.bytes.buffer);
    }
    this.bytes.set(packet);
    this.bit = 0;
    this.end = 8 * packet.length;
    return this;
  }

  /** The next 24 bits, of which those past the end mean nothing. */
  peek(): number {
    return this.view.getInt32(this.bit >>> 3, true) >> (this.bit & 7);
  }

  skip(count: number): void {
    this.bit += count;
    if (this.bit > this.end) throw malformed('it ends early');
  }

  /** Reads up to 24 bits. */
  get(count: number): number {
    const bits = this.peek();
    this.skip(count);
    return bits & ((1 << count) - 1);
  }

  flag(): boolean {
    return this.get(1) === 1;
  }

  /** Reads one of `count` choices. */
  getIndex(count: number): number {
    const index = this.getLong(bitsFor(count));
    if (index >= count) throw malformed('an index is out of range');
    return index;
  }

  getLong(count: number): number {
    if (count <= STEP_BITS) return this.get(count);
    return this.get(STEP_BITS) + this.getLong(count - STEP_BITS) * 0x1000000;
  }

  getWide(): number {
    const length = this.get(5);
    if (length === WIDE_ESCAPE) return this.getLong(53);
    return length > 1 ? (1 << (length - 1)) | this.getLong(length - 1) : length;
  }

  getSmall(): number {
    const bits = this.peek();
    const ones = 31 - Math.clz32(~bits & (bits + 1));
    if (ones < 0 || ones >= SMALL_CLASSES) {
      this.skip(SMALL_CLASSES);
      return this.getWide();
    }
    const payloadBits = SMALL_PAYLOAD_BITS[ones];
    this.skip(ones + 1 + payloadBits);
    return SMALL_STARTS[ones] + ((bits >> (ones + 1)) & ((1 << payloadBits) - 1));
  }

  /** A count of things that each take a bit or more, so that a few bytes cannot ask for a lot of memory. */
  getCount(): number {
    const count = this.getSmall();
    if (count > this.end - this.bit) throw malformed('a count is larger than the packet');
    return count;
  }

  getSignedSmall(): number {
    const size = this.getSmall();
    return size !== 0 && this.flag() ? -size : size;
  }

  getSignedWide(): number {
    const bits = this.peek();
    const length = (bits >> 2) & 31;
    // Most fit one step, with their sign and length.
    if (bits & 1 && length > 0 && length <= STEP_BITS - 6) {
      this.skip(length + 6);
      const top = 1 << (length - 1);
      return (1 - (bits & 2)) * (top | ((bits >> 7) & (top - 1)));
    }
    if (!this.flag()) return 0;
    return this.flag() ? 0 - this.getWide() : this.getWide();
  }

  getFloat32(): number {
    scratch.setUint32(0, this.getLong(32));
    return scratch.getFloat32(0);
  }

  getFloat64(): number {
    const [high, low] = [this.getLong(32), this.getLong(32)];
    scratch.setUint32(0, high);
    scratch.setUint32(4, low);
    return scratch.getFloat64(0);
  }

  getText(): string {
    let left = this.getCount();
    const ascii = this.flag();
    let text = '';
    for (; left > 0; left -= TEXT_PIECE) {
      const units = left < SHORT_UNITS.length ? SHORT_UNITS[left] : new Array<number>(Math.min(left, TEXT_PIECE));
      let i = 0;
      for (; ascii && i + 2 < units.length; i += 3) {
        const three = this.get(21);
        units[i] = three & 127;
        units[i + 1] = (three >> 7) & 127;
        units[i + 2] = three >> 14;
      }
      for (; i < units.length; i++) units[i] = this.get(ascii || !this.flag() ? 7 : 16);
      text += String.fromCharCode.apply(null, units);
    }
    return text;
  }

  getBytes(): Uint8Array {
    const bytes = new Uint8Array(this.getCount());
    for (let i = 0; i < bytes.length; i++) bytes[i] = this.get(8);
    return bytes;
  }

  /** Throws unless only the padding of the last byte is left. */
  finish(): void {
    const left = this.end - this.bit;
    if (left >= 8 || this.get(left) !== 0) throw malformed('it goes on past its end');
  }
}
