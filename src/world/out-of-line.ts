/**
 * Keeps a slow path out of a hot one. V8 inlines only so much into a game's loop, and would spend it on making an
 * accessor, which it sees a lot of in the first tick. Every assignment would then be a call, and box its number.
 */

const given: unknown[] = [undefined];

export function outOfLine<T, A, R>(method: (this: T, argument: A) => R, self: T, argument: A): R {
  given[0] = argument;
  return method.apply(self, given as [A]);
}
