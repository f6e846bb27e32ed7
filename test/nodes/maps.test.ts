import { expect, test } from 'vitest';
import { component, map, MapEntityLink, prefab, protocol, Replicated, t, Transform2D, type World } from 'replicore';
import { LINKS, logOf, start, treesOf } from '../world/net.js';

const Sign = component('Sign', { text: t.string(), wear: t.int() });
const Post = prefab('Post', { components: [Replicated, Transform2D, Sign, MapEntityLink] });
const Inn = prefab('Inn', {
  components: [Replicated, Transform2D],
  children: { door: Post, board: { components: [Sign] } },
});
const Grass = prefab('Grass', { components: [Transform2D] });
const Tree = prefab('Tree', { components: [Replicated, Transform2D] });
const at = (x: number, y = 0) => ({ Transform2D: { position: { x, y } } });
const STORY = 'Once upon a time. '.repeat(100);
const town = map('town', {
  entities: {
    inn: {
      prefab: Inn,
      with: at(2),
      children: { board: { with: { Sign: { text: STORY } } }, bell: { prefab: Post }, moss: { prefab: Grass } },
    },
    near: { prefab: Post, with: { ...at(6), Sign: { text: STORY } } },
    far: { prefab: Post, with: at(100) },
    wagon: { prefab: Inn, with: { ...at(3), Replicated: { stateOverride: 'runtime' } } },
    cask: { prefab: Post, with: { Replicated: { container: 'cellar' } } },
    tower: { prefab: Post, with: { ...at(500), Replicated: { always: true } } },
    lawn: { prefab: Grass, with: at(900) },
  },
});
const game = protocol({ name: 'maps', prefabs: [Tree], maps: [town] });
const grid = protocol({ name: 'maps', prefabs: [Tree], maps: [town], space: { cell: 4 } });

