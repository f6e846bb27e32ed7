import { component, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { LINKS, proxyOf, WatchedNet } from '../calls/watched-net.js';

const Health = component('Health', { hp: t.int({ default: 30 }) });
const Aim = component('Aim', { target: t.ref(() => Health) });
const Riding = component('Riding', { mount: t.ref(() => Saddle) });
const Saddle = component('Saddle', { rider: t.ref(() => Riding) });
const Hunter = prefab('Hunter', { components: [Replicated, Transform2D, Aim] });
const Deer = prefab('Deer', { components: [Replicated, Transform2D, Health] });
const Rider = prefab('Rider', { components: [Replicated, Riding] });
const Horse = prefab('Horse', { components: [Replicated, Saddle] });
const game = protocol({ name: 'forest', space: { cell: 4 }, prefabs: [Hunter, Deer, Rider, Horse] });

describe.each(LINKS)('on %s', (_, options) => {
  test("S1: a reference outlives its target's trip out of view", () => {
    const net = new WatchedNet(game, options);
    const { server } = net;
    const a = net.seat();
    const deer = server.world.spawn(Deer);
    const hunter = server.world.spawn(Hunter, { with: { Aim: { target: deer } } });
    a.view.follow(hunter, { radius: 50 });
    server.onTick(({ tick }) => {
      if (tick === 10) deer.get(Transform2D).position.x = 80;
      if (tick === 15) deer.get(Health).hp = 25;
      if (tick === 20) deer.get(Transform2D).position.x = 10;
    });
    const changes: unknown[] = [];
    a.world.onChange(Aim, 'target', (_, target) => changes.push([a.world.tick, target && target.get(Health).hp]));
    while (a.world.tick < 30) {
      net.step();
      const { tick } = a.world;
      if (tick === 0) continue;
      const hp = proxyOf(a.client, hunter).get(Aim).target?.get(Health).hp;
      expect(hp).toBe(tick < 10 ? 30 : tick < 20 ? undefined : 25);
    }
    expect(changes).toEqual([
      [10, null],
      [20, 25],
    ]);
  });

  test.each(['rider', 'horse'])(
    'S2: two nodes that refer to each other appear together, the %s made first',
    (first) => {
      const net = new WatchedNet(game, options);
      const { world } = net.server;
      const a = net.seat();
      for (const kind of first === 'rider' ? [Rider, Horse] : [Horse, Rider]) world.spawn(kind as typeof Rider);
      const [rider, horse] = [world.single(Riding), world.single(Saddle)];
      rider.get(Riding).mount = horse;
      horse.get(Saddle).rider = rider;
      const reveal = [rider, horse].map((entity) => a.view.hide(entity));
      const log: unknown[] = [];
      const look = ({ name }: { name: string }): void => {
        const [ownRider, ownHorse] = [proxyOf(a.client, rider), proxyOf(a.client, horse)];
        log.push([
          name,
          a.world.tick,
          ownRider.get(Riding).mount === ownHorse,
          ownHorse.get(Saddle).rider === ownRider,
        ]);
      };
      a.world.onSpawn(look);
      net.step(4);
      for (const stop of reveal) stop();
      net.settle();
      expect(log.sort()).toEqual([
        ['Horse', 5, true, true],
        ['Rider', 5, true, true],
      ]);
      expect(a.client.stats.waitingCalls).toBe(0);
    },
  );
});
