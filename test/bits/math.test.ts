import { expect, test } from 'vitest';
import { atan2 } from '../../src/math/atan.js';
import { Step } from '../../src/math/step.js';
import { compose, relativeTo } from '../../src/math/vectors.js';

test('the portable arc tangent agrees with the built-in one', () => {
  let worst = 0;
  for (let y = -40; y <= 40; y++)
    for (let x = -40; x <= 40; x++) worst = Math.max(worst, Math.abs(atan2(y, x) - Math.atan2(y, x)));
  expect(worst).toBeLessThan(1e-14);
});

test.each([
  [0.01, 7, 0.07],
  [0.3, 3, 0.9],
  [1 / 3, 3, 1],
  [2.5, -3, -7.5],
  [1000, 2, 2000],
])('steps of %d read as they are written, and count back', (size, count, value) => {
  const step = new Step(size);
  expect([step.value(count), step.count(value), step.count(value + 0.49 * size)]).toEqual([value, count, count]);
});

test.each([
  { parent: [1, 2, Math.PI / 2], local: [1, 0, 1], world: [1, 3, 1 + Math.PI / 2] },
  { parent: [1, 2, 3, 0.5, 0.5, 0.5, 0.5], local: [1, 0, 0, 0, 0, 0, 1], world: [1, 3, 3, 0.5, 0.5, 0.5, 0.5] },
])('transforms compose and come apart again (%#)', ({ parent, local, world }) => {
  const near = (pose: number[]): unknown[] => pose.map((value) => expect.closeTo(value, 12));
  expect(compose(parent, local)).toEqual(near(world));
  expect(relativeTo(parent, world)).toEqual(near(local));
});
