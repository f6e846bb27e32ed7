import { component, prefab, protocol, Replicated, simulation, t, Transform2D, Transform3D } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { drawnX, extra, flying, frames, held, LANES, Pilot, Rock, Ship, STEADY_LANES, stepUntil, xOf } from './game.js';

const RUNS = LANES.flatMap(([lane, link]) => (['30', '60'] as const).map((rate) => [lane, rate, link] as const));

test.each(RUNS)(
  'I2: ten minutes over %s at %s frames a second need corrections only for late inputs',
  (_, rate, link) => {
    const { net, client, connection, ship, mine, stick, rollbacks } = flying({ seed: 7, link });
    const missed = new Set<number>();
    let [missing, buffered] = [connection.stats.missingInputs, 0];
    net.server.onTick(({ tick }) => {
      if (connection.stats.missingInputs > missing) missed.add(tick);
      missing = connection.stats.missingInputs;
      buffered += connection.stats.bufferedInputs;
    });
    const ticks = 18_000;
    for (let frame = 0; frame < (ticks * Number(rate)) / 30; frame++) {
      [stick.x, stick.y] = [Math.sin(frame / 20), Math.cos(frame / 7)];
      net.advance(1000 / Number(rate));
    }
    // A rollback is noticed at the newest frame, which may be a few ticks past the late input.
    const unexplained = rollbacks.filter(({ tick }) => ![0, 1, 2, 3, 4, 5, 6].some((back) => missed.has(tick - back)));
    console.log(`${missed.size} late, ${rollbacks.length} rollbacks, ${(buffered / ticks).toFixed(2)} ticks buffered`);
    expect(unexplained).toEqual([]);
    expect(missed.size / ticks).toBeLessThan(0.005);
    expect(buffered / ticks).toBeLessThanOrEqual(3);
    stick.x = stick.y = 0;
    net.step(30);
    expect(mine.read(Transform2D).position).toEqual(ship.read(Transform2D).position);
    expect(client.stats.droppedInputs).toBe(0);
  },
);

test.each(LANES)('an input shows in the next drawn frame over %s, wherever in a tick it comes', (_, link) => {
  const { net, mine, stick } = flying({ link });
  for (let round = 0; round < 60; round++) {
    stick.x = 0;
    for (let frame = 0; frame < 120 + (round % 7); frame++) net.advance(1000 / 144);
    const before = drawnX(mine);
    stick.x = 1;
    net.advance(1000 / 144);
    expect(drawnX(mine), `round ${round}`).toBeGreaterThan(before);
  }
});

test.each([24, 60, 144])('a predicted node is drawn at an even pace at %i frames a second', (rate) => {
  const { net, mine, stick } = flying({ link: { latencyMs: 75 } });
  stick.x = 1;
  for (let frame = 0; frame < 3 * rate; frame++) net.advance(1000 / rate);
  for (let frame = 0, before = drawnX(mine); frame < rate; frame++, before = drawnX(mine)) {
    net.advance(1000 / rate);
    expect(Math.abs(((drawnX(mine) - before) * rate) / 5 - 1)).toBeLessThanOrEqual(0.1001);
  }
});

test.each(STEADY_LANES)(
  'I2: a shove by the server is rolled back to once, and the inputs since are replayed, over %s',
  (_, link) => {
    const { net, client, ship, mine, stick, rollbacks } = flying({ link });
    stick.x = 1;
    net.step(10);
    ship.get(Transform2D).position.y = 1.2345678;
    const tick = net.server.tick + 1;
    stepUntil(net, () => rollbacks.length > 0);
    expect(rollbacks).toEqual([
      { tick, replayedTicks: client.predictedTick - 1 - tick, field: 'Transform2D.position' },
    ]);
    expect(mine.get(Transform2D).position.y).toBe(1.2345678);
    const [ahead, aheadTick] = [xOf(mine), client.predictedTick];
    expect(mine.confirmed(Transform2D).position.x).toBeLessThan(xOf(ship));
    net.step(aheadTick - net.server.tick);
    expect(xOf(ship)).toBe(ahead);
    net.step(30);
    expect(client.stats.rollbacks).toBe(1);
  },
);

test('an effect can tell a replay from a first run, and a call is made once', () => {
  const { net, client, ship, mine, rollbacks } = flying({ link: { latencyMs: 100 } });
  const runs: [number, boolean][] = [];
  let bangs = 0;
  client.handle(Pilot.rpcs.bang, () => bangs++);
  extra.run = (entity, { tick, isReplay, isServer, world }) => {
    if (isServer) return;
    expect(world.tick).toBe(tick);
    runs.push([tick, isReplay]);
    entity.call(Pilot.rpcs.bang, {});
  };
  net.step(10);
  ship.get(Pilot).fuel = 3;
  net.step(20);
  const first = runs.filter(([, isReplay]) => !isReplay).map(([tick]) => tick);
  expect(first).toEqual(first.map((_, i) => first[0] + i));
  expect(runs.length - first.length).toBe(rollbacks[0].replayedTicks);
  expect(bangs).toBe(first.length);
  expect(mine.get(Pilot).fuel).toBe(3);
  expect(client.world.tick).toBeLessThan(net.server.tick);
});

