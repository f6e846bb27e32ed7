/** Small frames are cut from one buffer, since a buffer of their own would cost more than their bytes. */
import type { BitSink } from '../bits/sink.js';

const SLAB_BYTES = 16 * 1024;

export class Slab {
  private buffer = new ArrayBuffer(0);
  private view = new DataView(this.buffer);
  private used = 0;

  /** What was written, as bytes that are never written again. */
  take(out: BitSink): Uint8Array {
    const { byteLength } = out;
    if (byteLength > SLAB_BYTES / 8) return out.toBytes();
    if (this.used + byteLength + 3 > this.buffer.byteLength) {
      this.buffer = new ArrayBuffer(SLAB_BYTES);
      this.view = new DataView(this.buffer);
      this.used = 0;
    }
    out.copyTo(this.view, this.used);
    this.used += byteLength;
    return new Uint8Array(this.buffer, this.used - byteLength, byteLength);
  }
}
