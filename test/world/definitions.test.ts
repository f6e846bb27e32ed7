import { expect, test } from 'vitest';
import { component, map, message, prefab, protocol, Replicated, rpc, t, Transform2D, Transform3D } from 'replicore';
import { World } from 'replicore';
import { expectError, start, treesOf } from './net.js';

const Stats = component('Stats', { hp: t.int({ default: 1 }), speed: t.int({ default: 2 }), tags: t.list(t.string()) });
const Wings = component('Wings', { span: t.int() });
const Tail = prefab('Tail', { components: [Replicated, Stats.with({ hp: 3 })] });
const Beast = prefab('Beast', {
  components: [Replicated, Stats.with({ hp: 10, tags: ['wild'] })],
  children: { tail: Tail, head: { components: [Stats] } },
});
const Dragon = prefab('Dragon', {
  extends: Beast,
  components: [Stats.with({ speed: 9 }), Wings],
  children: { tail: { extends: Tail, components: [Stats.with({ speed: 4 })] }, spare: Tail },
});
const game = protocol({ name: 'beasts', prefabs: [Dragon] });

test('with makes a new prototype, a spawn lays its values over it, and instances share nothing', () => {
  const base = Stats.with({ hp: 4 });
  const world = new World(game);
  expect(world.findPrototype(base.with({ speed: 5 }))).toEqual({ hp: 4, speed: 5, tags: [] });
  expect(world.findPrototype(base).speed).toBe(2);
  world.spawn(Dragon).get(Stats).tags.push('tame');
  expect(world.spawn(Dragon, { with: { Stats: { hp: 7 } } }).read(Stats)).toEqual({ hp: 7, speed: 9, tags: ['wild'] });
});

test('extends lays values over those of the base, and replaces children by name', () => {
  const { world, joined } = start(game);
  const { id } = world.spawn(Dragon);
  for (const side of [world, joined().world]) {
    const dragon = side.byId(id)!;
    expect(treesOf(side)).toEqual(['Dragon#1(tail#2 head#3 spare#4)']);
    const stats = [dragon, ...dragon.children].map((entity) => entity.read(Stats)!);
    expect(stats.map(({ hp, speed }) => `${hp}/${speed}`)).toEqual(['10/9', '3/4', '1/2', '3/2']);
    expect([dragon, ...dragon.children].map((entity) => entity.prefab)).toEqual([Dragon, Tail, undefined, Tail]);
  }
  expect(new World(protocol({ name: 'base', prefabs: [Beast] })).spawn(Beast).has(Wings)).toBe(false);
});

test('a nested prefab is in the protocol without being listed, and counts for onSpawn', () => {
  const { net, world, joined } = start(game);
  const names: string[] = [];
  joined().world.onSpawn(Tail, ({ name }) => names.push(name));
  world.spawn(Dragon);
  world.spawn(Tail);
  net.step();
  expect(names.sort()).toEqual(['Tail', 'spare', 'tail']);
});

test('a spawn that is refused says why, and leaves nothing', () => {
  const { world } = start(game);
  const spawn = (options: object) => () => world.spawn(Dragon, options);
  expectError(() => world.spawn(Beast), 'BAD_ARGUMENT', 'Beast is not in the protocol beasts', 'Add it');
  expectError(() => world.spawn(Stats as never), 'BAD_ARGUMENT', 'needs a prefab');
  expectError(spawn({ values: {} }), 'BAD_ARGUMENT', '"values"', 'owner, parent, with');
  expectError(spawn({ with: { Stat: {} } }), 'BAD_ARGUMENT', '"Stat"', 'Dragon', 'Stats');
  expectError(spawn({ with: { Stats: { hq: 1 } } }), 'BAD_ARGUMENT', '"hq"', 'hp, speed');
  expectError(spawn({ with: { Stats: { speed: 5, hp: 'x' } } }), 'BAD_VALUE', 'Stats.hp');
  expectError(() => world.load(map('moon', { entities: {} })), 'BAD_ARGUMENT', 'moon', 'Add it to its maps');
  expect([world.query().length, world.spawn(Dragon).get(Stats).speed]).toEqual([0, 9]);
});

const Rock = prefab('Rock', {});
const Door = component('Door', {}, { rpcs: { open: rpc({}, { to: 'server' }) } });
const hut = (definition: unknown) => () => prefab('Hut', definition as never);
const isle = (entities: unknown) => () => map('isle', { entities } as never);
const play = (definition: object) => () => protocol({ name: 'play', prefabs: [], ...definition });
const chat = () => message('chat', {}, { to: 'server' });

