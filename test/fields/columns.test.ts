import { component, prefab, Replicated, t } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, rigOf } from './rig.js';

const Unit = component('Unit', { hp: t.int({ min: 0, max: 9 }), spot: t.vec2({ step: 0.5 }), name: t.string() });

test('writes through columns reach clients, for every prefab, and skip empty rows', () => {
  const Other = prefab('Other', { components: [Replicated, Unit.with({ hp: 5 })] });
  const { world, Thing, early, sync } = rigOf(Unit, [Other]);
  [Thing, Thing, Other].map((kind) => world.spawn(kind as typeof Other))[0].despawn();
  sync();
  for (const chunk of world.columns(Unit)) {
    expect(Object.keys(chunk.fields)).toEqual(['hp', 'spot']);
    for (let row = 0; row < chunk.size; row++) {
      if (!chunk.entity(row)) continue;
      chunk.fields.hp[row]++;
      chunk.fields.spot[2 * row + 1] = 1.5;
      chunk.changed(row);
    }
  }
  sync();
  const units = early.world.query(Unit).map((unit) => unit.read(Unit));
  expect(units.sort((a, b) => a.hp - b.hp)).toEqual([1, 1, 6].map((hp) => ({ hp, spot: { x: 0, y: 1.5 }, name: '' })));
});

test.each([
  [12, 'OUT_OF_RANGE', 9],
  [1.6, 'BAD_VALUE', 2],
  [NaN, 'BAD_VALUE', 0],
] as const)('%d in a column throws, and the nearest value takes its place', (value, code, kept) => {
  const { world, live, proxy, sync } = rigOf(Unit);
  const [chunk] = world.columns(Unit);
  chunk.fields.hp[0] = value;
  expectError(() => chunk.changed(0), code, 'Unit.hp');
  sync();
  expect([live.hp, proxy.get(Unit).hp]).toEqual([kept, kept]);
});

test('a bad number that was never reported does not break a joiner', () => {
  const { world, on, join } = rigOf(Unit);
  const [{ fields }] = world.columns(Unit);
  fields.hp[0] = 99.5;
  fields.spot[0] = NaN;
  expect(on(join()).read(Unit)).toMatchObject({ hp: 9, spot: { x: 0 } });
});

test('a chunk refuses empty rows, moved arrays and proxies', () => {
  const { world, Thing, early } = rigOf(Unit);
  const [chunk] = world.columns(Unit);
  for (const row of [1, -1, 0.5]) expectError(() => chunk.changed(row), 'DEAD_HANDLE', 'Check entity(row)');
  for (let i = 0; i < 2000; i++) world.spawn(Thing);
  expectError(() => chunk.changed(0), 'DEAD_HANDLE', 'world.columns() again');
  expectError(() => early.world.columns(Unit)[0].changed(0), 'NOT_AUTHORITY', 'Unit.hp');
});

test('a component that was added at run time has columns too', () => {
  const Heat = component('Heat', { degrees: t.float() }, { replicated: false });
  const { world, entity } = rigOf(Unit);
  entity.add(Heat, { degrees: 20 });
  const [chunk] = world.columns(Heat);
  expect(chunk.entity(0)).toBe(entity);
  expect(chunk.fields.degrees[0]).toBe(20);
});
