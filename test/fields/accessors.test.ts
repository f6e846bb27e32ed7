import { inspect } from 'node:util';
import { component, t } from 'replicore';
import { expect, test } from 'vitest';
import { box, expectError, Marker, rigOf } from './rig.js';

const Hero = component('Hero', {
  hp: t.int({ default: 3 }),
  spot: t.vec2(),
  bag: t.list(t.struct({ item: t.string(), at: t.vec2() }), { default: [{ item: 'axe' }] }),
  scores: t.map(t.string(), t.list(t.int()), { default: { ann: [1] } }),
  seen: t.set(t.int(), { default: [4] }),
  order: t.union({ wait: t.int() }),
  note: t.json({ default: { a: [1] } }),
});
const PLAIN = {
  hp: 3,
  spot: { x: 0, y: 0 },
  bag: [{ item: 'axe', at: { x: 0, y: 0 } }],
  scores: new Map([['ann', [1]]]),
  seen: new Set([4]),
  order: { type: 'wait', value: 0 },
  note: { a: [1] },
};

test('accessors and copies log, stringify, spread and compare as their values', () => {
  const { live, entity, proxy } = rigOf(Hero);
  for (const hero of [live, proxy.get(Hero), entity.read(Hero)]) {
    expect(inspect(hero, { depth: 9 })).toBe(inspect(PLAIN, { depth: 9 }));
    expect(JSON.parse(JSON.stringify(hero))).toEqual({ ...PLAIN, scores: { ann: [1] }, seen: [4] });
    expect(hero).toStrictEqual(PLAIN);
    expect({ ...hero }).toEqual(PLAIN);
    expect({ ...hero.spot, ...hero.bag[0] }).toEqual({ ...PLAIN.spot, ...PLAIN.bag[0] });
    expect([Array.isArray(hero.bag), hero.scores instanceof Map, hero.seen instanceof Set]).toEqual([true, true, true]);
    expect(hero.scores).not.toEqual(new Map([['ann', [2]]]));
    expect(hero.seen).not.toEqual(new Set([5]));
  }
  expect(structuredClone(entity.read(Hero))).toEqual(PLAIN);
});

test('assigning a vector or a collection copies it', () => {
  const { live } = rigOf(Hero);
  const [spot, scores] = [{ x: 1, y: 2, isVector2: true }, [1]];
  live.spot = spot;
  live.scores.set('bob', scores);
  live.bag[0].at = live.spot;
  spot.x = scores[0] = live.spot.y = 9;
  expect([live.spot, live.bag[0].at, live.scores.get('bob')]).toEqual([{ x: 1, y: 9 }, { x: 1, y: 2 }, [1]]);
});

test('JSON takes live values as the data that they show', () => {
  const { live } = box(t.json());
  const hero = rigOf(Hero).live;
  live.value = { spot: hero.spot, bag: hero.bag } as never;
  expect(live.value).toEqual({ spot: PLAIN.spot, bag: PLAIN.bag });
});

test('bytes are copied on the way in and out', () => {
  const { live } = box(t.bytes());
  const given = Uint8Array.of(1);
  live.value = given;
  given.fill(2);
  live.value.fill(3);
  expect(live.value).toEqual(Uint8Array.of(1));
});

test('a copy is frozen at every depth', () => {
  const copy = rigOf(Hero).entity.read(Hero);
  for (const part of [copy, copy.spot, copy.bag, copy.bag[0].at, copy.scores.get('ann'), copy.order, copy.note]) {
    expect(Object.isFrozen(part)).toBe(true);
  }
  expectError(() => (copy.scores as Map<string, number[]>).clear(), 'READ_ONLY', 'entity.get()');
  expectError(() => (copy.seen as Set<number>).add(1), 'READ_ONLY', 'entity.get()');
});

test('a copy and its parts stay the same objects until they change, on every peer', () => {
  const { live, entity, proxy, sync } = rigOf(Hero);
  const before = [entity.read(Hero), proxy.read(Hero)];
  Object.assign(live, PLAIN);
  sync();
  [entity, proxy].forEach((hero, i) => expect(hero.read(Hero)).toBe(before[i]));
  live.bag[0].at.x = 1;
  sync();
  [entity, proxy].forEach((hero, i) => {
    expect([before[i].bag[0].at.x, hero.read(Hero).bag[0].at.x]).toEqual([0, 1]);
    for (const key of ['spot', 'scores', 'note'] as const) expect(hero.read(Hero)[key]).toBe(before[i][key]);
  });
});

test('a copy is renewed when something that it refers to dies', () => {
  const { live, entity, world, Box } = box(t.list(t.ref()));
  const marker = world.spawn(Marker);
  live.value.push(marker);
  expect(entity.read(Box)).toBe(entity.read(Box));
  marker.despawn();
  expect(entity.read(Box).value).toEqual([null]);
});

test('C4: a snapshot is compared and restored, and clients follow', () => {
  const { live, entity, proxy, sync } = rigOf(Hero);
  const saved = entity.read(Hero);
  const edits = [
    () => live.hp--,
    () => live.spot.x++,
    () => live.bag.pop(),
    () => live.scores.get('ann')!.push(2),
    () => live.seen.clear(),
  ];
  for (const edit of edits) {
    edit();
    sync();
    expect(Hero.equals(saved, proxy.read(Hero))).toBe(false);
    entity.restore(Hero, saved);
    sync();
    expect(Hero.equals(saved, proxy.read(Hero))).toBe(true);
    expect(live).toEqual(PLAIN);
  }
});

test('C4: a snapshot with one bad field restores none', () => {
  const { entity } = rigOf(Hero);
  const saved = entity.read(Hero);
  expectError(() => entity.restore(Hero, { ...saved, hp: 1, seen: new Set([0.5]) }), 'BAD_VALUE', 'Hero.seen');
  expect(entity.read(Hero)).toBe(saved);
});

test('C4: what a local field holds is compared by identity, even if it contains itself', () => {
  const { live, entity, Box } = box(t.local<object>());
  const [first, second] = [0, 1].map(() => {
    const body = { self: {} };
    live.value = body.self = body;
    return entity.read(Box);
  });
  expect([Box.equals(first, second), Box.equals(first, { ...first })]).toEqual([false, true]);
});

test('an accessor keeps its own state out of sight, under a name that no field can take', () => {
  const { live } = rigOf(Hero);
  const hidden = Reflect.ownKeys(live).filter((key) => !(key in PLAIN));
  expect(Object.keys(live)).toEqual(Object.keys(PLAIN));
  for (const key of hidden) {
    expect(Reflect.ownKeys(live[key])).toEqual([]);
    expect(() => component('Clash', { [key]: t.int() })).toThrow(/Rename it/);
  }
  expect(hidden).toHaveLength(1);
});
