/** FP gives the same bits in every release, rests on nothing that engines may vary, and costs only those who use it. */
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bundle } from './bundle.js';
import stored from './digests.json' with { type: 'json' };
import { digests } from './samples.js';

test('the test vectors give the stored bits', () => expect(digests()).toEqual(stored));

test('the source uses only the parts of Math that ECMAScript defines exactly, and ** only on BigInt', () => {
  const folder = new URL('../../src/math/', import.meta.url);
  const files = readdirSync(folder).filter((name) => name.startsWith('fp'));
  const code = files.map((name) => readFileSync(new URL(name, folder), 'utf8')).join('\n');
  const used = new Set(code.match(/(?<=Math\.)\w+/g));
  expect([...used].sort()).toEqual(['PI', 'abs', 'floor', 'max', 'min', 'round', 'sign', 'sqrt', 'trunc']);
  expect(code).not.toMatch(/(?<!10n) \*\* /);
});

test('a bundle holds only the functions that a game calls', async () => {
  const without = await bundle(`export { Client, t } from './src/index.ts';`, false);
  expect(without.match(/(?<=src\/math\/)fp[\w-]*/g)).toEqual(['fp-round']);
  const withMul = await bundle(`import { FP } from './src/index.ts'; export const f = (a) => FP.mul(a, FP.Pi);`, false);
  expect(withMul).toContain('FP.mul');
  expect(withMul).not.toMatch(/FP\.div|Math\.sqrt|Rad2Deg|FPVector|FPQuaternion/);
});
