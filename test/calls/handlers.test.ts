import { message } from 'replicore';
import { expect, test } from 'vitest';
import { Cart, Chat, Horn, News, start, Vote } from './game.js';
import { proxyOf, withCode } from './watched-net.js';

function fail(): never {
  throw new Error('oops');
}

test('a handler that throws is reported, and other handlers, later calls and the tick go on', () => {
  const { net, server, a, cart } = start();
  const log: number[] = [];
  server.handle(Vote, fail);
  server.handle(Vote, ({ n }) => server.send(News, { n }, a.connection));
  server.onTick(() => cart.get(Horn).volume++);
  a.client.handle(News, fail);
  a.client.handle(News, ({ n }) => log.push(n));
  for (const n of [1, 2]) a.client.send(Vote, { n });
  net.step();
  expect(log).toEqual([1, 2]);
  expect(proxyOf(a.client, cart).get(Horn).volume).toBe(1);
  expect(net.takeErrors()).toEqual(['Vote', 'Vote', 'News', 'News'].map((name) => withCode('HANDLER_FAILED', name)));
});

test('an async handler that rejects is reported', async () => {
  const { net, server, a } = start();
  server.handle(Vote, async () => fail());
  a.client.send(Vote, { n: 1 });
  net.step();
  await Promise.resolve();
  expect(net.takeErrors()).toEqual([withCode('HANDLER_FAILED', 'oops')]);
});

test('a handler does not run once an earlier one has removed it or despawned the entity', () => {
  const { server, cart } = start();
  const log: string[] = [];
  server.handle(Horn.rpcs.tune, () => stop());
  const stop = server.handle(Horn.rpcs.tune, () => log.push('removed'));
  server.handle(Horn.rpcs.tune, (entity) => entity.despawn());
  server.handle(Horn.rpcs.tune, () => log.push('dead'));
  cart.call(Horn.rpcs.tune, { n: 1 });
  expect([log, cart.alive]).toEqual([[], false]);
});

test('R4: a call without a handler is dropped and counted, on either side', () => {
  const { net, server, a } = start();
  a.client.send(Vote, { n: 1 });
  server.send(News, { n: 1 }, a.connection);
  net.step();
  expect(net.dropped).toEqual([
    { name: 'Vote', reason: 'the server has no handler for it', connection: a.connection },
    { name: 'News', reason: 'the client has no handler for it', connection: null },
  ]);
  expect([server.stats, a.connection.stats, a.client.stats].map((stats) => stats.droppedCalls)).toEqual([1, 1, 1]);
});

test('a handler that could never run is refused', () => {
  const { server, a } = start();
  const Stray = message('Stray', {}, { to: 'both' });
  expect(() => server.handle(Horn.rpcs.blow, () => {})).toThrow(withCode('BAD_ARGUMENT', 'runs only on clients'));
  expect(() => server.handle(News as never, () => {})).toThrow(withCode('BAD_ARGUMENT', 'only goes to the client'));
  expect(() => a.client.handle(Horn.rpcs.tune, () => {})).toThrow(withCode('BAD_ARGUMENT', 'only goes to the server'));
  expect(() => server.handle(Stray, () => {})).toThrow(withCode('BAD_ARGUMENT', 'Add it to its messages'));
  expect(() => server.handle(Vote, undefined as never)).toThrow(withCode('BAD_ARGUMENT', 'needs a function'));
});

test('R5: a message cannot be sent against its direction, or to what is no connection', () => {
  const { server, a } = start();
  expect(() => server.send(Vote as never, {})).toThrow(withCode('BAD_ARGUMENT', 'only goes to the server'));
  expect(() => a.client.send(News as never, {})).toThrow(withCode('BAD_ARGUMENT', 'only goes to the client'));
  expect(() => server.send(Horn.rpcs.blow as never, {})).toThrow(withCode('BAD_ARGUMENT', 'entity.call'));
  for (const to of [null, { id: 1 }, start().a.connection])
    expect(() => server.send(Chat, { n: 1 }, to as never)).toThrow(withCode('BAD_ARGUMENT', 'connections'));
});

test('R1: a bad argument throws at the call, naming it, and nothing is sent', () => {
  const { net, server, a, cart } = start();
  expect(() => cart.call(Horn.rpcs.blow, { n: 1.5 })).toThrow(withCode('BAD_VALUE', 'Horn.blow.n'));
  expect(() => a.client.send(Vote, {} as never)).toThrow(withCode('BAD_VALUE', 'Vote'));
  expect(() => server.send(News, { n: 1, m: 2 } as never)).toThrow(withCode('BAD_VALUE', 'News'));
  net.settle();
  expect(net.dropped).toEqual([]);
});

test("R1: a client's local node runs its own calls, and none reaches the server", () => {
  const { net, server, a } = start();
  const log: string[] = [];
  server.handle(Horn.rpcs.touch, () => log.push('touch'));
  a.client.handle(Horn.rpcs.whisper, () => log.push('whisper'));
  const local = a.world.spawn(Cart);
  local.call(Horn.rpcs.touch, { n: 1 });
  local.call(Horn.rpcs.whisper, { n: 1 });
  net.settle();
  expect(log).toEqual(['whisper']);
  expect(net.dropped).toMatchObject([{ name: 'Horn.touch', reason: expect.stringContaining('is local') }]);
});
