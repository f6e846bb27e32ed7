/** Measures the two servers of one case, which take turns so that a slow spell lands on both. Prints JSON. */
import { pathToFileURL } from 'node:url';
import type { Adapter } from '../adapter.js';
import { Playback } from '../playback.js';
import { median, memoryInUse, time } from '../stats.js';
import { type CaseName, CASES } from './cases.js';

export interface Job {
  readonly file: string;
  readonly name: CaseName;
  readonly scale: number;
  readonly seed: number;
  readonly ticks: number;
}

/** Each is of the smaller world and then of the larger. */
export type Growth = Record<'entities' | 'clients' | 'tickMs' | 'megabytes', number[]>;

/** Long enough that most ticks of a turn find the caches as their own server left them. */
const TURN_TICKS = 25;

const { file, name, scale, seed, ticks } = JSON.parse(process.argv[2]) as Job;
const adapter: Adapter = await import(pathToFileURL(file).href);
const workloads = CASES[name]({ scale, seed, ticks: 2 * ticks });

const playbacks: Playback[] = [];
const megabytes: number[] = [];
for (const workload of workloads) {
  const before = await memoryInUse();
  const playback = new Playback(adapter, workload);
  playbacks.push(playback);
  while (playback.played < ticks) playback.play();
  megabytes.push(((await memoryInUse()) - before) / 1e6);
}

const samples = playbacks.map((): number[] => []);
for (let left = ticks; left > 0; left -= TURN_TICKS) {
  playbacks.forEach((playback, index) => {
    for (let i = 0; i < Math.min(left, TURN_TICKS); i++) samples[index].push(time(() => playback.play()));
  });
}
for (const playback of playbacks) playback.verify();

const entities = workloads.map(({ initial }) => initial.length);
const clients = workloads.map(({ viewers }) => viewers.length);
console.log(JSON.stringify({ entities, clients, tickMs: samples.map(median), megabytes } satisfies Growth));
