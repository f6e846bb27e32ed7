import { expect, test } from 'vitest';

import { strip, upTo } from './game.js';

const STEP_MS = 1000 / 240;

test('of two servers that start together one founds the world, whenever the first one stalls', () => {
  for (const before of upTo(12)) {
    for (const stall of upTo(16)) {
      const { sim, all } = strip({ runners: 1 });
      const a = sim.add('a');
      sim.run(before * STEP_MS);
      a.isPaused = true;
      sim.add('b');
      sim.run(stall * STEP_MS);
      a.isPaused = false;
      sim.until(() => sim.nodes.every(({ member }) => member.state !== 'joining'));
      expect(all()).toHaveLength(1);
    }
  }
});

test('the next founds it if the founder dies at any moment', () => {
  for (const steps of upTo(20)) {
    const { sim, whole } = strip({ runners: 3, leaseMs: 300 });
    const a = sim.add('a');
    sim.run(steps * STEP_MS);
    sim.kill(a);
    sim.start('b');
    sim.run(200);
    expect(whole()).toBe(0);
  }
});
