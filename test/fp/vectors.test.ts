/** Rule M6: vectors and quaternions against the BigInt model. */
import { component, FP, FPQuaternion, FPVector2, FPVector3, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { expectError, rigOf } from '../fields/rig.js';
import * as model from './model.js';
import { SIGNATURES } from './samples.js';

const { fp, raw, real, mul, times, over, norm, picker, UNIT } = model;
const shape = (parts) => Object.fromEntries(parts.map((part, i) => ['xyzw'[i], part]));
const partsOf = (value) => (typeof value === 'number' ? [value] : Object.values(value));
const sum = (counts) => counts.reduce((a, b) => a + b);
const minus = (a, b) => a.map((part, i) => part - b[i]);
const scaled = (v, by) => v.map((part) => times(part, by));
const unit = (v) => v.map((part) => (part ? over(part, norm(v)) : 0n));
const share = (t, one) => (t < 0 ? 0n : t > one ? one : t);
const dot = (a, b) => sum(a.map((part, i) => mul(part, b[i])));
const length = (v) => model.nearestRoot(sum(v.map((part) => part * part)));
const cross = ([ax, ay, az = 0n], [bx, by, bz = 0n], by_ = times) => [
  by_(ay, bz) - by_(az, by),
  by_(az, bx) - by_(ax, bz),
  by_(ax, by) - by_(ay, bx),
];
const hamilton = (a, b, by = times) => [
  ...cross(a, b, by).map((part, i) => part + by(a[3], b[i]) + by(a[i], b[3])),
  by(a[3], b[3]) - sum([0, 1, 2].map((i) => by(a[i], b[i]))),
];
const conjugate = ([x, y, z, w]) => [-x, -y, -z, w];
const IDENTITY = [0n, 0n, 0n, UNIT];
const rotation = (q) => (q.some(Boolean) ? unit(q) : IDENTITY);
const about = (axis, angle) => [...scaled(axis, model.sin(angle / 2n)), model.cos(angle / 2n)];
const yawPitchRoll = (yaw, pitch, roll) =>
  hamilton(hamilton(about([0n, UNIT, 0n], yaw), about([UNIT, 0n, 0n], pitch)), about([0n, 0n, UNIT], roll));
/** The short turn that takes `a` to `b`. */
function turn(a, b) {
  const [x, y, z, w] = hamilton(conjugate(rotation(a)), rotation(b));
  const axis = scaled([x, y, z], w < 0 ? -UNIT : UNIT);
  return { axis: norm(axis) ? unit(axis) : axis, angle: 2n * model.atan2(norm(axis), model.abs(w)) };
}

// Of raw values.
const EXACT = {
  from: (v) => v,
  add: (a, b) => a.map((part, i) => part + b[i]),
  sub: minus,
  mul: (v, by) => v.map((part) => mul(part, by)),
  div: (v, by) => v.map((part) => model.div(part, by)),
  scale: (a, b) => a.map((part, i) => mul(part, b[i])),
  dot,
  cross: (a, b) => cross(a, b, mul).slice(a.length === 2 ? 2 : 0),
  sqrMagnitude: (v) => dot(v, v),
  magnitude: length,
  distanceSquared: (a, b) => dot(minus(a, b), minus(a, b)),
  distance: (a, b) => length(minus(a, b)),
  lerp: (a, b, t) => a.map((part, i) => part + mul(b[i] - part, share(t, 65_536n))),
  reflect: (v, normal) => v.map((part, i) => part - mul(normal[i], 2n * dot(v, normal))),
};
// Of reals.
const ROUNDED_ONCE = {
  normalize: unit,
  clampMagnitude: (v, max) => (norm(v) > max ? scaled(unit(v), max) : v),
  moveTowards: (v, to, by) => (norm(minus(to, v)) <= by ? to : minus(v, scaled(unit(minus(v, to)), by))),
  radians: (a, b) => model.atan2(norm(cross(a, b)), model.dot(a, b)),
  radiansSigned: (a, b) => model.atan2(cross(a, b)[2], model.dot(a, b)),
  rotate: ([x, y], angle) => {
    const [sin, cos] = [model.sin(angle), model.cos(angle)];
    return [times(x, cos) - times(y, sin), times(x, sin) + times(y, cos)];
  },
};
const QUATERNION_EXACT = { from: (q) => q, mul: (a, b) => hamilton(a, b, mul), dot, conjugate };
const QUATERNION_ROUNDED_ONCE = {
  normalize: rotation,
  rotate: (q, v) => hamilton(hamilton(rotation(q), [...v, 0n]), conjugate(rotation(q))).slice(0, 3),
  radianAxis: (angle, axis) => (axis.some(Boolean) ? about(unit(axis), angle) : IDENTITY),
  fromYawPitchRoll: yawPitchRoll,
  lookRotation: ([x, y, z]) => yawPitchRoll(model.atan2(x, z), model.atan2(-y, norm([x, z])), 0n),
  radians: (a, b) => turn(a, b).angle,
  slerp: (a, b, t) => hamilton(rotation(a), about(turn(a, b).axis, times(turn(a, b).angle, share(t, UNIT)))),
};

describe.for([
  ['FPVector2', FPVector2, EXACT, ROUNDED_ONCE],
  ['FPVector3', FPVector3, EXACT, ROUNDED_ONCE],
  ['FPQuaternion', FPQuaternion, QUATERNION_EXACT, QUATERNION_ROUNDED_ONCE],
])('%s', ([space, functions, exact, roundedOnce]) => {
  describe.for(Object.keys(functions).filter((name) => typeof functions[name] === 'function'))('%s', (name) => {
    const kinds = [...SIGNATURES[space][name]];
    const pick = picker(name.length);
    const draw = (bits, zeroAt = -1) =>
      kinds.map((kind, at) => {
        if (kind === 'n') return pick(bits);
        if (kind === 'p') return Math.abs(pick(bits)) || 1;
        if (kind === 't') return pick(17) + 0.5;
        return Array.from({ length: Number(kind) }, () => (at === zeroAt ? 0 : pick(bits)));
      });
    const shaped = (args) => args.map((arg) => (Array.isArray(arg) ? shape(arg) : arg));
    const each = (args, convert) => args.map((arg) => (Array.isArray(arg) ? arg.map(convert) : convert(arg)));
    const call = functions[name];

    test('agrees with the model', () => {
      const bits = name === 'reflect' ? 26 : 31;
      const cases = Array.from({ length: exact[name] ? 1000 : 250 }, (_, i) => draw(i % 9 ? bits : 3, i));
      // One thing given twice.
      if (kinds[0] === kinds[1]) cases.push(...cases.slice(0, 20).map((args) => args.with(1, args[0])));
      for (const args of cases) {
        // Half a turn is as short either way round.
        if (name === 'slerp' && model.abs(model.dot(...each(args.slice(0, 2), real).map(rotation))) < 1000n) continue;
        const actual = partsOf(call(...shaped(args)));
        if (exact[name]) expect(actual).toEqual([exact[name](...each(args, raw))].flat().map(fp));
        else {
          const errors = [roundedOnce[name](...each(args, real))].flat().map((x, i) => model.error(actual[i], x));
          expect(Math.max(...errors), JSON.stringify(args)).toBeLessThan(0.501);
          expect(actual).toEqual(actual.map(FP.from));
        }
      }
    });

    if (!exact[name]) {
      test('is within a few raw units beyond the usable range', () => {
        const errors = Array.from({ length: 100 }, () => {
          const args = draw(3).map((arg) =>
            Array.isArray(arg) ? arg.map(() => pick(50) / 2 + 2 ** 33).map(FP.from) : arg,
          );
          const actual = partsOf(call(...shaped(args)));
          return [roundedOnce[name](...each(args, real))].flat().map((x, i) => model.error(actual[i], x));
        });
        expect(Math.max(...errors.flat())).toBeLessThan(3);
      });
    }

    test('is not upset by getters and setters that use FP themselves', () => {
      const disturb = () => FPQuaternion.slerp(shape([9, 8, 7, 6]), shape([1, 2, 3, 4]), 0.3);
      const busy = (target) =>
        new Proxy(target, {
          get: (_, key) => disturb() && target[key],
          set: (...to) => disturb() && Reflect.set(...to),
        });
      const args = shaped(draw(20));
      const actual = call(...args.map((arg) => (typeof arg === 'number' ? arg : busy(arg))), busy({}));
      expect(partsOf(actual)).toEqual(partsOf(call(...args)));
    });

    test('names itself when an argument or a part is bad', () => {
      const args = shaped(draw(20));
      args.forEach((arg, at) => {
        const parts = Object.keys(arg).map((axis) => ({ ...arg, [axis]: NaN }));
        for (const bad of [undefined, null, '1', ...parts]) {
          expectError(() => call(...args.with(at, bad)), 'BAD_ARGUMENT', `${space}.${name} needs`);
        }
      });
    });

    const given = shaped(draw(20));
    const expected = call(...given);
    if (typeof expected === 'number') return;

    test('writes to out, which may be an argument or a field', () => {
      const width = partsOf(expected).length;
      const { live } = rigOf(component('Box', { value: [t.vec2, t.vec3, t.quat][width - 2]({ fixed: true }) }));
      expect(call(...given, live.value)).toBe(live.value);
      expect({ ...live.value }).toEqual(expected);
      kinds.forEach((kind, at) => {
        if (Number(kind) !== width) return;
        live.value = given[at];
        call(...given.with(at, live.value), live.value);
        expect({ ...live.value }).toEqual(expected);
      });
      expectError(() => call(...given, 0), 'BAD_ARGUMENT', 'needs an object for out');
      expectError(() => call(...given, Object.freeze({ ...expected })), 'BAD_ARGUMENT', 'a frozen object for out');
    });
  });
});

test('a length is exact from the shortest vector to the longest, and beside a halfway point', () => {
  const pick = picker(5);
  const vectors = Array.from({ length: 5000 }, () => [pick(50), pick(50), pick(50)]);
  for (let i = 0; i < 500; i++) {
    // The length of (n², n) is a hair below n² + 1/2, and one more raw unit along z takes it past.
    const n = raw(pick(25));
    vectors.push([n * n, n, 0n].map(fp), [n * n, n, 1n].map(fp));
  }
  vectors.push([FP.MaxValue, 0, 0], [0, 0, FP.SmallestNonZero]);
  expect(vectors.filter((v) => FPVector3.magnitude(shape(v)) !== fp(length(v.map(raw))))).toEqual([]);
});

test('a result out of range throws and leaves out as it was', () => {
  const out = { x: 1, y: 2 };
  const far = { x: 5, y: FP.MaxValue };
  expectError(() => FPVector2.add(far, far, out), 'OUT_OF_RANGE', 'FPVector2.add would reach');
  expectError(() => FPVector2.distance(far, FPVector2.mul(far, -1)), 'OUT_OF_RANGE', 'FPVector2.distance');
  expectError(() => FPVector2.cross({ x: 1e9, y: 1e9 }, { x: 1e9, y: 1e9 }), 'OUT_OF_RANGE', 'FPVector2.cross');
  expectError(() => FPVector2.div(far, 0, out), 'BAD_ARGUMENT', 'FPVector2.div cannot divide by 0');
  expectError(() => FPVector2.clampMagnitude(far, -1, out), 'BAD_ARGUMENT', 'needs 0 or more');
  expect(out).toEqual({ x: 1, y: 2 });
});

test('rotations turn the way that they do in Quantum', () => {
  const { Up, Down, Left, Right, Forward, Back } = FPVector3;
  const turned = (q, v) => shape(partsOf(FPQuaternion.rotate(q, v)).map(FP.round));
  expect(FPVector2.rotate(FPVector2.Right, FP.PiOver2)).toEqual(FPVector2.Up);
  expect(FPVector2.radiansSigned(FPVector2.Down, FPVector2.Left)).toBe(-FP.PiOver2);
  expect(FPVector3.cross(Right, Up)).toEqual(Forward);
  expect(turned(FPQuaternion.fromYawPitchRoll(FP.PiOver2, 0, 0), Forward)).toEqual(Right);
  expect(turned(FPQuaternion.fromYawPitchRoll(0, FP.PiOver2, 0), Forward)).toEqual(Down);
  for (const way of [Up, Down, Left, Right, Forward, Back]) {
    expect(turned(FPQuaternion.lookRotation(way), Forward)).toEqual(way);
  }
});
