/** Gathers all that has no place in today's definitions, so that one error names it all. */
import { messageOf, ReplicationError } from '../../errors.js';

const LISTED = 200;

export class Problems {
  private readonly found = new Map<string, { readonly text: string; readonly id: number | undefined; count: number }>();

  /** @param place Problems of one place make one line, however many entities have them. */
  add(text: string, id?: number, place = text): void {
    const known = this.found.get(place);
    if (known) known.count++;
    else this.found.set(place, { text, id, count: 1 });
  }

  throwIfAny(): void {
    const { size } = this.found;
    if (size === 0) return;
    const lines = [...this.found.values()].slice(0, LISTED).map(({ text, id, count }) => {
      const where = id === undefined ? '' : ` (entity ${id}${count > 1 ? ` and ${count - 1} more` : ''})`;
      return `\n- ${text}${where}.`;
    });
    const rest = size > LISTED ? `\n- And ${size - LISTED} more.` : '';
    const head = "The save does not fit today's definitions, so nothing was restored:";
    throw new ReplicationError('SAVE_MISMATCH', head + lines.join('') + rest);
  }
}

/** Runs a callback whose failure ends the restore. */
export function gameCode<T>(name: string, run: () => T): T {
  try {
    return run();
  } catch (cause) {
    const message = `${name} threw, so nothing was restored: ${messageOf(cause)}`;
    throw new ReplicationError('HANDLER_FAILED', message, { cause });
  }
}
