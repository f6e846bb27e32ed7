import { Client, component, prefab, protocol, Replicated, Server, simulation, t } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { flying, fly, game, held, Pilot, Ship, SPEED, TICK_MS, xOf } from './game.js';

const ROUGH = { latencyMs: 120, jitterMs: 100, loss: 0.3 };

test.each([1, 2, 3].flatMap((seed) => [true, false].map((datagrams) => [seed, datagrams] as const)))(
  'a press is never lost or doubled on a rough link (seed %i, datagrams %s)',
  (seed, datagrams) => {
    const { net, client, connection, ship, mine, stick } = flying({ seed, link: { ...ROUGH, datagrams } });
    for (let tick = 0; tick < 600; tick++) {
      if (tick % 7 === 0) stick.presses++;
      if (tick % 100 === 50) net.setLink(client, { loss: 1 });
      if (tick % 100 === 70) net.setLink(client, { loss: ROUGH.loss });
      net.step();
    }
    net.step(300);
    expect(connection.stats.lateInputs).toBeGreaterThan(20);
    expect(ship.get(Pilot).shots).toBe(86);
    expect(mine.read(Pilot).log).toEqual(ship.read(Pilot).log);
  },
);

test('a missing input repeats the last one for 250 ms, without its button', () => {
  const { net, client, connection, ship, stick } = flying();
  [stick.x, stick.presses] = [1, Infinity];
  net.step(10);
  const [x, shots, { missingInputs, bufferedInputs }] = [xOf(ship), ship.get(Pilot).shots, connection.stats];
  net.setLink(client, { loss: 1 });
  net.step(60);
  expect(bufferedInputs).toBe(0);
  // One input was on its way.
  expect(xOf(ship) - x).toBeCloseTo((SPEED * (1 + 8)) / 30, 9);
  expect(ship.get(Pilot).shots - shots).toBe(1);
  expect(connection.stats.missingInputs - missingInputs).toBe(59);
});

/** A server and a client joined by hand, so that a test decides what the client's clock says and what arrives. */
function wired(own = game, clients = game) {
  const server = new Server(own);
  const sent: Uint8Array[] = [];
  const endpoint = server.accept({ send: (bytes) => client.receive(bytes, server.world.nowMs), close() {} });
  const client: Client = new Client(clients, { send: (bytes) => sent.push(bytes), close() {} });
  const tick = (copies = 1, speed = 1): void => {
    for (const bytes of sent.splice(0)) for (let i = 0; i < copies; i++) endpoint.receive(bytes, server.world.nowMs);
    server.step(server.world.nowMs + TICK_MS);
    client.update(speed * server.world.nowMs);
  };
  tick();
  return { server, client, tick, sent, endpoint, connection: server.connections[0] };
}

test.each([
  ['each packet three times', 3, 1],
  ['with a clock that runs three times as fast', 1, 3],
])('a client cannot move faster by sending %s', (_, copies, speed) => {
  const { server, client, tick, connection } = wired();
  const ship = server.world.spawn(Ship, { owner: connection });
  client.input(fly, () => ({ move: { x: 1, y: 0 } }));
  for (let i = 0; i < 90; i++) tick(copies, speed);
  expect(xOf(ship)).toBeGreaterThan(2.8 * SPEED);
  expect(xOf(ship)).toBeLessThanOrEqual(3 * SPEED + 1e-9);
  if (copies > 1) expect(connection.stats.repeatedInputs).toBeGreaterThan(170);
});

test('a flood of inputs ends in FLOODED', () => {
  const { client, tick } = wired();
  tick(5000);
  expect(client.closeReason?.code).toBe('FLOODED');
});

test('an input that comes long before its tick is dropped and counted', () => {
  const ahead = wired();
  ahead.client.input(fly, () => ({ move: { x: 1, y: 0 }, fire: true }));
  for (let i = 0; i < 200; i++) ahead.tick();
  const { server, tick, endpoint, connection } = wired();
  const ship = server.world.spawn(Ship, { owner: connection });
  endpoint.receive(ahead.sent.at(-1)!, 0);
  for (let i = 0; i < 250; i++) tick();
  expect(connection.stats.earlyInputs).toBe(1);
  expect([xOf(ship), ship.get(Pilot).shots]).toEqual([0, 0]);
});

