/** What went wrong in a run, with like cases counted together. */

export type TroubleKind = 'failedJoins' | 'disconnects' | 'errors';

export interface Trouble {
  readonly kind: TroubleKind;
  /** A `ReplicationError`'s code, or another error's name. */
  readonly code: string;
  readonly message: string;
  /** Where the script threw, such as `bot.ts:12:5`. */
  readonly place?: string;
  count: number;
}

/** Of each kind. Any further ones are counted as one. */
const MOST_REASONS = 20;
const LONGEST_MESSAGE = 400;

/** A server's or a player's text must not steer the terminal, or forge a line of the log. */
function plain(text: string): string {
  const cut = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text;
  return cut.replace(/\p{Cc}+/gu, ' ');
}

export class Troubles {
  private readonly byKey = new Map<string, Trouble>();

  /** The most frequent first. */
  all(kind?: TroubleKind): Trouble[] {
    return [...this.byKey.values()].filter((one) => !kind || one.kind === kind).sort((a, b) => b.count - a.count);
  }

  count(kind: TroubleKind): number {
    return this.all(kind).reduce((sum, { count }) => sum + count, 0);
  }

  /** @returns It as it is kept, if it is the first of its sort. */
  add({ kind, code, message, place, count }: Trouble): Trouble | undefined {
    let trouble: Trouble = { kind, code: plain(code), message: plain(message), place, count };
    // What one line throws may name a different entity each time.
    let key = `${kind} ${trouble.code} ${place ?? trouble.message}`;
    if (code === 'OTHER' || (!this.byKey.has(key) && this.all(kind).length >= MOST_REASONS))
      [key, trouble] = [kind, { kind, code: 'OTHER', message: `Reasons past the first ${MOST_REASONS}.`, count }];
    const known = this.byKey.get(key);
    if (known) return void (known.count += count);
    this.byKey.set(key, trouble);
    return trouble;
  }
}
