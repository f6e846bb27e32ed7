import type { Datagram } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { failure } from '../sessions/game.js';
import { Blip, Box, Count, countsOf, Dial, LANES, start, stateOf, upTo } from './game.js';

const LINK = { datagrams: true, latencyMs: 50 };
const AWFUL = { datagrams: true, latencyMs: 80, jitterMs: 60, loss: 0.25, duplicates: 0.2 };

function orders<T>(items: readonly T[]): T[][] {
  if (items.length < 2) return [[...items]];
  return items.flatMap((item) => orders(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));
}

/** A client on datagrams. Its server sends the numbers from 0, one in each tick. */
function counting(link = {}, nearWrap = false) {
  const started = start({ link: { ...LINK, ...link }, nearWrap });
  const { net, server, join } = started;
  const client = join();
  const counts = countsOf(client);
  let sent = 0;
  net.step(30);
  const stop = server.onTick(() => server.send(Count, { n: sent++ }));
  const expectAll = (): void => {
    stop();
    net.settle();
    expect(counts).toEqual(upTo(sent));
  };
  const lanes = (): string[] => [client.stats.lane, net.connectionOf(client).stats.lane];
  return { ...started, client, counts, expectAll, lanes };
}

describe.each([true, false])('with frames sent twice: %s', (isTwice) => {
  function joined() {
    const started = start({ link: { datagrams: true, latencyMs: 20 } });
    const client = started.join();
    const box = started.world.spawn(Box, { with: { Dial: { value: 8 } } });
    started.net.step(isTwice ? 10 : 400);
    return { ...started, client, box };
  }

  test("S13: the last RPCs run before the despawn, with that tick's first datagram lost", () => {
    const { net, client, box } = joined();
    const log: string[] = [];
    client.handle(Dial.rpcs.ring, (one, { n }) => log.push(`ring(${n}) with ${one.get(Dial).value}`));
    client.world.onDespawn(() => log.push('despawn'));
    box.call(Dial.rpcs.ring, { n: 1 });
    box.call(Dial.rpcs.ring, { n: 2 });
    box.despawn();
    const stop = net.onDatagram(({ to, drop }) => to === 'client' && (log.push('lost'), drop(), stop()));
    net.settle();
    expect([log, client.stats.lane]).toEqual([['lost', 'ring(1) with 8', 'ring(2) with 8', 'despawn'], 'datagrams']);
  });

  test.each(orders([0, 1, 2]))('S14: an RPC does not overtake its spawn, in the order %i %i %i', (...order) => {
    const { net, world, client, box } = joined();
    const log: string[] = [];
    client.world.onSpawn(Box, ({ id }) => void (id !== box.id && log.push('spawn')));
    client.handle(Dial.rpcs.point, (_, { at }) => log.push(`point(${at?.get(Dial)?.value})`));
    const held: Datagram[] = [];
    const stop = net.onDatagram((datagram) => datagram.to === 'client' && (datagram.drop(), held.push(datagram)));
    box.call(Dial.rpcs.point, { at: world.spawn(Box, { with: { Dial: { value: 40 } } }) });
    net.step(3);
    stop();
    expect([held.length, log]).toEqual([3, []]);
    for (const i of order) {
      held[i].deliver();
      client.update();
    }
    expect([log, client.world.tick]).toEqual([['spawn', 'point(40)'], world.tick]);
  });
});

