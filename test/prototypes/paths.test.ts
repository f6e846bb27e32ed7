import { component, type Entity, map, prefab, protocol, Replicated, t, Transform2D, World } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, LINKS, start } from '../world/net.js';

const Door = component('Door', { open: t.bool() });
const Switch = component('Switch', { target: t.ref(() => Door), any: t.ref() });
const Deep = component('Deep', {
  list: t.list(t.struct({ to: t.optional(t.ref()) })),
  keys: t.map(t.ref(), t.array(t.ref(), 1)),
  set: t.set(t.ref()),
  union: t.union({ none: t.bool(), at: t.ref() }),
  custom: t.custom<Entity | null>({ write: (out, to) => out.writeRef(to), read: (input) => input.readRef() }),
  secret: t.ref({ condition: 'ownerOnly' }),
});
const Waits = component('Waits', { on: t.ref({ wait: true }) });
const Pulls = component('Pulls', { on: t.ref({ pull: true }) });

const Gate = prefab('Gate', { components: [Replicated, Transform2D, Door] });
const Lever = prefab('Lever', { components: [Replicated, Transform2D, Switch, Deep, Waits, Pulls] });

function deep(path: string) {
  const union = { type: 'at', value: path } as const;
  return {
    list: [{}, { to: path }],
    keys: { [path]: [path] },
    set: [path],
    union,
    custom: path as never,
    secret: path,
  };
}

function referents(entity: Entity): unknown[] {
  const { list, keys, set, union, custom, secret } = entity.read(Deep)!;
  return [list[1].to, ...[...keys].flat(2), ...set, union.value, custom, secret].map(
    (one) => (one as Entity | null)?.id,
  );
}

const named = (world: World, name: string) => world.query().find((entity) => entity.name === name)!;

test.each(LINKS)('M5: a path names an entity of the same instance, at any depth of a value, over %s', (_, link) => {
  const Hut = prefab('Hut', { components: [Replicated, Deep.with(deep('door'))], children: { door: Gate } });
  const { world, joined, net } = start(protocol({ name: 'paths', prefabs: [Hut] }), link);
  const early = joined();
  const huts = [world.spawn(Hut), world.spawn(Hut)];
  net.settle();
  const local = early.world.spawn(Hut);
  expect(referents(local)).toEqual(Array(7).fill(local.child('door')!.id));
  for (const side of [world, early.world, joined().world]) {
    for (const hut of huts) expect(referents(side.byId(hut.id)!)).toEqual(Array(7).fill(hut.child('door')!.id));
  }
});

test('M5: a path starts at the root of the prefab or map in which it was written', () => {
  const Hut = prefab('Hut', {
    components: [Replicated, Switch.with({ target: 'door', any: '/' })],
    children: { door: Gate, lever: { components: [Switch.with({ target: '../door', any: 'lever' })] } },
  });
  const Farm = prefab('Farm', {
    components: [Replicated],
    children: { door: Gate, plain: Hut, changed: { extends: Hut, components: [Switch.with({ any: 'door' })] } },
  });
  const children = { plain: { with: { Switch: { any: 'door' } } } };
  const land = map('land', { entities: { farm: { prefab: Farm, children }, door: { prefab: Gate } } });
  const world = new World(protocol({ name: 'roots', prefabs: [], maps: [land] }));
  world.load(land);
  const { find } = world.load(land);
  const ids = (...paths: string[]) => paths.map((path) => find(path)!.id);
  const read = (path: string) => Object.values(find(path)!.read(Switch)!).map((one) => one!.id);
  expect(read('farm/plain')).toEqual(ids('farm/plain/door', 'door'));
  expect(read('farm/changed')).toEqual(ids('farm/changed/door', 'farm/door'));
  expect(read('farm/changed/lever')).toEqual(ids('farm/changed/door', 'farm/changed/lever'));
});

function ring(count: number, isLinked: boolean) {
  const entities = Array.from({ length: count }, (_, i) => {
    const next = `e${(i + 1) % count}`;
    const links = isLinked ? { Deep: deep(next), Waits: { on: next } } : {};
    return [`e${i}`, { prefab: Lever, with: { Transform2D: { position: { x: (i * 37) % 500 } }, ...links } }];
  });
  return map('ring', { entities: Object.fromEntries(entities) });
}

test('M5: an untouched map costs no more to join for the references among its entities', () => {
  const [plain, linked] = [false, true].map((isLinked) => {
    const land = ring(500, isLinked);
    const { world, joined } = start(protocol({ name: 'ring', prefabs: [], maps: [land] }));
    const { find } = world.load(land);
    const client = joined();
    if (isLinked) {
      expect(referents(named(client.world, 'e499'))).toEqual(Array(7).fill(find('e0')!.id));
      expect(named(client.world, 'e7').get(Waits)!.on).toBe(named(client.world, 'e8'));
    }
    return client.stats.bytesReceived;
  });
  expect(linked).toBe(plain);
  expect(linked).toBeLessThan(100);
});

