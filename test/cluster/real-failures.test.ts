/** Signals to real processes. How long recovery takes is for `npm run bench -- cluster failures` to say. */
import { test } from 'vitest';
import { Rig } from '../../bench/cluster/rig.js';
import { recover } from '../../bench/cluster/trials.js';

const WHOLE = { runners: 40, lost: 0, doubled: 0, overlaps: 0, repeatedCalls: 0, keptAvatar: true };

test.concurrent.for([
  'SIGKILL',
  'SIGKILL while it takes a runner',
  'SIGKILL while it sends a runner',
  'SIGSTOP, then SIGCONT',
  'restart of the broker',
] as const)(
  'after %s, every entity runs once and the player has its avatar',
  { timeout: 180_000 },
  async (fault, { expect, onTestFinished }) => {
    const rig = new Rig({ runners: 40, checkpointMs: 500 });
    onTestFinished(() => rig.close());
    expect(await recover(rig, fault)).toMatchObject(WHOLE);
    const codes = rig.nodes.flatMap(({ errors }) => errors.map(({ code }) => code));
    expect(codes.filter((code) => code !== 'SERVICE_FAILURE')).toEqual([]);
    if (!fault.startsWith('SIGKILL')) expect(rig.nodes[0].errors).not.toEqual([]);
  },
);

test.concurrent('a drain loses nothing', { timeout: 180_000 }, async ({ expect, onTestFinished }) => {
  const rig = new Rig({ runners: 40, checkpointMs: 500, leaseMs: 12_000 });
  onTestFinished(() => rig.close());
  expect(await recover(rig, 'drain')).toMatchObject({ ...WHOLE, inexact: 0, lostCalls: 0 });
  expect(rig.nodes.flatMap(({ errors }) => errors)).toEqual([]);
});
