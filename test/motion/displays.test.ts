import { prefab, protocol, simulation, t } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { drawnX, drift, fly, flying, frames, held, LANES, Pilot, Rock, Ship, SPEED, xOf, Bullet } from './game.js';

test.each(LANES)('S8: a node comes back owned and predicted, over %s', (_, link) => {
  const { net, client, connection, ship, stick } = flying({ link });
  const log: unknown[] = [];
  client.world.onSpawn(
    Ship,
    (drone) => void log.push([drone.get(Pilot).fuel, drone.node!.isOwner, drone.node!.display]),
  );
  client.world.onDespawn(Ship, () => log.push('despawn'));
  for (let visit = 0; visit < 3; visit++) {
    connection.view.hide(ship);
    net.step(10);
    ship.get(Pilot).fuel--;
    connection.view.show(ship);
    net.step(10);
    const before = xOf(held(client, ship));
    stick.x = 1;
    net.step(2);
    stick.x = 0;
    expect(xOf(held(client, ship))).toBeGreaterThan(before);
  }
  const back = (fuel: number) => [fuel, true, 'predicted'];
  expect(log).toEqual([back(10), 'despawn', back(9), 'despawn', back(8), 'despawn', back(7)]);
});

test.each(LANES)(
  "I1: another client can simulate a node from its owner's inputs, and stop again, over %s",
  (_, link) => {
    const { net, joined, ship, stick } = flying({ link });
    const other = joined();
    const seen = held(other, ship);
    stick.x = 1;
    let before = drawnX(seen);
    const watch = (count: number) =>
      frames(net, count, () => {
        // A switch glides, as a correction does.
        expect(Math.abs(drawnX(seen) - before)).toBeLessThan(0.5);
        before = drawnX(seen);
      });
    watch(120);
    expect(drawnX(seen)).toBeLessThan(xOf(ship) - 0.4);
    seen.node!.display = 'simulated';
    watch(120);
    expect(xOf(seen)).toBeCloseTo(xOf(ship) + ((other.predictedTick - net.server.tick) * SPEED) / 30, 9);
    expect(drawnX(seen)).toBeGreaterThan(xOf(ship));
    expect(other.stats.rollbacks).toBe(0);
    stick.x = 0;
    watch(60);
    expect([xOf(seen), other.stats.rollbacks > 0]).toEqual([xOf(ship), true]);
    seen.node!.display = 'interpolated';
    stick.x = 1;
    watch(120);
    expect(drawnX(seen)).toBeLessThan(xOf(ship) - 0.4);
    expectError(() => (seen.get(Pilot).fuel = 1), 'NOT_AUTHORITY');
  },
);

test('an owner can turn prediction off and on', () => {
  const { net, ship, mine, stick } = flying({ link: { latencyMs: 100 } });
  stick.x = 1;
  mine.node!.display = 'interpolated';
  net.step(30);
  expect(xOf(mine)).toBeLessThan(xOf(ship));
  mine.node!.display = 'predicted';
  net.step();
  expect(xOf(mine)).toBeGreaterThan(xOf(ship));
});

test('a prefab chooses how it is shown, and a client simulates no more nodes than the limit', () => {
  const Racer = prefab('Racer', { extends: Ship, display: { owner: 'interpolated', others: 'simulated' } });
  const game = protocol({ name: 'race', prefabs: [Racer, Bullet], simulations: [fly, drift] });
  const { net, world, join } = start(game, { link: { latencyMs: 100 }, limits: { simulatedNodes: 2 } });
  const [owner, other] = [join(), join()];
  const racers = [1, 2, 3].map(() => world.spawn(Racer, { owner: net.connectionOf(owner) }));
  owner.input(fly, () => ({ move: { x: 1, y: 0 } }));
  net.step(90);
  expect([owner, other].map((client) => held(client, racers[0]).node!.display)).toEqual(['interpolated', 'simulated']);
  expect(racers.map((racer) => xOf(held(owner, racer)) > xOf(racer))).toEqual([false, false, false]);
  expect(racers.map((racer) => xOf(held(other, racer)) > xOf(racer))).toEqual([true, true, false]);
});

test('a display that cannot work is refused with the reason', () => {
  const secret = simulation(Ship, { plan: t.int() }, () => {}, { shareInputs: false });
  const { net, world, joined } = start(protocol({ name: 'x', prefabs: [Ship, Rock], simulations: [secret] }));
  const [ship, rock] = [world.spawn(Ship), world.spawn(Rock)];
  const client = joined();
  net.settle();
  expectError(() => (held(client, ship).node!.display = 'predicted'), 'BAD_ARGUMENT', 'does not own');
  expectError(() => (held(client, ship).node!.display = 'simulated'), 'BAD_ARGUMENT', 'shareInputs');
  expectError(() => (held(client, rock).node!.display = 'simulated'), 'BAD_ARGUMENT', 'no simulation');
  expectError(() => (ship.node!.display = 'simulated'), 'BAD_ARGUMENT', 'Each client chooses');
});
