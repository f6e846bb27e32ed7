import { component, type Field, prefab, type Quat, Replicated, t, Transform2D, Transform3D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { box, dice, Marker, rigOf } from './rig.js';

const SAFE = Number.MAX_SAFE_INTEGER;
const FLOATS = [0.1, -0, 1.5, 0, -7, 2 ** 31, -(2 ** 31), Math.PI, Number.MIN_VALUE, -Number.MAX_VALUE, 1e21];
const TEXTS = ['plain', '', '\0', 'é世界😀', '\ud800', 'a\udfffb', 'x'.repeat(65_536)];
const point = t.struct({ x: t.int(), tags: t.set(t.string()) });

/** A name, a field, its default, and values that arrive exactly. */
const EXACT: [string, Field, unknown, unknown[]][] = [
  ['bool', t.bool(), false, [true, false]],
  ['bool with a default', t.bool({ default: true }), true, [false, true]],
  ['int', t.int(), 0, [1, -1, 2 ** 30 - 1, 2 ** 30, 2 ** 32, SAFE, -SAFE, 0]],
  ['int in a range', t.int({ min: -5, max: 10, default: 3 }), 3, [-5, 10, 0]],
  ['int of one value', t.int({ min: 7, max: 7 }), 7, [7]],
  ['int of 31 bits', t.int({ min: 1, max: 2 ** 31 }), 1, [2 ** 31, 2 ** 24 + 1, 1]],
  ['int far from zero', t.int({ min: SAFE - 3 }), SAFE - 3, [SAFE, SAFE - 1]],
  ['float', t.float(), 0, FLOATS],
  ['angle', t.angle(), 0, [Math.PI, -100.25]],
  ['fixed', t.fixed(), 0, [2 ** -16, -1.5, 2 ** 35 - 2 ** -16, -(2 ** 35)]],
  ['deadline', t.deadline(), 0, [1000 / 3, 1e13]],
  ['float on its steps', t.float({ step: 0.01 }), 0, [0.07, -1234.56, 1e12]],
  ['string', t.string(), '', TEXTS],
  ['string with a default', t.string({ default: 'a' }), 'a', ['', 'a']],
  ['bytes', t.bytes(), new Uint8Array(), [Uint8Array.of(0, 255), new Uint8Array(), new Uint8Array(300).fill(7)]],
  ['enum', t.enum(['idle', 'run', '']), 'idle', ['', 'run', 'idle']],
  ['enum of numbers', t.enum([4, 0, -1.5], { default: 0 }), 0, [-1.5, 4]],
  ['enum of one', t.enum(['only']), 'only', ['only']],
  ['flags', t.flags(['a', 'b'], { default: { b: true } }), { a: false, b: true }, [{ a: true, b: false }]],
  ['vec2', t.vec2(), { x: 0, y: 0 }, FLOATS.map((x) => ({ x, y: -x }))],
  ['vec3', t.vec3({ default: { y: 2 } }), { x: 0, y: 2, z: 0 }, [{ x: 0.1, y: 0, z: 1e300 }]],
  ['quat', t.quat(), { x: 0, y: 0, z: 0, w: 1 }, [{ x: 0.1, y: 0.2, z: 0.3, w: -0.4 }]],
  ['color', t.color(), { r: 1, g: 1, b: 1, a: 1 }, [{ r: 0, g: 0.2, b: 1, a: 0 }]],
  ['prefabRef', t.prefabRef(), null, [Marker, null]],
  ['list', t.list(t.float(), { default: [1] }), [1], [FLOATS, [], [-0], [0]]],
  ['list of lists', t.list(t.list(t.bool())), [], [[[]], [[true], []], [[]]]],
  [
    'array',
    t.array(t.int({ default: 4 }), 2),
    [4, 4],
    [
      [1, 4],
      [0, 0],
    ],
  ],
  [
    'map',
    t.map(t.string(), t.int()),
    new Map(),
    [
      new Map([
        ['__proto__', 1],
        ['', 0],
      ]),
      new Map(),
    ],
  ],
  ['set', t.set(t.int(), { default: [1] }), new Set([1]), [new Set([SAFE, 0]), new Set()]],
  [
    'struct',
    point,
    { x: 0, tags: new Set() },
    [
      { x: 1, tags: new Set(['a']) },
      { x: 1, tags: new Set() },
    ],
  ],
  [
    'union',
    t.union({ wait: t.int(), go: point }),
    { type: 'wait', value: 0 },
    [
      { type: 'go', value: { x: 1, tags: new Set() } },
      { type: 'go', value: { x: 2, tags: new Set() } },
      { type: 'wait', value: 1 },
    ],
  ],
  ['optional', t.optional(t.int()), null, [0, null, 5]],
  ['optional list', t.optional(t.list(t.int()), { default: [1] }), [1], [[], null, [1], [1, 2]]],
  ['json', t.json(), null, [{ a: [1, { b: null }] }, '\ud800', 0, false, [], JSON.parse('{"__proto__":1}'), null]],
];

describe.each(EXACT)('%s', (_, field, initial, values) => {
  test('reaches early and late clients exactly', () => {
    const { live, received } = box(field);
    expect([live.value, ...received()]).toEqual([initial, initial, initial]);
    for (const value of values) {
      live.value = value as never;
      expect([live.value, ...received()]).toEqual([value, value, value]);
    }
  });

  test('does so inside other types', () => {
    const { live, received } = box(t.map(t.int(), t.list(t.struct({ inner: field }))));
    live.value.set(1, [{ inner: initial as never }]);
    for (const inner of values) {
      live.value.get(1)![0].inner = inner as never;
      const whole = new Map([[1, [{ inner }]]]);
      expect(received()).toEqual([whole, whole]);
    }
  });

  test('does so as a value given at spawn', () => {
    const { world, Thing, Box, early, sync } = box(field);
    const spawned = values.map((value) => world.spawn(Thing, { with: { Box: { value } } } as never));
    sync();
    expect(spawned.map(({ id }) => early.world.byId(id)?.read(Box)?.value)).toEqual(values);
  });
});

test.each<[string, Field, unknown, unknown, unknown]>([
  ['a step rounds only for clients', t.float({ step: 0.25 }), 1.13, 1.13, 1.25],
  ['a step never leaves the range', t.float({ step: 1, min: 0.4, max: 2.6 }), 2.6, 2.6, 2.6],
  ['a fixed number rounds everywhere', t.fixed(), 0.1, 6554 / 65_536, 6554 / 65_536],
  ['an int has no negative zero', t.int(), -0, 0, 0],
  ['an int clamps', t.int({ min: 0, max: 9, clamp: true }), Infinity, 9, 9],
  ['a vector clamps', t.vec2({ min: -1, max: 1, clamp: true }), { x: 5, y: -5 }, { x: 1, y: -1 }, { x: 1, y: -1 }],
  ['a vector has steps', t.vec2({ step: 0.5 }), { x: 0.3, y: -0.2 }, { x: 0.3, y: -0.2 }, { x: 0.5, y: 0 }],
  ['an angle has steps', t.angle({ steps: 4 }), 1.5, 1.5, Math.PI / 2],
  [
    'a colour is opaque unless set',
    t.color(),
    { r: 0, g: 0, b: 0.5 },
    { r: 0, g: 0, b: 0.5, a: 1 },
    { r: 0, g: 0, b: 128 / 255, a: 1 },
  ],
])('%s', (_, field, given, kept, sent) => {
  const { live, received } = box(field);
  live.value = given as never;
  expect([live.value, ...received()]).toEqual([kept, sent, sent]);
});

test('a position is right to the centimetre however far it jumps', () => {
  const { live, sync, proxy, on, join } = rigOf(Transform2D);
  for (const x of [0.07, 1e6 + 0.01, -21_474_836.49, 1e12, -1e13, 1e13, 0]) {
    live.position = { x, y: 1 - Math.round(x) };
    sync();
    for (const copy of [proxy, on(join())])
      expect(copy.read(Transform2D).position).toEqual({ x, y: 1 - Math.round(x) });
  }
});

function rotations(): Quat[] {
  const roll = dice(1);
  const unit = ([x, y, z, w]: number[], size = Math.hypot(x, y, z, w)): Quat => ({
    x: x / size,
    y: y / size,
    z: z / size,
    w: w / size,
  });
  const upAndDown = [
    [1, 0, 0, 1],
    [-1, 0, 0, 1],
    [1, 1, -1, 1],
    [-1, 2, 2, 1],
    [1, 1e-9, 0, 1],
    [1, 0, 0, 0],
    [0, 0, 0, -1],
  ];
  return [...upAndDown, ...Array.from({ length: 12 }, () => [0, 0, 0, 0].map(() => roll(2001) - 1000))].map((parts) =>
    unit(parts),
  );
}

function angleBetween(a: Quat, b: Quat): number {
  const cosine = Math.abs(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) / Math.hypot(b.x, b.y, b.z, b.w);
  return 2 * Math.acos(Math.min(1, cosine));
}

test.each([Transform3D, component('Aim', { rotation: t.quat({ steps: 4096 }) })])(
  'the rotation of $name is within two steps, looking straight up too, and the same for every client',
  (Subject) => {
    const { live, sync, proxy, on, join } = rigOf(Subject);
    for (const rotation of rotations()) {
      live.rotation = rotation;
      sync();
      const got = proxy.read(Subject).rotation;
      expect(angleBetween(rotation, got)).toBeLessThan((4 * Math.PI) / 4096);
      expect(on(join()).read(Subject).rotation).toEqual(got);
    }
  },
);

test('a prototype reference arrives as the same prototype', () => {
  const Engine = component('Engine', { power: t.int() });
  const strong = Engine.with({ power: 9 });
  const { live, received } = box(
    t.prototypeRef(() => Engine),
    [prefab('Truck', { components: [Replicated, strong] })],
  );
  live.value = strong;
  for (const value of received()) expect(value).toBe(strong);
});

test('a local field stays on its peer, and a client may write its own', () => {
  const Body = component('Body', { mass: t.int(), handle: t.local<object>() });
  const { live, proxy, sync } = rigOf(Body);
  const [ours, theirs] = [{}, {}];
  live.handle = ours;
  sync();
  expect(proxy.get(Body).handle).toBeUndefined();
  proxy.get(Body).handle = theirs;
  live.mass = 2;
  sync();
  expect(live.handle).toBe(ours);
  expect(proxy.get(Body).handle).toBe(theirs);
});

test('entities of one prefab do not share a default collection', () => {
  const { live, world, Thing, Box } = box(t.list(t.list(t.int()), { default: [[1]] }));
  live.value[0].push(2);
  expect(world.spawn(Thing).get(Box).value).toEqual([[1]]);
});
