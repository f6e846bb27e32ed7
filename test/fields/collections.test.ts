/** Each random edit is made to a field and to the real thing, and both must answer alike. */
import { type Field, t } from 'replicore';
import { expect, test } from 'vitest';
import { box, dice, expectError, Marker } from './rig.js';

type Roll = (sides: number) => number;
type Edit<T> = (holder: { value: T }, roll: Roll, make: () => unknown) => unknown;

const text = (value: unknown): string => JSON.stringify(value);
const index = (roll: Roll): number => roll(16) - 6;

/** Changes a collection or struct in place, at any depth. */
function poke(value: unknown, roll: Roll): void {
  if (Array.isArray(value)) void (roll(3) ? value.push(roll(4)) : value.shift());
  else if (typeof value === 'object' && value !== null) {
    const struct = value as { n: number; tags: number[] };
    if (roll(2)) struct.n = roll(4);
    else poke(struct.tags, roll);
  }
}

const LIST_EDITS: Edit<unknown[]>[] = [
  ({ value }, _, make) => value.push(make(), make()),
  ({ value }, _, make) => value.push(make()),
  ({ value }, _, make) => value.unshift(make(), make()),
  ({ value }) => value.pop(),
  ({ value }) => value.shift(),
  ({ value }, roll, make) => value.splice(index(roll), roll(4) - 1, ...Array.from({ length: roll(4) }, make)),
  ({ value }, roll) => value.splice(4 + roll(20)),
  ({ value }, roll, make) => (value[roll(value.length + 1)] = make()),
  ({ value }, roll) => (value.length = Math.max(0, value.length - roll(3))),
  ({ value }) => value.reverse(),
  ({ value }) => value.sort((a, b) => text(a).localeCompare(text(b))),
  ({ value }) => value.sort(),
  ({ value }, roll, make) => value.fill(make(), index(roll), index(roll)),
  ({ value }, roll) => value.copyWithin(index(roll), index(roll), index(roll)),
  ({ value }, roll) => value.length > 1 && ([value[0], value[roll(2)]] = [value[roll(2)], value[0]]),
  ({ value }, roll) => poke(value[roll(value.length)], roll),
  ({ value }, roll) => value.forEach((item) => poke(item, roll)),
  ({ value }, roll) => [
    value.at(index(roll)),
    value.indexOf(roll(4)),
    value.slice(index(roll)),
    value.concat(value),
    Object.keys(value),
  ],
  (holder, roll) => (holder.value = holder.value.filter(() => roll(4))),
  (holder, roll, make) => (holder.value = holder.value.map((item) => (roll(4) ? item : make()))),
  (holder, roll, make) =>
    (holder.value = holder.value.flatMap((item) => [[item], [item, make()], [item, item], []][roll(4)])),
  (holder, _, make) => (holder.value = [...holder.value.slice(1), make()]),
  (holder, _, make) => (holder.value = [make(), ...holder.value]),
  (holder) => (holder.value = [...holder.value].reverse()),
  (holder, roll, make) => (holder.value = Array.from({ length: roll(12) }, make)),
];

const MAP_EDITS: Edit<Map<number, unknown>>[] = [
  ({ value }, roll, make) => value.set(roll(12), make()).size,
  ({ value }, roll, make) => value.set(roll(12), make()).set(-0, make()).size,
  ({ value }, roll) => value.delete(roll(12)),
  ({ value }, roll) => roll(5) === 0 && value.clear(),
  ({ value }, roll) => poke(value.get(roll(12)), roll),
  ({ value }, roll) => value.forEach((item, key) => (roll(4) ? poke(item, roll) : value.delete(key))),
  ({ value }, roll) => [value.has(roll(12)), value.get(roll(12)), [...value.keys()], [...value.values()]],
  (holder, roll) => (holder.value = new Map([...holder.value].filter(() => roll(4)))).size,
  (holder, roll, make) => (holder.value = new Map([[roll(12), make()], ...holder.value])).size,
  (holder, roll, make) => (holder.value = new Map([...holder.value, [roll(12), make()]])).size,
];

const SET_EDITS: Edit<Set<number>>[] = [
  ({ value }, roll) => value.add(roll(12)).add(roll(12)).size,
  ({ value }, roll) => value.delete(roll(12)),
  ({ value }, roll) => roll(5) === 0 && value.clear(),
  ({ value }, roll) => [value.has(roll(12)), [...value.entries()]],
  (holder, roll) => (holder.value = new Set([...holder.value].filter(() => roll(4)))).size,
  (holder) => (holder.value = new Set([...holder.value].reverse())).size,
];

/** Fields hold copies, so no two elements of the model may be one object either. */
function unshared<T>(value: T): T {
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, unshared(item)])) as T;
  return value instanceof Set ? (new Set(value) as T) : JSON.parse(text(value));
}

const struct = t.struct({ n: t.int(), tags: t.list(t.int()) });
const ELEMENTS: [string, Field, (roll: Roll) => unknown][] = [
  ['numbers', t.int(), (roll) => roll(12)],
  ['lists', t.list(t.int()), (roll) => [roll(3)]],
  ['structs', struct, (roll) => ({ n: roll(3), tags: [] })],
  ['optional structs', t.optional(struct), (roll) => (roll(3) ? { n: roll(3), tags: [1] } : null)],
];

