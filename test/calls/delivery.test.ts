import { type Client, Server } from 'replicore';
import { describe, expect, test } from 'vitest';
import { Cart, Chat, game, Horn, listening, News, Siren, start, Vote } from './game.js';
import { lifeLog, LINKS, proxyOf, WatchedNet, withCode } from './watched-net.js';
import { wire } from './wire.js';

function record(client: Client): string[] {
  const log = lifeLog(client);
  for (const name of ['blow', 'hum', 'signal', 'echo', 'whisper'] as const)
    client.handle(Horn.rpcs[name], (horn, { n }) => log.push(`${name}(${n}) at ${horn.get(Horn).volume}`));
  for (const kind of [Chat, News]) client.handle(kind, ({ n }) => log.push(`${kind.name}(${n})`));
  log.length = 0;
  return log;
}

const SPAWN = ['+Cart', '+trailer'];
const DESPAWN = ['-trailer', '-Cart'];

describe.each(LINKS)('on %s', (_, options) => {
  test('R2: a client gets the calls of the ticks in which the node leaves and arrives, and none between', () => {
    const { net, b, cart } = start(options);
    const log = record(b.client);
    const acts = [() => b.view.hide(cart), () => {}, () => {}, () => b.view.show(cart)];
    acts.forEach((act, n) => {
      act();
      cart.call(Horn.rpcs.blow, { n });
      net.step();
    });
    net.settle();
    expect(log).toEqual(['blow(0) at 0', ...DESPAWN, ...SPAWN, 'blow(3) at 0']);
  });

  test('R2: a late joiner never gets an earlier call', () => {
    const { net, a, b, cart } = start(options);
    const logs = [record(a.client), record(b.client)];
    cart.call(Horn.rpcs.blow, { n: 1 });
    net.step();
    logs.push(record(net.join()));
    net.settle();
    expect(logs).toEqual([['blow(1) at 0'], ['blow(1) at 0'], SPAWN]);
  });

  test("R2: a client whose first frame is the call's gets it, under noOwner too", () => {
    const { net, a, b, cart } = start(options);
    cart.call(Horn.rpcs.blow, { n: 1 });
    cart.call(Horn.rpcs.echo, { n: 2 });
    const logs = [a.client, b.client, net.join()].map(record);
    net.settle();
    const both = ['blow(1) at 0', 'echo(2) at 0'];
    expect(logs).toEqual([['blow(1) at 0'], both, [...SPAWN, ...both]]);
  });

  test('R2: a call to an owner that does not hold the node is dropped and counted', () => {
    const { net, a, cart } = start(options);
    a.view.hide(cart);
    net.settle();
    const log = record(a.client);
    cart.call(Horn.rpcs.whisper, { n: 1 });
    net.settle();
    expect(log).toEqual([]);
    expect(net.dropped).toEqual([
      { name: 'Horn.whisper', reason: 'its owner does not hold the node', connection: a.connection },
    ]);
    expect(a.connection.stats.droppedCalls).toBe(1);
  });

  test('R1: a call to the owner goes to whoever owned the node when it was made', () => {
    const { net, a, b, cart } = start(options);
    const logs = [record(a.client), record(b.client)];
    cart.call(Horn.rpcs.whisper, { n: 1 });
    cart.node!.give(b.connection);
    cart.call(Horn.rpcs.whisper, { n: 2 });
    net.settle();
    expect(logs).toEqual([['whisper(1) at 0'], ['whisper(2) at 0']]);
  });

  test('R4: a node that lives for less than a tick still delivers its calls, with its state', () => {
    const { net, server, a } = start(options);
    const log = record(a.client);
    const cart = server.world.spawn(Cart, { owner: a.connection });
    cart.get(Horn).volume = 4;
    cart.call(Horn.rpcs.blow, { n: 1 });
    cart.child('trailer')!.call(Horn.rpcs.whisper, { n: 2 });
    cart.despawn();
    net.settle();
    expect(log).toEqual([...SPAWN, 'blow(1) at 4', 'whisper(2) at 0', ...DESPAWN]);
  });

  test('R4: calls made in a despawn callback run before the despawn, with a custom condition too', () => {
    const { net, server, a, cart } = start(options);
    const log = record(a.client);
    server.world.onDespawn(Cart, (dying) => {
      dying.get(Horn).volume = 9;
      dying.call(Horn.rpcs.blow, { n: 1 });
      dying.call(Horn.rpcs.signal, { n: 2 });
    });
    cart.despawn();
    net.settle();
    expect(log).toEqual(['blow(1) at 9', 'signal(2) at 9', ...DESPAWN]);
  });

  test('R4: a call runs between the switching on and off of its optional component', () => {
    const { net, a, b, cart } = start(options);
    const heard: number[] = [];
    for (const { client } of [a, b]) client.handle(Siren.rpcs.wail, (at, { n }) => at.has(Siren) && heard.push(n));
    expect(() => cart.call(Siren.rpcs.wail, { n: 0 })).toThrow(withCode('NOT_FOUND', 'Cart has no Siren'));
    cart.add(Siren);
    cart.call(Siren.rpcs.wail, { n: 1 });
    net.step();
    cart.call(Siren.rpcs.wail, { n: 2 });
    cart.remove(Siren);
    net.settle();
    expect(heard.sort()).toEqual([1, 1, 2, 2]);
  });

  test('R4, R5: calls and messages to a client arrive once, in order, after the state written before them', () => {
    const { net, server, a, cart } = start(options);
    const log = record(a.client);
    const expected: string[] = [];
    for (let n = 1; n <= 60; n++) {
      cart.get(Horn).volume = n;
      cart.call(Horn.rpcs.blow, { n });
      server.send(News, { n });
      cart.child('trailer')!.call(Horn.rpcs.whisper, { n });
      server.send(Chat, { n }, a.connection);
      expected.push(`blow(${n}) at ${n}`, `News(${n})`, `whisper(${n}) at 0`, `Chat(${n})`);
      net.step();
    }
    net.settle();
    expect(log).toEqual(expected);
  });

  test('R4, R5: calls and messages to the server arrive once and in order, with their sender', () => {
    const { net, server, a, cart } = start(options);
    const log: number[] = [];
    server.handle(Horn.rpcs.tune, (_, { n }, from) => from === a.connection && log.push(n));
    for (const kind of [Vote, Chat]) server.handle(kind, ({ n }, from) => from === a.connection && log.push(n));
    for (let n = 0; n < 90; n += 3) {
      a.client.send(Vote, { n });
      proxyOf(a.client, cart).call(Horn.rpcs.tune, { n: n + 1 });
      a.client.send(Chat, { n: n + 2 });
      net.step();
    }
    net.settle();
    expect(log).toEqual(Array.from({ length: 90 }, (_, n) => n));
  });

  test('R5: a message goes to everyone, to one connection or to several, once each', () => {
    const { net, server, a, b } = start(options);
    const logs = [record(a.client), record(b.client)];
    server.send(News, { n: 1 });
    server.send(News, { n: 2 }, b.connection);
    server.send(News, { n: 3 }, [a.connection, a.connection]);
    server.send(News, { n: 4 }, []);
    net.settle();
    expect(logs).toEqual([
      ['News(1)', 'News(3)'],
      ['News(1)', 'News(2)'],
    ]);
  });
});

