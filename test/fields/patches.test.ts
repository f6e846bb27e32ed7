/** What an edit costs must not depend on the size of its collection. */
import { component, t } from 'replicore';
import { expect, test } from 'vitest';
import { rigOf } from './rig.js';

const Store = component('Store', {
  list: t.list(t.int()),
  tiles: t.list(t.bool()),
  array: t.array(t.struct({ n: t.int(), name: t.string() }), 1000),
  rows: t.list(t.struct({ n: t.int(), name: t.string(), tags: t.list(t.int()) })),
  map: t.map(t.int(), t.struct({ n: t.int(), name: t.string() })),
  set: t.set(t.int()),
});
type Live = ReturnType<typeof rigOf<typeof Store>>['live'];

const ids = Array.from({ length: 1000 }, (_, i) => i);
const name = 'a name that is far too long to be sent again for nothing'.repeat(2);

function costOf(edit: (store: Live) => unknown): number {
  const { live, entity, proxy, sync } = rigOf(Store);
  entity.restore(Store, {
    list: ids,
    tiles: ids.map((n) => n % 3 === 0),
    array: ids.map((n) => ({ n, name })),
    rows: ids.map((n) => ({ n, name, tags: [n] })),
    map: new Map(ids.map((n) => [n, { n, name }])),
    set: new Set(ids),
  });
  expect(sync()).toBeGreaterThan(100_000);
  edit(live);
  const bytes = sync();
  expect(Store.equals(proxy.read(Store), entity.read(Store))).toBe(true);
  return bytes;
}

test.each<[string, (store: Live) => unknown]>([
  ['push', ({ list }) => list.push(1)],
  ['shift', ({ list }) => list.shift()],
  ['splice', ({ list }) => list.splice(500, 300, 1)],
  ['writes at both ends', ({ list }) => (list[0] = list[999] = 7)],
  ['many writes to one element', ({ list }) => ids.forEach((n) => (list[5] = n))],
  ['many shifts', ({ list }) => ids.slice(500).forEach(() => list.shift())],
  ['many pops', ({ list }) => ids.slice(500).forEach(() => list.pop())],
  ['sorting what is sorted', ({ list }) => list.sort((a, b) => a - b)],
  ['sorting after a push', ({ list }) => list.push(3) && list.sort((a, b) => a - b)],
  ['emptying', ({ list }) => (list.length = 0)],
  ['filter', (store) => (store.list = store.list.filter((n) => n !== 3 && (n < 400 || n > 900)))],
  ['map', (store) => (store.list = store.list.map((n) => (n % 400 === 1 ? 0 : n)))],
  ['a sliding window', (store) => (store.list = [...store.list.slice(50), 1])],
  ['a new head and a cut tail', (store) => (store.list = [1, ...store.list].slice(0, 1000))],
  ['map over repeating values', (store) => (store.tiles = store.tiles.map((on, i) => on !== (i % 400 === 1)))],
  ['filter over structs', (store) => (store.rows = store.rows.filter(({ n }) => n % 400 !== 1))],
  ['a member of an element', ({ rows }) => rows[700].n++],
  ['a list in an element', ({ rows }) => rows[700].tags.push(1)],
  ['an edit to an element that then moves', ({ rows }) => rows[700].n++ && rows.shift()],
  ['an array that is assigned', (store) => (store.array = store.array.map((row) => ({ ...row, n: row.n || 5 })))],
  ['a member of a value', ({ map }) => map.get(5)!.n++],
  ['a new key', ({ map }) => map.set(-1, { n: 0, name: '' })],
  ['a key that comes and goes', ({ map }) => map.set(-1, { n: 0, name }).delete(-1)],
  ['clear', ({ map }) => map.clear()],
  ['a map that is assigned', (store) => (store.map = new Map([...store.map].filter(([key]) => key !== 5)))],
  ['add and delete', ({ set }) => set.add(-1).delete(5)],
  ['a set that is assigned', (store) => (store.set = new Set([...store.set, -1]))],
  ['assigning every field its own content', (store) => Object.assign(store, { ...store })],
])('%s takes a few bytes', (_, edit) => {
  expect(costOf(edit)).toBeLessThan(32);
});

test('any number of edits costs no more than the list', () => {
  const whole = costOf((store) => store.list.reverse());
  expect(costOf(({ list }) => [...ids, ...ids, ...ids].forEach(() => list.push(list.shift()!)))).toBeLessThan(
    whole + 8,
  );
});
