/** Follows the tutorial in a copy of the template. After each step, the project must compile and its tests pass. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { PATHS } from '../../scripts/reference/api.js';
import { errorsIn } from './compiler.js';
import { blocksOf, root, tutorial } from './pages.js';

/** The parts of an edit are divided by `@@`, and each must fit in exactly one place. */
function edited(text: string, edit: string): string {
  for (const part of edit.split(/^@@\n/m)) {
    const lines = part.split('\n').slice(0, -1);
    const without = (mark: string) =>
      `\n${lines.flatMap((line) => (line[0] === mark ? [] : `${line.slice(1)}\n`)).join('')}`;
    const pieces = `\n${text}`.split(without('+'));
    if (pieces.length !== 2) throw new Error(`This edit of the tutorial fits in ${pieces.length - 1} places:\n${part}`);
    text = pieces.join(without('-')).slice(1);
  }
  return text;
}

function follow(project: string, code: string): void {
  const [, mark, path, rest] = /^(\/\/|---) (\S+)\n(.*)$/s.exec(code)!;
  const file = join(project, path);
  if (mark === '//') writeFileSync(file, code, { flag: 'wx' });
  else writeFileSync(file, edited(readFileSync(file, 'utf8').replaceAll('\r\n', '\n'), rest));
}

// Inside the repository, so that the files find its packages.
mkdirSync(join(root, '.cache'), { recursive: true });
const folder = mkdtempSync(join(root, '.cache/tutorial-'));
afterAll(() => rmSync(folder, { recursive: true }));

const steps: { title: string; project: string; files: string[] }[] = [];
for (const text of tutorial.text.split(/^## /m)) {
  const blocks = blocksOf({ ...tutorial, text }).filter(({ language }) => language !== 'sh');
  if (blocks.length === 0) continue;
  const project = join(folder, `${steps.length}`);
  cpSync(steps.at(-1)?.project ?? join(root, 'template'), project, { recursive: true });
  for (const { code } of blocks) follow(project, code);
  const files = readdirSync(project, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  steps.push({ title: text.split('\n')[0], project, files });
}

const { config } = ts.readConfigFile(join(root, 'template/tsconfig.json'), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, join(root, 'template'));
const program = ts.createProgram(
  steps.flatMap(({ project, files }) => files.map((name) => join(project, name))),
  { ...options, paths: PATHS, noUnusedLocals: true },
);

// What a callback throws ends up on the console.
beforeEach(() => void vi.spyOn(console, 'error').mockClear());
afterEach(() => expect(console.error).not.toHaveBeenCalled());

test('ends with a test of its own', () =>
  expect(existsSync(join(steps.at(-1)!.project, 'test/traps.test.ts'))).toBe(true));

describe.for(steps)('after $title', async ({ project, files }) => {
  test('the project compiles', () => {
    expect(files.flatMap((name) => errorsIn(program, join(project, name)).map((error) => `${name}, ${error}`))).toEqual(
      [],
    );
  });

  test('the page has every element that its code looks for', () => {
    const ids = readFileSync(join(project, 'src/page/main.ts'), 'utf8').match(/(?<=')#\w+/g)!;
    for (const id of ids) expect(readFileSync(join(project, 'index.html'), 'utf8')).toContain(`id="${id.slice(1)}"`);
  });

  for (const name of files.filter((name) => name.endsWith('.test.ts'))) await import(join(project, name));
});
