import {
  BitReader,
  component,
  type Entity,
  map,
  prefab,
  protocol,
  type RefField,
  Replicated,
  type SaveData,
  t,
  World,
} from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { failure, stateOf } from './game.js';

function oldSave(): Uint8Array {
  const Stats = component('Stats', {
    hp: t.int({ default: 10 }),
    rank: t.string(),
    at: t.vec3(),
    gear: t.list(t.struct({ name: t.string(), worn: t.bool() })),
    mood: t.enum(['calm', 'cross']),
    code: t.custom<number>({ write: (out, value) => out.writeInt(value), read: (input) => input.readInt() }),
  });
  const Tag = component('Tag', {}, { replicated: true });
  const Orc = prefab('Orc', { components: [Replicated, Stats, Tag], children: { axe: { components: [Tag] } } });
  const Imp = prefab('Imp', { components: [Replicated] });
  const world = new World(protocol({ name: 'old', prefabs: [Orc, Imp] }));
  const gear = [{ name: 'helm', worn: true }];
  for (let i = 0; i < 3; i++)
    world.spawn(Orc, { with: { Stats: { rank: '4', at: { z: 2 }, gear, mood: 'cross', code: 8 } } });
  world.spawn(Imp);
  return world.save({ version: 1 });
}

const Stats = component('Stats', {
  health: t.int({ default: 99 }),
  rank: t.int(),
  at: t.vec2(),
  gear: t.list(t.struct({ name: t.string(), level: t.int({ default: 1 }) })),
  mood: t.enum(['calm', 'angry']),
  code: t.string(),
  luck: t.int({ default: 7 }),
});
const Tag = component('Tag', {}, { replicated: true });
const Orc = prefab('Orc', { components: [Replicated, Stats], children: { weapon: { components: [Tag] } } });
const today = protocol({ name: 'new', prefabs: [Orc] });

test('one error names all that has no place, and the world stays as it was', () => {
  const world = new World(today);
  world.spawn(Orc);
  const before = world.save();
  const { code, message } = failure(() => world.restore(oldSave()));
  expect(code).toBe('SAVE_MISMATCH');
  expect(message.split('\n').slice(1)).toEqual([
    expect.stringMatching(/protocol old, not new.*save\.protocol/),
    expect.stringMatching(/prefab Orc has no entity at "axe"\. In migrate.*\(entity 2 and 2 more\)/),
    expect.stringMatching(/prefab Imp is unknown/),
    expect.stringMatching(/Stats\.hp is no longer a field\. It has health, .*In migrate/),
    expect.stringMatching(/Stats\.rank must be a number, but got "4"\. In migrate/),
    expect.stringMatching(/Stats\.at has no "z"/),
    expect.stringMatching(/Stats\.gear\[0\] has no "worn"/),
    expect.stringMatching(/Stats\.mood must be one of "calm", "angry", but got "cross"/),
    expect.stringMatching(/Stats\.code must be a string/),
    expect.stringMatching(/Orc has no component Tag\. Declare Tag\.optional\(\)/),
  ]);
  expect(world.save()).toEqual(before);
});

