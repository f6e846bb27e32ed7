/** Rule M6: FP's functions of numbers against the BigInt model, in Quantum's usable range and beyond it. */
import { FP, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { box, expectError } from '../fields/rig.js';
import * as model from './model.js';

const { abs, fp, raw, real, nearest, picker, LARGEST, UNIT } = model;
const EDGES = [0, 1, 2, 3, 32_767, 32_768, 32_769, 65_535, 65_536, 65_537, 98_304]
  .concat([31, 32, 36, 37, 50].flatMap((bits) => [2 ** bits - 1, 2 ** bits, 2 ** bits + 1]))
  .concat(2 ** 51 - 1, 2 ** 51)
  .flatMap((count) => [count / 65_536, 0 - count / 65_536]);

function outcome(run) {
  try {
    return run();
  } catch (error) {
    return error.code;
  }
}

/** Compares with `Object.is`, so a -0 fails. */
function expectSame(name, cases, expected) {
  const wrong = cases.filter((args) => {
    const actual = outcome(() => FP[name](...args));
    return !Object.is(actual, expected(...args));
  });
  expect(cases.length).toBeGreaterThan(100);
  expect(wrong.slice(0, 3)).toEqual([]);
}

function samples(count, ...bits) {
  const pick = picker(count + bits[0]);
  return Array.from({ length: count }, () => bits.map(pick));
}

const held = (count) => (typeof count === 'string' ? count : abs(count) > LARGEST ? 'OUT_OF_RANGE' : fp(count));
const clamp = (n, low, high) => (n < low ? low : n > high ? high : n);

describe('arithmetic is exact', () => {
  const pairs = [
    ...EDGES.flatMap((a) => EDGES.map((b) => [a, b])),
    ...samples(20_000, 31, 31),
    ...samples(10_000, 51, 51),
  ];
  const BINARY = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: model.mul,
    div: (a, b) => (b ? model.div(a, b) : 'BAD_ARGUMENT'),
    mod: (a, b) => (b ? a % b : 'BAD_ARGUMENT'),
    repeat: (a, b) => (b ? ((a % b) + b) % b : 'BAD_ARGUMENT'),
  };
  test.for(Object.keys(BINARY))('%s', (name) => expectSame(name, pairs, (a, b) => held(BINARY[name](raw(a), raw(b)))));

  test('div, where the quotient is on a raw unit or a hair below', () => {
    const near = samples(3000, 45, 22).flatMap(([b, q]) =>
      [-1n, 0n, 1n].map((off) => [fp(model.mul(raw(b), raw(q)) + off), b]),
    );
    expectSame('div', near, (a, b) => held(BINARY.div(raw(a), raw(b))));
  });

  test('lerp', () => {
    const cases = [...samples(5000, 51, 51, 17), [FP.MinValue, FP.MaxValue, FP._0_99]];
    expectSame('lerp', cases, (a, b, t) => fp(raw(a) + model.mul(raw(b) - raw(a), clamp(raw(t), 0n, 65_536n))));
  });

  test('clamp', () => {
    expectSame('clamp', samples(500, 20, 20, 20), (v, low, high) =>
      low > high ? 'BAD_ARGUMENT' : clamp(v, low, high),
    );
  });

  test('sqrt, also either side of each halfway point', () => {
    const halfway = samples(5000, 33).flatMap(([root]) => {
      const below = (raw(root) * (raw(root) + 1n)) >> 16n;
      return [[fp(below)], [fp(below + 1n)]];
    });
    // The roots of these are as near to halfway as a root can be.
    const closest = samples(500, 17).map(([n]) => [fp(raw(n) * ((raw(n) << 16n) + 1n))]);
    const cases = [...EDGES.map((edge) => [edge]), ...samples(10_000, 51), ...halfway, ...closest];
    expectSame('sqrt', cases, (v) => (v < 0 ? 'BAD_ARGUMENT' : fp(model.nearestRoot(raw(v) << 16n))));
  });

  test('round and moveTowards', () => {
    expect([0.5, 1.5, 2.5, -0.5, -1.5, 0.51, -0.2, 2 ** 35 - 0.5].map(FP.round)).toEqual([
      0,
      2,
      2,
      0,
      -2,
      1,
      0,
      2 ** 35,
    ]);
    const moves = [
      FP.moveTowards(1, 5, 1.5),
      FP.moveTowards(1, -5, 1),
      FP.moveTowards(1, 5, 9),
      FP.moveTowards(1, 5, -2),
    ];
    expect(moves).toEqual([2.5, 0, 5, -1]);
  });
});

