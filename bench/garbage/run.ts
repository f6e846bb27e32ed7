/** Prints the bytes that a steady tick allocates on a server and on a client, and where. */
import { runApart } from '../apart.js';
import { readFlags, runCommand, toChoices, toPositive, toSeed, toWhole } from '../command.js';
import { chooseEngines } from '../options.js';
import { format, head, row } from '../report.js';
import { SYNTHETIC } from '../workloads/synthetic.js';
import type { Garbage, Job } from './child.js';
import type { Site } from './sampler.js';

const HELP = `Usage: npm run bench -- garbage [options]

Prints the bytes that a steady tick allocates on V8's heap, and the functions that allocate them. "Game" is the code
that calls the engine: it boxes each fraction that it passes to a call, and what is inlined into it counts there too.
The contents of typed arrays are outside the heap, and are not counted.

  --only NAMES       engines (default replicore)
  --workloads NAMES  (default room,idle,world)
  --warm-up N        ticks before sampling (default 2000); code that is not yet optimized allocates far more
  --ticks N          ticks that are sampled (default 200)
  --sites N          sites to list for each side (default 8)
  --scale N          multiplies the entities and clients (default 1)
  --seed N           (default 1)`;

const TEXT = { type: 'string' } as const;
const FLAGS = { only: TEXT, workloads: TEXT, 'warm-up': TEXT, ticks: TEXT, sites: TEXT, scale: TEXT, seed: TEXT };
const STEADY = Object.keys(SYNTHETIC).filter((name) => !SYNTHETIC[name].lateJoin);
const SIDES = ['server', 'client'] as const;

function totals(sites: readonly Site[]): string[] {
  return [true, false].map((isEngine) =>
    format(Math.round(sites.reduce((sum, site) => sum + (site.isEngine === isEngine ? site.bytes : 0), 0))),
  );
}

await runCommand((args) => {
  const flags = readFlags(args, FLAGS);
  if (flags === 'help') return console.log(HELP);
  const engines = chooseEngines(flags.only ?? 'replicore', []);
  const workloads = toChoices('--workloads', flags.workloads ?? 'room,idle,world', STEADY);
  const mostSites = toWhole('--sites', flags.sites ?? '8', 0, 1000);
  const settings = {
    warmUp: toWhole('--warm-up', flags['warm-up'] ?? '2000', 0, 100_000),
    ticks: toWhole('--ticks', flags.ticks ?? '200', 1, 100_000),
    scale: toPositive('--scale', flags.scale ?? '1'),
    seed: toSeed(flags.seed),
  };
  const lists: string[] = [];
  console.log(head(['workload', 'engine'], ['server B/tick', 'its game', 'client B/tick', 'its game']));
  for (const workload of workloads) {
    for (const { name, file } of engines) {
      const job = JSON.stringify({ file, workload, ...settings } satisfies Job);
      const garbage = runApart<Garbage>(new URL('child.ts', import.meta.url), [job], `${name} failed on ${workload}`);
      console.log(row([workload, name, ...(garbage ? SIDES.flatMap((side) => totals(garbage[side])) : ['FAILED'])]));
      for (const side of SIDES) {
        const sites = garbage?.[side].filter(({ bytes }) => bytes >= 1).slice(0, mostSites) ?? [];
        if (sites.length > 0) lists.push(`\n${workload}, ${name}, ${side}:`);
        for (const { bytes, place } of sites) lists.push(`${format(Math.round(bytes)).padStart(10)}  ${place}`);
      }
    }
  }
  for (const line of lists) console.log(line);
});
