import { beforeEach, expect, test } from 'vitest';
import { type AnyComponent, component, map, MapEntityLink, prefab, protocol, Replicated, t, World } from 'replicore';
import { Transform2D, Transform2DVertical, Transform3D, View } from 'replicore';
import { expectError, start } from './net.js';

const log: string[] = [];
let during: (() => void) | undefined;

beforeEach(() => {
  log.length = 0;
  during = undefined;
});

function traced<Name extends string>(name: Name) {
  const self = component(
    name,
    { n: t.int(), scratch: t.local<string>() },
    {
      materialize(value, { entity }) {
        const added: boolean = entity.has(self as AnyComponent);
        log.push(`hook ${entity.name}.${name} ${value.n}${added ? ' (added)' : ''}`);
        value.n += 10;
        value.scratch = 'made';
        during?.();
      },
    },
  );
  return self;
}

const [A, B] = [traced('A'), traced('B')];
const Pair = prefab('Pair', {
  components: [B.with({ n: 2 }), Replicated, A.with({ n: 1 })],
  children: { kid: { components: [Replicated, A] } },
});
const Solo = prefab('Solo', { components: [Replicated, A] });
const yard = map('yard', { entities: { z: { prefab: Pair }, y: { prefab: Solo, with: { A: { n: 5 } } } } });
const game = protocol({ name: 'order', prefabs: [Pair, Solo], maps: [yard] });

function trace(world: World): void {
  for (const kind of [A, B]) world.onAdd(kind, ({ name }, { n }) => log.push(`add ${name}.${kind.name} ${n}`));
  world.onMaterialized(({ name }) => log.push(`materialized ${name}`));
  world.onSpawn(({ name }) => log.push(`spawn ${name}`));
}

const lines = (text: string): string[] => text.trim().split(/[,\n]\s*/);

test('M3: a spawn makes each component in turn, and signals onMaterialized at once', () => {
  const world = new World(game);
  trace(world);
  world.spawn(Pair, { with: { B: { n: 3 } } });
  expect(log).toEqual(
    lines(`
      hook Pair.A 1, add Pair.A 11, hook Pair.B 3, add Pair.B 13, materialized Pair
      hook kid.A 0, add kid.A 10, materialized kid
      spawn Pair, spawn kid`),
  );
});

test('M3: a map signals onMaterialized after all its entities, which exist empty before the first is filled', () => {
  const world = new World(game);
  trace(world);
  let first: string[] | undefined;
  during = () => (first ??= world.query().map((entity) => `${entity.name} ${entity.has(A)}`));
  world.load(yard);
  expect(first).toEqual(['z false', 'kid false', 'y false']);
  expect(log).toEqual(
    lines(`
      hook z.A 1, add z.A 11, hook z.B 2, add z.B 12, hook kid.A 0, add kid.A 10, hook y.A 5, add y.A 15
      materialized z, materialized kid, materialized y
      spawn z, spawn kid, spawn y`),
  );
});

test("M3: on a proxy the authority's values replace those of materialize before any signal", () => {
  const { world, join, net } = start(game);
  const pair = world.spawn(Pair);
  pair.get(A).n = 1;
  pair.get(B).n = 77;
  const client = join();
  log.length = 0;
  trace(client.world);
  client.world.onChange(B, 'n', () => log.push('change'));
  net.settle();
  expect(log).toEqual(
    lines(`
      hook Pair.A 1, hook Pair.B 2, hook kid.A 0
      add Pair.A 1, add Pair.B 77, add kid.A 10
      materialized Pair, materialized kid, spawn Pair, spawn kid`),
  );
  expect(client.world.single(B).get(B).scratch).toBe('made');
});

test("M3: a map's proxies are all materialized before any is signalled", () => {
  const { world, join, net } = start(game);
  world.load(yard).find('y')!.get(A)!.n = 5;
  net.step();
  const client = join();
  log.length = 0;
  trace(client.world);
  net.settle();
  const phases = log.map((line) => line.split(' ')[0]).filter((phase, i, all) => phase !== all[i - 1]);
  expect(phases).toEqual(['hook', 'add', 'materialized', 'spawn']);
  expect(log.filter((line) => /^(hook|add)/.test(line)).sort()).toEqual(
    lines('add kid.A 10, add y.A 5, add z.A 11, add z.B 12, hook kid.A 0, hook y.A 5, hook z.A 1, hook z.B 2'),
  );
  expect(log.indexOf('spawn z')).toBeLessThan(log.indexOf('spawn kid'));
});

test('M3: a hook that throws leaves nothing behind, on the server or on a client', () => {
  const { world, joined, net } = start(game);
  const client = joined();
  let open = 0;
  world.onAdd(A, () => {
    open++;
    return () => open--;
  });
  world.onDespawn(() => log.push('despawn'));
  during = () => {
    if (log.at(-1)!.includes('kid')) throw new Error('no room');
  };
  expectError(() => world.spawn(Pair), 'HANDLER_FAILED', 'Pair', 'no room');
  expectError(() => world.load(yard), 'HANDLER_FAILED', 'the map yard', 'no room');
  net.settle();
  expect([world.query(), client.world.query(), open, log.includes('despawn')]).toEqual([[], [], 0, false]);
});

const FIRST = (
  'Transform2DVertical PhysicsCollider2D PhysicsBody2D PhysicsCollider3D PhysicsBody3D PhysicsJoints2D ' +
  'PhysicsJoints3D PhysicsCallbacks2D PhysicsCallbacks3D CharacterController2D CharacterController3D ' +
  'NavMeshPathfinder NavMeshSteeringAgent NavMeshAvoidanceAgent NavMeshAvoidanceObstacle View MapEntityLink'
).split(' ');

test.each([Transform2D, Transform3D])('M4: components materialize in a fixed order, after $name', (transform) => {
  const shipped: AnyComponent[] = [transform, Transform2DVertical, View, MapEntityLink];
  // By code point: capitals first, and a character beyond the basic plane last.
  const names = [transform.name, ...FIRST, 'Apple', 'Zebra', 'apple', 'Äpfel', '\uff5a', '\u{1d400}'];
  const all = names.map((name) => shipped.find((own) => own.name === name) ?? component(name, { n: t.int() }));
  const Everything = prefab('Everything', { components: [Replicated, ...all.toReversed()] });
  const { world, joined, net } = start(protocol({ name: 'm4', prefabs: [Everything] }));
  const orders = [world, joined().world].map((side) => {
    const order: string[] = [];
    for (const kind of all.toReversed()) side.onAdd(kind, () => order.push(kind.name));
    return order;
  });
  const { node } = world.spawn(Everything);
  net.step();
  expect(orders).toEqual([names, names]);
  const items = node!.items.slice(2).map((item) => item.component!.name);
  expect(items).toEqual(names.toReversed().filter((name) => name !== 'MapEntityLink'));
});