test('a sample that is out of range, or a sampler that throws, is reported and counted, and counts as no input', () => {
  const { net, client, ship, stick, errors } = flying();
  stick.x = 50;
  net.step();
  stick.x = 0;
  const stop = client.input(fly, () => {
    throw new Error('no keyboard');
  });
  net.step();
  stop();
  net.step(5);
  expect(errors.splice(0).map(({ message }) => message)).toEqual([
    expect.stringContaining('input.move.x must be from -1 to 1'),
    expect.stringContaining('no keyboard'),
  ]);
  expect([client.stats.droppedInputs, xOf(ship)]).toEqual([2, 0]);
  expectError(
    () =>
      client.input(
        simulation(Ship, {}, () => {}),
        () => ({}),
      ),
    'BAD_ARGUMENT',
    'Add it to its simulations',
  );
});

test('an input that arrives out of range never reaches the simulation', () => {
  const seen = new Set<number>();
  const push = simulation(Ship, { force: t.int({ min: 0, max: 200 }) }, (_, { force }) => seen.add(force));
  const own = protocol({ name: 'push', prefabs: [Ship], simulations: [push] });
  const packetWith = (force: number) => {
    const { client, tick, sent } = wired(own, own);
    client.input(push, () => ({ force }));
    tick();
    return sent.at(-1)!;
  };
  // The bits in which these differ are those of 255.
  const [a, b] = [packetWith(127), packetWith(128)];
  const { server, tick, sent, endpoint, connection } = wired(own, own);
  server.world.spawn(Ship, { owner: connection });
  tick();
  sent.length = 0;
  endpoint.receive(
    a.map((byte, i) => byte | b[i]),
    0,
  );
  tick();
  expect([connection.stats.droppedInputs, [...seen]]).toEqual([1, [0]]);
});

test('a button inside a struct is a button, and a reference must be to something held', () => {
  const Count = component('Count', { jumps: t.int(), target: t.ref() });
  const Frog = prefab('Frog', { components: [Replicated, Count] });
  const hop = simulation(Count, { keys: t.struct({ jump: t.button() }), at: t.ref() }, (frog, { keys, at }) => {
    frog.get(Count).jumps += Number(keys.jump);
    frog.get(Count).target = at;
  });
  const { net, world, join } = start(protocol({ name: 'pond', prefabs: [Frog], simulations: [hop] }), {
    link: { latencyMs: 100 },
  });
  const client = join();
  const connection = net.connectionOf(client);
  const [frog, fly] = [world.spawn(Frog, { owner: connection }), world.spawn(Frog)];
  net.step(60);
  let samples = 0;
  client.input(hop, () => ({ keys: { jump: ++samples <= 20 }, at: held(client, fly) ?? null }));
  net.step(20);
  net.setLink(client, { loss: 1 });
  net.step(10);
  net.setLink(client, { loss: 0 });
  net.step(60);
  expect(frog.read(Count)).toEqual({ jumps: 20, target: fly });
  connection.view.hide(fly);
  net.step(2);
  expect(frog.get(Count).target).toBeNull();
  expect(connection.stats.droppedInputs).toBe(1);
});

test('the clock follows a link that gets slower, and then faster', () => {
  const { net, client, connection } = flying({ link: { latencyMs: 20 } });
  const lead = () => client.predictedTick - net.server.tick;
  expect(lead()).toBeLessThanOrEqual(2);
  net.setLink(client, { latencyMs: 200 });
  net.step(30);
  const { missingInputs } = connection.stats;
  net.step(60);
  expect([lead(), connection.stats.missingInputs]).toEqual([7, missingInputs]);
  net.setLink(client, { latencyMs: 20 });
  net.step(120);
  expect(lead()).toBeLessThanOrEqual(2);
});

test('a game loop that was paused for minutes samples and runs none of them', () => {
  const { server, client, tick, sent, endpoint, connection } = wired();
  const ship = server.world.spawn(Ship, { owner: connection });
  let samples = 0;
  client.input(fly, () => ({ move: { x: Number(++samples > 0), y: 0 } }));
  for (let i = 0; i < 30; i++) tick();
  for (let i = 0; i < 3 * 60 * 30; i++) {
    for (const bytes of sent.splice(0)) endpoint.receive(bytes, server.world.nowMs);
    server.step(server.world.nowMs + TICK_MS);
  }
  const [before, x] = [samples, xOf(ship)];
  for (let i = 0; i < 10; i++) tick();
  expect(client.status).toBe('connected');
  expect(samples - before).toBeLessThanOrEqual(12);
  expect(xOf(ship) - x).toBeGreaterThan(0);
  expect(xOf(held(client, ship)) - xOf(ship)).toBeLessThan(1);
});
