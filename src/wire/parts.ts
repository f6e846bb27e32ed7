/**
 * A snapshot that is too big for one tick travels ahead in parts, which the client keeps unread. The frame that adds
 * the feed names each part that still holds, and brings the rest anew, so a feed appears at once and as it stands.
 *
 *   parts   = progress:u(10) isJoining:flag oldest:wide first:wide count {bytes}
 *   members = 0 records | 1 count {0 records | 1 part:signedSmall (0 | 1 {lanes (0 | 1 mover)})}
 */
import { BitSource } from '../bits/source.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Feed } from './feed.js';
import type { Receiver } from './receiver.js';
import type { RecordReader } from './record.js';
import { readRecords, seatRecord } from './snapshot.js';

export const PROGRESS_BITS = 10;
export const WHOLE = 2 ** PROGRESS_BITS - 1;
/** Roughly what keeping a part costs beyond its bytes. */
const PART_OVERHEAD = 128;

export class PartReader {
  /** The share that has come of what is on its way, and whether that is a part of the first state. */
  progress = 1;
  isJoining = false;
  readonly parts = new Map<number, Uint8Array>();
  private bytes = 0;
  private readonly source = new BitSource();

  constructor(
    private readonly receiver: Receiver,
    private readonly records: RecordReader,
    private readonly mostBytes: number,
  ) {}

  read(input: BitSource): void {
    this.progress = input.get(PROGRESS_BITS) / WHOLE;
    this.isJoining = input.flag();
    const oldest = input.getWide();
    for (const number of this.parts.keys()) {
      if (number >= oldest) break;
      this.take(number);
    }
    for (let number = input.getWide(), left = input.getCount(); left > 0; left--, number++) {
      const part = input.getBytes();
      this.parts.set(number, part);
      if ((this.bytes += part.length + PART_OVERHEAD) <= this.mostBytes) continue;
      const cause = `The server sent a snapshot past limits.inboxBytes, ${this.mostBytes}`;
      throw new ReplicationError('FLOODED', `${cause}. Raise it, or show this client less.`);
    }
  }

  private take(number: number): Uint8Array {
    const part = this.parts.get(number);
    if (!part) throw malformed('it names a part that has not come');
    this.parts.delete(number);
    this.bytes -= part.length + PART_OVERHEAD;
    return part;
  }

  /** Nothing is on its way. */
  clear(): void {
    if (this.parts.size > 0) this.parts.clear();
    this.bytes = 0;
    this.progress = 1;
    this.isJoining = false;
  }

  readMembers(input: BitSource, feed: Feed): void {
    const { receiver, records, source } = this;
    if (!input.flag()) return readRecords(input, feed, receiver, records);
    for (let left = input.getCount(), number = -1; left > 0; left--) {
      if (!input.flag()) {
        readRecords(input, feed, receiver, records);
        continue;
      }
      source.load(this.take((number += input.getSignedSmall() + 1)));
      const hasMoved = input.flag();
      for (let count = records.begin(source); count > 0; count--) {
        const entity = records.read(source);
        if (hasMoved) records.readMotion(input, entity);
        seatRecord(entity, feed, receiver);
      }
      source.finish();
    }
  }
}
