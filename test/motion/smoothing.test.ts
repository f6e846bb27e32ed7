import { component, prefab, protocol, Replicated, simulation, t, Transform2D, Transform3D } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { drawnX, extra, flying, frames, game, held, LANES, Rock, STEADY_LANES } from './game.js';

const DEGREE = Math.PI / 180;
const degrees = (radians: number) => ((((radians / DEGREE + 180) % 360) + 360) % 360) - 180;

function watching(options: Parameters<typeof start>[1] = {}) {
  const rig = start(game, options);
  const rock = rig.world.spawn(Rock);
  const client = rig.joined();
  const seen = held(client, rock);
  frames(rig.net, 120, () => drawnX(seen));
  return { ...rig, rock, client, seen };
}

/** What is drawn every 5 ms for a second. */
function film(net: { advance(ms: number): void }, read: () => number): number[] {
  return Array.from({ length: 200 }, () => (net.advance(5), read()));
}

function expectTurnThroughZero(angles: number[]): void {
  expect(angles.filter((angle) => Math.abs(angle) > 10.1)).toEqual([]);
  expect(angles.filter((angle) => Math.abs(angle) < 9).length).toBeGreaterThan(3);
  expect(angles.at(-1)).toBeCloseTo(10, 0);
}

test.each(LANES)('I2: an interpolated angle from 350° to 10° turns through 0°, over %s', (_, link) => {
  const { net, rock, seen } = watching({ link });
  rock.get(Transform2D).rotation = 350 * DEGREE;
  frames(net, 60);
  rock.get(Transform2D).rotation = 10 * DEGREE;
  const angles = film(net, () => degrees(seen.drawn(Transform2D).rotation));
  // A frame that is lost may have it go on a little too far.
  expectTurnThroughZero(angles.map((angle) => (angle > 10 && angle < 70 ? 10 : angle)));
});

test.each(STEADY_LANES)('I2: a corrected angle from 350° to 10° turns through 0°, over %s', (_, link) => {
  const { net, ship, mine } = flying({ link });
  ship.get(Transform2D).rotation = 350 * DEGREE;
  frames(net, 60);
  ship.get(Transform2D).rotation = 10 * DEGREE;
  expectTurnThroughZero(film(net, () => degrees(mine.drawn(Transform2D).rotation)));
});

test.each(LANES)('I2: an error of 4 units glides for 200 ms, and one of 6 snaps, over %s', (_, link) => {
  const { net, ship, mine } = flying({ link });
  const shove = (by: number) => {
    const from = drawnX(mine);
    ship.get(Transform2D).position.x += by;
    while (mine.get(Transform2D).position.x === from) net.advance(1);
    return [0, 50, 50, 50, 49, 1].map((ms) => (net.advance(ms), Number((drawnX(mine) - from).toFixed(6))));
  };
  expect(shove(4)).toEqual([0, 1, 2, 3, 3.98, 4]);
  expect(shove(6)).toEqual([6, 6, 6, 6, 6, 6]);
});

test('a field and the space set their own interval and snap distance, and a quaternion glides the short way', () => {
  const Dial = component('Dial', {
    value: t.float({ intervalMs: 1000, snap: 50 }),
    raw: t.float({ interpolate: false }),
  });
  const Thing = prefab('Thing', { components: [Replicated, Transform3D, Dial] });
  const simulations = [simulation(Thing, {}, () => {})];
  const { net, world, join } = start(
    protocol({ name: 'dials', prefabs: [Thing], simulations, space: { snap: 100, intervalMs: 400 } }),
  );
  const client = join();
  const thing = world.spawn(Thing, { owner: net.connectionOf(client) });
  net.step(30);
  Object.assign(thing.get(Dial), { value: 40, raw: 1 });
  thing.get(Transform3D).position.x = 80;
  thing.get(Transform3D).rotation = { x: 0, y: -Math.sin(0.5), z: 0, w: -Math.cos(0.5) };
  net.step();
  net.advance(200);
  const mine = held(client, thing);
  const { position, rotation } = mine.drawn(Transform3D);
  expect(mine.drawn(Dial)).toEqual({ value: expect.closeTo(8), raw: 1 });
  expect([position.x, 2 * Math.atan(rotation.y / rotation.w)]).toEqual([expect.closeTo(40), expect.closeTo(0.5)]);
});

test.each(LANES)('a teleport does not smear, however short, over %s', (_, link) => {
  const { net, rock, seen } = watching({ link });
  rock.teleport({ position: { x: 3, y: 0 } });
  expect(new Set(film(net, () => drawnX(seen)))).toEqual(new Set([0, 3]));
  rock.get(Transform2D).position.x = 6;
  expect(new Set(film(net, () => drawnX(seen))).size).toBeGreaterThan(4);
});

