import { expect, test } from 'vitest';
import { component, type Entity, prefab, protocol, Replicated, t, Transform2D, World } from 'replicore';
import { expectError, start } from './net.js';

const Health = component('Health', { hp: t.int(), scars: t.list(t.int()) });
const Shield = component('Shield', {});
const Note = component('Note', { text: t.string() }, { replicated: false });
const Match = component('Match', { round: t.int() });
const Orc = prefab('Orc', { components: [Replicated, Transform2D, Health, Shield.optional()] });
const Wall = prefab('Wall', { components: [Replicated, Health, Note] });
const game = protocol({ name: 'queries', prefabs: [Orc, Wall] });

function orcs(world: World, count: number) {
  return Array.from({ length: count }, (_, hp) => world.spawn(Orc, { with: { Health: { hp } } }));
}

test('a query finds what has all its components, from a prefab or added later', () => {
  const world = new World(game);
  expect([world.query(Health, Note), world.first(Note)]).toEqual([[], undefined]);
  const [plain, noted] = orcs(world, 2);
  const wall = world.spawn(Wall);
  noted.add(Note);
  plain.add(Shield);
  expect(world.query(Health)).toEqual([plain, noted, wall]);
  expect(world.query(Health, Note)).toEqual([noted, wall]);
  expect(new Set(world.query(Note, Health))).toEqual(new Set([noted, wall]));
  expect([world.first(Shield), world.first(Shield, Note)]).toEqual([plain, undefined]);
  noted.remove(Note);
  noted.add(Shield);
  plain.remove(Shield);
  expect([world.query(Note), world.query(Health, Shield), world.first(Shield)]).toEqual([[wall], [noted], noted]);
  expectError(() => world.query(Orc as never), 'BAD_ARGUMENT', 'world.query needs a component');
});

test('a result stays the same object until something comes or goes', () => {
  const world = new World(game);
  const [orc] = orcs(world, 2);
  const before = world.query(Transform2D);
  orc.get(Health).hp++;
  world.spawn(Wall).despawn();
  expect(world.query(Transform2D)).toBe(before);
  orc.despawn();
  expect([world.query(Transform2D).length, [...before].length]).toEqual([1, 1]);
});

const WALKS: Record<string, (all: readonly Entity[], visit: (entity: Entity) => void) => void> = {
  'for of'(all, visit) {
    for (const entity of all) visit(entity);
  },
  forEach: (all, visit) => all.forEach(visit),
};

test.each(Object.keys(WALKS))('spawning, despawning and removing inside %s is safe', (walk) => {
  const world = new World(game);
  const all = orcs(world, 6);
  for (const orc of all) orc.add(Shield);
  const visited: number[] = [];
  WALKS[walk](world.query(Shield), (orc) => {
    const { hp } = orc.get(Health)!;
    visited.push(hp);
    if (hp === 0) all[1].despawn();
    if (hp === 2) all[4].remove(Shield);
    orc.despawn();
    world.spawn(Orc, { with: { Health: { hp: 99 }, Shield: {} } });
    expect([...world.query(Shield)].every(({ alive }) => alive)).toBe(true);
  });
  expect(visited).toEqual([0, 2, 3, 5]);
  expect(world.query(Shield).map((orc) => orc.get(Health)!.hp)).toEqual([99, 99, 99, 99]);
});

test('first finds what appears before the place where it last looked', () => {
  const world = new World(game);
  const all = orcs(world, 3);
  all[0].despawn();
  expect(world.first(Health)).toBe(all[1]);
  const reborn = world.spawn(Orc);
  expect(world.first(Health)).toBe(reborn);
  for (let orc = world.first(Health); orc; orc = world.first(Health)) orc.despawn();
  expect(world.query()).toEqual([]);
});

test('a dead handle and its accessors throw, and never show the next entity in their place', () => {
  const { net, world, joined } = start(game);
  const [orc] = orcs(world, 1);
  const client = joined();
  const held = [orc, client.world.single(Health, Transform2D)].map((entity) => {
    const [health, { position }, note] = [entity.get(Health), entity.get(Transform2D), entity.add(Note)];
    return { entity, health, scars: health.scars, position, note, node: entity.node!, copy: entity.read(Health) };
  });
  orc.despawn();
  net.step();
  const [next] = orcs(world, 1);
  next.add(Note);
  next.get(Health).scars.push(7);
  net.step();
  for (const { entity, health, scars, position, note, node, copy } of held) {
    expect([entity.alive, entity.id, entity.name, copy.hp, scars.length]).toEqual([false, 1, 'Orc', 0, 0]);
    const uses = [
      ...[() => entity.get(Health), () => entity.read(Health), () => entity.has(Health), () => entity.add(Note)],
      ...[() => entity.remove(Note), () => entity.parent, () => entity.children, () => entity.node],
      ...[() => entity.despawn(), () => entity.setParent(null), () => entity.worldTransform, () => node.owner],
      ...[() => health.hp, () => (health.hp = 1), () => scars.push(1)],
      ...[() => position.x, () => (position.x = 1), () => note.text, () => (note.text = 'x')],
    ];
    for (const use of uses) expectError(use, 'DEAD_HANDLE');
  }
  expectError(() => next.setParent(orc), 'DEAD_HANDLE', 'Orc');
  expect([next.id, world.byId(1), next.read(Health)]).toEqual([2, undefined, { hp: 0, scars: [7] }]);
});

test('a singleton exists once in each world, and every client holds it wherever it looks', () => {
  const singletons = [Match.with({ round: 1 })];
  const { net, world, joined } = start(protocol({ name: 'one', prefabs: [Orc], singletons, space: { cell: 4 } }));
  const client = joined();
  expect(client.world.single(Match).get(Match).round).toBe(1);
  world.single(Match).get(Match).round++;
  net.step();
  expect([client, joined()].map((each) => each.world.single(Match).get(Match).round)).toEqual([2, 2]);
  expectError(() => world.single(Health), 'NOT_FOUND', 'found 0', 'singletons');
  orcs(world, 2);
  expectError(() => world.single(Health), 'NOT_FOUND', 'found 2');
});

test('10,000 children come to one parent and go again, on the server and on a client', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const parent = world.spawn(Wall);
  const all = orcs(world, 10_000);
  for (const orc of all.toReversed()) orc.setParent(parent);
  net.step();
  all.forEach((orc, i) => i % 5000 > 0 && orc.despawn());
  net.step();
  expect(client.world.byId(parent.id)!.children.map(({ id }) => id)).toEqual([all[0].id, all[5000].id]);
});
