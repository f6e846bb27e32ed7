/** The inspector's figures against what really happens, on virtual time. */
import { component, map, prefab, protocol, Replicated, room, t, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Inspected } from '../../src/inspector/inspected.js';
import { LEASE_MS } from '../../src/inspector/lease.js';
import { requestsOf } from '../../src/inspector/requests.js';
import { Twin } from '../../src/inspector/twin.js';
import { withPart } from '../../src/inspector/values.js';
import { Director } from '../properties/director.js';
import { batches } from '../properties/random.js';
import { SMALL_SNAPSHOTS, Squeeze } from '../properties/squeeze.js';
import { RECONNECT_MS, Weather } from '../properties/weather.js';
import { Tag } from '../properties/yard.js';
import { Chat, definition, game, Hero, Post, post, Puff, setUp, Sign } from './game.js';

const RATE = game.tickRate;

function rig(of = game, options = {}) {
  const net = new TestNet(room(of, {}, setUp), options);
  const { server } = net;
  const host = new Inspected('.', new Map(), () => [{ id: 'r', kind: 'r', bornMs: 0, info: {}, server }]);
  const requests = requestsOf(host);
  host.adopt(server);
  onTestFinished(() => host.close());
  const client = net.join({ join: {} });
  net.settle();
  const connection = net.connectionOf(client);
  const ask = (name, args = {}) => requests[name]({ room: 'r', world: 'r', connection: connection.id, ...args });
  const watch = (): void => {
    for (let left = 200; ask('twin.bytes').state !== 'watching'; left--) {
      expect(left).toBeGreaterThan(0);
      net.step();
    }
  };
  /** The bytes of two seconds by account, which must add up to what the link has sent. */
  const measure = (each: (tick: number) => unknown) => {
    watch();
    const before = connection.stats.bytesSent;
    for (let tick = 0; tick < 2 * RATE; tick++) {
      each(tick);
      net.step();
    }
    const { series, seconds } = ask('twin.bytes');
    const sums = series.map(({ group, name, bytes }) => [`${group}.${name}`, bytes[0] + bytes[1]]);
    const total = sums.reduce((sum, [, bytes]) => sum + bytes, 0);
    expect(seconds).toBe(2);
    expect(Math.abs(total - (connection.stats.bytesSent - before))).toBeLessThan(2);
    expect(Math.min(...series.flatMap(({ bytes }) => bytes))).toBeGreaterThanOrEqual(0);
    return { total, ...Object.fromEntries(sums) };
  };
  return { net, server, client, connection, ask, watch, measure, hero: server.world.single(Hero) };
}

test('bytes go to the field or call that they are for, and add up to those that were sent', () => {
  const { server, client, measure, hero } = rig();
  const sign = post(server, 5);
  const heard = [];
  for (const def of [Chat, Puff]) client.handle(def, ({ text }) => heard.push(text.length));
  const bytes = measure((tick) => {
    sign.get(Sign).text = String(tick).padEnd(100, tick % 2 ? 'a' : 'b');
    if (tick === 3) hero.get(Hero).bag = ['x'.repeat(70)];
    if (tick === 5) server.send(Chat, { text: 'c'.repeat(50) });
    if (tick === 7) server.send(Puff, { text: 'p'.repeat(30) });
  });
  // ASCII takes 7 bits a character.
  const near = (name, characters) => {
    expect(bytes[name], name).toBeGreaterThanOrEqual((7 / 8) * characters);
    expect(bytes[name], name).toBeLessThan(characters);
  };
  near('Sign.text', 2 * RATE * 100);
  near('Hero.bag', 70);
  near('(calls).Chat', 50);
  near('(calls).Puff', 30);
  expect(bytes['Hero.hp']).toBeUndefined();
  expect(heard).toEqual([50, 30]);
});

