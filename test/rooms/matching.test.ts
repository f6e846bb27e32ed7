import { type Client, room, Server, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { closeOf, hosted, joined, until } from '../hosts/loopback.js';
import { deferred, failure, game } from '../sessions/game.js';
import { rawSocket, refusal, reports, watched } from './rig.js';

const crowd = (count: number, one: (i: number) => Promise<Client>) =>
  Promise.all(Array.from({ length: count }, (_, i) => one(i)));

describe('join or create', () => {
  test('rooms fill one by one, and a freed seat is used again', async () => {
    const { def, made, sizes } = watched({ capacity: 2 });
    const { url } = await hosted(def);
    expect(made).toEqual([]);
    const [first] = [await joined(url), await joined(url), await joined(url)];
    expect(sizes()).toEqual([2, 1]);
    first.close();
    await until(() => sizes()[0] === 1);
    await joined(url);
    expect(sizes()).toEqual([2, 1]);
    expect(made[0].id).not.toBe(made[1].id);
  });

  test('a crowd is split exactly, with slow authentication, setup and onJoin', async () => {
    const soon = (ms: number) => new Promise<true>((resolve) => setTimeout(resolve, ms, true));
    const { def, sizes } = watched({ capacity: 4, authenticate: (token) => soon(Number(token)) }, (server) => {
      server.onJoin(() => soon(10));
      return soon(20);
    });
    const { url } = await hosted(def);
    await crowd(42, (i) => joined(url, { token: `${(i * 7) % 40}` }));
    expect(sizes()).toEqual([...Array<number>(10).fill(4), 2]);
  });

  test('of a crowd that asks for one room, only its capacity gets in', async () => {
    const go = deferred<true>();
    let asked = 0;
    const { def, sizes } = watched({ capacity: 3, authenticate: () => (asked++, go.promise) });
    const host = await hosted(def);
    const { id } = await host.rooms.create(def);
    const tries = Promise.allSettled(Array.from({ length: 10 }, () => joined(host.url, { id })));
    await until(() => asked === 10);
    go.resolve(true);
    const refused = (await tries).filter((one) => one.status === 'rejected').map(({ reason }) => reason as unknown);
    expect([sizes(), refused, asked]).toEqual([[3], Array(7).fill(refusal('full, at 3')), 10]);
  });

  test('strangers, and clients that leave while they are checked, run no setup', async () => {
    const go = deferred<true>();
    let asked = 0;
    const { errors, options } = reports();
    const { def, made } = watched({
      authenticate: (token) => (token === 'bug' ? JSON.parse('{') : token === undefined && (asked++, go.promise)),
    });
    const { url } = await hosted(def, options);
    for (const token of ['wrong', 'bug'])
      await expect(joined(url, { token, create: true })).rejects.toEqual(refusal('not authenticated'));
    const { socket, hello, ended } = await rawSocket(url);
    socket.send(hello);
    await until(() => asked === 1);
    socket.send('text');
    await ended;
    go.resolve(true);
    await expect(joined(url, { token: 'wrong' })).rejects.toThrow();
    expect([made, errors]).toEqual([[], [failure('HANDLER_FAILED', 'authenticate')]]);
  });

  test('create makes a new room, or never one', async () => {
    const { def, sizes } = watched();
    const { url } = await hosted(def);
    await expect(joined(url, { create: false })).rejects.toEqual(refusal('no room of keep is open'));
    for (const create of [true, true, false]) await joined(url, { create });
    expect(sizes()).toEqual([2, 1]);
  });

  test('an id finds its room among several kinds', async () => {
    const [lobby, match] = [watched(), watched({ clientsCreate: false })];
    const host = await hosted({ lobby: lobby.def, match: match.def });
    await expect(joined(host.url, { room: 'match' })).rejects.toEqual(refusal('no room of match'));
    await expect(joined(host.url, { room: 'match', create: true })).rejects.toEqual(refusal('may not create'));
    const { id } = await host.rooms.create('match');
    await joined(host.url, { id });
    await expect(joined(host.url, { id, room: 'lobby' })).rejects.toEqual(refusal('of the kind match'));
    await expect(joined(host.url, { id: '__proto__' })).rejects.toEqual(refusal('no room with the id'));
    expect([lobby.sizes(), match.sizes()]).toEqual([[], [1]]);
  });

  test('a locked room takes nobody, and matching passes it by', async () => {
    const { def, made, sizes } = watched();
    const { url } = await hosted(def);
    await joined(url);
    made[0].lock();
    await expect(joined(url, { id: made[0].id })).rejects.toEqual(refusal('locked'));
    await joined(url);
    made[0].unlock();
    await joined(url);
    expect(sizes()).toEqual([2, 1]);
  });

  test('a room that its setup locks takes only the client that it was made for', async () => {
    const go = deferred();
    let asked = 0;
    const { def, sizes } = watched({ authenticate: () => ++asked }, (server) => go.promise.then(() => server.lock()));
    const { url } = await hosted(def);
    const all = crowd(3, () => joined(url));
    await until(() => asked === 3);
    go.resolve();
    await all;
    expect(sizes()).toEqual([1, 1, 1]);
  });
});

describe('options', () => {
  const fields = {
    mode: t.enum(['duel', 'teams']),
    size: t.int({ min: 1, max: 9, default: 4 }),
    extra: t.json({ default: null }),
  };

  test('they create rooms and match them, with defaults filled in and keys in any order', async () => {
    const { def, made, sizes } = watched({ options: fields });
    const { url } = await hosted(def);
    for (const options of [
      { mode: 'duel' },
      { size: 4, mode: 'duel' },
      { mode: 'teams' },
      { mode: 'duel', extra: { a: 1, b: 2 } },
      { mode: 'duel', extra: { b: 2, a: 1 } },
    ])
      await joined(url, { options });
    expect(sizes()).toEqual([2, 1, 2]);
    expect(made[1].options).toEqual({ mode: 'teams', size: 4, extra: null });
  });

  test.each([
    ['{"mode":"solo"}', 'options.mode must be one of'],
    ['{"mode":"duel","size":10}', 'options.size'],
    ['{"mode":"duel","sise":1}', 'has no "sise"'],
    ['{"mode":"duel","__proto__":{}}', 'has no "__proto__"'],
    ['{}', 'lacks "mode"'],
    ['null', 'options must be an object'],
    ['{', 'not JSON'],
    [`{"mode":"duel","extra":${'['.repeat(99)}${']'.repeat(99)}}`, 'nests deeper'],
  ])('%s is refused by name', async (text, why) => {
    const { def, made } = watched({ options: fields });
    const { url } = await hosted(def);
    const { ended } = await rawSocket(`${url}?options=${encodeURIComponent(text)}`);
    expect([await ended, made]).toEqual([refusal(why), []]);
  });

  test('a server that stands alone takes them too', () => {
    const duel = room(game, { options: fields }, () => {});
    expect(new Server(duel, { options: { mode: 'teams' } }).options.mode).toBe('teams');
    expect(() => new Server(duel)).toThrow(failure('BAD_VALUE', 'lacks "mode"') as Error);
  });

  test.each([
    [{ options: { tags: t.list(t.set(t.int())) } }, 'options.tags'],
    [{ options: { who: t.ref() } }, 'options.who'],
    [{ options: { size: 4 } }, 'options.size'],
    [{ permanent: true, emptyMs: 5 }, 'emptyMs has no effect'],
    [{ permanent: 'yes' }, 'permanent'],
    [{ reconnectMs: -1 }, 'reconnectMs'],
  ])('a wrong definition is refused (%#)', (options, why) => {
    expect(() => room(game, options as never, () => {})).toThrow(failure('BAD_DEFINITION', why) as Error);
  });
});

describe('disposal', () => {
  test('a room ends with its last player, and the next player gets a new one', async () => {
    const { def, made, disposed } = watched();
    const { url } = await hosted(def);
    (await joined(url)).close();
    await until(() => disposed.length === 1);
    await expect(joined(url, { id: made[0].id })).rejects.toEqual(refusal('may have ended'));
    await joined(url);
    expect([made.length, disposed.length]).toEqual([2, 1]);
  });

  test('so does one whose only client onJoin refused', async () => {
    const { def, disposed } = watched({}, (server) => server.onJoin((connection) => connection.kick()));
    await expect(joined((await hosted(def)).url)).rejects.toThrow('Kicked');
    expect(await until(() => disposed.length === 1)).toBe(true);
  });

  test.each([{ emptyMs: 600_000 }, { permanent: true }])('with %j it lasts', async (options) => {
    const { def, made, disposed, sizes } = watched(options);
    const { url } = await hosted(def);
    (await joined(url)).close();
    await until(() => sizes()[0] === 0);
    const { tick } = made[0];
    await until(() => made[0].tick > tick + 3);
    await joined(url);
    expect([sizes(), disposed]).toEqual([[1], []]);
  });

  test('a permanent room starts with the host, and is never doubled', async () => {
    const { def, made } = watched({ permanent: true, capacity: 1 });
    const host = await hosted(def);
    expect(made).toHaveLength(1);
    const client = await joined(host.url);
    await expect(joined(host.url)).rejects.toEqual(refusal('full'));
    await expect(joined(host.url, { create: true })).rejects.toEqual(refusal('only one'));
    await expect(host.rooms.create(def)).rejects.toEqual(failure('BAD_ARGUMENT', 'only one'));
    made[0].stop();
    expect([await closeOf(client), made.length]).toEqual([failure('SHUTDOWN'), 1]);
  });

  test('a room is not set up while the one before it is still saving', async () => {
    const saved = deferred();
    const log: string[] = [];
    let asked = 0;
    const { def, disposed } = watched({ authenticate: () => ++asked }, (server) => {
      log.push('load');
      server.onDispose(() => saved.promise.then(() => log.push('save')));
    });
    const { url } = await hosted(def);
    (await joined(url)).close();
    await until(() => disposed.length === 1);
    const next = joined(url);
    await until(() => asked === 2);
    saved.resolve();
    await next;
    expect(log).toEqual(['load', 'save', 'load']);
  });
});
