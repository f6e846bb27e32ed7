import { component, type ErrorCode, type Field, prefab, Replicated, t } from 'replicore';
import { expect, test } from 'vitest';
import { box, expectError, Marker, rigOf } from './rig.js';

const circular: Record<string, unknown> = {};
circular.self = circular;
const slot = t.struct({ item: t.string(), count: t.int({ min: 0 }) });

test.each<[string, Field, unknown, ErrorCode, string]>([
  ['a number for a bool', t.bool(), 1, 'BAD_VALUE', ' must be true or false, but got 1'],
  ['a fraction', t.int(), 0.5, 'BAD_VALUE', ' must be a whole number'],
  ['a fraction, clamped', t.int({ max: 1, clamp: true }), 7.5, 'BAD_VALUE', ' must be a whole number'],
  ['an unsafe integer', t.int(), 2 ** 53, 'OUT_OF_RANGE', ' must be from'],
  ['a bigint', t.int(), 1n, 'BAD_VALUE', ' must be a number, but got 1n'],
  ['a number out of range', t.int({ min: 0, max: 9 }), 10, 'OUT_OF_RANGE', ' must be from 0 to 9, but got 10'],
  ['NaN', t.float({ clamp: true }), NaN, 'BAD_VALUE', ' must be a number, but got NaN'],
  ['infinity', t.float(), Infinity, 'OUT_OF_RANGE', ' must be finite'],
  ['too many steps', t.float({ step: 0.01 }), 1e15, 'OUT_OF_RANGE', ' must be from'],
  ['text for a number', t.float(), '1', 'BAD_VALUE', ' must be a number'],
  ['undefined', t.string(), undefined, 'BAD_VALUE', ' must be a string'],
  ['long text', t.string({ max: 5 }), '世界', 'LIMIT_EXCEEDED', ' holds at most 5 bytes, but got 6'],
  ['text past the default limit', t.string(), 'x'.repeat(65_537), 'LIMIT_EXCEEDED', ' holds at most 65536'],
  ['an array for bytes', t.bytes(), [1], 'BAD_VALUE', ' must be a Uint8Array'],
  ['too many bytes', t.bytes({ max: 1 }), new Uint8Array(2), 'LIMIT_EXCEEDED', ' holds at most 1'],
  ['an unknown member', t.enum(['a', 'b']), 'c', 'BAD_VALUE', ' must be one of "a", "b"'],
  ['an unknown flag', t.flags(['a']), { b: true }, 'BAD_VALUE', ' has no "b"'],
  ['a Set for flags', t.flags(['a']), new Set(['a']), 'BAD_VALUE', ' must be an object with a, but got a Set'],
  ['half a vector', t.vec2(), { x: 1 }, 'BAD_VALUE', ' lacks "y"'],
  ['a vector with NaN', t.vec3(), { x: 1, y: 2, z: NaN }, 'BAD_VALUE', '.z must be a number'],
  ['null for a vector', t.vec2(), null, 'BAD_VALUE', ' must be an object'],
  ['a colour in bytes', t.color(), { r: 0, g: 255, b: 0 }, 'OUT_OF_RANGE', '.g must be from 0 to 1'],
  ['an id for a reference', t.ref(), 1, 'BAD_VALUE', ' must be an entity'],
  ['an unlisted prefab', t.prefabRef(), prefab('Stray', {}), 'BAD_REFERENCE', ' names a prefab, Stray,'],
  ['a prefab for a prototype', t.prototypeRef(), Marker, 'BAD_VALUE', ' must be a prototype'],
  [
    'a bad element',
    t.list(slot),
    [
      { item: '', count: 1 },
      { item: '', count: -1 },
    ],
    'OUT_OF_RANGE',
    '[1].count must',
  ],
  ['a hole', t.list(t.int()), new Array(1), 'BAD_VALUE', '[0] must be a number'],
  ['a long list', t.list(t.int(), { max: 1 }), [1, 2], 'LIMIT_EXCEEDED', ' holds at most 1 elements'],
  ['a short array', t.array(t.int(), 2), [1], 'BAD_VALUE', ' always has 2 elements'],
  ['a bad map value', t.map(t.string(), t.int()), { a: 1, b: '' }, 'BAD_VALUE', '["b"] must be a number'],
  ['a large set', t.set(t.int(), { max: 1 }), [1, 2], 'LIMIT_EXCEEDED', ' holds at most 1'],
  ['text for a set', t.set(t.string()), 'abc', 'BAD_VALUE', ' must be a Set or an array'],
  ['a missing member', slot, { item: 'axe' }, 'BAD_VALUE', ' lacks "count"'],
  ['an unknown variant', t.union({ a: t.int() }), { type: 'b', value: 1 }, 'BAD_VALUE', ' must be { type, value }'],
  ['a bad optional', t.optional(t.int()), '', 'BAD_VALUE', ' must be a number'],
  ['a Date in JSON', t.json(), { at: new Date(0) }, 'BAD_VALUE', '.at must be JSON data'],
  ['NaN in JSON', t.json(), [NaN], 'BAD_VALUE', '.0 must be JSON data'],
  ['circular JSON', t.json(), circular, 'LIMIT_EXCEEDED', '.self.self.self.self nests deeper'],
  ['large JSON', t.json({ max: 8 }), 'x'.repeat(7), 'LIMIT_EXCEEDED', ' holds at most 8 bytes'],
])('%s is refused, and the old value stays', (_, field, value, code, message) => {
  const { live, entity, Box, received } = box(field);
  const before = entity.read(Box);
  expectError(() => (live.value = value as never), code, `Box.value${message}`);
  expect(entity.read(Box)).toBe(before);
  expect(received()).toEqual([before.value, before.value]);
});

