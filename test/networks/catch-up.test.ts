import { Transform2D } from 'replicore';
import type { LinkOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { failure } from '../sessions/game.js';
import { Blip, Box, Count, countsOf, Dial, LANES, start, stateOf, upTo } from './game.js';

describe.each(LANES)('on %s', (_, lane) => {
  test('S20: a full socket does not leave a client frozen', () => {
    const queuedBytes = 20_000;
    const { net, world, join, crowd } = start({ link: lane, limits: { queuedBytes } });
    crowd(100);
    const [a, b] = [join(), join()];
    const [box] = world.query(Dial);
    const handles = a.world.query(Dial);
    const [rung, xs]: number[][] = [[], []];
    a.handle(Dial.rpcs.ring, (_, { n }) => rung.push(n));
    b.handle(Dial.rpcs.ring, () => {});
    handles[0].onChange(Transform2D as never, 'position' as never, () => xs.push(a.world.tick));
    net.setLink(a, { full: true });
    for (let tick = 1; tick <= 100; tick++) {
      if (tick % 30 === 0) box.call(Dial.rpcs.ring, { n: tick / 30 });
      net.step();
      expect(b.world.tick).toBe(world.tick);
      expect(net.connectionOf(a).stats.queuedBytes).toBeLessThan(100);
    }
    net.setLink(a, { full: false });
    net.step(2);
    expect([rung, a.world.tick, xs.length <= 2]).toEqual([[1, 2, 3], world.tick, true]);
    net.step(20);
    expect(stateOf(a)).toEqual(stateOf({ world }));
    expect(handles.every((handle) => a.world.byId(handle.id) === handle)).toBe(true);
  });

  test.each<[string, LinkOptions]>([
    ['nothing reaches the client', { cut: 'toClient' }],
    ['nothing reaches the server', { cut: 'toServer' }],
  ])('frames stop when %s, although no queue shows it', (_, cut) => {
    const { net, world, join, crowd } = start({ link: lane });
    crowd(10);
    const client = join();
    net.step(60);
    net.setLink(client, cut);
    net.step(120);
    const sent = (): number => net.connectionOf(client).stats.packetsSent;
    const before = sent();
    net.step(120);
    expect(sent() - before).toBeLessThan(20);
    net.setLink(client, { cut: 'none' });
    net.step(10);
    expect(stateOf(client)).toEqual(stateOf({ world }));
  });

  test('a tab that is hidden for minutes stays connected, costs next to nothing and replays none of them', () => {
    const { net, server, world, join, crowd } = start({ link: { ...lane, latencyMs: 40 } });
    crowd(20);
    const client = join();
    const counts = countsOf(client);
    let frames = 0;
    client.world.first(Transform2D)!.onChange(Transform2D, 'position', () => frames++);
    net.setHidden(client, true);
    net.step(60);
    const before = client.stats.bytesReceived;
    for (const n of upTo(300)) {
      server.send(Count, { n });
      net.step(30);
    }
    expect((client.stats.bytesReceived - before) / 300).toBeLessThan(50);
    net.setHidden(client, false);
    net.step(7);
    expect([client.status, counts, world.tick - client.world.tick]).toEqual(['connected', upTo(300), 2]);
    expect(frames).toBeLessThan(45);
  });

  test('a stalled client ends with STALLED, by time or by the size of its calls, and alone', () => {
    const { net, server, world, join, sessions } = start({ link: lane, limits: { queuedBytes: 50_000 } });
    const [slow, busy, healthy] = [join(), join(), join()];
    for (const client of [slow, busy]) net.setLink(client, { full: true });
    server.onTick(() => server.send(Count, { text: 'x'.repeat(1000) }, net.connectionOf(busy)));
    net.step(70);
    expect(sessions).toEqual(['leave 2 STALLED']);
    // Or it would give up first, having heard nothing.
    const stop = server.onTick(() => slow.receive(Uint8Array.of(4, 0), net.nowMs));
    net.step(240);
    stop();
    expect([sessions, healthy.world.tick]).toEqual([['leave 2 STALLED', 'leave 1 STALLED'], world.tick]);
  });
});

describe('a catch-up', () => {
  function stalled(prepare: (started: ReturnType<typeof start>) => unknown = () => {}) {
    const started = start();
    const client = started.join();
    const connection = started.net.connectionOf(client);
    const box = started.world.spawn(Box, { owner: connection, with: { Dial: { value: 1, secret: 5 } } });
    prepare(started);
    started.net.settle();
    const log: string[] = [];
    client.world.onSpawn(({ id }) => void log.push(`spawn ${id}`));
    client.world.onDespawn(({ id }) => log.push(`despawn ${id}`));
    for (const name of ['value', 'secret'] as const)
      client.world.onChange(Dial, name, (_, value, previous) => log.push(`${name} ${previous} to ${value}`));
    client.handle(Dial.rpcs.ring, (one, { n }) => log.push(`ring(${n}) on ${one.id} with ${one.get(Dial).value}`));
    client.handle(Dial.rpcs.point, (_, { at }) => log.push(`point(${at?.id})`));
    log.length = 0;
    started.net.setLink(client, { full: true });
    started.net.step();
    const end = (): string[] => {
      started.net.setLink(client, { full: false });
      started.net.step();
      return log;
    };
    return { ...started, client, connection, box, end };
  }

  test('signals only what differs, and nothing for what came and went or changed back', () => {
    const { net, world, connection, box, end } = stalled();
    const brief = world.spawn(Box);
    box.get(Dial).value = 2;
    const show = connection.view.hide(box);
    net.step(3);
    brief.despawn();
    show();
    box.get(Dial).value = 1;
    const kept = world.spawn(Box);
    net.step(3);
    expect(end()).toEqual([`spawn ${kept.id}`]);
  });

  test('hides a field that the client may no longer see', () => {
    const { net, client, box, end } = stalled();
    box.node!.give(null);
    net.step();
    box.get(Dial).secret = 6;
    expect(end()).toEqual(['secret 5 to 0']);
    expect(client.world.byId(box.id)!.sees(Dial, 'secret')).toBe(false);
  });

  test('R4: runs the calls of nodes that have ended, held or not, with their last state', () => {
    const { net, world, box, end } = stalled();
    const rocket = world.spawn(Box);
    net.step();
    rocket.call(Dial.rpcs.ring, { n: 1 });
    box.call(Dial.rpcs.ring, { n: 2 });
    net.step(2);
    rocket.get(Dial).value = 7;
    for (const one of [rocket, box]) one.despawn();
    net.step();
    const spark = world.spawn(Box);
    spark.call(Dial.rpcs.ring, { n: 3 });
    spark.despawn();
    expect(end()).toEqual([
      ...['spawn 2', 'spawn 3', 'ring(1) on 2 with 7', 'ring(2) on 1 with 1', 'ring(3) on 3 with 0'],
      ...['despawn 1', 'despawn 2', 'despawn 3'],
    ]);
  });

  test('does not show the last state of a node that was hidden before it ended', () => {
    const { net, connection, box, end } = stalled();
    box.call(Dial.rpcs.ring, { n: 1 });
    net.step();
    connection.view.hide(box);
    box.get(Dial).value = 99;
    box.despawn();
    net.step();
    expect(end()).toEqual(['ring(1) on 1 with 1', 'despawn 1']);
  });

  test('F3: lets no call wait for a referent that was despawned meanwhile', () => {
    const { net, world, client, box, end } = stalled();
    const target = world.spawn(Box);
    box.call(Dial.rpcs.point, { at: target });
    net.step(200);
    target.despawn();
    net.step();
    expect([end(), client.stats.waitingCalls]).toEqual([['point(undefined)'], 0]);
  });

  test('leaves unreliable calls out, and counts them', () => {
    const { net, server, connection, box, end } = stalled();
    box.call(Dial.rpcs.hum, { n: 1 });
    server.send(Blip, { n: 1 });
    net.step();
    expect([end(), connection.stats.droppedCalls]).toEqual([[], 2]);
  });
});

test('a client that asks for pauses in every tick gets one catch-up a second', () => {
  const { net, server, crowd } = start();
  crowd(10);
  const greeting = net.join();
  let hello!: Uint8Array;
  net.onPacket(({ bytes }) => (hello ??= bytes));
  net.join();
  const openings: number[] = [];
  const endpoint = server.accept({ send: (bytes) => (bytes[0] & 3) === 3 && openings.push(server.tick), close() {} });
  endpoint.receive(hello, 0);
  for (const tick of upTo(150)) {
    net.step();
    endpoint.receive(Uint8Array.of(32, tick % 2), net.nowMs);
  }
  expect([greeting.status, openings.length]).toEqual(['connected', 6]);
});

test('a hidden tab whose calls pass the limit ends with STALLED', () => {
  const { net, server, join } = start({ limits: { queuedBytes: 10_000 } });
  const client = join();
  countsOf(client);
  net.setHidden(client, true);
  server.onTick(() => server.send(Count, { n: 1 }));
  net.step(300);
  net.setHidden(client, false);
  net.step();
  expect(client.closeReason).toEqual(failure('STALLED', 'queuedBytes'));
});
