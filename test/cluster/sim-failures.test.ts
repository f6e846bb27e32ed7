import { protocol, room } from 'replicore';
import { expect, test } from 'vitest';

import { expectError } from '../world/net.js';
import { avatarOf, halves, Player, realOf, Run, Runner, Score, Secret, strip, upTo, walk, xOf } from './game.js';

const RUNNERS = 60;
const thirds = (container: string): string =>
  container.startsWith('cell:-') ? 'a' : container.startsWith('cell:0') ? 'b' : 'c';

function running(seed = 1) {
  const rig = strip({ runners: RUNNERS, place: thirds, seed });
  const { sim, all, whole } = rig;
  sim.start('a', 'b', 'c');
  sim.run(3000 + 2000 * sim.random());
  whole();
  const ids = (): number[] =>
    all()
      .map(({ id }) => id)
      .sort((a, b) => a - b);
  const before = ids();
  return {
    ...rig,
    expectAll(): void {
      whole();
      expect(ids()).toEqual(before);
    },
    /** Takes out the errors that a lost broker causes. */
    excuse: (): number =>
      sim.errors.splice(0).map(({ message }) => expect(message).toContain('could not renew its lease')).length,
  };
}

test.each(['a', 'b', 'c'])('when %s is killed among handovers, its runners run elsewhere within 5 s', (name) => {
  const { sim, whole, expectAll, all, tally } = running(name.charCodeAt(0));
  sim.kill(sim.node(name));
  expect(whole()).toBeLessThan(5000);
  sim.run(3000);
  expectAll();
  // At most the time between two checkpoints is lost, and a little for writing one.
  for (const runner of all()) expect(tally.get(runner.id)! - runner.get(Secret).steps).toBeLessThan(2.3 * 30);
  expect(sim.nodes.map(({ server }) => server.world.single(Score).alive)).toEqual([true, true]);
});

test('a server that was paused acts on nothing that it has lost, and comes back as a new one', () => {
  const { sim, whole, expectAll } = running();
  const b = sim.node('b');
  b.isPaused = true;
  expect(whole()).toBeLessThan(5000);
  const { tick } = b.server.world;
  b.isPaused = false;
  sim.until(() => sim.node('b') !== b && sim.node('b').member.stats.entities > 0);
  expect([b.member.state, b.server.world.tick]).toEqual(['expelled', tick]);
  expectAll();
});

test('without the broker servers stop before their leases could pass, say so, and go on when it is back', () => {
  const { sim, expectAll, all, tally, excuse } = running();
  const client = sim.join(sim.node('a'));
  sim.until(() => avatarOf(client));
  const nodes = [...sim.nodes];
  for (const { port } of nodes) port.setCut(true);
  expect(sim.until(() => nodes.every(({ member }) => member.isSuspended))).toBeLessThan(3000);
  expect(excuse()).toBe(3);
  const ticks = nodes.map(({ server }) => server.world.tick);
  sim.run(4000);
  expect(nodes.map(({ server }) => server.world.tick)).toEqual(ticks);
  for (const { port } of nodes) port.setCut(false);
  sim.run(4000);
  expectAll();
  expect(sim.nodes).toEqual(nodes);
  for (const runner of all()) expect(runner.get(Secret).steps).toBe(tally.get(runner.id));
  expect([client.status, client.world.query(Run).length]).toEqual(['connected', RUNNERS + 1]);
});

test.each(['drain', 'kill'] as const)('after a %s, a player goes on with its avatar on another server', (how) => {
  const { sim, expectAll, all, tally } = running();
  const a = sim.node('a');
  const client = sim.join(a, { latencyMs: 30 });
  sim.until(() => avatarOf(client));
  const avatar = avatarOf(client);
  let [x, despawns] = [0, 0];
  client.input(walk, () => ({ x, fire: false }));
  sim.run(3000);
  client.world.onDespawn(Player, () => despawns++);
  if (how === 'drain') client.world.onDespawn(Runner, () => despawns++);
  if (how === 'drain') a.member.drain();
  else sim.kill(a);
  for (let n = 0; n < 200; n++, sim.run(1000 / 30)) avatar.call(Run.rpcs.poke, { n });
  sim.until(() => !sim.nodes.includes(a) && client.status === 'connected');
  x = 1;
  sim.run(2000);
  x = 0;
  sim.run(1000);
  expect([avatarOf(client), despawns]).toEqual([avatar, 0]);
  const real = realOf(sim, avatar);
  expect(xOf(real)).toBeGreaterThan(3);
  expect(xOf(avatar)).toBeCloseTo(xOf(real), 6);
  expectAll();
  const pokes = [...real.get(Run).pokes];
  expect(pokes).toEqual(upTo(200).slice(how === 'drain' ? 0 : -pokes.length));
  if (how === 'kill') expect(pokes.length).toBeGreaterThan(190);
  else for (const runner of all()) expect(runner.get(Secret).steps).toBe(tally.get(runner.id));
});

test('a world outlives its last server, and the setup of the next one adds nothing to it', () => {
  const { sim, expectAll, all, tally } = running();
  for (const { member } of sim.nodes) member.drain();
  sim.until(() => sim.nodes.length === 0);
  sim.run(60_000);
  sim.start('d');
  expectAll();
  for (const runner of all()) expect(runner.get(Secret).steps).toBe(tally.get(runner.id));
});

test('a server with other definitions is refused by name', () => {
  const { sim } = strip({ place: halves });
  sim.start('a');
  sim.add(
    'b',
    room(protocol({ name: 'strip', tickRate: 30, prefabs: [Runner] }), {}, () => {}),
  );
  expectError(() => sim.run(1000), 'JIP_ERROR', 'other definitions', 'component Flight is only in the world');
});

const SEEDS = Number(process.env.SEEDS ?? 0) ? upTo(Number(process.env.SEEDS)) : [3, 4, 9, 10];

test.each(SEEDS)(
  'kills, pauses, partitions, drains and loss neither lose nor double a runner or a player, seed %i',
  (seed) => {
    const { sim, expectAll, excuse } = running(100 + seed);
    const pick = <T>(items: readonly T[]): T => items[Math.floor(sim.random() * items.length)];
    const clients = sim.nodes.map((node) => sim.join(node, { latencyMs: 20 }));
    for (const client of clients)
      client.input(walk, () => ({ x: Math.floor(sim.nowMs / 2000) % 2 ? 1 : -1, fire: false }));
    sim.run(3000);
    const avatars = clients.map(avatarOf);
    const mend = () => sim.nodes.forEach((one) => (one.port.setCut(false), (one.isPaused = false)));
    sim.broker.loss = 0.05;
    for (let turn = 0; turn < 12; turn++) {
      const node = pick(sim.nodes);
      pick([
        () => (sim.kill(node), sim.add(node.name)),
        () => (node.isPaused = !node.isPaused),
        () => node.port.setCut(true),
        mend,
        () => (node.member.drain(), sim.add(node.name)),
      ])();
      sim.run(4000 * sim.random() ** 2);
    }
    sim.broker.loss = 0;
    mend();
    sim.run(15_000);
    expectAll();
    expect(clients.map((client) => client.closeReason?.message ?? client.status)).toEqual(
      clients.map(() => 'connected'),
    );
    expect(clients.map((client) => avatarOf(client)?.id)).toEqual(avatars.map(({ id }) => id));
    for (const client of clients) expect(client.world.query(Run)).toHaveLength(RUNNERS + clients.length);
    expect(sim.nodes.map(({ member }) => member.state)).toEqual(sim.nodes.map(() => 'ready'));
    excuse();
  },
);