describe.each(LANES)('on %s', (_, lane) => {
  test('S18: a join far larger than one packet', () => {
    const { net, world } = start({ link: { ...lane, latencyMs: 50, loss: lane.datagrams ? 0.05 : 0 } });
    const boxes = upTo(5000).map((value) => world.spawn(Box, { with: { Dial: { value } } }));
    const sizes: number[] = [];
    net.onDatagram(({ bytes }) => sizes.push(bytes.length));
    const client = net.join();
    const statuses: string[] = [];
    client.onStatus((status) => statuses.push(status));
    net.step();
    boxes[7].despawn();
    boxes[4999].get(Dial).value = 0;
    net.settle();
    net.step(10);
    for (const box of boxes.slice(1000, 2000)) box.get(Dial).value++;
    net.settle();
    expect([statuses, client.world.query(Dial).length]).toEqual([['connected'], 4999]);
    expect(stateOf(client)).toEqual(stateOf({ world }));
    expect(Math.max(0, ...sizes)).toBe(lane.datagrams ? 1124 : 0);
  });

  test.each([false, true])('S22: a change after a long silence, and across the wrap (near it: %s)', (nearWrap) => {
    const { net, world } = start({ link: lane, nearWrap });
    const first = world.tick;
    const lever = world.spawn(Box, { with: { Dial: { value: 1 } } }).get(Dial);
    const client = net.join();
    const seen: number[] = [];
    client.world.onSpawn(Box, (box) => void seen.push(box.get(Dial).value));
    client.world.onChange(Dial, 'value', (_, value) => seen.push(value));
    const copies: Datagram[] = [];
    net.onDatagram((datagram) => [3, 6, 65_535].includes(world.tick - first) && copies.push(datagram));
    let wentBack = false;
    for (let tick = 1; tick <= 65_540; tick++) {
      if (tick === 40_000 || tick === 65_535 || tick === 65_537) lever.value++;
      const before = client.world.tick;
      net.step();
      if (tick >= 65_537) for (const copy of copies) copy.deliver();
      wentBack ||= client.world.tick !== (before || first) + 1;
    }
    expect([seen, wentBack, copies.length, first]).toEqual([
      [1, 2, 3, 4],
      false,
      lane.datagrams ? 6 : 0,
      nearWrap ? 2 ** 24 - 5 : 0,
    ]);
  });
});

test.each([false, true])(
  'frames of any size arrive whole and in order on an awful link (near the wrap: %s)',
  (wrap) => {
    const { net, server, client, expectAll } = counting(AWFUL, wrap);
    const lengths: number[] = [];
    client.world.onChange(Dial, 'text', (_, text) => lengths.push(text.length));
    const dial = server.world.spawn(Box).get(Dial);
    net.step();
    const written = upTo(300).map((i) => [3, 1290 + (i % 40), 2600, 9000, 30_000, 5][i % 6]);
    for (const length of written) {
      dial.text = 'x'.repeat(length);
      net.step(3);
    }
    expectAll();
    expect(lengths).toEqual(written);
  },
);

test('a frame is sent again with the next until the link has long been clean, and again after a loss', () => {
  const { net, crowd, client } = counting();
  crowd(100);
  const bytesPerTick = (): number => {
    const before = client.stats.bytesReceived;
    net.step(30);
    return (client.stats.bytesReceived - before) / 30;
  };
  net.step(30);
  const twice = bytesPerTick();
  net.step(300);
  const once = bytesPerTick();
  const stop = net.onDatagram(({ to, drop }) => to === 'client' && (drop(), stop()));
  net.step(10);
  for (const bytes of [twice, bytesPerTick()]) expect(Math.abs(bytes / once - 1.9)).toBeLessThan(0.2);
});

test.each([
  ['are blocked', { blocked: 'datagrams' }, { blocked: 'none' }],
  ['close', { datagrams: false }, { datagrams: true }],
] as const)('the stream takes over without a gap when datagrams %s, and they come back', (_, stop, back) => {
  const { net, world, client, lanes, expectAll } = counting({ jitterMs: 10 });
  expect(lanes()).toEqual(['datagrams', 'datagrams']);
  net.setLink(client, stop);
  net.step(18);
  expect([...lanes(), world.tick - client.world.tick <= 2]).toEqual(['stream', 'stream', true]);
  net.step(600);
  net.setLink(client, back);
  net.step(45);
  expect(lanes()).toEqual(['datagrams', 'datagrams']);
  expectAll();
});

