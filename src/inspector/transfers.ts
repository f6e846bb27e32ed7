/** Moves recordings between the shelf and the browser, in pieces that fit a request. */
import { checkNumber } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Inspected } from './inspected.js';
import { Lease } from './lease.js';
import type { Kept, Shelf } from './shelf.js';

const PIECE_BYTES = 2 ** 20;
const TITLE = /^[^/]{1,255}$/;

export function transferRequests(host: Inspected, shelf: Shelf) {
  /** One that its page has given up is dropped. */
  const arriving = new Map<string, { kept: Kept; lease: Lease }>();
  host.onClose(() => arriving.forEach(({ lease }) => lease.end()));
  return {
    'recordings.read': ({ name, from }: { name: string; from: number }) => {
      const { bytes, title } = shelf.whole(name);
      const piece = bytes.subarray(checkNumber(from, 0, bytes.length, 'from'), from + PIECE_BYTES);
      return { title, bytes: bytes.length, base64: Buffer.from(piece).toString('base64') };
    },

    /** Makes room for a file that was chosen in the browser. */
    'recordings.expect': ({ title, bytes }: { title: string; bytes: number }) => {
      if (typeof title !== 'string' || !TITLE.test(title)) throw badArgument(`${show(title)} is not a file's name.`);
      if (bytes === 0) throw new ReplicationError('BAD_RECORDING', `${title} is empty. Choose another file.`);
      const kept = shelf.add(title, Math.ceil(checkNumber(bytes, 1, Number.MAX_SAFE_INTEGER, 'bytes')));
      const lease = new Lease(() => {
        arriving.delete(kept.name);
        if (!kept.isWhole) shelf.discard(kept);
      });
      arriving.set(kept.name, { kept, lease });
      return { name: kept.name, pieceBytes: PIECE_BYTES };
    },

    'recordings.append': ({ name, base64 }: { name: string; base64: string }) => {
      const { kept, lease } = arriving.get(name) ?? {};
      if (!kept || !lease)
        throw new ReplicationError('NOT_FOUND', `The server no longer expects ${show(name)}. Choose the file again.`);
      if (typeof base64 !== 'string') throw badArgument(`base64 must be text, but is ${show(base64)}.`);
      const piece = Buffer.from(base64, 'base64');
      if (piece.length === 0 || kept.size + piece.length > kept.promised) {
        lease.end();
        throw badArgument(`${kept.title} does not have the ${kept.promised} bytes it had. Choose the file again.`);
      }
      kept.write(piece);
      kept.isWhole = kept.size === kept.promised;
      if (kept.isWhole) lease.end();
      else lease.renew();
    },
  };
}
