/** What goes into and comes out of an FP function: each number is rounded, or refused if no FP is near it. */
import { badArgument, ReplicationError, show } from '../errors.js';
import { LARGEST_FP, nearestFP } from './fp-round.js';

export function outOfRange(cause: string): ReplicationError {
  return new ReplicationError('OUT_OF_RANGE', `${cause}, but an FP lies within ±34,359,738,368. Use a larger unit.`);
}

export function refusal(value: unknown, place: string, what = 'a number'): ReplicationError {
  if (typeof value === 'number' && !Number.isNaN(value)) return outOfRange(`${place} got ${value}`);
  return badArgument(`${place} needs ${what}, but got ${show(value)}.`);
}

/** @param place The public function, for errors. */
export function operand(value: unknown, place: string): number {
  if (typeof value === 'number' && Math.abs(value) <= LARGEST_FP) return nearestFP(value);
  throw refusal(value, place);
}

export function overflow(value: number, place: string): ReplicationError {
  return outOfRange(`${place} would reach ${value}`);
}

export function result(value: number, place: string): number {
  if (Math.abs(value) <= LARGEST_FP) return nearestFP(value);
  throw overflow(value, place);
}

export function divisor(value: unknown, place: string): number {
  const rounded = operand(value, place);
  if (rounded !== 0) return rounded;
  const zero = value === 0 ? '0' : `${show(value)}, which rounds to 0`;
  throw badArgument(`${place} cannot divide by ${zero}. Check the divisor first.`);
}

export function notNegative(value: unknown, place: string): number {
  const rounded = operand(value, place);
  if (rounded >= 0) return rounded;
  throw badArgument(`${place} needs 0 or more, but got ${show(value)}.`);
}

/** How far along an interpolation is, held between 0 and 1. */
export function progress(t: unknown, place: string): number {
  return Math.min(Math.max(operand(t, place), 0), 1);
}
