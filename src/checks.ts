/** Checks of options and arguments, for programs that the compiler has not seen. */
import { type ErrorCode, ReplicationError, show } from './errors.js';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return isRecord(value) && typeof value.then === 'function';
}

/** Throws unless `options` is an object with known keys only: a misspelt option must not pass as a default. */
export function checkKeys(options: unknown, known: readonly string[], place: string, code: ErrorCode): void {
  if (!isRecord(options)) throw new ReplicationError(code, `${place} needs an object, but got ${show(options)}.`);
  for (const key in options) {
    if (known.includes(key)) continue;
    throw new ReplicationError(code, `${place} has no option ${show(key)}. Use one of: ${known.join(', ')}.`);
  }
}

export function checkFunction(value: unknown, place: string, code: ErrorCode = 'BAD_ARGUMENT'): void {
  if (typeof value === 'function') return;
  throw new ReplicationError(code, `${place} needs a function, but got ${show(value)}.`);
}

export function checkNumber(
  value: unknown,
  min: number,
  max: number,
  place: string,
  code: ErrorCode = 'BAD_ARGUMENT',
): number {
  if (typeof value === 'number' && value >= min && value <= max) return value;
  const range = max >= Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  throw new ReplicationError(code, `${place} must be a number ${range}, but is ${show(value)}.`);
}

export function checkInteger(value: unknown, min: number, max: number, place: string): void {
  if (Number.isInteger(checkNumber(value, min, max, place))) return;
  throw new ReplicationError('BAD_ARGUMENT', `${place} ${show(value)} is not a whole number.`);
}

export function checkName(value: unknown, place: string, code: ErrorCode = 'BAD_DEFINITION'): string {
  if (typeof value === 'string' && value.length > 0 && value.length <= 200) return value;
  throw new ReplicationError(code, `${place} needs a name of 1 to 200 characters, but got ${show(value)}.`);
}

export function checkChoice<T>(value: unknown, choices: readonly T[], place: string): T {
  if (choices.includes(value as T)) return value as T;
  const list = choices.map(show).join(', ');
  throw new ReplicationError('BAD_DEFINITION', `${place} is ${show(value)}. Use one of: ${list}.`);
}
