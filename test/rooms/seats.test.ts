import { createServer } from 'node:http';
import { Server, t } from 'replicore';
import { listRooms } from 'replicore/client';
import { describe, expect, test } from 'vitest';
import { hosted, joined, listening, nextSaid, until } from '../hosts/loopback.js';
import { failure, game, Say } from '../sessions/game.js';
import { refusal, watched } from './rig.js';

describe('reserved seats', () => {
  test('a lobby makes a match that only its players can enter', async () => {
    const match = watched({ capacity: 2, clientsCreate: false });
    const lobby = watched({ permanent: true }, (server) =>
      server.onJoin(async () => {
        if (server.connections.length < 2) return;
        const { id } = await server.rooms.create(match.def, { locked: true });
        for (const player of server.connections)
          server.send(Say, { text: await server.rooms.reserve(id, { data: { was: player.id } }) }, player);
      }),
    );
    const { url } = await hosted({ lobby: lobby.def, match: match.def });
    const seats = await Promise.all([1, 2].map(async () => nextSaid(await joined(url, { room: 'lobby' }))));
    await expect(joined(url, { id: match.made[0].id })).rejects.toEqual(refusal('locked'));
    for (const seat of seats) await joined(url, { seat });
    expect(new Set(match.made[0].connections.map(({ seat }) => seat))).toEqual(new Set([{ was: 1 }, { was: 2 }]));
  });

  test('a seat counts against the capacity, works once, and survives a failed authentication', async () => {
    const { def, made, sizes } = watched({ capacity: 2, authenticate: (token) => token !== 'wrong' });
    const { url, rooms } = await hosted(def);
    await joined(url);
    const [{ id }] = made;
    const seat = await rooms.reserve(id);
    await expect(rooms.reserve(id)).rejects.toEqual(failure('LIMIT_EXCEEDED', 'no seat left'));
    await expect(joined(url, { id })).rejects.toEqual(refusal('full'));
    await joined(url);
    await expect(joined(url, { seat, token: 'wrong' })).rejects.toEqual(refusal('not authenticated'));
    for (const wish of [{ seat: `${id}.guess` }, { seat: id }, { seat, id: made[1].id }])
      await expect(joined(url, wish)).rejects.toEqual(refusal('seat is unknown'));
    const tries = await Promise.allSettled([joined(url, { seat }), joined(url, { seat })]);
    expect([tries.map(({ status }) => status).sort(), sizes()]).toEqual([
      ['fulfilled', 'rejected'],
      [2, 1],
    ]);
    expect(made[0].connections.map((one) => one.seat)).toEqual([undefined, null]);
  });

  test('a seat keeps an empty room until it expires', async () => {
    const { def, made, disposed } = watched({ capacity: 2 });
    const { url, rooms } = await hosted(def);
    const { id } = await rooms.create(def);
    const [short, long] = [await rooms.reserve(id, { expiresMs: 1 }), await rooms.reserve(id)];
    await until(() => made[0].tick > 3);
    await expect(joined(url, { seat: short })).rejects.toEqual(refusal('expired'));
    await joined(url, { seat: long });
    await rooms.reserve((await rooms.create(def)).id, { expiresMs: 1 });
    await until(() => disposed.length === 1);
    expect(disposed[0]).toBe(made[1]);
  });

  test('wrong calls reject by name', async () => {
    const { def } = watched();
    const { rooms } = await hosted({ a: def, b: def });
    const { id } = await rooms.create('a');
    await expect(rooms.create(def)).rejects.toEqual(failure('BAD_ARGUMENT', 'several names'));
    await expect(rooms.list('c')).rejects.toEqual(failure('BAD_ARGUMENT', 'a, b'));
    await expect(rooms.create('a', { options: { x: 1 } })).rejects.toEqual(failure('BAD_VALUE', 'has no "x"'));
    await expect(rooms.reserve('gone')).rejects.toEqual(failure('NOT_FOUND'));
    await expect(rooms.reserve(id, { expiresMs: 0 })).rejects.toEqual(failure('BAD_ARGUMENT', 'expiresMs'));
    await expect(rooms.reserve(id, { data: 'x'.repeat(5000) })).rejects.toEqual(failure('LIMIT_EXCEEDED', '4096'));
    await expect(new Server(game).rooms.list()).rejects.toEqual(failure('BAD_ARGUMENT', 'serve'));
    expect(await rooms.list()).toMatchObject([{ id, reserved: 0 }]);
  });
});

describe('the listing', () => {
  test('shows the same to the server and over HTTP, without private rooms', async () => {
    const { def, made, sizes } = watched({ capacity: 3, options: { map: t.string({ default: 'dunes' }) } });
    const { url, rooms } = await hosted({ match: def, lobby: watched({ permanent: true }).def });
    const hidden = await rooms.create(def, { private: true });
    await joined(url, { room: 'match' });
    await joined(url, { id: hidden.id });
    const { id } = made[1];
    await rooms.reserve(id);
    made[1].metadata = { title: '<b>' };
    made[1].lock();
    const info = { id, room: 'match', options: { map: 'dunes' }, metadata: { title: '<b>' } };
    const expected = [{ ...info, players: 1, reserved: 1, capacity: 3, locked: true }];
    expect([await rooms.list(def), await listRooms(url, { room: 'match' })]).toEqual([expected, expected]);
    expect(await listRooms(url, { open: true })).toMatchObject([{ room: 'lobby', capacity: null }]);
    made[0].private = false;
    expect([(await listRooms(url)).length, sizes()]).toEqual([3, [1, 1]]);
    await expect(listRooms(url, { room: 'cellar' })).rejects.toEqual(refusal('match, lobby'));
  });

  test('comes in pages of 100', async () => {
    const { def, made } = watched();
    const { url, rooms } = await hosted(def);
    for (let i = 0; i < 130; i++) await rooms.create(def);
    const pages = [await listRooms(url), await listRooms(url, { offset: 100 })];
    expect([pages[0].length, pages.flat().map(({ id }) => id)]).toEqual([100, made.map(({ id }) => id)]);
  });

  test('says what is missing when it is off or not routed', async () => {
    const server = createServer((_, response) => response.setHeader('connection', 'close').end('home'));
    await listening(server);
    for (const options of [{ port: 0, listing: false }, { server }])
      await expect(listRooms((await hosted(watched().def, options)).url)).rejects.toEqual(refusal('host.handle'));
  });

  test('metadata is checked, and keeps its old value when refused', () => {
    const server = new Server(game);
    server.metadata = { round: 1 };
    expect(() => (server.metadata = { round: NaN })).toThrow(failure('BAD_VALUE', 'server.metadata.round') as Error);
    expect([server.metadata, Object.isFrozen(server.metadata)]).toEqual([{ round: 1 }, true]);
  });
});
