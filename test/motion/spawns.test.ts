import { type Entity, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { Bullet, drawnX, extra, flying, held, Pilot, Shot, stepUntil, xOf } from './game.js';

const LANES = [
  ['datagrams', { latencyMs: 90, datagrams: true }],
  ['the stream', { latencyMs: 90 }],
] as const;

function shooting(link: object) {
  const rig = flying({ link });
  const log: string[] = [];
  rig.client.world.onSpawn(Bullet, () => void log.push('spawn'));
  rig.client.world.onDespawn(Bullet, () => log.push('despawn'));
  const fire = () => {
    rig.stick.presses++;
    rig.net.step();
    return rig.client.world.query(Shot).at(-1) as Entity<typeof Shot | typeof Transform2D>;
  };
  return { ...rig, log, fire };
}

test.each(LANES.flatMap(([lane, link]) => [-2, 2].map((offset) => [lane, offset, link] as const)))(
  'S21: a rollback passes over an unconfirmed spawn (%s, from %i ticks after it)',
  (_, offset, link) => {
    const { net, client, world, ship, rollbacks, log, fire } = shooting(link);
    const born = client.predictedTick + 1;
    net.server.onTick(({ tick }) => void (tick === born + offset && ship.get(Pilot).fuel--));
    const bullet = fire();
    expect([bullet.node!.origin, bullet.node!.isOwner, bullet.node!.display]).toEqual(['local', true, 'predicted']);
    for (let age = 0; age < 15; age++, net.step()) {
      expect(client.world.query(Shot)).toEqual([bullet]);
      expect([client.predictedTick, xOf(bullet)]).toEqual([born + age, 2 * age]);
    }
    expect(bullet.id).toBe(world.single(Shot).id);
    expect([bullet.node!.origin, bullet.get(Shot).by]).toEqual(['runtime', held(client, ship)]);
    expect(rollbacks).toMatchObject([{ tick: born + offset, field: 'Pilot.fuel' }]);
    expect(log).toEqual(['spawn']);
  },
);

test.each(LANES)('a spawn that the server refuses vanishes, over %s', (_, link) => {
  const { net, client, ship, mine, log, fire } = shooting(link);
  ship.get(Pilot).jammed = true;
  const bullet = fire();
  expect(mine.read(Pilot)).toMatchObject({ shots: 1, lastShot: bullet, log: [1] });
  net.step(10);
  expect([bullet.alive, client.world.query(Shot), log]).toEqual([false, [], ['spawn', 'despawn']]);
  expect(mine.read(Pilot)).toMatchObject({ shots: 0, lastShot: null, log: [] });
});

test('a spawn that only the server did not make vanishes with the frame of its tick', () => {
  const { net, client, log, rollbacks } = shooting({ latencyMs: 90 });
  const born = client.predictedTick + 1;
  extra.run = (_, { tick, isServer, world }) => void (tick === born && !isServer && world.spawn(Bullet));
  stepUntil(net, () => log.length === 2);
  expect(client.world.tick).toBe(born);
  expect(rollbacks).toMatchObject([{ tick: born, field: undefined }]);
});

test('a burst binds each bullet to its own, and a reference to one stays with it', () => {
  const { net, world, mine, stick, log, rollbacks, fire } = shooting({ latencyMs: 90 });
  stick.y = 1;
  const bullets = [fire(), fire(), fire()];
  for (let tick = 0; tick < 10; tick++, net.step()) expect(mine.get(Pilot).lastShot).toBe(bullets[2]);
  expect(bullets.map(({ id }) => id)).toEqual(world.query(Shot).map(({ id }) => id));
  expect([log, rollbacks]).toEqual([['spawn', 'spawn', 'spawn'], []]);
});

test('a bullet is drawn without a jump when it is bound', () => {
  const { net, fire } = shooting({ latencyMs: 90 });
  const bullet = fire();
  net.step();
  for (let tick = 0, before = drawnX(bullet); tick < 12; tick++, before = drawnX(bullet)) {
    net.step();
    expect(drawnX(bullet) - before).toBeCloseTo(2, 1);
  }
  expect(bullet.id).toBeGreaterThan(0);
});

test('a predicted despawn hides a node at once, is signalled when confirmed, and is undone when wrong', () => {
  const { net, client, world, log, fire } = shooting({ latencyMs: 90 });
  const bullet = fire();
  net.step(20);
  expect([bullet.alive, client.world.query(Shot), log]).toEqual([false, [], ['spawn']]);
  world.single(Shot).get(Shot).ticksLeft = 30;
  net.step(5);
  expect([bullet.alive, client.world.query(Shot)]).toEqual([true, [bullet]]);
  net.step(40);
  expect([bullet.alive, log]).toEqual([false, ['spawn', 'despawn']]);
});

test('others get a predicted spawn as any other', () => {
  const { net, joined, fire } = shooting({ latencyMs: 40 });
  const other = joined();
  const bullet = fire();
  net.step(10);
  expect(held(other, bullet).node!.display).toBe('interpolated');
});