function compare<T extends Iterable<unknown>>(
  field: Field,
  empty: T,
  edits: Edit<T>[],
  element: (roll: Roll) => unknown,
): void {
  const { live, entity, Box, early, on, join, sync } = box(field);
  const [subject, model, clients, roll] = [live as unknown as { value: T }, { value: empty }, [early], dice(7)];
  for (let tick = 1; tick <= 400; tick++) {
    for (let left = roll(5); left > 0; left--) {
      const [edit, seed] = [edits[roll(edits.length)], roll(2 ** 32)];
      const [got, wanted] = [subject, model].map((holder) => {
        const own = dice(seed);
        return text(edit(holder, own, () => element(own)));
      });
      model.value = unshared(model.value);
      expect(got, String(edit)).toBe(wanted);
      expect(text([...subject.value]), String(edit)).toBe(text([...model.value]));
    }
    if (tick % 150 === 0) clients.push(join());
    else sync();
    for (const copy of [entity, ...clients.map(on)]) {
      expect(text([...(copy.read(Box).value as T)]), `tick ${tick}`).toBe(text([...model.value]));
    }
  }
}

test.each(ELEMENTS)('a list of %s acts as an array, on every peer', (_, element, make) => {
  compare(t.list(element), [], LIST_EDITS, make);
});

test.each(ELEMENTS)('a map of %s acts as a Map, on every peer', (_, element, make) => {
  compare(t.map(t.int(), element), new Map(), MAP_EDITS, make);
});

test('a set acts as a Set, on every peer', () => {
  compare(t.set(t.int()), new Set(), SET_EDITS, () => 0);
});

test('a collection that was read before an assignment keeps its content', () => {
  const { live, received } = box(t.struct({ deck: t.list(t.int()), pile: t.list(t.int()), seen: t.set(t.int()) }));
  const cards = live.value;
  cards.deck.push(1, 2);
  cards.seen.add(1);
  [cards.deck, cards.pile] = [cards.pile, cards.deck];
  const { seen } = cards;
  cards.seen = new Set([2]);
  expect([...seen]).toEqual([1]);
  expectError(() => seen.add(3), 'DEAD_HANDLE', 'Read it again');
  expect(received()[0]).toEqual({ deck: [], pile: [1, 2], seen: new Set([2]) });
});

test('a queue can be drained by assignment, and filtered inside a loop over it', () => {
  const { live } = box(t.list(t.int(), { default: [1, 2, 3] }));
  const visited: number[] = [];
  for (const job of live.value) live.value = live.value.filter((other) => other !== job || !visited.push(job));
  expect(visited).toEqual([1, 2, 3]);
  live.value.push(4);
  const pending = live.value;
  live.value = [];
  expect([pending, live.value]).toEqual([[4], []]);
});

test('elements stay live through filtering and sorting, equal ones too', () => {
  const { live, received } = box(t.list(t.struct({ n: t.int() }), { default: [{ n: 1 }, { n: 1 }, { n: 0 }] }));
  const [first, second, third] = live.value;
  live.value = live.value.filter((item) => item !== first);
  live.value = [...live.value].sort((a, b) => a.n - b.n);
  live.value.reverse();
  second.n += 10;
  third.n += 20;
  expectError(() => first.n++, 'DEAD_HANDLE', 'removed');
  expect(live.value.indexOf(third)).toBe(1);
  expect(received()).toEqual([0, 1].map(() => [{ n: 11 }, { n: 20 }]));
});

test('a value that is put back where it is stays live', () => {
  const { live, received } = box(t.map(t.int(), t.list(t.struct({ n: t.int() })), { default: [[1, [{}]]] }));
  const map = live.value;
  const list = map.get(1)!;
  const [item] = list;
  list[0] = item;
  map.set(1, list);
  live.value = map;
  item.n++;
  map.set(2, []);
  expect(received()[0]).toEqual(
    new Map([
      [1, [{ n: 1 }]],
      [2, []],
    ]),
  );
});

test("a client's handle to a collection follows the server's assignments", () => {
  const { live, proxy, Box, sync } = box(t.list(t.int()));
  const held = proxy.get(Box).value;
  live.value = [1, 2];
  sync();
  expect(held).toEqual([1, 2]);
});

test('a list can be as long as its limit', () => {
  const { live, received } = box(t.list(t.int()));
  const all = Array.from({ length: 65_536 }, (_, i) => i);
  live.value = all;
  live.value.reverse();
  expectError(() => live.value.push(0), 'LIMIT_EXCEEDED', 'at most 65536');
  expect(received().map(text)).toEqual([0, 1].map(() => text([...all].reverse())));
});

test('F2: a dead entity leaves a set, and makes room in it', () => {
  const { live, world, early, received } = box(t.set(t.ref(), { max: 2 }));
  const [a, b, c] = [0, 1, 2].map(() => world.spawn(Marker));
  live.value.add(a).add(b);
  received();
  a.despawn();
  expect([live.value.size, live.value.has(a)]).toEqual([1, false]);
  live.value.add(c);
  expect([...received()[0]]).toEqual([b, c].map(({ id }) => early.world.byId(id)));
});