const topsOf = (world: World): string =>
  treesOf(world)
    .join(' ')
    .replace(/#\d+|\(.*?\)/g, '');

function countBytes({ net }: ReturnType<typeof start>): { bytes: number } {
  const count = { bytes: 0 };
  net.onPacket(({ to, bytes }) => (count.bytes += to === 'client' ? bytes.length : 0));
  return count;
}

test("N9: a map's nodes are loadtime, but for those at and below a stateOverride", () => {
  const { world, joined } = start(game);
  const sides = [world.load(town), joined().world.load(town)];
  for (const { find } of sides) {
    const origins = ['inn', 'inn/door', 'inn/bell', 'wagon', 'wagon/door', 'lawn'].map(
      (path) => find(path)!.node?.origin,
    );
    expect(origins).toEqual(['loadtime', 'loadtime', 'loadtime', 'runtime', 'runtime', undefined]);
    expect(find('inn/bell')!.read(MapEntityLink)).toEqual({ map: 'town', path: 'inn/bell' });
    expect([find('inn/moss')!.parent, find('inn/roof')]).toEqual([find('inn'), undefined]);
  }
});

test('N9: only differences from the map travel', () => {
  const session = start(game);
  const placed = session.world.load(town);
  placed.find('near')!.get(Sign)!.wear = 3;
  placed.find('inn/board')!.get(Sign)!.wear = 4;
  const count = countBytes(session);
  const { find } = session.joined().world.load(town);
  expect(['near', 'inn/board'].map((path) => find(path)!.read(Sign))).toEqual(
    [3, 4].map((wear) => ({ text: STORY, wear })),
  );
  expect(count.bytes).toBeLessThan(100);
});

test.each(LINKS)('N9: early and late clients see the same after a map was changed, on %s', (_, options) => {
  const { net, world, joined } = start(game, options);
  const early = joined();
  const { find } = world.load(town);
  net.settle();
  const log = logOf(early.world);
  const changes = [
    () => find('inn/door')!.despawn(),
    () => find('inn/bell')!.setParent(find('far')!),
    () => (find('near')!.get(Sign)!.text = ''),
    () => find('wagon/door')!.setParent(null),
    () => find('near')!.setParent(world.spawn(Tree)),
    () => find('inn')!.node!.give(net.connectionOf(early)),
    () => find('wagon')!.despawn(),
    () => find('inn/bell')!.setParent(find('inn')!),
    () => find('inn')!.despawn(),
  ];
  const stateOf = (side: World) => ({
    trees: treesOf(side).filter((tree) => !tree.startsWith('cask')),
    signs: side
      .query(Sign)
      .flatMap((e) => (e.name === 'cask' ? [] : `${e.id} ${e.get(Sign).text.length} ${e.node!.owner?.id}`))
      .sort(),
  });
  for (const change of changes) {
    change();
    const late = joined();
    for (const client of [early, late]) expect(stateOf(client.world)).toEqual(stateOf(world));
  }
  expect(log.filter((line) => line.startsWith('spawn'))).toEqual(['spawn Tree']);
});

test.each(LINKS)('N9: a client has map nodes only while it holds their container, on %s', (_, options) => {
  const { net, world, joined } = start(grid, options);
  const { find } = world.load(town);
  const client = joined();
  const { view } = net.connectionOf(client);
  const held = (): string => (net.settle(), topsOf(client.world));
  expect(held()).toBe('lawn tower');
  const leaveCellar = view.subscribe('cellar');
  expect(held()).toBe('cask lawn tower');
  leaveCellar();
  const walker = world.spawn(Tree);
  view.follow(walker, { radius: 10 });
  expect(held()).toBe('Tree inn lawn near tower wagon');
  walker.get(Transform2D).position.x = 100;
  expect(held()).toBe('Tree far lawn tower');
  // One dies, one moves and one is hidden while the client is away.
  find('inn/door')!.despawn();
  find('near')!.get(Transform2D)!.position.x = 300;
  const show = view.hide(find('wagon')!);
  net.settle();
  const log = logOf(client.world);
  walker.get(Transform2D).position.x = 0;
  expect(held()).toBe('Tree inn lawn tower');
  expect(log.sort()).toEqual(['despawn far', 'spawn bell', 'spawn board', 'spawn inn', 'spawn moss']);
  show();
  view.hide(find('inn')!);
  expect(held()).toBe('Tree lawn tower wagon');
  walker.get(Transform2D).position.x = 300;
  expect(held()).toBe('Tree lawn near tower');
});

test('N9: a released map node is gone for early and late clients', () => {
  const { world, joined } = start(game);
  const { find } = world.load(town);
  const early = joined();
  find('inn')!.node!.release();
  for (const client of [joined(), early]) expect(topsOf(client.world)).toBe('far lawn near tower wagon');
});

test('a map that is loaded twice has two sets of entities', () => {
  const { world, joined } = start(game);
  const [first, second] = [world.load(town), world.load(town)];
  first.find('near')!.despawn();
  const { world: mine } = joined();
  expect(mine.query(Sign).filter(({ name }) => name === 'near')).toEqual([mine.byId(second.find('near')!.id)]);
});

const SIDE = 224;
const trees = Array.from({ length: 50_000 }, (_, i) => ({
  prefab: Tree,
  with: at(2 * (i % SIDE), 2 * Math.floor(i / SIDE)),
}));
const forest = map('forest', { entities: Object.fromEntries(trees.map((tree, i) => [`tree${i}`, tree])) });

test.each([undefined, 32])('N9: joining an untouched map of 50,000 nodes costs under 2 kB, with cell %s', (cell) => {
  const session = start(protocol({ name: 'forest', prefabs: [], maps: [forest], space: { cell } }));
  const { net, world, join } = session;
  const { find } = world.load(forest);
  net.step();
  const count = countBytes(session);
  const client = join();
  net.connectionOf(client).view.follow(find('tree0')!, { radius: 1000 });
  net.step();
  expect(client.world.query(Transform2D).length).toBe(50_000);
  expect(client.world.load(forest).find('tree49999')!.read(Transform2D)!.position).toEqual({ x: 94, y: 446 });
  expect(count.bytes).toBeLessThan(2000);
});
