/**
 * Bit streams, least significant bit first, and a prefix code for small signed numbers:
 * 0 takes 1 bit, ±1 takes 3, ±3 takes 5, ±19 takes 9, ±275 takes 14, and ±262,143 takes 24.
 */
const PAYLOAD_BITS = [0, 1, 2, 5, 9];
const ESCAPE = 0b11111;
const zigzag = (value: number) => (value << 1) ^ (value >> 31);
const unzigzag = (value: number) => (value >>> 1) ^ -(value & 1);

/** Zigzagged value to `code << 5 | length`, and the next 14 bits to `value << 5 | length`. */
const ENCODE = new Int32Array(PAYLOAD_BITS.reduce((sum, bits) => sum + (1 << bits), 0));
const DECODE = new Int16Array(1 << 14);
for (let ones = 0, value = 0; ones < PAYLOAD_BITS.length; ones++) {
  const length = ones + 1 + PAYLOAD_BITS[ones];
  for (let payload = 0; payload < 1 << PAYLOAD_BITS[ones]; payload++, value++) {
    const code = ((1 << ones) - 1) | (payload << (ones + 1));
    ENCODE[value] = (code << 5) | length;
    for (let next = code; next < DECODE.length; next += 1 << length) DECODE[next] = (unzigzag(value) << 5) | length;
  }
}

/** The joined codes of four zigzagged values below 4, which is nearly every moving entity. */
const ENCODE_FOUR = Int32Array.from({ length: 256 }, (_, index) => {
  let [code, length] = [0, 0];
  for (let shift = 0; shift < 8; shift += 2) {
    const entry = ENCODE[(index >> shift) & 3];
    code |= (entry >> 5) << length;
    length += entry & 31;
  }
  return (code << 5) | length;
});

export class BitWriter {
  /** Whole bytes written. */
  at = 0;
  private bytes: Uint8Array;
  private view: DataView;
  /** The bits of the unfinished byte, and how many there are. */
  private pending = 0;
  private fill = 0;

  constructor(size = 256) {
    this.bytes = new Uint8Array(size);
    this.view = new DataView(this.bytes.buffer);
  }

  get bitLength(): number {
    return 8 * this.at + this.fill;
  }

  reset(): void {
    this.at = this.pending = this.fill = 0;
  }

  /** Makes room for `size` more bytes. */
  reserve(size: number): void {
    if (this.at + size + 8 <= this.bytes.length) return;
    const grown = new Uint8Array(Math.ceil(1.5 * (this.at + size + 8)));
    grown.set(this.bytes);
    this.bytes = grown;
    this.view = new DataView(grown.buffer);
  }

  /** Appends an unsigned value of up to 24 bits. */
  put(value: number, count: number): void {
    const bits = this.pending | (value << this.fill);
    const fill = this.fill + count;
    this.view.setInt32(this.at, bits, true);
    this.at += fill >> 3;
    this.pending = bits >> (fill & 24);
    this.fill = fill & 7;
  }

  putSigned(value: number): void {
    const folded = zigzag(value);
    const entry = folded < ENCODE.length ? ENCODE[folded] : (((folded << 5) | ESCAPE) << 5) | 24;
    this.put(entry >> 5, entry & 31);
  }

  /** Writes the same bits as four `putSigned` calls. */
  putFour(a: number, b: number, c: number, d: number): void {
    const p = zigzag(a);
    const q = zigzag(b);
    const r = zigzag(c);
    const s = zigzag(d);
    if ((p | q | r | s) < 4) {
      const entry = ENCODE_FOUR[p | (q << 2) | (r << 4) | (s << 6)];
      this.put(entry >> 5, entry & 31);
    } else {
      this.putSigned(a);
      this.putSigned(b);
      this.putSigned(c);
      this.putSigned(d);
    }
  }

  /** Up to 31 one-byte characters. */
  putText(text: string): void {
    this.put(text.length, 5);
    for (let i = 0; i < text.length; i++) this.put(text.charCodeAt(i), 8);
  }

  /** Appends bits [from, to) of another writer. */
  copy({ view }: BitWriter, from: number, to: number): void {
    for (; from < to; from += 24) {
      const count = Math.min(24, to - from);
      this.put((view.getInt32(from >> 3, true) >> (from & 7)) & ((1 << count) - 1), count);
    }
  }

  /** A view of what was written, valid until the next write. */
  finish(): Uint8Array {
    return this.bytes.subarray(0, this.at + (this.fill > 0 ? 1 : 0));
  }
}

export class BitReader {
  private bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);
  private bit = 0;

  /** Copies the packet, so that 32-bit loads may run past its end. */
  load(packet: Uint8Array): void {
    if (packet.length + 4 > this.bytes.length) {
      this.bytes = new Uint8Array(2 * packet.length + 4);
      this.view = new DataView(this.bytes.buffer);
    }
    this.bytes.set(packet);
    this.bit = 0;
  }

  get(count: number): number {
    const bits = this.view.getInt32(this.bit >> 3, true) >> (this.bit & 7);
    this.bit += count;
    return bits & ((1 << count) - 1);
  }

  getSigned(): number {
    const bits = this.view.getInt32(this.bit >> 3, true) >> (this.bit & 7);
    const entry = DECODE[bits & 0x3fff];
    if (entry === 0) return unzigzag(this.get(24) >> 5);
    this.bit += entry & 31;
    return entry >> 5;
  }

  getText(): string {
    let text = '';
    for (let left = this.get(5); left > 0; left--) text += String.fromCharCode(this.get(8));
    return text;
  }
}
