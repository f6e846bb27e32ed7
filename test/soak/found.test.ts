/** Single cases of what the soak has found. */
import { room, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { arena, fly, Pilot, Ship, TICK_RATE } from './arena.js';

function start() {
  const net = new TestNet(
    room(arena, { reconnectMs: 120_000 }, () => {}),
    { link: { latencyMs: 100 } },
  );
  const client = net.join({ join: { name: 'Ada' } });
  const ship = net.server.world.spawn(Ship);
  net.connectionOf(client).view.show(ship);
  net.step(3 * TICK_RATE);
  return { net, client, ship };
}

test('an attempt to resume whose greeting times out is followed by another', () => {
  const { net, client } = start();
  net.setLink(client, { cut: 'toServer' });
  net.drop(client);
  net.step(60 * TICK_RATE);
  expect(client.status).toBe('reconnecting');
  net.setLink(client, { cut: 'none' });
  net.settle();
  expect(client.status).toBe('connected');
});

test('a simulated node moves on when the end of its sharing was lost with a connection', () => {
  const { net, client, ship } = start();
  const copy = client.world.single(Transform2D);
  copy.node!.display = 'simulated';
  net.step(TICK_RATE);
  net.setLink(client, { cut: 'toClient' });
  copy.node!.display = 'interpolated';
  net.step(5);
  copy.node!.display = 'simulated';
  net.drop(client);
  net.setLink(client, { cut: 'none' });
  ship.get(Transform2D).position.x = 7;
  net.step(3 * TICK_RATE);
  expect(copy.get(Transform2D).position.x).toBe(7);
});

test('presses and writes all count when a very slow link turns fast', () => {
  const { net, client, ship } = start();
  ship.node!.give(net.connectionOf(client));
  net.setLink(client, { latencyMs: 4500 });
  net.step(30 * TICK_RATE);
  let [presses, isFiring] = [0, true];
  client.input(fly, () => ({ move: { x: 0, y: 0 }, fire: isFiring && ++presses > 0 }));
  net.setLink(client, { latencyMs: 0 });
  net.step(5 * TICK_RATE);
  client.world.single(Pilot).get(Pilot).motto = 'at last';
  net.step(TICK_RATE);
  isFiring = false;
  net.step(15 * TICK_RATE);
  expect(presses).toBeGreaterThan(0);
  expect(ship.read(Pilot)).toMatchObject({ presses, motto: 'at last' });
});

test('a press counts though datagrams overtake it on the stream, which then breaks', () => {
  const { net, client, ship } = start();
  ship.node!.give(net.connectionOf(client));
  net.step(TICK_RATE);
  let hasFired = false;
  client.input(fly, () => {
    const fire = !hasFired;
    hasFired = true;
    // Only the packet that is about to be sent, and the stream behind it, is held up.
    if (fire) net.setLink(client, { latencyMs: 60_000 });
    return { move: { x: 0, y: 0 }, fire };
  });
  while (!hasFired) net.step();
  net.setLink(client, { latencyMs: 100, datagrams: true });
  net.step(2 * TICK_RATE);
  expect(client.stats.lane).toBe('datagrams');
  net.drop(client);
  net.step(3 * TICK_RATE);
  expect(ship.get(Pilot).presses).toBe(1);
});
