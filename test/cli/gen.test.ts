import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watch } from '../../src/cli/gen.js';
import { Project } from '../qtn/project.js';
import { replicore } from './run.js';

const SHIP = { 'ship.qtn': 'component Ship { FP Fuel; }' };

test('finds files at any depth, once each, and leaves out hidden ones and packages', async () => {
  const project = new Project({
    ...SHIP,
    'a/b/DOCK.QTN': 'component Dock {}',
    '._ship.qtn': '\0',
    'node_modules/x.qtn': '!',
  });
  symlinkSync(project.folder, join(project.folder, 'a/loop'), 'junction');
  const out = `Compiled 2 files to ${project.out}: 2 components, 0 types, 0 events, 0 signals.\n`;
  expect(await project.gen()).toEqual({ code: 0, out, err: '' });
  expect(readdirSync(project.out)).toEqual(['index.ts', 'types.ts']);
  expect(project.output).not.toContain(project.folder);
});

test('a failed run leaves the earlier output as it was', async () => {
  const project = new Project(SHIP);
  await project.gen();
  const before = project.output;
  project.write({ 'a.qtn': 'strcut A {}', 'b.qtn': 'component B {}\nstruct Ship {}' });
  const { code, err } = await project.gen();
  expect(err).toContain(`${join(project.folder, 'a.qtn')}:1:1: error: `);
  expect(err).toContain(`${join(project.folder, 'ship.qtn')}:1:11: error: Ship is declared twice`);
  expect([code, err.split('\n').at(-2), project.output]).toEqual([
    1,
    '2 errors, 0 warnings. Nothing was written.',
    before,
  ]);
});

test('output that has not changed is not touched', async () => {
  const project = new Project(SHIP);
  await project.gen();
  const { ino, mtimeMs } = statSync(project.index);
  await project.gen();
  expect(statSync(project.index)).toMatchObject({ ino, mtimeMs });
});

test.each(['index.ts', 'types.ts'])(
  'a hand-written %s is never replaced, and nothing is written beside it',
  async (name) => {
    const project = new Project({ ...SHIP, [`generated/${name}`]: 'export const mine = 1;' });
    expect(await project.gen()).toMatchObject({ code: 1, err: expect.stringContaining('did not write this') });
    expect(readdirSync(project.out)).toEqual([name]);
    expect(readFileSync(join(project.out, name), 'utf8')).toBe('export const mine = 1;');
  },
);

test('an extension in the output folder survives regeneration', async () => {
  const project = new Project({ ...SHIP, 'generated/Ship.extension.ts': 'export default {};' });
  for (const fields of ['int A;', 'int B;']) {
    project.write({ 'ship.qtn': `component Ship { ${fields} }` });
    await replicore('gen', join(project.folder, 'ship.qtn'), '-o', project.out);
    expect(project.output).toContain("import ShipExtension from './Ship.extension.js';");
  }
  expect(readFileSync(join(project.out, 'Ship.extension.ts'), 'utf8')).toBe('export default {};');
});

test.each([
  [{ 'Shp.extension.ts': '' }, 0, 'so this extension is not used. Did you mean "Ship"?'],
  [{ 'ShipPrototype.extension.ts': '' }, 0, 'Did you mean "Ship"?'],
  [{ 'a.qtn': 'struct A { Tide x; }', 'Tyde.field.ts': '' }, 0, 'so this file is not used. Did you mean "Tide"?'],
  [{ 'a/Ship.extension.ts': '', 'b/Ship.extension.ts': '' }, 1, 'is also for Ship. Keep one'],
  [{ 'c#/Ship.extension.ts': '' }, 1, 'has "#", which an import cannot'],
  [{ 'big.qtn': ' '.repeat(2 ** 20 + 1) }, 1, 'the limit is 1 MiB'],
  [
    Object.fromEntries([...'abcd'].map((name) => [`${name}.qtn`, ' '.repeat(2 ** 20)])),
    1,
    'at most 10000 .qtn files and 4 MiB',
  ],
  [{ 'image.qtn': new Uint8Array([137, 80, 0, 0]) }, 1, 'it is not text'],
  [{ generated: '' }, 1, 'This is a file, but --out names a folder.'],
])('reports files that it cannot use (%#)', async (files, code, message) => {
  expect(await new Project({ ...SHIP, ...files }).gen()).toMatchObject({ code, err: expect.stringContaining(message) });
});

test('reports a wrong command line', async () => {
  const { folder, out } = new Project({ 'rules/readme.txt': '' });
  expect(await replicore('gen', folder)).toMatchObject({ code: 2, err: expect.stringContaining('--out') });
  expect((await replicore('gen', folder, '-o', out)).err).toContain('There is no .qtn file here.');
  expect((await replicore('gen', join(folder, 'rule'), '-o', out)).err).toContain(
    'no such file or folder. Did you mean "rules"?',
  );
});

test('--strict fails on a warning', async () => {
  const project = new Project({ 'ship.qtn': 'component Ship { Shape2D Hull; }' });
  expect(await project.gen('--strict')).toMatchObject({ code: 1, err: expect.stringContaining('because of --strict') });
  expect(readdirSync(project.folder)).toEqual(['ship.qtn']);
});

test('watching follows edits, errors, new extensions, a folder that is replaced and output that is deleted', async () => {
  const project = new Project({ 'dsl/ship.qtn': 'component Ship { FP Fuel; }' });
  const [dsl, stop] = [join(project.folder, 'dsl'), new AbortController()];
  let err = '';
  const watching = watch([dsl], { out: project.out }, { out() {}, err: (text) => (err += text) }, stop.signal);
  onTestFinished(() => (stop.abort(), watching));
  const until = (text: () => string, part: string) => vi.waitFor(() => expect(text()).toContain(part), 30_000);
  await until(() => project.output, 'Fuel');
  project.write({ 'dsl/ship.qtn': 'component Ship { FP Hull }}' });
  await until(() => err, 'Nothing was written');
  expect(project.output).toContain('Fuel');
  project.write({ 'dsl/ship.qtn': 'component Ship { FP Hull; }', 'dsl/new/Ship.extension.ts': '' });
  await until(() => project.output, 'ShipExtension');
  rmSync(dsl, { recursive: true });
  await until(() => err, 'no such file');
  mkdirSync(`${dsl}2`);
  project.write({ 'dsl2/dock.qtn': 'component Dock {}' });
  renameSync(`${dsl}2`, dsl);
  await until(() => project.output, 'Dock');
  rmSync(project.out, { recursive: true });
  await until(() => project.output, 'Dock');
});
