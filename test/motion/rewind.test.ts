import { component, type Entity, message, prefab, protocol, Replicated, simulation, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { drawnX, frames, held, xOf } from './game.js';

const Health = component('Health', { hp: t.float({ default: 100 }) });
const Runner = prefab('Runner', { components: [Replicated, Transform2D, Health], rewind: true });
const Post = prefab('Post', { components: [Replicated, Transform2D] });
const Gun = prefab('Gun', { components: [Replicated, Transform2D] });
const Shoot = message('Shoot', { x: t.float() }, { to: 'server' });
let onShot: (x: number) => void;
const aim = simulation(
  Gun,
  { x: t.float(), fire: t.button() },
  (_, { x, fire }, { isServer }) => void (fire && isServer && onShot(x)),
);
const game = protocol({ name: 'range', prefabs: [Runner, Post, Gun], messages: [Shoot], simulations: [aim] });
const RADIUS = 0.1;

function range(link: object) {
  const rig = start(game, { link });
  const { net, world } = rig;
  const [runner, post] = [world.spawn(Runner), world.spawn(Post)];
  const client = rig.joined();
  const connection = net.connectionOf(client);
  const gun = world.spawn(Gun, { owner: connection });
  net.server.onTick(({ dt }) =>
    [runner, post, gun].forEach((one: Entity<typeof Transform2D>) => (one.get(Transform2D).position.x += 8 * dt)),
  );
  net.server.handle(Shoot, ({ x }) => onShot(x));
  frames(net, 180, () => drawnX(held(client, runner)));
  return { ...rig, runner, post, gun, client, connection, seen: held(client, runner) };
}

const CASES = [50, 150, 300].flatMap((roundTripMs) =>
  ['an input', 'a message'].flatMap((way) => [true, false].map((datagrams) => [way, roundTripMs, datagrams] as const)),
);

test.each(CASES)(
  'a shot by %s at the drawn position hits at %i ms, and misses without rewinding (datagrams %s)',
  (way, roundTripMs, datagrams) => {
    const { net, client, connection, runner, seen } = range({ latencyMs: roundTripMs / 2, jitterMs: 10, datagrams });
    const shots: { rewound: boolean; plain: boolean }[] = [];
    onShot = (x) => {
      const hits = () => Math.abs(xOf(runner) - x) < RADIUS;
      shots.push({ rewound: net.server.rewind(connection, hits), plain: hits() });
    };
    let presses = 0;
    client.input(aim, () => ({ x: drawnX(seen), fire: presses > 0 && presses-- > 0 }));
    frames(net, 330, (frame) => {
      if (frame % 15 !== 0 || frame >= 300) return;
      if (way === 'an input') presses++;
      else client.send(Shoot, { x: drawnX(seen) });
    });
    expect(shots).toEqual(Array(20).fill({ rewound: true, plain: false }));
  },
);

test('a rewind moves only what the client interpolates, keeps what is assigned, and puts the rest back even if it throws', () => {
  const { net, client, connection, runner, post, gun, seen } = range({ latencyMs: 100 });
  runner.get(Health).hp = 50;
  const now = [runner, post, gun].map(xOf);
  const fail = () =>
    net.server.rewind(connection, () => {
      expect([runner, post, gun].map((one, i) => xOf(one) < now[i])).toEqual([true, false, false]);
      runner.get(Health).hp -= 10;
      runner.get(Transform2D).position.y = 7;
      throw new Error('the hit test failed');
    });
  expect(fail).toThrow('the hit test failed');
  expect([runner.read(Transform2D).position, runner.get(Health).hp]).toEqual([{ x: now[0], y: 7 }, 40]);
  net.step(10);
  expect([seen.get(Transform2D).position.y, client.stats.droppedCalls]).toEqual([7, 0]);
});

test('a rewind goes back a second at most, and does not smear a teleport', () => {
  const { net, connection, runner } = range({ latencyMs: 900 });
  expect(xOf(runner) - net.server.rewind(connection, () => xOf(runner))).toBeCloseTo(8);
  const near = range({ latencyMs: 110 });
  near.runner.teleport({ position: { x: -1000, y: 0 } });
  for (let tick = 0; tick < 15; tick++, near.net.step()) {
    const x = near.net.server.rewind(near.connection, () => xOf(near.runner));
    expect(x > 0 || x < -990).toBe(true);
  }
});

test("a simulation rewinds for its node's owner", () => {
  const errors: number[] = [];
  const look = simulation(Gun, { x: t.float() }, (_, { x }, { world, rewind, isServer }) => {
    const seen = rewind(() => xOf(world.single(Health, Transform2D)));
    if (isServer && x > 0) errors.push(Math.abs(seen - x));
  });
  const { net, world, join } = start(protocol({ name: 'x', prefabs: [Runner, Gun], simulations: [look] }), {
    link: { latencyMs: 80 },
  });
  const [runner, client] = [world.spawn(Runner), join()];
  world.spawn(Gun, { owner: net.connectionOf(client) });
  net.server.onTick(() => runner.get(Transform2D).position.x++);
  frames(net, 120, () => held(client, runner)?.drawn(Transform2D));
  client.input(look, () => ({ x: drawnX(held(client, runner)) }));
  frames(net, 60);
  expect(errors.length).toBeGreaterThan(20);
  expect(Math.max(...errors)).toBeLessThan(0.02);
});

test('a game with nothing to rewind is told what to add', () => {
  const { net, joined } = start(protocol({ name: 'still', prefabs: [Post] }));
  expectError(() => net.server.rewind(net.connectionOf(joined()), () => {}), 'BAD_ARGUMENT', 'rewind: true');
});

test.each([true, false])(
  'a shot at the drawn position hits a runner that a budget slows (datagrams %s)',
  (datagrams) => {
    const { net, client, connection, runner, seen } = range({ latencyMs: 75, jitterMs: 10, datagrams });
    connection.bytesPerSecond = 1;
    const errors: number[] = [];
    let mostBehind = 0;
    onShot = (x) => errors.push(Math.abs(net.server.rewind(connection, () => xOf(runner)) - x));
    frames(net, 450, (frame) => {
      const x = drawnX(seen);
      mostBehind = Math.max(mostBehind, xOf(runner) - xOf(seen));
      if (frame % 15 === 0 && frame >= 120 && frame < 420) client.send(Shoot, { x });
    });
    expect([errors.length, mostBehind > 5]).toEqual([20, true]);
    expect(Math.max(...errors)).toBeLessThan(RADIUS);
  },
);
