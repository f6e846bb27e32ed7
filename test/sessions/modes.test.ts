import { Client, type Endpoint, joinLocal, room, Server } from 'replicore';
import { offline } from 'replicore/client';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Door, errorsOf, failure, game, Gate, Health, heardBy, Player, Say, TICK_MS } from './game.js';
import { start } from './net.js';

function keepWith(log: string[], token?: string) {
  return room(game, { authenticate: (given) => given === token }, (server) => {
    errorsOf(server);
    server.world.spawn(Gate);
    server.handle(Door.rpcs.toggle, (gate) => void (gate.get(Door).open = !gate.get(Door).open));
    server.onStart(() => log.push('start'));
    server.onJoin((connection) => {
      log.push(`join ${connection.id} ${server.mode}`);
      server.world.spawn(Player, { owner: connection });
      server.send(Say, { text: 'welcome' }, connection);
    });
    server.onLeave(({ id }, { code }) => log.push(`leave ${id} ${code}`));
    server.onDispose(() => log.push('end'));
  });
}

test('E1: a dedicated server reports start, join, leave and end, in that order', () => {
  const log: string[] = [];
  const { net, server } = start(keepWith(log));
  const [alice, bob] = [net.join(), net.join()];
  const statuses: string[] = [alice.status];
  alice.onStatus((status) => statuses.push(status));
  net.settle();
  expect([alice.mode, alice.identity, bob.identity]).toEqual(['client', 1, 2]);
  alice.close();
  net.settle();
  expect(bob.world.query(Health).map((player) => player.node!.isOwner)).toEqual([true]);
  server.stop();
  server.stop();
  expect(statuses).toEqual(['connecting', 'connected', 'closed']);
  expect(log).toEqual([
    'start',
    'join 1 dedicated',
    'join 2 dedicated',
    'leave 1 DISCONNECTION',
    'leave 2 SHUTDOWN',
    'end',
  ]);
});

test('E1: a listen server has a local player beside the remote ones', () => {
  const log: string[] = [];
  const { net, server } = start(keepWith(log), { link: { latencyMs: 50 } });
  const local = joinLocal(server);
  const remote = net.join();
  net.settle();
  expect([local.mode, server.mode, remote.mode]).toEqual(['listen', 'listen', 'client']);
  local.world.first(Door)!.call(Door.rpcs.toggle, {});
  net.step();
  expect([local, remote].map(({ world }) => world.first(Door)!.get(Door).open)).toEqual([true, false]);
  net.step(600);
  expect(remote.world.first(Door)!.get(Door).open).toBe(true);
  expect([local.status, local.stats.roundTripMs, server.connections[0].stats.roundTripMs]).toEqual(['connected', 0, 0]);
  server.stop();
  expect(local.closeReason).toEqual(failure('SHUTDOWN'));
  expect(joinLocal(server).closeReason).toEqual(failure('SHUTDOWN'));
});

test('E1: a host of your own needs only a transport and the time', () => {
  const server = new Server(keepWith([]));
  const endpoint: Endpoint = server.accept({ send: (bytes) => client.receive(bytes, 0), close: () => client.closed() });
  const broken = (): never => {
    throw new Error('already closed');
  };
  const client: Client = new Client(game, { send: (bytes) => endpoint.receive(bytes, 0), close: broken });
  server.step(0);
  client.update(0);
  expect(client.world.query(Health)).toHaveLength(1);
  expect(() => server.step(NaN)).toThrow(failure('BAD_ARGUMENT', 'time'));
  expect(() => client.update(NaN)).toThrow(failure('BAD_ARGUMENT', 'time'));
  client.close();
  expect(client.status).toBe('closed');
});

describe('offline', () => {
  afterEach(() => void vi.useRealTimers());

  async function play(log: string[], manual: boolean): Promise<Client> {
    vi.useFakeTimers();
    const joining = offline(keepWith(log), { manual });
    await vi.advanceTimersByTimeAsync(TICK_MS);
    return joining;
  }

  test('E1: an offline game runs by itself, and closing its client stops it', async () => {
    const log: string[] = [];
    const client = await play(log, false);
    const heard = heardBy(client);
    client.world.first(Door)!.call(Door.rpcs.toggle, {});
    await vi.advanceTimersByTimeAsync(2 * TICK_MS);
    expect([client.mode, client.world.first(Door)!.get(Door).open, heard]).toEqual(['offline', true, ['welcome']]);
    client.close();
    expect(log).toEqual(['start', 'join 1 offline', 'leave 1 DISCONNECTION', 'end']);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('a manual game loop may pause for minutes', async () => {
    const client = await play([], true);
    client.world.first(Door)!.call(Door.rpcs.toggle, {});
    await vi.advanceTimersByTimeAsync(120_000);
    expect(client.world.first(Door)!.get(Door).open).toBe(false);
    client.update();
    expect([client.closeReason, client.world.first(Door)!.get(Door).open]).toEqual([undefined, true]);
    client.close();
  });

  test.each([
    ['CONNECTION_FAILURE', { token: 'wrong' }],
    ['OUT_OF_RANGE', { join: { level: 10 } }],
  ])('a join that fails with %s disposes of the server', async (code, options) => {
    vi.useFakeTimers();
    const log: string[] = [];
    await expect(offline(keepWith(log), options)).rejects.toEqual(failure(code));
    expect([log, vi.getTimerCount()]).toEqual([['start', 'end'], 0]);
  });
});