test('M5: a reference from a map is a value like any other: it changes, dies, and follows what a client holds', () => {
  const far = { Transform2D: { position: { x: 900 } } };
  const entities = {
    lever: { prefab: Lever, with: { Switch: { target: 'far' }, Deep: deep('near'), Pulls: { on: 'pulled' } } },
    far: { prefab: Gate, with: far },
    pulled: { prefab: Gate, with: far },
    near: { prefab: Gate },
  };
  const land = map('land', { entities });
  const { world, joined, net } = start(protocol({ name: 'land', prefabs: [], maps: [land], space: { cell: 50 } }));
  const { find } = world.load(land);
  const watch = () => {
    const client = joined();
    net.connectionOf(client).view.follow(find('lever')!, { radius: 10 });
    net.settle();
    return { client, lever: named(client.world, 'lever') };
  };
  const { client, lever } = watch();
  expect([lever.get(Switch)!.target, lever.get(Pulls)!.on?.name]).toEqual([null, 'pulled']);
  const seen: unknown[] = [];
  lever.onChange(Switch, 'target', (target) => seen.push(target?.name));
  net.connectionOf(client).view.show(find('far')!);
  net.settle();
  find('lever')!
    .get(Deep)!
    .list.push({ to: find('lever')! });
  find('lever')!.get(Switch)!.target = null;
  find('near')!.despawn();
  net.settle();
  expect(seen).toEqual(['far', undefined]);
  for (const copy of [lever, watch().lever]) {
    expect([copy.get(Switch)!.target, ...copy.read(Deep)!.list.map(({ to }) => to?.name)]).toEqual([
      null,
      undefined,
      undefined,
      'lever',
    ]);
  }
});

test("M3: a map's hooks can follow a path to an entity that is still empty", () => {
  const seen: unknown[] = [];
  const Peek = component(
    'Peek',
    { at: t.ref() },
    { materialize: ({ at }) => void seen.push([at?.name, at?.has(Door)]) },
  );
  const Eye = prefab('Eye', { components: [Replicated, Peek] });
  const eye = { prefab: Eye, with: { Peek: { at: 'gate' } } };
  const land = map('land', { entities: { before: eye, gate: { prefab: Gate }, after: eye } });
  new World(protocol({ name: 'peek', prefabs: [], maps: [land] })).load(land);
  expect(seen).toEqual([
    ['gate', false],
    ['gate', true],
  ]);
});

test('M5: an optional component gets its references each time that it is switched on', () => {
  const Trap = prefab('Trap', { components: [Replicated, Door, Switch.with({ target: '.' }).optional()] });
  const { world, joined } = start(protocol({ name: 'trap', prefabs: [Trap] }));
  const trap = world.spawn(Trap);
  trap.add(Switch).target = null;
  trap.remove(Switch);
  expect(trap.add(Switch).target).toBe(trap);
  expect(joined().world.single(Switch).get(Switch).target!.id).toBe(trap.id);
});

test('M5: a path that leads nowhere, or to what cannot be referred to, is refused where it is written', () => {
  const Plain = component('Plain', {});
  const hut = (values: object) => () =>
    prefab('Hut', { components: [Replicated, Switch.with(values)], children: { sign: { components: [Plain] } } });
  expectError(hut({ any: 'sing' }), 'BAD_DEFINITION', 'The prefab Hut', 'Switch.any', 'Hut has no entity "sing"');
  expectError(hut({ any: '..' }), 'BAD_DEFINITION', 'leads above the root');
  expectError(hut({ any: 'sign' }), 'BAD_DEFINITION', 'addressable: true');
  expectError(hut({ target: 'sign' }), 'BAD_DEFINITION', 'Hut/sign has no Door');
  expectError(hut({ any: '' }), 'BAD_DEFINITION', 'a path or null');
  const land = (any: string) => () =>
    map('land', {
      entities: { a: { prefab: Lever, with: { Switch: { any } } }, rock: { prefab: prefab('Rock', {}) } },
    });
  expectError(land('/'), 'BAD_DEFINITION', 'the map itself');
  expectError(land('rock'), 'BAD_DEFINITION', 'rock is in no node');
  const Shared = component('Shared', {}, { prototype: { boss: t.ref() } });
  expectError(() => Shared.with({ boss: 'a' }), 'BAD_DEFINITION', 'all instances share it');
  const world = new World(protocol({ name: 'late', prefabs: [Lever] }));
  expectError(() => world.spawn(Lever, { with: { Switch: { any: '.' as never } } }), 'BAD_VALUE', 'must be an entity');
});

test('M5: a prefab without a node may have paths for when it is nested in one', () => {
  const Part = prefab('Part', { components: [Door, Switch.with({ target: '/' })] });
  const Whole = prefab('Whole', { components: [Replicated], children: { part: Part } });
  const { world, errors } = start(protocol({ name: 'parts', prefabs: [Whole] }));
  const part = world.spawn(Whole).child('part')!;
  expect(part.get(Switch)!.target).toBe(part);
  expect(world.spawn(Part).get(Switch).target).toBeNull();
  expect(errors.splice(0).map(({ message }) => message)).toEqual([expect.stringContaining('Part is in no node')]);
});