test.for([
  ['position', Infinity],
  ['rotation', Infinity],
  ['position', 1500],
])('the bits of motion go to %s, with a budget of %d', ([field, budget]) => {
  const { net, server, connection, measure } = rig();
  const posts = Array.from({ length: 200 }, () => post(server, 5));
  const move = (tick: number): void =>
    posts.forEach((one, i) => {
      // Some stop and start again, and all jump about within one cell.
      if (i % 5 === 0 && tick % 16 > 5) return;
      const noise = Math.sin(tick * tick + i);
      one.get(Transform2D)[field] = field === 'rotation' ? 3 * noise : { x: 5 + 3 * noise, y: 5 - noise };
    });
  connection.bytesPerSecond = budget;
  for (let tick = 0; tick < 3 * RATE; tick++) {
    move(tick);
    net.step();
  }
  const bytes = measure(move);
  expect(connection.pacer !== undefined).toBe(budget < Infinity);
  expect(bytes[`Transform2D.${field}`]).toBeGreaterThan((budget < Infinity ? 0.7 : 0.9) * bytes.total);
});

test('the waitlist has what waits on the client, until it comes or its time is up', () => {
  const { net, server, client, connection, ask, watch, hero } = rig();
  const [first, second] = [post(server, 500), post(server, 900)];
  client.handle(Hero.rpcs.point, () => {});
  client.onError(() => {});
  watch();
  for (const at of [first, second]) hero.call(Hero.rpcs.point, { at });
  net.step(3);
  const missing = () => ask('twin.waitlist').waiting.map((one) => one.missing);
  expect([missing(), client.stats.waitingCalls]).toEqual([[[first.id], [second.id]], 2]);
  connection.view.show(first);
  net.step(3);
  expect([missing(), client.stats.waitingCalls]).toEqual([[[second.id]], 1]);
  while (client.stats.waitingCalls > 0) net.step();
  expect(ask('twin.waitlist')).toMatchObject({ waiting: [], expired: [{ message: expect.stringContaining('point') }] });
});

test('a client that is watched and recorded gets the same bytes and calls as one that is not', () => {
  const play = (isWatched: boolean) => {
    const { net, server, client, connection, ask } = rig();
    const [mover, seen] = [post(server, 5), []];
    client.handle(Puff, ({ text }) => seen.push(text));
    for (let tick = 0; tick < 2 * RATE; tick++) {
      if (isWatched && tick === 5) ask('recordings.start');
      if (isWatched && tick >= 5) for (const name of ['twin.bytes', 'calls.recent', 'load.get']) ask(name);
      mover.get(Transform2D).position.x = tick % 9;
      server.send(Puff, { text: `puff ${tick}` });
      net.step();
      seen.push(connection.stats.bytesSent);
    }
    if (isWatched) expect(ask('twin.bytes').seconds).toBe(1);
    return seen;
  };
  expect(play(true)).toEqual(play(false));
});

test.each(batches(4))('a twin that starts at any tick of a rough match follows it (seeds %i to %i)', (first, last) => {
  for (let seed = first; seed <= last; seed++) {
    const director = new Director(seed, RECONNECT_MS, seed % 2 ? SMALL_SNAPSHOTS : {});
    const { random, net, watch } = director;
    const [weather, squeeze] = [new Weather(net, random), new Squeeze(net, random)];
    const { client } = director.join(weather.link());
    client.onError(() => {});
    net.server.onTick(({ tick }) => tick < 40 && director.play(6));
    const start = random.int(1, 35);
    let twin;
    for (let tick = 0; tick < 120; tick++) {
      if (tick >= start && client.identity) twin ??= new Twin(net.server, net.connectionOf(client));
      if (tick < 40) for (const each of [weather, squeeze]) each.change([client]);
      else weather.calm([client]);
      if (tick === 40 && client.identity) net.connectionOf(client).bytesPerSecond = Infinity;
      watch.step();
    }
    const idsOf = ({ world }) => new Set(world.query(Tag).map(({ id }) => id));
    expect([twin.failure, twin.state, idsOf(twin.client)], `SEED=${seed}`).toEqual([
      undefined,
      'watching',
      idsOf(client),
    ]);
  }
});

