import { expect, test } from 'vitest';
import { component, type Entity, map, prefab, protocol, Replicated, t, Transform2D, Transform3D } from 'replicore';
import { World } from 'replicore';
import { expectError, LINKS, logOf, start, treesOf } from '../world/net.js';

const Label = component('Label', { text: t.string() });
const Box = prefab('Box', { components: [Replicated, Transform2D] });
const Cube = prefab('Cube', { components: [Replicated, Transform3D] });
const Kite = prefab('Kite', { components: [Replicated.with({ parentFromEntity: false }), Transform2D] });
const Wheel = prefab('Wheel', { components: [Replicated, Transform2D, Label.with({ text: 'wheel '.repeat(200) })] });
const Cart = prefab('Cart', {
  components: [Replicated, Transform2D],
  children: { left: Wheel, right: Wheel, spare: Wheel, seat: { components: [Label] } },
});
const at = (x: number, y = 0, rotation = 0) => ({ with: { Transform2D: { position: { x, y }, rotation } } });
const beach = map('beach', {
  entities: { post: { prefab: Box, ...at(100), children: { kite: { prefab: Kite, ...at(200) } } } },
});
const prefabs = [Box, Cube, Kite, Cart];
const game = protocol({ name: 'trees', prefabs });
const grid = protocol({ name: 'trees', prefabs, maps: [beach], space: { cell: 4 } });

function expectNear(actual: unknown, expected: Record<string, number>, digits = 1): void {
  const near = Object.entries(expected).map(([key, value]) => [key, expect.closeTo(value, digits)]);
  expect(actual).toMatchObject(Object.fromEntries(near));
}

test('N5: node parents follow entity parents', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const [first, second, child] = [world.spawn(Box), world.spawn(Box), world.spawn(Box)];
  for (const parent of [first, second, null]) {
    child.setParent(parent);
    net.step();
    expect(child.node!.parent).toBe(parent?.node ?? null);
    expect(client.world.byId(child.id)!.node!.parent?.entity.id).toBe(parent?.id);
    expect(client.world.byId(first.id)!.node!.children.length).toBe(Number(parent === first));
  }
});

test('a parent and its child swap places in one tick', () => {
  const { net, world, joined } = start(game);
  const upper = world.spawn(Box);
  const lower = world.spawn(Box, { parent: upper });
  const client = joined();
  lower.setParent(null);
  upper.setParent(lower);
  net.step();
  expect(treesOf(client.world)).toEqual(['Box#2(Box#1)']);
});

test('children are listed in the order of spawning, however they came and went', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const parent = world.spawn(Box);
  const boxes = Array.from({ length: 8 }, () => world.spawn(Box));
  for (const i of [5, 1, 7, 0, 3, 6]) boxes[i].setParent(parent);
  const before = parent.children;
  boxes[3].setParent(null);
  boxes[3].setParent(parent);
  boxes[7].setParent(null);
  boxes[7].setParent(parent);
  boxes[1].despawn();
  net.step();
  expect(before.length).toBe(6);
  expect(parent.children.map(({ id }) => id)).toEqual([0, 3, 5, 6, 7].map((i) => boxes[i].id));
  expect(parent.children).toBe(parent.children);
  expect(treesOf(client.world)).toEqual(treesOf(world));
});

test('setParent keeps the local transform, and with keepWorld the place in the world, in 2D', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const parent = world.spawn(Box, at(10, 0, Math.PI / 2));
  const [carried, kept] = [world.spawn(Box, at(2)), world.spawn(Box, at(10, 3, 1))];
  net.step();
  carried.setParent(parent);
  kept.setParent(parent, { keepWorld: true });
  net.step();
  for (const side of [world, client.world]) {
    expectNear(side.byId(carried.id)!.worldTransform!.position, { x: 10, y: 2 });
    expectNear(side.byId(kept.id)!.worldTransform!.position, { x: 10, y: 3 });
    expectNear(side.byId(kept.id)!.get(Transform2D)!.position, { x: 3, y: 0 });
    expect(Math.cos((side.byId(kept.id)!.worldTransform!.rotation as number) - 1)).toBeCloseTo(1, 4);
  }
  carried.setParent(null, { keepWorld: true });
  expectNear(carried.get(Transform2D).position, { x: 10, y: 2 }, 9);
});