test('N10: a simulation may write only what this client predicts', () => {
  const { net, client, world, mine, errors } = flying();
  const rock = world.spawn(Rock);
  net.step(2);
  expectError(() => (held(client, rock).get(Transform2D).position.x = 1), 'NOT_AUTHORITY');
  mine.get(Pilot).fuel = 99;
  net.step(4);
  expect(mine.get(Pilot).fuel).toBe(10);
  extra.run = (_, context) => void (context.world.byId(rock.id)!.get(Transform2D)!.position.x = 1);
  net.step();
  extra.run = undefined;
  expect(errors.splice(0).map(({ message }) => message)).toEqual([expect.stringContaining('only if isServer')]);
});

test('prediction stops a second past the newest frame, and goes on when frames do', () => {
  const { net, client, ship, mine, stick } = flying({ link: { latencyMs: 50 } });
  stick.x = 1;
  net.setLink(client, { loss: 1 });
  net.step(120);
  expect(client.predictedTick - client.world.tick).toBe(30);
  net.setLink(client, { loss: 0 });
  net.step(60);
  stick.x = 0;
  net.step(30);
  expect(xOf(mine)).toBe(xOf(ship));
});

test('a node that changes hands is predicted by its new owner alone', () => {
  const { net, joined, ship, mine, stick } = flying({ link: { latencyMs: 50 } });
  const other = joined();
  stick.x = 1;
  net.step(10);
  ship.node!.give(net.connectionOf(other));
  net.step(20);
  expect([mine.node!.display, held(other, ship).node!.display]).toEqual(['interpolated', 'predicted']);
  expect(xOf(held(other, ship))).toBe(xOf(ship));
  expect(drawnX(mine)).toBeCloseTo(xOf(ship), 2);
  expectError(() => (mine.get(Pilot).fuel = 1), 'NOT_AUTHORITY');
});

test('a variant, a child, a quaternion and a nested number are all predicted without corrections', () => {
  const Engine = component('Engine', {
    heat: t.struct({ value: t.float({ step: 0.1 }) }),
    secret: t.float({ step: 0.1, condition: 'noOwner' }),
  });
  const Tank = prefab('Tank', {
    components: [Replicated, Transform3D, Engine],
    children: { turret: { components: [Transform3D] } },
  });
  const Heavy = prefab('Heavy', { extends: Tank });
  const drive = simulation(Tank, { turn: t.float() }, (tank, { turn }, { tick }) => {
    const half = turn * tick;
    tank.child('turret')!.get(Transform3D)!.rotation = { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) };
    tank.get(Engine).heat.value += turn;
  });
  const { net, world, join } = start(protocol({ name: 'tanks', prefabs: [Heavy], simulations: [drive] }), {
    link: { latencyMs: 60 },
  });
  const client = join();
  const tank = world.spawn(Heavy, { owner: net.connectionOf(client), with: { Engine: { secret: 7.123 } } });
  net.step(60);
  client.input(drive, () => ({ turn: 0.0137 }));
  frames(net, 300);
  expect(tank.get(Engine).heat.value).toBeGreaterThan(1);
  expect(client.stats.rollbacks).toBe(0);
  expect(held(client, tank).get(Engine).secret).toBe(0);
  const { x, y, z, w } = held(client, tank).child('turret')!.drawn(Transform3D)!.rotation;
  expect(Math.hypot(x, y, z, w)).toBeCloseTo(1, 9);
});

test('a wrong simulation or display fails where it is defined', () => {
  const run = () => {};
  const Loose = prefab('Loose', { components: [Transform2D] });
  expectError(() => simulation(Loose, {}, run), 'BAD_DEFINITION', 'Loose', 'Replicated');
  expectError(() => simulation(Ship, { aim: 3 as never }, run), 'BAD_DEFINITION', 'input.aim');
  expectError(
    () => protocol({ name: 'x', prefabs: [Rock], simulations: [simulation(Ship, {}, run)] }),
    'BAD_DEFINITION',
    'Add Ship',
  );
  const Shown = prefab('Shown', { extends: Rock, display: { others: 'simulated' } });
  expectError(() => protocol({ name: 'x', prefabs: [Shown] }), 'BAD_DEFINITION', 'no simulation for Shown');
  expectError(
    () => prefab('Odd', { extends: Rock, display: { others: 'predicted' as never } }),
    'BAD_DEFINITION',
    'display.others',
  );
  expectError(() => prefab('Odd', { extends: Rock, ownerWrites: [Pilot] }), 'BAD_DEFINITION', 'Pilot');
});

test('a client with another input is refused by name', () => {
  const withInput = (max: number) =>
    protocol({ name: 'x', prefabs: [Rock], simulations: [simulation(Rock, { push: t.int({ max }) }, () => {})] });
  const { net } = start(withInput(1));
  const client = net.join({ protocol: withInput(2) });
  net.settle();
  expect(client.closeReason).toMatchObject({ code: 'JIP_ERROR', message: expect.stringContaining('of Rock') });
});
