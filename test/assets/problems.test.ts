import { component, t } from 'replicore';
import { loadAssets } from 'replicore/assets';
import { expect, test } from 'vitest';
import { OF_MEANING, OF_SHAPE, OF_SYNTAX } from './mistakes.js';
import { edited, problemsOf, SAMPLE } from './rig.js';
import * as definitions from './sample/components.js';

test.for([...OF_SHAPE, ...OF_MEANING, ...OF_SYNTAX])(
  '%s: %s as %s is one problem, at its place',
  ([file, from, to, at, message]) => {
    const files = edited(file, from, to);
    const problems = problemsOf(files);
    expect(problems).toEqual([expect.objectContaining({ file, message: expect.stringContaining(message) })]);
    const { line, column } = problems[0];
    const rest = files[file]
      .split('\n')
      .slice(line! - 1)
      .join('\n')
      .slice(column! - 1);
    expect(rest.slice(0, at.length)).toBe(at);
  },
);

test('one error gives every problem of every file, each with its line', () => {
  const files = {
    'b.map.json': '{ "version": 1, "map": "m", "entities": {\r\n\t"x": { "prefab": "Crat" } } }',
    'a.prefab.json': '{ "version": 1, "prefab": "Crate",\n  "components": { "Helth": { "hp": -1 } } }',
  };
  expect(() => loadAssets(files, definitions)).toThrow(
    [
      'a.prefab.json:2:19: error: There is no component "Helth". Did you mean "Health"?',
      '  2 |   "components": { "Helth": { "hp": -1 } } }',
      '    |                   ^^^^^^^',
      '',
      'a.prefab.json:2:36: error: Health.hp must be from 0 to 100, but got -1. Keep it in range, or declare the field with a wider range or clamp: true.',
      '  2 |   "components": { "Helth": { "hp": -1 } } }',
      '    |                                    ^^',
      '',
      'b.map.json:2:19: error: There is no prefab "Crat" in the files or the definitions. Did you mean "Crate"?',
      '  2 |   "x": { "prefab": "Crat" } } }',
      '    |                    ^^^^^^',
    ].join('\n'),
  );
});

test.for([
  ['', 'The file is empty'],
  ['// nothing\n', 'ends too early'],
  ['[]', 'must be an object'],
  ['null', 'must be an object'],
  ['{}{}', 'goes on after its last }'],
  ['```json\n{}', 'Markdown fence'],
  ['<!doctype html>', 'This is HTML'],
  ['version https://git-lfs.github.com/spec/v1', 'Git LFS pointer'],
  ['['.repeat(1_000_000), 'nests deeper than 320 levels'],
  ['{ "version": 1, "prefab": "A", "map": "B" }', 'declares one asset'],
])('what is no asset file is named as such (%#)', ([text, message]) => {
  expect(problemsOf({ text }).map((problem) => problem.message)).toEqual([expect.stringContaining(message)]);
});

test('a file cut anywhere is refused with a place', () => {
  const text = SAMPLE['yard.map.json'].trimEnd();
  for (let length = 0; length < text.length; length += 3) {
    const problems = problemsOf({ ...SAMPLE, 'yard.map.json': text.slice(0, length) });
    expect(problems).toEqual([expect.objectContaining({ file: 'yard.map.json', line: expect.any(Number) })]);
  }
});

test('a value of any wrong kind, anywhere, is a problem and never a crash', () => {
  let refused = 0;
  for (const file of ['Chest.prefab.json', 'Racer.prefab.json', 'Fast.prototype.json', 'yard.map.json']) {
    let count = 0;
    JSON.stringify(JSON.parse(SAMPLE[file]), (_key, value) => (count++, value));
    for (let place = 0; place < count; place++) {
      for (const wrong of [null, 7, '', [[]], { '': {} }]) {
        let at = 0;
        const text = JSON.stringify(JSON.parse(SAMPLE[file]), (_key, value) => (at++ === place ? wrong : value));
        refused += Math.sign(problemsOf({ ...SAMPLE, [file]: text }).length);
      }
    }
  }
  expect(refused).toBeGreaterThan(300);
});

function prefabs(count: number, rest: (index: number) => object): Record<string, object> {
  return Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`${i}`, { version: 1, prefab: `P${i}`, ...rest(i) }]),
  );
}

const messagesOf = (files: Record<string, unknown>, given?: object) =>
  problemsOf(files, given).map(({ message }) => message);

test('a cycle of prefabs is one problem that spells it out', () => {
  const files = prefabs(3, (i) => (i === 1 ? { extends: 'P2' } : { children: { a: `P${(i + 1) % 3}` } }));
  expect(messagesOf(files)).toEqual([expect.stringContaining('P0 → P1 → P2 → P0')]);
});

test('small files that ask for too much are refused', () => {
  const doubling = prefabs(40, (i) => (i === 0 ? {} : { children: { a: `P${i - 1}`, b: `P${i - 1}` } }));
  expect(messagesOf(doubling)).toEqual([expect.stringContaining('has more than 65536 entities')]);
  const entities = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [`e${i}`, { prefab: 'P9' }]));
  const few = Object.fromEntries(Object.entries(doubling).slice(0, 10));
  expect(messagesOf({ ...few, map: { version: 1, map: 'm', entities } })).toEqual([
    expect.stringContaining('2097152 entities'),
  ]);
  expect(messagesOf(prefabs(200, (i) => (i < 199 ? { extends: `P${i + 1}` } : {})))[0]).toContain(
    'chain of more than 128',
  );
});

test('a name in code that differs only in how its accents are encoded is pointed out', () => {
  const files = { a: { version: 1, prefab: 'A', components: { Café: {} } } };
  expect(messagesOf(files, [component('Cafe\u0301', {})])).toEqual([expect.stringContaining('encoded otherwise')]);
});

test('a missing name points to the file that broke before it could give its own', () => {
  expect(messagesOf({ ...SAMPLE, 'Cart.prefab.json': '' })).toContainEqual(
    expect.stringContaining('may be in Cart.prefab.json'),
  );
});

test('reading stops at 1,000 problems', () => {
  const entities = Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`e${i}`, { prefab: 'Nothing' }]));
  const messages = messagesOf({ map: { version: 1, map: 'm', entities } });
  expect([messages.length, messages.at(-1)]).toEqual([1001, expect.stringContaining('stopped after 1000 problems')]);
});

test('what a convert hook refuses is reported at the component, in a prefab and in a map', () => {
  const convert = ({ share }: { share: string }) => ({ share: share === '' ? 0 : JSON.parse(share) / 100 });
  const Part = component('Part', { share: t.float() }, { typeHints: { share: t.string() }, convert });
  const bad = { Part: { share: 'half' } };
  const files = {
    a: { version: 1, prefab: 'A', components: bad },
    b: { version: 1, map: 'm', entities: { x: { prefab: 'A', with: bad } } },
  };
  const problem = {
    message: expect.stringContaining('convert hook of Part threw'),
    excerpt: expect.stringContaining('"Part"'),
  };
  expect(problemsOf(files, [Part])).toMatchObject([problem, problem]);
});

test('a number beyond the only bound that its field has is told just that bound', () => {
  const Wall = component('Wall', { width: t.float({ min: 3 }), depth: t.int({ max: 9 }) });
  const text = '{ "version": 1, "prefab": "Hut", "components": { "Wall": { "width": 2, "depth": 10 } } }';
  expect(problemsOf({ text }, [Wall]).map(({ message }) => message)).toEqual([
    'Wall.width must be at least 3, but is 2.',
    'Wall.depth must be at most 9, but is 10.',
  ]);
});