test('keepWorld works in 3D', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const half = Math.SQRT1_2;
  const pose = { position: { x: 1, y: 2, z: 3 }, rotation: { x: half, y: 0, z: 0, w: half } };
  const turned = { position: { x: 5, y: 0, z: 0 }, rotation: { x: 0, y: half, z: 0, w: half } };
  const top = world.spawn(Cube, { with: { Transform3D: turned } });
  const middle = world.spawn(Cube, { parent: top, with: { Transform3D: turned } });
  const cube = world.spawn(Cube, { with: { Transform3D: pose } });
  expectNear(middle.worldTransform.position, { x: 5, y: 0, z: -5 }, 9);
  cube.setParent(middle, { keepWorld: true });
  net.step();
  expectNear(cube.get(Transform3D).position, { x: 4, y: 2, z: -8 }, 9);
  expectNear(cube.worldTransform.rotation, pose.rotation, 9);
  expectNear(client.world.byId(cube.id)!.worldTransform!.position, pose.position);
});

test('setParent checks its arguments, and how deep the tree would be', () => {
  const world = new World(game);
  const box = world.spawn(Box);
  expectError(() => box.setParent(undefined as never), 'BAD_ARGUMENT', 'needs an entity');
  expectError(() => box.setParent(null, { keepworld: true } as never), 'BAD_ARGUMENT', 'keepWorld');
  expectError(() => box.setParent(null, { keepWorld: 'no' } as never), 'BAD_ARGUMENT', 'true or false');
  expectError(() => box.setParent(new World(game).spawn(Box)), 'BAD_REFERENCE', 'another world');
  let deepest: Entity = box;
  for (let depth = 1; depth < 63; depth++) deepest = world.spawn(Box, { parent: deepest });
  expectError(() => world.spawn(Cart).setParent(deepest), 'BAD_PARENT', 'at most 64 deep');
  expectError(() => world.spawn(Cart, { parent: deepest }), 'BAD_PARENT', 'at most 64 deep');
});

const ORDERS = LINKS.flatMap(([link, options]) => ['Box', 'Kite'].map((first) => [first, link, options] as const));

test.each(ORDERS)('N5: a client holds either node alone and links both, %s first, on %s', (first, _, options) => {
  const { net, world, joined } = start(grid, options);
  const box = world.spawn(Box, at(100, 0, Math.PI / 2));
  const kite = world.spawn(Kite, { parent: box, ...at(50) });
  const client = joined();
  const log = logOf(client.world);
  const { view } = net.connectionOf(client);
  const [early, late] = first === 'Box' ? [box, kite] : [kite, box];
  const expectKite = (x: number, local: Record<string, number> | undefined): void => {
    const proxy = client.world.byId(kite.id)!;
    expect(proxy.parent?.id).toBe(local && box.id);
    expectNear(proxy.worldTransform!.position, { x, y: 50 });
    expectNear(proxy.get(Transform2D)!.position, local ?? { x, y: 50 });
  };
  const stopEarly = view.follow(early, { radius: 5 });
  net.settle();
  expect(treesOf(client.world)).toEqual([`${first}#${early.id}`]);
  if (early === kite) expectKite(100, undefined);
  view.follow(late, { radius: 5 });
  net.settle();
  expectKite(100, { x: 50, y: 0 });
  box.get(Transform2D).position.x = 130;
  net.settle();
  expectKite(130, { x: 50, y: 0 });
  stopEarly();
  net.settle();
  expect(treesOf(client.world)).toEqual([`${late.name}#${late.id}`]);
  box.get(Transform2D).position.x = 160;
  net.settle();
  if (late === kite) expectKite(160, undefined);
  expect(log.filter((line) => line.includes('spawn'))).toEqual([
    `spawn ${first}`,
    `spawn ${late.name}`,
    `despawn ${first}`,
  ]);
});

