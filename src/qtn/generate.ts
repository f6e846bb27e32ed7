/** One run of the compiler, from files to files. A run that fails changes nothing. */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors.js';
import { readSource } from '../text/decode.js';
import { compile, type Output, type QtnFile } from './compile.js';
import { find } from './find.js';
import { MARKER } from './module.js';
import { Report } from './report.js';

export interface GenerateOptions {
  readonly out: string;
  /** A warning fails the run. */
  readonly strict?: boolean;
}

export interface Run {
  readonly report: Report;
  readonly fileCount: number;
  /** Undefined if the run failed. */
  readonly output?: Output;
}

export function generate(inputs: readonly string[], { out, strict }: GenerateOptions): Run {
  const report = new Report();
  const found = find(inputs, out, report);
  const failed = { report, fileCount: found.files.length };
  if (report.failed) return failed;
  const files = found.files.flatMap(({ file, label }): QtnFile[] => {
    const content = attempt(file, 'read', report, () => readFileSync(file));
    return content ? [{ file, label, content }] : [];
  });
  const output = compile(files, found.handWritten, report);
  if (!output || (strict && report.counts.warning > 0)) return failed;
  attempt(out, 'written', report, () => write(out, output.files, report));
  return report.failed ? failed : { ...failed, output };
}

function attempt<T>(path: string, done: string, report: Report, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    return void report.error(path, `This cannot be ${done}: ${messageOf(error)}.`);
  }
}

/** The text of a file that an earlier run wrote, or undefined if there is none. Any other file is reported. */
function earlierText(path: string, report: Report): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  try {
    const text = stats.isFile() ? readSource(path, readFileSync(path)).text : '';
    if (text.startsWith(MARKER)) return text;
  } catch {
    // What cannot be read as text is not ours either.
  }
  return void report.error(path, 'replicore gen did not write this, so it is kept. Move it, or choose another --out.');
}

/** All files are written in full before any is put in place. One that has not changed is left, for the sake of watchers. */
function write(out: string, files: ReadonlyMap<string, string>, report: Report): void {
  if (statSync(out, { throwIfNoEntry: false })?.isDirectory() === false) {
    return report.error(out, 'This is a file, but --out names a folder.');
  }
  const changed = [...files]
    .map(([name, text]) => ({ path: join(out, name), draft: join(out, `.${name}.${process.pid}.tmp`), text }))
    .filter(({ path, text }) => earlierText(path, report) !== text);
  if (report.failed) return;
  mkdirSync(out, { recursive: true });
  try {
    for (const { draft, text } of changed) writeFileSync(draft, text);
    for (const { draft, path } of changed) renameSync(draft, path);
  } finally {
    for (const { draft } of changed) rmSync(draft, { force: true });
  }
}

/** Which of the generated files are there. Not their content, which a formatter may be watching too. */
export function presence(out: string): string {
  return ['types.ts', 'index.ts'].map((name) => existsSync(join(out, name))).join();
}

/** Differs whenever a run could give another result. */
export function fingerprint(inputs: readonly string[], out: string): string {
  const report = new Report();
  const { files, handWritten } = find(inputs, out, report);
  const stamps = files.map(({ file, stats }) => [file, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs]);
  return JSON.stringify([stamps, handWritten, report.problems]);
}
