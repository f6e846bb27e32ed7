import { expect, test } from 'vitest';
import { Ticker } from '../../src/session/ticker.js';

/** Drives a ticker as a host does, with timers of 1 ms or more. @returns When each tick ran. */
function run(tickRate: number, forMs: number, lateMs: number, workMs: (tick: number) => number): number[] {
  const ticker = new Ticker(tickRate, 0);
  const times: number[] = [];
  for (let nowMs = 0; nowMs <= forMs; nowMs += Math.max(1, ticker.waitMs(nowMs)) + lateMs) {
    if (ticker.take(nowMs)) nowMs += workMs(times.push(nowMs));
  }
  return times;
}

test.each([1, 30, 60, 144])('at %i Hz, late timers and busy ticks add up to no drift in ten minutes', (tickRate) => {
  const times = run(tickRate, 600_005, 1.3, (tick) => tick % 5);
  const offsets = times.map((ms, i) => ms - ((i + 1) * 1000) / tickRate);
  expect(times).toHaveLength(600 * tickRate);
  expect(offsets.filter((ms) => ms < -0.5 || ms > 2)).toEqual([]);
});

test('a short stall is caught up', () => {
  expect(run(50, 2000, 0, (tick) => (tick === 10 ? 200 : 0))).toHaveLength(100);
});

test('of a long stall, only the last quarter of a second is', () => {
  const times = run(20, 62_000, 0, (tick) => (tick === 20 ? 60_000 : 0));
  expect(times.slice(19, 28)).toEqual([1000, 61_001, 61_002, 61_003, 61_004, 61_005, 61_006, 61_051, 61_101]);
});
