import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { devDependencies } from '../../package.json';
import { asArgument, asHtml, asMarkdown, packageNameOf } from '../../src/cli/create/names.js';
import template from '../../template/_package.json';
import { replicore } from './run.js';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'replicore-create-')));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, 'full'));
writeFileSync(join(folder, 'full/index.html'), 'mine');
symlinkSync(join(folder, 'nowhere'), join(folder, 'link'));

test.for([
  ['full', 'is not empty: it has "index.html"'],
  ['full/index.html', 'is there already, and is no folder'],
  ['full/index.html/game', 'is a file'],
  ['link', 'is there already, and is no folder'],
  ['c#/game', 'has "#"'],
  ['100%', 'has "%"'],
  ['two\nlines', 'has "\\n"'],
  ['node_modules/game', 'is in node_modules'],
  ['g'.repeat(300), 'is too long'],
])('create refuses %j in one line, and touches nothing', async ([name, message]) => {
  const { code, out, err } = await replicore('create', join(folder, name), '--no-install');
  expect({ code, out, err }).toEqual({ code: 1, out: '', err: expect.stringMatching(/^error: .*\n$/) });
  expect(err).toContain(message);
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['full', join('full', 'index.html'), 'link']);
  expect(readFileSync(join(folder, 'full/index.html'), 'utf8')).toBe('mine');
});

test('an empty name is not the current folder', async () => {
  expect(await replicore('create', '')).toMatchObject({ code: 1, err: expect.stringContaining('The name is empty') });
});

test.for([
  ['my-game', 'my-game'],
  ['Crème Brûlée 2!', 'creme-brulee-2'],
  ['_.hidden', 'hidden'],
  ['宝石', 'game'],
  ['vite', 'vite-game'],
])('the folder %s gives the package %s', ([name, wanted]) => {
  expect(packageNameOf(join(folder, name), ['vite'])).toBe(wanted);
});

test('a name stays text', () => {
  expect(asHtml('<b>&"')).toBe('&#60;b&#62;&#38;&#34;');
  expect(asMarkdown('[a](b) <i>_')).toBe('\\[a\\](b) \\<i\\>\\_');
  expect(['my-game', '-x', "it's $HOME"].map(asArgument)).toEqual(['my-game', './-x', `'it'\\''s $HOME'`]);
});

test('a project gets the versions that the template is checked with', () => {
  expect(devDependencies).toMatchObject({ ...template.dependencies, ...template.devDependencies });
});

test.for([
  [['nowhere.ts'], 'There is no nowhere.ts'],
  [['3000'], 'npm run dev -- --port 3000'],
  [['--port', 'http'], '--port must be a whole number'],
  [['--host', ''], '--host is empty'],
] as const)('dev refuses %j', async ([args, message]) => {
  expect(await replicore('dev', ...args)).toMatchObject({ code: 1, err: expect.stringContaining(message) });
});
