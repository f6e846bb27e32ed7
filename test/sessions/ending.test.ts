import { component, map, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { expect, test } from 'vitest';
import { definition, errorsOf, failure, game, Gate, Health, Player, Say, TICK_MS } from './game.js';
import { start } from './net.js';

/** Alice's session is the one to end; Bob's must go on. */
function twoPlayers(options?: TestNetOptions) {
  const { net, server } = start(game, options);
  const left: unknown[] = [];
  const said: string[] = [];
  server.onJoin((owner) => server.world.spawn(Player, { owner }));
  server.onLeave((_, reason) => left.push(reason));
  server.handle(Say, ({ text }) => void said.push(text));
  const [alice, bob] = [net.join(), net.join()];
  [alice, bob].forEach(errorsOf);
  net.settle();
  const expectOnlyAliceLeft = (code: string, text?: string): void => {
    net.settle();
    expect([alice.closeReason, ...left]).toEqual([failure(code, text), failure(code, text)]);
    expect([bob.closeReason, bob.world.query(Health).length]).toEqual([undefined, 1]);
  };
  return { net, server, alice, bob, left, said, expectOnlyAliceLeft };
}

test('E2: DISCONNECTION when the client closes, after what it sent before', () => {
  const { server, alice, said, expectOnlyAliceLeft } = twoPlayers({ link: { latencyMs: 60, loss: 0.2 } });
  server.onLeave(() => said.push(`left, with ${server.world.query(Health).length} players there`));
  alice.send(Say, { text: 'bye' });
  alice.close();
  expectOnlyAliceLeft('DISCONNECTION');
  expect(said).toEqual(['bye', 'left, with 2 players there']);
});

test('E2: DISCONNECTION when kicked, with the reason, and its calls that wait are dropped', () => {
  const { net, alice, said, expectOnlyAliceLeft } = twoPlayers();
  alice.send(Say, { text: 'too late' });
  net.connectionOf(alice).kick('Trop bruyant 📣');
  net.connectionOf(alice).kick('Twice');
  expectOnlyAliceLeft('DISCONNECTION', 'Trop bruyant 📣');
  expect(said).toEqual([]);
});

test('a kick from a predicate waits until the tick has been sent', () => {
  const { server, expectOnlyAliceLeft } = twoPlayers();
  server.visibility(Player, (_, connection) => (connection.id === 1 && connection.kick('Caught'), true));
  expectOnlyAliceLeft('DISCONNECTION', 'Caught');
});

test('E2: TIMEOUT on both sides after 10 s of silence, and never on a link that is only idle', () => {
  const { net, alice, left, expectOnlyAliceLeft } = twoPlayers();
  net.step(30_000 / TICK_MS);
  net.setLink(alice, { loss: 1 });
  // The server last heard her up to a ping's interval ago.
  net.step(8900 / TICK_MS);
  expect([alice.status, left]).toEqual(['connected', []]);
  net.step(1200 / TICK_MS);
  expectOnlyAliceLeft('TIMEOUT', '10000 ms');
});

test('E2: CONNECTION_FAILURE when no answer comes', () => {
  const { net } = start(game);
  const client = net.join({ link: { loss: 1 } });
  net.step(10_100 / TICK_MS);
  expect(client.closeReason).toEqual(failure('CONNECTION_FAILURE', 'No server answered'));
});

test('E2: FLOODED past the rate of calls, and not at it', () => {
  const { net, alice, said, expectOnlyAliceLeft } = twoPlayers({ limits: { callsPerSecond: 50 } });
  const talk = (callsPerTick: number): void => {
    for (let tick = 0; tick < 1000; tick++) {
      for (let i = 0; i < callsPerTick; i++) alice.send(Say, { text: 'a' });
      net.step();
    }
  };
  talk(1);
  expect([alice.status, said.length]).toEqual(['connected', 1000]);
  talk(2);
  expectOnlyAliceLeft('FLOODED', 'callsPerSecond');
});

test('E2: FLOODED past the size of a message, in either direction', () => {
  const { net, server } = start(game, { limits: { messageBytes: 100 } });
  const [loud, small] = [net.join({ limits: {} }), net.join({ limits: { inboxBytes: 1000 } })];
  net.settle();
  loud.send(Say, { text: 'a'.repeat(200) });
  server.send(Say, { text: 'a'.repeat(2000) }, net.connectionOf(small));
  net.settle();
  expect(loud.closeReason).toEqual(failure('FLOODED', 'messageBytes'));
  expect([small.closeReason, server.connections]).toEqual([failure('FLOODED', 'inboxBytes'), []]);
});

test('E2: STALLED when a client stops taking data and its queue passes the limit', () => {
  const { net, server, alice, expectOnlyAliceLeft } = twoPlayers({ limits: { queuedBytes: 10_000 } });
  const connection = net.connectionOf(alice);
  alice.handle(Say, () => {});
  const stop = server.onTick(() => server.send(Say, { text: 'a'.repeat(1000) }, server.connections.slice(0, -1)));
  net.setLink(alice, { loss: 1 });
  net.step(5);
  expect([server.connections.length, connection.stats.queuedBytes > 1000]).toEqual([2, true]);
  net.step(20);
  stop();
  net.setLink(alice, { loss: 0 });
  expectOnlyAliceLeft('STALLED', 'queuedBytes');
});

const otherHealth = component('Health', { hp: t.int({ min: 0, max: 200, default: 100 }) });
const playerWith = (health: unknown) => prefab('Player', { components: [Replicated, Transform2D, health as never] });
const yard = (x: number) =>
  map('Yard', { entities: { gate: { prefab: Gate, with: { Transform2D: { position: { x } } } } } });

test.each([
  ['field Health.hp differs', { prefabs: [playerWith(otherHealth), Gate] }],
  ['prefab Player differs', { prefabs: [playerWith(Health.with({ hp: 5 })), Gate] }],
  ['map Yard differs', { maps: [yard(2)] }],
  ['message Say is only on the server', { messages: [] }],
  ['protocol dungeon is not on the server', { name: 'dungeon' }],
  ['tickRate differs', { tickRate: 60 }],
])('E2: JIP_ERROR says that %s', (text, change) => {
  const base = { ...definition, maps: [yard(1)] };
  const { net, server } = start(protocol(base));
  const client = net.join({ protocol: protocol({ ...base, ...change }) });
  net.settle();
  expect([client.closeReason, server.connections]).toEqual([failure('JIP_ERROR', text), []]);
});

test('E2: CREATION_FAILURE when a streamed node cannot be made', () => {
  let hasModels = true;
  const materialize = (): void => {
    if (!hasModels) throw new Error('no such model');
  };
  const Statue = prefab('Statue', { components: [Replicated, component('Model', { id: t.int() }, { materialize })] });
  const { net, server } = start(protocol({ name: 'park', prefabs: [Statue] }));
  const client = net.join();
  server.world.spawn(Statue);
  hasModels = false;
  net.settle();
  expect([client.closeReason, server.connections]).toEqual([failure('CREATION_FAILURE', /Statue.*no such model/), []]);
});

test('E2: SYSTEM_FAILURE for bytes that do not parse', () => {
  const { net, server, alice } = twoPlayers();
  alice.receive(Uint8Array.of(254, 1, 2), net.nowMs);
  net.settle();
  expect([alice.closeReason, server.connections.length]).toEqual([failure('SYSTEM_FAILURE', 'does not parse'), 1]);
});

test('E2: SHUTDOWN for everyone when the server stops, and for those who come later', () => {
  const { net, server, alice, bob } = twoPlayers({ link: { latencyMs: 80, loss: 0.3 } });
  server.onTick(() => server.stop('Back at noon.'));
  net.settle();
  const { tick } = server;
  const late = net.join();
  net.settle();
  for (const client of [alice, bob, late]) expect(client.closeReason).toEqual(failure('SHUTDOWN', 'Back at noon.'));
  expect([server.tick, alice.world.query(Health).length]).toEqual([tick, 2]);
});

test('everyone has left before onDispose, even when a last call stops the server', () => {
  const { net, server } = start(game);
  const log: string[] = [];
  server.handle(Say, () => server.stop());
  server.onLeave((_, { code }) => log.push(code));
  server.onDispose(() => log.push('end'));
  const alice = net.join();
  net.settle();
  alice.send(Say, { text: 'stop' });
  alice.close();
  net.settle();
  expect(log).toEqual(['DISCONNECTION', 'end']);
});

test('each onClose runs once, whenever it is added', () => {
  const { alice } = twoPlayers();
  const log: string[] = [];
  alice.onClose(() => log.push('before'));
  alice.onStatus(() => alice.onClose(() => log.push('during')));
  alice.close();
  alice.close();
  alice.onClose(() => log.push('after'));
  expect(log).toEqual(['during', 'before', 'after']);
});