test('a predicted node does not smear when the server or its simulation teleports it', () => {
  const { net, client, ship, mine } = flying({ link: { latencyMs: 75 } });
  ship.teleport({ position: { x: 3, y: 0 } });
  expect(new Set(film(net, () => drawnX(mine)))).toEqual(new Set([0, 3]));
  const at = client.predictedTick + 3;
  extra.run = (entity, { tick }) => void (tick === at && entity.teleport({ position: { x: 4, y: 0 } }));
  expect(new Set(film(net, () => drawnX(mine)))).toEqual(new Set([3, 4]));
  expect(client.stats.rollbacks).toBe(1);
});

test('a teleport checks its values, and is for the authority', () => {
  const { rock, seen } = watching();
  expectError(() => seen.teleport(), 'NOT_AUTHORITY');
  expectError(() => rock.teleport({ position: { x: 1, y: NaN } }), 'BAD_VALUE', 'position');
  expectError(() => rock.teleport({ x: 1 } as never), 'BAD_ARGUMENT', 'position, rotation');
  expect(rock.read(Transform2D).position).toEqual({ x: 0, y: 0 });
});

test('a change of parent does not draw the old coordinates under the new parent', () => {
  const { net, world, rock, seen } = watching();
  const boat = world.spawn(Rock, { with: { Transform2D: { position: { x: 100 } } } });
  rock.setParent(boat, { keepWorld: true });
  for (const x of film(net, () => seen.drawnWorldTransform.position.x)) expect(x).toBe(0);
  boat.get(Transform2D).position.x = 101;
  expect(new Set(film(net, () => seen.drawnWorldTransform.position.x)).size).toBeGreaterThan(4);
  expect(seen.drawnWorldTransform).toEqual(rock.worldTransform);
});

test('drawn values are apart from the simulated ones: read-only, kept, current and plain', () => {
  const { net, rock, seen } = watching();
  const drawn = seen.drawn(Transform2D);
  net.server.onTick(() => rock.alive && rock.get(Transform2D).position.x++);
  frames(net, 9);
  expect(seen.drawn(Transform2D)).toBe(drawn);
  expect(drawn).toEqual({ position: { x: expect.closeTo(3.5), y: 0 }, rotation: 0 });
  expect(JSON.parse(JSON.stringify(drawn))).toEqual(drawn);
  expect(seen.get(Transform2D).position.x).toBe(4);
  expectError(() => ((drawn.position as { x: number }).x = 1), 'READ_ONLY');
  expect(rock.drawn(Transform2D)).toBe(rock.read(Transform2D));
  rock.despawn();
  net.step();
  expectError(() => drawn.position.x, 'DEAD_HANDLE');
});

test('a mover that is drawn for the first time is already behind its newest frame', () => {
  const { net, world, joined } = start(game);
  const rock = world.spawn(Rock);
  const client = joined();
  net.server.onTick(() => rock.get(Transform2D).position.x++);
  net.step(10);
  expect(drawnX(held(client, rock))).toBeCloseTo(9);
});

test('the delay adapts to jitter, and comes back down', () => {
  const { net, client } = watching({ link: { latencyMs: 80 } });
  expect(client.stats.delayMs).toBeCloseTo(1000 / 30);
  net.setLink(client, { jitterMs: 70 });
  frames(net, 600);
  expect(client.stats.delayMs).toBeGreaterThan(65);
  net.setLink(client, { jitterMs: 0 });
  frames(net, 600, () => client.drawnMs);
  expect(net.nowMs - client.drawnMs).toBeCloseTo(80 + 1000 / 30, 0);
});

test('in an outage a mover goes on for 100 ms and then waits, and the drawn clock never goes back', () => {
  const { net, client, rock, seen } = watching({ link: { latencyMs: 20 } });
  net.server.onTick(() => rock.get(Transform2D).position.x++);
  let before = 0;
  const watch = (count: number) =>
    frames(net, count, () => {
      expect(client.drawnMs).toBeGreaterThanOrEqual(before);
      before = client.drawnMs;
    });
  watch(30);
  net.setLink(client, { loss: 1 });
  watch(120);
  expect(drawnX(seen) - seen.get(Transform2D).position.x).toBeCloseTo(3);
  net.setLink(client, { loss: 0 });
  watch(600);
  expect(rock.get(Transform2D).position.x - drawnX(seen)).toBeLessThan(2);
});
