import { connect as connectTcp, createServer, type Socket } from 'node:net';
import { LinkConditioner } from 'replicore/testing';
import { expect, test } from 'vitest';
import { listening, until } from '../hosts/loopback.js';
import { Blip, Box, Count, countsOf, Dial, stateOf, statusesOf, upTo } from '../networks/game.js';
import { start, ticksPass } from './rig.js';

test('frames go by datagrams, by the stream while UDP is blocked, and by datagrams again, with none missed', async () => {
  const { server, relay, join, onLane } = await start();
  const client = await join();
  const [counts, statuses] = [countsOf(client), statusesOf(client)];
  let sent = 0;
  server.onTick(() => server.send(Count, { n: sent++ }));
  for (const lane of ['datagrams', 'stream', 'datagrams'] as const) {
    relay.drops = () => lane === 'stream';
    await onLane(client, lane);
    await ticksPass(client, 10);
  }
  expect(counts.length).toBeGreaterThanOrEqual(30);
  expect([counts, statuses]).toEqual([upTo(counts.length), []]);
  expect(relay.dropped).toBeGreaterThan(0);
});

test("a client's unreliable calls arrive by datagrams", async () => {
  const { server, join, onLane } = await start();
  const conditioner = new LinkConditioner({});
  const client = await join({ conditioner });
  let blips = 0;
  server.handle(Blip, () => void blips++);
  await onLane(client, 'datagrams');
  conditioner.set({ blocked: 'stream' });
  await until(() => (client.send(Blip, { n: 1 }), blips >= 5));
  expect(client.status).toBe('connected');
});

test('a client whose UDP is blocked from the start plays on the stream, and gets datagrams when it no longer is', async () => {
  const { relay, join, onLane } = await start();
  relay.drops = () => true;
  const client = await join();
  await until(() => relay.dropped > 0);
  await ticksPass(client, 10);
  expect(client.stats.lane).toBe('stream');
  relay.drops = () => false;
  await onLane(client, 'datagrams');
});

test('S18: a join of 5,000 nodes with 5% of UDP lost, and no datagram over 1,200 bytes', async () => {
  const { server, relay, join, onLane } = await start();
  const boxes = upTo(5000).map((value) => server.world.spawn(Box, { with: { Dial: { value } } }));
  let seen = 0;
  relay.drops = () => ++seen % 20 === 0;
  server.onJoin(() => {
    const stop = server.onTick(() => {
      stop();
      boxes[7].despawn();
      boxes[4999].get(Dial).value = 0;
    });
  });
  const client = await join();
  const statuses = statusesOf(client);
  await onLane(client, 'datagrams');
  // Each of these frames fills several datagrams.
  const stop = server.onTick(() => boxes.slice(1000, 1500).forEach((box) => box.get(Dial).value++));
  await until(() => relay.sizes.toClient.filter((size) => size > 1124).length > 40);
  stop();
  await expect.poll(() => stateOf(client), { timeout: 30_000 }).toEqual(stateOf(server));
  expect([statuses, client.world.query(Dial).length]).toEqual([[], 4999]);
  expect(relay.dropped).toBeGreaterThan(1);
  expect(Math.max(...relay.sizes.toClient, ...relay.sizes.toServer)).toBeLessThanOrEqual(1200);
});

test('datagrams come back after a resume, and the old channel is gone', async () => {
  const { host, server, join, onLane, channels } = await start();
  const sockets: Socket[] = [];
  const proxy = createServer((near) => {
    const far = connectTcp(host.port, '127.0.0.1');
    sockets.push(near, far);
    for (const socket of [near, far]) socket.on('error', () => {});
    near.pipe(far).pipe(near);
  });
  const client = await join({}, `ws://127.0.0.1:${await listening(proxy)}`);
  const [counts, statuses] = [countsOf(client), statusesOf(client)];
  let sent = 0;
  server.onTick(() => server.send(Count, { n: sent++ }));
  for (const round of [1, 2]) {
    await onLane(client, 'datagrams');
    for (const socket of sockets.splice(0)) socket.destroy();
    await until(() => statuses.length === 2 * round);
  }
  await onLane(client, 'datagrams');
  await ticksPass(client, 5);
  expect(statuses).toEqual(['reconnecting', 'connected', 'reconnecting', 'connected']);
  expect([counts, await channels()]).toEqual([upTo(counts.length), 1]);
});

test('a conditioner acts on datagrams too', async () => {
  const { join, onLane } = await start();
  const conditioner = new LinkConditioner({ latencyMs: 10 });
  const client = await join({ conditioner });
  await onLane(client, 'datagrams');
  conditioner.set({ blocked: 'datagrams' });
  await onLane(client, 'stream');
  await ticksPass(client, 5);
});

test('a client that declines costs the server no channel', async () => {
  const { relay, join, channels } = await start();
  const client = await join({ datagrams: false });
  await ticksPass(client, 15);
  expect([client.stats.lane, await channels(), relay.sizes.toServer]).toEqual(['stream', 0, []]);
});

test('a client past limits.dataChannels keeps to the stream until one is free', async () => {
  const { join, onLane, channels } = await start({ limits: { dataChannels: 1 } });
  const first = await join();
  await onLane(first, 'datagrams');
  const second = await join();
  await ticksPass(second, 15);
  expect([second.stats.lane, await channels()]).toEqual(['stream', 1]);
  first.close();
  await onLane(second, 'datagrams');
  second.close();
  await expect.poll(channels, { timeout: 30_000 }).toBe(0);
});
