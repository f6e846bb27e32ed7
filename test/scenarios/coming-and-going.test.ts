import { component, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { carries, holds, LINKS, packetsTo, WatchedNet } from '../calls/watched-net.js';

const Tank = component('Tank', { fuel: t.int({ default: 10 }) });
const Stamp = component('Stamp', { text: t.string() });
const Drone = prefab('Drone', { components: [Replicated, Tank] });
const Walker = prefab('Walker', { components: [Replicated, Transform2D] });
const Coin = prefab('Coin', { components: [Replicated.with({ stayOnceSeen: true }), Transform2D, Stamp] });
const game = protocol({ name: 'visits', space: { cell: 4 }, prefabs: [Drone, Walker, Coin] });

describe.each(LINKS)('on %s', (_, options) => {
  test('S8: a node comes back as what it was', () => {
    const net = new WatchedNet(game, options);
    const a = net.seat();
    const drone = net.server.world.spawn(Drone, { owner: a.connection });
    const log: string[] = [];
    a.world.onSpawn(Drone, (one) => void log.push(`fuel ${one.get(Tank).fuel}, owned: ${one.node!.isOwner}`));
    a.world.onDespawn(Drone, () => log.push('despawn'));
    net.server.onTick(({ tick }) => {
      if ([10, 30, 50].includes(tick)) a.view.hide(drone);
      if ([15, 35, 55].includes(tick)) drone.get(Tank).fuel--;
      if ([20, 40, 60].includes(tick)) a.view.show(drone);
    });
    net.step(60);
    net.settle();
    expect(log).toEqual([10, 9, 8, 7].flatMap((fuel) => ['despawn', `fuel ${fuel}, owned: true`]).slice(1));
  });

  test('S9: fixed pickups are not paid for on every visit', () => {
    const net = new WatchedNet(game, options);
    const { world } = net.server;
    const a = net.seat();
    const packets = packetsTo(net, a.client);
    const walker = world.spawn(Walker);
    a.view.follow(walker, { radius: 15 });
    const coins = Array.from({ length: 20 }, (_, i) =>
      world.spawn(Coin, { with: { Transform2D: { position: { x: 90 + i, y: 0 } }, Stamp: { text: `coin-${i}.` } } }),
    );
    const events = { spawns: 0, despawns: 0 };
    a.world.onSpawn(Coin, () => void events.spawns++);
    a.world.onDespawn(Coin, () => events.despawns++);
    const walk = (stride: number): void => {
      for (let i = 0; i < 25; i++) {
        walker.get(Transform2D).position.x += stride;
        net.step();
      }
      net.settle();
    };
    for (let visit = 0; visit < 5; visit++) [4, -4].forEach(walk);
    expect(events).toEqual({ spawns: 20, despawns: 0 });
    coins[3].despawn();
    walk(4);
    expect(events).toEqual({ spawns: 20, despawns: 1 });
    expect(coins.filter((coin) => !holds(a.client, coin))).toEqual([coins[3]]);
    const timesSent = coins.map((_, i) => packets.filter((packet) => carries([packet], `coin-${i}.`)).length);
    expect(timesSent).toEqual(Array(20).fill(1));
  });
});
