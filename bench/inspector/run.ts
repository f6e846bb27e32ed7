/** What the inspector costs a server with many entities: `npm run bench -- inspector`. */
import { setTimeout as sleep } from 'node:timers/promises';
import { component, prefab, protocol, Replicated, room, type Server, t, Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { readFlags, runCommand, toPositive, toWhole } from '../command.js';
import { cpuMs, median } from '../stats.js';
import { pageCosts } from './page.js';

const USAGE = `Usage: npm run bench -- inspector [options]
  --entities NUMBER  100000 unless set; 1 in 100 moves
  --radius NUMBER    of the one client's view: 50 unless set; entities are 3 apart
  --seconds NUMBER   for each figure over time: 5 unless set
With CHROMIUM set to the browser's path, it also measures the page.`;
const RUNS = 21;
const SPACING = 3;
/** Longer than the inspector goes on measuring after the last request. */
const QUIET_SECONDS = 16;

const Unit = component('Unit', { hp: t.int() });
const Soldier = prefab('Soldier', { components: [Replicated, Transform2D, Unit] });
const game = protocol({ name: 'inspector', tickRate: 30, prefabs: [Soldier], space: { cell: 16 } });

async function start(count: number, radius: number, inspector: boolean) {
  const side = Math.ceil(Math.sqrt(count));
  const setUp = (server: Server): void => {
    const all = Array.from({ length: count }, (_, i) => {
      const position = { x: SPACING * (i % side), y: SPACING * Math.floor(i / side) };
      return server.world.spawn(Soldier, { with: { Transform2D: { position } } });
    });
    const movers = all.filter((_, i) => i % 100 === 0);
    server.onJoin(({ view }) => view.follow(all[(count + side) >> 1], { radius }));
    server.onTick(({ tick }) => movers.forEach((one) => (one.get(Transform2D).position.x += Math.sin(tick / 9) / 9)));
  };
  const host = await serve(room(game, { permanent: true }, setUp), { port: 0, inspector });
  const client = await connect(game, host.url, { datagrams: false });
  const [{ id }] = await host.rooms.list();
  const ask = async (name: string, args: object = {}): Promise<string> => {
    const body = JSON.stringify({ room: id, world: id, connection: client.identity, ...args });
    const headers = { 'content-type': 'application/json' };
    const text = await (await fetch(`${host.inspectorUrl}/api/${name}`, { method: 'POST', headers, body })).text();
    if (!text.startsWith('{"value"')) throw new Error(`${name}: ${text}`);
    return text;
  };
  /** The median over single ticks, which leaves out those with a request or a collection in them. */
  const tickCost = async (seconds: number): Promise<string> => {
    const costs: number[] = [];
    let last = cpuMs();
    const timer = setInterval(() => costs.push(-last + (last = cpuMs())), 1000 / game.tickRate);
    await sleep(1000 * seconds);
    clearInterval(timer);
    return median(costs).toFixed(2);
  };
  const close = (): Promise<void> => (client.close(), host.close());
  return { url: host.inspectorUrl!, ask, tickCost, close };
}

await runCommand(async (args) => {
  const flags = readFlags(args, {
    entities: { type: 'string' },
    radius: { type: 'string' },
    seconds: { type: 'string' },
  });
  if (flags === 'help') return console.log(USAGE);
  const count = toWhole('--entities', flags.entities ?? '100000', 100, 1_000_000);
  const radius = toPositive('--radius', flags.radius ?? '50');
  const seconds = toPositive('--seconds', flags.seconds ?? '5');
  const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);

  row('Inspector', 'CPU ms a tick');
  row('---', '--:');
  const off = await start(count, radius, false);
  await off.tickCost(2 * seconds);
  row('Off', await off.tickCost(seconds));
  await off.close();
  const { url, ask, tickCost, close } = await start(count, radius, true);
  await tickCost(2 * seconds);
  row('On, with no page open', await tickCost(seconds));
  const watch = () => Promise.all(['twin.bytes', 'calls.recent', 'load.get'].map((name) => ask(name)));
  await watch();
  await tickCost(seconds);
  await watch();
  row('Measuring bytes, calls and ticks', await tickCost(seconds));
  await sleep(1000 * Math.min(QUIET_SECONDS, 4 * seconds));
  row('After the page was closed', await tickCost(seconds));

  const [{ id: group }] = JSON.parse(await ask('world.rows', { tree: 'entities' })).value.rows as { id: string }[];
  const window = { tree: 'entities', open: [group], count: 50 };
  const requests: [string, string, object][] = [
    ['The rooms', 'rooms.list', {}],
    ['The last 50 rows of a tree', 'world.rows', { ...window, from: count - 49 }],
    ['A search by component', 'world.rows', { ...window, filter: 'unit' }],
    ["An entity's values", 'world.entity', { entity: count }],
    ['Who sees it', 'rooms.explain', { entity: count }],
    ['The whole map', 'map.get', {}],
    ['A map of 10,000 entities', 'map.get', { area: [0, 0, 99 * SPACING, 98 * SPACING] }],
  ];
  console.log();
  row('Request', 'CPU ms', 'kB');
  row('---', '--:', '--:');
  for (const [title, name, values] of requests) {
    const costs: number[] = [];
    let text = '';
    for (let run = 0; run < RUNS; run++) {
      const before = cpuMs();
      text = await ask(name, values);
      costs.push(cpuMs() - before);
    }
    row(title, median(costs).toFixed(1), (text.length / 1000).toFixed(1));
  }
  if (process.env.CHROMIUM) {
    console.log();
    row('Page', 'CPU ms a second');
    row('---', '--:');
    for await (const [title, ms] of pageCosts(process.env.CHROMIUM, url, seconds)) row(title, ms.toFixed(0));
  }
  await close();
});
