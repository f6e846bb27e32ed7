/** Loads a real host on loopback: `bad-clients [seconds]`, `rooms [count]` or `lanes [seconds]`, with `--expose-gc`. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from 'replicore/node';
import { cpuMs } from '../stats.js';
import { misbehave, players } from './clients.js';
import { movers } from './game.js';

const PLAYERS = 97;
/** Few enough for their own process to keep up: a late acknowledgement hands a player over to the stream. */
const FEW_PLAYERS = 30;
const SAMPLES = 12;
const MB = 1e6;

function memory(): { heldMb: number; rssMb: number } {
  gc!();
  gc!();
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heldMb: (heapUsed + external) / MB, rssMb: rss / MB };
}

/** The server, the players and the three each have a process, so that only the server links them. */
async function play(url: string, count: number): Promise<void> {
  const { seen, close, onDatagrams } = await players(url, count);
  process.send!('in');
  await once(process, 'disconnect');
  console.log(`${count} players: ${seen.ticks} ticks applied, ${seen.missed} missed, ${seen.closed} closed`);
  console.log(`  ${onDatagrams()} were on datagrams at the end`);
  close();
}

async function annoy(url: string): Promise<void> {
  const stop = new AbortController();
  process.once('disconnect', () => stop.abort()).send!('in');
  await misbehave(url, stop.signal);
}

async function start(what: string, url: string): Promise<() => Promise<unknown>> {
  const child = fork(process.argv[1], [what, url]);
  await once(child, 'message');
  return () => (child.disconnect(), once(child, 'exit'));
}

async function badClients(seconds: number): Promise<void> {
  /** The processor time at each tick. Unlike the time between ticks, it does not grow on a busy machine. */
  let ticks: number[] = [];
  const endings = new Map<string, number>();
  const host = await serve(movers(200, { endings, onTick: () => ticks.push(cpuMs()) }), { port: 0 });
  const stopPlayers = await start('play', host.url);
  const watch = async (label: string, samples: number): Promise<void> => {
    const costs: number[] = [];
    const sizes = [];
    let ms = 0;
    for (let i = 0; i < samples; i++) {
      const startMs = performance.now();
      ticks = [cpuMs()];
      await sleep((1000 * seconds) / SAMPLES);
      ms += performance.now() - startMs;
      costs.push(...ticks.slice(1).map((at, tick) => at - ticks[tick]));
      sizes.push(memory());
      // The ticks that the collection held up are caught up with outside the sample.
      await sleep(300);
    }
    costs.sort((a, b) => a - b);
    const [median, high, most] = [0.5, 0.99, 1].map((at) => costs[Math.floor(at * (costs.length - 1))].toFixed(1));
    console.log(`${label}: ${((1000 * costs.length) / ms).toFixed(1)} ticks a second`);
    console.log(`  ms of processor time from tick to tick: median ${median}, 99th percentile ${high}, most ${most}`);
    console.log(`  MB held: ${sizes.map(({ heldMb }) => heldMb.toFixed(1)).join(' ')}`);
    console.log(`  MB resident: ${sizes.map(({ rssMb }) => rssMb.toFixed(0)).join(' ')}`);
  };
  await watch('Players alone', SAMPLES / 4);
  const stopThree = await start('annoy', host.url);
  await watch('With the three', SAMPLES);
  console.log(endings);
  await Promise.all([stopPlayers(), stopThree()]);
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

async function lanes(seconds: number): Promise<void> {
  for (const datagrams of [false, true]) {
    let ticks = 0;
    const host = await serve(movers(200, { endings: new Map(), onTick: () => ticks++ }), { port: 0, datagrams });
    const stopPlayers = await start('play-few', host.url);
    await sleep(5000);
    const [startMs, before] = [cpuMs(), ticks];
    await sleep(1000 * seconds);
    const micros = (1000 * (cpuMs() - startMs)) / (ticks - before) / FEW_PLAYERS;
    console.log(`${datagrams ? 'Datagrams' : 'Stream'}: ${micros.toFixed(0)} µs of processor time a player and tick`);
    await stopPlayers();
    await host.close();
  }
}

const [what, argument] = process.argv.slice(2);
if (what === 'play') await play(argument, PLAYERS);
else if (what === 'play-few') await play(argument, FEW_PLAYERS);
else if (what === 'annoy') await annoy(argument);
else if (what === 'bad-clients' && globalThis.gc) await badClients(Number(argument ?? 60));
else if (what === 'rooms' && globalThis.gc) await rooms(Number(argument ?? 2000));
else if (what === 'lanes') await lanes(Number(argument ?? 10));
else {
  console.error(
    'Usage: node --expose-gc --import tsx bench/hosting/run.ts bad-clients [SECONDS] | rooms [COUNT] | lanes [SECONDS]',
  );
  process.exitCode = 1;
}
