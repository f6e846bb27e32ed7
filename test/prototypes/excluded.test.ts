/** Rule M2 below a component's own fields. */
import { Ajv } from 'ajv';
import { component, map, message, prefab, protocol, Replicated, t, World } from 'replicore';
import { expect, test } from 'vitest';
import { assetSchema } from '../../src/files/schema.js';
import { problemsOf } from '../assets/rig.js';
import { expectError } from '../world/net.js';

const excluded = { excludeFromPrototype: true };
const Wheel = t.struct({ radius: t.fixed(), spin: t.fixed(excluded) });
const Car = component(
  'Car',
  {
    spare: Wheel,
    wheels: t.array(Wheel, 1),
    stock: t.map(t.string(), t.optional(Wheel)),
    state: t.union({ parked: Wheel, skidding: t.fixed(excluded) }),
  },
  {
    prototype: { girth: t.fixed(excluded) },
    convert: ({ spare }) => ({ spare: { ...spare, spin: spare.radius }, girth: 6 * spare.radius }),
  },
);
const Plain = prefab('Plain', { components: [Replicated, Car] });
const isValid = new Ajv().compile(assetSchema([Car as never], [], []));
const fileOf = (values: object) => ({ version: 1, prefab: 'A', components: { Car: values } });

test.for([
  [{ spare: { spin: 1 } }, 'Car.spare.spin', '"spin"'],
  [{ wheels: [{ spin: 1 }] }, 'Car.wheels[0].spin', '"spin"'],
  [{ stock: { a: { spin: 1 } } }, 'Car.stock["a"].spin', '"spin"'],
  [{ state: { type: 'parked', value: { spin: 1 } } }, 'Car.state.value.spin', '"spin"'],
  [{ state: { type: 'skidding', value: 1 } }, 'Car.state', '"skidding"'],
  [{ girth: 1 }, 'Car.girth', '"girth"'],
] as const)('no prefab, map or file can set %j', ([values, label, at]) => {
  expectError(() => Car.with(values), 'BAD_DEFINITION', label);
  const placed = { prefab: Plain, with: { Car: values } };
  expectError(() => map('m', { entities: { placed } }), 'BAD_DEFINITION', 'is marked excludeFromPrototype');
  const text = JSON.stringify(fileOf(values));
  const message = expect.stringContaining(`${label} is marked excludeFromPrototype`);
  expect(problemsOf({ text }, [Car])).toMatchObject([{ column: text.indexOf(at) + 1, message }]);
  expect(isValid(fileOf(values))).toBe(false);
});

test('the other members can be set, and convert, spawn and messages may set them all', () => {
  const values = { spare: { radius: 2 }, state: { type: 'parked', value: { radius: 1 } } } as const;
  expect([isValid(fileOf(values)), problemsOf({ file: fileOf(values) }, [Car])]).toEqual([true, []]);
  const Big = prefab('Big', { components: [Car.with(values)] });
  const messages = [message('Lost', { wheel: Wheel }, { to: 'client' })];
  const world = new World(protocol({ name: 'cars', prefabs: [Big], messages }));
  const car = world.spawn(Big, { with: { Car: { wheels: [{ spin: 3 }] } } });
  expect(car.read(Car)).toMatchObject({ spare: { radius: 2, spin: 2 }, wheels: [{ spin: 3 }] });
  expect(world.findPrototype(Car.with(values)).girth).toBe(12);
});

test('an element cannot be excluded apart from its collection', () => {
  expectError(() => component('A', { a: t.list(t.int(excluded)) }), 'BAD_DEFINITION', 'A.a[] cannot take the option');
});
