import type { Entity } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { LINKS, withCode } from '../calls/watched-net.js';
import { Bow, FAR, Hunter, Rumour, start } from './game.js';

function listening(options?: TestNetOptions) {
  const scene = start(options);
  const { a, hunter } = scene;
  const log: string[] = [];
  const hear = ({ n, at }: { n: number; at: readonly (Entity | null)[] }): number =>
    log.push([n, ...at.map((one) => one?.name ?? 'null')].join(' '));
  a.client.handle(Bow.rpcs.aim, (_, args) => hear(args));
  a.client.handle(Bow.rpcs.glance, (_, args) => hear(args));
  a.client.handle(Rumour, hear);
  a.world.onDespawn(Hunter, () => log.push('despawn'));
  return { ...scene, log, aim: (n: number, ...at: Entity[]) => hunter.call(Bow.rpcs.aim, { n, at }) };
}

describe.each(LINKS)('on %s', (_, options) => {
  test("F3, R4: a call waits for its referent, and holds up only its own node's reliable calls", () => {
    const { net, server, a, hunter, deer, move, log, aim } = listening(options);
    aim(1, deer);
    aim(2);
    hunter.call(Bow.rpcs.glance, { n: 3, at: [] });
    server.world.spawn(Hunter).call(Bow.rpcs.aim, { n: 4, at: [] });
    server.send(Rumour, { n: 5, at: [] });
    net.settle();
    expect([log.splice(0), a.client.stats.waitingCalls]).toEqual([['3', '4', '5'], 2]);
    move(deer, 5);
    expect([log, a.client.stats.waitingCalls]).toEqual([['1 Deer', '2'], 0]);
  });

  test('F3, R5: messages of one type wait in order', () => {
    const { net, server, deer, move, log, aim } = listening(options);
    server.send(Rumour, { n: 1, at: [deer.child('antlers')!] });
    net.step();
    server.send(Rumour, { n: 2, at: [] });
    aim(3);
    net.settle();
    move(deer, 5);
    expect(log).toEqual(['3', '1 antlers', '2']);
  });

  test('F3: a call runs when all its referents are there together', () => {
    const { net, deer, spawnDeer, move, log, aim } = listening(options);
    const near = spawnDeer(5);
    aim(1, near, deer);
    net.step();
    move(near, FAR);
    move(deer, 5);
    expect(log).toEqual([]);
    move(near, 5);
    expect(log).toEqual(['1 Deer Deer']);
  });

  test('F3: a call does not wait for a referent that was destroyed while it stood in line', () => {
    const { net, deer, spawnDeer, move, log, aim } = listening(options);
    const near = spawnDeer(5);
    aim(1, deer);
    net.step();
    aim(2, near);
    net.step();
    near.despawn();
    net.step();
    move(deer, 5);
    expect(log).toEqual(['1 Deer', '2 null']);
  });

  test.each([0, 5])('F3: a call does not wait for what is destroyed %i ticks after it', (ticks) => {
    const { net, deer, log, aim } = listening(options);
    aim(1, deer);
    net.step(ticks);
    deer.despawn();
    net.settle();
    expect(log).toEqual(['1 null']);
  });

  test('F3: a referent that is despawned in the tick of the call can still be read', () => {
    const { net, deer, move, log, aim } = listening(options);
    move(deer, 5);
    aim(1, deer);
    deer.despawn();
    net.settle();
    expect(log).toEqual(['1 Deer']);
  });

  test('F3: when its node despawns, a waiting call runs first, with null and a reason', () => {
    const { net, hunter, deer, log, aim } = listening(options);
    aim(1, deer);
    aim(2);
    net.step(3);
    hunter.despawn();
    net.settle();
    expect(log).toEqual(['1 null', '2', 'despawn']);
    expect(net.takeErrors()).toEqual([withCode('WAIT_EXPIRED', 'Hunter is being despawned')]);
  });
});

test('F3: after 5 s a call runs with null, and the reason is reported', () => {
  const { net, deer, log, aim } = listening();
  aim(1, deer);
  net.step(50);
  aim(2);
  net.step(50);
  expect(log).toEqual([]);
  net.step();
  expect(log).toEqual(['1 null', '2']);
  expect(net.takeErrors()).toEqual([withCode('WAIT_EXPIRED', /Bow.aim .* within 5000 ms/)]);
});

test('F3: past 1,024 calls the oldest run with null, and the rest still wait', () => {
  const { net, a, deer, move, log, aim } = listening();
  for (let n = 0; n < 1026; n++) aim(n, deer);
  net.step();
  expect([log.splice(0), a.client.stats.waitingCalls]).toEqual([['0 null', '1 null'], 1024]);
  expect(net.takeErrors()).toEqual(Array(2).fill(withCode('WAIT_EXPIRED', 'the waitlist is full')));
  move(deer, 5);
  expect(log).toEqual(Array.from({ length: 1024 }, (_, n) => `${n + 2} Deer`));
});

test('F3: what stood behind a call that the size limit forced out runs at once', () => {
  const { net, a, deer, log, aim } = listening({ limits: { waitlistCalls: 2 } });
  aim(1, deer);
  aim(2);
  aim(3);
  net.step();
  expect([log, a.client.stats.waitingCalls]).toEqual([['1 null', '2', '3'], 0]);
  expect(net.takeErrors()).toHaveLength(1);
});
