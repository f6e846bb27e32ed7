import { describe, expect, test } from 'vitest';
import { component, type Entity, type Node, prefab, protocol, Replicated, rpc, t, World } from 'replicore';
import { expectError, start, treesOf } from '../world/net.js';

const sent = <Name extends string>(name: Name) => component(name, { n: t.int() });
const kept = <Name extends string>(name: Name) => component(name, { n: t.int() }, { replicated: false });
const [a, b, c, d, e] = [sent('a'), kept('b'), kept('c'), sent('d'), sent('e')];

function itemsOf(node: Node | undefined): string {
  const names = node!.items.map(({ entity, component }) => component?.name ?? entity.name);
  return names.join(' ').replace('Replicated', 'r');
}

/** The prefab of rule N3, with the given additions to `B`. */
function shape(...onB: (typeof Replicated | ReturnType<typeof Replicated.with>)[]) {
  return prefab('A', {
    components: [Replicated, a, b],
    children: { B: { components: [...onB, c, d] }, C: { components: [e], addressable: false } },
  });
}

/** Spawns a prefab, and returns its root on the server and on a client. */
function onBothSides(subject: ReturnType<typeof prefab<[], undefined>>): Entity[] {
  const { world, joined } = start(protocol({ name: 'items', prefabs: [subject] }));
  const root = world.spawn(subject);
  return [root, joined().world.byId(root.id)!];
}

describe('N3', () => {
  test("N3: A(r a b' c') is the node r A a", () => {
    for (const root of onBothSides(prefab('A', { components: [Replicated, a, b, c] }) as never)) {
      expect(itemsOf(root.node)).toBe('r A a');
    }
  });

  test('N3: children without Replicated join the node', () => {
    for (const root of onBothSides(shape() as never)) {
      expect(itemsOf(root.node)).toBe('r A a B d e');
      expect(root.node!.children).toEqual([]);
      expect(root.child('B')!.node).toBe(root.node);
    }
  });

  test('N3: a child with Replicated is a child node', () => {
    for (const root of onBothSides(shape(Replicated) as never)) {
      expect(itemsOf(root.node)).toBe('r A a e');
      expect(root.node!.children.map(itemsOf)).toEqual(['r B d']);
      expect(root.child('B')!.node!.parent).toBe(root.node);
    }
  });

  test('N3: with parentFromEntity false both nodes are roots', () => {
    for (const root of onBothSides(shape(Replicated.with({ parentFromEntity: false })) as never)) {
      const inner = root.child('B')!.node!;
      expect([itemsOf(root.node), itemsOf(inner)]).toEqual(['r A a e', 'r B d']);
      expect([root.node!.parent, inner.parent, root.node!.children]).toEqual([null, null, []]);
    }
  });
});

test('N1: a field, an RPC or a replication callback makes a component an item', () => {
  const Calls = component('Calls', {}, { rpcs: { ping: rpc({}, { to: 'server' }) } });
  const Hooked = component('Hooked', {}, { beforeExtract() {} });
  const Tag = component('Tag', {});
  const Body = component('Body', { body: t.local<object>() }, { materialize() {} });
  for (const root of onBothSides(prefab('A', { components: [Replicated, Hooked, Tag, a, Body, Calls] }) as never)) {
    expect(itemsOf(root.node)).toBe('r A Hooked a Calls');
    expect(root.has(Tag) && root.has(Body)).toBe(true);
  }
});

test('N1: only items have an id and can be referred to', () => {
  const Link = component('Link', { to: t.ref(), toKept: t.ref(() => b), toSent: t.ref(() => e) });
  const Rig = prefab('Rig', {
    components: [Replicated, Link, b],
    children: {
      plain: { components: [c] },
      carrier: { components: [d] },
      named: { addressable: true },
      unnamed: { components: [e], addressable: false },
    },
  });
  const Loose = prefab('Loose', { components: [a] });
  const { net, world, joined } = start(protocol({ name: 'ids', prefabs: [Rig] }));
  const client = joined();
  const rig = world.spawn(Rig);
  const link = rig.get(Link);
  expect(rig.children.map(({ id }) => id > 0)).toEqual([false, true, true, false]);
  expect(world.byId(0)).toBeUndefined();
  for (const name of ['plain', 'unnamed']) {
    expectError(() => (link.to = rig.child(name)!), 'BAD_REFERENCE', 'Link.to', name, 'addressable: true');
  }
  expectError(() => (link.to = world.spawn(Loose)), 'BAD_REFERENCE', 'Add Replicated');
  expectError(() => (link.toKept = rig), 'BAD_REFERENCE', 'replicated: true');
  link.to = rig.child('named')!;
  link.toSent = rig.child('unnamed') as never;
  net.settle();
  const proxy = client.world.single(Link);
  expect(proxy.get(Link).to).toBe(proxy.child('named'));
  expect(proxy.get(Link).toSent).toBe(proxy.child('unnamed'));
});

