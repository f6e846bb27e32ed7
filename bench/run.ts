/** Runs each engine on each workload and prints the tables. `--help` lists the options. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { InputError } from './errors.js';
import type { Outcome } from './measure.js';
import { type Engine, help, type Options, parseOptions } from './options.js';
import { ratioTable, type Result, tableHead, tableRow } from './report.js';

const TIMEOUT_MS = 120_000;

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

function measureApart(engine: Engine, workload: string, { scale, seed, trace }: Options): Outcome {
  const node = ['--expose-gc', '--import', import.meta.resolve('tsx')];
  const args = [...node, here('child.ts'), engine.file, workload, JSON.stringify({ scale, seed, trace })];
  // The config decides how class fields compile, so it must not depend on the current folder.
  const env = { ...process.env, TSX_TSCONFIG_PATH: here('tsconfig.json') };
  const child = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: TIMEOUT_MS, env });
  // An adapter may print lines of its own first.
  const lastLine = child.status === 0 ? child.stdout.trim().split('\n').at(-1) : undefined;
  if (lastLine?.startsWith('{')) return JSON.parse(lastLine) as Outcome;
  const reason = child.error?.message ?? (child.stderr.trim() || 'it ended without a result');
  console.error(`${engine.name} failed on ${workload}: ${reason}`);
  process.exitCode = 1;
  return { note: 'FAILED' };
}

function run(options: Options): void {
  const results: Result[] = [];
  console.log(tableHead());
  for (const workload of options.workloads) {
    // Engines take turns, so that a slow spell on the machine does not land on one of them.
    const rounds = Array.from({ length: options.runs }, () =>
      options.engines.map((engine) => measureApart(engine, workload, options)),
    );
    options.engines.forEach(({ name }, index) => {
      const result = { workload, engine: name, runs: rounds.map((round) => round[index]) };
      results.push(result);
      console.log(tableRow(result));
    });
  }
  const ratios = ratioTable(results);
  if (ratios) console.log(`\n${ratios}`);
  if (options.json) writeFileSync(options.json, JSON.stringify(results, null, 1));
}

try {
  // npm runs scripts in the project's root, and leaves the user's folder in INIT_CWD.
  const options = parseOptions(process.argv.slice(2), process.env.INIT_CWD ?? process.cwd());
  if (options === 'help') console.log(help());
  else run(options);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
