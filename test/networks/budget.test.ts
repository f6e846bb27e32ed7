/** Budgets. `npm test -- networks/budget` prints the figures. */
import { type Client, type Entity, Transform2D, Transform3D } from 'replicore';
import type { LinkOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { Box, Count, countsOf, Dial, LANES, start, stateOf, upTo } from './game.js';
import { play, poseOf, Stats } from './workload.js';

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

function meanRate(name: 'room' | 'world', options: Parameters<typeof play>[1], link: LinkOptions = {}): number {
  const { net, join } = play(name, options);
  const client = join(link);
  net.step(10);
  const before = client.stats.bytesReceived;
  net.step(options.ticks - 10);
  return (30 * (client.stats.bytesReceived - before)) / (options.ticks - 10);
}

/** For how many ticks a client's pose of each body has been out of date. */
class Ages {
  private readonly past = new Map<number, number[]>();

  record(bodies: readonly Entity<typeof Transform3D>[]): void {
    for (const body of bodies) {
      if (!this.past.has(body.id)) this.past.set(body.id, []);
      this.past.get(body.id)!.push(poseOf(body));
    }
  }

  of(copy: Entity<typeof Transform3D>): number {
    const past = this.past.get(copy.id)!;
    const at = past.lastIndexOf(poseOf(copy));
    return at < 0 ? Infinity : past.length - 1 - at;
  }
}

describe.each(LANES)('on %s', (lane, link) => {
  test('room: half the full rate is kept over any 2 s, and every change arrives within 1 s', () => {
    const options = { ticks: 240 };
    const budget = meanRate('room', options, link) / 2;
    const { net, bodies, join } = play('room', options);
    const client = join(link);
    const connection = net.connectionOf(client);
    connection.bytesPerSecond = budget;
    const [ages, sent] = [new Ages(), [] as number[]];
    let oldest = 0;
    while (net.server.tick < options.ticks) {
      net.step();
      ages.record(bodies);
      if (client.status !== 'connected') continue;
      sent.push(connection.stats.bytesSent);
      for (const body of bodies) {
        const copy = client.world.byId(body.id) as typeof body;
        oldest = Math.max(oldest, ages.of(copy));
        if (copy.get(Stats).health !== body.get(Stats).health) throw new Error('An event is late.');
      }
    }
    const shares = sent.slice(60).map((bytes, i) => (bytes - sent[i]) / (2 * budget));
    const [least, most] = [Math.min(...shares), Math.max(...shares)];
    console.log(`${lane}: ${budget | 0} B/s, ${least.toFixed(3)} to ${most.toFixed(3)} of it, ${oldest} ticks late`);
    expect(shares.length).toBeGreaterThan(120);
    expect([least > 0.9, most < 1.1, oldest < 30]).toEqual([true, true, true]);
  }, 120_000);

  test('events, calls and own nodes are never slowed, and nothing starves, under a budget of next to nothing', () => {
    const { net, server, world, join, crowd } = start({ link });
    crowd(200);
    const client = join();
    const connection = net.connectionOf(client);
    const [own, changed, called, jumped, other] = world.query(Dial, Transform2D);
    const isCurrent = (box: typeof own): boolean =>
      Math.abs(client.world.byId(box.id)!.get(Transform2D)!.position.x - box.get(Transform2D).position.x) < 0.0051;
    const counts = countsOf(client);
    const rung: boolean[] = [];
    client.handle(Dial.rpcs.ring, () => rung.push(isCurrent(called)));
    own.node!.give(connection);
    connection.bytesPerSecond = 1;
    const fresh = upTo(90).map((n) => {
      changed.get(Dial).value++;
      called.call(Dial.rpcs.ring, { n });
      jumped.teleport({ position: { x: n, y: 0 } });
      server.send(Count, { n });
      net.step();
      expect([own, changed, jumped].map(isCurrent)).toEqual([true, true, true]);
      expect([counts.at(-1), rung.length, rung.at(-1)]).toEqual([n, n + 1, true]);
      return Number(isCurrent(other));
    });
    expect(sum(fresh)).toBeLessThan(10);
    for (let from = 0; from <= 60; from++) expect(sum(fresh.slice(from, from + 30))).toBeGreaterThan(0);
  });
});

test('world: near entities keep the full rate longest', () => {
  const options = { ticks: 150, scale: 0.5, radius: 256 };
  const full = meanRate('world', options);
  const { net, bodies, eye, join } = play('world', options);
  const shares = [0.9, 0.7, 0.5];
  const clients = shares.map(() => join());
  net.step(5);
  clients.forEach((client, i) => (net.connectionOf(client).bytesPerSecond = shares[i] * full));
  const rings = [48, 128, Infinity];
  const distanceOf = (body: typeof eye): number => {
    const [a, b] = [body.get(Transform3D).position, eye.get(Transform3D).position];
    return Math.hypot(a.x - b.x, a.z - b.z);
  };
  const near = bodies.filter((body) => body !== eye && distanceOf(body) < 400);
  const [ages, seen] = [new Ages(), shares.map(() => rings.map((): number[] => []))];
  while (net.server.tick < options.ticks) {
    const before = near.map(poseOf);
    net.step();
    ages.record(near);
    if (net.server.tick < 40) continue;
    for (const body of near.filter((one, i) => poseOf(one) !== before[i])) {
      clients.forEach((client, i) => {
        const copy = client.world.byId(body.id) as typeof body | undefined;
        if (copy) seen[i][rings.findIndex((ring) => distanceOf(body) < ring)].push(ages.of(copy));
      });
    }
  }
  const means = seen.map((byRing) => byRing.map((all) => sum(all) / all.length));
  means.forEach((row, i) =>
    console.log(`${shares[i]} of ${full | 0} B/s: ${row.map((age) => age.toFixed(1)).join(', ')}`),
  );
  expect(Math.max(...seen.flat().map((all) => Math.max(...all)))).toBeLessThan(30);
  for (const [close, middle, far] of means) expect([close < middle, middle < far]).toEqual([true, true]);
  expect(means[0][0]).toBeLessThan(0.1);
}, 120_000);

function bytesOver(ticks: number, net: { step(ticks: number): void }, clients: readonly Client[]): number[] {
  const before = clients.map(({ stats }) => stats.bytesReceived);
  net.step(ticks);
  return clients.map(({ stats }, i) => stats.bytesReceived - before[i]);
}

test.each([Infinity, 1e6])('a budget that is raised to %d returns to the shared blocks', (raised) => {
  const { net, world, join, crowd } = start();
  crowd(300);
  const clients = [join(), join()];
  const connection = net.connectionOf(clients[1]);
  expect(connection.bytesPerSecond).toBe(Infinity);
  connection.bytesPerSecond = 2000;
  net.step(40);
  expect(stateOf(clients[1])).not.toEqual(stateOf({ world }));
  connection.bytesPerSecond = raised;
  net.step(30);
  const [free, freed] = bytesOver(60, net, clients);
  expect([freed, stateOf(clients[1])]).toEqual([free, stateOf({ world })]);
});

test('a budget that is not reached changes no byte', () => {
  const { net, crowd } = start();
  crowd(100);
  const clients = [net.join(), net.join()];
  net.connectionOf(clients[1]).bytesPerSecond = 10_000;
  const [free, metered] = bytesOver(90, net, clients);
  expect(metered - free).toBeLessThanOrEqual(1);
});

test('a slowed mover ends where the server had it, whether it stops or is despawned', () => {
  const { net, world, join } = start();
  const boxes = upTo(50).map(() => world.spawn(Box));
  const client = join();
  net.connectionOf(client).bytesPerSecond = 1;
  const ends: number[] = [];
  client.world.onDespawn(Box, (box) => ends.push(box.get(Transform2D).position.x));
  for (let tick = 1; tick <= 10; tick++) {
    for (const box of boxes) box.get(Transform2D).position.x = tick * tick;
    if (tick === 10) boxes[40].despawn();
    net.step();
  }
  boxes[41].despawn();
  net.settle();
  expect([ends, stateOf(client)]).toEqual([[100, 100], stateOf({ world })]);
});

test.each([1500, 1])('slowed motion is drawn smoothly (%d B/s)', (bytesPerSecond) => {
  const { net, world, join } = start();
  const at = (i: number, tick: number) => ({ x: 10 * Math.cos(i + tick / 60), y: 10 * Math.sin(i + tick / 60) });
  const boxes = upTo(200).map(() => world.spawn(Box));
  net.server.onTick(({ tick }) => boxes.forEach((box, i) => (box.get(Transform2D).position = at(i, tick))));
  const client = join();
  net.connectionOf(client).bytesPerSecond = bytesPerSecond;
  const copy = client.world.byId(boxes[100].id) as (typeof boxes)[0];
  const [steps, errors, held] = [[] as number[], [] as number[], new Set<number>()];
  let last = { ...copy.drawn(Transform2D).position };
  for (let frame = 0; frame < 480; frame++) {
    net.advance(1000 / 60);
    const [{ x, y }, right] = [copy.drawn(Transform2D).position, at(100, client.drawnMs * 0.03)];
    if (frame >= 60) steps.push(Math.hypot(x - last.x, y - last.y) / (5 / 60));
    errors.push(Math.hypot(x - right.x, y - right.y));
    held.add(copy.get(Transform2D).position.x);
    last = { x, y };
  }
  console.log(
    `${240 / held.size} ticks apart: steps ${Math.min(...steps)} to ${Math.max(...steps)}, ${Math.max(...errors)} off`,
  );
  expect(held.size).toBeLessThan(80);
  expect(Math.min(...steps)).toBeGreaterThan(0.5);
  expect(Math.max(...steps)).toBeLessThan(2);
  expect(Math.max(...errors)).toBeLessThan(bytesPerSecond > 1 ? 0.3 : 2);
});

test.each([0, -1, NaN, '100', null])('a budget of %o is refused', (given) => {
  const { net, join } = start();
  const connection = net.connectionOf(join());
  connection.bytesPerSecond = 500;
  expect(() => (connection.bytesPerSecond = given as number)).toThrow(/connection\.bytesPerSecond/);
  expect(connection.bytesPerSecond).toBe(500);
});
