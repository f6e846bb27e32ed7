import { expect, test } from 'vitest';
import { boundsOf, nextCount, type Trial } from '../../bench/sockets/search.js';
import { delaysOf, TICK_MS } from '../../bench/sockets/tick-meter.js';

function search(run: (clients: number, index: number) => Partial<Trial>, most = 16_000) {
  const trials: Trial[] = [];
  for (let clients; (clients = nextCount(trials, 32, most));)
    trials.push({ clients, p99Ms: 1, serverBusy: 1, generatorBusy: 0, gaveOut: null, ...run(clients, trials.length) });
  return { ...boundsOf(trials), count: trials.length };
}

const holding = (limit: number) => (clients: number) => ({
  serverBusy: Math.min(1, 0.1 + (0.85 * clients) / limit),
  gaveOut: clients > limit ? ('server' as const) : null,
});

test.each([100, 777, 2500, 15_000])('the search finds a limit of %i in a few trials', (limit) => {
  const { held, lost, count } = search(holding(limit));
  expect(held!.clients).toBeLessThanOrEqual(limit);
  expect(lost!.clients - held!.clients).toBeLessThanOrEqual(Math.max(8, 0.03 * limit));
  expect(count).toBeLessThanOrEqual(10);
});

test('the search ends at either bound', () => {
  expect(search(holding(10))).toMatchObject({ held: undefined, lost: { clients: 32 }, count: 1 });
  expect(search(holding(1e6), 500)).toMatchObject({ held: { clients: 500 }, lost: undefined });
});

test('one stall of a server with time to spare does not end the search', () => {
  const { held } = search((clients, index) => ({
    ...holding(2500)(clients),
    ...(index === 1 && { gaveOut: 'server' }),
  }));
  expect(held!.clients).toBeGreaterThan(2400);
});

test('short ticks that fall behind count as late', () => {
  const starts = [0, 1, 2, 3].map((tick) => 500 + tick * (TICK_MS + 20));
  const delays = delaysOf({ starts, ends: starts.map((ms) => ms + 1) });
  expect(delays.map(Math.round)).toEqual([1, 21, 41, 61]);
});
