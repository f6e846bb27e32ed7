/** Joins, catch-ups and hierarchies that are too big for one tick. */
import { type Client, protocol, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { Box, Count, countsOf, Dial, LANES, start, stateOf, statusesOf, upTo } from './game.js';

const limits = { snapshotEntities: 500 };

function progressOf(client: Client): number[] {
  const progress: number[] = [];
  client.onProgress((share) => progress.push(share));
  return progress;
}

function expectRising(progress: readonly number[], leastSteps: number): void {
  expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
  expect([progress.length >= leastSteps, progress.at(-1)]).toEqual([true, 1]);
}

describe.each(LANES)('on %s', (_, lane) => {
  test('S18: 5,000 nodes that change while they are on their way', () => {
    const { net, world } = start({ link: { ...lane, latencyMs: 50, loss: lane.datagrams ? 0.05 : 0 } });
    const boxes = upTo(5000).map((value) => world.spawn(Box, { with: { Dial: { value } } }));
    const sizes = [0];
    net.onDatagram(({ bytes }) => sizes.push(bytes.length));
    const client = net.join();
    const [statuses, progress, spawned] = [statusesOf(client), progressOf(client), [] as number[]];
    client.world.onSpawn(Box, (box) => void spawned.push(box.get(Dial).value));
    net.step();
    boxes[7].despawn();
    boxes[4999].get(Dial).value = 0;
    net.settle();
    expectRising(progress, 3);
    expect([statuses, spawned.length, spawned.includes(7)]).toEqual([['connected'], 4999, false]);
    expect(stateOf(client)).toEqual(stateOf({ world }));
    expect(Math.max(...sizes)).toBeLessThanOrEqual(1200);
  });

  test('a join of movers ends as they stand, and calls that were made meanwhile run once, in order', () => {
    const { net, server, world, crowd } = start({ link: lane, limits });
    crowd(3000);
    const client = net.join();
    const [box] = world.query(Dial);
    const rung: number[] = [];
    client.handle(Dial.rpcs.ring, (_, { n }) => rung.push(n));
    let made = 0;
    for (; client.status === 'connecting'; made++) {
      box.call(Dial.rpcs.ring, { n: made });
      server.send(Count, { n: made });
      net.step();
    }
    const counts = countsOf(client);
    net.step();
    expect([made, rung, counts]).toEqual([6, upTo(6), upTo(6)]);
    expect(stateOf(client)).toEqual(stateOf({ world }));
  });

  test.each(['stall', 'drop'])('the catch-up after a %s is spread, and applied at once', (cause) => {
    const { net, server, world, join } = start({ link: lane, limits }, 10_000);
    const boxes = upTo(3000).map(() => world.spawn(Box));
    const client = join();
    const [kept, counts, progress] = [client.world.byId(boxes[9].id), countsOf(client), progressOf(client)];
    const before = stateOf(client);
    if (cause === 'drop') net.drop(client);
    net.setLink(client, { full: true });
    net.step(3);
    net.setLink(client, { full: false });
    let n = 0;
    for (; progress.at(-1) !== 1 && n < 200; n++) {
      expect(stateOf(client)).toEqual(before);
      boxes[n].get(Dial).value = 1 + n;
      boxes.pop()!.despawn();
      server.send(Count, { n });
      net.step();
    }
    expectRising(progress, 6);
    expect([stateOf(client), counts]).toEqual([stateOf({ world }), upTo(n)]);
    expect(client.world.byId(boxes[9].id)).toBe(kept);
  });

  test('a join that loses its connection halfway resumes, and completes once', () => {
    const { net, world } = start({ link: lane, limits }, 10_000);
    upTo(3000).forEach((value) => world.spawn(Box, { with: { Dial: { value } } }));
    const client = net.join();
    const statuses = statusesOf(client);
    net.step(3);
    net.drop(client, { serverMs: 100 });
    net.settle();
    expect([statuses, stateOf(client)]).toEqual([['connected'], stateOf({ world })]);
  });

  test('N6: a big hierarchy appears at once when it is whole, and holds nothing else up', () => {
    const { net, world, join } = start({ link: lane, limits });
    const dial = world.spawn(Box).get(Dial);
    const client = join();
    const progress = progressOf(client);
    const parent = world.spawn(Box);
    upTo(2999).forEach((value) => world.spawn(Box, { parent, with: { Dial: { value } } }));
    const held = upTo(7).map(() => {
      dial.value++;
      net.step();
      expect(client.world.first(Dial)!.get(Dial).value).toBe(dial.value);
      return client.world.query(Dial).length;
    });
    expect(held).toEqual([1, 1, 1, 1, 1, 3001, 3001]);
    expectRising(progress, 6);
    expect(client.world.byId(parent.id)!.children.length).toBe(2999);
  });
});

test('a small join is whole in its first tick, with or without a budget', () => {
  const { net, world } = start();
  upTo(500).forEach(() => world.spawn(Box));
  const progress: number[] = [];
  const clients = [net.join({ onProgress: (share) => progress.push(share) }), net.join()];
  net.connectionOf(clients[1]).bytesPerSecond = 2000;
  expect(clients[0].progress).toBe(0);
  net.step();
  expect([clients.map(({ status }) => status), progress]).toEqual([['connected', 'connected'], [1]]);
});

test('a join keeps to limits.snapshotBytes and to a budget, and messages outwait a long one', () => {
  const { net, server, world } = start();
  upTo(2000).forEach(() => world.spawn(Box, { with: { Dial: { text: 'x'.repeat(100) } } }));
  const [free, metered] = [net.join(), net.join()];
  net.connectionOf(metered).bytesPerSecond = 20_000;
  server.send(Count, { n: 5 }, net.connectionOf(metered));
  const sizes: number[] = [];
  net.onPacket(({ client, bytes }) => client === free && sizes.push(bytes.length));
  while (metered.status === 'connecting') net.step();
  const counts = countsOf(metered);
  expect(metered.stats.bytesReceived / (1 + net.nowMs / 1000)).toBeLessThan(21_000);
  net.step();
  expect([Math.max(...sizes) < 35_000, net.nowMs > 6000, counts]).toEqual([true, true, [5]]);
  expect(stateOf(metered)).toEqual(stateOf({ world }));
});

function field() {
  const net = new TestNet(protocol({ name: 'field', prefabs: [Box], space: { cell: 10 } }), { limits });
  const { world } = net.server;
  // Farthest first, so that the order of spawning does not help.
  const boxes = upTo(4000).map((i) => world.spawn(Box, { with: { Transform2D: { position: { x: 400 - i / 10 } } } }));
  const client = net.join();
  net.connectionOf(client).view.follow(boxes.at(-1)!, { radius: 500 });
  return { net, boxes, client };
}

test('a join arrives nearest first', () => {
  const { net, boxes, client } = field();
  for (let tick = 1; tick <= 7; tick++) {
    net.step();
    const places = client.world.query(Transform2D).map((box) => box.get(Transform2D).position.x);
    expect(client.status).toBe('connecting');
    expect(Math.abs(places.length - 500 * tick)).toBeLessThanOrEqual(100);
    expect(Math.max(...places)).toBeLessThanOrEqual(places.length / 10 + 0.1);
  }
  expect(net.server.explain(net.connectionOf(client), boxes[0])).toContain('it is on its way');
  net.settle();
  expect([client.status, client.world.query(Dial).length]).toEqual(['connected', 4000]);
});

test('what moves into a container that is still on its way keeps its handle', () => {
  const { net, boxes, client } = field();
  net.step();
  const copy = client.world.byId(boxes[3990].id)!;
  boxes[3990].get(Transform2D).position.x = 355;
  net.step();
  expect([client.status, copy.alive, copy.get(Transform2D)!.position.x]).toEqual(['connecting', true, 355]);
});

test('calls that wait for a node are bounded, and none is lost', () => {
  const { net, world } = start({ limits: { snapshotEntities: 16, waitlistCalls: 10 } });
  const boxes = upTo(1000).map(() => world.spawn(Box));
  const client = net.join();
  const rung: number[] = [];
  client.handle(Dial.rpcs.ring, (_, { n }) => rung.push(n));
  for (const n of upTo(11)) {
    boxes[0].call(Dial.rpcs.ring, { n });
    net.step();
  }
  expect([client.status, rung]).toEqual(['connected', upTo(11)]);
});
