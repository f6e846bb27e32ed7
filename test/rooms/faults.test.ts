import { ReplicationError, type Server, t } from 'replicore';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Scheduler } from '../../src/node/scheduler.js';
import { closeOf, hosted, joined, until } from '../hosts/loopback.js';
import { failure } from '../sessions/game.js';
import { reports, watched } from './rig.js';

const broken = (): never => {
  throw new Error('broken');
};

test.each([
  ['throws', broken, 'could not set the room up', 1],
  ['rejects', () => Promise.reject(new Error('broken')), 'could not set the room up', 1],
  ['never ends', () => new Promise(() => {}), 'could not set the room up', 1],
  ['refuses', () => Promise.reject(new ReplicationError('CONNECTION_FAILURE', 'No such map.')), 'No such map.', 0],
])('a setup that %s refuses its client, is disposed of, and leaves the rest running', async (_, setup, why, count) => {
  const { errors, options } = reports();
  const { def, disposed } = watched({ options: { bad: t.bool({ default: false }) } }, (server) => {
    return (server.options as { bad: boolean }).bad && setup();
  });
  const host = await hosted(def, { ...options, limits: { setupMs: 50, rooms: 2 } });
  const other = await joined(host.url);
  await expect(joined(host.url, { options: { bad: true } })).rejects.toEqual(failure('CONNECTION_FAILURE', why));
  expect(errors).toEqual(Array(count).fill(failure('HANDLER_FAILED', 'the setup of keep')));
  expect([disposed.length, (await host.rooms.list()).length, other.status]).toEqual([1, 1, 'connected']);
  await joined(host.url, { create: true });
  await expect(joined(host.url, { create: true })).rejects.toEqual(failure('CONNECTION_FAILURE', 'limits.rooms, 2'));
  await expect(host.rooms.create(def)).rejects.toEqual(failure('LIMIT_EXCEEDED', 'limits.rooms, 2'));
});

test.each([
  ['its tick', (server: Server) => (server.step = broken)],
  ['its tick and in stopping it', (server: Server) => (server.step = server.fail = broken)],
])('a fault of the engine in %s ends one room alone', async (_, breakIt) => {
  const { def, made } = watched({ capacity: 1 });
  const host = await hosted(def, reports().options);
  const clients = [];
  // More rooms than slots, so that some share one with the broken room.
  for (let i = 0; i < 12; i++) clients.push(await joined(host.url));
  breakIt(made[0]);
  expect(await closeOf(clients[0])).toEqual(failure('SYSTEM_FAILURE'));
  const ticks = made.map(({ tick }) => tick);
  await until(() => made.every(({ tick }, i) => i === 0 || tick > ticks[i] + 2));
  expect(await host.rooms.list()).toHaveLength(11);
});

test("the host gets a room's errors with its id, unless the room takes them", async () => {
  const seen: unknown[] = [];
  const { def, made } = watched({}, (server) => server.after(0, broken));
  const { rooms } = await hosted(def, { port: 0, onError: ({ code }, id) => seen.push([code, id]) });
  await rooms.create(def);
  await rooms.create(def);
  made[1].onError(() => seen.push('taken'));
  await until(() => made.every(({ tick }) => tick > 1));
  expect(new Set(seen)).toEqual(new Set([['HANDLER_FAILED', made[0].id], 'taken']));
});

test('3,200 rooms share one timer, tick at their own rates, and are spread over the tick', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const scheduler = new Scheduler();
  const ticks = Array<number>(3200).fill(0);
  const perMoment = new Map<number, number>();
  const stops = ticks.map((_, i) =>
    scheduler.add(i % 2 ? 20 : 30, () => {
      ticks[i]++;
      perMoment.set(performance.now(), (perMoment.get(performance.now()) ?? 0) + 1);
    }),
  );
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(2000);
  expect(ticks.filter((count, i) => Math.abs(count - (i % 2 ? 40 : 60)) > 1)).toEqual([]);
  expect(Math.max(...perMoment.values())).toBeLessThanOrEqual(200);
  stops.forEach((stop) => stop());
  expect(vi.getTimerCount()).toBe(0);
});
