/**
 * Slow paths that must stay out of a game's loop. V8 inlines only so much there, and would spend it on these, of which
 * it sees a lot in the first ticks. It cannot tell what `call` on an import will reach, so they are called that way.
 */
import type { Column } from './column.js';
import type { NumberColumn } from './number-column.js';

export function assign(this: Column, row: number, value: unknown): void {
  this.set(row, value);
}

export function put(this: NumberColumn, row: number, axis: number, value: unknown): void {
  this.put(row, axis, value as number);
}

const given: unknown[] = [undefined];

export function outOfLine<T, A, R>(method: (this: T, argument: A) => R, self: T, argument: A): R {
  given[0] = argument;
  return method.apply(self, given as [A]);
}