describe('trigonometry gives the nearest FP', () => {
  const turns = samples(300, 33).map(([n]) => [nearest((raw(n) * model.PI) / 2n)]);
  const angles = [...EDGES.map((edge) => [edge]), ...samples(1500, 31), ...samples(500, 51), ...turns];
  const ratios = [...samples(600, 16), ...[1, -1, 0, 1 - 2 ** -16, 2 ** -16 - 1].map((v) => [v])];
  const other = (v) => model.sqrt(UNIT - model.times(real(v), real(v)));

  test('sin', () => expectSame('sin', angles, (v) => nearest(model.sin(real(v)))));
  test('cos', () => expectSame('cos', angles, (v) => nearest(model.cos(real(v)))));
  test('asin', () => expectSame('asin', ratios, (v) => nearest(model.atan2(real(v), other(v)))));
  test('acos', () => expectSame('acos', ratios, (v) => nearest(model.atan2(other(v), real(v)))));
  test('atan', () => expectSame('atan', angles, (v) => nearest(model.atan2(real(v), UNIT))));
  test('atan2', () => {
    const points = [...samples(2000, 51, 51), ...[-1, 0, 1].flatMap((y) => [-1, 0, 1].map((x) => [y, x]))];
    expectSame('atan2', points, (y, x) => nearest(model.atan2(real(y), real(x))));
  });

  test('sin and cos of every angle in a turn', () => {
    const [stepSin, stepCos] = [model.sin(real(2 ** -16)), model.cos(real(2 ** -16))];
    let [sin, cos, wrong] = [0n, UNIT, 0];
    for (let angle = 0; angle <= FP.PiTimes2; angle += 2 ** -16) {
      if (FP.sin(angle) !== nearest(sin) || FP.cos(angle) !== nearest(cos)) wrong++;
      [sin, cos] = [model.dot([sin, cos], [stepCos, stepSin]), model.dot([cos, -sin], [stepCos, stepSin])];
    }
    expect(wrong).toBe(0);
  });

  test('tan is within a raw unit, even beside a pole', () => {
    const poles = Array.from({ length: 500 }, (_, n) => [nearest((BigInt(40 * n + 1) * model.PI) / 2n)]);
    const errors = [...angles, ...poles].map(([v]) =>
      model.error(FP.tan(v), model.over(model.sin(real(v)), model.cos(real(v)))),
    );
    expect(Math.max(...errors)).toBeLessThan(1);
  });
});

describe('conversion', () => {
  test('from rounds as a t.fixed field does: to the nearest, and a tie to even', () => {
    const { live } = box(t.fixed());
    const quarters = samples(3000, 51).map(([v]) => [v / 4]);
    const expected = (v) => {
      const count = raw(4 * v);
      return fp((count + 1n + ((count >> 2n) & 1n)) >> 2n);
    };
    expectSame('from', quarters, expected);
    expectSame('from', [...quarters, ...samples(3000, 51).map(([v]) => [v / 7]), [-0]], (v) => {
      live.value = v;
      return live.value;
    });
  });

  test('an argument that is no FP is rounded first', () => {
    expect(FP.mul(30_000, 1 / 60)).toBe((30_000 * 1092) / 65_536);
    expect(FP.atan2(-0, -1)).toBe(FP.Pi);
  });

  test('raw values and text come back as they went', () => {
    for (const value of [...EDGES, ...samples(2000, 51).flat()]) {
      expect([FP.toRaw(value), FP.fromRaw(Number(raw(value)))]).toEqual([Number(raw(value)), value]);
      expect(FP.parse(FP.format(value))).toBe(value);
    }
  });

  test('every fraction formats with at most five places, and parses back', () => {
    const fractions = Array.from({ length: 65_536 }, (_, n) => -1 - n / 65_536);
    expect(fractions.filter((v) => FP.format(v).length > 8 || FP.parse(FP.format(v)) !== v)).toEqual([]);
    const values = [0.1, -0.85, 3, -0, FP.SmallestNonZero, FP.Pi, FP.MaxValue];
    expect(values.map(FP.format)).toEqual(['0.1', '-0.85', '3', '0', '0.00002', '3.14159', '34359738368']);
  });

  test.for([
    ['0.85', 55_706],
    [' -.5\r\n', -32_768],
    ['+2.', 131_072],
    ['1E3', 65_536_000],
    ['25e-2', 16_384],
    ['-0', 0],
    ['-1e-999', 0],
    ['0.00000762939453125', 0],
    ['0.00000762939453125000000000000000000001', 1],
    ['0.00002288818359375', 2],
  ])('%j parses to the raw value %d', ([text, count]) => expect(FP.parse(text)).toBe(count / 65_536));

  test.for(['', '.', '-', '1,5', '0x10', '1e', 'e5', '1.2.3', 'NaN', 'Infinity', '1 2', '1'.repeat(1025), 5, null])(
    'parse refuses %#',
    (text) => expectError(() => FP.parse(text), 'BAD_ARGUMENT', 'FP.parse needs the text of a decimal number'),
  );
});

