/** Prints how a server's tick and memory grow with its world. */
import { runApart } from '../apart.js';
import { readFlags, runCommand, toChoices, toPositive, toSeed, toWhole } from '../command.js';
import { chooseEngines } from '../options.js';
import { format, head, row } from '../report.js';
import { type CaseName, CASES } from './cases.js';
import type { Growth, Job } from './child.js';

const HELP = `Usage: npm run bench -- scale [options]

Prints a server's median tick and its memory, before and after its world has grown. The cases are:

  tenfold        world, with ten times the entities and clients on ten times the area
  still          room, with a million still entities that every client holds
  still-between  the same, but spawned between the movers
  still-unseen   world, with a million still entities that no client sees

  --cases NAMES  (default: all)
  --only NAMES   engines, of Replicore's (default replicore)
  --ticks N      ticks that are measured, after as many to warm up (default 150)
  --scale N      multiplies the entities and clients of both worlds (default 1)
  --seed N       (default 1)`;

const TEXT = { type: 'string' } as const;
const FLAGS = { cases: TEXT, only: TEXT, ticks: TEXT, scale: TEXT, seed: TEXT };
/** The other adapters are written for one size of map. */
const ENGINES = ['replicore', 'replicore-columns', 'replicore-transform'];

const span = (pair: number[]) => pair.map(format).join(' → ');
const growth = (pair: number[]) => [span(pair), format(pair[1] / pair[0])];

function cellsOf({ entities, clients, tickMs, megabytes }: Growth): string[] {
  return [span(entities), span(clients), ...growth(tickMs), ...growth(megabytes)];
}

await runCommand((args) => {
  const flags = readFlags(args, FLAGS);
  if (flags === 'help') return console.log(HELP);
  const engines = chooseEngines(toChoices('--only', flags.only ?? 'replicore', ENGINES).join(), []);
  const names = toChoices('--cases', flags.cases, Object.keys(CASES) as CaseName[]);
  const settings = {
    ticks: toWhole('--ticks', flags.ticks ?? '150', 1, 10_000),
    scale: toPositive('--scale', flags.scale ?? '1'),
    seed: toSeed(flags.seed),
  };
  console.log(head(['case', 'engine'], ['entities', 'clients', 'tick ms', 'times', 'memory MB', 'times']));
  for (const name of names) {
    for (const engine of engines) {
      const job = JSON.stringify({ file: engine.file, name, ...settings } satisfies Job);
      const result = runApart<Growth>(new URL('child.ts', import.meta.url), [job], `${engine.name} failed on ${name}`);
      console.log(row([name, engine.name, ...(result ? cellsOf(result) : ['FAILED'])]));
    }
  }
});
