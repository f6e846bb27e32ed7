/** What is wrong with a file and where, in the one form that every reader of files reports. */
import { ReplicationError } from '../errors.js';

/** One thing that is wrong with a file. */
export interface Problem {
  /** Only an error fails the load. */
  readonly severity: 'error' | 'warning';
  /** The cause and the fix. */
  readonly message: string;
  /** The file's name, where the problem is in one. */
  readonly file?: string;
  /** Counted from 1, as editors do. A problem with a whole file has none. */
  readonly line?: number;
  /** Counted from 1 too. */
  readonly column?: number;
  /** The line itself, and below it a caret. */
  readonly excerpt?: string;
}

/** How many problems the message of an error spells out. */
const LISTED = 100;

/** Control characters, and those that reorder a line: a file must not be able to steer a terminal. */
const UNPRINTABLE = /(?!\n)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** `file:line:column: error: message`, which editors and terminals turn into a link, and then the excerpt. */
export function formatProblem({ severity, message, file, line, column, excerpt }: Problem): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(':');
  const head = `${place && `${place}: `}${severity}: ${message}`;
  return (excerpt === undefined ? head : `${head}\n${excerpt}`).replace(UNPRINTABLE, '\ufffd');
}

/** Orders by file and place. */
export function compareProblems(a: Problem, b: Problem): number {
  const [fileA, fileB] = [a.file ?? '', b.file ?? ''];
  if (fileA !== fileB) return fileA < fileB ? -1 : 1;
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}

/** A `ReplicationError` with the code `BAD_FILE` that lists all that is wrong with some files. */
export class FileError extends ReplicationError {
  /** All that was found. */
  readonly problems: readonly Problem[];

  /** Its message lists the problems, each with its excerpt. */
  constructor(problems: readonly Problem[]) {
    const rest = problems.length > LISTED ? [`There are ${problems.length - LISTED} more problems.`] : [];
    super('BAD_FILE', [...problems.slice(0, LISTED).map(formatProblem), ...rest].join('\n\n'));
    this.problems = problems;
  }
}
