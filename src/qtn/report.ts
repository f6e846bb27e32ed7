/** Collects a run's problems, at a bounded cost however many there are. */
import { compareProblems, type Problem } from '../text/problem.js';
import { didYouMean } from '../text/suggest.js';
import { MAX_PROBLEMS } from './limits.js';
import type { Place, Word } from './syntax.js';

/** A function, where making the message takes a search. */
type Message = string | (() => string);

/** Roughly, the pairs of characters that suggestions may compare in one run. */
const MAX_SEARCH = 1e8;

export class Report {
  readonly counts = { error: 0, warning: 0 };
  /** Names in text that did not parse. One of them may have been a declaration, so its absence is no news. */
  readonly unread = new Set<string>();
  private readonly kept: Problem[] = [];
  private readonly said = new Set<string>();
  private searched = 0;

  get problems(): Problem[] {
    return this.kept.toSorted(compareProblems);
  }

  get failed(): boolean {
    return this.counts.error > 0;
  }

  get isFull(): boolean {
    return this.counts.error >= MAX_PROBLEMS;
  }

  add(problem: Problem): void {
    if (++this.counts[problem.severity] <= MAX_PROBLEMS) this.kept.push(problem);
  }

  /** @param at A place, or the path of a file. */
  error(at: Place | string, message: Message): void {
    this.say('error', at, message);
  }

  warning(at: Place | string, message: Message): void {
    this.say('warning', at, message);
  }

  /** Says that `word` is not declared, and what was probably meant. */
  missing(word: Word, message: string, candidates: () => Iterable<string>, fix: string): void {
    if (this.unread.has(word.text)) return;
    this.error(word, () => `${message}${this.suggest(word.text, candidates()) || ` ${fix}`}`);
  }

  /** ` Did you mean "x"?` or nothing. A huge project with many unknown names gets this only for the first of them. */
  suggest(name: string, candidates: Iterable<string>): string {
    if (this.searched > MAX_SEARCH) return '';
    const all = [...candidates];
    this.searched += all.length * (100 + name.length ** 2);
    return didYouMean(name, all);
  }

  twice(second: Word, first: Word, what: string): void {
    this.error(second, `${what} is declared twice: first at ${where(first)}. Rename or remove one.`);
  }

  private say(severity: Problem['severity'], at: Place | string, message: Message): void {
    if (this.counts[severity] >= MAX_PROBLEMS) return void this.counts[severity]++;
    const text = typeof message === 'string' ? message : message();
    // An inherited field is looked at once for each heir.
    const key = `${typeof at === 'string' ? at : where(at)} ${text}`;
    if (this.said.has(key)) return;
    this.said.add(key);
    if (typeof at === 'string') this.add({ severity, file: at, message: text });
    else this.add(at.source.problem(at.offset, at.length, text, severity));
  }
}

export function where({ source, offset }: Place): string {
  const { line, column } = source.locate(offset);
  return `${source.file}:${line}:${column}`;
}
