/** What a reload of `replicore dev` keeps, on real sockets. Each version of a game is made anew, as its modules would be. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type Client, component, map, message, prefab, protocol, Replicated, room, t, Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { expect, onTestFinished, test } from 'vitest';
import { Faults } from '../../src/cli/dev/faults.js';
import { Generation, type Outcome } from '../../src/cli/dev/generation.js';
import { Reloader } from '../../src/cli/dev/reloader.js';
import { until } from '../hosts/loopback.js';

function version({ fields = {}, gold = 1, children = {}, rocks = ['a'], options = { permanent: true } }: Shape = {}) {
  const Purse = component('Purse', { coins: t.int(), ...fields });
  const Loot = component('Loot', { gold: t.int() });
  const Hero = prefab('Hero', { components: [Replicated, Transform2D, Purse] });
  const Chest = prefab('Chest', { components: [Replicated, Loot.with({ gold })], children });
  const Tree = prefab('Tree', { components: [Replicated, Transform2D] });
  const yard = map('yard', { entities: Object.fromEntries(rocks.map((name) => [name, { prefab: Tree }])) });
  const Earn = message('Earn', {}, { to: 'server' });
  const join = { name: t.string({ default: '' }), ...fields };
  const game = protocol({
    name: 'keep',
    prefabs: [Hero, Chest, Tree],
    maps: [yard],
    messages: [Earn],
    join,
    space: { cell: 8 },
  });
  const made = { Purse, Loot, Hero, Chest, Tree, yard, Earn, game, log: [] as string[] };
  const rooms = (more: (server: never) => unknown = () => {}, first: (server: never) => unknown = () => {}) =>
    room(game, { ...options, authenticate: (token) => ({ token }) }, (server) => {
      first(server as never);
      const { world } = (self.server = server);
      world.load(yard);
      self.chest = world.spawn(Chest);
      server.onJoin((owner) => void owner.view.follow(world.spawn(Hero, { owner }), { radius: 20 }));
      server.handle(Earn, (_, from) => void from.owned[0].get(Purse)!.coins++);
      for (const name of ['onJoin', 'onDrop', 'onResume', 'onLeave', 'onDispose'] as const)
        server[name](() => made.log.push(name));
      return more(server as never);
    });
  const self = { ...made, rooms, server: undefined as never, chest: undefined as never };
  return self;
}
type Shape = { fields?: object; gold?: number; children?: object; rocks?: string[]; options?: object };

/** The part of `dev` round its generations. */
async function serveFirst(rooms: unknown) {
  let current: Generation | undefined;
  const errors: unknown[] = [];
  async function reload(rooms: unknown, restoreOptions = {}): Promise<Outcome> {
    const [old, code] = [current, { rooms, restoreOptions, limits: undefined, close: async () => {} }];
    const next = new Generation(code, old);
    let outcome!: Outcome;
    const onReady = (given: Outcome) => void ([current, outcome] = [next, given, old?.close(true)]);
    await next.start({ onError: (error) => errors.push(error) }, onReady).catch(async (error) => {
      await next.close(true);
      throw error;
    });
    return outcome;
  }
  await reload(rooms);
  const http = createServer().on('upgrade', (...args) => current!.upgrade(...args));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    await current!.close(false);
    http.close();
    expect(errors).toEqual([]);
  });
  const url = `ws://127.0.0.1:${(http.address() as { port: number }).port}`;
  async function join(game: never, options = {}): Promise<Client> {
    const client = await connect(game, url, { datagrams: false, ...options });
    onTestFinished(() => client.close());
    return client;
  }
  return { reload, join };
}

const idsIn = ({ world }) => [...world.query(Replicated)].map(({ id }) => id).sort();

test('a client goes on by itself, with its identity, avatar, view and calls, and nothing is made twice', async () => {
  const [a, b] = [version(), version()];
  const { reload, join } = await serveFirst(a.rooms());
  const client = await join(a.game, { token: 'secret', join: { name: 'Ada' } });
  const hero = client.world.single(a.Purse);
  a.chest.get(a.Loot).gold = 40;
  const [before, { identity, roomId }] = [idsIn(a.server), client];

  // Some arrive before the reload, some are lost in it, and some wait for the resume.
  for (let i = 0; i < 3; i++) client.send(a.Earn, {});
  expect(await reload(b.rooms())).toEqual({ rooms: 1, players: 1, isSeamless: true });
  for (let i = 0; i < 3; i++) client.send(a.Earn, {});
  await until(() => hero.get(a.Purse).coins >= 6);

  expect([hero.get(a.Purse).coins, hero.node.isOwner, client.identity, client.roomId]).toEqual([
    6,
    true,
    identity,
    roomId,
  ]);
  expect([idsIn(b.server), idsIn(client)]).toEqual([before, before]);
  expect(b.chest.get(b.Loot).gold).toBe(40);
  expect(b.server.connections).toMatchObject([{ id: identity, auth: { token: 'secret' }, join: { name: 'Ada' } }]);
  expect([a.log, b.log]).toEqual([['onJoin', 'onDispose'], ['onResume']]);
  expect((await join(b.game)).identity).toBe(identity + 1);
});

