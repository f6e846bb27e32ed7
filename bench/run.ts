/** Runs each engine on each workload and prints the tables. `--help` lists the options. */
import { writeFileSync } from 'node:fs';
import { runApart } from './apart.js';
import { runCommand, USER_FOLDER } from './command.js';
import type { Outcome } from './measure.js';
import { type Engine, help, type Options, parseOptions } from './options.js';
import { ratioTable, type Result, tableHead, tableRow } from './report.js';

function measureApart(engine: Engine, workload: string, { scale, seed, trace }: Options): Outcome {
  const args = [engine.file, workload, JSON.stringify({ scale, seed, trace })];
  return (
    runApart<Outcome>(new URL('child.ts', import.meta.url), args, `${engine.name} failed on ${workload}`) ?? {
      note: 'FAILED',
    }
  );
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
  if (ratios)
    console.log(`\nBest Colyseus figure / replicore's, and / the limit's (above 1, Colyseus is behind):\n\n${ratios}`);
  if (options.json) writeFileSync(options.json, JSON.stringify(results, null, 1));
}

await runCommand((args) => {
  const options = parseOptions(args, USER_FOLDER);
  if (options === 'help') console.log(help());
  else run(options);
});
