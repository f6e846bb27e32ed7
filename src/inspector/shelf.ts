/** The recordings that the inspector keeps in memory, since the only files that it writes are assets. */
import { ReplicationError, show } from '../errors.js';

export const MOST_BYTES = 256 * 2 ** 20;
export const FULL = `The inspector keeps ${MOST_BYTES / 2 ** 20} MiB of recordings at most`;
const MOST_KEPT = 64;
/** No file's name has a slash. */
const PREFIX = 'memory/';

export class Kept {
  readonly madeMs = Date.now();
  size = 0;
  /** It can be read only then. */
  isWhole = false;
  private parts: Uint8Array[] = [];

  /**
   * @param name What the page asks for it by. It ends with its `title`.
   * @param promised The size that it will have, if that is known.
   */
  constructor(
    readonly name: string,
    readonly title: string,
    readonly promised: number,
  ) {}

  write(bytes: Uint8Array): void {
    this.parts.push(bytes);
    this.size += bytes.length;
  }

  get bytes(): Uint8Array {
    if (this.parts.length !== 1) this.parts = [new Uint8Array(Buffer.concat(this.parts))];
    return this.parts[0];
  }
}

export function isKept(name: unknown): name is string {
  return typeof name === 'string' && name.startsWith(PREFIX);
}

export class Shelf {
  readonly all = new Map<string, Kept>();
  /** Tells what still reads a recording to let go of it. */
  onDiscard: (name: string) => void = () => {};
  private serial = 0;

  get size(): number {
    let sum = 0;
    for (const { size, promised } of this.all.values()) sum += Math.max(size, promised);
    return sum;
  }

  /** It never makes room by itself: what it holds may be the only copy. */
  add(title: string, promised = 0): Kept {
    const { size } = this;
    const fix = 'Download and discard one first';
    if (promised > MOST_BYTES)
      throw new ReplicationError('LIMIT_EXCEEDED', `${FULL}. Put ${title} in the project's recordings folder instead.`);
    if (size >= MOST_BYTES || size + promised > MOST_BYTES)
      throw new ReplicationError('LIMIT_EXCEEDED', `${FULL}, and has no room for ${title}. ${fix}.`);
    if (this.all.size >= MOST_KEPT)
      throw new ReplicationError('LIMIT_EXCEEDED', `The inspector keeps ${MOST_KEPT} recordings at most. ${fix}.`);
    const kept = new Kept(`${PREFIX}${++this.serial}/${title}`, title, promised);
    this.all.set(kept.name, kept);
    return kept;
  }

  whole(name: unknown): Kept {
    const kept = this.all.get(name as string);
    if (kept?.isWhole) return kept;
    const cause = kept ? 'It is not complete yet' : 'It was discarded, or the server has restarted since';
    const title = isKept(name) ? name.slice(name.lastIndexOf('/') + 1) : name;
    throw new ReplicationError('NOT_FOUND', `There is no recording ${show(title)} in memory. ${cause}.`);
  }

  discard({ name }: Kept): void {
    this.all.delete(name);
    this.onDiscard(name);
  }
}
