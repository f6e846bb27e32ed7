import { room, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { CELL, game, Run, Runner, strip, upTo } from './game.js';
import { Sim } from './sim.js';

const [COLUMNS, ROWS] = [4, 16];
const PER_SERVER = 2 * COLUMNS * ROWS;

/** What the busiest server does in a second, in a world that is one area long for each server. */
function workAmong(count: number) {
  const length = count * COLUMNS * CELL;
  const place = (container: string) => `s${Math.floor(Number(/^cell:(\d+)/.exec(container)?.[1] ?? 0) / COLUMNS)}`;
  const pacing = room(game, {}, (server) =>
    server.onTick(({ dt, tick }) => {
      for (const runner of server.world.query(Run, Transform2D)) {
        const { position } = runner.get(Transform2D);
        const step = runner.get(Run).speed * dt * (Math.floor(tick / 45) % 2 ? 1 : -1);
        position.x = Math.max(0, Math.min(length - 1, position.x + step));
      }
    }),
  );
  const sim = new Sim(pacing, { place });
  const nodes = sim.start(...upTo(count).map((i) => `s${i}`));
  nodes.forEach(({ server }, area) => {
    for (let i = 0; i < PER_SERVER; i++) {
      const position = { x: CELL * (area * COLUMNS + ((i / 2) % COLUMNS) + 0.25), y: (CELL * i) / (2 * COLUMNS) };
      server.world.spawn(Runner, { with: { Transform2D: { position }, Run: { speed: i % 3 ? 7 : -7 } } });
    }
  });
  sim.run(1500);
  sim.broker.loss = 0.02;
  const totals = () =>
    nodes.map(({ port, member: { stats } }) => ({
      messages: port.messages,
      bytes: stats.bytesSent + stats.bytesReceived,
    }));
  const before = totals();
  nodes[0].port.setCut(true);
  sim.run(1000);
  nodes[0].port.setCut(false);
  sim.run(2000);
  const most = (of: (i: number) => number): number => Math.max(...upTo(count).map(of));
  const after = totals();
  const work = {
    held: most((i) => nodes[i].member.stats.entities + nodes[i].member.stats.ghosts),
    messages: most((i) => after[i].messages - before[i].messages) / 3,
    bytes: most((i) => after[i].bytes - before[i].bytes) / 3,
  };
  sim.broker.loss = 0;
  const ids = () => nodes.flatMap(({ server }) => server.world.query(Run).map(({ id }) => id));
  sim.until(() => ids().length >= count * PER_SERVER);
  expect([ids().length, new Set(ids()).size]).toEqual([count * PER_SERVER, count * PER_SERVER]);
  expect(nodes.every(({ member }) => member.stats.handovers > 0)).toBe(true);
  return work;
}

test('the work of a server stays flat within 25% from 4 servers to 64, with loss and a partition', () => {
  const [few, many] = [4, 64].map(workAmong);
  console.log({ few, many });
  for (const key of ['held', 'messages', 'bytes'] as const)
    expect(Math.abs(many[key] / few[key] - 1)).toBeLessThan(0.25);
}, 240_000);

test('without a placement, servers that join get their share of the load, and then the containers stay put', () => {
  const { sim } = strip({ runners: 400, reach: 80 });
  sim.start('a');
  sim.run(1000);
  const nodes = [sim.node('a'), ...sim.start('b', 'c', 'd')];
  sim.run(10_000);
  for (const { member } of nodes) expect(Math.abs(member.stats.entities - 100)).toBeLessThan(50);
  const leases = () =>
    [...sim.broker.store].filter(([key]) => key.includes('.lease.')).map(([, { revision }]) => revision);
  const newest = Math.max(...leases());
  sim.run(5000);
  expect(leases().filter((revision) => revision > newest).length).toBeLessThan(leases().length / 5);
});