test.each([
  [100, 300],
  [300, 100],
])("N5: a map's node streams on its own too, seen from %i and then %i", (from, to) => {
  const { net, world, joined } = start(grid);
  const placed = world.load(beach);
  const client = joined();
  const { view } = net.connectionOf(client);
  view.follow(world.spawn(Box, at(from)), { radius: 5 });
  net.step();
  const find = client.world.load(beach).find;
  expect([find('post')?.name, find('post/kite')?.name].filter(Boolean)).toEqual([from === 100 ? 'post' : 'kite']);
  view.follow(world.spawn(Box, at(to)), { radius: 5 });
  net.step();
  expect(find('post/kite')!.parent).toBe(find('post'));
  expectNear(find('post/kite')!.get(Transform2D)!.position, { x: 200, y: 0 });
  placed.find('post')!.get(Transform2D)!.position.x = 101;
  net.step();
  expectNear(find('post/kite')!.worldTransform!.position, { x: 301, y: 0 });
  placed.find('post')!.despawn();
  net.step();
  expect([find('post'), find('post/kite')]).toEqual([undefined, undefined]);
});

test.each(LINKS)('N6: a client holds all of a hierarchy or none, on %s', (_, options) => {
  const { net, world, joined } = start(grid, options);
  const client = joined();
  net.connectionOf(client).view.follow(world.spawn(Box), { radius: 10 });
  const cart = world.spawn(Cart, at(-40));
  cart.child('spare')!.get(Transform2D)!.position.x = 500;
  const counts = new Set<number>();
  client.world.onSpawn(Label, () => counts.add(client.world.query(Label).length));
  for (let tick = 0; tick < 80; tick++) {
    cart.get(Transform2D).position.x += 1;
    net.step();
    counts.add(client.world.query(Label).length);
  }
  expect([...counts]).toEqual([0, 4]);
});

test("N7: a prefab's contents never travel", () => {
  const { net, world, joined } = start(game);
  const client = joined();
  let bytes = 0;
  net.onPacket((packet) => (bytes += packet.to === 'client' ? packet.bytes.length : 0));
  world.spawn(Cart);
  net.step();
  expect(client.world.first(Label, Transform2D)!.get(Label).text.length).toBe(1200);
  expect(bytes).toBeLessThan(40);
});

test.each(LINKS)('N7: a late client gets the tree after children were detached, despawned and moved, on %s', (_, o) => {
  const { net, world, joined } = start(game, o);
  const [first, second] = [world.spawn(Cart), world.spawn(Cart)];
  const early = joined();
  first.child('left')!.setParent(null);
  first.child('right')!.despawn();
  first.child('spare')!.setParent(second.child('left')!);
  second.child('seat')!.get(Label)!.text = 'taken';
  second.child('right')!.setParent(first);
  net.step();
  const late = joined();
  expect(treesOf(world)).toEqual(['Cart#1(seat#5 right#8)', 'Cart#6(left#7(spare#4) spare#9 seat#10)', 'left#2']);
  for (const client of [early, late]) {
    expect(treesOf(client.world)).toEqual(treesOf(world));
    expect(client.world.byId(10)!.get(Label)!.text).toBe('taken');
  }
  first.despawn();
  net.settle();
  expect(treesOf(late.world)).toEqual(treesOf(world));
});

test('a child that is moved out just before its parent despawns lives on', () => {
  const { net, world, joined } = start(game);
  const cart = world.spawn(Cart);
  const client = joined();
  const log = logOf(client.world);
  cart.child('spare')!.setParent(null);
  cart.despawn();
  net.step();
  expect(treesOf(client.world)).toEqual(['spare#4']);
  expect([log[0], log.at(-1), log.length]).toEqual(['spare under nothing', 'despawn Cart', 5]);
});
