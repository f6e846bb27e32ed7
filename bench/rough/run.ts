/** Compares bytes on every kind of rough value. Bytes repeat exactly, so the engines share one process. */
import type { Adapter } from '../adapter.js';
import { readFlags, runCommand, toChoices, toSeed, toWhole } from '../command.js';
import * as collection from '../engines/colyseus-collection.js';
import * as map from '../engines/colyseus-map.js';
import * as transform from '../engines/replicore-transform.js';
import * as replicore from '../engines/replicore.js';
import { Playback } from '../playback.js';
import { format, head, row } from '../report.js';
import { createRough, ROUGHNESS, type Roughness } from '../workloads/rough.js';
import type { Workload } from '../workloads/types.js';

const KINDS = Object.keys(ROUGHNESS) as Roughness[];
const HELP = `Usage: npm run bench -- rough [options]

Prints the better Colyseus adapter's bytes divided by the worse Replicore adapter's, for each kind of rough value, size
of world, and chance that an entity changes in a tick. Below 1, Replicore spends more. A tick in which an engine has
nothing to say counts as whatever it sends then.

  --kinds NAMES  from ${KINDS.join(',')} (default: all)
  --ticks N      ticks of each case (default 100)
  --seed N       (default 1)`;

const CASES = [
  { entities: 1000, chance: 1 },
  { entities: 1000, chance: 0.3 },
  { entities: 1000, chance: 0.01 },
  { entities: 8, chance: 1 },
  { entities: 8, chance: 0.3 },
  { entities: 1, chance: 1 },
];

function bytesOf(adapter: Adapter, workload: Workload): number {
  const playback = new Playback(adapter, workload);
  while (playback.played < workload.ticks.length) playback.play();
  playback.verify();
  return playback.bytes;
}

function ratioOn(workload: Workload): number {
  const bytes = (adapter: Adapter) => bytesOf(adapter, workload);
  return Math.min(...[collection, map].map(bytes)) / Math.max(...[replicore, transform].map(bytes));
}

await runCommand((args) => {
  const flags = readFlags(args, { kinds: { type: 'string' }, ticks: { type: 'string' }, seed: { type: 'string' } });
  if (flags === 'help') return console.log(HELP);
  const [ticks, seed] = [toWhole('--ticks', flags.ticks ?? '100', 1, 10_000), toSeed(flags.seed)];
  const kinds = toChoices('--kinds', flags.kinds, KINDS);
  const titles = CASES.map(({ entities, chance }) => `${100 * chance}% of ${format(entities)}`);
  console.log(head(['what changes'], titles));
  for (const kind of kinds) {
    const ratios = CASES.map(({ entities, chance }) =>
      ratioOn(createRough({ kinds: [kind], scale: entities / 1000, chance, ticks, seed })),
    );
    console.log(row([kind, ...ratios.map(format)]));
  }
});