test('a migration renames, converts and drops, and what is new takes its default', () => {
  const migrate = (save: SaveData): void => {
    expect(save.version).toBe(1);
    save.protocol = 'new';
    save.entities = save.entities.filter(({ prefab }) => prefab !== 'Imp');
    for (const entity of save.entities) {
      if (entity.path === 'axe') entity.path = 'weapon';
      if (!entity.components.Stats) continue;
      const { hp, rank, at, gear, code } = entity.components.Stats as Record<string, never>;
      const { x, z } = at;
      entity.components = {
        Stats: {
          health: hp,
          rank: Number(rank),
          at: { x, y: z },
          gear: (gear as { name: string }[]).map(({ name }) => ({ name })),
          mood: 'angry',
          code: `no. ${new BitReader(code['$bytes']).readInt()}`,
        },
      };
    }
  };
  const world = new World(today);
  world.restore(oldSave(), { migrate });
  expect(world.query(Stats).map((orc) => [orc.id, orc.child('weapon')!.id])).toEqual([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);
  const gear = [{ name: 'helm', level: 1 }];
  expect(world.byId(1)!.read(Stats)).toEqual({
    health: 10,
    rank: 4,
    at: { x: 0, y: 2 },
    gear,
    mood: 'angry',
    code: 'no. 8',
    luck: 7,
  });
});

test('a migration that throws changes nothing', () => {
  const world = new World(today);
  world.spawn(Orc);
  const [before, cause] = [stateOf(world, [Stats]), new Error('too old')];
  const migrate = (): void => {
    throw cause;
  };
  expect(failure(() => world.restore(oldSave(), { migrate }))).toMatchObject({ code: 'HANDLER_FAILED', cause });
  expect(stateOf(world, [Stats])).toEqual(before);
});

const Link = component('Link', { to: t.ref(), size: t.int(), until: t.deadline() });

test('a prefab that has grown needs no migration, and its references follow its new ids', () => {
  const Old = prefab('Ship', { components: [Replicated, Link], children: { boat: { components: [Replicated] } } });
  const old = new TestNet(protocol({ name: 'sea', prefabs: [Old] }));
  const [a, b] = [old.server.world.spawn(Old), old.server.world.spawn(Old)];
  Object.assign(a.get(Link), { to: b, until: 1700 });
  b.child('boat')!.despawn();
  old.step(31);
  const children = { mast: { components: [Tag] }, boat: { components: [Replicated] } };
  const Ship = prefab('Ship', { components: [Replicated, Link.with({ size: 5 }), Tag], children });
  const world = new World(protocol({ name: 'sea', tickRate: 20, prefabs: [Ship] }));
  world.restore(old.server.world.save());
  const [first, second] = world.query(Link, Tag);
  expect([first, second].map((ship) => ship.children.map(({ name }) => name))).toEqual([['mast', 'boat'], ['mast']]);
  expect([first.get(Link).to, first.get(Link).size, world.tick]).toEqual([second, 0, 21]);
  expect(first.get(Link).until - world.nowMs).toBeCloseTo(1700 - old.server.world.nowMs, 9);
  expect(world.byId(a.child('boat')!.id)).toBeUndefined();
});

test('an edited map shows through wherever the game has not changed it', () => {
  const Tree = prefab('Tree', { components: [Replicated, Link] });
  const worldOf = (names: string, size: number) => {
    const entities = Object.fromEntries([...names].map((name) => [name, { prefab: Tree, with: { Link: { size } } }]));
    const wood = map('wood', { entities });
    return { wood, world: new World(protocol({ name: 'wood', prefabs: [], maps: [wood] })) };
  };
  const old = worldOf('abcde', 1);
  const { find } = old.world.load(old.wood);
  find('a')!.despawn();
  Object.assign(find('b')!.get(Link)!, { size: 9, to: find('c') });
  const save = old.world.save();
  const { world } = worldOf('zabcd', 2);
  world.restore(save);
  const trees = world.query(Link).map((tree) => [tree.name, tree.get(Link).size, tree.get(Link).to?.name].join());
  expect(trees.sort()).toEqual(['b,9,c', 'c,2,', 'd,2,', 'z,2,']);
  expect(failure(() => worldOf('acd', 1).world.restore(save)).message).toMatch(/The map wood has no entity at "b"/);
  expect(failure(() => worldOf('abd', 1).world.restore(save)).message).toMatch(
    /Link\.to refers to c, which the map wood no/,
  );
});

test('a reference to a prototype outlasts tuning, and one to what is gone is named', () => {
  const gameOf = (names: string[], power: number) => {
    const Motor = component(
      'Motor',
      { kind: t.prototypeRef() },
      {
        prototype: { power: t.int() },
        materialize: (value, { prototype }) => void (value.kind = prototype),
      },
    );
    const prefabs = names.map((name, i) =>
      prefab(name, { components: [Replicated, Motor.with({ power: power + i })] }),
    );
    return { Motor, prefabs, world: new World(protocol({ name: 'cars', prefabs })) };
  };
  const old = gameOf(['Van', 'Bus'], 10);
  old.world.spawn(old.prefabs[0]).get(old.Motor).kind = old.world.spawn(old.prefabs[1]).get(old.Motor).kind;
  const { world, Motor } = gameOf(['Audi', 'Van', 'Bus'], 20);
  world.restore(old.world.save());
  expect(world.query(Motor).map((car) => world.findPrototype(car.get(Motor).kind))).toMatchObject([
    { power: 22 },
    { power: 22 },
  ]);
  const { message } = failure(() => gameOf(['Van'], 1).world.restore(old.world.save()));
  expect(message).toContain('Motor.kind names the prototype "Motor in prefab Bus", which the protocol lacks');
});

test('references that prefabs and maps make by path and name are restored, and what is new gets its own', () => {
  const gameOf = (hasAnchor: boolean) => {
    const fields = { to: t.ref(), kind: t.prototypeRef(), ...(hasAnchor && { anchor: t.ref() }) } as { to: RefField };
    const Rope = component('Rope', fields);
    const values = { to: 'end', kind: 'Hemp', ...(hasAnchor && { anchor: 'end' }) };
    const Post = prefab('Post', {
      components: [Replicated, Rope.with(values)],
      children: { end: { components: [Tag] } },
    });
    const fence = map('fence', { entities: { a: { prefab: Post, with: { Rope: { to: 'b' } } }, b: { prefab: Post } } });
    const prototypes = [Link.with({ size: Number(hasAnchor) }).named('Hemp')];
    return {
      Rope,
      Post,
      fence,
      world: new World(protocol({ name: 'ropes', prefabs: [Post], maps: [fence], prototypes })),
    };
  };
  const old = gameOf(false);
  old.world.load(old.fence).find('b')!.get(old.Rope)!.to = null;
  old.world.spawn(old.Post);
  for (const isLoaded of [false, true]) {
    const { world, Rope, fence } = gameOf(true);
    if (isLoaded) world.load(fence);
    world.restore(old.world.save());
    const ropes = world.query(Rope).map((post) => {
      const { to, kind, anchor } = post.read(Rope) as { to: Entity | null; kind: { label: string }; anchor: Entity };
      return [post.name, to?.name, kind.label, anchor.parent === post];
    });
    expect(ropes).toEqual([
      ['a', 'b', 'Hemp', true],
      ['b', undefined, 'Hemp', true],
      ['Post', 'end', 'Hemp', true],
    ]);
  }
});
