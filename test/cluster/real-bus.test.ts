/** What `Bus` promises, held against nats-server. */
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Broker } from '../../bench/cluster/broker.js';
import { until } from '../../bench/cluster/rig.js';
import { CONFLICT, type Stored, type Written } from '../../src/cluster/bus.js';
import { NatsBus } from '../../src/nats/bus.js';
import { dial } from '../../src/nats/dial.js';
import { allSettingsOf } from '../../src/nats/options.js';
import { sweepMarkers } from '../../src/nats/sweep.js';
import { brokerOf } from './real-rig.js';

async function busOf(broker: Broker, prefix?: string) {
  const line = await dial(allSettingsOf({ servers: broker.url, prefix }).broker);
  const reports: string[] = [];
  const bus = new NatsBus(line, ({ message }) => reports.push(message));
  onTestFinished(() => bus.close());
  return {
    bus,
    line,
    reports,
    get: (key: string) => new Promise<Stored | undefined | Error>((resolve) => bus.get(key, resolve)),
    put: (key: string, n: number, revision?: number) =>
      new Promise<Written>((resolve) => bus.put(key, Uint8Array.of(n), revision, resolve)),
    remove: (key: string, revision?: number) => new Promise<Written>((resolve) => bus.remove(key, revision, resolve)),
    /** Resolves when it is current. */
    watch(prefix: string) {
      const told: [string, number | undefined][] = [];
      return new Promise<typeof told>((resolve) =>
        bus.watch(
          prefix,
          (key, stored) => told.push([key, stored?.bytes[0]]),
          () => resolve(told),
        ),
      );
    },
  };
}

test('a write needs the revision that it names, and a removed key counts as none', async () => {
  const { get, put, remove } = await busOf(await brokerOf());
  const racers = await Promise.all([1, 2, 3].map((n) => put('a.=', n, 0)));
  expect(racers.filter((written) => written === CONFLICT)).toHaveLength(2);
  const { revision } = (await get('a.=')) as Stored;
  const next = (await put('a.=', 4, revision)) as number;
  expect(next).toBeGreaterThan(revision);
  expect([await put('a.=', 5, revision), await remove('a.=', revision), await remove('a.=', 0)]).toEqual(
    Array(3).fill(CONFLICT),
  );
  expect(await remove('a.=', next)).toBeTypeOf('number');
  expect([await get('a.='), await put('a.=', 6, next)]).toEqual([undefined, CONFLICT]);
  expect(await put('a.=', 7, 0)).toBeGreaterThan(next);
});

test('a watch tells what is there, then each change, and goes on after a restart of the broker', async () => {
  const broker = await brokerOf();
  const { bus, put, remove, watch, reports } = await busOf(broker);
  expect(await watch('empty')).toEqual([]);
  for (const key of ['w.a', 'w.b', 'w.gone', 'other.a']) await put(key, 1);
  await remove('w.gone');
  const told = await watch('w');
  expect(told.splice(0)).toEqual([
    ['w.a', 1],
    ['w.b', 1],
  ]);
  await broker.kill();
  await until('it notices', () => !bus.isConnected);
  expect(await put('w.a', 9)).toBeInstanceOf(Error);
  expect(reports).toEqual([expect.stringContaining('was lost')]);
  await broker.start();
  await until('it writes', async () => typeof (await put('other.a', 2)) === 'number');
  await put('w.c', 3);
  await remove('w.a');
  await until('it is told', () => told.length === 2);
  expect(told).toEqual([
    ['w.c', 3],
    ['w.a', undefined],
  ]);
});

test('a watch outlives its consumer, and a store that was lost', async () => {
  const broker = await brokerOf();
  const { line, put, watch } = await busOf(broker);
  const told = await watch('w');
  const { consumers } = await line.jetstream.jetstreamManager();
  for await (const { name } of consumers.list('KV_replicore')) await consumers.delete('KV_replicore', name);
  await put('w.a', 1);
  await until('it is told', () => told.length === 1);
  await broker.kill();
  broker.loseStore();
  await broker.start();
  await until('it is told of the loss', () => told.length === 2);
  // It has the revision that the lost one had.
  await put('w.b', 2);
  await until('it is told more', () => told.length === 3);
  expect(told).toEqual([
    ['w.a', 1],
    ['w.a', undefined],
    ['w.b', 2],
  ]);
});

test('the largest message and value pass, and only to the same prefix', async () => {
  const broker = await brokerOf('jetstream {}\nmax_payload: 4096');
  const [one, same, other] = await Promise.all([busOf(broker, 'x'), busOf(broker, 'x'), busOf(broker, 'y')]);
  const heard = [same, other].map(({ bus }) => {
    const sizes: number[] = [];
    return (bus.subscribe('s', ({ length }) => sizes.push(length)), sizes);
  });
  await Promise.all([same.get('k'), other.get('k')]);
  const bytes = new Uint8Array(one.bus.maxBytes);
  one.bus.publish('s', bytes);
  expect(await new Promise((resolve) => one.bus.put('k', bytes, 0, resolve))).toBeTypeOf('number');
  expect([((await same.get('k')) as Stored).bytes.length, await other.get('k')]).toEqual([bytes.length, undefined]);
  expect(heard).toEqual([[bytes.length], []]);
});

test('what waits for a broker that has stalled is bounded, and a name that is too long never reaches it', async () => {
  const broker = await brokerOf();
  const { bus, line, put, reports } = await busOf(broker);
  const publish = vi.spyOn(line.connection, 'publish');
  broker.child!.kill('SIGSTOP');
  const bytes = new Uint8Array(bus.maxBytes);
  for (let i = 0; i < 200; i++) bus.publish('s', bytes);
  expect(publish.mock.calls.length * bytes.length).toBeLessThanOrEqual(64 * 2 ** 20);
  expect(reports).toEqual([expect.stringContaining('messages are dropped')]);
  publish.mockRestore();
  broker.child!.kill('SIGCONT');
  await until(
    'it takes more',
    () => new Promise((resolve) => bus.put('k', bytes, undefined, (n) => resolve(typeof n === 'number'))),
  );
  expect(await put('k'.repeat(5000), 1)).toBeInstanceOf(Error);
  expect(await put('k'.repeat(3500), 1)).toBeTypeOf('number');
});

test('old markers of removed keys are swept, and nothing else', async () => {
  const { line, get, put, remove } = await busOf(await brokerOf());
  const count = async (): Promise<number> => (await line.bucket.status()).values;
  for (const key of ['a', 'b', 'c']) await put(key, 1);
  await Promise.all([remove('a'), remove('b')]);
  await sweepMarkers(line, 60_000);
  expect(await count()).toBe(3);
  await sweepMarkers(line, -1000);
  expect([await count(), ((await get('c')) as Stored).bytes[0]]).toEqual([1, 1]);
  expect(await put('a', 2, 0)).toBeTypeOf('number');
});
