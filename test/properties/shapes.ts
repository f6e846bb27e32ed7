/** Random field types, each with a way to make plain values of it and to tell how near a client's copy must be. */
import { type Entity, type Field, t } from 'replicore';
import type { Random } from './random.js';

export type Bag = Record<string, unknown>;

export interface Source {
  readonly random: Random;
  /** Something to refer to. */
  referent(): Entity | null;
}

export type Shape = {
  field(options?: object): Field;
  make(source: Source): unknown;
} & (
  | { kind: 'exact' | 'ref' }
  | { kind: 'number'; step: number; limit: number }
  | { kind: 'rotation'; steps: number }
  | { kind: 'struct'; members: Record<string, Shape>; isVector: boolean }
  | { kind: 'union'; members: Record<string, Shape> }
  | { kind: 'list' | 'array' | 'optional'; element: Shape }
  | { kind: 'set'; key: Shape }
  | { kind: 'map'; key: Shape; element: Shape }
);

export function mapValues<A, B>(record: Record<string, A>, change: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

function exact(field: Shape['field'], make: (random: Random) => unknown): Shape {
  return { kind: 'exact', field, make: ({ random }) => make(random) };
}

export function number(field: Shape['field'], step: number, limit = step > 0 ? step * 2 ** 44 : 1e300): Shape {
  const make = ({ random }: Source): number => {
    const size = random.chance(0.1) ? random.pick([limit, step * 2 ** 31, step * 2 ** 24]) : random.pick([0, 1, 50]);
    const value = random.between(-1, 1) * Math.min(size, limit) + 0;
    return random.chance(0.2) ? Math.trunc(value) + 0 : value;
  };
  return { kind: 'number', field, make, step, limit };
}

export function struct(members: Record<string, Shape>, vector?: Shape['field']): Shape {
  const fields = (): Record<string, Field> => mapValues(members, (member) => member.field());
  return {
    kind: 'struct',
    members,
    isVector: vector !== undefined,
    field: vector ?? ((options) => t.struct(fields(), options)),
    make: (source) => mapValues(members, (member) => member.make(source)),
  };
}

export function vector(axes: string, step: number, field: Shape['field']): Shape {
  return struct(Object.fromEntries([...axes].map((axis) => [axis, number(t.float, step)])), field);
}

export function unit([x, y, z, w]: number[]): Bag {
  const length = Math.hypot(x, y, z, w);
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}

export function rotation(steps: number): Shape {
  const make = ({ random }: Source): Bag => {
    const [x, y, z, w] = random.several(4, 4, () => random.between(-1, 1));
    // Upright, looking straight up or down, and any.
    return unit(
      random.pick([
        [0, y, 0, w],
        [w, y, -y, w],
        [-w, y, y, w],
        [x, y, z, w],
      ]),
    );
  };
  return { kind: 'rotation', steps, make, field: (options) => t.quat({ ...options, steps }) };
}

const REF: Shape = { kind: 'ref', field: (options) => t.ref(options), make: (source) => source.referent() };
const WORDS = ['', 'a', 'b', 'ab', 'é', '漢字', '🙂', '__proto__', 'x'.repeat(200)];
const KEYS: readonly Shape[] = [
  exact(t.bool, (random) => random.chance(0.5)),
  exact(t.string, (random) => random.pick(WORDS)),
  exact(t.int, (random) => random.pick([random.int(-3, 3), random.int(-3, 3), 2 ** 31, -Number.MAX_SAFE_INTEGER])),
  exact(
    (options) => t.int({ ...options, min: -2, max: 5 }),
    (random) => random.int(-2, 5),
  ),
  exact(
    (options) => t.enum(['north', 'south', 7], options),
    (random) => random.pick(['north', 'south', 7]),
  ),
  REF,
];
const OTHERS: readonly Shape[] = [
  exact(t.fixed, (random) => random.int(-(2 ** 34), 2 ** 34) / 2 ** random.pick([0, 16])),
  exact(t.deadline, (random) => random.between(0, 1e7)),
  exact(t.bytes, (random) => Uint8Array.from(random.several(0, 9, () => random.int(0, 255)))),
  exact(t.json, (random) => random.pick([null, 1.5, 'text', [1, [true]], { a: { b: random.int(0, 3) } }])),
  exact(
    (options) =>
      t.custom<boolean>({ write: (out, on) => out.writeBool(on), read: (input) => input.readBool() }, options),
    (random) => random.pick([null, true, false]),
  ),
  struct({ wet: KEYS[0], hot: KEYS[0] }, (options) => t.flags(['wet', 'hot'], options)),
  {
    ...struct(
      mapValues({ r: 0, g: 0, b: 0, a: 0 }, () => ({
        ...number(t.float, 1 / 255, 0),
        make: ({ random }) => random.next(),
      })),
      t.color,
    ),
  },
];

function numeric(random: Random): Shape {
  const step = random.pick([0, 0.001, 0.01, 0.3, 1, 25]);
  const stepped = step > 0 ? { step } : {};
  const steps = random.pick([4, 256, 4096, 100_000]);
  return random.pick([
    () => number((options) => t.float({ ...options, ...stepped }), step),
    () => number((options) => t.float({ ...options, ...stepped, min: -10, max: 10 }), step, 10),
    () => number(t.angle, 0),
    () => number((options) => t.angle({ ...options, steps }), (2 * Math.PI) / steps),
    () => vector('xy', step, (options) => t.vec2({ ...options, ...stepped })),
    () => vector('xyz', step, (options) => t.vec3({ ...options, ...stepped })),
    () => vector('xyzw', step, (options) => t.quat({ ...options, ...stepped })),
    () => rotation(steps),
  ])();
}

/** Pairs for a map or a set. A reference to nothing is no key. */
function entries(source: Source, key: Shape, element?: Shape): [unknown, unknown][] {
  const pairs = source.random.several(0, 4, (): [unknown, unknown] => [key.make(source), element?.make(source)]);
  return pairs.filter(([made]) => made !== null);
}

function nested(random: Random, depth: number): Shape {
  const element = randomShape(random, depth - 1);
  const key = random.pick(KEYS);
  const members = { a: element, b: randomShape(random, depth - 1), c: randomShape(random, 0) };
  const length = random.int(1, 4);
  const list = (low: number, high: number) => (source: Source) =>
    source.random.several(low, high, () => element.make(source));
  return random.pick<Shape>([
    struct(members),
    { kind: 'list', element, field: (options) => t.list(element.field(), options), make: list(0, 4) },
    {
      kind: 'array',
      element,
      field: (options) => t.array(element.field(), length, options),
      make: list(length, length),
    },
    {
      kind: 'optional',
      element,
      field: (options) => t.optional(element.field(), options),
      make: (source) => (source.random.chance(0.3) ? null : element.make(source)),
    },
    {
      kind: 'union',
      members,
      field: (options) =>
        t.union(
          mapValues(members, (member) => member.field()),
          options,
        ),
      make(source) {
        const type = source.random.pick(['a', 'b', 'c'] as const);
        return { type, value: members[type].make(source) };
      },
    },
    {
      kind: 'set',
      key,
      field: (options) => t.set(key.field(), options),
      make: (source) => new Set(entries(source, key).map(([made]) => made)),
    },
    {
      kind: 'map',
      key,
      element,
      field: (options) => t.map(key.field(), element.field(), options),
      make: (source) => new Map(entries(source, key, element)),
    },
  ]);
}

export function randomShape(random: Random, depth: number): Shape {
  if (depth > 0 && random.chance(0.6)) return nested(random, depth);
  return random.chance(0.5) ? numeric(random) : random.pick([...KEYS, ...OTHERS]);
}

/** Mostly numbers, so that an entity has more of them than can move by extrapolation. */
export function numericShape(random: Random): Shape {
  return random.chance(0.9) ? numeric(random) : randomShape(random, 1);
}
