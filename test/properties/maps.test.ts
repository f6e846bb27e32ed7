/** Random maps over many cells, touched here and there: a client that joins gets each node, and pays only for changes. */
import { type Client, type Entity, map, protocol, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { batches, eachSeed, Random } from './random.js';
import { Watch } from './watch.js';
import { Beacon, Crate, Tag } from './yard.js';

function forestOf(places: readonly { x: number; y: number }[]) {
  const entities = places.map((position, i) => [`t${i}`, { prefab: Crate, with: { Transform2D: { position } } }]);
  const forest = map('forest', { entities: Object.fromEntries(entities) });
  const net = new TestNet(protocol({ name: 'forest', space: { cell: 4 }, prefabs: [Beacon, Crate], maps: [forest] }));
  const [watch, eye] = [new Watch(net), net.server.world.spawn(Beacon)];
  const join = (radius: number): Client => {
    const client = net.join();
    watch.frames(client, () => {});
    net.connectionOf(client).view.follow(eye, { radius });
    return client;
  };
  return { net, watch, forest, join };
}

function summary(entities: readonly Entity<typeof Tag | typeof Transform2D>[]): string[] {
  return entities.map((one) => `${one.id} ${one.get(Tag).count} ${one.get(Transform2D).position.x}`).sort();
}

test.each(batches(20))('N9: clients get a map as it stands (seeds %i to %i)', (first, last) => {
  eachSeed(first, last, (seed) => {
    const random = new Random(seed);
    const places = random.several(1, 80, () => ({ x: random.int(-12, 12), y: random.int(-12, 12) }));
    const { net, watch, forest, join } = forestOf(places);
    const { world } = net.server;
    const clients: [Client, number][] = [];
    for (let round = 0; round < 5; round++) {
      if (round === 0 || random.chance(0.2)) world.load(forest);
      random.several(0, 4, () => {
        const [entity, roll] = [random.pick(world.query(Tag, Transform2D)), random.next()];
        if (entity.prefab === Beacon) world.spawn(Crate);
        else if (roll < 0.3) entity.despawn();
        else if (roll < 0.6) entity.get(Tag).count++;
        else entity.get(Transform2D).position.x = random.int(-12, 12);
      });
      const radius = random.pick([5, 100]);
      clients.push([join(radius), radius]);
      watch.step();
      const all = world.query(Tag, Transform2D);
      for (const [client, reach] of clients) {
        const held = summary(client.world.query(Tag, Transform2D));
        const near = all.filter(
          (one) => Math.hypot(one.worldTransform.position.x, one.worldTransform.position.y) <= reach,
        );
        expect(summary(near).filter((one) => !held.includes(one))).toEqual([]);
        expect(summary(all)).toEqual(expect.arrayContaining(held));
      }
    }
  });
});

test('N9: an untouched map costs a joining client a few bytes, however many cells it covers', () => {
  const places = Array.from({ length: 2500 }, (_, i) => ({ x: 3 * (i % 50), y: 3 * Math.floor(i / 50) }));
  const { net, watch, forest, join } = forestOf(places);
  net.server.world.load(forest);
  let bytes = 0;
  net.onPacket((packet) => (bytes += packet.to === 'client' ? packet.bytes.length : 0));
  const client = join(Infinity);
  watch.step();
  expect(client.world.query(Tag).length).toBe(2501);
  expect(bytes).toBeLessThan(40);
});
