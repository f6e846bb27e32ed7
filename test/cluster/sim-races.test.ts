import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { halves, Hat, Run, Secret, strip, upTo } from './game.js';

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

test('a call that is published late still comes before those that the next server makes', () => {
  const { sim } = strip({
    runners: 10,
    reach: 4,
    place: halves,
    more: (server) =>
      server.onTick(() => {
        for (const runner of server.world.query(Run, Secret)) runner.call(Run.rpcs.shout, { n: runner.get(Run).steps });
      }),
  });
  const [a, b] = sim.start('a', 'b');
  sim.run(2000);
  const client = sim.join(b);
  const heard = new Map<number, number[]>();
  client.handle(Run.rpcs.shout, ({ id }, { n }) => void heard.set(id, [...(heard.get(id) ?? []), n]));
  sim.run(1000);
  // Its blocks then come after the other's half tick, and its parcels before the other's next tick.
  sim.broker.latencyMs = 22;
  sim.run(4000);
  expect([heard.size, a.member.stats.handovers > 20]).toEqual([10, true]);
  for (const calls of heard.values()) expect(calls).toEqual(upTo(calls.length).map((i) => calls[0] + i));
});

test('what a gather fetches as its owner leaves ends for its viewers too, at once and where it was', () => {
  for (const steps of [4, 12, 20, 28]) {
    const { sim } = strip({ place: halves });
    const [a, b] = sim.start('a', 'b');
    const [viewer, leaver] = [sim.join(a), sim.join(b)];
    sim.run(500);
    const position = { x: -8, y: 3 };
    const { id } = b.server.world.spawn(Hat, { owner: b.server.connections[0], with: { Transform2D: { position } } });
    sim.run(1500);
    const moves: unknown[] = [];
    viewer.world.byId(id)!.onChange(Transform2D, 'position', (to) => moves.push(to));
    b.server.gather([b.server.world.byId(id)!], () => {});
    sim.run(steps * STEP_MS);
    leaver.close();
    expect(sim.until(() => !viewer.world.byId(id))).toBeLessThan(200);
    expect(moves).toEqual([]);
  }
});