const WRONG: [what: string, define: () => unknown, ...parts: string[]][] = [
  ['a prefab without a name', () => prefab('', {}), 'A prefab needs a name'],
  ['a prefab without a definition', hut(undefined), 'prefab Hut needs an object'],
  ['a misspelt key', hut({ component: [] }), 'prefab Hut', '"component"', 'components'],
  ['components in an object', hut({ components: { Stats } }), 'prefab Hut', 'Use an array'],
  ['a missing import', hut({ children: { a: { components: [Stats, undefined] } } }), 'Hut/a', 'number 2', 'import'],
  ['a prefab among components', hut({ components: [Tail] }), 'prefab Hut', 'number 1', 'component()'],
  ['a component listed twice', hut({ components: [Stats, Stats.with({})] }), 'Hut lists Stats twice', 'Keep one'],
  ['children in an array', hut({ children: [Tail] }), 'prefab Hut', '{ name: entry }'],
  ['a component as a child', hut({ children: { a: Stats } }), 'Hut/a', 'components: [Stats]'],
  ['an undefined child', hut({ children: { a: undefined } }), 'Hut/a', 'import'],
  ['a slash in a name', hut({ children: { 'a/b': Rock } }), 'prefab Hut', '"a/b"', 'Rename'],
  ['two transforms', hut({ components: [Transform2D, Transform3D] }), 'prefab Hut', 'Keep one'],
  ['extending a component', hut({ extends: Stats }), 'Hut extends', 'Give it a prefab'],
  ['a namesake in the base', hut({ extends: Tail, components: [component('Stats', {})] }), 'Hut', 'Stats', 'Rename'],
  ['an unknown fate', hut({ onOwnerLeave: 'stay' }), 'Hut: onOwnerLeave', '"keep"'],
  ['a cell as a container', hut({ components: [Replicated.with({ container: 'cell:0,0' })] }), 'Hut', 'Remove'],
  ['an empty audience', isle({ a: { prefab: Tail, with: { Replicated: { audiences: [''] } } } }), 'at a', 'Name it'],
  ['placements in an array', isle([]), 'map isle', '{ name: { prefab } }'],
  ['a bare prefab in a map', isle({ a: Tail }), 'map isle, at a', '{ prefab: Tail }'],
  ['a placement without a prefab', isle({ a: {} }), 'map isle, at a', 'prefab'],
  ['a component that is not there', isle({ a: { prefab: Tail, with: { Wings: {} } } }), 'at a', 'Wings', 'Stats'],
  ['an unknown field', isle({ a: { prefab: Tail, with: { Stats: { hq: 1 } } } }), 'isle, at a', '"hq"', 'hp'],
  ['a wrong value', isle({ a: { prefab: Beast, children: { tail: { with: { Stats: { hp: 'x' } } } } } }), 'a/tail'],
  ['a misspelt child', isle({ a: { prefab: Beast, children: { tale: { with: {} } } } }), 'a/tale', 'tail, head'],
  ['a taken name', isle({ a: { prefab: Beast, children: { tail: { prefab: Tail } } } }), 'at a', 'tail', 'Rename'],
  ['a node under a rock', isle({ a: { prefab: Rock, children: { b: { prefab: Tail } } } }), 'a/b', 'Add Replicated'],
  ['a reshaped node', isle({ a: { prefab: Tail, with: { Replicated: { recursive: false } } } }), 'in the prefab'],
  ['a protocol without prefabs', play({ prefabs: undefined }), 'protocol play: prefabs must be an array'],
  ['a component among prefabs', play({ prefabs: [Rock, Stats] }), 'play: prefabs', 'number 2', 'prefab()'],
  ['two prefabs of one name', play({ prefabs: [Rock, prefab('Rock', {})] }), 'two different prefabs named Rock'],
  ['two messages of one name', play({ messages: [chat(), chat()] }), 'two different messages named chat'],
  ['two components of one name', play({ prefabs: [Tail], singletons: [component('Stats', {})] }), 'named Stats'],
  ['an RPC among messages', play({ messages: [Door.rpcs.open] }), 'Door.open', 'remove it'],
  ['a tick rate of 0', play({ tickRate: 0 }), 'play: tickRate', 'from 0.1 to 1000'],
  ['a cell of 0', play({ space: { cell: 0 } }), 'play: space.cell'],
  ['a transform as a singleton', play({ singletons: [Transform2D] }), 'Transform2D cannot be a singleton'],
];

test.each(WRONG)('%s is refused, with the place and the fix', (_, define, ...parts) => {
  expectError(define, 'BAD_DEFINITION', ...parts);
});
