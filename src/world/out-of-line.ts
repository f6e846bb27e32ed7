/**
 * Keeps a slow path out of a hot one. V8 inlines only so much into a game's loop, and would spend it on making an
 * accessor or queueing a row. Every assignment would then be a call, and box its number. It cannot see through this.
 */

const given: unknown[] = [undefined, undefined, undefined];

export function outOfLine<T, A, B, C, R>(method: (this: T, a: A, b: B, c: C) => R, self: T, a: A, b?: B, c?: C): R {
  given[0] = a;
  given[1] = b;
  given[2] = c;
  return method.apply(self, given as [A, B, C]);
}