test('N2: the walk is depth first, and goes on below what is not replicated', () => {
  const Deep = prefab('A', {
    components: [e, Replicated, a],
    children: {
      gap: { components: [b], children: { X: { components: [d], children: { Y: { components: [a] } } } } },
      Z: { components: [e] },
    },
  });
  for (const root of onBothSides(Deep as never)) expect(itemsOf(root.node)).toBe('r A e a X d Y a Z e');
});

test('N2: with recursive false a node takes its own entity only', () => {
  const Shallow = prefab('A', {
    components: [Replicated.with({ recursive: false }), a],
    children: { B: { components: [d] }, N: { components: [Replicated, e] } },
  });
  const { world, joined } = start(protocol({ name: 'shallow', prefabs: [Shallow] }));
  const root = world.spawn(Shallow);
  root.child('B')!.get(d)!.n = 5;
  root.child('N')!.get(e)!.n = 6;
  const proxy = joined().world.single(a);
  expect([itemsOf(root.node), itemsOf(proxy.node)]).toEqual(['r A a', 'r A a']);
  expect([proxy.child('B')!.node, proxy.child('B')!.get(d)!.n, proxy.child('N')!.get(e)!.n]).toEqual([undefined, 0, 6]);
});

test('N4: a child node can be detached, and a child that holds items cannot', () => {
  const A = shape(Replicated);
  const { net, world, joined } = start(protocol({ name: 'fixed', prefabs: [A] }));
  const client = joined();
  const root = world.spawn(A);
  const inner = root.child('C')!;
  expectError(() => inner.setParent(null), 'NODE_IS_FIXED', 'C cannot be detached', 'own Replicated', 'A/C');
  expectError(() => inner.despawn(), 'NODE_IS_FIXED', 'C cannot be despawned');
  root.child('B')!.setParent(null);
  net.settle();
  expect(itemsOf(root.node)).toBe('r A a e');
  expect(treesOf(client.world)).toEqual(['A#1(C#0)', 'B#2']);
});

test('N4: a child without items may leave, and is then in no node', () => {
  const Lamp = prefab('Lamp', { components: [Replicated], children: { glow: { components: [b] } } });
  const world = new World(protocol({ name: 'free', prefabs: [Lamp] }));
  const [first, second] = [world.spawn(Lamp), world.spawn(Lamp)];
  const glow = first.child('glow')!;
  glow.setParent(second);
  expect(glow.node).toBeUndefined();
  glow.add(a);
  glow.setParent(first);
  expect(glow.node).toBe(first.node);
  glow.remove(a);
  expect(glow.has(a)).toBe(false);
});

test('N4: a part of a released node does not become an item of another', () => {
  const A = shape();
  const { net, world, joined } = start(protocol({ name: 'stray', prefabs: [A] }));
  const client = joined();
  const released = world.spawn(A);
  released.node!.release();
  const root = world.spawn(A);
  released.child('B')!.setParent(root);
  net.settle();
  expect(itemsOf(root.node)).toBe('r A a B d e');
  expect(treesOf(client.world)).toEqual(['A#4(B#5 C#0)']);
});

test('N8: Replicated below a root without it is refused, with both fixes', () => {
  const define = () => prefab('Hut', { children: { door: { components: [Replicated] } } });
  expectError(define, 'BAD_DEFINITION', 'prefab Hut', 'Hut/door', 'Move it to the root', 'add one there as well');
});

test('N8: a node under an entity that roots none is refused, with both fixes', () => {
  const Bell = prefab('Bell', { components: [Replicated] });
  const define = () => prefab('Hut', { components: [Replicated], children: { roof: { children: { bell: Bell } } } });
  expectError(define, 'BAD_DEFINITION', 'prefab Hut', 'Hut/roof/bell', 'Add Replicated to Hut/roof', 'direct child');
});

test('N8: setParent and spawn refuse that shape, and cycles', () => {
  const A = shape(Replicated);
  const world = new World(protocol({ name: 'shapes', prefabs: [A] }));
  const [first, second] = [world.spawn(A), world.spawn(A)];
  const before = treesOf(world);
  expectError(() => second.setParent(first.child('C')!), 'BAD_PARENT', 'Add Replicated to A/C', 'direct child');
  expectError(() => world.spawn(A, { parent: first.child('C') }), 'BAD_PARENT', 'Add Replicated to A/C');
  expectError(() => first.setParent(first), 'BAD_PARENT', 'cycle');
  expectError(() => first.setParent(first.child('B')!), 'BAD_PARENT', 'cycle');
  expect(treesOf(world)).toEqual(before);
});
