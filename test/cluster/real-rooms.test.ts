/** Rooms that are on one server, and are found from any. */
import { room, type Server, t } from 'replicore';
import { listRooms } from 'replicore/client';
import { expect, test, vi } from 'vitest';
import { until } from '../../bench/cluster/rig.js';
import { NatsBus } from '../../src/nats/bus.js';
import { game } from '../sessions/game.js';
import { brokerOf, client, member } from './real-rig.js';

const WAIT = { timeout: 30_000 };

async function hosts(count: number, options: Parameters<typeof room>[1] = {}, leaseMs = 30_000) {
  const broker = await brokerOf();
  const authenticate = vi.fn(() => true);
  const all = await Promise.all(
    Array.from({ length: count }, async () => {
      const made: Server[] = [];
      const def = room(game, { authenticate, ...options }, (server) => void made.push(server as never));
      return Object.assign(await member(broker, def, { leaseMs }), { made });
    }),
  );
  const sizes = (): number[] => all.flatMap(({ made }) => made.map(({ connections }) => connections.length));
  return { broker, all, sizes, authenticate };
}

test('a room is joined by its id, and resumed, through any server, with one authentication', async () => {
  const {
    all: [a, b],
    authenticate,
  } = await hosts(2, { reconnectMs: 20_000 });
  const { id } = await a.rooms.create('keep', { private: true });
  const first = await client(b.url, { id });
  expect([first.roomId, a.made[0].connections.length, authenticate.mock.calls.length]).toEqual([id, 1, 1]);
  const second = await client(b.url, { resume: first.resumeToken });
  expect([second.roomId, a.made[0].connections.length, b.made.length]).toEqual([id, 1, 0]);
  expect(await b.rooms.list()).toEqual([]);
  for (const wrong of ['nowhere', '> *', 'x'.repeat(200)])
    await expect(client(b.url, { id: wrong })).rejects.toThrow('no room with the id');
  expect([...a.errors, ...b.errors]).toEqual([]);
});

test('every server lists every room as it changes, but not those of one that drains', async () => {
  const {
    all: [a, b],
  } = await hosts(2, { capacity: 2 });
  const { id } = await a.rooms.create('keep');
  await new Promise((resolve) => setTimeout(resolve, 5));
  const second = await b.rooms.create('keep', { locked: true });
  await client(a.url, { id });
  a.made[0].metadata = { map: 'bog' };
  const expected = [
    { id, players: 1, metadata: { map: 'bog' } },
    { id: second.id, locked: true },
  ];
  for (const host of [a, b]) await expect.poll(() => listRooms(host.url), WAIT).toMatchObject(expected);
  expect(await listRooms(b.url, { open: true })).toMatchObject([{ id }]);
  b.made[0].stop();
  await expect.poll(() => a.rooms.list(), WAIT).toMatchObject([{ id }]);
  void a.drain(60_000);
  await expect.poll(() => b.rooms.list(), WAIT).toEqual([]);
  expect((await client(a.url)).roomId).toBe(b.made[1].id);
});

test('clients that come to different servers at once meet, and the rooms spread over the servers', async () => {
  const { all, sizes } = await hosts(3, { capacity: 3, options: { table: t.int() } });
  // A host has heard of another once it lists a room of it.
  await Promise.all(all.map((host) => host.rooms.create('keep', { options: { table: -1 } })));
  for (const host of all) await expect.poll(() => host.rooms.list(), WAIT).toHaveLength(3);
  for (let table = 0; table < 20; table++) await Promise.all(all.map(({ url }) => client(url, { options: { table } })));
  expect(sizes().filter((size) => size > 0)).toEqual(Array(20).fill(3));
  expect(all.filter(({ made }) => made.length > 1).length).toBeGreaterThan(1);
  await expect(client(all[0].url, { options: { table: 0 }, create: false })).rejects.toThrow('no room of keep is open');
});

test('a seat is reserved from one server, taken through a second, and in a room of a third', async () => {
  const {
    all: [a, b, c],
  } = await hosts(3, { capacity: 1 });
  const { id } = await c.rooms.create('keep', { locked: true });
  const seat = await a.rooms.reserve(id, { data: { team: 2 } });
  await expect(b.rooms.reserve(id)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  await expect(b.rooms.reserve('nowhere')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(b.rooms.reserve(id, { expiresMs: -1 })).rejects.toMatchObject({ code: 'BAD_ARGUMENT' });
  await client(b.url, { seat });
  expect(c.made[0].connections[0].seat).toEqual({ team: 2 });
  await expect(client(a.url, { seat })).rejects.toThrow('taken already');
});

test('a seat in a shared world leads to the server that keeps it', async () => {
  const {
    all: [a, b],
  } = await hosts(2, { permanent: true }, 6000);
  await client(b.url, { seat: await a.rooms.reserve(a.made[0].id, { data: 'guest of honour' }) });
  expect(a.made[0].connections.map(({ seat }) => seat)).toEqual(['guest of honour']);
  expect(await b.rooms.list()).toHaveLength(1);
});

test('the rooms of a server that falls silent go, and come back with it, also after the store was lost', async () => {
  const {
    broker,
    all: [a, b],
  } = await hosts(2, {}, 600);
  const { id } = await a.rooms.create('keep');
  await expect.poll(() => b.rooms.list(), WAIT).toMatchObject([{ id }]);
  const mute = vi.spyOn(NatsBus.prototype, 'put').mockImplementation((...args) => args[3](new Error('cut off')));
  await expect.poll(() => b.rooms.list(), WAIT).toEqual([]);
  mute.mockRestore();
  await broker.kill();
  broker.loseStore();
  await client(a.url, { id });
  await broker.start();
  const c = await member(
    broker,
    room(game, {}, () => {}),
    { leaseMs: 600 },
  );
  await until('a new server knows it', async () => (await c.rooms.list())[0]?.players === 1);
});

test('a server behind a proxy must be given its address', async () => {
  const broker = await brokerOf();
  const def = room(game, {}, () => {});
  await expect(member(broker, def, {}, { proxies: 1 })).rejects.toThrow('Give cluster an address');
});
