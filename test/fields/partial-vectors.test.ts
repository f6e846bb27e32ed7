import { prefab, protocol, Replicated, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { expectError } from './rig.js';

const Dot = prefab('Dot', { components: [Replicated, Transform2D.with({ position: { x: 7, y: 8 } })] });
const game = protocol({ name: 'dots', prefabs: [Dot] });

function spawnAt(position: object): unknown {
  const { world } = new TestNet(game).server;
  return world.spawn(Dot, { with: { Transform2D: { position } } }).read(Transform2D).position;
}

test.each([
  ['misspelt parts', { X: 1, Y: 2 }, 'has no "X". It has x, y'],
  ['a typed array', new Float32Array([1, 2]), 'has no "0". It has x, y'],
  ['a Map', new Map([['x', 1]]), 'must be an object with x, y'],
])('a spawn and a prototype refuse %s for a vector', (_, position: object, problem) => {
  expectError(() => spawnAt(position), 'BAD_VALUE', `Transform2D.position ${problem}`);
  expect(() => Transform2D.with({ position })).toThrow(problem);
});

test('a vector may leave parts out, and carry other properties beside its own', () => {
  expect(spawnAt({})).toEqual({ x: 7, y: 8 });
  expect(spawnAt({ x: undefined })).toEqual({ x: 7, y: 8 });
  expect(spawnAt({ x: 1, isVector2: true })).toEqual({ x: 1, y: 8 });
});
