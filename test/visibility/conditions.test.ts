import { component, condition, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { carries, LINKS, packetsTo, proxyOf, WatchedNet, withCode } from '../calls/watched-net.js';

const trusted = condition('trusted');
const Agent = component('Agent', {
  name: t.string(),
  orders: t.string({ condition: 'ownerOnly' }),
  cover: t.string({ condition: 'noOwner' }),
  code: t.string({ condition: trusted }),
  contacts: t.list(t.int(), { condition: trusted }),
  mood: t.int({ group: 1 }),
  scars: t.int({ group: 6 }),
  pulse: t.int({ group: 1, condition: 'ownerOnly' }),
});
const Spy = prefab('Spy', { components: [Replicated, Transform2D, Agent.with({ orders: '?', code: '?', mood: -1 })] });
const game = protocol({ name: 'spies', space: { cell: 4 }, prefabs: [Spy] });
const VALUES = { name: 'Ada', orders: 'go-north', cover: 'a-baker', code: 'red-fox', mood: 3, scars: 2, pulse: 70 };

function start(options?: TestNetOptions, manual = false) {
  const net = new WatchedNet(game, options);
  const { server } = net;
  const [a, b] = [net.seat(), net.seat()];
  const trust = new Set<unknown>();
  const counter = { runs: 0 };
  server.condition(trusted, (_, connection) => (counter.runs++, trust.has(connection)), { manual });
  const spy = server.world.spawn(Spy, { owner: a.connection, with: { Agent: VALUES } });
  const post = server.world.spawn(Spy);
  for (const { view } of [a, b]) view.follow(post, { radius: 100 });
  const seenBy = ({ client }: typeof a): Record<string, unknown> => {
    const proxy = proxyOf(client, spy);
    return Object.fromEntries(Object.entries(proxy.read(Agent)).filter(([key]) => proxy.sees(Agent, key as 'name')));
  };
  return { net, server, a, b, spy, post, trust, counter, seenBy };
}

describe.each(LINKS)('on %s', (_, options) => {
  test('C1: each condition picks its clients, and a hidden field reads as its prefab value', () => {
    const { net, a, b, spy, trust, seenBy } = start(options);
    trust.add(b.connection);
    net.settle();
    expect(seenBy(a)).toEqual({ name: 'Ada', orders: 'go-north' });
    expect(seenBy(b)).toEqual({ name: 'Ada', cover: 'a-baker', code: 'red-fox', contacts: [] });
    expect(proxyOf(a.client, spy).read(Agent)).toMatchObject({ cover: '', code: '?', mood: -1 });
    expect(spy.sees(Agent, 'code')).toBe(true);
  });

  test('C1: a hidden value never reaches the wire, through moves, stream-ins and changes of owner', () => {
    const { net, a, b, spy } = start(options);
    const [toA, toB] = [packetsTo(net, a.client), packetsTo(net, b.client)];
    for (const x of [0, 30, 900, 10]) {
      spy.get(Transform2D).position.x = x;
      net.settle();
    }
    spy.get(Agent).orders = 'go-south';
    spy.node!.give(null);
    net.settle();
    const secrets = ['go-north', 'go-south', 'red-fox'];
    expect(secrets.map((text) => carries(toA, text))).toEqual([true, false, false]);
    expect(secrets.map((text) => carries(toB, text))).toEqual([false, false, false]);
  });

  test('C1: a field comes whole when its predicate turns true, changes in place, and goes when it turns false', () => {
    const { net, b, spy, trust } = start(options);
    const log: unknown[] = [];
    b.world.onChange(Agent, 'contacts', (_, contacts) => log.push(contacts));
    net.settle();
    const steps = [false, true, true, false, false, true];
    steps.forEach((isTrusted, n) => {
      if (isTrusted) trust.add(b.connection);
      else trust.clear();
      spy.get(Agent).contacts.push(n);
      net.step();
    });
    net.settle();
    expect(log).toEqual([[0, 1], [0, 1, 2], [], [0, 1, 2, 3, 4, 5]]);
  });

  test('C2: a group that is switched on arrives with its current values, and its conditions still hold', () => {
    const { net, a, b, spy, seenBy } = start(options);
    net.settle();
    spy.get(Agent).mood = 4;
    net.settle();
    a.view.groups([1]);
    b.view.groups([1, 6]);
    net.settle();
    expect(seenBy(a)).toEqual({ name: 'Ada', orders: 'go-north', mood: 4, pulse: 70 });
    expect(seenBy(b)).toEqual({ name: 'Ada', cover: 'a-baker', mood: 4, scars: 2 });
    b.view.groups([6]);
    net.settle();
    expect(seenBy(b)).toEqual({ name: 'Ada', cover: 'a-baker', scars: 2 });
    expect(proxyOf(b.client, spy).get(Agent).mood).toBe(-1);
  });

  test('C2: a group by distance follows both the entity and the viewer, and does not flicker at its radius', () => {
    const { net, b, spy, post } = start(options);
    b.view.groups([{ group: 1, radius: 20 }]);
    spy.get(Transform2D).position.x = 50;
    net.settle();
    const moods: number[] = [];
    proxyOf(b.client, spy).onChange(Agent, 'mood', (mood) => moods.push(mood));
    for (const x of [20.2, 19.9, 20.2, 19.9, 20.2, 30]) {
      spy.get(Transform2D).position.x = x;
      net.step();
    }
    spy.get(Agent).mood = 8;
    net.step();
    post.get(Transform2D).position.x = 11;
    net.settle();
    expect(moods).toEqual([3, -1, 8]);
  });
});

test('C2: a group that is named twice reaches as far as the wider one', () => {
  const { net, b, spy, seenBy } = start();
  spy.get(Transform2D).position.x = 50;
  b.view.groups([1, { group: 1, radius: 5 }]);
  net.step();
  expect(seenBy(b).mood).toBe(3);
});

test.each([[1], [[0]], [[7]], [[{ group: 1, radius: -1 }]], [[{ group: 1 }]]])('C2: view.groups refuses %j', (bad) => {
  expect(() => start().a.view.groups(bad as never)).toThrow(withCode('BAD_ARGUMENT', 'view.groups'));
});

test.each(['entity', 'connection', 'all'] as const)('C1: a manual predicate waits for invalidate(%s)', (subject) => {
  const { net, server, b, spy, trust, counter, seenBy } = start({}, true);
  net.step();
  counter.runs = 0;
  trust.add(b.connection);
  net.step(5);
  expect([counter.runs, seenBy(b).code]).toEqual([0, undefined]);
  for (const code of ['red-fox', undefined]) {
    server.invalidate({ entity: spy, connection: b.connection, all: undefined }[subject]);
    net.step();
    expect(seenBy(b).code).toBe(code);
    trust.clear();
  }
});

test('C1: a manual predicate does not run for a change of value, a move, or a group by distance', () => {
  const { net, b, spy, trust, counter, seenBy } = start({}, true);
  trust.add(b.connection);
  b.view.groups([{ group: 1, radius: 20 }]);
  net.step();
  counter.runs = 0;
  spy.get(Agent).code = 'blue-owl';
  spy.get(Transform2D).position.x = 50;
  net.step(3);
  expect([counter.runs, seenBy(b).code]).toEqual([0, 'blue-owl']);
});

test('C1: a manual predicate runs again at a change of owner and at stream-in', () => {
  const { net, b, spy, trust, seenBy } = start({}, true);
  net.step();
  trust.add(b.connection);
  spy.node!.give(null);
  net.step();
  expect(seenBy(b).code).toBe('red-fox');
  trust.clear();
  const show = b.view.hide(spy);
  net.step();
  show();
  net.step();
  expect(seenBy(b).code).toBeUndefined();
});

test('C1: a manual predicate that is replaced by an ordinary one runs each tick', () => {
  const { net, server, b, trust, seenBy } = start({}, true);
  net.step();
  server.condition(trusted, (_, connection) => trust.has(connection));
  net.step(2);
  trust.add(b.connection);
  net.step();
  expect(seenBy(b).code).toBe('red-fox');
});

test.each([
  ['throws', () => JSON.parse('{') as boolean],
  ['returns a promise', () => Promise.resolve(true)],
  ['returns another thenable', () => ({ then() {} })],
])('C1: a predicate that %s hides, and is reported', (_, predicate) => {
  const { net, server, b, trust, seenBy } = start();
  trust.add(b.connection);
  net.step();
  server.condition(trusted, predicate as never);
  net.step();
  expect(seenBy(b)).toEqual({ name: 'Ada', cover: 'a-baker' });
  expect(net.takeErrors()).toContainEqual(withCode('HANDLER_FAILED', 'the condition trusted'));
});

test('C1: a predicate cannot change the world', () => {
  const { net, server, b, spy, seenBy } = start();
  server.condition(trusted, () => (spy.despawn(), true));
  net.step();
  expect([spy.alive, seenBy(b).code]).toEqual([true, undefined]);
  expect(net.takeErrors()[0].cause).toEqual(withCode('READ_ONLY'));
});

test('C1: a condition without a predicate fails at start, on a field or an RPC', () => {
  const Radio = component('Radio', {}, { rpcs: { beep: rpc({}, { to: 'broadcast', condition: trusted }) } });
  const radios = protocol({ name: 'radios', prefabs: [prefab('Set', { components: [Replicated, Radio] })] });
  expect(() => new WatchedNet(game).step()).toThrow(withCode('BAD_DEFINITION', /Agent.code .* server.condition/));
  expect(() => new WatchedNet(radios).step()).toThrow(withCode('BAD_DEFINITION', 'Radio.beep uses the condition'));
});
