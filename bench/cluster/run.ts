/** Real servers on a real broker, all on loopback. `npm run bench -- cluster --help` lists the trials. */
import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Plan, TICK_RATE, TOP_SPEED, walk } from './game.js';
import { Rig } from './rig.js';
import { FAULTS, recover, watchBorder } from './trials.js';

const HELP = `npm run bench -- cluster [TRIAL] [NUMBERS]

  cpu [runners=2000] [players=8] [seconds=10]    CPU per server: no cluster, 1 server and 2 on one world (the default)
  crossings [count=100000] [runners=1000]        Runners cross between 2 servers, and every step is accounted for
  border [drives=30] [runners=50]                What a client sees of a border, and one that drives across it
  failures [runners=1000]                        The time to recover from each fault, and what it costs`;

const WARM_UP_MS = 5000;
/** Runners to a cell of the world that `cpu` runs. */
const DENSITY = 20;

const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);
const head = (...titles: string[]): void => (row(...titles), row(...titles.map(() => '---')));

async function on<T>(plan: Plan, trial: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = new Rig(plan);
  try {
    return await trial(rig);
  } finally {
    await rig.close();
  }
}

function judge(...faults: (number | boolean)[]): void {
  if (faults.some(Boolean)) process.exitCode = 1;
}

/** Only Linux tells, in hundredths of a second. */
function cpuMsOf(pid: number | undefined): number {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return 10 * (Number(fields[11]) + Number(fields[12]));
  } catch {
    return NaN;
  }
}

async function cpu(runners = 2000, players = 8, seconds = 10): Promise<void> {
  const side = 20 * Math.ceil(Math.sqrt(runners / DENSITY) / 2);
  console.log(
    `${runners} runners that move in each tick and ${players} players, on ${side / 10} × ${side / 10} cells\n`,
  );
  head(
    'Servers',
    'Server',
    'Entities',
    'Ghosts',
    'CPU, ms a tick',
    'Of one core',
    'Ticks/s',
    'Handovers/s',
    'Sent, kB/s',
    'Broker, ms a tick',
  );
  for (const names of [[], ['a'], ['a', 'b']]) {
    await on({ runners, width: side, height: side, isAudited: false, leaseMs: 10_000 }, async (rig) => {
      const nodes = await rig.start(...names);
      for (let i = 0; i < players; i++) {
        const x = side * (((i * 0.618_034) % 1) - 0.5);
        const client = await rig.join([nodes.at(x < 0 ? 0 : -1)!], x, (side * i) / players);
        client.input(walk, () => ({ x: client.world.tick % 60 < 30 ? 1 : -1 }));
      }
      await sleep(WARM_UP_MS);
      const usages = () => Promise.all(nodes.map((node) => node.ask('usage')));
      const [before, brokerBefore, startMs] = [await usages(), cpuMsOf(rig.broker.child?.pid), performance.now()];
      await sleep(1000 * seconds);
      const [after, brokerMs] = [await usages(), cpuMsOf(rig.broker.child?.pid) - brokerBefore];
      const took = (performance.now() - startMs) / 1000;
      after.forEach(({ cpu, ticksRun, stats }, i) => {
        const [ms, ticks] = [
          (cpu.user + cpu.system - before[i].cpu.user - before[i].cpu.system) / 1000,
          ticksRun - before[i].ticksRun,
        ];
        const rate = (key: 'handovers' | 'bytesSent'): number =>
          ((stats?.[key] ?? 0) - (before[i].stats?.[key] ?? 0)) / took;
        row(
          names.length || 'No cluster',
          nodes[i].name,
          stats?.entities ?? runners + players,
          stats?.ghosts ?? 0,
          (ms / ticks).toFixed(2),
          `${(ms / took / 10).toFixed(1)}%`,
          (ticks / took).toFixed(1),
          rate('handovers').toFixed(0),
          (rate('bytesSent') / 1000).toFixed(0),
          Number.isNaN(brokerMs) ? '' : (brokerMs / ticks).toFixed(2),
        );
      });
    });
  }
}

function crossings(count = 100_000, runners = 1000): Promise<void> {
  return on({ runners, leaseMs: 10_000 }, async (rig) => {
    const nodes = await rig.start('a', 'b');
    const startMs = performance.now();
    await rig.cross(nodes, count + runners, 60_000 + 10 * count);
    const { crossings, lost, doubled, overlaps, inexact } = await rig.audit(nodes);
    head('Runners', 'Crossings', 'Seconds', 'Lost', 'Doubled', 'Ticks with two authorities', 'Wrong counters');
    row(runners, crossings, ((performance.now() - startMs) / 1000).toFixed(0), lost, doubled, overlaps, inexact);
    judge(lost, doubled, overlaps, inexact);
  });
}

async function border(drives = 30, runners = 50): Promise<void> {
  const seen = await on({ runners, height: 20, leaseMs: 10_000 }, (rig) => watchBorder(rig, drives));
  head(
    'Crossings',
    'Despawns',
    'Reconnections',
    'Calls',
    'Lost or out of order',
    'Longest step',
    'Top speed',
    'Corrections',
  );
  const { crossings, despawns, statusChanges, calls, wrongCalls, longestStep, corrections } = seen;
  row(
    crossings,
    despawns,
    statusChanges,
    calls,
    wrongCalls,
    longestStep.toFixed(2),
    TOP_SPEED / TICK_RATE,
    corrections,
  );
  judge(despawns, statusChanges, wrongCalls);
}

async function failures(runners = 1000): Promise<void> {
  head(
    'Fault',
    'World runs, s',
    'Player heard, s',
    'Lost',
    'Doubled',
    'Two authorities',
    'Most steps undone',
    'Calls lost',
    'Avatar kept',
  );
  for (const fault of Object.keys(FAULTS) as (keyof typeof FAULTS)[]) {
    const result = await on({ runners }, (rig) => recover(rig, fault));
    const { worldMs, playerMs, lost, doubled, overlaps, mostMissing, lostCalls, repeatedCalls, keptAvatar } = result;
    const times = [worldMs, playerMs].map((ms) => (ms / 1000).toFixed(1));
    row(fault, ...times, lost, doubled, overlaps, mostMissing, lostCalls, keptAvatar ? 'yes' : 'no');
    judge(lost, doubled, overlaps, repeatedCalls, !keptAvatar);
  }
}

const TRIALS = new Map(Object.entries({ cpu, crossings, border, failures }));
const [name = 'cpu', ...words] = process.argv.slice(2);
const trial = TRIALS.get(name);
if (trial && words.every((word) => /^[1-9]\d{0,6}$/.test(word))) {
  await trial(...words.map(Number));
  console.log(`\nLoad average: ${loadavg()[0].toFixed(1)}`);
} else {
  console.log(HELP);
  process.exitCode = name === '--help' ? 0 : 2;
}
