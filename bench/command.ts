/** What the benchmark's commands share: reading flags, and reporting a mistake in them. */
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs, type ParseArgsConfig } from 'node:util';
import { InputError } from './errors.js';

type Flags = NonNullable<ParseArgsConfig['options']>;
type Values<F extends Flags> = ReturnType<typeof parseArgs<{ options: F }>>['values'];

/** npm runs scripts in the project's root, and leaves the user's folder in INIT_CWD. */
export const USER_FOLDER = process.env.INIT_CWD ?? process.cwd();

/** Parses leniently and then objects, because the strict parser's messages run over several lines. */
export function readFlags<F extends Flags>(args: string[], flags: F): Values<F> | 'help' {
  const options: Flags = { ...flags, help: { type: 'boolean', short: 'h' } };
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') {
      throw new InputError(`Unexpected argument "${token.value}". Options go after "--": npm run bench -- --help.`);
    }
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(options, name)) throw new InputError(`Unknown option ${rawName}. --help lists the options.`);
    if (name === 'help') return 'help';
    if (value === undefined || (!inlineValue && value.startsWith('--'))) {
      throw new InputError(`${rawName} needs a value. --help lists the options.`);
    }
  }
  return parseArgs({ args, options, strict: false }).values as Values<F>;
}

function toNumber(flag: string, text: string, wanted: string, accepts: (value: number) => boolean): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (Number.isFinite(value) && accepts(value)) return value;
  throw new InputError(`${flag} must be ${wanted}, not "${text}".`);
}

export const toPositive = (flag: string, text: string): number =>
  toNumber(flag, text, 'a number above 0', (value) => value > 0);

export function toWhole(flag: string, text: string, low: number, high: number): number {
  const accepts = (value: number) => Number.isInteger(value) && value >= low && value <= high;
  return toNumber(flag, text, `a whole number from ${low} to ${high}`, accepts);
}

export const toSeed = (text = '1'): number => toWhole('--seed', text, 0, 2 ** 32 - 1);
export const toList = (text: string): string[] => [...new Set(text.split(',').map((name) => name.trim()))];

/** The names that a flag lists, or all that are known if it was not given. */
export function toChoices<Name extends string>(flag: string, text: string | undefined, known: readonly Name[]): Name[] {
  const names = (text === undefined ? [...known] : toList(text)) as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return names;
  throw new InputError(`${flag}: "${unknown}" is unknown. Choose from ${known.join(', ')}.`);
}

export function requireOutput(flag: string, file: string): string {
  const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();
  if (isFolder(file)) throw new InputError(`${flag}: ${file} is a folder. Name a file in it.`);
  if (!isFolder(dirname(file))) throw new InputError(`${flag}: there is no folder ${dirname(file)}. Create it first.`);
  return file;
}

/** Shows an `InputError` as its one line. */
export async function runCommand(main: (args: string[]) => unknown): Promise<void> {
  try {
    await main(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(error.message);
    process.exitCode = 2;
  }
}
