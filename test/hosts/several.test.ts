/** `connect` with several addresses, and with servers that send it on. */
import { createServer } from 'node:http';
import { room } from 'replicore';
import { connect } from 'replicore/client';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { MOST_HOPS, Route, SENT_ON } from '../../src/browser/route.js';
import { game } from '../sessions/game.js';
import { hosted, joined, listening, startKeep } from './loopback.js';

async function referrer(to: (own: string) => string) {
  const http = createServer();
  const url = `ws://127.0.0.1:${await listening(http)}`;
  const asked: string[] = [];
  const sockets = new WebSocketServer({ server: http });
  sockets.on('connection', (socket, request) => (asked.push(request.url!), socket.close(SENT_ON, to(url))));
  onTestFinished(() => sockets.close());
  return { url, asked };
}

test('it passes over servers that are gone or draining, but takes a refusal as final', async () => {
  const [gone, draining, open] = await Promise.all([startKeep(), startKeep(), startKeep()]);
  const strict = await hosted(room(game, { authenticate: () => false }, () => {}));
  await gone.host.close();
  await joined(draining.host.url);
  void draining.host.drain(60_000);
  await joined([gone.host.url, draining.host.url, open.host.url] as never);
  expect(open.server.connections).toHaveLength(1);
  await expect(connect(game, [strict.url, open.host.url])).rejects.toThrow('not authenticated');
  await expect(connect(game, [gone.host.url, gone.host.url])).rejects.toThrow('No server answered');
  for (const urls of [[], [open.host.url, 'ftp://127.0.0.1']])
    await expect(connect(game, urls)).rejects.toMatchObject({ code: 'BAD_ARGUMENT' });
});

test('it follows a referral, but not in circles, and comes back if that leads nowhere', async () => {
  const { host, server } = await startKeep();
  await joined((await referrer(() => host.url)).url);
  expect(server.connections).toHaveLength(1);
  const circle = await referrer((own) => own);
  await expect(connect(game, circle.url)).rejects.toThrow('sent the client on');
  expect(circle.asked).toHaveLength(MOST_HOPS + 2);
  await host.close();
  const stale = await referrer(() => host.url);
  await expect(connect(game, stale.url, { room: 'keep' })).rejects.toMatchObject({ code: 'CONNECTION_FAILURE' });
  expect(stale.asked).toEqual(['/?room=keep', `/?room=keep&hops=${MOST_HOPS}`]);
});

test.for(['ws://127.0.0.1:2', 'https://127.0.0.1:2', 'wss://', ''])('from wss: it is not sent on to %j', (text) => {
  const route = new Route([new URL('wss://127.0.0.1:1')]);
  route.dial();
  route.sendOn(text);
  expect(route.failOver()).toBe(false);
});
