/** Finds how many clients one server core holds over real WebSockets, for Replicore and for Colyseus. */
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  readFlags,
  requireOutput,
  runCommand,
  toChoices,
  toPositive,
  toSeed,
  toWhole,
  USER_FOLDER,
} from '../command.js';
import { format, head, row } from '../report.js';
import { SYNTHETIC } from '../workloads/synthetic.js';
import { type EngineName, ENGINES } from './engine.js';
import { ROOM_SEATS, SCENES, type Setting } from './game.js';
import { installColyseus } from './install.js';
import { findCores, LEAST_CLIENTS, Rig } from './rig.js';
import { boundsOf, nextCount, type Trial } from './search.js';
import { TICK_MS } from './tick-meter.js';

const MOST_CLIENTS = 16_000;
const HELP = `Usage: npm run bench -- sockets [options]

Finds the most clients that one server core holds at 30 Hz on loopback, with 99% of ticks sent within 33 ms of when they
were due. Four clients are the engine's own, and are checked against the true state; the rest only read and answer.
The first run installs Colyseus in bench/sockets/colyseus. Each client takes an open file in both processes.

  --only NAMES        from ${ENGINES.join(',')} (default: both)
  --scenes NAMES      world, or rooms of ${ROOM_SEATS} players (default: both)
  --seconds N         for all the searches together (default 300)
  --trial N           seconds that each trial measures (default 4)
  --clients N         makes one trial with N clients in place of a search
  --world-entities N  (default ${SYNTHETIC.world.entities})
  --room-entities N   all of which move (default ${ROOM_SEATS})
  --seed N            (default 1)
  --json FILE         also writes every trial to FILE`;

const TEXT = { type: 'string' } as const;
const FLAGS = { only: TEXT, scenes: TEXT, seconds: TEXT, trial: TEXT, clients: TEXT, seed: TEXT, json: TEXT };
const SIZE_FLAGS = { 'world-entities': TEXT, 'room-entities': TEXT };

interface Plan {
  readonly cores: [string, string] | undefined;
  readonly trialMs: number;
  readonly clients: number | undefined;
}

interface Result extends Setting {
  readonly engine: EngineName;
  readonly trials: readonly Trial[];
  /** Why it ended early. */
  readonly note: string | undefined;
}

const percent = (share: number) => `${Math.round(100 * share)}%`;

function describe({ clients, p99Ms, serverBusy, generatorBusy, gaveOut }: Trial): string {
  const cores = `server ${percent(serverBusy)}, generator ${percent(generatorBusy)}`;
  return `${clients} clients: p99 ${format(p99Ms)} ms, ${cores}, ${gaveOut ? `the ${gaveOut} gave out` : 'held'}`;
}

async function search(engine: EngineName, setting: Setting, plan: Plan, endMs: number): Promise<Result> {
  const { trialMs, clients } = plan;
  const [least, most] = [clients ?? LEAST_CLIENTS, clients ?? MOST_CLIENTS];
  const trials: Trial[] = [];
  let note: string | undefined;
  const rig = await Rig.start(engine, setting, plan.cores);
  const timer = setTimeout(() => ((note = 'out of time'), rig.end()), endMs - performance.now());
  try {
    for (let count: number | undefined = least; count; count = clients ? undefined : nextCount(trials, least, most)) {
      // The first also waits for the compiler.
      trials.push(await rig.run(count, trials.length > 0 ? trialMs / 4 : trialMs, trialMs));
      console.error(`${setting.scene}, ${engine}, ${describe(trials.at(-1)!)}`);
      if (!clients && performance.now() + 1.25 * trialMs > endMs && nextCount(trials, least, most))
        note = 'out of time';
      if (note) break;
    }
  } catch (error) {
    if (!note || trials.length === 0) {
      console.error(`${engine} failed on ${setting.scene}: ${note ?? (error as Error).message}`);
      [note, trials.length, process.exitCode] = ['FAILED', 0, 1];
    }
  } finally {
    clearTimeout(timer);
    await rig.end();
  }
  return { ...setting, engine, trials, note };
}

function tableRow({ scene, engine, trials, note }: Result): string {
  const { held, lost } = boundsOf(trials);
  const ending = [lost && `the ${lost.gaveOut} gave out at ${format(lost.clients)}`, note].filter(Boolean).join('; ');
  if (!held) return row([scene, engine, ending, '', '', '', '', '']);
  const { clients, p99Ms, serverBusy, generatorBusy } = held;
  const figures = [clients, p99Ms, (1000 * TICK_MS * serverBusy) / clients].map(format);
  return row([scene, engine, ending, ...figures, percent(serverBusy), percent(generatorBusy)]);
}

function report(results: readonly Result[]): void {
  const figures = ['clients held', 'p99 ms', 'CPU µs/client/tick', 'server core', 'generator'];
  console.log([head(['scene', 'engine', 'ending'], figures), ...results.map(tableRow)].join('\n'));
  for (const scene of SCENES) {
    const [ours, theirs] = ENGINES.map((engine) => {
      const result = results.find((one) => one.scene === scene && one.engine === engine);
      return boundsOf(result?.trials ?? []).held?.clients;
    });
    if (ours && theirs) console.log(`\nOn ${scene}, Replicore holds ${format(ours / theirs)} times as many.`);
  }
}

await runCommand(async (args) => {
  const flags = readFlags(args, { ...FLAGS, ...SIZE_FLAGS });
  if (flags === 'help') return console.log(HELP);
  const engines = toChoices('--only', flags.only, ENGINES);
  const entities = {
    world: toWhole('--world-entities', flags['world-entities'] ?? `${SYNTHETIC.world.entities}`, 1, 1e6),
    rooms: toWhole('--room-entities', flags['room-entities'] ?? `${ROOM_SEATS}`, 1, 10_000),
  };
  const seed = toSeed(flags.seed);
  const settings = toChoices('--scenes', flags.scenes, SCENES).map((scene) => ({
    scene,
    entities: entities[scene],
    seed,
  }));
  const totalMs = 1000 * toWhole('--seconds', flags.seconds ?? '300', 1, 86_400);
  const json = flags.json === undefined ? undefined : requireOutput('--json', resolve(USER_FOLDER, flags.json));
  const plan = {
    cores: findCores(),
    trialMs: 1000 * toPositive('--trial', flags.trial ?? '4'),
    clients: flags.clients === undefined ? undefined : toWhole('--clients', flags.clients, LEAST_CLIENTS, MOST_CLIENTS),
  };
  if (engines.includes('colyseus')) installColyseus();
  if (!plan.cores) console.error('Without taskset and two cores, the server is not kept to a core of its own.');

  const endMs = performance.now() + totalMs;
  const results: Result[] = [];
  for (const setting of settings) {
    for (const engine of engines) {
      const [nowMs, left] = [performance.now(), settings.length * engines.length - results.length];
      results.push(await search(engine, setting, plan, nowMs + (endMs - nowMs) / left));
    }
  }
  report(results);
  if (json) writeFileSync(json, JSON.stringify(results, null, 1));
});
