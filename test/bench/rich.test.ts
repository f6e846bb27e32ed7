import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import * as colyseus from '../../bench/engines/colyseus-map.js';
import * as replicore from '../../bench/engines/replicore.js';
import { measure } from '../../bench/measure.js';
import type { RichClient, RichServer } from '../../bench/rich-adapter.js';
import { createWorkload } from '../../bench/workloads/index.js';
import { NONE } from '../../bench/workloads/rich-types.js';
import { createRich } from '../../bench/workloads/rich.js';

const small = (seed?: number) => createRich({ scale: 0.1, ticks: 300, seed });
/** With this seed, one of so few players dismounts. */
const workload = small(3);
const ENGINES = Object.entries({ replicore, colyseus });

function ignore(): void {}

test('rich depends on its seed alone, and the default keeps giving what published figures rest on', () => {
  expect(createWorkload('rich', { scale: 0.1, ticks: 300, seed: 3 })).toEqual(workload);
  expect(small(2).events).not.toEqual(workload.events);
  expect(createHash('sha256').update(JSON.stringify(small())).digest('hex').slice(0, 16)).toBe('745cb802304c8ab5');
});

test('the battle has every kind of event, mounts and dismounts, and deaths', () => {
  const events = workload.events.flat();
  expect(new Set(events.map(({ type }) => type)).size).toBe(7);
  expect(new Set(events.filter(({ type }) => type === 'setParent').map(({ a }) => a === NONE)).size).toBe(2);
  expect(workload.ticks.some(({ despawns }) => despawns.length > 0)).toBe(true);
});

test.each(ENGINES)('%s passes, also at the smallest scale', async (_, engine) => {
  for (const battle of [workload, small(2), createRich({ scale: 0.001, ticks: 60 })]) {
    expect(await measure(engine, battle)).toMatchObject({ held: battle.initial.length, heapPerEntity: null });
  }
});

test.each(['bitecs-diff', 'bitecs-dirty', 'colyseus-collection', 'limit'])('%s is unsupported', async (name) => {
  expect(await measure(await import(`../../bench/engines/${name}.ts`), workload)).toEqual({ note: 'unsupported' });
});

const SERVER_FAULTS: [string, RegExp, (server: RichServer) => Partial<RichServer>][] = [
  ['drops moves', /Expected/, () => ({ move: ignore })],
  ['never dismounts', /The parent of/, (real) => ({ setParent: (id, to) => to === NONE || real.setParent(id, to) })],
  [
    'never clears a target',
    /The target of/,
    (real) => ({ setTarget: (id, to) => to === NONE || real.setTarget(id, to) }),
  ],
  ['never removes a stack', /The inventory of \w+ should be/, () => ({ removeStack: ignore })],
  ['never changes a count', /The inventory of \w+ should be/, () => ({ setCount: ignore })],
  ['drops broadcasts', /should be attack/, () => ({ attack: ignore })],
  ["drops the owner's calls", /should be hit/, () => ({ hit: ignore })],
  ['changes an argument', /Call number/, (real) => ({ attack: (id, to, style) => real.attack(id, to, style ^ 1) })],
];

test.each(SERVER_FAULTS)('a server that %s gets no figures', async (_, message, fault) => {
  for (const [, engine] of ENGINES) {
    const createServer: typeof engine.rich.createServer = (info) => {
      const real = engine.rich.createServer(info);
      return { ...real, ...fault(real) };
    };
    await expect(measure({ ...engine, rich: { ...engine.rich, createServer } }, workload)).rejects.toThrow(message);
  }
});

test.each(ENGINES)("%s gets no figures if a client holds another player's inventory", async (_, engine) => {
  const last = workload.viewers.length - 1;
  const createServer: typeof engine.rich.createServer = (info) => {
    const real = engine.rich.createServer(info);
    return { ...real, connect: (viewer) => real.connect({ ...viewer, follow: last - viewer.follow }) };
  };
  // The first client should own the last player, and is given the first.
  const battle = { ...workload, viewers: workload.viewers.toReversed() };
  await expect(measure({ ...engine, rich: { ...engine.rich, createServer } }, battle)).rejects.toThrow(
    'The inventory of orc0 reached another player',
  );
});

test.each<[string, (calls: RichClient['calls']) => RichClient['calls']]>([
  ['out of order', ([first, second, ...rest]) => [second, first, ...rest]],
  ['twice', (calls) => [...calls, calls.at(-1)!]],
  ['without their reference', (calls) => calls.map((call) => ({ ...call, other: undefined }))],
])('a client that gets calls %s gets no figures', async (_, spoil) => {
  const createClient: typeof replicore.rich.createClient = (info) => {
    const real = replicore.rich.createClient(info);
    return {
      ...real,
      get calls() {
        return spoil(real.calls);
      },
    };
  };
  await expect(measure({ ...replicore, rich: { ...replicore.rich, createClient } }, workload)).rejects.toThrow(/Call/);
});
