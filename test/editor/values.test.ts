import { component, t } from 'replicore';
import { expect, test } from 'vitest';
import { contract, expand } from '../../inspector/editor/values.js';
import { shapeOf } from '../../src/inspector/shapes.js';

const shapeFor = (field) => shapeOf(component('C', { field }).fields[0].type);
const pair = t.struct({ a: t.int(), b: t.vec2() });
const origin = { x: 0, y: 0 };

test.each([
  ['a vector that is not written', t.vec2(), undefined, { x: 0, y: 2 }, { y: 2 }],
  ['a vector as a list', t.vec2(), [1, 2], { x: 1, y: 3 }, [1, 3]],
  ['a colour in hex', t.color(), '#ff0033', { r: 0, g: 0.502, b: 0.2, a: 1 }, '#008033'],
  ['a colour that hex cannot hold', t.color(), '#ff0033', { r: 1, g: 0, b: 0.2, a: 0.5 }, [1, 0, 0.2, 0.5]],
  ['flags as names', t.flags(['wet', 'hot']), ['hot'], { wet: true, hot: true }, ['wet', 'hot']],
  ['a struct', pair, { a: 0 }, { a: 0, b: { x: 5, y: 0 } }, { a: 0, b: { x: 5 } }],
  ['a list that grows', t.list(t.vec2()), [[1, 2]], [{ x: 1, y: 2 }, origin], [[1, 2], origin]],
  ['a list that shrinks', t.list(t.vec2()), [origin, [1, 2]], [{ x: 1, y: 2 }], [[1, 2]]],
  ['a map as an object', t.map(t.int(), t.vec2()), { 2: [1, 1] }, [[3, { x: 1, y: 1 }]], { 3: [1, 1] }],
  ['a map with no key yet', t.map(t.prefabRef(), t.int()), {}, [[null, 0]], [[null, 0]]],
  [
    'another variant',
    t.union({ go: t.vec2(), wait: t.int() }),
    { type: 'go', value: [1, 1] },
    { type: 'wait', value: 0 },
    { type: 'wait', value: 0 },
  ],
  ['an optional value', t.optional(t.vec2()), null, origin, origin],
])('an edit of %s keeps the form that the file has', (_name, field, written, next, expected) => {
  const shape = shapeFor(field);
  expect(contract(shape, next, written, shape.initial)).toEqual(expected);
});

test('what a file leaves out is inherited', () => {
  expect(expand(shapeFor(pair), { b: { y: 9 } }, { a: 4, b: { x: 1, y: 2 } })).toEqual({ a: 4, b: { x: 1, y: 9 } });
});

test.each([
  [t.int(), '4'],
  [t.vec2(), [1]],
  [t.vec2(), { z: 1 }],
  [t.color(), 'red'],
  [t.list(t.int()), {}],
  [t.map(t.int(), t.int()), [1]],
  [t.union({ a: t.int() }), { type: 'b' }],
  [pair, null],
])('a value of the wrong form is left to be shown as JSON (%#)', (field, written) => {
  expect(expand(shapeFor(field), written)).toBeUndefined();
});
