/** Resuming and conditioning over real WebSockets, through a relay on loopback that the test can break. */
import { connect as connectTcp, createServer, type Socket } from 'node:net';
import { room, type Server } from 'replicore';
import { connect, type ConnectOptions } from 'replicore/client';
import { LinkConditioner } from 'replicore/testing';
import { expect, onTestFinished, test } from 'vitest';
import { hosted, listening, until } from '../hosts/loopback.js';
import { errorsOf, failure } from '../sessions/game.js';
import { Box, Count, countsOf, Dial, game, statusesOf, upTo } from './game.js';

async function relayed(reconnectMs = 60_000) {
  const servers: Server[] = [];
  const sessions: string[] = [];
  const echo = room(game, { reconnectMs }, (server) => {
    servers.push(server as Server);
    errorsOf(server);
    server.onJoin((owner) => server.world.spawn(Box, { owner }));
    server.handle(Count, (args, from) => server.send(Count, args, from));
    server.onDrop(() => sessions.push('drop'));
    server.onResume(() => sessions.push('resume'));
    server.onLeave(() => sessions.push('leave'));
  });
  const host = await hosted(echo);
  const relay = { isOpen: true, requests: [] as string[], sockets: [] as Socket[] };
  const port = await listening(
    createServer((near) => {
      if (!relay.isOpen) return void near.destroy();
      const far = connectTcp(host.port, '127.0.0.1');
      near.once('data', (head) => relay.requests.push(String(head).split(' ')[1]));
      for (const socket of [near, far]) relay.sockets.push(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
    }),
  );
  const cut = (): void => relay.sockets.splice(0).forEach((socket) => socket.destroy());
  onTestFinished(cut);
  const join = async (options?: ConnectOptions) => {
    const client = await connect(game, `ws://127.0.0.1:${port}`, options as never);
    errorsOf(client);
    onTestFinished(() => client.close());
    return client;
  };
  return { servers, sessions, relay, cut, join };
}

test('a client resumes by itself in its own room, with its handles and each call once', async () => {
  const { servers, sessions, relay, cut, join } = await relayed();
  await join();
  const client = await join({ create: true });
  const [counts, statuses, avatar] = [countsOf(client), statusesOf(client), client.world.first(Dial)];
  for (const n of upTo(5)) client.send(Count, { n });
  relay.isOpen = false;
  relay.sockets.splice(2).forEach((socket) => socket.destroy());
  await until(() => client.status === 'reconnecting');
  for (const n of upTo(5)) client.send(Count, { n: 5 + n });
  relay.isOpen = true;
  await until(() => counts.length >= 10);
  expect([counts, statuses, client.world.first(Dial)]).toEqual([upTo(10), ['reconnecting', 'connected'], avatar]);
  expect([client.roomId, sessions]).toEqual([servers[1].id, ['drop', 'resume']]);
  expect(relay.requests).toEqual(['/', '/?create=1', `/?id=${servers[1].id}&resume=1`]);
  client.close();
  await until(() => sessions.length === 3);
  expect(sessions[2]).toBe('leave');
  cut();
});

test('a reloaded page resumes with its token, once', async () => {
  const { join, sessions } = await relayed();
  const first = await join();
  const resume = first.resumeToken;
  const second = await join({ resume });
  const counts = countsOf(second);
  second.send(Count, { n: 1 });
  await until(() => counts.length > 0 && first.status === 'closed');
  expect([second.identity, second.world.first(Dial)!.node!.isOwner]).toEqual([first.identity, true]);
  await expect(join({ resume })).rejects.toEqual(failure('CONNECTION_FAILURE', 'token has been used'));
  expect([second.status, sessions]).toEqual(['connected', ['drop', 'resume']]);
});

test('a manual client resumes while its game loop stands still', async () => {
  const { join, cut, sessions, servers } = await relayed();
  const client = await join({ manual: true });
  const counts = countsOf(client);
  servers[0].send(Count, { n: 1 });
  cut();
  await until(() => sessions.includes('resume'));
  await until(() => (client.update(), counts.length > 0));
  expect([client.status, counts]).toEqual(['connected', [1]]);
});

test('a client gives up when no server answers within reconnectMs', async () => {
  const { join, cut, relay } = await relayed(300);
  const client = await join();
  relay.isOpen = false;
  cut();
  await until(() => client.status === 'closed');
  expect(client.closeReason).toEqual(failure('DISCONNECTION', 'could not be resumed'));
});

test('a conditioner delays, loses and cuts a real connection, and can be changed at any time', async () => {
  const { join, sessions } = await relayed();
  const conditioner = new LinkConditioner({ latencyMs: 100 });
  const client = await join({ conditioner });
  const counts = countsOf(client);
  const echoMs = async (calls: number): Promise<number> => {
    const [startMs, from] = [performance.now(), counts.length];
    for (const n of upTo(calls)) client.send(Count, { n: from + n });
    await until(() => counts.length === from + calls);
    return performance.now() - startMs;
  };
  expect(await echoMs(1)).toBeGreaterThanOrEqual(200);
  conditioner.set({ latencyMs: 5, jitterMs: 5, loss: 0.3 });
  await echoMs(50);
  conditioner.set({ cut: 'both' });
  const held = echoMs(1);
  setTimeout(() => conditioner.set({ cut: 'none' }), 400);
  expect(await held).toBeGreaterThan(350);
  expect([counts, conditioner.conditions.loss]).toEqual([upTo(52), 0.3]);
  client.close();
  await until(() => sessions.length > 0);
  expect(sessions).toEqual(['leave']);
  expect(() => conditioner.set({ loss: 5 })).toThrow(failure('BAD_ARGUMENT', 'link.loss'));
});

test.each([
  { id: '' },
  { seat: 4 },
  { options: [] },
  { options: { n: 1n } },
  { create: 1 },
  { resume: null },
  { conditioner: {} },
])('connect refuses a wrong option by name (%#)', async (options) => {
  await expect(connect(game, 'ws://127.0.0.1:0', options as never)).rejects.toEqual(
    failure('BAD_ARGUMENT', Object.keys(options)[0]),
  );
});

test('connect reports the progress of a big join, and resolves when all of it is in', async () => {
  const { servers, join } = await relayed();
  await join();
  for (const value of upTo(5000)) servers[0].world.spawn(Box, { with: { Dial: { value } } });
  const progress: number[] = [];
  const client = await join({ manual: true, onProgress: (share) => progress.push(share) });
  expect([client.world.query(Dial).length, progress.length, progress.at(-1)]).toEqual([5002, 3, 1]);
});
