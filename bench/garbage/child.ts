/** Samples the steady ticks of one engine's server and client on one workload. Prints JSON. */
import { pathToFileURL } from 'node:url';
import type { Adapter } from '../adapter.js';
import { Playback } from '../playback.js';
import { createSynthetic } from '../workloads/synthetic.js';
import { sampleAllocations, type Site } from './sampler.js';

export interface Job {
  readonly file: string;
  readonly workload: string;
  readonly scale: number;
  readonly seed: number;
  readonly warmUp: number;
  readonly ticks: number;
}

/** The bytes are those of one tick. */
export type Garbage = Record<'server' | 'client', Site[]>;

const { file, workload, scale, seed, warmUp, ticks } = JSON.parse(process.argv[2]) as Job;
const adapter: Adapter = await import(pathToFileURL(file).href);
const playback = new Playback(adapter, createSynthetic(workload, { scale, seed, ticks: warmUp + ticks }));

async function sampleSteady(step: () => void): Promise<Site[]> {
  for (let i = 0; i < warmUp; i++) step();
  const sites = await sampleAllocations(() => {
    for (let i = 0; i < ticks; i++) step();
  });
  return sites.map((site) => ({ ...site, bytes: site.bytes / ticks }));
}

const server = await sampleSteady(() => playback.play());

const [packets, receiver] = [playback.packets(), playback.createClient()];
let received = 0;
function receive(): void {
  const tick = packets[received++];
  for (let i = 0; i < tick.length; i++) receiver.receive(tick[i]);
}
receive();
const client = await sampleSteady(receive);
playback.verify(receiver);
console.log(JSON.stringify({ server, client } satisfies Garbage));