test('a new page takes the session over after definitions have changed', async () => {
  const a = version();
  const b = version({
    fields: { mana: t.int({ default: 7 }), rank: t.int() },
    gold: 5,
    rocks: ['new', 'a'],
    children: { lid: {} },
  });
  const { reload, join } = await serveFirst(a.rooms());
  const old = await join(a.game, { join: { name: 'Ada' } });
  const hero = a.server.world.single(a.Purse);
  hero.get(a.Purse).coins = 3;
  const opened = a.server.world.spawn(a.Chest, { with: { Loot: { gold: 0 } } });

  await reload(b.rooms());
  await until(() => old.closeReason !== undefined);
  expect(old.closeReason!.code).toBe('JIP_ERROR');
  const client = await join(b.game, { resume: old.resumeToken, join: { rank: 1 } });
  const mine = client.world.single(b.Purse);
  expect([client.identity, mine.id, mine.node.isOwner]).toEqual([old.identity, hero.id, true]);
  expect(mine.read(b.Purse)).toEqual({ coins: 3, mana: 7, rank: 0 });
  expect(b.server.connections[0].join).toEqual({ name: 'Ada', mana: 7, rank: 0 });
  // The setup's handle is good, and only a value that the game had not changed follows the prefab.
  expect([b.chest.get(b.Loot).gold, b.chest.child('lid')?.alive]).toEqual([5, true]);
  expect([...client.world.query(b.Loot)].map((chest) => chest.get(b.Loot).gold).sort()).toEqual([
    opened.get(a.Loot).gold,
    5,
  ]);
  expect([...client.world.query(Transform2D)].filter(({ prefab }) => prefab === b.Tree)).toHaveLength(2);
});

test('what the setup spawns in addition appears once, and what the game has despawned stays gone', async () => {
  const [a, b, c] = [version(), version(), version()];
  const { reload, join } = await serveFirst(a.rooms());
  await join(a.game);
  a.chest.despawn();
  const before = idsIn(a.server);
  let tree;
  await reload(b.rooms(undefined, ({ world }) => (tree = world.spawn(b.Tree))));
  const after = [...before, tree.id].sort();
  expect([idsIn(b.server), b.chest.alive]).toEqual([after, false]);
  await reload(c.rooms(({ world }) => (tree = world.spawn(c.Tree))));
  expect([idsIn(c.server), tree.alive]).toEqual([after, true]);
});

test('the world wins over a save that the setup restores', async () => {
  const [a, b] = [version(), version()];
  const { reload, join } = await serveFirst(a.rooms());
  const save = a.server.world.save();
  await join(a.game);
  a.chest.get(a.Loot).gold = 9;
  const before = idsIn(a.server);
  await reload(b.rooms(async ({ world }) => world.restore(await save)));
  expect([idsIn(b.server), b.chest.get(b.Loot).gold]).toEqual([before, 9]);
  expect(b.server.connections[0].owned).toHaveLength(1);
  expect(b.server.world.query(b.Loot)).toHaveLength(1);
});

const boom = () => {
  throw new Error('Boom');
};

test.for([
  ['a setup that throws', () => version().rooms(boom), /Boom/],
  ['a tick that throws', () => version().rooms((server) => server.onTick(boom)), /onTick threw: Boom/],
  ['a field that is gone', () => version().rooms(), /Purse.mana is no longer a field/],
  ['a kind that is gone', () => ({ other: version().rooms() }), /kind keep is running, but the kinds are now other/],
] as const)('%s leaves the old game and its players as they were', async ([name, roomsOf, message]) => {
  const a = version({ fields: { mana: t.int({ default: 0 }) } });
  const { reload, join } = await serveFirst(a.rooms());
  const client = await join(a.game);
  if (name.includes('field')) a.server.world.single(a.Purse).get(a.Purse).mana = 2;
  await expect(reload(roomsOf())).rejects.toThrow(message);
  client.send(a.Earn, {});
  await until(() => client.world.single(a.Purse).get(a.Purse).coins === 1);
  expect(a.log).toEqual(['onJoin']);
});

test('migrate carries over what would not fit', async () => {
  const [a, b] = [version({ fields: { mana: t.int({ default: 0 }) } }), version()];
  const { reload } = await serveFirst(a.rooms());
  a.server.world.spawn(a.Hero, { with: { Purse: { mana: 2 } } });
  function migrate({ entities }) {
    for (const { components } of entities) if (components.Purse) components.Purse = { coins: components.Purse.mana };
  }
  await reload(b.rooms(), { migrate });
  expect(b.server.world.single(b.Purse).get(b.Purse).coins).toBe(2);
});

test('rooms that were made on demand keep their ids, options, locks and seats', async () => {
  const shape = { options: { options: { stake: t.int() } } };
  const [a, b] = [version(shape), version(shape)];
  const { reload, join } = await serveFirst(a.rooms());
  const clients = [await join(a.game, { options: { stake: 1 } }), await join(a.game, { options: { stake: 2 } })];
  a.server.lock();
  a.server.metadata = { round: 3 };
  const seat = await a.server.rooms.reserve(a.server.id, { data: 'east' });
  const before = await a.server.rooms.list();

  expect(await reload(b.rooms())).toMatchObject({ rooms: 2, players: 2 });
  await until(() => b.log.length === 2 && clients.every(({ status }) => status === 'connected'));
  expect(await b.server.rooms.list()).toEqual(before);
  expect((await join(b.game, { seat })).roomId).toBe(clients[1].roomId);
});

test('code that changed while it was loading is neither run nor blamed', async () => {
  let printed = '';
  const print = (text: string) => void (printed += text);
  const terminal = { out: print, err: print };
  const reloader = new Reloader(new Faults('/game', terminal), terminal);
  onTestFinished(() => reloader.close());
  const [torn, whole] = [version(), version()];
  const loads = [boom, torn.rooms, whole.rooms];
  async function load() {
    const roomsOf = loads.shift()!;
    if (loads.length > 0) reloader.changed('/game/room.ts', { server: true, page: false });
    return { rooms: roomsOf(), restoreOptions: {}, close: async () => {} };
  }
  await reloader.start({ serveOptions: {}, generate() {}, load } as never);
  expect([printed, torn.server, whole.chest.alive]).toEqual(['', undefined, true]);
});
