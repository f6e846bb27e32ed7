import { Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { lifeLog, LINKS, proxyOf, withCode } from '../calls/watched-net.js';
import { at, Buried, Cloak, Flag, garden, Lot, Moon, Pack, start, Statue, Thief, Weed } from './game.js';

describe.each(LINKS)('on %s', (_, options) => {
  test('a named container is held by its subscribers, wherever its nodes stand', () => {
    const { world, a, b, holders } = start(options);
    const stop = a.view.subscribe('market');
    const lot = world.spawn(Lot);
    expect(holders(lot)).toBe('A');
    const proxy = proxyOf(a.client, lot);
    a.view.subscribe('cellar');
    b.view.subscribe('cellar');
    lot.node!.container = 'cellar';
    expect([holders(lot), proxy.alive]).toEqual(['AB', true]);
    lot.node!.container = null;
    expect(holders(lot)).toBe('A');
    stop();
    expect(holders(lot)).toBe('');
  });

  test('an audience narrows what is in range, and a change of audience keeps the handle', () => {
    const { world, a, b, holders } = start(options);
    const [flag, far] = [world.spawn(Flag), world.spawn(Flag, at(500))];
    expect(holders(flag)).toBe('');
    const leave = a.view.join('red');
    b.view.join('blue');
    expect([holders(flag), holders(far)]).toEqual(['AB', '']);
    const proxy = proxyOf(a.client, flag);
    flag.node!.audiences = ['red'];
    expect([holders(flag), proxy.alive]).toEqual(['A', true]);
    leave();
    expect(holders(flag)).toBe('');
    flag.node!.audiences = [];
    expect(holders(flag)).toBe('AB');
  });

  test('show beats distance, audiences and rules, for one view and one hierarchy', () => {
    const { server, world, a, holders } = start(options);
    const [flag, neighbour] = [world.spawn(Flag, at(500)), world.spawn(Thief, at(500))];
    server.visibility(Flag, () => false);
    const stop = a.view.show(flag);
    expect([holders(flag), holders(neighbour)]).toEqual(['A', '']);
    stop();
    expect(holders(flag)).toBe('');
  });

  test('hide beats everything until show lifts it, and other views notice nothing', () => {
    const { world, a, b, holders } = start(options);
    const moon = world.spawn(Moon, at(9000));
    expect(holders(moon)).toBe('AB');
    const log = lifeLog(b.client);
    log.length = 0;
    a.view.show(moon);
    const stale = a.view.hide(moon);
    expect(holders(moon)).toBe('B');
    a.view.show(moon);
    expect(holders(moon)).toBe('AB');
    a.view.hide(moon);
    stale();
    expect([holders(moon), log]).toEqual(['B', []]);
  });

  test('a hidden node takes its hierarchy with it, for as long as it is in it', () => {
    const { world, a, holders } = start(options);
    const [horse, rider] = [world.spawn(Thief), world.spawn(Thief)];
    a.view.hide(rider);
    expect([holders(horse), holders(rider)]).toEqual(['AB', 'B']);
    rider.setParent(horse);
    expect([holders(horse), holders(rider)]).toEqual(['B', 'B']);
    rider.setParent(null);
    expect([holders(horse), holders(rider)]).toEqual(['AB', 'B']);
    rider.setParent(horse);
    expect(holders(horse)).toBe('B');
    rider.despawn();
    expect(holders(horse)).toBe('AB');
  });

  test('a rule on a prefab runs each tick for old and new instances, in range only, until it is stopped', () => {
    const { server, world, a, b, holders } = start(options);
    const old = world.load(garden).find('guard')!;
    expect(holders(old)).toBe('AB');
    let lucky = a.connection;
    const stop = server.visibility(Thief, (_, connection) => connection === lucky);
    const [young, far] = [world.spawn(Thief), world.spawn(Thief, at(500))];
    expect([old, young, far].map(holders)).toEqual(['A', 'A', '']);
    lucky = b.connection;
    expect([old, young, far].map(holders)).toEqual(['B', 'B', '']);
    stop();
    expect([old, young, far].map(holders)).toEqual(['AB', 'AB', '']);
  });

  test('stayOnceSeen keeps a node up to date out of range, for those who saw it, until it is hidden', () => {
    const { world, a, b, hero, holders } = start(options);
    const statue = world.spawn(Statue, at(500));
    const stop = a.view.follow(statue, { radius: 1 });
    expect(holders(statue)).toBe('A');
    stop();
    statue.get(Transform2D).position.x = 700;
    expect([holders(statue), proxyOf(a.client, statue).get(Transform2D).position.x]).toEqual(['A', 700]);
    const unhide = a.view.hide(statue);
    expect(holders(statue)).toBe('');
    unhide();
    b.view.follow(hero, { radius: 1000 });
    expect(holders(statue)).toBe('B');
  });
});

test.each(['subscribe', 'join', 'show', 'hide'] as const)('two view.%s calls hold until both are stopped', (method) => {
  const { world, a, holders } = start();
  const entity = world.spawn(method === 'join' ? Flag : method === 'hide' ? Moon : (Lot as never));
  const before = holders(entity);
  const given = method === 'subscribe' ? 'market' : method === 'join' ? 'red' : entity;
  const stops = [1, 2].map(() => a.view[method](given as never));
  const asked = holders(entity);
  stops[1]();
  stops[1]();
  expect(holders(entity)).toBe(asked);
  stops[0]();
  expect([holders(entity), asked === before]).toEqual([before, false]);
});

test.each([false, true])('a rule on an entity stays with it as it changes parent (manual: %s)', (manual) => {
  const { server, world, a, holders } = start();
  const [horse, rider] = [world.spawn(Thief), world.spawn(Thief)];
  server.visibility(rider, (entity, connection) => entity === rider && connection === a.connection, { manual });
  expect([holders(horse), holders(rider)]).toEqual(['AB', 'A']);
  rider.setParent(horse);
  expect([holders(horse), holders(rider)]).toEqual(['A', 'A']);
  rider.setParent(null);
  expect([holders(horse), holders(rider)]).toEqual(['AB', 'A']);
  rider.setParent(horse);
  expect(holders(horse)).toBe('A');
  rider.despawn();
  expect(holders(horse)).toBe('AB');
});

test.each([Cloak, Buried])('a rule on the component $name applies while an entity has it', (kind) => {
  const { server, world, a, holders } = start();
  server.visibility(kind, (_, connection) => connection === a.connection, { manual: true });
  const thief = world.spawn(Thief);
  expect(holders(thief)).toBe('AB');
  thief.add(kind);
  expect(holders(thief)).toBe('A');
  thief.remove(kind);
  expect(holders(thief)).toBe('AB');
});

test('a ruled node that lives for less than a tick does not show itself through a call', () => {
  const { net, server, world, a } = start();
  const log = lifeLog(a.client);
  server.visibility(Buried, () => false);
  const thief = world.spawn(Thief);
  thief.add(Buried);
  thief.call(Pack.rpcs.burst, {});
  thief.despawn();
  net.step();
  expect([log, net.dropped.map(({ name }) => name)]).toEqual([['+Hero'], ['Pack.burst']]);
});

test.each([false, true])(
  'a child that lives for less than a tick is sent with its call unless it is hidden (hidden: %s)',
  (isHidden) => {
    const { net, world, a, b, hero } = start();
    const log = lifeLog(a.client);
    for (const { client } of [a, b]) client.handle(Pack.rpcs.burst, () => {});
    const thief = world.spawn(Thief, { parent: hero });
    if (isHidden) a.view.hide(thief);
    thief.call(Pack.rpcs.burst, {});
    thief.despawn();
    net.step();
    expect(log).toEqual(isHidden ? ['+Hero'] : ['+Hero', '+Thief', '-Thief']);
  },
);

test('every rule must agree, and one that throws hides', () => {
  const { net, server, world, a, holders } = start();
  const thief = world.spawn(Thief);
  server.visibility(Thief, () => true);
  server.visibility(thief, (_, connection) => connection === a.connection || (JSON.parse('{') as boolean));
  expect(holders(thief)).toBe('A');
  expect(net.takeErrors()).toEqual([withCode('HANDLER_FAILED', 'the visibility rule of Thief')]);
});

test.each(['entity', 'connection', 'all'] as const)('a manual rule waits for invalidate(%s)', (subject) => {
  const { server, world, a, holders } = start();
  const thief = world.spawn(Thief);
  const lucky = new Set<unknown>();
  server.visibility(Thief, (_, connection) => lucky.has(connection), { manual: true });
  expect(holders(thief)).toBe('');
  lucky.add(a.connection);
  expect(holders(thief)).toBe('');
  server.invalidate({ entity: thief, connection: a.connection, all: undefined }[subject]);
  expect(holders(thief)).toBe('A');
});

test('a manual rule runs again at a change of owner and at stream-in', () => {
  const { server, world, a, b, hero, holders } = start();
  const thief = world.spawn(Thief, { owner: a.connection });
  let isSecret = false;
  server.visibility(Thief, (entity, connection) => !isSecret && entity.node!.owner === connection, { manual: true });
  expect(holders(thief)).toBe('A');
  thief.node!.give(b.connection);
  expect(holders(thief)).toBe('B');
  hero.get(Transform2D).position.x = 500;
  expect(holders(thief)).toBe('');
  isSecret = true;
  hero.get(Transform2D).position.x = 0;
  expect(holders(thief)).toBe('');
});

test('views and rules refuse what they cannot use, and say why', () => {
  const { server, world, a, hero } = start();
  expect(() => a.view.show(world.spawn(Weed))).toThrow(withCode('BAD_ARGUMENT', 'Add Replicated'));
  expect(() => a.view.hide(proxyOf(a.client, hero))).toThrow(withCode('BAD_REFERENCE', 'another world'));
  expect(() => a.view.subscribe('')).toThrow(withCode('BAD_ARGUMENT', 'view.subscribe'));
  expect(() => a.view.join(1 as never)).toThrow(withCode('BAD_ARGUMENT', 'view.join'));
  expect(() => server.visibility('Thief' as never, () => true)).toThrow(withCode('BAD_ARGUMENT', 'a prefab'));
  expect(() => server.visibility(Thief, () => true, { manual: 1 as never })).toThrow(withCode('BAD_ARGUMENT'));
});
