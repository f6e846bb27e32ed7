import { expect, test } from 'vitest';
import type { Adapter, Entity } from '../../bench/adapter.js';
import { check } from '../../bench/check.js';
import * as limit from '../../bench/engines/limit.js';
import { measure } from '../../bench/measure.js';
import { createWorkload } from '../../bench/workloads/index.js';

const orc: Entity = { id: 0, x: 100, y: 10, z: 100, yaw: 0, health: 50, kind: 1, name: 'orc' };
const wolf = { ...orc, id: 1, x: 140, name: 'wolf' };
const elf = { ...orc, id: 2, x: 300, name: 'elf' };
const state = new Map([orc, wolf, elf].map((entity) => [entity.id, entity]));
const viewer = { follow: orc.id, radius: 50 };

test('state within half a step passes, even where yaw wraps', () => {
  expect(check(state, viewer, [{ ...orc, x: 100.005, yaw: 2 * Math.PI - 0.003 }, wolf])).toBe(2);
});

test.each([{ x: 100.006 }, { y: 9.994 }, { z: NaN }, { yaw: 0.004 }, { health: 49 }, { kind: 2 }])(
  'the wrong value %o fails',
  (wrong) => {
    expect(() => check(state, viewer, [{ ...orc, ...wrong }, wolf])).toThrow(/Expected .*"orc"/);
  },
);

test.each([
  ['wolf is missing', [orc]],
  ['wolf is held twice', [orc, wolf, wolf]],
  ['elf is held 200 m away', [orc, wolf, elf]],
  ['ghost is held but does not exist', [orc, wolf, { ...orc, name: 'ghost' }]],
])('it fails when %s', (message, held) => {
  expect(() => check(state, viewer, held)).toThrow(message);
});

test.each(['room', 'join'])('an engine that drops moves gets no figures on %s', async (name) => {
  const broken: Adapter = { ...limit, createServer: (info) => Object.assign(limit.createServer(info), { move() {} }) };
  await expect(measure(broken, createWorkload(name, { scale: 0.01, ticks: 6 }))).rejects.toThrow(/Expected/);
});

test.each(['bitecs-diff', 'bitecs-dirty', 'colyseus-collection', 'colyseus-map', 'limit', 'replicore-columns'])(
  '%s passes on small workloads',
  async (engine) => {
    const adapter: Adapter = await import(`../../bench/engines/${engine}.ts`);
    for (const name of ['room', 'world', 'churn', 'join', 'rough']) {
      const outcome = await measure(adapter, createWorkload(name, { scale: 0.02, ticks: 12 }));
      expect(outcome).toHaveProperty('bytes');
    }
  },
);
