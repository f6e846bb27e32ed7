import { Transform2D } from 'replicore';
import { type LinkOptions, TestNet } from 'replicore/testing';
import { describe, expect, test, vi } from 'vitest';
import { Door, failure, game, Gate, heardBy, Player, Say, TICK_MS } from './game.js';
import { start } from './net.js';

const BAD = { latencyMs: 120, jitterMs: 60, loss: 0.3 };

/** How long the message of each of 300 ticks took to reach a client. */
function delays(link: LinkOptions, seed = 1): number[] {
  const { net, server } = start(game, { seed, link });
  const client = net.join();
  const arrivals: [number, number][] = [];
  client.handle(Say, ({ text }) => arrivals.push([Number(text), net.nowMs]));
  const stop = server.onTick(() => server.send(Say, { text: String(net.nowMs) }));
  net.step(300);
  stop();
  net.settle();
  expect(arrivals.map(([sentMs]) => sentMs)).toEqual(Array.from({ length: 300 }, (_, i) => (i + 1) * TICK_MS));
  return arrivals.map(([sentMs, nowMs]) => nowMs - sentMs);
}

describe('the link', () => {
  test.each([0, 20, 100])('a latency of %i ms is one way', (latencyMs) => {
    expect(new Set(delays({ latencyMs }))).toEqual(new Set([latencyMs]));
  });

  test('jitter spreads arrivals to either side of the latency', () => {
    const all = delays({ latencyMs: 100, jitterMs: 40 });
    expect([Math.min(...all), Math.max(...all)]).toEqual([80, 140]);
  });

  test('a lost packet comes a round trip later, and holds up those behind it', () => {
    const all = delays({ latencyMs: 40, loss: 0.03 });
    const first = all.findIndex((delay) => delay > 40);
    expect(all.slice(first, first + 3)).toEqual([120, 100, 80]);
    expect(all.filter((delay) => delay === 40).length).toBeGreaterThan(200);
  });

  test('a seed repeats a run, and any other seed gives another', () => {
    expect(delays(BAD, 7)).toEqual(delays(BAD, 7));
    const seeds = [0, 1, 2, 0.25, 0.5, -1, 2 ** 32 + 1];
    expect(new Set(seeds.map((seed) => delays(BAD, seed).join())).size).toBe(seeds.length);
  });

  test('each client can have its own, and an outage loses nothing', () => {
    const { net, server } = start(game);
    const [near, far] = [net.join(), net.join({ link: { latencyMs: 200 } })];
    const heard = [near, far].map(heardBy);
    net.setLink(far, { loss: 1 });
    server.send(Say, { text: 'hello' });
    net.settle();
    net.step(100);
    expect(heard).toEqual([['hello'], []]);
    net.setLink(far, { loss: 0 });
    net.settle();
    expect(heard).toEqual([['hello'], ['hello']]);
  });

  test.each([{ loss: 10 }, { latencyMs: -1 }, { jitterMs: NaN }, { latency: 80 }])('%j is refused', (link) => {
    expect(() => new TestNet(game, { link })).toThrow(failure('BAD_ARGUMENT', Object.keys(link)[0]));
  });
});

describe.each([{}, { latencyMs: 1000 }, BAD, { latencyMs: 30, loss: 0.7 }])('settle on the link %j', (link) => {
  test.each([1, 2, 3])('waits for a long chain of replies in a world that never rests (seed %i)', (seed) => {
    const { net, server } = start(game, { seed, link });
    const { position } = server.world.spawn(Player).get(Transform2D);
    server.onTick(({ tick }) => (position.x = Math.sin(tick)));
    const [alice, bob] = [net.join(), net.join()];
    server.handle(Say, ({ text }, from) => {
      if (text.length < 12) server.send(Say, { text: `${text}.` }, from);
      else server.world.spawn(Gate);
    });
    alice.handle(Say, ({ text }) => alice.send(Say, { text }));
    alice.send(Say, { text: '' });
    net.settle();
    expect([alice, bob].map(({ world, closeReason }) => closeReason ?? world.query(Door).length)).toEqual([1, 1]);
  });

  test('ends when the replies never do', () => {
    const { net, server } = start(game, { link });
    const alice = net.join();
    let replies = 0;
    server.handle(Say, (args) => server.send(Say, args));
    alice.handle(Say, (args) => (replies++, alice.send(Say, args)));
    alice.send(Say, { text: '' });
    net.settle();
    expect(replies).toBeGreaterThan(20);
  });
});

test('settle takes one tick when nothing is going on', () => {
  const { net, server } = start(game, { link: BAD });
  net.join();
  net.settle();
  const { tick } = server;
  net.settle();
  expect(server.tick).toBe(tick + 1);
});

test('ten minutes pass without a look at a clock or a timer', () => {
  const { net, server } = start(game, { link: BAD });
  const client = net.join();
  const spies = [
    vi.spyOn(Date, 'now'),
    vi.spyOn(performance, 'now'),
    vi.spyOn(Math, 'random'),
    vi.spyOn(globalThis, 'setTimeout'),
    vi.spyOn(globalThis, 'setInterval'),
  ];
  net.step(30_000);
  const calls = spies.flatMap((spy) => spy.mock.calls as unknown[]).length;
  vi.restoreAllMocks();
  expect([calls, net.nowMs, server.tick, client.status]).toEqual([0, 600_000, 30_000, 'connected']);
});

test('a step from inside a step is refused, and moves no time', () => {
  const { net, server, errors } = start(game);
  server.onTick(() => net.step());
  net.step(2);
  expect([net.nowMs, errors.splice(0).at(-1)]).toEqual([2 * TICK_MS, failure('HANDLER_FAILED', 'inside a step')]);
});
