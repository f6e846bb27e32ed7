/** A replay's controls, and what callbacks may do with them. */
import { component, prefab, protocol, Replicated, simulation, t, Transform2D } from 'replicore';
import { openReplay } from 'replicore/client';
import { TestNet } from 'replicore/testing';
import { expect, test, vi } from 'vitest';
import { Count, counting, countOf, recordCounting } from './counting.js';
import { open, tape } from './rig.js';

const bytes = recordCounting();

test('it plays at its speed, draws between ticks, and pauses at the end', async () => {
  const replay = await open(counting, bytes);
  const ended = vi.fn();
  replay.onEnd(ended);
  expect([replay.mode, replay.firstTick, replay.lastTick, replay.cutOff]).toEqual(['replay', 3, 42, false]);
  replay.update(0);
  replay.update(1000);
  expect(countOf(replay)).toBe(13);
  replay.speed = 0.5;
  replay.update(1100);
  expect(replay.world.single(Count).drawn(Transform2D).position.x).toBeCloseTo(13.5);
  replay.pause();
  replay.update(5000);
  replay.play();
  replay.update(9000);
  expect(replay.tick).toBe(14);
  replay.update(99_000);
  replay.update(100_000);
  expect([countOf(replay), replay.paused, ended.mock.calls.length, replay.errors]).toEqual([42, true, 1, []]);
  replay.play();
  expect([countOf(replay), replay.paused]).toEqual([3, false]);
});

test('steps run the calls on the way, and seeks do not', async () => {
  const replay = await open(counting, bytes);
  const chimes: number[] = [];
  replay.handle(Count.rpcs.chime, (_, { n }) => chimes.push(n));
  replay.step(20);
  replay.seek(35);
  replay.step(100);
  replay.seek(-5);
  expect([chimes, replay.tick]).toEqual([[10, 20, 40], 3]);
});

test("a predicted node is where the server had it, and never where the client's guess was", async () => {
  const Hero = prefab('Hero', { components: [Replicated, Transform2D] });
  const walk = simulation(Hero, { x: t.float() }, (hero, { x }) => void (hero.get(Transform2D).position.x += x));
  const game = protocol({ name: 'predicted', prefabs: [Hero], simulations: [walk] });
  const net = new TestNet(game, { link: { latencyMs: 100, jitterMs: 30 } });
  const client = net.join();
  const hero = net.server.world.spawn(Hero, { owner: net.connectionOf(client) });
  const xOf = ({ world }) => world.single(Transform2D).get(Transform2D).position.x;
  const truth = new Map<number, number>();
  net.server.onTick(({ tick }) => {
    // A push that the client cannot foresee.
    if (tick % 13 === 0) hero.get(Transform2D).position.x += 3;
    truth.set(tick, xOf(net.server));
  });
  client.input(walk, () => ({ x: 0.1234 }));
  net.step(20);
  const { stop } = tape(client, { keyFrameMs: 300 });
  net.step(60);
  expect(client.stats.rollbacks).toBeGreaterThan(0);
  expect(xOf(client)).toBeGreaterThan(truth.get(client.world.tick)! + 0.2);
  const replay = await open(game, stop());
  const check = () => expect(Math.abs(xOf(replay) - truth.get(replay.tick)!)).toBeLessThan(0.00501);
  for (let left = replay.lastTick - replay.firstTick; left > 0; left--) void (replay.step(), check());
  for (let tick = replay.lastTick; tick > replay.firstTick; tick--)
    void (replay.seek(tick), check(), replay.step(), check());
  expect([replay.errors, replay.status]).toEqual([[], 'connected']);
});

test('a seek past the end of a wait for a reference shows what was held back, and one back hides it', async () => {
  const Aim = component('Aim', { at: t.ref({ wait: true }), power: t.int() });
  const Gun = prefab('Gun', { components: [Replicated, Aim] });
  const Duck = prefab('Duck', { components: [Replicated.with({ container: 'pond' })] });
  const game = protocol({ name: 'waiting', prefabs: [Gun, Duck] });
  const net = new TestNet(game);
  const client = net.join();
  const { stop } = tape(client);
  const [gun, duck] = [net.server.world.spawn(Gun), net.server.world.spawn(Duck)];
  net.step(2);
  Object.assign(gun.get(Aim), { at: duck, power: 3 });
  net.step(5);
  net.connectionOf(client).view.subscribe('pond');
  net.step(5);
  const replay = await open(game, stop());
  const aims = [5, 10, 5, 1, 10].map((tick) => {
    replay.seek(tick);
    const { at, power } = replay.world.single(Aim).get(Aim);
    return [at?.id, power];
  });
  const [waiting, shown] = [
    [undefined, 0],
    [duck.id, 3],
  ];
  expect(aims).toEqual([waiting, shown, waiting, waiting, shown]);
});

test('a callback that pauses stops it at that tick', async () => {
  const replay = await open(counting, bytes);
  replay.handle(Count.rpcs.chime, () => (replay.play(), replay.pause()));
  replay.update(0);
  replay.update(3000);
  expect([replay.tick, countOf(replay), replay.paused]).toEqual([10, 10, true]);
});

test('onUpdate may seek every time, as to follow a slider', async () => {
  const replay = await open(counting, bytes);
  let slider = 30;
  replay.onUpdate(() => replay.seek(slider));
  replay.update(0);
  expect(countOf(replay)).toBe(30);
  slider = 8;
  replay.update(100);
  expect([countOf(replay), replay.errors]).toEqual([8, []]);
});

test('callbacks that answer each seek with another are stopped', async () => {
  const replay = await open(counting, bytes);
  replay.world.onChange(Count, 'n', (_, n) => replay.seek(n === 5 ? 6 : 5));
  replay.step();
  expect(replay.errors).toMatchObject([{ cause: { code: 'LIMIT_EXCEEDED' } }]);
  expect(replay.status).toBe('connected');
});

test('a seek into damage throws or is reported, and leaves it where it was', async () => {
  const copy = bytes.slice();
  const replay = await open(counting, copy);
  copy[copy.length - 25] ^= 1;
  expect(() => replay.seek(42)).toThrow(/is damaged at byte/);
  const stop = replay.onUpdate(() => replay.seek(42));
  replay.step();
  expect([countOf(replay), replay.errors]).toMatchObject([4, [{ code: 'BAD_RECORDING' }]]);
  stop();
  replay.step(100);
  expect(replay.closeReason?.code).toBe('BAD_RECORDING');
});

test('it plays by itself unless it is manual or paused', async () => {
  const replay = await openReplay(counting, new Blob([bytes]), { paused: true });
  expect([replay.paused, replay.tick]).toEqual([true, 3]);
  replay.speed = 100;
  replay.play();
  await new Promise((resolve) => replay.onEnd(() => resolve(undefined)));
  replay.close();
  replay.seek(5);
  expect([countOf(replay), replay.status]).toEqual([42, 'closed']);
});

test('wrong arguments are named', async () => {
  const replay = await open(counting, bytes.slice().buffer);
  expect(() => replay.seek(NaN)).toThrow('replay.seek needs a tick from 3 to 42');
  expect(() => replay.step(-1)).toThrow('To go back, use seek');
  expect(() => (replay.speed = 1001)).toThrow('replay.speed');
  expect(() => replay.update(NaN)).toThrow('replay.update takes the time');
  await expect(openReplay(counting, 7 as never)).rejects.toThrow("needs a recording's bytes, its file or its address");
  await expect(openReplay(counting, bytes, { pause: true } as never)).rejects.toThrow('pause');
});
