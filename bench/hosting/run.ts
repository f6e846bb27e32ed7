/** Loads a real host on loopback: `bad-clients [seconds]`, or `rooms [count]`. Run it with `--expose-gc`. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from 'replicore/node';
import { misbehave, players } from './clients.js';
import { movers } from './game.js';

const PLAYERS = 97;
const SAMPLES = 12;
const MB = 1e6;

function memory(): { heldMb: number; rssMb: number } {
  gc!();
  gc!();
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heldMb: (heapUsed + external) / MB, rssMb: rss / MB };
}

/** In a process of their own, so that the memory which is measured is the server's. */
async function clients(url: string): Promise<void> {
  const { seen, close } = await players(url, PLAYERS);
  const stop = new AbortController();
  process.send!('in');
  await once(process, 'message');
  const done = misbehave(url, stop.signal);
  await once(process, 'message');
  stop.abort();
  await done;
  console.log(`${PLAYERS} players: ${seen.ticks} ticks applied, ${seen.missed} missed, ${seen.closed} closed`);
  close();
  process.disconnect();
}

async function badClients(seconds: number): Promise<void> {
  let ticks = 0;
  const endings = new Map<string, number>();
  const host = await serve(movers(200, { endings, onTick: () => ticks++ }), { port: 0 });
  const child = fork(process.argv[1], ['clients', host.url]);
  await once(child, 'message');
  const watch = async (label: string, samples: number): Promise<void> => {
    const sum = { ms: 0, ticks: 0, cpuMs: 0 };
    const sizes = [];
    for (let i = 0; i < samples; i++) {
      const [startMs, before, cpu] = [performance.now(), ticks, process.cpuUsage()];
      await sleep((1000 * seconds) / SAMPLES);
      const { user, system } = process.cpuUsage(cpu);
      sum.ms += performance.now() - startMs;
      sum.ticks += ticks - before;
      sum.cpuMs += (user + system) / 1000;
      sizes.push(memory());
      // The ticks that the collection held up are caught up with outside the sample.
      await sleep(300);
    }
    const [rate, share] = [(1000 * sum.ticks) / sum.ms, (100 * sum.cpuMs) / sum.ms];
    console.log(`${label}: ${rate.toFixed(1)} ticks a second, ${share.toFixed(0)}% of a core`);
    console.log(`  MB held: ${sizes.map(({ heldMb }) => heldMb.toFixed(1)).join(' ')}`);
    console.log(`  MB resident: ${sizes.map(({ rssMb }) => rssMb.toFixed(0)).join(' ')}`);
  };
  await watch('Players alone', SAMPLES / 4);
  child.send('misbehave');
  await watch('With the three', SAMPLES);
  console.log(endings);
  child.send('stop');
  await once(child, 'exit');
  await host.close();
}

async function rooms(count: number): Promise<void> {
  let ticks = 0;
  const kind = movers(4, { endings: new Map(), onTick: () => ticks++ });
  const host = await serve(kind, { port: 0, limits: { rooms: count } });
  const empty = memory();
  for (let i = 0; i < count; i++) await host.rooms.create(kind);
  await sleep(3000);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const [startMs, before, cpu] = [performance.now(), ticks, process.cpuUsage()];
  delay.enable();
  await sleep(10_000);
  delay.disable();
  const [seconds, ran, { user, system }] = [
    (performance.now() - startMs) / 1000,
    ticks - before,
    process.cpuUsage(cpu),
  ];
  console.log(
    `${count} rooms: ${(ran / count / seconds).toFixed(1)} ticks a second, ${((user + system) / ran).toFixed(1)} µs a tick,`,
    `${((1000 * (memory().heldMb - empty.heldMb)) / count).toFixed(0)} kB each,`,
    `event loop held for ${(delay.percentile(99) / 1e6).toFixed(1)} ms at the 99th percentile`,
  );
  await host.close();
}

const [what, argument] = process.argv.slice(2);
if (what === 'clients') await clients(argument);
else if (what === 'bad-clients' && globalThis.gc) await badClients(Number(argument ?? 60));
else if (what === 'rooms' && globalThis.gc) await rooms(Number(argument ?? 2000));
else {
  console.error('Usage: node --expose-gc --import tsx bench/hosting/run.ts bad-clients [SECONDS] | rooms [COUNT]');
  process.exitCode = 1;
}
