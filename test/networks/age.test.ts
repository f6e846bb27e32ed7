/** How old a client's newest state is under loss, on each lane. `npm test -- networks/age` prints the figures. */
import type { LinkOptions } from 'replicore/testing';
import { expect, test } from 'vitest';
import { start, upTo } from './game.js';

const [WARM_TICKS, TICKS, CLIENTS] = [400, 3000, 6];

/** 100 movers at 30 ticks a second, and a round trip of 100 ms: ten minutes of play in all for each link. */
function measure<K extends string>(links: Record<K, LinkOptions>): Record<K, { age: number; bytes: number }> {
  const { net, world, crowd } = start({ seed: 1, link: { latencyMs: 50 } });
  crowd(100);
  const groups = Object.values<LinkOptions>(links).map((link) =>
    upTo(link.loss ? CLIENTS : 1).map(() => net.join({ link })),
  );
  const received = (): number[] =>
    groups.map((clients) => clients.reduce((sum, { stats }) => sum + stats.bytesReceived, 0) / clients.length);
  net.step(WARM_TICKS);
  const before = received();
  const ages = groups.map((): number[] => []);
  for (let tick = 0; tick < TICKS; tick++) {
    net.step();
    groups.forEach((clients, i) => clients.forEach((client) => ages[i].push(world.tick - client.world.tick)));
  }
  const figures = Object.keys(links).map((name, i) => {
    const age = ages[i].sort((a, b) => a - b)[Math.floor(0.99 * ages[i].length)];
    return [name, { age, bytes: Math.round((received()[i] - before[i]) / TICKS) }];
  });
  return Object.fromEntries(figures) as never;
}

test('at 5% loss, state on datagrams is nearly as fresh as without loss, for at most 2.2 times the bytes', () => {
  const figures = measure({
    'stream, no loss': {},
    'stream, 5%': { loss: 0.05 },
    'stream, 5% in bursts of 3': { loss: 0.05, burst: 3 },
    'datagrams, no loss': { datagrams: true },
    'datagrams, 5%': { datagrams: true, loss: 0.05 },
    'datagrams, 5% in bursts of 3': { datagrams: true, loss: 0.05, burst: 3 },
  });
  for (const [name, { age, bytes }] of Object.entries(figures))
    console.log(`${name}: 99th-percentile age ${age} ticks, ${bytes} bytes a tick`);
  const clean = figures['datagrams, no loss'];
  expect(clean.age).toBe(figures['stream, no loss'].age);
  expect(figures['datagrams, 5%'].age).toBeLessThanOrEqual(clean.age + 2);
  expect(figures['datagrams, 5% in bursts of 3'].age).toBeLessThanOrEqual(clean.age + 9);
  for (const name of ['datagrams, 5%', 'datagrams, 5% in bursts of 3'] as const)
    expect(figures[name].bytes).toBeLessThanOrEqual(2.2 * clean.bytes);
}, 120_000);
