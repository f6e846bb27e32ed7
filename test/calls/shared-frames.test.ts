/** Neighbours that hold the same feeds and get the same calls share a frame. Nobody may get another's by that. */
import { component, message, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { expect, test } from 'vitest';
import { dice } from '../fields/rig.js';
import { proxyOf, WatchedNet } from './watched-net.js';

const n = t.int();
const Bell = component(
  'Bell',
  { secret: t.int({ condition: 'ownerOnly' }) },
  { rpcs: { ring: rpc({ n }, { to: 'broadcast' }), whisper: rpc({ n }, { to: 'owner' }) } },
);
const Tower = prefab('Tower', { components: [Replicated, Transform2D, Bell], addressable: true });
const News = message('News', { n, text: t.string({ default: '' }) }, { to: 'client' });
const Look = message('Look', { at: t.ref() }, { to: 'client' });
const game = protocol({ name: 'frames', prefabs: [Tower], messages: [News, Look] });

function start(count: number, options?: TestNetOptions) {
  const net = new WatchedNet(game, options);
  const seats = Array.from({ length: count }, () => {
    const seat = net.seat();
    const heard: unknown[] = [];
    seat.client.handle(News, ({ n, text }) => heard.push(n + text));
    seat.client.handle(Look, ({ at }) => heard.push(at));
    seat.client.handle(Bell.rpcs.ring, (_, { n }) => heard.push(`ring ${n}`));
    seat.client.handle(Bell.rpcs.whisper, (_, { n }) => heard.push(`whisper ${n}`));
    return { ...seat, heard, tower: net.server.world.spawn(Tower, { owner: seat.connection }) };
  });
  net.settle();
  return { net, server: net.server, seats };
}

test('clients that get the same calls are sent one frame', () => {
  const { net, server, seats } = start(3);
  const frames: Uint8Array[] = [];
  net.onPacket(({ to, bytes }) => to === 'client' && bytes[0] & 1 && frames.push(bytes));
  server.send(News, { n: 1 });
  net.step();
  expect([frames.length, new Set(frames).size]).toEqual([3, 1]);
  net.step(2);
  expect(seats.map(({ heard }) => heard)).toEqual([['1'], ['1'], ['1']]);
});

test.each([1, 2, 3])('each client gets its own calls, fields and entities, with seed %i', (seed) => {
  const roll = dice(seed);
  const { net, server, seats } = start(5);
  const cellar = server.world.spawn(Tower);
  cellar.node!.container = 'cellar';
  seats[3].view.subscribe('cellar');
  net.settle();
  for (let tick = 0; tick < 150; tick++) {
    const due = seats.map((): string[] => []);
    cellar.get(Transform2D).position.x += roll(3);
    for (let n = roll(4); n > 0; n--) {
      const nth = roll(seats.length);
      const { connection, tower } = seats[nth];
      const actions = [
        () => (server.send(News, { n }), due.forEach((calls) => calls.push(`${n}`))),
        () => (tower.call(Bell.rpcs.ring, { n }), due.forEach((calls) => calls.push(`ring ${n}`))),
        () => (server.send(News, { n: nth }, connection), due[nth].push(`${nth}`)),
        () => (tower.call(Bell.rpcs.whisper, { n: nth }), due[nth].push(`whisper ${nth}`)),
        () => tower.get(Bell).secret++,
      ];
      actions[roll(actions.length)]();
    }
    net.step();
    expect(seats.map(({ heard }) => heard.splice(0))).toEqual(due);
    expect(seats.map(({ client }) => seats.map(({ tower }) => proxyOf(client, tower).get(Bell).secret))).toEqual(
      seats.map((own) => seats.map((seat) => (seat === own ? own.tower.get(Bell).secret : 0))),
    );
    expect(proxyOf(seats[3].client, cellar).read(Transform2D)).toEqual(cellar.read(Transform2D));
  }
});

test('each client gets a node that lived only for its call, and only once', () => {
  const { net, server, seats } = start(3);
  for (const { world, heard } of seats) world.onDespawn(() => heard.push('gone'));
  const visitor = server.world.spawn(Tower);
  visitor.call(Bell.rpcs.ring, { n: 1 });
  visitor.despawn();
  net.step(3);
  expect(seats.map(({ heard }) => heard)).toEqual(seats.map(() => ['ring 1', 'gone']));
});

test('a client hears that what it waits for is gone, in a frame whose calls its neighbour gets too', () => {
  const { net, server, seats } = start(2);
  const hidden = server.world.spawn(Tower);
  hidden.node!.container = 'cellar';
  server.send(Look, { at: hidden }, seats[1].connection);
  net.step(2);
  expect(seats[1].heard).toEqual([]);
  hidden.despawn();
  server.send(News, { n: 1 });
  net.step();
  expect(seats.map(({ heard }) => new Set(heard))).toEqual([new Set(['1']), new Set([null, '1'])]);
});

test('calls that wait for a node on its way keep their bits while later ones are encoded', () => {
  const { net, server, seats } = start(2, { limits: { snapshotEntities: 16 } });
  const towers = Array.from({ length: 400 }, () => server.world.spawn(Tower));
  for (const { node } of towers) node!.container = 'cellar';
  net.step();
  seats[1].view.subscribe('cellar');
  const numbers = Array.from({ length: 20 }, (_, i) => i);
  for (const n of numbers) {
    towers[0].call(Bell.rpcs.ring, { n });
    server.send(News, { n, text: '!'.repeat(100) }, seats[0].connection);
    net.step();
  }
  expect(seats[1].heard).toEqual([]);
  net.step(20);
  expect(seats[1].heard).toEqual(numbers.map((n) => `ring ${n}`));
});
