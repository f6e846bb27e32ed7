/** However a fixed-point field is written, the server holds the rounded value and every client gets the same. */
import { component, prefab, Replicated, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { box, dice, expectError, rigOf } from '../fields/rig.js';

const GIVEN = { x: 0.1, y: -0.85, z: 2.5 / 65_536, w: -1e-9 };
const KEPT = { x: 6554 / 65_536, y: -55_706 / 65_536, z: 2 / 65_536, w: 0 };

describe.for([
  ['vec2', 'xy'],
  ['vec3', 'xyz'],
  ['quat', 'xyzw'],
])('t.%s({ fixed: true })', ([kind, axes]) => {
  const pick = (parts) => Object.fromEntries([...axes].map((axis) => [axis, parts[axis]]));
  const [given, kept] = [pick(GIVEN), pick(KEPT)];
  const field = (options = {}) => t[kind]({ fixed: true, ...options });

  const WAYS = {
    whole: ({ live }) => (live.value = given),
    'by part': ({ live }) => Object.assign(live.value, given),
    'by part, after another write in the tick': ({ live }) => {
      live.value.x = 7;
      Object.assign(live.value, given);
    },
    'through world.columns': ({ world, Box }) => {
      const [chunk] = world.columns(Box);
      chunk.fields.value.set(Object.values(given));
      chunk.changed(0);
    },
  };

  test.for(Object.keys(WAYS))('rounds when written %s', (way) => {
    const rig = box(field());
    WAYS[way](rig);
    expect({ ...rig.live.value }).toEqual(kept);
    expect(rig.received()).toEqual([kept, kept]);
  });

  test('rounds at spawn, whole or in part', () => {
    const { world, Thing, Box, early, sync } = box(field({ default: { y: 3 } }));
    const whole = world.spawn(Thing, { with: { Box: { value: given } } });
    const part = world.spawn(Thing, { with: { Box: { value: { x: GIVEN.x } } } });
    sync();
    for (const peer of [world, early.world]) {
      expect(peer.byId(whole.id).read(Box).value).toEqual(kept);
      expect(peer.byId(part.id).read(Box).value).toEqual(pick({ x: KEPT.x, y: 3, z: 0, w: 1 }));
    }
  });

  test('rounds its default, the value of a prefab, and that of a component added later', () => {
    expect(box(field({ default: given })).received()).toEqual([kept, kept]);
    const Part = component('Part', { value: field() });
    const Preset = prefab('Preset', { components: [Replicated, Part.with({ value: given })] });
    const Bare = prefab('Bare', { components: [Replicated, Part.optional()] });
    const { world } = box(t.bool(), [Preset, Bare]);
    const entity = world.spawn(Bare);
    expect(world.spawn(Preset).read(Part).value).toEqual(kept);
    entity.add(Part, { value: given });
    expect(entity.read(Part).value).toEqual(kept);
  });

  test('rounds inside other types', () => {
    const rig = box(t.struct({ one: field(), many: t.list(field()) }));
    Object.assign(rig.live.value.one, given);
    rig.live.value.many.push(given);
    const expected = { one: kept, many: [kept] };
    expect([rig.entity.read(rig.Box).value, ...rig.received()]).toEqual([expected, expected, expected]);
  });

  test('is equal on a client at every tick of steady, rough and far motion', () => {
    const { live, entity, proxy, Box, sync } = box(field());
    const roll = dice(axes.length);
    for (let tick = 0; tick < 120; tick++) {
      for (const axis of axes) {
        if (tick < 40) live.value[axis] += 0.013;
        else if (tick < 80) live.value[axis] += roll(2001) / 997 - 1;
        else live.value[axis] = (roll(3) - 1) * (2 ** 35 - roll(1000) / 7);
      }
      sync();
      expect(proxy.read(Box)).toEqual(entity.read(Box));
    }
  });

  test('refuses what it cannot hold, and keeps its value', () => {
    const { live } = box(field({ default: given }));
    expectError(() => (live.value.x = NaN), 'BAD_VALUE', 'Box.value.x');
    expectError(() => (live.value.x = '1'), 'BAD_VALUE', 'Box.value.x');
    expectError(() => (live.value = { ...given, x: 1, y: 2 ** 36 }), 'OUT_OF_RANGE', 'Box.value.y');
    expect({ ...live.value }).toEqual(kept);
  });

  test('cannot have a step as well', () => {
    expectError(() => component('Box', { value: field({ step: 0.1 }) }), 'BAD_DEFINITION', 'both fixed and step');
  });
});

test('a fixed quaternion cannot have steps', () => {
  const value = t.quat({ fixed: true, steps: 64 });
  expectError(() => component('Box', { value }), 'BAD_DEFINITION', 'both fixed and steps');
});

test('a fixed vector clamps to the multiples within its range', () => {
  const { live } = box(t.vec2({ fixed: true, min: -0.1, max: 0.1, clamp: true }));
  live.value.x = 5;
  live.value.y = -0.1;
  expect({ ...live.value }).toEqual({ x: 6553 / 65_536, y: -6553 / 65_536 });
});

test.for([
  [0.5, 0],
  [1.5, 2],
  [2.5, 2],
  [-0.5, 0],
  [-1.5, -2],
  [0.49999999999999994, 0],
  [0.5000000000000001, 1],
  [2 ** 51 - 0.5, 2 ** 51],
])('%d raw units are kept as %d', ([raw, kept]) => {
  const { live } = rigOf(component('Box', { one: t.fixed(), two: t.vec2({ fixed: true }) }));
  live.one = live.two.x = raw / 65_536;
  expect([live.one, live.two.x]).toEqual([kept / 65_536, kept / 65_536]);
});
