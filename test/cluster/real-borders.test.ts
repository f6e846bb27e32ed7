/** Two processes and nats-server. `npm run bench -- cluster` runs the same for longer, and times it. */
import { expect, onTestFinished, test } from 'vitest';
import type { Plan } from '../../bench/cluster/game.js';
import { Rig } from '../../bench/cluster/rig.js';
import { watchBorder } from '../../bench/cluster/trials.js';

/** The lease is long, so that a busy machine does not pass for a dead server. */
function rigOf(plan: Plan): Rig {
  const rig = new Rig({ leaseMs: 12_000, ...plan });
  onTestFinished(() => rig.close());
  return rig;
}

test('Z2: 1,000 entities cross between processes, and none is lost, doubled or miscounted', async () => {
  const rig = rigOf({ runners: 1000 });
  const nodes = await rig.start('a', 'b');
  await rig.cross(nodes, 4000);
  const audit = await rig.audit(nodes);
  expect(audit).toMatchObject({ runners: 1000, lost: 0, doubled: 0, overlaps: 0, inexact: 0 });
  expect(audit.crossings).toBeGreaterThan(3000);
  expect(nodes.flatMap(({ errors }) => errors)).toEqual([]);
}, 120_000);

test('a client that watches a border and one that drives across it keep their sockets, entities and calls', async () => {
  const seen = await watchBorder(rigOf({ runners: 20, height: 20 }), 3);
  expect(seen).toMatchObject({ despawns: 0, statusChanges: 0, wrongCalls: 0 });
  expect(seen.driverError).toBeLessThan(0.01);
  expect(Math.min(seen.crossings, seen.calls)).toBeGreaterThan(20);
}, 120_000);