test('nothing of the inspector is in the way of a tick before the page asks, or after it has stopped', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const { server, connection, ask, watch } = rig();
  const { workings } = server;
  const objects = [server, workings, workings.router, workings.sessions, workings.replicator.outbox, connection.link];
  const hooks = () => [
    ...objects.flatMap((one) =>
      Object.getOwnPropertyNames(one)
        .map((key) => one[key])
        .filter((value) => typeof value === 'function'),
    ),
    ...server.afterStep.all,
    ...workings.replicator.taps,
  ];
  const before = hooks();
  watch();
  ask('calls.recent');
  ask('load.get');
  vi.advanceTimersByTime(LEASE_MS - 1);
  expect(hooks().length).toBeGreaterThan(before.length);
  vi.advanceTimersByTime(1);
  expect(hooks()).toEqual(before);
});

test('a call made as a client is under its rules, and its result stays with the inspector', async () => {
  const { net, server, client, connection, ask, hero } = rig();
  const other = net.join({ join: {} });
  net.settle();
  const heal = (from, by = 5) => ask('calls.make', { name: 'Hero.heal', entity: hero.id, from, values: { by } });
  expect(await heal(connection.id)).toEqual({ result: '15' });
  expect(await heal(undefined)).toEqual({ result: '20' });
  await expect(heal(other.identity)).rejects.toThrow('does not own the node');
  await expect(heal(connection.id, 51)).rejects.toThrow('Hero.heal.by');
  await expect(ask('calls.make', { name: 'Puff', from: connection.id, values: { text: '' } })).rejects.toThrow(
    'does not go to the server',
  );
  const heard = [];
  for (const one of [client, other]) one.handle(Chat, ({ text }) => heard.push([one.identity, text]));
  await ask('calls.make', { name: 'Chat', to: other.identity, values: { text: 'you' } });
  net.settle();
  expect(heard).toEqual([[other.identity, 'you']]);
  expect([client.status, client.world.byId(hero.id).get(Hero).hp, server.stats.droppedCalls]).toEqual([
    'connected',
    20,
    2,
  ]);
});

test('bytes that are typed are taken whole or refused', () => {
  const parse = (text) => [...withPart(component('Blob', { b: t.bytes() }).fields[0].type, undefined, [], text)];
  expect(['', 'AQ', 'AQ==', 'AQID'].map(parse)).toEqual([[], [1], [1], [1, 2, 3]]);
  for (const text of ['A', 'AQIDB', '=', 'AQ ID', 7]) expect(() => parse(text)).toThrow('is not base64');
});

test('a cell counts its own entities, and not the scenery that a map lists after them', () => {
  const Rock = prefab('Rock', { components: [Transform2D] });
  const Hut = prefab('Hut', { components: [Replicated, Transform2D] });
  const rocks = Object.fromEntries(Array.from({ length: 9 }, (_, i) => [`rock${i}`, { prefab: Rock }]));
  const hut = { prefab: Hut, with: { Transform2D: { position: { x: 95, y: 5 } } } };
  const field = map('field', { entities: { hut, ...rocks } });
  const prefabs = [...definition.prefabs, Rock, Hut];
  const { net, server, ask } = rig(protocol({ ...definition, prefabs, maps: [field], space: { cell: 10 } }));
  server.world.load(field);
  net.settle();
  expect(ask('map.get').tiles).toEqual([
    { x: 0, y: 0, entities: 2, holders: 1, isHeld: true },
    { x: 9, y: 0, entities: 1, holders: 0, isHeld: false },
  ]);
});

test('a map of too much is merged if there are cells, and thinned if there are none', () => {
  for (const of of [game, protocol(definition)]) {
    const { net, server, connection, ask } = rig(of);
    connection.kick();
    for (let i = 0; i < 12_000; i++) server.world.spawn(Post, { with: { Transform2D: { position: { x: i, y: 0 } } } });
    net.step(2);
    const { found, tiles } = ask('map.get');
    if (of === game) {
      expect([found, tiles.length]).toEqual([undefined, 75]);
      expect(tiles.reduce((sum, { entities }) => sum + entities, 0)).toBe(12_000);
    } else expect([found.stride, found.dots.length]).toEqual([2, 6000]);
    expect(ask('map.get', { area: [100, -1, 199, 1] }).found.dots).toHaveLength(100);
  }
});
