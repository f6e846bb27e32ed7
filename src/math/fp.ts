/** The `FP` namespace. An FP is a number that is a multiple of 1/65,536, and any other argument is first rounded. */
import { badArgument, show } from '../errors.js';
import { angleOf, sinCos } from './fp-angles.js';
import { divisor, notNegative, operand, outOfRange, progress, result } from './fp-checks.js';
import { divide, interpolate, multiply, squareRoot } from './fp-exact.js';
import { A, B, R, S } from './fp-registers.js';
import { LARGEST_FP, nearestFP, ONE } from './fp-round.js';

export * from './fp-constants.js';
export { format, parse } from './fp-text.js';

/** The nearest FP, as a `t.fixed` field would keep it. A tie goes to the even raw value. */
export function from(value: number): number {
  return operand(value, 'FP.from');
}

/** The FP of this many 65,536ths. */
export function fromRaw(raw: number): number {
  if (!Number.isInteger(raw)) throw badArgument(`FP.fromRaw needs a whole number, but got ${show(raw)}.`);
  if (Math.abs(raw) > LARGEST_FP * ONE) throw outOfRange(`FP.fromRaw got ${raw}, which stands for ${raw / ONE}`);
  return nearestFP(raw / ONE);
}

/** The count of 65,536ths: Quantum's `RawValue`. */
export function toRaw(value: number): number {
  return operand(value, 'FP.toRaw') * ONE;
}

export function add(a: number, b: number): number {
  return result(operand(a, 'FP.add') + operand(b, 'FP.add'), 'FP.add');
}

export function sub(a: number, b: number): number {
  return result(operand(a, 'FP.sub') - operand(b, 'FP.sub'), 'FP.sub');
}

/** Rounds to the nearest FP, and a tie upward. */
export function mul(a: number, b: number): number {
  R[A] = operand(a, 'FP.mul');
  R[B] = operand(b, 'FP.mul');
  multiply(A, A, B, 'FP.mul');
  return R[A];
}

/** Cuts toward zero. */
export function div(a: number, b: number): number {
  R[A] = operand(a, 'FP.div');
  R[B] = divisor(b, 'FP.div');
  divide(A, B);
  return result(R[A], 'FP.div');
}

/** The remainder, with the sign of `a`. */
export function mod(a: number, b: number): number {
  return nearestFP(operand(a, 'FP.mod') % divisor(b, 'FP.mod'));
}

/** The remainder with the sign of `length`, so that `repeat(-1, 10)` is 9. */
export function repeat(value: number, length: number): number {
  const period = divisor(length, 'FP.repeat');
  const rest = operand(value, 'FP.repeat') % period;
  return nearestFP(rest * period < 0 ? rest + period : rest);
}

/** The nearest whole number. A tie goes to the even one. */
export function round(value: number): number {
  return nearestFP(operand(value, 'FP.round') / ONE) * ONE;
}

export function clamp(value: number, min: number, max: number): number {
  const low = operand(min, 'FP.clamp');
  const high = operand(max, 'FP.clamp');
  if (low > high) throw badArgument(`FP.clamp got a min of ${min} above its max of ${max}. Swap them.`);
  return Math.min(Math.max(operand(value, 'FP.clamp'), low), high);
}

/** `a + (b - a) * t`, with `t` held between 0 and 1. */
export function lerp(a: number, b: number, t: number): number {
  R[A] = operand(a, 'FP.lerp');
  R[B] = operand(b, 'FP.lerp');
  R[S] = progress(t, 'FP.lerp');
  interpolate(A, B, S);
  return R[A];
}

/** Moves by at most `maxDelta`, and stops at `target`. A negative `maxDelta` moves away. */
export function moveTowards(value: number, target: number, maxDelta: number): number {
  const at = 'FP.moveTowards';
  const start = operand(value, at);
  const gap = operand(target, at) - start;
  return result(start + Math.sign(gap) * Math.min(Math.abs(gap), operand(maxDelta, at)), at);
}

export function sqrt(value: number): number {
  R[S] = notNegative(value, 'FP.sqrt');
  squareRoot();
  return R[S];
}

export function sin(radians: number): number {
  R[S] = operand(radians, 'FP.sin');
  sinCos(S);
  return nearestFP(R[S]);
}

export function cos(radians: number): number {
  R[S] = operand(radians, 'FP.cos');
  sinCos(S);
  return nearestFP(R[S + 1]);
}

export function tan(radians: number): number {
  R[S] = operand(radians, 'FP.tan');
  sinCos(S);
  return result(R[S] / R[S + 1], 'FP.tan');
}

function ratio(value: number, place: string): number {
  const rounded = operand(value, place);
  if (Math.abs(rounded) <= 1) return rounded;
  throw badArgument(`${place} needs a number from -1 to 1, but got ${value}. Use FP.clamp(value, -1, 1).`);
}

function angle(): number {
  angleOf(S);
  return nearestFP(R[S]);
}

export function asin(value: number): number {
  R[S] = ratio(value, 'FP.asin');
  R[S + 1] = Math.sqrt(1 - R[S] * R[S]);
  return angle();
}

export function acos(value: number): number {
  R[S + 1] = ratio(value, 'FP.acos');
  R[S] = Math.sqrt(1 - R[S + 1] * R[S + 1]);
  return angle();
}

export function atan(value: number): number {
  R[S] = operand(value, 'FP.atan');
  R[S + 1] = 1;
  return angle();
}

/** The angle of the point (x, y), from `-Pi` to `Pi`; 0 for the origin. */
export function atan2(y: number, x: number): number {
  R[S] = operand(y, 'FP.atan2');
  R[S + 1] = operand(x, 'FP.atan2');
  return angle();
}
