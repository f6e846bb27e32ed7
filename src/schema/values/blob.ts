/** What a user's codec wrote: its bytes, and beside them the references, which the engine maps and checks. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';

export interface Blob {
  readonly bytes: Uint8Array;
  readonly ids: readonly number[];
}

/** The length goes first, so that a faulty codec cannot put the rest of a packet out of step. */
export function writeBlob(out: BitSink, { bytes, ids }: Blob): void {
  out.putBytes(bytes);
  out.putSmall(ids.length);
  for (const id of ids) out.putWide(id);
}

export function readBlob(input: BitSource): Blob {
  return { bytes: input.getBytes(), ids: Array.from({ length: input.getCount() }, () => input.getWide()) };
}