test('the constants are the nearest FP to what they name, and have the raw values of Quantum 3', () => {
  const { PI, E, LOG2E, LN2, LN10 } = Math;
  const named = {
    ...{ Pi: PI, PiInv: 1 / PI, PiTimes2: 2 * PI, PiOver2: PI / 2, PiOver2Inv: 2 / PI, PiOver4: PI / 4 },
    ...{ Pi3Over4: (3 * PI) / 4, Pi4Over3: (4 * PI) / 3, Deg2Rad: PI / 180, Rad2Deg: 180 / PI },
    ...{ Rad_360: 2 * PI, Rad_180: PI, Rad_90: PI / 2, Rad_45: PI / 4, Rad_22_50: PI / 8 },
    ...{ E, Log2_E: LOG2E, Log2_10: LN10 / LN2, _0_33: 1 / 3, _1_33: 4 / 3 },
    ...{ Epsilon: 1e-3, EN1: 1e-1, EN2: 1e-2, EN3: 1e-3, EN4: 1e-4, EN5: 1e-5, SmallestNonZero: 2 ** -16 },
    ...{ UseableMin: -32_768, UseableMax: 32_768 - 2 ** -16, MinValue: -(2 ** 35), MaxValue: 2 ** 35 },
  };
  for (const [name, value] of Object.entries(FP).filter(([, value]) => typeof value === 'number')) {
    expect(value, name).toBe(FP.from(named[name] ?? Number(name.slice(1).replace('_', '.'))));
  }
  const some = [FP._0_02, FP._0_05, FP._0_33, FP._1_10, FP.Pi, FP.PiTimes2, FP.Deg2Rad, FP.Rad2Deg, FP.Epsilon];
  expect(some.map(FP.toRaw)).toEqual([1311, 3277, 21_845, 72_090, 205_887, 411_775, 1144, 3_754_936, 66]);
});

describe('refusals', () => {
  const names = Object.keys(FP).filter((name) => typeof FP[name] === 'function' && name !== 'parse');
  test.for(names)('%s names itself when any argument is bad', (name) => {
    for (let at = 0; at < FP[name].length; at++) {
      const call = (bad) => () => FP[name](...[1, 1, 1].with(at, bad));
      for (const bad of [NaN, '1', undefined, null, 1n]) expectError(call(bad), 'BAD_ARGUMENT', `FP.${name} needs`);
      expectError(call(-1e18), 'OUT_OF_RANGE', `FP.${name} got`);
    }
  });

  test('a call with no answer says why', () => {
    expectError(() => FP.div(1, 1e-6), 'BAD_ARGUMENT', 'FP.div cannot divide by 0.000001, which rounds to 0');
    expectError(() => FP.mul(1e6, 1e6), 'OUT_OF_RANGE', 'FP.mul would reach 1000000000000');
    expectError(() => FP.from(Infinity), 'OUT_OF_RANGE', 'FP.from got Infinity');
    expectError(() => FP.parse('1e999'), 'OUT_OF_RANGE', 'FP.parse got "1e999"');
    expectError(() => FP.fromRaw(0.5), 'BAD_ARGUMENT', 'a whole number');
    expectError(() => FP.acos(FP._1_01), 'BAD_ARGUMENT', 'FP.acos needs a number from -1 to 1');
    expectError(() => FP.asin(-2), 'BAD_ARGUMENT', 'FP.asin needs a number from -1 to 1');
  });
});
