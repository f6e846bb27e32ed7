import { expect, test } from 'vitest';
import { component, map, prefab, protocol, Replicated, t, type World } from 'replicore';
import { expectError, LINKS, start, treesOf } from '../world/net.js';

const Amount = component('Amount', { value: t.int() });
const Aim = component('Aim', { at: t.ref() });
const Arrow = prefab('Arrow', { components: [Replicated, Amount] });
const Archer = prefab('Archer', { components: [Replicated, Aim] });
const Barrel = prefab('Barrel', { components: [Replicated, Amount.with({ value: 10 })] });
const Apple = prefab('Apple', { components: [Replicated, Amount] });
const Arm = prefab('Arm', { components: [Replicated], children: { basket: { components: [Replicated] } } });
const Windmill = prefab('Windmill', { components: [Replicated], children: { one: Arm, two: Arm, three: Arm } });
const cellar = map('cellar', { entities: { b1: { prefab: Barrel }, b2: { prefab: Barrel }, b3: { prefab: Barrel } } });
const game = protocol({ name: 'lives', prefabs: [Arrow, Archer, Apple, Windmill], maps: [cellar] });
const worth = (value: number) => ({ with: { Amount: { value } } });

test.each(LINKS)('S15: despawn and spawn in one tick are two lives, on %s', (_, options) => {
  const { net, world, joined } = start(game, options);
  const arrow = world.spawn(Arrow, worth(3));
  world.spawn(Archer, { with: { Aim: { at: arrow } } });
  const client = joined();
  const kept = client.world.single(Amount);
  const damage = kept.get(Amount);
  const log: string[] = [];
  client.world.onSpawn(Arrow, (entity) => log.push(`spawn ${entity.get(Amount).value}`));
  client.world.onDespawn(Arrow, (entity) => log.push(`despawn ${entity.get(Amount).value}`));
  log.length = 0;
  arrow.despawn();
  world.spawn(Arrow, worth(5));
  net.settle();
  expect(log).toEqual(['spawn 5', 'despawn 3']);
  // This one takes the storage that the first has left.
  world.spawn(Arrow, worth(6));
  net.settle();
  expect([kept.alive, client.world.byId(kept.id), client.world.single(Aim).get(Aim).at]).toEqual([
    false,
    undefined,
    null,
  ]);
  expectError(() => kept.get(Amount), 'DEAD_HANDLE');
  expectError(() => damage.value, 'DEAD_HANDLE');
});

test.each(LINKS.flatMap(([link, options]) => [0, 3].map((ticks) => [ticks, link, options] as const)))(
  'S16: deleted map nodes stay deleted, joining %i ticks later on %s',
  (ticks, _, options) => {
    const { net, world, join } = start(game, options);
    const placed = world.load(cellar);
    net.step(ticks);
    placed.find('b2')!.despawn();
    placed.find('b3')!.get(Amount)!.value = 4;
    net.step(ticks);
    const client = join();
    const mine = client.world.load(cellar);
    const spawned: string[] = [];
    let atJoin: unknown;
    client.world.onSpawn(Barrel, (barrel) => spawned.push(`${barrel.name} ${barrel.get(Amount).value}`));
    client.onStatus(() => (atJoin = ['b1', 'b2', 'b3'].map((path) => mine.find(path)?.get(Amount)?.value)));
    net.settle();
    expect(atJoin).toEqual([10, undefined, 4]);
    expect(spawned).toEqual(['b1 10', 'b3 4']);
  },
);

test.each(LINKS)('S17: a deep prefab with added children reaches a late joiner whole, on %s', (_, options) => {
  const { net, world, join, joined } = start(game, options);
  const early = joined();
  const windmill = world.spawn(Windmill);
  windmill.children.forEach((arm, i) => world.spawn(Apple, { parent: arm.child('basket'), ...worth(i + 1) }));
  net.step(20);
  const late = join();
  const spawned: number[] = [];
  late.world.onSpawn(({ id, parent }) => {
    if (parent) expect(spawned).toContain(parent.id);
    spawned.push(id);
  });
  net.settle();
  const weights = (side: World) =>
    ['one', 'two', 'three'].map((arm) => side.byId(windmill.id)!.child(`${arm}/basket/Apple`)!.get(Amount)!.value);
  for (const side of [world, early.world, late.world]) {
    expect(treesOf(side)).toEqual(treesOf(world));
    expect([side.query(Replicated).length, weights(side)]).toEqual([10, [1, 2, 3]]);
  }
  expect([spawned.length, new Set(spawned).size]).toEqual([10, 10]);
});
