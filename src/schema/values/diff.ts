/** Finds, in linear time, splices that turn one list into another. */

/** `start` counts in the new list, and the elements to add stand there. */
export interface Difference {
  readonly start: number;
  readonly removed: number;
  readonly added: number;
}

/** Three guesses at what a mismatch means: the element was replaced, removed or inserted. Each is a step in both lists. */
const GUESSES = [
  [1, 1],
  [1, 0],
  [0, 1],
];

/**
 * Follows each guess through both lists and takes the one that sends least. That is the best answer for what `map`,
 * `filter`, `slice` and spreading make, and a correct one for anything else.
 */
export function differences<T>(
  old: readonly T[],
  next: readonly T[],
  same: (old: T, next: T) => boolean,
): Difference[] {
  let [head, oldEnd, nextEnd] = [0, old.length, next.length];
  while (head < oldEnd && head < nextEnd && same(old[head], next[head])) head++;
  for (; head < oldEnd && head < nextEnd && same(old[oldEnd - 1], next[nextEnd - 1]); oldEnd--) nextEnd--;

  const follow = ([oldStep, nextStep]: number[]): Difference[] => {
    const found: Difference[] = [];
    let [from, start] = [head, head];
    const reach = (i: number, j: number): void => {
      if (i > from || j > start) found.push({ start, removed: i - from, added: j - start });
    };
    for (let i = head, j = head; i < oldEnd && j < nextEnd;) {
      if (same(old[i], next[j])) {
        reach(i, j);
        from = ++i;
        start = ++j;
      } else {
        i += oldStep;
        j += nextStep;
      }
    }
    reach(oldEnd, nextEnd);
    return found;
  };
  return GUESSES.map(follow).reduce((best, found) => (cost(found) < cost(best) ? found : best));
}

function cost(found: readonly Difference[]): number {
  return found.reduce((sum, { added }) => sum + 1 + added, 0);
}
