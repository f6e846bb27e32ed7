import { expect, test } from 'vitest';
import { protocol } from 'replicore';
import { expectError, start } from './net.js';

const game = protocol({ name: 'timers', prefabs: [], tickRate: 30 });

test('after runs once, in the first tick that is late enough, in order and before onTick', () => {
  const { net } = start(game);
  const { server } = net;
  const log: string[] = [];
  net.step(7);
  for (const [i, ms] of [1000, 100, 101, 0, 100, 70].entries()) server.after(ms, () => log.push(`${i}@${server.tick}`));
  server.onTick(({ tick }) => tick === 10 && log.push('tick'));
  net.step(60);
  expect(log).toEqual(['3@8', '5@10', '1@10', '4@10', 'tick', '2@11', '0@37']);
});

test('every keeps its pace, also with a period that is no whole number of ticks', () => {
  const { net } = start(game);
  const counts = [10, 50, 1000].map((ms) => {
    const count = { runs: 0 };
    net.server.every(ms, () => count.runs++);
    return count;
  });
  net.step(300);
  expect(counts.map(({ runs }) => runs)).toEqual([1000, 200, 10]);
});

test('a period of one tick runs in every tick for hours', () => {
  const { net } = start(game);
  let runs = 0;
  let missed = 0;
  net.server.every(1000 / 30, () => (missed += Number(++runs !== net.server.tick)));
  net.step(300_000);
  expect([runs, missed]).toEqual([300_000, 0]);
});

test('a timer that sets itself waits for the next tick', () => {
  const { net } = start(game);
  const ticks: number[] = [];
  const again = (): unknown => net.server.after(0, () => (ticks.push(net.server.tick), again()));
  again();
  net.step(3);
  expect(ticks).toEqual([1, 2, 3]);
});

test('timers can be stopped, from inside a timer too', () => {
  const { net } = start(game);
  const fired: number[] = [];
  const stops = Array.from({ length: 1000 }, (_, i) => net.server.after(2000 - i, () => fired.push(i)));
  const stop = net.server.every(1, () => {
    fired.push(-1);
    stops.forEach((other, i) => i % 250 > 0 && other());
    stop();
  });
  net.step(90);
  expect(fired).toEqual([-1, 750, 500, 250, 0]);
});

test('a timer that throws is reported and goes on, until the server stops', () => {
  const { net, errors } = start(game);
  net.server.every(100, () => expect.unreachable('on purpose'));
  net.server.after(250, () => net.server.stop());
  net.step(30);
  expect(errors.splice(0).map(({ message }) => message.includes('server.every'))).toEqual([true, true]);
});

test('a timer checks its arguments', () => {
  const { server } = start(game).net;
  for (const ms of [-1, NaN, Infinity, '5' as never]) {
    expectError(() => server.after(ms, () => {}), 'BAD_ARGUMENT', 'server.after', 'milliseconds');
  }
  expectError(() => server.every(0, () => {}), 'BAD_ARGUMENT', 'server.every', '1 or more');
  expectError(() => server.after(1, undefined as never), 'BAD_ARGUMENT', 'needs a function');
});
