/** Errors as the game's developer should read them: what went wrong, and where in the project. */
import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../errors.js';
import { FileError } from '../../text/problem.js';
import type { Terminal } from '../terminal.js';

/** An error that comes in every tick is printed once. */
const MOST_REMEMBERED = 100;
const MOST_FRAMES = 8;

/** Source maps give places as URLs, in which a space or an accent is escaped. */
function withPath(frame: string): string {
  const url = /file:\/\/\S+?(?=:\d+:\d+\)?$)/;
  return unescape(frame.replace(url, (found) => fileURLToPath(found)));
}

function framesOf(error: unknown, root: string): string[] {
  if (!(error instanceof Error)) return [];
  const lines = (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line));
  const own = lines.map(withPath).filter((line) => line.includes(root + sep) && !line.includes('node_modules'));
  // Vite runs each module in an eval, which then names whatever has no name.
  const plain = own.slice(0, MOST_FRAMES).map((line) => line.replace(/at (?:\S+[. ])?eval \((.*)\)$/, 'at $1'));
  return plain.length > 0 ? plain : framesOf(error.cause, root);
}

/** `import.meta.glob` names a file from the module that loads it, and a terminal needs it from the project. */
function placed({ problems }: FileError, frames: readonly string[], root: string): FileError {
  const folders = frames.map((frame) => dirname(frame.slice(frame.indexOf(root + sep))));
  const find = (file: string): string => folders.map((folder) => resolve(folder, file)).find(existsSync) ?? file;
  return new FileError(problems.map((one) => (one.file?.startsWith('.') ? { ...one, file: find(one.file) } : one)));
}

export class Faults {
  private readonly printed = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly terminal: Terminal,
  ) {}

  describe(error: unknown): string {
    // Vite adds the excerpt of a file that it cannot compile.
    const { frame = '' } = Object(error) as { frame?: string };
    const frames = framesOf(error, this.root);
    const parts =
      error instanceof FileError
        ? [placed(error, frames, this.root).message]
        : [`error: ${messageOf(error).trimEnd()}`, frame, ...frames].filter(Boolean);
    return stripVTControlCharacters(parts.join('\n')).replaceAll(this.root + sep, '');
  }

  readonly report = (error: unknown): void => {
    const text = this.describe(error);
    if (this.printed.has(text)) return;
    if (this.printed.size >= MOST_REMEMBERED) this.forget();
    this.printed.add(text);
    this.terminal.err(`${text}\n`);
  };

  /** Call when the code has changed. */
  forget(): void {
    this.printed.clear();
  }
}
