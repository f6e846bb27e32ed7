import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Ajv, type ValidateFunction } from 'ajv';
import { parse } from 'jsonc-parser';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { replicore } from '../cli/run.js';
import { OF_SHAPE } from './mistakes.js';
import { edited, FOLDER, SAMPLE } from './rig.js';

// Inside the project, so that the modules find its packages.
const cache = fileURLToPath(new URL('../../.cache', import.meta.url));
mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(join(cache, 'check-'));
afterAll(() => rmSync(folder, { recursive: true }));

const COMPONENTS = join(FOLDER, '../components.ts');

function write(name: string, ...lines: string[]): string {
  writeFileSync(join(folder, name), lines.join('\n'));
  return join(folder, name);
}

test('check counts what it has read', async () => {
  const { code, out, err } = await replicore('check', COMPONENTS, FOLDER);
  expect([code, err]).toEqual([0, '']);
  expect(out).toMatch(/^Checked 5 components, 2 named prototypes, 5 prefabs and 1 map: no problems\.\n$/);
});

test("check prints a prefab's entities beside the nodes that they form", async () => {
  const module = write(
    'tree.ts',
    "import { component, prefab, Replicated, t } from 'replicore';",
    "const [a, e] = ['a', 'e'].map((name) => component(name, { n: t.int() }));",
    "const b = component('b', {});",
    "export const A = prefab('A', { components: [Replicated, a.with({}).named('big'), b], children: {",
    '  B: { components: [Replicated, a.optional()], children: { D: { components: [b] } } },',
    '  C: { components: [e], addressable: false },',
    '  E: { components: [Replicated.with({ parentFromEntity: false })] } } });',
  );
  expect((await replicore('check', module, '--tree', 'A')).out.split('\n').slice(0, 6)).toEqual([
    'Entities                   Nodes and their items',
    'A (Replicated, a=big, b)   node 1: Replicated, A, a',
    '├─ B (Replicated, a?)      node 2 (in node 1): Replicated, B, a',
    '│  └─ D (b)                no items',
    '├─ C (e)                   node 1: e',
    '└─ E (Replicated)          node 3 (on its own): Replicated, E',
  ]);
  expect(await replicore('check', module, '--tree', 'a')).toMatchObject({
    code: 1,
    err: expect.stringContaining('mean "A"'),
  });
});

test('check reports the problems of all files in one run, and leaves the schema as it was', async () => {
  const broken = join(folder, 'broken');
  cpSync(FOLDER, broken, { recursive: true });
  write('broken/Gate.prefab.jsonc', edited('Gate.prefab.jsonc', '"hp"', '"hq"')['Gate.prefab.jsonc']);
  write('broken/yard.map.json', edited('yard.map.json', '"süd", ', '"sud", ')['yard.map.json']);
  write('broken/empty.prefab.json', '');
  const schema = write('old.schema.json', 'old');
  const { code, out, err } = await replicore('check', COMPONENTS, broken, join(folder, 'gone'), '--schema', schema);
  expect([code, out, readFileSync(schema, 'utf8')]).toEqual([1, '', 'old']);
  expect(err.match(/[\w.]+(:\d+:\d+)?(?=: error)|Found.*/g)).toEqual([
    expect.stringMatching(/^Gate.prefab.jsonc:\d+:\d+$/),
    'empty.prefab.json:1:1',
    expect.stringMatching(/^yard.map.json:\d+:\d+$/),
    'gone',
    'Found 4 problems.',
  ]);
});

test('check reports what each module throws, and every name in code that leads nowhere', async () => {
  const head = "import { component, prefab, t } from 'replicore';";
  const first = write('first.ts', head, "export const A = component('A', { n: t.int({ min: 2, max: 1 }) });");
  const thrown = await replicore('check', first, join(folder, 'gone.ts'));
  expect(thrown.err).toMatch(
    /first.ts:2:\d+: error: A.n has min 2 above max 1[^]*gone.ts: error: There is no such file/,
  );
  const names = write(
    'names.ts',
    head,
    "const Nest = component('Nest', { lays: t.prefabRef(), like: t.prototypeRef() });",
    "export const Bird = prefab('Bird', { components: [Nest.with({ lays: 'Brid', like: 'Bird:Nets' })] });",
  );
  expect((await replicore('check', names)).err).toMatch(
    /Did you mean "Bird"\?[^]*Did you mean "Nest"\?[^]*Found 2 problems/,
  );
  expect((await replicore('check', write('none.ts', 'export const n = 1;'))).err).toContain(
    'No module exports a component',
  );
});

test('check takes a module that loads the files itself, with or without their folder', async () => {
  const game = write(
    'game.ts',
    "import { protocol } from 'replicore';",
    "import { loadAssets, readAssetFiles } from 'replicore/assets';",
    `import * as definitions from ${JSON.stringify(COMPONENTS)};`,
    `export const game = protocol({ name: 'g', ...loadAssets(await readAssetFiles(${JSON.stringify(FOLDER)}), definitions) });`,
  );
  for (const rest of [[], [FOLDER]])
    expect((await replicore('check', game, ...rest)).out).toContain('5 prefabs and 1 map');
});

test('check says what it needs when it is given no module, or a .qtn file', async () => {
  expect((await replicore('check', FOLDER)).err).toMatch(/no component "Door"[^]*No module was given/);
  expect(await replicore('check', 'cart.qtn')).toMatchObject({
    code: 1,
    err: expect.stringContaining('replicore gen'),
  });
});

test('check will not write the schema over an asset', async () => {
  const asset = write('a.prefab.json', 'kept');
  expect([(await replicore('check', COMPONENTS, '--schema', asset)).code, readFileSync(asset, 'utf8')]).toEqual([
    1,
    'kept',
  ]);
});

describe('the JSON Schema', () => {
  let validate: ValidateFunction;
  let text: string;
  beforeAll(async () => {
    const path = join(folder, 'new/assets.schema.json');
    await replicore('check', COMPONENTS, FOLDER, '--schema', path);
    text = readFileSync(path, 'utf8');
    validate = new Ajv({ strict: true }).compile(JSON.parse(text));
  });

  test.for(Object.keys(SAMPLE))('accepts %s', (file) => {
    validate({ $schema: './assets.schema.json', ...parse(SAMPLE[file]) });
    expect(validate.errors).toBeNull();
  });

  test.for(OF_SHAPE)('refuses %s with %s as %s', ([file, from, to]) => {
    expect(validate(parse(edited(file, from, to)[file]))).toBe(false);
  });

  test('offers the names of prefabs and prototypes', () => {
    const { prefabName, components } = JSON.parse(text).definitions;
    expect(prefabName.anyOf[0].enum).toEqual(['Cart', 'Coffre-doré', 'Coin', 'Gate', 'Racer']);
    expect(components.properties.Engine.anyOf[1].anyOf[0].enum).toEqual(['Fast', 'Slow']);
  });
});