test.each([
  ['only towards the client', ({ to }: Datagram) => to === 'server'],
  ['only towards the server', ({ to }: Datagram) => to === 'client'],
  ['only when they are small', ({ bytes }: Datagram) => bytes.length > 100],
])('the stream takes over when datagrams get through %s', (_, isLost) => {
  const { net, world, client, crowd, expectAll } = counting();
  crowd(200);
  net.onDatagram((datagram) => isLost(datagram) && datagram.drop());
  const late = upTo(1800).filter(() => (net.step(), world.tick - client.world.tick > 3));
  expect(late.length / 1800).toBeLessThan(0.2);
  expectAll();
});

test('the reason for an end does not overtake the frames before it', () => {
  const { net, server, client, counts } = counting();
  net.setLink(client, { blocked: 'datagrams' });
  net.step(4);
  server.stop();
  net.settle();
  expect([counts, client.closeReason]).toEqual([upTo(4), failure('SHUTDOWN')]);
});

test.each([0, 0.05, 0.2])('both sides measure a loss of %f', (loss) => {
  const { net, client } = counting({ loss, jitterMs: 30, duplicates: 0.1 });
  const readings = upTo(40).map(() => (net.step(100), [client.stats.loss, net.connectionOf(client).stats.loss]));
  for (const side of [0, 1])
    expect(Math.abs(readings.reduce((sum, both) => sum + both[side], 0) / 40 - loss)).toBeLessThanOrEqual(loss / 4);
});

describe('unreliable messages', () => {
  test('are not sent again, and run at most once, both ways', () => {
    const { net, server, client } = counting({ loss: 0.1, duplicates: 0.5, jitterMs: 40 }, true);
    const [up, down]: number[][] = [[], []];
    server.handle(Blip, ({ n }) => void up.push(n));
    client.handle(Blip, ({ n }) => down.push(n));
    for (const n of upTo(500)) {
      client.send(Blip, { n });
      server.send(Blip, { n });
      net.step();
    }
    for (const heard of [up, down]) {
      expect(new Set(heard).size).toBe(heard.length);
      expect(Math.abs(heard.length - 450)).toBeLessThan(30);
    }
  });

  test('pass a frame that is held up, while an RPC stays with the state of its node', () => {
    const { net, server, world, client } = counting();
    const log: string[] = [];
    client.handle(Blip, () => log.push('blip'));
    client.handle(Dial.rpcs.hum, () => log.push('hum'));
    net.setLink(client, { blocked: 'stream' });
    world.spawn(Box, { with: { Dial: { text: 'x'.repeat(30_000) } } }).call(Dial.rpcs.hum, { n: 1 });
    for (const n of upTo(1000)) server.send(Blip, { n });
    net.step(5);
    expect(log).toEqual(upTo(1000).map(() => 'blip'));
    net.setLink(client, { blocked: 'none' });
    net.step(8);
    expect(log.slice(1000)).toEqual(['hum']);
  });
});

test.each([
  ['pieces cut short', [18, 0, 1, 0, 9, 9, 0, 50, 128, 1]],
  ['an empty piece', [18, 0, 1, 0, 9, 9, 0, 0, 128, 1, 128, 1]],
  ['half a head', [18, 0]],
  ['a reliable call outside the order', [26, 0, 0, 0, 0b101, 0, 0]],
])('a client ends with SYSTEM_FAILURE for %s', (_, bytes) => {
  const { net, client } = counting();
  client.receive(Uint8Array.from(bytes), net.nowMs);
  net.step();
  expect(client.closeReason).toEqual(failure('SYSTEM_FAILURE', 'does not parse'));
});

test('a flood of acknowledgements, or a false one, ends that connection alone', () => {
  const { net, join, sessions, world } = start({ link: { datagrams: true } });
  const [flooder, liar, bystander] = [join(), join(), join()];
  const stop = net.onDatagram(({ client, to, bytes, deliver }) => {
    if (to !== 'server') return;
    if (client === flooder) upTo(30_000).forEach(deliver);
    if (client === liar) bytes[2] += 9;
  });
  net.step();
  stop();
  net.step();
  expect([sessions, bystander.world.tick]).toEqual([['leave 1 FLOODED', 'leave 2 SYSTEM_FAILURE'], world.tick]);
});
