import { describe, expect, test } from 'vitest';
import { Cart, Horn, Order, start } from './game.js';
import { LINKS, proxyOf, withCode } from './watched-net.js';

const { price } = Horn.rpcs;
const microtasks = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

describe.each(LINKS)('results on %s', (_, options) => {
  test('each call gets its own, in whatever order async handlers finish', async () => {
    const { net, server, a, cart } = start(options);
    const finish: (() => void)[] = [];
    server.handle(price, (_, { n }) => (n === 1 ? 10 : new Promise((done) => finish.unshift(() => done(10 * n)))));
    const results = [1, 2, 3].map((n) => proxyOf(a.client, cart).call(price, { n }));
    while (finish.length < 2) net.step();
    for (const done of finish) done();
    await microtasks();
    net.settle();
    expect(await Promise.all(results)).toEqual([10, 20, 30]);
  });

  test("F1: a result may be an entity that the handler spawned, as the client's own handle", async () => {
    const { net, server, b } = start(options);
    server.handle(Order, (_, owner) => server.world.spawn(Cart, { owner, with: { Horn: { volume: 6 } } }));
    const result = b.client.send(Order, {});
    net.settle();
    const cart = (await result)!;
    expect(cart).toBe(b.world.byId(cart.id));
    expect([cart.get(Horn).volume, cart.node!.isOwner]).toEqual([6, true]);
  });

  test('one that comes too late rejects with TIMEOUT, no sooner than timeoutMs, and is then ignored', async () => {
    const { net, server, a, cart } = start(options);
    let finish = (_: number): void => {};
    server.handle(price, () => new Promise((done) => (finish = done)));
    let outcome: unknown;
    const result = proxyOf(a.client, cart).call(price, { n: 1 });
    result.catch((error: unknown) => (outcome = error));
    net.step(19);
    await microtasks();
    expect(outcome).toBeUndefined();
    net.step(3);
    finish(5);
    await microtasks();
    net.settle();
    expect(outcome).toEqual(withCode('TIMEOUT', 'Horn.price got no result within 1000 ms'));
  });
});

test.each([
  ['throws', () => JSON.parse('secret') as number],
  ['rejects', () => Promise.reject(new Error('secret'))],
  ['returns a value out of range', () => 101],
  ['resolves to a value of the wrong type', () => Promise.resolve('secret' as never)],
])('a handler that %s is reported, and the caller learns only that it failed', async (_, handler) => {
  const { net, server, a, cart } = start();
  server.handle(price, handler);
  const result = proxyOf(a.client, cart).call(price, { n: 1 });
  net.step();
  await microtasks();
  net.step();
  await expect(result).rejects.toEqual(withCode('HANDLER_FAILED', /^The server's handler of Horn.price failed.$/));
  expect(net.takeErrors()).toEqual([withCode('HANDLER_FAILED', 'Horn.price')]);
});

test('a dropped call rejects with the reason, whichever side dropped it', async () => {
  const { net, a, b, cart } = start();
  const [own, foreign] = [a, b].map(({ client }) => proxyOf(client, cart).call(price, { n: 1 }));
  net.settle();
  await expect(own).rejects.toEqual(withCode('CALL_DROPPED', 'the server has no handler'));
  await expect(foreign).rejects.toEqual(withCode('CALL_DROPPED', 'does not own Cart'));
});

test('the end of the session rejects what waits, and drops later calls', async () => {
  const { net, server, a, cart } = start();
  server.handle(price, () => new Promise(() => {}));
  const proxy = proxyOf(a.client, cart);
  const waiting = proxy.call(price, { n: 1 });
  net.step();
  net.mayClose(a.client);
  a.connection.kick('Goodbye.');
  net.step();
  await expect(waiting).rejects.toEqual(withCode('DISCONNECTION', 'Goodbye.'));
  await expect(proxy.call(price, { n: 2 })).rejects.toEqual(withCode('CALL_DROPPED', 'the session has ended'));
});

test("the server's own call gets its result without a tick", async () => {
  const { server, cart } = start();
  server.handle(price, (_, { n }, from) => (from === null ? n : 0));
  expect(await cart.call(price, { n: 42 })).toBe(42);
});

test('a call with a result takes one handler at a time', () => {
  const { server } = start();
  const stop = server.handle(price, () => 1);
  expect(() => server.handle(price, () => 2)).toThrow(withCode('BAD_ARGUMENT', 'takes one handler'));
  stop();
  expect(() => server.handle(price, () => 2)).not.toThrow();
});
