/** Loads a game's definitions, which may be TypeScript, and turns what they throw into problems. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { register as addHooks } from 'node:module';
import { relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { register } from 'tsx/esm/api';
import { messageOf } from '../errors.js';
import { readSource } from '../text/decode.js';
import { FileError, type Problem } from '../text/problem.js';

/** The frames of a stack that are in here are the engine's own. */
const ENGINE = fileURLToPath(new URL('..', import.meta.url));
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):(\d+)\)?$/gm;
/** How the compiler reports a fault of syntax. It counts columns from 0. */
const SYNTAX = /^(.+):(\d+):(\d+): ERROR: (.+)$/gm;

/** The engine is an ES module, so a game's TypeScript is read as one, whatever the type of its package. */
const AS_ES_MODULES = String.raw`export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  return /\.tsx?(\?|$)/.test(found.url) ? { ...found, format: 'module' } : found;
}`;

export function isModule(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}

function problemAt(path: string, line: number, column: number, message: string): Problem {
  const source = readSource(relative('', path), readFileSync(path));
  const start = source.text.split('\n', line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  return source.problem(start + column - 1, 1, message);
}

/** The innermost frame of an error's stack that is in the game's own code. */
export function placeOf(error: unknown): { path: string; line: number; column: number } | undefined {
  for (const [, place, line, column] of String((error as Error | undefined)?.stack).matchAll(FRAME)) {
    const path = place.startsWith('file:') ? fileURLToPath(place) : place;
    if (path.startsWith(ENGINE) || path.includes('node_modules') || !existsSync(path)) continue;
    return { path, line: +line, column: +column };
  }
  return undefined;
}

function problemsOf(error: unknown, file: string): readonly Problem[] {
  if (error instanceof FileError) return error.problems;
  const message = messageOf(error);
  const faults = [...message.matchAll(SYNTAX)].filter(([, path]) => existsSync(path));
  if (faults.length > 0) return faults.map(([, path, line, column, text]) => problemAt(path, +line, +column + 1, text));
  const at = placeOf(error);
  return [at ? problemAt(at.path, at.line, at.column, message) : { severity: 'error', file, message }];
}

/** Runs each module, and gives the exports of those that ran to their end. */
export async function loadModules(paths: readonly string[], problems: Problem[]): Promise<object[]> {
  // Added first, so that tsx gets its answer. Otherwise tsx loads a second, CommonJS copy of a module that is imported.
  addHooks(`data:text/javascript,${encodeURIComponent(AS_ES_MODULES)}`);
  // Unlike tsImport, this leaves the game and the command with one copy of the engine.
  const unregister = register();
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 200;
  const modules: object[] = [];
  for (const file of paths) {
    try {
      const found = statSync(file, { throwIfNoEntry: false });
      const message = found ? 'This is a folder. Name a module in it.' : 'There is no such file.';
      if (found && !found.isDirectory()) modules.push((await import(pathToFileURL(resolve(file)).href)) as object);
      else problems.push({ severity: 'error', file, message });
    } catch (error) {
      problems.push(...problemsOf(error, file));
    }
  }
  Error.stackTraceLimit = stackTraceLimit;
  await unregister();
  return modules;
}
