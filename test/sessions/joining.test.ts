import { ReplicationError, room } from 'replicore';
import { describe, expect, test } from 'vitest';
import { deferred, Door, failure, game, Gate, Health, heardBy, Player, Say, turn } from './game.js';
import { start } from './net.js';

const nothing = (): void => {};
const raise = (error: Error): never => {
  throw error;
};

describe('authenticate', () => {
  test('E1: it gets the token and the join fields, and its result is connection.auth', () => {
    const authenticate = (token: string | undefined, { join }: { join: { name: string } }) => `${join.name}:${token}`;
    const { net } = start(room(game, { authenticate }, nothing));
    const [alice, guest] = [net.join({ token: 'clé 🔑', join: { name: 'Alice', level: 9 } }), net.join()];
    expect(net.connectionOf(alice)).toMatchObject({ auth: 'Alice:clé 🔑', join: { name: 'Alice', level: 9 } });
    expect(net.connectionOf(guest)).toMatchObject({ auth: 'guest:undefined', join: { name: 'guest', level: 1 } });
  });

  test.each([false, null, undefined, '', 0])('E2: a result of %j refuses with CONNECTION_FAILURE', async (result) => {
    for (const authenticate of [() => result, async () => result]) {
      const { net, server } = start(room<unknown, unknown>(game as never, { authenticate }, nothing));
      const seen: unknown[] = [];
      server.onJoin((connection) => seen.push(connection));
      server.onLeave((connection) => seen.push(connection));
      const client = net.join();
      await turn();
      net.settle();
      expect([client.closeReason, seen]).toEqual([failure('CONNECTION_FAILURE', 'not authenticated'), []]);
    }
  });

  test('a client that leaves or is stopped meanwhile never joins', async () => {
    const auth = deferred<boolean>();
    const { net, server } = start(room(game, { authenticate: () => auth.promise }, nothing));
    const seen: unknown[] = [];
    server.onJoin((connection) => seen.push(connection));
    const [leaver, stayer] = [net.join(), net.join()];
    leaver.close();
    net.settle();
    server.stop();
    auth.resolve(true);
    await turn();
    net.settle();
    expect([seen, stayer.closeReason]).toEqual([[], failure('SHUTDOWN')]);
  });
});

describe.each(['authenticate', 'onJoin'])('when %s fails', (callback) => {
  async function joinWith(fail: () => unknown) {
    const { net, server, errors } = start(
      room(game, callback === 'authenticate' ? { authenticate: fail } : {}, nothing),
    );
    server.world.spawn(Gate);
    server.onJoin((owner) => server.world.spawn(Player, { owner }));
    if (callback === 'onJoin') server.onJoin(fail);
    const client = net.join();
    await turn();
    net.settle();
    expect([client.world.query(Door), server.world.query(Health), server.connections]).toEqual([[], [], []]);
    return { reason: client.closeReason, errors: errors.splice(0) };
  }

  describe.each([
    ['at once', (error: Error) => () => raise(error)],
    ['later', (error: Error) => async () => raise(error)],
  ])('%s', (_, failing) => {
    test.each([new Error('secret'), new ReplicationError('BAD_VALUE', 'secret')])(
      'the server hears of a $name, and the client does not',
      async (error) => {
        const { reason, errors } = await joinWith(failing(error));
        expect(errors).toEqual([failure('HANDLER_FAILED', `${callback} threw: secret`)]);
        expect(reason).toEqual(failure('CONNECTION_FAILURE', /^(?!.*secret)/));
      },
    );

    test('a reason that is meant for the client reaches it', async () => {
      const result = await joinWith(failing(new ReplicationError('CONNECTION_FAILURE', 'Banned until Monday.')));
      expect(result).toEqual({ reason: failure('CONNECTION_FAILURE', 'Banned until Monday.'), errors: [] });
    });
  });
});

test('E1: nothing is sent before authenticate and every onJoin have resolved', async () => {
  const steps = [deferred<boolean>(), deferred<boolean>(), deferred<boolean>()];
  const { net, server } = start(room(game, { authenticate: () => steps[0].promise }, nothing));
  server.world.spawn(Gate);
  server.onJoin((connection) => (server.send(Say, { text: 'first' }, connection), steps[1].promise));
  server.onJoin((connection) => steps[2].promise.then(() => server.send(Say, { text: 'second' }, connection)));
  const asked: string[] = [];
  server.handle(Say, ({ text }) => void asked.push(text));
  const client = net.join();
  const heard = heardBy(client);
  client.send(Say, { text: 'early' });
  for (const step of steps) {
    net.step(100);
    expect([client.stats.bytesReceived, client.status, asked]).toEqual([0, 'connecting', []]);
    step.resolve(true);
    await turn();
  }
  net.step();
  expect([client.world.query(Door).length, heard, asked]).toEqual([1, ['first', 'second'], ['early']]);
});

test('E2: a join that never resolves ends on both sides, and frees its place', () => {
  const { net, server } = start(room(game, { capacity: 1 }, nothing));
  const stop = server.onJoin(() => deferred().promise);
  const stuck = net.join({ limits: { silenceMs: 60_000 } });
  net.step(510);
  expect([stuck.closeReason, server.connections]).toEqual([failure('TIMEOUT', 'Joining'), []]);
  stop();
  const next = net.join();
  net.step();
  expect(next.status).toBe('connected');
});

test('a kick in onJoin skips the listeners after it, as removing one does', () => {
  const { net, server } = start(game);
  const log: string[] = [];
  server.onJoin((connection) => (connection.id === 1 ? connection.kick('Not you.') : stop()));
  const stop = server.onJoin(() => log.push('second'));
  const [kicked, other] = [net.join(), net.join()];
  net.settle();
  expect([log, kicked.closeReason, other.status]).toEqual([[], failure('DISCONNECTION', 'Not you.'), 'connected']);
});

describe('capacity', () => {
  test('E2: a full room refuses with CONNECTION_FAILURE until someone leaves', async () => {
    const { net } = start(room(game, { capacity: 2, authenticate: async () => true }, nothing));
    const clients = [net.join(), net.join(), net.join()];
    await turn();
    net.settle();
    expect(clients.map(({ closeReason }) => closeReason)).toEqual([
      undefined,
      undefined,
      failure('CONNECTION_FAILURE', 'full'),
    ]);
    clients[0].close();
    net.settle();
    const next = net.join();
    await turn();
    net.settle();
    expect(next.identity).toBe(3);
  });

  test('the game never sees more connections than that, even while a leaver has calls waiting', () => {
    const { net, server } = start(room(game, { capacity: 1 }, nothing));
    const counts: number[] = [];
    server.onJoin(() => counts.push(server.connections.length));
    server.handle(Say, () => void net.join());
    const alice = net.join();
    net.settle();
    alice.send(Say, { text: 'bye' });
    alice.close();
    net.settle();
    expect(counts).toEqual([1]);
  });

  test.each([0, 1.5, NaN, '2'])('%j is no capacity', (capacity) => {
    expect(() => room(game, { capacity } as never, nothing)).toThrow(failure('BAD_DEFINITION', 'capacity'));
  });
});

test.each([
  [{ join: { level: 10 } }, 'level'],
  [{ join: { name: 5 } }, 'name'],
  [{ join: { colour: 'red' } }, 'colour'],
  [{ token: 5 }, 'token'],
  [{ tokn: 'x' }, 'tokn'],
])('joining with %j throws at the caller, and names %s', (options, name) => {
  const { net, server } = start(game);
  expect(() => net.join(options as never)).toThrow(name);
  net.settle();
  expect(server.connections).toEqual([]);
});
