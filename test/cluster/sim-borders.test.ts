import { type Client, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { expectError } from '../world/net.js';
import { avatarOf, Dart, halves, Hat, News, Player, Purse, realOf, Run, Runner, Score, Secret } from './game.js';
import { strip, upTo, walk, xOf } from './game.js';
import type { Sim } from './sim.js';

function joined(sim: Sim, name: string, link = {}): Client {
  const client = sim.join(sim.node(name), link);
  sim.until(() => avatarOf(client));
  sim.run(1500);
  return client;
}

test.each([0, 0.1])('Z2: runners cross a border whole, with %d of the messages lost', (loss) => {
  const { sim, all, whole, tally, handovers } = strip({ runners: 100, place: halves });
  sim.start('a', 'b');
  const ids = (whole(), all().map(({ id }) => id));
  sim.broker.loss = loss;
  sim.until(() => handovers() > 1000, 60_000);
  sim.broker.loss = 0;
  sim.run(1000);
  whole();
  expect(new Set(all().map(({ id }) => id))).toEqual(new Set(ids));
  for (const runner of all())
    expect([runner.get(Run).steps, runner.get(Secret).steps]).toEqual([tally.get(runner.id), tally.get(runner.id)]);
});

test('Z1: a container has one server and three subjects, and its neighbour holds it as ghosts', () => {
  const { sim } = strip({ place: halves });
  const [a, b] = sim.start('a', 'b');
  const spawn = (x: number) => a.server.world.spawn(Runner, { with: { Transform2D: { position: { x } } } });
  const [near, across, far] = [spawn(-5), spawn(5), spawn(-14)];
  sim.run(3000);
  expect(['cell:-1,0', 'cell:0,0'].map((cell) => [a, b].map(({ member }) => member.serverOf(cell)))).toEqual([
    ['a', 'a'],
    ['b', 'b'],
  ]);
  const topics = [...sim.broker.subscribers.keys()].filter((subject) => subject.endsWith('cell=003a-1=002c0'));
  expect(topics.map((subject) => subject.split('.')[1]).sort()).toEqual(['input', 'rpc', 'state']);
  const { world } = b.server;
  expect(world.query(Run).map(({ id }) => id)).toEqual([across.id]);
  expect(new Set(world.queryAll(Run).map(({ id }) => id))).toEqual(new Set([near.id, across.id]));
  expect(world.byId(far.id)).toBeFalsy();
  const ghost = world.byId(near.id) as typeof near;
  expect([ghost.get(Run).steps > 50, ghost.get(Secret).steps]).toEqual([true, ghost.get(Run).steps]);
  expectError(() => (ghost.get(Run).steps = 0), 'NOT_AUTHORITY', 'another server', 'server.gather');
  expectError(() => (ghost.get(Transform2D).position.x = 0), 'NOT_AUTHORITY');
  expectError(() => ghost.despawn(), 'NOT_AUTHORITY');
});

test('one that dithers on a border is not handed to and fro', () => {
  const { sim, handovers } = strip({ place: halves });
  const [a] = sim.start('a', 'b');
  const runner = a.server.world.spawn(Runner, { with: { Transform2D: { position: { x: -0.2 } } } });
  sim.run(2000);
  const before = handovers();
  for (let i = 0; i < 60; i++, sim.run(1000 / 30)) runner.get(Transform2D).position.x = i % 2 ? 0.3 : -0.3;
  expect(handovers()).toBe(before);
});

test.each([0, 0.05])('a client that watches a border sees no despawn, no snap and every call, at %d loss', (loss) => {
  let shouts = 0;
  const { sim, handovers } = strip({
    runners: 20,
    place: halves,
    more: (server) =>
      server.onTick(({ tick }) => {
        for (const runner of server.world.query(Run, Secret))
          if (tick < lastTick) runner.call(Run.rpcs.shout, { n: (shouts++, runner.get(Run).steps) });
      }),
  });
  let lastTick = 0;
  sim.start('a', 'b');
  sim.run(4000);
  const client = joined(sim, 'a', { latencyMs: 30 });
  const runners = client.world.query(Run, Transform2D).filter((entity) => !entity.has(Purse));
  const heard = new Map(runners.map((runner) => [runner.id, [] as number[]]));
  client.handle(Run.rpcs.shout, ({ id }, { n }) => heard.get(id)!.push(n));
  expect(runners).toHaveLength(20);
  const before = handovers();
  sim.broker.loss = loss;
  lastTick = client.world.tick + 300;
  let longest = 0;
  for (let tick = 0, last = runners.map(xOf); tick < 330; tick++, last = runners.map(xOf)) {
    sim.run(1000 / 30);
    expect(runners.every(({ alive }) => alive)).toBe(true);
    longest = Math.max(longest, ...runners.map((runner, i) => Math.abs(xOf(runner) - last[i])));
  }
  expect(handovers() - before).toBeGreaterThan(50);
  // The fastest runs 0.8 in a tick.
  expect(longest).toBeLessThan(loss === 0 ? 0.82 : 15);
  expect(sim.node('a').member.stats.gaps > 0).toBe(loss > 0);
  expect([...heard.values()].flat()).toHaveLength(shouts);
  for (const calls of heard.values()) {
    if (loss > 0) calls.sort((a, b) => a - b);
    expect(calls).toEqual(upTo(calls.length).map((i) => calls[0] + i));
  }
});

test.each([
  ['the stream', { latencyMs: 60 }],
  ['datagrams', { latencyMs: 60, datagrams: true }],
])('a player who walks across a border keeps predicting, and loses no call or press, over %s', (_, link) => {
  const { sim, handovers } = strip({ place: halves });
  sim.start('a', 'b');
  const client = joined(sim, 'a', link);
  const avatar = avatarOf(client);
  const stick = { x: 0, presses: 0 };
  const log: unknown[] = [];
  client.input(walk, () => ({ x: stick.x, fire: stick.presses > 0 && stick.presses-- > 0 }));
  sim.run(3000);
  // The server changes the pokes, which nothing predicts. Any other field would be named before them.
  client.onRollback(({ tick, field }) => field === 'Run.pokes' || log.push([tick, field]));
  client.onStatus((status) => log.push(status));
  client.world.onDespawn(Player, () => log.push('despawn'));
  let darts = 0;
  client.world.onSpawn(Dart, () => void darts++);
  const before = handovers();
  for (let n = 0; n < 400; n++) {
    stick.x = xOf(avatar) > 6 ? -1 : xOf(avatar) < -4.9 ? 1 : stick.x;
    if (n % 10 === 0) stick.presses++;
    avatar.call(Run.rpcs.poke, { n });
    sim.run(1000 / 30);
  }
  stick.x = 0;
  sim.run(1500);
  expect(handovers() - before).toBeGreaterThan(5);
  expect(log).toEqual([]);
  const real = realOf(sim, avatar);
  expect([...real.get(Run).pokes]).toEqual(upTo(400));
  expect([real.get(Purse).shots, darts]).toEqual([40, 40]);
  expect(xOf(avatar)).toBeCloseTo(xOf(real), 6);
});

test('calls on a runner are done once and in order wherever it goes, and results come back', async () => {
  const { sim, all, whole } = strip({ runners: 2, reach: 4, place: halves });
  sim.start('a', 'b');
  const client = joined(sim, 'b');
  const runner = client.world.query(Run).find((entity) => !entity.has(Purse))!;
  sim.broker.loss = 0.1;
  for (let n = 0; n < 200; n++, sim.run(1000 / 30)) runner.call(Run.rpcs.poke, { n });
  const count = runner.call(Run.rpcs.count, {});
  sim.run(2000);
  sim.broker.loss = 0;
  whole();
  const real = all().find(({ id }) => id === runner.id)!;
  expect([...real.get(Run).pokes]).toEqual(upTo(200));
  expect(await count).toBe(200);
});

test('ownership, conditions, references, hierarchies, singletons and messages work across servers', () => {
  const { sim } = strip({ place: halves });
  const [a, b] = sim.start('a', 'b');
  const [left, right] = [joined(sim, 'a'), joined(sim, 'b')];
  const avatar = avatarOf(right);
  const real = realOf(sim, avatar);
  const hat = a.server.world.spawn(Hat, { parent: real, owner: real.node!.owner, with: { Purse: { gold: 3 } } });
  real.get(Purse).gold = 7;
  real.get(Run).friend = realOf(sim, avatarOf(left));
  b.server.world.single(Score).get(Score).points = 5;
  const log: string[] = [];
  for (const [name, client] of Object.entries({ left, right })) {
    client.handle(Run.rpcs.whisper, (_, { n }) => log.push(`${name} hears ${n}`));
    client.handle(News, ({ n }) => log.push(`${name} reads ${n}`));
  }
  real.call(Run.rpcs.whisper, { n: 1 });
  sim.run(200);
  a.server.send(News, { n: 2 }, real.node!.owner!);
  sim.run(200);
  b.server.send(News, { n: 3 });
  real.get(Transform2D).position.x = 8;
  sim.run(1000);
  expect(log).toEqual(['right hears 1', 'right reads 2', 'right reads 3', 'left reads 3']);
  expect(b.server.world.query(Purse).map(({ id }) => id)).toEqual(expect.arrayContaining([avatar.id, hat.id]));
  const seen = (client: Client) => {
    const [one, its] = [avatar, hat].map(({ id }) => client.world.byId(id) as typeof avatar);
    const { points } = client.world.single(Score).get(Score);
    return [one.get(Purse).gold, its.get(Purse).gold, its.parent?.id, one.get(Run).friend?.id, points];
  };
  expect(seen(right)).toEqual([7, 3, avatar.id, avatarOf(left).id, 5]);
  expect(seen(left)).toEqual([0, 0, avatar.id, avatarOf(left).id, 5]);
  hat.node!.give(a.server.connections[0]);
  sim.run(500);
  expect([seen(left)[1], seen(right)[1]]).toEqual([3, 0]);
  right.close();
  sim.run(500);
  expect([left.world.byId(avatar.id) ?? null, b.server.world.byId(avatar.id) ?? null]).toEqual([null, null]);
});

test('gather brings entities to one server for a change to all of them, and onAuthority follows them', () => {
  const log: string[] = [];
  const { sim } = strip({ place: halves });
  const nodes = sim.start('a', 'b');
  const [a] = nodes;
  const spawn = (x: number) => a.server.world.spawn(Hat, { with: { Transform2D: { position: { x } } } });
  const [mine, theirs] = [spawn(-5), spawn(5)];
  sim.run(3000);
  for (const { name, server } of nodes) {
    server.world.onAuthority(Hat, ({ id }) => {
      if (id === theirs.id) log.push(`${name} has it`);
      return () => id === theirs.id && log.push(`${name} lets go`);
    });
  }
  a.server.gather([mine, theirs], () => {
    mine.get(Purse).gold -= 4;
    theirs.get(Purse).gold += 4;
  });
  sim.run(300);
  expect([mine, theirs].map((hat) => realOf(sim, hat).get(Purse).gold)).toEqual([-4, 4]);
  expect(log).toEqual(['b has it', 'b lets go', 'a has it', 'a lets go', 'b has it']);
});

test('a call and a despawn in gather reach the clients of every server at once', () => {
  const { sim } = strip({ place: halves });
  const [a, b] = sim.start('a', 'b', 'c');
  const { id } = b.server.world.spawn(Runner, { with: { Transform2D: { position: { x: 5 } } } });
  const clients = ['a', 'b', 'c'].map((name) => joined(sim, name));
  const heard = clients.map((): number[] => []);
  clients.forEach((client, i) => client.handle(Run.rpcs.shout, (_, { n }) => heard[i].push(n)));
  const ghost = a.server.world.queryAll(Run).find((one) => one.id === id)!;
  a.server.gather([ghost], () => ghost.call(Run.rpcs.shout, { n: 1 }));
  sim.run(300);
  a.server.gather([ghost], () => (ghost.call(Run.rpcs.shout, { n: 2 }), ghost.despawn()));
  sim.run(300);
  expect(heard).toEqual(clients.map(() => [1, 2]));
  expect(clients.filter(({ world }) => world.byId(id))).toEqual([]);
});

test('an entity that gets a parent in another cell stays on the clients of other servers', () => {
  const { sim } = strip({ place: halves });
  const [, b] = sim.start('a', 'b');
  const spawn = (x: number) => b.server.world.spawn(Hat, { with: { Transform2D: { position: { x } } } });
  const [near, far, fromNear, fromFar] = [5, 15, 5, 15].map(spawn);
  const { world } = joined(sim, 'a');
  fromNear.setParent(far);
  fromFar.setParent(near);
  sim.run(3000);
  expect([fromNear, fromFar].map(({ id }) => world.byId(id)?.parent?.id)).toEqual([far.id, near.id]);
});

test('state above the payload limit is split, in blocks, handovers and checkpoints', () => {
  const { sim, all, whole } = strip({ runners: 3, place: halves, maxBytes: 2000 });
  sim.start('a', 'b');
  whole();
  for (const runner of all()) runner.get(Run).pokes.push(...upTo(1000));
  const client = joined(sim, 'a');
  sim.run(5000);
  sim.kill(sim.node('b'));
  whole();
  for (const runner of all()) {
    expect([...runner.get(Run).pokes]).toEqual(upTo(1000));
    expect((client.world.byId(runner.id) as typeof runner).get(Run).pokes).toHaveLength(1000);
  }
});
