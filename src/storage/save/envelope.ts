/**
 * What surrounds a save's content. Every version of the format keeps it, so damage is told apart from a newer save.
 *
 *   save = "RPLCSAVE" format:u32 length:u32 content crc32:u32
 */
import { badArgument, ReplicationError, show } from '../../errors.js';
import { crc32 } from '../../math/crc.js';

const SAVE_FORMAT = 1;
const MAGIC = 'RPLCSAVE';
const HEADER_BYTES = 16;
const CHECKSUM_BYTES = 4;

function checksumOf(save: Uint8Array): number {
  return crc32(save.subarray(0, -CHECKSUM_BYTES));
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

export function badSave(problem: string, name = 'The save'): ReplicationError {
  return new ReplicationError('BAD_SAVE', `${name} ${problem}. Restore an earlier save, or a backup.`);
}

export function seal(content: Uint8Array): Uint8Array {
  const save = new Uint8Array(HEADER_BYTES + content.length + CHECKSUM_BYTES);
  const view = viewOf(save);
  for (let i = 0; i < MAGIC.length; i++) save[i] = MAGIC.charCodeAt(i);
  view.setUint32(8, SAVE_FORMAT, true);
  view.setUint32(12, content.length, true);
  save.set(content, HEADER_BYTES);
  view.setUint32(save.length - CHECKSUM_BYTES, checksumOf(save), true);
  return save;
}

/** Completes "The save …" if these bytes are not all that was written. */
export function damageTo(save: Uint8Array): string | undefined {
  if (save.subarray(0, MAGIC.length).some((byte, i) => byte !== MAGIC.charCodeAt(i))) {
    return `does not start with ${MAGIC}: it is no save, or was altered`;
  }
  if (save.length < HEADER_BYTES) return `is cut off: it has only ${save.length} bytes`;
  const view = viewOf(save);
  const length = HEADER_BYTES + view.getUint32(12, true) + CHECKSUM_BYTES;
  if (save.length < length) return `is cut off: it has ${save.length} of its ${length} bytes`;
  if (save.length > length) return `was altered: it has ${save.length} bytes, but was written with ${length}`;
  if (view.getUint32(length - CHECKSUM_BYTES, true) !== checksumOf(save)) return 'was altered: its checksum is wrong';
  return undefined;
}

export function checkWhole(save: unknown, place: string): asserts save is Uint8Array {
  if (!(save instanceof Uint8Array)) {
    throw badArgument(`${place} needs the Uint8Array that save() returned, but got ${show(save)}.`);
  }
  const damage = damageTo(save);
  if (damage) throw badSave(damage);
}

/** The content of a save that is whole. */
export function contentOf(save: Uint8Array): Uint8Array {
  const format = viewOf(save).getUint32(8, true);
  if (format === SAVE_FORMAT) return save.subarray(HEADER_BYTES, -CHECKSUM_BYTES);
  const cause = `The save is in format ${format}, but this Replicore reads format ${SAVE_FORMAT}`;
  throw new ReplicationError('BAD_SAVE', `${cause}. Update Replicore to the version that wrote it.`);
}

/** Its checksum and length as one number, by which a world knows its own saves. */
export function fingerprintOf(save: Uint8Array): number {
  return viewOf(save).getUint32(save.length - CHECKSUM_BYTES, true) + (save.length % 2 ** 21) * 2 ** 32;
}
