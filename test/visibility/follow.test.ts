import { type Entity, prefab, protocol, Replicated, Transform2D, Transform3D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { holds, lifeLog, LINKS, proxyOf, WatchedNet, withCode } from '../calls/watched-net.js';

const CELL = 4;
const Flat = prefab('Flat', { components: [Replicated, Transform2D] });
const Solid = prefab('Solid', { components: [Replicated, Transform3D] });
const Idea = prefab('Idea', { components: [Replicated] });
const game = protocol({ name: 'grid', space: { cell: CELL }, prefabs: [Flat, Solid, Idea] });

/** In 3D the grid lies on x and z, and height does not count. */
function put(entity: Entity, x: number, y: number): void {
  if (entity.has(Transform2D)) entity.get(Transform2D).position = { x, y };
  else (entity as Entity).get(Transform3D)!.position = { x, y: (x * 37) % 900, z: y };
}

function ground(entity: Entity): [number, number] {
  const { position } = entity.worldTransform!;
  return [position.x, 'z' in position ? position.z : position.y];
}

function start(options?: TestNetOptions, kind: typeof Flat | typeof Solid = Flat) {
  const net = new WatchedNet(game, options);
  const spawn = (x: number, y: number): Entity => {
    const entity = net.server.world.spawn(kind as typeof Flat);
    put(entity, x, y);
    return entity;
  };
  return { net, a: net.seat(), spawn };
}

function seeded(seed: number): (span: number) => number {
  return (span) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32 - 0.5) * span;
}

describe.each([
  ['2D', Flat],
  ['3D', Solid],
] as const)('in %s', (_, kind) => {
  test.each([
    [0, 0, 10],
    [-1000.3, -77, 0],
    [-2, 65_536, 13.7],
    [3e9, -3e9, 21],
  ])('a view at %d, %d holds all within %d and nothing two cells beyond, in every tick', (x, y, radius) => {
    const { net, a, spawn } = start({}, kind);
    const random = seeded(5);
    const span = 2 * (radius + 4 * CELL);
    const crowd = Array.from({ length: 150 }, () => spawn(x + random(span), y + random(span)));
    a.view.follow(crowd[0], { radius });
    put(crowd[0], x, y);
    const counts = { near: 0, far: 0, wrong: 0 };
    for (let tick = 0; tick < 80; tick++) {
      const stride = tick % 20 === 19 ? 10 : 1;
      for (const one of crowd) put(one, ground(one)[0] + random(stride), ground(one)[1] + random(stride));
      net.step();
      const [fromX, fromY] = ground(crowd[0]);
      for (const one of crowd) {
        const distance = Math.hypot(ground(one)[0] - fromX, ground(one)[1] - fromY);
        if (distance <= radius) counts[holds(a.client, one) ? 'near' : 'wrong']++;
        else if (distance > radius + 2 * CELL) counts[holds(a.client, one) ? 'wrong' : 'far']++;
      }
    }
    expect(counts.wrong).toBe(0);
    expect(Math.min(counts.near, counts.far)).toBeGreaterThanOrEqual(80);
  });
});

test.each([1e7, 1e300, Infinity])('a radius of %d holds everything', (radius) => {
  const { net, a, spawn } = start();
  a.view.follow(spawn(0, 0), { radius });
  net.step();
  const far = [spawn(-5e6, 5e6), spawn(9e6, 0)];
  net.step();
  expect(far.map((one) => holds(a.client, one))).toEqual([true, true]);
});

test.each(['entity', 'viewer'])('the %s trembling on any border causes no flicker', (who) => {
  const { net, a, spawn } = start();
  const [viewer, other] = [spawn(0, 0), spawn(0, 0)];
  a.view.follow(viewer, { radius: 10 });
  const log = lifeLog(a.client);
  const mover = who === 'viewer' ? viewer : other;
  const tremble = (x: number): void => {
    for (const offset of [0.2, -0.2, 0.2, -0.2]) {
      put(mover, x + offset, offset);
      net.step();
    }
  };
  let crossings = 0;
  for (let x = 0; x <= 24; x += 0.125) {
    tremble(x);
    crossings += log.splice(0).length;
    tremble(x);
    expect(log).toEqual([]);
  }
  expect([crossings, a.world.query(Transform2D).length]).toEqual([3, 1]);
});

describe.each(LINKS)('on %s', (_, options) => {
  test('an entity that crosses cells keeps its handle, even as the view moves with it', () => {
    const { net, a, spawn } = start(options);
    const [viewer, dog] = [spawn(0, 0), spawn(3, 3)];
    a.view.follow(viewer, { radius: 10 });
    net.settle();
    const proxy = proxyOf(a.client, dog);
    const log = lifeLog(a.client);
    for (let tick = 1; tick <= 60; tick++) {
      const x = tick < 40 ? -tick : 1000 * tick;
      put(viewer, x, 0);
      put(dog, x + 8 * Math.cos(tick), 8 * Math.sin(tick));
      net.step();
    }
    net.settle();
    expect(log).toEqual(['+Flat', '+Flat']);
    expect(ground(proxy)[0]).toBeCloseTo(ground(dog)[0], 1);
  });

  test('follows add up, change radius, and end with their stop or their entity', () => {
    const { net, a, spawn } = start(options);
    const all = [spawn(0, 0), spawn(30, 0), spawn(500, 0), spawn(505, 0)];
    const held = (): number[] => (net.settle(), all.map((one) => Number(holds(a.client, one))));
    expect(held()).toEqual([0, 0, 0, 0]);
    a.view.follow(all[0], { radius: 40 });
    a.view.follow(all[2], { radius: 10 });
    expect(held()).toEqual([1, 1, 1, 1]);
    const stop = a.view.follow(all[0], { radius: 10 });
    expect(held()).toEqual([1, 0, 1, 1]);
    all[2].despawn();
    expect(held()).toEqual([1, 0, 0, 0]);
    stop();
    expect(held()).toEqual([0, 0, 0, 0]);
  });
});

test('a view follows a passenger by its place in the world', () => {
  const { net, a, spawn } = start();
  const [ship, sailor, island] = [spawn(0, 0), spawn(1, 0), spawn(300, 0)];
  sailor.setParent(ship);
  a.view.follow(sailor, { radius: 5 });
  net.step();
  expect(holds(a.client, island)).toBe(false);
  put(ship, 297, 0);
  net.step();
  expect([ship, sailor, island].map((one) => holds(a.client, one))).toEqual([true, true, true]);
});

test('a node without a position is held by every view, and cannot be followed', () => {
  const { net, a } = start();
  const idea = net.server.world.spawn(Idea);
  net.step();
  expect(holds(a.client, idea)).toBe(true);
  expect(() => a.view.follow(idea, { radius: 1 })).toThrow(withCode('BAD_ARGUMENT', 'has no position'));
});

test.each([undefined, {}, { radius: -1 }, { radius: NaN }, { range: 5 }])('view.follow refuses %j', (bad) => {
  const { a, spawn } = start();
  expect(() => a.view.follow(spawn(0, 0), bad as never)).toThrow(withCode('BAD_ARGUMENT', 'view.follow'));
});
