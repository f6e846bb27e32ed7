import { type Entity, World } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { Bag, Brain, Cart, Curse, failure, game, Health, Hero, populate, Rock, Score, stateOf } from './game.js';
import { Sword, town, treeOf } from './game.js';

const pathOf = (entity: Entity): string =>
  entity.name === 'Hero' || !entity.parent ? entity.name : `${pathOf(entity.parent)}/${entity.name}`;

test('a character comes back on another server with fresh ids, its inner references and its new owner', () => {
  const { hero, north } = populate(new World(game));
  const save = hero.save();
  const net = new TestNet(game);
  const { world } = net.server;
  const [client, other] = [net.join(), net.join()];
  const used = Array.from({ length: 60 }, () => world.spawn(Sword).id);
  net.step(30);
  const back = world.restore(save, { owner: net.connectionOf(client), components: [Curse] });
  expect(back.id).toBeGreaterThan(Math.max(...used));
  // What it referred to outside itself is not there, and its deadline has the same time left.
  hero.get(Bag).friends.delete(north);
  hero.get(Brain).foe = null;
  hero.get(Health).shieldUntil += 1000;
  const valuesOf = (entity: Entity): string =>
    JSON.stringify(treeOf(entity, undefined, pathOf), (key, value) => (key === 'node' ? 0 : value));
  expect(valuesOf(back)).toEqual(valuesOf(hero));
  net.settle();
  const [mine, theirs] = [client, other].map((each) => each.world.byId(back.id)!);
  expect([mine.node!.isOwner, mine.child('sword')!.node!.isOwner, theirs.node!.isOwner]).toEqual([true, true, false]);
  expect([mine.get(Health)!.secret, theirs.get(Health)!.secret]).toEqual([hero.get(Health).secret, '']);
  expect(mine.get(Bag)!.note!.by).toBe(mine.child('arm/hand'));
});

test('one save makes any number of separate copies, under any parent that may have them', () => {
  const world = new World(game);
  const { hero, cart, north } = populate(world);
  const save = hero.save();
  const [a, b] = [world.restore(save, { parent: cart }), world.restore(save, { outside: (id) => world.byId(id) })!];
  a.get(Bag)!.slots.get('belt')![0].count = 1;
  expect([a.parent, b.parent, a.get(Brain)!.foe, b.get(Brain)!.foe]).toEqual([cart, null, null, north]);
  expect(b.get(Bag)!.slots.get('belt')![0]).toMatchObject({ item: b.child('sword'), count: 2 ** 40 });
  const [rock, before] = [world.spawn(Rock), stateOf(world)];
  expect(failure(() => world.restore(save, { parent: rock })).code).toBe('BAD_PARENT');
  expect(failure(() => world.restore(save, { outside: () => rock })).message).toMatch(
    /Brain\.foe cannot refer to Rock/,
  );
  expect(failure(() => world.restore(rock.save(), { owner: { id: 1 } })).code).toBe('BAD_ARGUMENT');
  expect(stateOf(world)).toEqual(before);
});

test("a map's node comes back as an instance of its prefab, with the map's values", () => {
  const world = new World(game);
  const south = world.load(town).find('south')!;
  const copy = new World(game).restore(south.save())!;
  expect([copy.name, copy.node!.origin, copy.children.map(({ name }) => name)]).toEqual(['Gate', 'runtime', ['Sword']]);
  expect((treeOf(copy) as { values: unknown }).values).toEqual((treeOf(south) as { values: unknown }).values);
});

test("another connection's node is left out, as it is when the owner leaves", () => {
  const world = new World(game);
  const [driver, passenger] = [{ id: 1 }, { id: 2 }];
  const cart = world.spawn(Cart, { owner: driver });
  world.spawn(Hero, { parent: cart, owner: passenger });
  world.spawn(Sword, { parent: cart });
  expect(world.restore(cart.save())!.children.map(({ name }) => name)).toEqual(['Sword']);
});

test('it can be saved in its own despawn callback', () => {
  const world = new World(game);
  const hero = world.spawn(Hero, { with: { Health: { hp: 9 } } });
  hero.get(Bag).held = hero.child('sword')!;
  let save!: Uint8Array;
  world.onDespawn(Hero, (entity) => (save = entity.save()));
  hero.despawn();
  const back = world.restore(save)!;
  expect([back.get(Health)!.hp, back.get(Bag)!.held!.parent]).toEqual([9, back]);
  expect(failure(() => hero.save()).code).toBe('DEAD_HANDLE');
});

test('a part of a node and a singleton are no hierarchies', () => {
  const world = new World(game);
  expect(failure(() => world.spawn(Hero).child('hat')!.save()).message).toMatch(/node of Hero\. Save that/);
  expect(failure(() => world.single(Score).save()).message).toMatch(/Use world\.save/);
});
