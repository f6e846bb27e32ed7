import { expect, test } from 'vitest';
import { component, type Entity, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { LINKS, logOf, start, treesOf } from '../world/net.js';

const Power = component('Power', { value: t.int() });
const Contents = component('Contents', { items: t.list(t.ref(() => Power)) });
const Item = prefab('Item', { components: [Replicated, Power] });
const Bag = prefab('Bag', { components: [Replicated, Contents] });
const placed = (name: string) => prefab(name, { components: [Replicated, Transform2D, Power] });
const [Dock, Boat, Sailor, Crane, Hook] = ['Dock', 'Boat', 'Sailor', 'Crane', 'Hook'].map(placed);
const prefabs = [Item, Bag, Dock, Boat, Sailor, Crane, Hook];
const game = protocol({ name: 'parents', prefabs });
const grid = protocol({ name: 'parents', prefabs, space: { cell: 4 } });
const at = (x: number) => ({ with: { Transform2D: { position: { x, y: 0 } } } });

test.each(LINKS)('S3: an item changes bags in one tick, on %s', (_, options) => {
  const { net, world, joined } = start(game, options);
  const [first, second] = [world.spawn(Bag), world.spawn(Bag)];
  const put = (value: number, bag: typeof first) => {
    const item = world.spawn(Item, { parent: bag, with: { Power: { value } } });
    bag.get(Contents).items.push(item);
    return item;
  };
  const [sword] = [put(7, first), put(1, first), put(2, second)];
  const client = joined();
  const bags = [first, second].map(({ id }) => client.world.byId(id)!);
  const powers = (items: Iterable<Entity | null>) => [...items].map((item) => item?.get(Power)?.value);
  const seen: string[] = [];
  const look = () => {
    seen.push(JSON.stringify(bags.map((bag) => powers(bag.get(Contents)!.items))));
    expect(bags.map(({ children }) => children.length)).toEqual([1, 2]);
  };
  const log = logOf(client.world);
  client.world.onChange(Contents, 'items', look);
  client.world.onChange(Power, 'value', look);
  client.world.onParentChange(look);
  first.get(Contents).items.shift();
  second.get(Contents).items.push(sword);
  sword.setParent(second);
  net.step();
  sword.get(Power).value = 8;
  net.settle();
  expect(seen).toEqual(['[[1],[2,7]]', '[[1],[2,7]]', '[[1],[2,7]]', '[[1],[2,8]]']);
  expect(log).toEqual(['Item under Bag']);
});

const WORLDS = LINKS.flatMap(([link, options]) => [
  ['one container', link, game, options] as const,
  ['two cells', link, grid, options] as const,
]);

test.each(WORLDS)("S4: a new parent does not end a node's life, in %s on %s", (_where, _link, definition, options) => {
  const { net, world, joined } = start(definition, options);
  const [dock, boat] = [world.spawn(Dock), world.spawn(Boat, at(20))];
  const sailor = world.spawn(Sailor, { parent: dock, with: { Power: { value: 9 } } });
  const client = joined();
  net.connectionOf(client).view.follow(dock, { radius: 50 });
  net.settle();
  const proxy = client.world.byId(sailor.id)!;
  const health = proxy.get(Power)!;
  const log = logOf(client.world);
  sailor.setParent(boat);
  net.step();
  sailor.get(Power).value = 8;
  net.settle();
  expect(client.world.byId(sailor.id)).toBe(proxy);
  expect([proxy.parent!.id, health.value, client.world.byId(dock.id)!.children]).toEqual([boat.id, 8, []]);
  expect(log).toEqual(['Sailor under Boat']);
});

test.each(LINKS)('S5: the child is in range and its parent is not, on %s', (_, options) => {
  const { net, world, join } = start(grid, options);
  const crane = world.spawn(Crane, at(80));
  const hook = world.spawn(Hook, { parent: crane, ...at(-35) });
  const avatar = world.spawn(Sailor);
  const client = join();
  net.connectionOf(client).view.follow(avatar, { radius: 50 });
  const held = new Map<number, string>();
  for (let tick = 1; tick <= 90; tick++) {
    if (tick === 10 || tick === 20) avatar.get(Transform2D).position.x = tick === 10 ? 40 : 0;
    net.step();
    if (client.status === 'connected') held.set(client.world.tick, treesOf(client.world).join());
  }
  const alone = `Sailor#${avatar.id}`;
  for (const [tick, trees] of held) {
    expect(trees).toBe(tick >= 10 && tick < 20 ? `Crane#${crane.id}(Hook#${hook.id}),${alone}` : alone);
  }
  expect(client.world.tick).toBeGreaterThan(20);
});
