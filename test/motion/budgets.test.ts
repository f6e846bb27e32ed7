import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { flying, held, Rock, STEADY_LANES, xOf } from './game.js';

test.each(STEADY_LANES)('what a client predicts or simulates is not slowed by a budget, over %s', (_, link) => {
  const { net, world, joined, client, connection, ship, stick, rollbacks } = flying({ link });
  const rocks = Array.from({ length: 100 }, () => world.spawn(Rock));
  net.server.onTick(({ tick }) => rocks.forEach((rock) => (rock.get(Transform2D).position.x = tick)));
  const other = joined();
  const seen = held(other, ship);
  seen.node!.display = 'simulated';
  connection.bytesPerSecond = net.connectionOf(other).bytesPerSecond = 1;
  stick.x = 1;
  net.step(60);
  const corrections = other.stats.rollbacks;
  const lags = Array.from({ length: 90 }, () => {
    net.step();
    expect(Math.abs(xOf(seen) - xOf(held(client, ship)))).toBeLessThan(0.4);
    return client.world.tick - xOf(held(client, rocks[50]));
  });
  expect([rollbacks, other.stats.rollbacks]).toEqual([[], corrections]);
  expect(Math.max(...lags)).toBeGreaterThan(20);
});
