/** Finds the name that an author probably meant. */
import { show } from '../errors.js';

/** Longer names are not compared: the cost is the product of two lengths. */
const MAX_LENGTH = 200;

/** The nearest candidate by case, accents and a few slips of the finger, if one is near enough. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_LENGTH) return undefined;
  const wanted = fold(name);
  let allowed = Math.min(3, Math.floor((wanted.length + 1) / 3));
  let best: string | undefined;
  for (const candidate of candidates) {
    if (candidate === name) continue;
    const slips = distance(wanted, fold(candidate), allowed);
    if (slips > allowed) continue;
    if (slips === 0) return candidate;
    best = candidate;
    allowed = slips - 1;
  }
  return best;
}

/** ` Did you mean "x"?`, with its leading space, or nothing. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const found = closest(name, candidates);
  return found === undefined ? '' : ` Did you mean ${found.length > 40 ? JSON.stringify(found) : show(found)}?`;
}

function fold(name: string): string {
  return name
    .normalize('NFD')
    .replace(/[\p{M}\p{Cf}\s_-]/gu, '')
    .toLowerCase();
}

/** Insertions, deletions, changes and swaps of neighbours; Infinity as soon as it passes `limit`. */
function distance(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) > limit) return Infinity;
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] && i > 1 && j > 1 ? older[j - 2] + 1 : Infinity;
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + Number(a[i - 1] !== b[j - 1]), swap);
    }
    if (Math.min(...row) > limit) return Infinity;
    [older, last] = [last, row];
  }
  return last[b.length];
}
