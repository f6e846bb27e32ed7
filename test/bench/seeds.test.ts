import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { createWorkload } from '../../bench/workloads/index.js';

const small = (name: string, seed?: number) => createWorkload(name, { scale: 0.02, ticks: 20, seed });

test.each(['room', 'idle', 'world', 'churn', 'join', 'rough'])('%s depends on its seed alone', (name) => {
  expect(small(name, 7)).toEqual(small(name, 7));
  expect(small(name, 7).ticks).not.toEqual(small(name, 8).ticks);
});

test('the default seed keeps giving the workload that published figures rest on', () => {
  const digest = createHash('sha256')
    .update(JSON.stringify(small('churn')))
    .digest('hex');
  expect(digest.slice(0, 16)).toBe('edecfee066304cd8');
});
