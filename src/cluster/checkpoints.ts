/** A server's checkpoint: everything that it has authority over at one tick, and its ledger, stored in pieces. */
import { ReplicationError } from '../errors.js';
import { decode, encode } from '../storage/save/encoding.js';
import type { Parcel, Testimony } from './ledger.js';
import { join, split } from './post.js';
import type { Task, Tasks } from './tasks.js';

/** Goes up whenever checkpoints, or anything else in the store or on the subjects, would be written differently. */
export const CLUSTER_FORMAT = 1;

export interface Checkpoint {
  readonly tick: number;
  readonly held: readonly Parcel[];
  readonly testimony: Testimony;
}

/** Pieces go to two sets of keys in turn, so that the set which the head names is always whole. */
interface Head {
  readonly tick: number;
  readonly set: number;
  /** How many pieces each set has. */
  readonly counts: readonly number[];
}

export class Checkpoints {
  private head: Head = { tick: 0, set: 0, counts: [0, 0] };

  constructor(
    private readonly tasks: Tasks,
    private readonly pieceBytes: number,
  ) {}

  *write(member: number, checkpoint: Checkpoint): Task {
    const { tasks } = this;
    const pieces = split(encode(checkpoint), this.pieceBytes);
    const set = 1 - this.head.set;
    for (const [i, piece] of pieces.entries()) yield* tasks.putBytes(`save.${member}.${set}.${i}`, piece);
    for (let i = pieces.length; i < this.head.counts[set]; i++) yield* tasks.remove(`save.${member}.${set}.${i}`);
    this.head = { tick: checkpoint.tick, set, counts: this.head.counts.with(set, pieces.length) };
    yield* tasks.put(`save.${member}.head`, this.head);
  }

  /** Undefined for a server that died before its first. */
  *read(member: number): Task<Checkpoint | undefined> {
    const { tasks } = this;
    for (;;) {
      const head = yield* tasks.get<Head>(`save.${member}.head`);
      if (!head) return undefined;
      const { set, counts } = head.value;
      const pieces: Uint8Array[] = [];
      for (let i = 0; i < counts[set]; i++) {
        const piece = yield* tasks.getBytes(`save.${member}.${set}.${i}`);
        if (piece && piece.revision < head.revision) pieces.push(piece.bytes);
      }
      if (pieces.length === counts[set]) return decode(join(pieces)) as Checkpoint;
      // A server that does not know yet that it is dead may have gone on writing.
      if ((yield* tasks.get<Head>(`save.${member}.head`))?.revision !== head.revision) continue;
      const cause = `The checkpoint of server ${member} lacks a piece, so its part of the world cannot be taken over`;
      throw new ReplicationError('SERVICE_FAILURE', `${cause}. Restore the broker's store from a backup.`);
    }
  }

  *erase(member: number): Task {
    const { tasks } = this;
    const counts = (yield* tasks.get<Head>(`save.${member}.head`))?.value.counts ?? [];
    for (const [set, count] of counts.entries())
      for (let i = 0; i < count; i++) yield* tasks.remove(`save.${member}.${set}.${i}`);
    yield* tasks.remove(`save.${member}.head`);
  }
}