const Bag = component('Bag', {
  list: t.list(t.int(), { max: 3, default: [1, 2] }),
  pair: t.array(t.int(), 2),
  map: t.map(t.string(), slot, { max: 1, default: { a: { item: 'axe' } } }),
  set: t.set(t.int(), { max: 1, default: [1] }),
  order: t.union({ wait: t.int(), say: t.string() }),
  spot: t.vec2({ min: 0, max: 1 }),
});
type Edit = (bag: ReturnType<typeof rigOf<typeof Bag>>['live']) => unknown;

test.each<[string, Edit, ErrorCode, string]>([
  ['a push past the limit', ({ list }) => list.push(3, 4), 'LIMIT_EXCEEDED', 'Bag.list holds at most 3'],
  ['a splice with a bad element', ({ list }) => list.splice(0, 2, 5, 0.5), 'BAD_VALUE', 'Bag.list[1]'],
  ['a write past the end', ({ list }) => (list[3] = 1), 'BAD_VALUE', 'Use push()'],
  ['a longer length', ({ list }) => (list.length = 3), 'BAD_VALUE', 'cannot have holes'],
  ['a negative index', ({ list }) => (list[-1] = 1), 'BAD_VALUE', 'Bag.list is a list'],
  ['delete', ({ list }) => delete list[0], 'BAD_VALUE', 'Use splice()'],
  ['freezing', ({ list }) => Object.freeze(list), 'BAD_VALUE', 'Use entity.read()'],
  ['a pop from an array', ({ pair }) => pair.pop(), 'BAD_VALUE', 'Bag.pair always has 2'],
  ['a key past the limit', ({ map }) => map.set('b', { item: '', count: 0 }), 'LIMIT_EXCEEDED', 'Bag.map'],
  ['a bad nested member', ({ map }) => (map.get('a')!.count = -1), 'OUT_OF_RANGE', 'Bag.map.count'],
  ['an element past the limit', ({ set }) => set.add(2), 'LIMIT_EXCEEDED', 'Bag.set'],
  [
    'a variant without its value',
    ({ order }) => Object.assign(order, { type: 'say' }),
    'BAD_VALUE',
    'Bag.order changes',
  ],
  ['an axis out of range', ({ spot }) => (spot.y = 2), 'OUT_OF_RANGE', 'Bag.spot.y'],
])('%s is refused, and nothing changes', (_, edit, code, message) => {
  const { live, entity, proxy, sync } = rigOf(Bag);
  const before = entity.read(Bag);
  expectError(() => edit(live), code, message);
  sync();
  expect(entity.read(Bag)).toBe(before);
  expect(proxy.read(Bag)).toEqual(before);
});

const EDITS: [string, Edit][] = [
  ['a list', ({ list }) => list.pop()],
  ['its order', ({ list }) => list.reverse()],
  ['a map', ({ map }) => map.clear()],
  ['a struct in it', ({ map }) => map.forEach((value) => value.count++)],
  ['a set', ({ set }) => set.delete(1)],
  ['a union', ({ order }) => (order.value = 1)],
];

test.each(EDITS)('N10: a client cannot edit %s', (_, edit) => {
  const { proxy } = rigOf(Bag);
  const before = proxy.read(Bag);
  expectError(() => edit(proxy.get(Bag)), 'NOT_AUTHORITY', 'Bag.');
  expect(proxy.read(Bag)).toBe(before);
});

test.each(EDITS)('a handle to %s ends with its entity, and never reaches the next', (_, edit) => {
  const { live, entity, world, Thing } = rigOf(Bag);
  const handles = { ...live };
  const before = entity.read(Bag);
  entity.despawn();
  const next = world.spawn(Thing);
  expectError(() => edit(handles), 'DEAD_HANDLE', 'gone');
  expect(next.read(Bag)).toEqual(before);
});

test.each(EDITS)('a handle to %s ends with its optional component', (_, edit) => {
  const Porter = prefab('Porter', { components: [Replicated, Bag.optional()] });
  const { world, early, sync } = rigOf(Bag, [Porter]);
  const porter = world.spawn(Porter);
  const handles = { ...porter.add(Bag) };
  sync();
  handles.list.unshift(0);
  porter.remove(Bag);
  expectError(() => edit(handles), 'DEAD_HANDLE', 'removed');
  porter.add(Bag, { list: [0, 1, 2] });
  expectError(() => edit(handles), 'DEAD_HANDLE', 'removed');
  sync();
  expect(early.world.byId(porter.id)!.read(Bag)).toEqual(porter.read(Bag));
});

test('a misspelt field or member is not quietly added', () => {
  const { live } = rigOf(Bag);
  for (const target of [live, live.spot, live.map.get('a')!])
    expect(() => Object.assign(target, { cuont: 1 })).toThrow('cuont');
});
