/** Puts the figures of a run into the manual. */
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { readFlags, runCommand, USER_FOLDER } from '../command.js';
import { InputError } from '../errors.js';
import { columnsTable, figuresTable, ratiosOf, ratioTable, type Result } from '../report.js';
import { drawChart } from './chart.js';
import { replaceTable } from './page.js';

const HELP = `Usage: npm run bench -- publish --json FILE [--page FILE]

Makes three tables from a run's figures: the ratios to Colyseus, world.columns against the other ways to write, and all
figures. Each replaces the page's table that starts with the same two titles, or is printed if there is none. The chart
of the ratios goes beside the page, under its name with .svg.

  --json FILE  what "npm run bench -- --json FILE" wrote
  --page FILE  (default docs/performance.md)`;

const PAGE = fileURLToPath(new URL('../../docs/performance.md', import.meta.url));

function read<Value>(flag: string, file: string, parse: (text: string) => Value): Value {
  try {
    return parse(readFileSync(file, 'utf8'));
  } catch (error) {
    throw new InputError(`${flag}: ${file} cannot be read: ${(error as Error).message.replace(/\s+/g, ' ')}`);
  }
}

function isResult(value: Partial<Result> | null): boolean {
  const { workload, engine, runs } = value ?? {};
  const hasRuns = Array.isArray(runs) && runs.every((run) => typeof run === 'object' && run !== null);
  return typeof workload === 'string' && typeof engine === 'string' && hasRuns;
}

function readResults(file: string): Result[] {
  const results: Result[] = read('--json', file, JSON.parse);
  if (!Array.isArray(results) || !results.every(isResult)) {
    throw new InputError(`--json: ${file} holds no figures. Make it with npm run bench -- --json FILE.`);
  }
  const failed = results.find(({ runs }) => runs.some((run) => 'note' in run && run.note === 'FAILED'));
  if (failed) throw new InputError(`--json: ${failed.engine} failed on ${failed.workload}. Fix that and run again.`);
  if (ratiosOf(results).length > 0) return results;
  throw new InputError(`--json: ${file} has no workload with figures of both replicore and Colyseus. Run both.`);
}

await runCommand(async (args) => {
  const flags = readFlags(args, { json: { type: 'string' }, page: { type: 'string' } });
  if (flags === 'help') return console.log(HELP);
  if (flags.json === undefined) throw new InputError('publish needs the figures of a run. Add --json FILE.');
  const results = readResults(resolve(USER_FOLDER, flags.json));
  const file = resolve(USER_FOLDER, flags.page ?? PAGE);
  let page = read('--page', file, String);
  for (const table of [ratioTable(results), columnsTable(results), figuresTable(results)]) {
    if (!table) continue;
    const edited = replaceTable(page, table);
    if (!edited) console.log(`The page has no table like this one:\n\n${table}\n`);
    page = edited ?? page;
  }
  const chart = `${file.replace(/\.md$/, '')}.svg`;
  writeFileSync(file, await format(page, { ...(await resolveConfig(file)), parser: 'markdown' }));
  writeFileSync(chart, drawChart(ratiosOf(results)));
  console.log(`Wrote ${file} and ${chart}.`);
});
