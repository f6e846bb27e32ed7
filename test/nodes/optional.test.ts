import { expect, test } from 'vitest';
import { type Client, component, map, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { expectError, LINKS, start } from '../world/net.js';

const Health = component('Health', { hp: t.int({ default: 10 }) });
const Burning = component('Burning', { heat: t.int(), sparks: t.list(t.int()), sprite: t.local<string>() });
const Stunned = component('Stunned', {});
const Armour = component('Armour', { points: t.int() });
const Note = component('Note', { text: t.string() }, { replicated: false });
const Orc = prefab('Orc', {
  components: [Replicated, Health, Burning.with({ heat: 3 }).optional(), Stunned.optional()],
});
const camp = map('camp', {
  entities: {
    cook: { prefab: Orc, with: { Burning: { heat: 8 } } },
    guard: { prefab: Orc, with: { Burning: undefined } },
  },
});
const game = protocol({ name: 'optional', prefabs: [Orc], maps: [camp] });

function watch({ world }: Client): string[] {
  const log: string[] = [];
  world.onAdd(Burning, (_, { heat }) => {
    log.push(`add ${heat}`);
    return () => log.push('clean');
  });
  world.onRemove(Burning, (_, { heat }) => log.push(`remove ${heat}`));
  return log;
}

test.each(LINKS)('N4: an optional component is switched on and off, on %s', (_, options) => {
  const { net, world, joined } = start(game, options);
  const orc = world.spawn(Orc);
  const client = joined();
  const log = watch(client);
  const items = orc.node!.items;
  expect(items.map(({ component }) => component?.name)).toEqual([
    'Replicated',
    undefined,
    'Health',
    'Burning',
    'Stunned',
  ]);
  expect([orc.has(Burning), client.world.query(Burning).length]).toEqual([false, 0]);
  orc.add(Burning, { heat: 7 }).sparks.push(1);
  orc.add(Stunned);
  net.settle();
  expect(client.world.single(Burning, Stunned).read(Burning)).toMatchObject({ heat: 7, sparks: [1] });
  expect(joined().world.single(Burning, Stunned).get(Burning).heat).toBe(7);
  orc.remove(Burning);
  net.settle();
  expect(joined().world.single(Stunned).has(Burning)).toBe(false);
  orc.add(Burning);
  net.settle();
  expect(client.world.single(Burning).read(Burning)).toMatchObject({ heat: 3, sparks: [] });
  expect(log).toEqual(['add 7', 'remove 7', 'clean', 'add 3']);
  expect(orc.node!.items).toEqual(items);
});

test('N4: switching twice in one tick leaves a client with the outcome', () => {
  const { net, world, joined } = start(game);
  const orc = world.spawn(Orc);
  const client = joined();
  const log = watch(client);
  orc.add(Burning, { heat: 9 });
  orc.remove(Burning);
  net.step();
  expect(log).toEqual([]);
  orc.add(Burning).sparks.push(1, 2);
  net.step();
  orc.get(Burning)!.sparks.push(3);
  orc.remove(Burning);
  orc.add(Burning).sparks.push(4);
  net.step();
  expect(client.world.single(Burning).read(Burning)).toMatchObject({ heat: 3, sparks: [4] });
});

test("N4: a proxy's local field does not outlive its component", () => {
  const { net, world, joined } = start(game);
  const orc = world.spawn(Orc, { with: { Burning: {} } });
  const client = joined();
  const old = client.world.single(Burning).get(Burning);
  const initial = old.sprite;
  old.sprite = 'flames';
  orc.remove(Burning);
  net.step();
  orc.add(Burning);
  net.step();
  expect(client.world.single(Burning).get(Burning).sprite).toBe(initial);
  expectError(() => old.heat, 'DEAD_HANDLE', 'Burning.heat');
});

test('N4: a spawn or a map switches on what it gives values for', () => {
  const { world, joined } = start(game);
  const placed = world.load(camp);
  expect(world.spawn(Orc, { with: { Burning: undefined } }).has(Burning)).toBe(false);
  world.spawn(Orc, { with: { Burning: { heat: 1 } } });
  const heats = ({ world }: Client) => world.query(Burning).map((orc) => orc.get(Burning).heat);
  expect(heats(joined()).sort()).toEqual([1, 8]);
  placed.find('cook')!.remove(Burning);
  placed.find('guard')!.add(Burning);
  expect(heats(joined()).sort()).toEqual([1, 3]);
});

test('N4: any other replicated component is refused, naming optional', () => {
  const orc = start(game).world.spawn(Orc);
  expectError(() => orc.add(Armour), 'NODE_IS_FIXED', 'Armour', 'Orc', 'Armour.optional()');
  expectError(() => orc.remove(Health), 'NODE_IS_FIXED', 'Health.optional()');
  expectError(() => orc.remove(Replicated), 'NODE_IS_FIXED', 'release');
  expectError(() => orc.add(Burning, { heat: 0.5 }), 'BAD_VALUE', 'Burning.heat');
  expect([orc.has(Armour), orc.has(Health), orc.has(Burning)]).toEqual([false, true, false]);
  orc.add(Burning);
  expectError(() => orc.add(Burning), 'BAD_ARGUMENT', 'already has Burning');
  expectError(() => prefab('Ghost', { components: [Transform2D.optional()] }), 'BAD_DEFINITION', 'Remove .optional()');
});

test('N4: unreplicated components come and go freely, on each side by itself', () => {
  const { net, world, joined } = start(game);
  const orc = world.spawn(Orc, { with: { Stunned: {} } });
  const proxy = joined().world.single(Health);
  orc.add(Note, { text: 'server' });
  net.settle();
  expect(proxy.has(Note)).toBe(false);
  proxy.add(Note).text = 'client';
  orc.remove(Note);
  net.settle();
  expect([orc.get(Note), proxy.get(Note)?.text]).toEqual([undefined, 'client']);
  expectError(() => proxy.add(Burning), 'NOT_AUTHORITY', 'Burning');
  expectError(() => proxy.remove(Stunned), 'NOT_AUTHORITY', 'Stunned');
});
