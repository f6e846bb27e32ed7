/** A JSON peer is under the rules and limits of every other client. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { ReplicationError, room, t } from 'replicore';
import { connect } from 'replicore/client';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { hosted, until } from '../hosts/loopback.js';
import { Cart, game, Pocket, Say, setUp, start } from './game.js';
import { joinedPeer, Peer, refusalOf } from './peer.js';

const closing = (code: string, text: string) => ({ type: 'close', code, message: expect.stringContaining(text) });

describe('joining', () => {
  test('a stranger, another version or a wrong join is told why, and nothing else', async () => {
    const authenticate = (token: string | undefined) => {
      if (token === undefined) throw new ReplicationError('CONNECTION_FAILURE', 'Sign in first.');
      return token === 'ok' && { admin: true };
    };
    const { host, join } = await start({}, { authenticate, capacity: 1 });
    expect(await refusalOf(host.url, { token: null })).toEqual(closing('CONNECTION_FAILURE', 'Sign in first.'));
    expect(await refusalOf(host.url, { token: 'no' })).toEqual(closing('CONNECTION_FAILURE', 'not authenticated'));
    expect(await refusalOf(host.url, { version: 2, news: 1 })).toEqual(closing('JIP_ERROR', 'speaks version 1'));
    expect(await refusalOf(host.url, { token: 'ok', join: { name: 5 } })).toEqual(
      closing('CONNECTION_FAILURE', 'join.name'),
    );
    const { connection } = await join({ token: 'ok', join: { name: 'Ada' } });
    expect([connection.auth, connection.join]).toEqual([{ admin: true }, { name: 'Ada' }]);
    expect(await refusalOf(host.url, { token: 'ok' })).toEqual(closing('CONNECTION_FAILURE', 'full'));
  });

  test('a peer whose address lacks the format is told so in the close frame', async () => {
    const socket = new WebSocket((await start()).host.url);
    await once(socket, 'open');
    socket.send('{"type":"hello","version":1}');
    const [code, reason] = await once(socket, 'close');
    expect([code, String(reason)]).toEqual([4000, expect.stringMatching(/^SYSTEM_FAILURE: .* lacks format=json/)]);
  });

  test('what a peer sends before its welcome waits for authentication, and a stranger is never heard', async () => {
    let decide!: () => void;
    const decided = new Promise<void>((resolve) => (decide = resolve));
    const { host, server } = await start({}, { authenticate: (token) => decided.then(() => token === 'ok') });
    const peers = await Promise.all(['ok', 'no'].map((token) => new Peer(host.url).greet({ token })));
    for (const [i, peer] of peers.entries())
      await peer.answer({ type: 'send', message: 'Say', args: { text: `${i}` } });
    expect(server.connections).toEqual([]);
    decide();
    await peers[1].closed;
    await until(() => peers[0].model.calls.length > 0);
    await peers[0].ticks(3);
    expect(peers[0].model.calls).toEqual([{ message: 'Say', args: { text: '0' } }]);
    expect(peers[1].heard.map(({ type }) => type)).toEqual(['pong', 'close']);
  });

  test('a page of another origin gets no socket', async () => {
    const { host } = await start({ onError() {} });
    const [error] = await once(new Peer(host.url, '', { origin: 'https://elsewhere.example' }).socket, 'error');
    expect(error.message).toContain('403');
  });

  test('the query finds the room that a binary client is in', async () => {
    const kind = room(game, { options: { stake: t.int() } }, setUp);
    const { url } = await hosted({ duel: kind, other: room(game, {}, setUp) });
    const client = await connect(game, url, { room: 'duel', options: { stake: 2 } });
    const roomOf = async (query: string) => (await joinedPeer(url, {}, query)).welcome.roomId;
    expect(await roomOf('&room=duel&options={"stake":2}')).toBe(client.roomId);
    expect(await roomOf(`&id=${client.roomId}`)).toBe(client.roomId);
    expect(await roomOf('&room=duel&options={"stake":3}')).not.toBe(client.roomId);
    expect(await refusalOf(url, {}, '&room=nope')).toEqual(closing('CONNECTION_FAILURE', 'no room "nope"'));
    client.close();
  });

  test('a host can limit peers or refuse them, and still takes binary clients', async () => {
    const { host, join, left } = await start({ limits: { jsonPeers: 1 } });
    const { peer } = await join();
    expect(await refusalOf(host.url)).toEqual(closing('CONNECTION_FAILURE', 'limits.jsonPeers, 1'));
    (await connect(game, host.url)).close();
    peer.send({ type: 'leave' });
    await peer.closed;
    await until(() => left.length === 2);
    await expect
      .poll(
        () =>
          join().then(
            () => true,
            () => false,
          ),
        { timeout: 30_000 },
      )
      .toBe(true);
    const closed = await start({ json: false });
    expect(await refusalOf(closed.host.url)).toEqual(closing('CONNECTION_FAILURE', 'no JSON peers'));
  });

  test('a join that is spread over ticks is ready only when it is whole, however large its text', async () => {
    const { server, join, left } = await start({ limits: { snapshotEntities: 100, queuedBytes: 4096 } });
    for (let i = 0; i < 1500; i++) server.world.spawn(Cart);
    const { peer } = await join();
    const before = peer.heard.slice(
      0,
      peer.heard.findIndex(({ type }) => type === 'ready'),
    );
    expect(before.flatMap(({ spawns = [] }) => spawns)).toHaveLength(1501);
    await peer.ticks(3);
    expect(left).toEqual([]);
  });
});

describe('ending', () => {
  test('garbage ends the session for good, with the reason', async () => {
    const { join, left, host } = await start({}, { reconnectMs: 60_000 });
    const cases = [
      ['{"type":', 'not JSON'],
      ['[]', 'not an object'],
      ['{"type":"dance"}', 'its type is "dance"'],
      ['{"type":"ping","__proto__":1}', 'no key "__proto__"'],
      ['{"type":"call","id":"1","rpc":"a"}', 'a whole number for id'],
      ['{"type":"hello","version":1}', 'second hello'],
      [Buffer.of(8), 'it is binary'],
    ] as const;
    for (const [data, text] of cases) {
      const { peer } = await join();
      peer.socket.send(data);
      expect(await peer.closed).toEqual({
        code: 4000,
        reason: expect.stringMatching(/^SYSTEM_FAILURE: /),
        last: closing('SYSTEM_FAILURE', text),
      });
    }
    expect(left.map(({ code }) => code)).toEqual(cases.map(() => 'SYSTEM_FAILURE'));
    expect(await refusalOf(host.url, { type: 'ping', version: undefined })).toEqual(
      closing('SYSTEM_FAILURE', 'must be hello'),
    );
  });

  test.for([
    ['messageBytes', { messageBytes: 200 }, 1, { type: 'send', message: 'Say', args: { text: 'x'.repeat(200) } }],
    ['callsPerSecond', { callsPerSecond: 1 }, 200, { type: 'send', message: 'Say', args: { text: '' } }],
    ['callsPerSecond', { callsPerSecond: 1 }, 200, { type: 'send', message: 'Unknown' }],
    ['packetsPerSecond', { packetsPerSecond: 5 }, 500, { type: 'ping' }],
    ['uploadBytesPerSecond', { uploadBytesPerSecond: 100 }, 500, { type: 'input', simulation: 'Hero' }],
  ] as const)('a flood past %s', async ([name, limits, count, message]) => {
    const { join, left } = await start({ limits });
    const { peer } = await join();
    for (let i = 0; i < count; i++) peer.send(message);
    expect((await peer.closed).last).toEqual(closing('FLOODED', `limits.${name}`));
    expect(left.map(({ code }) => code)).toEqual(['FLOODED']);
  });

  test('a message that the WebSocket itself refuses ends the session for good', async () => {
    const { join, left } = await start({ limits: { messageBytes: 200 } }, { reconnectMs: 60_000 });
    for (const [data, code] of [
      [Buffer.alloc(401, ' '), 1009],
      [Buffer.of(0xff), 1007],
    ] as const) {
      const { peer } = await join();
      peer.socket.send(data, { binary: false });
      expect((await peer.closed).code).toBe(code);
    }
    expect(left.map(({ code }) => code)).toEqual(['FLOODED', 'SYSTEM_FAILURE']);
  });

  test('a peer that reads none of the errors that it causes is STALLED', async () => {
    const limits = { queuedBytes: 2 ** 16, packetsPerSecond: Infinity, uploadBytesPerSecond: Infinity };
    // It answers no ping either, and filling the system's buffers takes seconds.
    const { join, left } = await start({ limits: { ...limits, silenceMs: 60_000 } });
    const { peer } = await join();
    peer.socket.pause();
    await until(() => {
      for (let i = 0; i < 500; i++) peer.send({ type: 'input', simulation: 'x'.repeat(40) });
      return left.length > 0;
    });
    expect(left[0].code).toBe('STALLED');
    peer.socket.terminate();
  });

  test('a peer that never greets, or never answers a ping, times out', async () => {
    // On serve's own server, so short a limit could strike before the socket is a WebSocket.
    const { host } = await start({ server: createServer(), limits: { silenceMs: 300 } });
    const [mute, deaf] = [new Peer(host.url), await new Peer(host.url, '', { autoPong: false }).greet()];
    for (const { closed } of [mute, deaf]) expect((await closed).last).toMatchObject({ code: 'TIMEOUT' });
  });

  test('a peer that stops reading gets no ticks, then catches up, and in the end is STALLED', async () => {
    const { server, join, left } = await start({ limits: { queuedBytes: 2 ** 20, silenceMs: 60_000 } });
    const { peer, hero, connection, id } = await join();
    peer.socket.pause();
    const stop = server.onTick(({ tick }) => {
      hero.get(Pocket).steps = tick;
      hero.get(Pocket).secret = `${tick}`.padEnd(60_000, '\x01');
    });
    await until(() => connection.stats.queuedBytes > 2 ** 17);
    const blockedTick = server.tick;
    await until(() => server.tick > blockedTick + 10);
    stop();
    peer.socket.resume();
    await until(() => peer.model.entities.get(id)!.components.Pocket.steps === hero.get(Pocket).steps);
    expect(peer.all('tick').some(({ tick }, i, all) => i > 0 && tick > all[i - 1].tick + 1)).toBe(true);

    peer.socket.pause();
    server.onTick(() => server.send(Say, { text: '\x01'.repeat(100_000) }));
    await until(() => left.length > 0);
    expect(left[0].code).toBe('STALLED');
    peer.socket.terminate();
  });

  test('the last tick comes before a long reason, which is cut to fit the close frame', async () => {
    const { server, join } = await start();
    const { peer, connection } = await join();
    server.after(0, () => server.send(Say, { text: 'bye' }));
    server.afterStep.add(() => connection.kick('é'.repeat(200)));
    const { last, reason } = await peer.closed;
    expect([last, peer.model.calls.length]).toEqual([closing('DISCONNECTION', 'é'.repeat(200)), 1]);
    expect(reason).toMatch(/^DISCONNECTION: .*é$/);
  });
});

test('a session is resumed with its nodes and the calls that it missed, and its old token ends once the new is known', async () => {
  const { host, server, join, left } = await start({}, { reconnectMs: 60_000 });
  const first = await join();
  const { roomId, resumeToken, reconnectMs } = first.peer.welcome;
  expect(reconnectMs).toBe(60_000);
  first.peer.socket.terminate();
  await until(() => first.connection.dropped);
  server.send(Say, { text: 'missed' });

  // Without an answer to a ping, the server cannot know that this one has had its new token.
  const lost = await join({ resume: resumeToken }, `&id=${roomId}`, { autoPong: false });
  await until(() => lost.peer.model.calls.length > 0);
  lost.peer.socket.terminate();
  const second = await join({ resume: resumeToken }, `&id=${roomId}`);
  expect([second.connection, second.id]).toEqual([first.connection, first.id]);
  expect(second.peer.model.calls).toEqual([{ message: 'Say', args: { text: 'missed' } }]);
  second.peer.send({ type: 'input', simulation: 'Hero', input: { fire: true } });
  await until(() => first.hero.get(Pocket).shots.length === 1);

  await until(() => first.connection.ticket.used === undefined);
  expect(await refusalOf(host.url, { resume: resumeToken }, `&id=${roomId}`)).toEqual(
    closing('CONNECTION_FAILURE', 'token'),
  );
  second.peer.send({ type: 'leave' });
  await until(() => left.length > 0);
  expect(left[0].code).toBe('DISCONNECTION');
});
