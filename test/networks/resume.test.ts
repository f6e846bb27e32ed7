import { Client, protocol, room, Server, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { failure } from '../sessions/game.js';
import { Blip, Box, Count, countsOf, Dial, Double, game, LANES, start, stateOf, statusesOf, upTo } from './game.js';

const GRACE_MS = 20_000;
const ticksIn = (ms: number): number => Math.ceil((ms * 30) / 1000);

function playing(link = {}, seed = 1) {
  const started = start({ link, seed }, GRACE_MS);
  const { net, server, join } = started;
  server.onJoin((owner) => server.world.spawn(Box, { owner, with: { Dial: { secret: 5 } } }));
  const got: number[] = [];
  server.handle(Count, ({ n }) => void got.push(n));
  server.handle(Dial.rpcs.turn, (_, { n }) => void got.push(n));
  const client = join();
  const avatar = client.world.first(Dial)!;
  return { ...started, client, avatar, got, connection: net.connectionOf(client), statuses: statusesOf(client) };
}

describe.each(LANES)('on %s', (_, lane) => {
  test("S19: the old connection's close does not end the new one", () => {
    const { net, server, client, avatar, got, connection, sessions, statuses } = playing({ ...lane, latencyMs: 20 });
    net.drop(client, { serverMs: 160 });
    net.step(ticksIn(GRACE_MS + 5000));
    avatar.call(Dial.rpcs.turn, { n: 1 });
    net.settle();
    expect([statuses, sessions, got]).toEqual([
      ['reconnecting', 'connected'],
      ['drop 1 DISCONNECTION', 'resume 1'],
      [1],
    ]);
    expect([client.identity, server.connections, client.world.query(Dial)]).toEqual([1, [connection], [avatar]]);
    expect([avatar.node!.isOwner, avatar.get(Dial).secret]).toEqual([true, 5]);
    expect(client.stats.lane).toBe(lane.datagrams ? 'datagrams' : 'stream');
  });

  test.each([1, 2, 3])('reliable calls run once and in order, both ways, through many drops (seed %i)', (seed) => {
    const link = { ...lane, latencyMs: 70, jitterMs: 40, loss: 0.1, duplicates: 0.1 };
    const { net, server, world, client, got, sessions } = playing(link, seed);
    const counts = countsOf(client);
    for (const n of upTo(900)) {
      client.send(Count, { n });
      server.send(Count, { n });
      // Some come while the answer to the last is still on its way.
      if (n % 50 === 0 || n % 150 === 4) net.drop(client, { clientMs: n % 200, serverMs: n % 300 });
      net.step();
    }
    net.settle();
    expect([got, counts]).toEqual([upTo(900), upTo(900)]);
    expect(sessions.filter((line) => line === 'resume 1').length).toBeGreaterThan(15);
    expect(stateOf(client)).toEqual(stateOf({ world }));
  });

  test.each(['both', 'toClient', 'toServer'] as const)('a session outlasts 15 s of a link that is cut: %s', (cut) => {
    const { net, server, world, client, got, statuses } = playing({ ...lane, latencyMs: 30 });
    const counts = countsOf(client);
    net.setLink(client, { cut });
    for (const n of upTo(15)) {
      client.send(Count, { n });
      server.send(Count, { n });
      world.spawn(Box);
      net.step(30);
    }
    net.setLink(client, { cut: 'none' });
    net.settle();
    expect([statuses, got, counts]).toEqual([['reconnecting', 'connected'], upTo(15), upTo(15)]);
    expect(stateOf(client)).toEqual(stateOf({ world }));
  });
});

test('R4: a node that lived only in frames that were lost still gets its call', () => {
  const { net, world, client } = playing({ latencyMs: 200 });
  const log: string[] = [];
  client.handle(Dial.rpcs.ring, (one, { n }) => log.push(`ring(${n}) with ${one.get(Dial).value}`));
  client.world.onDespawn(() => log.push('despawn'));
  const rocket = world.spawn(Box, { with: { Dial: { value: 8 } } });
  for (const act of [() => {}, () => rocket.call(Dial.rpcs.ring, { n: 1 }), () => rocket.despawn()]) {
    act();
    net.step();
  }
  net.drop(client);
  net.settle();
  expect(log).toEqual(['ring(1) with 8', 'despawn']);
});

test('a result survives a drop, and unreliable calls are dropped meanwhile', async () => {
  const { net, server, client } = playing({ latencyMs: 100 });
  server.handle(Double, ({ n }) => 2 * n);
  const result = client.send(Double, { n: 21 });
  net.step(4);
  net.drop(client);
  net.step();
  client.send(Blip, { n: 1 });
  net.settle();
  expect([await result, client.stats.droppedCalls]).toEqual([42, 1]);
});

test('a dropped client keeps its seat and nodes for reconnectMs, and then both sides give up', () => {
  const { net, server, world, client, connection, sessions, statuses } = playing();
  net.setLink(client, { cut: 'both' });
  net.drop(client);
  net.step(ticksIn(GRACE_MS) - 2);
  expect([client.status, connection.dropped, world.query(Dial).length]).toEqual(['reconnecting', true, 1]);
  net.step(4);
  expect([sessions, statuses]).toEqual([
    ['drop 1 DISCONNECTION', 'leave 1 DISCONNECTION'],
    ['reconnecting', 'closed'],
  ]);
  expect([server.connections, world.query(Dial)]).toEqual([[], []]);
  expect(client.closeReason).toEqual(failure('DISCONNECTION', 'could not be resumed within 20000 ms'));
});

test('a close and a kick are final at once, and a kick reaches a client that was away', () => {
  const { net, join, client, sessions } = playing();
  const [kicked, away] = [join(), join()];
  client.close();
  net.connectionOf(kicked).kick('Out');
  net.step();
  net.drop(away, { clientMs: 100 });
  net.step();
  net.connectionOf(away).kick();
  net.settle();
  expect(sessions.map((line) => line.replace(' DISCONNECTION', ''))).toEqual([
    'leave 2',
    'leave 1',
    'drop 3',
    'leave 3',
  ]);
  expect([kicked.closeReason, away.closeReason]).toEqual([
    failure('DISCONNECTION', 'Out'),
    failure('CONNECTION_FAILURE', 'the session is over'),
  ]);
  expect(join({ resume: client.resumeToken }).closeReason).toEqual(failure('CONNECTION_FAILURE'));
});

test('a hidden tab resumes while it is hidden', () => {
  const { net, server, client, sessions } = playing({ latencyMs: 20 });
  const counts = countsOf(client);
  net.setHidden(client, true);
  for (const n of upTo(60)) {
    server.send(Count, { n });
    if (n % 20 === 1) net.drop(client);
    net.step(30);
  }
  net.setHidden(client, false);
  net.settle();
  expect([client.status, counts, sessions.length]).toEqual(['connected', upTo(60), 6]);
});

test('calls that are saved up over a long absence are no flood, and have a limit', () => {
  const { net, join, server } = start({ limits: { callsPerSecond: 30, queuedBytes: 20_000 } }, 60_000);
  const got: number[] = [];
  server.handle(Count, ({ n }) => void got.push(n));
  const client = join();
  net.setLink(client, { cut: 'both' });
  net.drop(client);
  for (const n of upTo(1000)) {
    client.send(Count, { n });
    net.step();
  }
  expect(() => client.send(Count, { text: 'x'.repeat(20_000) })).toThrow(failure('LIMIT_EXCEEDED', 'reconnecting'));
  net.setLink(client, { cut: 'none' });
  net.settle();
  expect(got).toEqual(upTo(1000));
});

test('calls that have a receipt are forgotten, on both sides', () => {
  const { net, join, server } = start({ link: { latencyMs: 50 }, limits: { queuedBytes: 60_000 } }, GRACE_MS);
  server.handle(Count, (args) => server.send(Count, args));
  const client = join();
  const counts = countsOf(client);
  for (const n of upTo(1000)) {
    client.send(Count, { n, text: 'x'.repeat(2000) });
    net.step();
  }
  net.drop(client);
  net.settle();
  expect(counts).toEqual(upTo(1000));
});

describe('a reloaded page', () => {
  test('need not give the join fields again', () => {
    const join = { name: t.string(), level: t.int({ min: 1 }), deck: t.list(t.int()), extra: t.json() };
    const net = new TestNet(room(protocol({ name: 'named', prefabs: [], join }), { reconnectMs: GRACE_MS }, () => {}));
    const first = net.join({ join: { name: 'Ada', level: 3, deck: [1], extra: 2 } });
    net.settle();
    const page = net.join({ resume: first.resumeToken });
    net.settle();
    expect([page.status, page.identity]).toEqual(['connected', first.identity]);
    expect(net.connectionOf(page).join).toEqual({ name: 'Ada', level: 3, deck: [1], extra: 2 });
    expect(() => net.join()).toThrow('join lacks "name"');
  });

  test('takes the session over with its token, and gets the calls that were never sent', async () => {
    const { net, server, client, got, connection, sessions } = playing();
    countsOf(client);
    server.handle(Double, ({ n }) => 2 * n);
    server.send(Count, { n: 1 });
    client.send(Count, { n: 1 });
    net.step(2);
    void client.send(Double, { n: 1 });
    net.setHidden(client, true);
    net.setLink(client, { full: true });
    net.step();
    net.drop(client, { clientMs: Infinity });
    server.send(Count, { n: 2 });
    net.step();
    const page = net.join({ resume: client.resumeToken });
    const counts = countsOf(page);
    const result = page.send(Double, { n: 21 });
    page.send(Count, { n: 2 });
    net.settle();
    net.drop(page);
    page.send(Count, { n: 3 });
    net.settle();
    expect([page.identity, net.connectionOf(page), page.world.first(Dial)!.get(Dial).secret]).toEqual([
      1,
      connection,
      5,
    ]);
    expect([counts, got, await result, sessions.length]).toEqual([[2], [1, 2, 3], 42, 4]);
  });

  test('ends the page that still has the session, and no token works twice', () => {
    const { join, client } = playing();
    const token = client.resumeToken;
    const page = join({ resume: token });
    expect([page.status, client.closeReason]).toEqual(['connected', failure('DISCONNECTION', 'another connection')]);
    for (const resume of [token, `.${'0'.repeat(32)}`, ''])
      expect(join({ resume }).closeReason).toEqual(failure('CONNECTION_FAILURE', 'token has been used'));
    expect([page.status, page.resumeToken === token]).toEqual(['connected', false]);
  });

  test('is not locked out when the answer to its token is lost', () => {
    const { net, server, join, client } = playing();
    net.setHidden(client, true);
    net.drop(client, { clientMs: Infinity });
    net.step();
    server.send(Count, { n: 1 });
    net.step();
    const lost = net.join({ resume: client.resumeToken, link: { cut: 'toClient' } });
    net.step(5);
    net.drop(lost);
    const page = net.join({ resume: client.resumeToken });
    const counts = countsOf(page);
    net.settle();
    expect([page.identity, counts]).toEqual([1, [1]]);
    expect(join({ resume: client.resumeToken }).closeReason).toEqual(failure('CONNECTION_FAILURE'));
  });
});

test('outside a test net, tokens have 128 random bits', () => {
  const tokens = upTo(2).map(() => {
    const server = new Server(room(game, { reconnectMs: 1000 }, () => {}));
    const endpoint = server.accept({ send: (bytes) => client.receive(bytes, 0), close() {} });
    const client: Client = new Client(game, { send: (bytes) => endpoint.receive(bytes, 0), close() {} });
    server.step(0);
    return client.resumeToken;
  });
  expect(tokens).toEqual([expect.stringMatching(/^\.[0-9a-f]{32}$/), expect.not.stringMatching(tokens[0]!)]);
});

test('without reconnectMs there is no token, and a drop is a leave', () => {
  const { net, join, sessions } = start();
  const client = join();
  net.drop(client);
  net.step();
  expect([client.resumeToken, client.closeReason, sessions]).toEqual([
    undefined,
    failure('DISCONNECTION', 'lost'),
    ['leave 1 DISCONNECTION'],
  ]);
});
