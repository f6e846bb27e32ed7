/** The problems of one reading. Both their number and the search for suggestions are bounded. */
import { MAX_PROBLEMS } from '../limits.js';
import { compareProblems, FileError, type Problem } from '../text/problem.js';
import { closest } from '../text/suggest.js';

/** Names compared in all: a map can have 100,000 entities and as many misspelt paths. */
const MAX_COMPARISONS = 1_000_000;
/** With no more names than this, a message lists them. */
const LISTED = 12;

export class Findings {
  readonly problems: Problem[] = [];
  /** Files whose problem comes before the name of their asset. */
  readonly nameless: string[] = [];
  private comparisons = 0;

  /** Throws when the limit is reached. */
  add(problem: Problem): undefined {
    if (this.problems.push(problem) < MAX_PROBLEMS) return undefined;
    const message = `Reading stopped after ${MAX_PROBLEMS} problems. Fix these, and try again.`;
    throw new FileError([...this.problems.sort(compareProblems), { severity: 'error', message }]);
  }

  nearest(name: string, known: () => Iterable<string>): string | undefined {
    if (this.comparisons > MAX_COMPARISONS) return undefined;
    const names = [...known()];
    this.comparisons += names.length;
    return closest(name, names);
  }

  /** A sentence with a leading space: the name that was probably meant, or else the few that there are. */
  suggest(name: string, known: () => Iterable<string>): string {
    const found = this.nearest(name, known);
    if (found !== undefined) {
      const note =
        found.normalize() === name.normalize() ? ' It looks the same, but its accents are encoded otherwise.' : '';
      return ` Did you mean ${JSON.stringify(found)}?${note}`;
    }
    const names = this.comparisons > MAX_COMPARISONS ? [] : [...known()];
    return names.length > 0 && names.length <= LISTED ? ` Use one of: ${names.join(', ')}.` : '';
  }

  throwIfAny(): void {
    if (this.problems.length > 0) throw new FileError(this.problems.sort(compareProblems));
  }
}
