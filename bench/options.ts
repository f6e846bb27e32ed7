/** Reads the command line. Every mistake in it is found here, before anything is measured. */
import { existsSync, readdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readFlags, requireOutput, toList, toPositive, toSeed, toWhole } from './command.js';
import { InputError } from './errors.js';
import { loadTrace, requireWorkload, type TraceFile, workloadNames } from './workloads/index.js';

export interface Engine {
  readonly name: string;
  readonly file: string;
}

export interface Options {
  readonly engines: Engine[];
  readonly workloads: string[];
  readonly scale: number;
  readonly seed: number;
  readonly runs: number;
  readonly trace?: TraceFile;
  readonly json?: string;
}

const ENGINES_FOLDER = fileURLToPath(new URL('engines', import.meta.url));
const ADAPTER_FILE = /(?<!\.d)\.(?:mjs|js|mts|ts)$/;
const FLAGS = {
  engine: { type: 'string', multiple: true },
  only: { type: 'string' },
  workloads: { type: 'string' },
  scale: { type: 'string' },
  seed: { type: 'string' },
  runs: { type: 'string' },
  trace: { type: 'string' },
  'trace-unit': { type: 'string' },
  json: { type: 'string' },
} as const;

const toEngine = (file: string): Engine => ({ name: parse(file).name, file });
const namesOf = (engines: Engine[]) => engines.map(({ name }) => name);

function builtInEngines(): Engine[] {
  const files = readdirSync(ENGINES_FOLDER).filter((file) => ADAPTER_FILE.test(file));
  return files.sort().map((file) => toEngine(join(ENGINES_FOLDER, file)));
}

export function help(): string {
  return `Usage: npm run bench -- [options]

Runs each engine on each workload in a process of its own, verifies what its clients decode, and prints a table.
Times are medians over ticks.

  --only NAMES       engines to run, from ${namesOf(builtInEngines()).join(',')}
  --engine FILE      also run this .mjs, .js or .ts adapter (see bench/adapter.ts); may be repeated
  --workloads NAMES  workloads to run, from ${workloadNames().join(',')}
  --scale N          multiplies the entities and clients of the generated workloads (default 1)
  --seed N           seeds the generated workloads (default 1)
  --runs N           shows the lowest figures of N processes (default 1)
  --trace FILE       adds the workload "trace", which runs alone unless --workloads is given;
                     rows are "id frame x y z" with z up, and # starts a comment
  --trace-unit N     metres per unit of the trace (default: the unit in its header, or 1)
  --json FILE        also writes the figures of every run to FILE
  --help             shows this text

A first word runs another benchmark. These have a --help of their own:

  rough      the bytes that each kind of rough value costs, beside Colyseus
  garbage    the bytes that a steady tick allocates, and where
  scale      ten times the world, and a million still entities
  sockets    the clients that one core holds over real WebSockets, beside a Colyseus server
  cluster    one world on several servers
  inspector  what the inspector costs a large world
  publish    puts the figures of a --json file into docs/performance.md, and draws their chart

The others are motion, maps and hosting.`;
}

export function chooseEngines(only: string | undefined, files: string[]): Engine[] {
  for (const file of files) {
    if (!existsSync(file)) throw new InputError(`--engine: ${file} does not exist. Give the path of an adapter.`);
    if (!ADAPTER_FILE.test(file)) throw new InputError(`--engine: ${file} is not a .mjs, .js or .ts file.`);
  }
  const builtIn = builtInEngines();
  const added = files.map(toEngine);
  const known = namesOf([...builtIn, ...added]);
  // An empty --only leaves just the adapters given with --engine.
  const wanted = only === undefined ? known : toList(only).filter(Boolean);
  const unknown = wanted.find((name) => !known.includes(name));
  const engines = [...builtIn.filter(({ name }) => wanted.includes(name)), ...added];
  if (unknown === undefined && engines.length > 0) return engines;
  throw new InputError(`Unknown engine "${unknown ?? only}". Choose from ${known.join(', ')}.`);
}

/** Relative paths start from `folder`. */
export function parseOptions(args: string[], folder: string): Options | 'help' {
  const flags = readFlags(args, FLAGS);
  if (flags === 'help') return 'help';
  const toPath = (path: string) => resolve(folder, path);

  const unit = flags['trace-unit'] === undefined ? undefined : toPositive('--trace-unit', flags['trace-unit']);
  const trace = flags.trace === undefined ? undefined : { file: toPath(flags.trace), unit };
  if (unit && !trace) throw new InputError('--trace-unit applies only to a trace. Add --trace FILE.');
  const listed = flags.workloads === undefined ? undefined : toList(flags.workloads);
  const workloads = trace ? [...new Set([...(listed ?? []), 'trace'])] : (listed ?? workloadNames());
  for (const name of workloads) requireWorkload(name, trace);

  const options = {
    engines: chooseEngines(flags.only, (flags.engine ?? []).map(toPath)),
    workloads,
    scale: toPositive('--scale', flags.scale ?? '1'),
    seed: toSeed(flags.seed),
    runs: toWhole('--runs', flags.runs ?? '1', 1, 1000),
    trace,
    json: flags.json === undefined ? undefined : requireOutput('--json', toPath(flags.json)),
  };
  // A bad trace is reported once, not by every engine's process.
  if (trace) loadTrace(trace.file, { unit });
  return options;
}
