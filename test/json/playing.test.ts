/** What a JSON peer can do, and the answers to what it cannot. */
import { Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { HeldInput } from '../../src/json/held-input.js';
import { NO_WORLD } from '../../src/schema/values/type.js';
import { until } from '../hosts/loopback.js';
import { Cart, Look, ODD, Pocket, ran, Say, start, walk } from './game.js';

const input = (values: object) => ({ type: 'input', simulation: 'Hero', input: values });

describe('inputs', () => {
  test('sending more moves no faster, and a peer that falls silent stops', async () => {
    const { server, join } = await start();
    const { peer, hero, id } = await join();
    const firstTick = server.tick;
    peer.onTick = () => Array.from({ length: 20 }, () => peer.send(input({ go: 1 })));
    await until(() => hero.get(Pocket).steps >= 15);
    peer.onTick = () => {};
    expect(hero.get(Pocket).steps).toBeLessThanOrEqual(server.tick - firstTick);
    await until(() =>
      peer
        .all('tick')
        .slice(-5)
        .every(({ changes }) => !changes),
    );
    expect(peer.model.entities.get(id)!.components.Pocket.steps).toBeGreaterThanOrEqual(15);
  });

  test('no press is lost, though several come in one tick with releases between', async () => {
    const { peer, hero } = await (await start()).join();
    for (let i = 0; i < 20; i++) peer.send(input({ fire: i % 2 === 0 }));
    await until(() => hero.get(Pocket).shots.length >= 10);
    await peer.ticks(5);
    expect(hero.get(Pocket).shots).toHaveLength(10);
  });

  test('a press keeps its aim, an input runs out, and presses have a limit', () => {
    const type = walk.input;
    const held = new HeldInput(walk as never, 250);
    const set = (values: object, nowMs = 0) => held.set(type.accept(values, NO_WORLD, type.initial), nowMs);
    const sample = (nowMs: number) => type.copy(held.sample(nowMs), NO_WORLD);
    set({ fire: true, slot: 3 });
    set({ go: 1, slot: 4 });
    expect([sample(1), sample(250), sample(251)]).toMatchObject([
      { fire: true, slot: 3 },
      { fire: false, slot: 4, go: 1 },
      { slot: 0, go: 0 },
    ]);
    set({ go: 1 }, 1000);
    expect([sample(2000).go, sample(3000).go]).toEqual([1, 0]);
    for (let i = 0; i < 256; i++) set({ fire: true });
    expect(() => set({ fire: true })).toThrow(/256 wait/);
  });

  test('a reference to what is gone reads null, and stops nobody', async () => {
    const { peer, hero } = await (await start()).join();
    expect(await peer.answer(input({ go: 1, at: 999 }))).toBeUndefined();
    await until(() => hero.get(Pocket).steps > 0);
  });
});

describe('calls', () => {
  test('each request gets one result, whether a value or an error', async () => {
    const { join } = await start();
    const [{ peer, id }, other] = [await join(), await join()];
    await until(() => peer.model.entities.has(other.id));
    const tries = [{}, { args: { n: 101 } }, { id: other.id }, { id: 999 }, { rpc: 'Pocket.nope' }];
    for (const [request, change] of tries.entries())
      peer.send({ type: 'call', id, rpc: 'Pocket.double', args: { n: 21 }, request, ...change });
    await until(() => peer.listed('results').length >= tries.length);
    await peer.ticks(3);
    const results = peer.listed('results').sort((a, b) => a.request - b.request);
    expect(results.map(({ value, error }) => value ?? error.code)).toEqual([
      42,
      'OUT_OF_RANGE',
      'CALL_DROPPED',
      'NOT_FOUND',
      'BAD_ARGUMENT',
    ]);
    expect(peer.all('error')).toEqual([]);
  });

  test('assets, custom values, bytes, maps and the largest integer go there and back', async () => {
    const { peer } = await (await start()).join();
    expect(await peer.answer({ type: 'send', message: 'Odd', args: ODD })).toBeUndefined();
    await until(() => peer.model.calls.length > 0);
    const squares = [
      { bytes: 'BQ==', refs: [], value: { file: 5 } },
      { bytes: 'Ag==', refs: [], value: { file: 2 } },
      null,
    ];
    expect(peer.model.calls).toEqual([{ message: 'Odd', args: { ...ODD, squares } }]);
    expect(peer.welcome.definitions.prototypes).toEqual({
      Diesel: { component: 'Engine', values: { fuel: 0, tank: 300 } },
    });
  });

  test('half a surrogate pair, which some parsers refuse, is replaced', async () => {
    const { peer } = await (await start()).join();
    peer.send({ type: 'send', message: 'Odd', args: { ...ODD, extra: ['a\ud83d', '\\ud83d', '🙂'] } });
    await until(() => peer.model.calls.length > 0);
    expect(peer.model.calls[0].args.extra).toEqual(['a\ufffd', '\\ud83d', '🙂']);
  });

  test('what cannot be done is answered, and the session goes on', async () => {
    const { join, left } = await start();
    const [{ peer, id, hero }, other] = [await join(), await join()];
    await until(() => peer.model.entities.has(other.id));
    const odd = (args: object) => ({ type: 'send', message: 'Odd', args: { ...ODD, ...args } });
    const write = (components: object, at = id) => ({ type: 'write', id: at, components });
    for (const [message, code, text] of [
      [{ type: 'call', id, rpc: 'Pocket.shout' }, 'BAD_ARGUMENT', 'only the server sends it'],
      [{ type: 'call', id, rpc: 'Pocket.wave', args: { to: 999 } }, 'BAD_REFERENCE', 'Pocket.wave.to refers to 999'],
      [{ type: 'call', id: other.id, rpc: 'Pocket.wave', args: { to: id } }, 'CALL_DROPPED', 'does not own'],
      [{ type: 'send', message: 'constructor' }, 'BAD_ARGUMENT', 'no message "constructor"'],
      [odd({ blob: 'AQI' }), 'BAD_VALUE', 'Odd.blob must be bytes in base64'],
      [odd({ scores: { 1: [] } }), 'BAD_VALUE', 'pairs'],
      [odd({ engines: ['Hero:Look'] }), 'BAD_REFERENCE', 'Odd.engines[0] must be a prototype of Engine'],
      [odd({ big: 2 ** 53 }), 'OUT_OF_RANGE', 'Odd.big'],
      [input({ go: 2 }), 'OUT_OF_RANGE', 'input.go'],
      [{ ...input({}), simulation: 'Cart' }, 'BAD_ARGUMENT', 'no simulation "Cart"'],
      [write({ Look: { aim: 1 } }, other.id), 'NOT_AUTHORITY', 'Look.aim'],
      [write({ Look: { aim: 1 }, Pocket: { steps: 9 } }), 'NOT_AUTHORITY', 'Pocket.steps'],
      [write({ Look: { hat: 'cap', aim: 10 } }), 'OUT_OF_RANGE', 'Look.aim'],
      [write({ Engine: {} }), 'NOT_FOUND', 'has no Engine'],
    ] as const)
      expect(await peer.answer(message)).toEqual({ type: 'error', code, message: expect.stringContaining(text) });
    await peer.ticks(5);
    expect([left, hero.read(Look), other.hero.read(Look).aim]).toEqual([[], { aim: 0, hat: '' }, 0]);
  });

  test('a rewind goes back to the tick that the peer says it drew', async () => {
    const { server, join } = await start({ limits: { rollbackMs: 10_000 } });
    const [{ peer }, { hero }] = [await join(), await join()];
    const seen: number[] = [];
    server.onTick(({ tick }) => (hero.get(Transform2D).position.x = tick));
    server.handle(Say, (_, from) => seen.push(server.rewind(from, () => hero.get(Transform2D).position.x)));
    await peer.ticks(12);
    const drawnTick = peer.model.tick - 4.5;
    peer.send({ type: 'send', message: 'Say', args: { text: '' }, drawnTick });
    await until(() => seen.length > 0);
    expect(seen).toEqual([drawnTick]);
  });
});

describe("an owner's writes", () => {
  test('reach the others with their jump, and come back only when the server differs', async () => {
    const { server, join } = await start();
    const [{ peer, id }, { peer: other }] = [await join(), await join()];
    server.onWrite(Look, (_, { aim }) => (aim === 9 ? { aim: 5 } : true));
    peer.send({ type: 'write', id, components: { Look: { aim: 2 } }, teleport: true });
    await until(() => other.model.entities.get(id)!.components.Look.aim === 2);
    expect(other.listed('teleports')).toEqual([id]);
    peer.send({ type: 'write', id, components: { Look: { aim: 9 } } });
    await until(() => peer.listed('changes').length > 0);
    expect(peer.listed('changes')).toEqual([{ id, components: { Look: { aim: 5 } } }]);
  });

  test('do not undo a change of the server that the peer had not seen', async () => {
    const { peer, id, hero } = await (await start()).join();
    const { tick } = peer.model;
    hero.get(Look).aim = 7;
    await until(() => peer.listed('changes').length > 0);
    peer.send({ type: 'write', id, components: { Look: { aim: 1, hat: 'cap' } }, tick });
    await until(() => hero.get(Look).hat === 'cap');
    expect(hero.get(Look).aim).toBe(7);
    peer.send({ type: 'write', id, components: { Look: { aim: 2 } }, tick: peer.model.tick });
    await until(() => hero.get(Look).aim === 2);
  });
});

test("a peer is told no secret, nothing hidden and nothing local, and none of the game's client code runs for it", async () => {
  const { server, join } = await start();
  ran.length = 0;
  const [{ peer, connection, id }, other] = [await join(), await join()];
  connection.view.hide(server.world.spawn(Cart));
  for (const one of [peer, other.peer]) one.send(input({ go: 1 }));
  await until(() => other.peer.model.named('Cart').length > 0 && other.hero.get(Pocket).steps > 2);
  await peer.ticks(3);
  expect(peer.model.entities.get(id)!.components.Pocket.secret).toBe('secret of 1');
  expect(JSON.stringify(peer.all('tick'))).not.toMatch(/secret of 2|Cart|body/);
  expect(ran).toEqual(['materialize', 'materialize']);
});
