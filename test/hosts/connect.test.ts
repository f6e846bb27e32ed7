import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { protocol, room } from 'replicore';
import { connect } from 'replicore/client';
import { describe, expect, test } from 'vitest';
import { definition, Door, failure, game, Gate, Health, heardBy, Player, Say, turn } from '../sessions/game.js';
import { closeOf, hosted, joined, listening, nextSaid, startKeep, until } from './loopback.js';

test('connect resolves with the first state, and a welcome reaches a handler that is added after it', async () => {
  const { host } = await startKeep();
  const client = await connect(game, `ws://localhost:${host.port}`);
  expect([client.mode, client.status, client.world.first(Health)!.node!.isOwner]).toEqual([
    'client',
    'connected',
    true,
  ]);
  expect(await nextSaid(client)).toBe('welcome');
  client.close();
});

test('E1: async authenticate and onJoin finish before anything is sent', async () => {
  const sent: number[] = [];
  const authenticate = async (token?: string) => (await turn(), token === 'key' && { user: 'alice' });
  const host = await hosted(
    room(game, { capacity: 1, permanent: true, authenticate }, (server) => {
      server.onJoin(async (connection) => {
        await new Promise<void>((resolve) => server.after(100, resolve));
        sent.push(connection.stats.bytesSent);
        server.world.spawn(Player, { owner: connection, with: { Health: { hp: connection.join.level } } });
        server.send(Say, { text: connection.auth.user }, connection);
      });
    }),
  );
  await expect(connect(game, host.url)).rejects.toEqual(failure('CONNECTION_FAILURE', 'not authenticated'));
  const client = await joined(host.url, { token: 'key', join: { level: 7 } });
  expect([sent, client.world.first(Health)!.get(Health).hp, await nextSaid(client)]).toEqual([[0], 7, 'alice']);
  await expect(connect(game, host.url, { token: 'key' })).rejects.toEqual(failure('CONNECTION_FAILURE', 'full'));
});

test('E1: both sides measure the round trip, whatever clock the game loop has', async () => {
  const { host, server } = await startKeep();
  const client = await joined(host.url, { manual: true });
  const loopMs = (): number => Date.now();
  await until(() => (client.update(loopMs()), client.stats.packetsSent >= 5 && client.stats.jitterMs > 0));
  for (const { roundTripMs, bytesSent, bytesReceived } of [client.stats, server.connections[0].stats])
    expect(Math.min(roundTripMs, bytesSent, bytesReceived)).toBeGreaterThan(0);
});

test('P2: with manual, callbacks run only inside update', async () => {
  const { host, server } = await startKeep();
  const client = await joined(host.url, { manual: true });
  const log = heardBy(client);
  client.world.onChange(Door, 'open', () => log.push('change'));
  client.world.onDespawn(Gate, () => log.push('despawn'));
  client.onClose(({ code }) => log.push(code));
  const gate = server.world.first(Door)!;
  gate.get(Door).open = true;
  server.after(60, () => gate.despawn());
  server.after(300, () => server.stop());
  await until(() => server.connections.length === 0);
  await host.close();
  expect([log, client.status, client.world.first(Door)!.get(Door).open]).toEqual([[], 'connected', false]);
  client.update();
  expect(log).toEqual(['welcome', 'change', 'despawn', 'SHUTDOWN']);
});

describe('E2', () => {
  test('DISCONNECTION for a kick and a close, and SHUTDOWN when the host closes', async () => {
    const { host, server, left } = await startKeep();
    const [kicked, leaver, stayer] = [await joined(host.url), await joined(host.url), await joined(host.url)];
    server.connections[0].kick('Too loud.');
    expect(await closeOf(kicked)).toEqual(failure('DISCONNECTION', 'Too loud.'));
    leaver.close();
    await until(() => stayer.world.query(Health).length === 1);
    await Promise.all([host.close(), host.close()]);
    expect(await closeOf(stayer)).toEqual(failure('SHUTDOWN'));
    expect(left.map(({ code }) => code)).toEqual(['DISCONNECTION', 'DISCONNECTION', 'SHUTDOWN']);
  });

  test('JIP_ERROR names the definition that differs', async () => {
    const { host } = await startKeep();
    const other = protocol({ ...definition, prefabs: [Player] });
    await expect(connect(other, host.url)).rejects.toEqual(failure('JIP_ERROR', 'Door is only on the server'));
  });

  test('CONNECTION_FAILURE when no server is there, with the address but not its query', async () => {
    const gone = createServer();
    const port = await listening(gone);
    await once(gone.close(), 'close');
    await expect(connect(game, `ws://127.0.0.1:${port}/?key=secret`)).rejects.toEqual(
      failure('CONNECTION_FAILURE', `No server answered at ws://127.0.0.1:${port}/ (connect ECONNREFUSED`),
    );
  });

  test('CONNECTION_FAILURE from a web server, and from a server that says nothing', async () => {
    const web = await listening(createHttpServer((_, response) => response.writeHead(404).end()));
    await expect(connect(game, `http://127.0.0.1:${web}`)).rejects.toEqual(failure('CONNECTION_FAILURE', '404'));
    const mute = await listening(createServer((socket) => socket.on('error', () => {}).resume()));
    await expect(connect(game, `ws://127.0.0.1:${mute}`, { limits: { silenceMs: 200 } })).rejects.toEqual(
      failure('CONNECTION_FAILURE', 'within 200 ms'),
    );
  });

  test('STALLED when a manual client is never updated', async () => {
    const { host, server } = await startKeep();
    const client = await joined(host.url, { manual: true, limits: { inboxBytes: 1000 } });
    await until(() => server.connections.length === 0);
    client.update();
    expect(client.closeReason).toEqual(failure('STALLED', 'update()'));
  });
});

test.each([
  ['localhost:2567', {}, 'address'],
  [undefined, {}, 'address'],
  ['ftp://localhost', {}, 'address'],
  ['ws://127.0.0.1:0', { room: '' }, 'room'],
  ['ws://127.0.0.1:0', { manaul: true }, 'manaul'],
])('connect(game, %j, %j) is refused before a socket is opened', async (url, options, name) => {
  await expect(connect(game, url as never, options as never)).rejects.toEqual(failure('BAD_ARGUMENT', name));
});