describe('the calls of a first frame', () => {
  function greeted() {
    const net = new WatchedNet(game);
    net.server.condition(listening, () => true);
    net.server.onJoin((owner) => {
      const cart = net.server.world.spawn(Cart, { owner });
      cart.call(Horn.rpcs.whisper, { n: 1 });
      cart.call(Horn.rpcs.blow, { n: 2 });
      net.server.send(News, { n: 3 }, owner);
    });
    return { net, client: net.join() };
  }

  test('R5: wait for handlers that are added after connecting, and keep their order', () => {
    const { net, client } = greeted();
    net.step(3);
    net.server.send(News, { n: 4 });
    net.step();
    const log = record(client);
    net.step();
    expect(log).toEqual(['whisper(1) at 0', 'blow(2) at 0', 'News(3)', 'News(4)']);
  });

  test('R4: one that is never handled holds up no other call of its node, and is dropped in the end', () => {
    const { net, client } = greeted();
    const heard: number[] = [];
    client.handle(Horn.rpcs.blow, (_, { n }) => heard.push(n));
    net.step();
    expect(heard).toEqual([2]);
    net.step(101);
    expect(net.dropped.map(({ name }) => name)).toEqual(['Horn.whisper', 'News']);
    expect(client.stats.waitingCalls).toBe(0);
  });
});

test('R1: a backed-up connection loses unreliable calls, counted, and keeps reliable ones', () => {
  const server = new Server(game);
  server.condition(listening, () => true);
  const cart = server.world.spawn(Cart);
  const { client, down, step } = wire(server, game);
  step();
  const log = record(client);
  for (const queuedBytes of [1_000_000, 0]) {
    down.queuedBytes = queuedBytes;
    cart.call(Horn.rpcs.hum, { n: queuedBytes });
    cart.call(Horn.rpcs.blow, { n: queuedBytes });
    step();
  }
  expect(log).toEqual(['blow(1000000) at 0', 'hum(0) at 0', 'blow(0) at 0']);
  expect(server.stats.droppedCalls).toBe(1);
});
