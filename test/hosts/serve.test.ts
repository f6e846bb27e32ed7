import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createNetServer } from 'node:net';
import { room } from 'replicore';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { describe, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { deferred, failure, game, Health } from '../sessions/game.js';
import { closeOf, echoRoom, hosted, joined, listening, nextSaid, startKeep, until } from './loopback.js';

const welcomeAt = async (url: string, room?: string): Promise<string> => nextSaid(await joined(url, { room }));
const website = () => createServer((_, response) => response.setHeader('Connection', 'close').end('home'));
const pageAt = async (port: number): Promise<string> => (await fetch(`http://127.0.0.1:${port}/`)).text();

test('it listens on loopback only, and tells a browser what it is', async () => {
  const { host } = await startKeep();
  expect(host.url).toBe(`ws://127.0.0.1:${host.port}`);
  expect(await pageAt(host.port)).toContain('Replicore server');
});

test('several rooms have a world each, and stop one by one', async () => {
  let stopLobby!: () => void;
  const lobby = echoRoom('lobby', (server) => (stopLobby = () => server.stop()));
  const { url } = await hosted({ lobby, 'match #1': echoRoom('match') });
  const [guest, player] = [await joined(url, { room: 'lobby' }), await joined(url, { room: 'match #1' })];
  expect([await nextSaid(guest), await nextSaid(player)]).toEqual(['lobby', 'match']);
  expect(player.world.query(Health)).toHaveLength(1);
  for (const room of [undefined, 'cellar', '__proto__'])
    await expect(connect(game, url, { room })).rejects.toEqual(failure('CONNECTION_FAILURE', 'lobby, match #1'));
  stopLobby();
  expect(await closeOf(guest)).toEqual(failure('SHUTDOWN'));
  await expect(connect(game, url, { room: 'lobby' })).rejects.toEqual(failure('SHUTDOWN'));
  expect(await welcomeAt(url, 'match #1')).toBe('match');
});

describe('on a server of your own', () => {
  test('its pages and other WebSockets go on, also after the host has closed', async () => {
    const server = website();
    const chat = new WebSocketServer({ noServer: true });
    server.on('upgrade', (request, stream, head) => {
      if (request.url === '/chat') chat.handleUpgrade(request, stream, head, (socket) => socket.close(4000));
    });
    const host = await hosted(echoRoom(), { server, path: '/game' });
    const port = await listening(server);
    expect([host.url, await welcomeAt(host.url)]).toEqual([`ws://127.0.0.1:${port}/game`, 'welcome']);
    expect((await once(new WebSocket(`ws://127.0.0.1:${port}/chat`), 'close'))[0]).toBe(4000);
    await host.close();
    expect([await pageAt(port), server.listenerCount('upgrade')]).toEqual(['home', 1]);
  });

  test('with a port, serve makes it listen and close', async () => {
    const server = website();
    const host = await hosted(echoRoom(), { server, port: 0 });
    expect([await pageAt(host.port), await welcomeAt(host.url)]).toEqual(['home', 'welcome']);
    await host.close();
    expect(server.listening).toBe(false);
  });

  test('two hosts share it by path, and a path of neither is refused', async () => {
    const server = website();
    const port = await listening(server);
    const [a, b] = [
      await hosted(echoRoom('a'), { server, path: '/a' }),
      await hosted(echoRoom('b'), { server, path: '/b' }),
    ];
    expect([await welcomeAt(a.url), await welcomeAt(b.url)]).toEqual(['a', 'b']);
    await expect(connect(game, `ws://127.0.0.1:${port}/c`)).rejects.toEqual(failure('CONNECTION_FAILURE', '404'));
    await expect(serve(echoRoom(), { server, path: '/a' })).rejects.toEqual(failure('BAD_ARGUMENT', '/a'));
    await b.close();
    expect(await welcomeAt(a.url)).toBe('a');
  });
});

describe('starting', () => {
  test('a port in use is named, and none of the game runs', async () => {
    const port = await listening(createNetServer());
    const ran: string[] = [];
    const keep = room(game, { permanent: true }, () => ran.push('setup'));
    await expect(serve(keep, { port })).rejects.toEqual(
      failure('LISTEN_FAILED', `Port ${port} on 127.0.0.1 is in use`),
    );
    expect(ran).toEqual([]);
  });

  test('nobody joins before an async setup has finished', async () => {
    const server = website();
    const url = `ws://127.0.0.1:${await listening(server)}`;
    const loaded = deferred();
    const keep = room(game, { permanent: true }, () => loaded.promise);
    const starting = hosted(keep, { server });
    await expect(connect(game, url)).rejects.toEqual(failure('CONNECTION_FAILURE', 'still starting'));
    loaded.resolve();
    await starting;
    expect((await joined(url)).identity).toBe(1);
  });

  test('a setup that fails rejects, stops the other rooms and frees the port', async () => {
    const server = website();
    const log: string[] = [];
    const good = room(game, { permanent: true }, (made) => made.onDispose(() => log.push('disposed')));
    const bad = room(game, { permanent: true }, () => Promise.reject(new Error('no database')));
    await expect(serve({ good, bad }, { server, port: 0 })).rejects.toThrow('no database');
    expect([log, server.listening, server.listenerCount('upgrade')]).toEqual([['disposed'], false, 0]);
  });

  test.each([{ port: '80' }, { port: 1.5 }, { port: 70_000 }, { path: 'game' }, { server: {} }, { prot: 1 }])(
    '%j is refused by name',
    async (options) => {
      await expect(serve(echoRoom(), options as never)).rejects.toEqual(
        failure('BAD_ARGUMENT', Object.keys(options)[0]),
      );
    },
  );
});

test('a tick that throws is reported, and the next one runs', async () => {
  const codes: string[] = [];
  await hosted(
    room(game, { permanent: true }, (server) => {
      server.onError(({ code }) => codes.push(code));
      server.onTick(() => JSON.parse('{'));
    }),
  );
  await until(() => codes.length >= 3);
  expect(new Set(codes)).toEqual(new Set(['HANDLER_FAILED']));
});
