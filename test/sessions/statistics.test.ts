import type { LinkOptions } from 'replicore/testing';
import { expect, test } from 'vitest';
import { game, Gate, Say } from './game.js';
import { start } from './net.js';

function statsAfterAMinute(link: LinkOptions) {
  const { net } = start(game, { link });
  const client = net.join();
  net.step(3000);
  expect(client.status).toBe('connected');
  return [client.stats, net.connectionOf(client).stats];
}

test.each([0, 7, 80])('E1: the round trip is twice a latency of %i ms, on both sides', (latencyMs) => {
  for (const { roundTripMs, jitterMs, loss, queuedBytes } of statsAfterAMinute({ latencyMs })) {
    expect(roundTripMs).toBeCloseTo(2 * latencyMs);
    expect(jitterMs).toBeCloseTo(0);
    expect([loss, queuedBytes]).toEqual([0, 0]);
  }
});

test('E1: jitter and loss show in the statistics', () => {
  for (const { jitterMs } of statsAfterAMinute({ latencyMs: 80, jitterMs: 30 })) {
    expect(jitterMs).toBeGreaterThan(5);
    expect(jitterMs).toBeLessThan(60);
  }
  for (const { loss } of statsAfterAMinute({ loss: 0.2 })) expect(Math.abs(loss - 0.2)).toBeLessThan(0.1);
});

test('E1: bytes and packets are counted each way, as they went over the wire', () => {
  const { net, server } = start(game);
  const seen = { server: { bytes: 0, packets: 0 }, client: { bytes: 0, packets: 0 } };
  net.onPacket(({ to, bytes }) => (seen[to] = { bytes: seen[to].bytes + bytes.length, packets: seen[to].packets + 1 }));
  server.handle(Say, () => void server.world.spawn(Gate));
  const client = net.join();
  client.send(Say, { text: 'hello' });
  net.step(75);
  const between = (from: typeof seen.server, to: typeof from) => ({
    bytesSent: to.bytes,
    packetsSent: to.packets,
    bytesReceived: from.bytes,
    packetsReceived: from.packets,
  });
  expect(seen.client.packets).toBeGreaterThan(75);
  expect(client.stats).toMatchObject(between(seen.client, seen.server));
  expect(net.connectionOf(client).stats).toMatchObject(between(seen.server, seen.client));
});
