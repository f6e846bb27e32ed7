/** The manual's code compiles and runs, and the manual names all that the package exports. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { t } from 'replicore';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { SESSION_CODES } from '../../src/errors.js';
import { resolveLimits } from '../../src/limits.js';
import { HOST_DEFAULTS } from '../../src/node/host-limits.js';
import { WIRE_VERSION } from '../../src/wire/packets.js';
import { RESIDUALS } from '../../src/wire/residuals.js';
import { ENTRY_POINTS, errorsIn, exportsOf, programOf, stringsOf } from './compiler.js';
import { type Example, examplesOf, pages, root, tutorial } from './pages.js';

// Inside the project, so that the files find its packages.
mkdirSync(join(root, '.cache'), { recursive: true });
const folder = mkdtempSync(join(root, '.cache/docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

const examples = pages.filter((page) => page !== tutorial).flatMap(examplesOf);
const fileOf = ({ name }: Example): string => join(folder, name);
for (const example of examples) {
  mkdirSync(dirname(fileOf(example)), { recursive: true });
  writeFileSync(fileOf(example), example.lines.join('\n'), { flag: 'wx' });
}
const program = programOf(examples.map(fileOf));

// What a callback throws, a failed assertion included, ends up on the console.
beforeEach(() => {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(console, 'error').mockClear();
});
afterEach(() => expect(console.error).not.toHaveBeenCalled());

describe.for(examples)('$name', async (example) => {
  test('compiles', () => expect(errorsIn(program, fileOf(example))).toEqual([]));

  const needsSockets = example.lines.some((line) => /from 'replicore\/(node|client)'/.test(line));
  if (example.name.endsWith('.test.ts')) await import(fileOf(example));
  else if (!needsSockets) test('runs', () => expect(import(fileOf(example))).resolves.toBeDefined());
});

describe('the manual', () => {
  const textOf = (path: string): string => pages.find((page) => page.path === `docs/${path}`)!.text;
  const lacking = (text: string, names: string[], pattern: (name: string) => string): string[] => {
    expect(names).not.toEqual([]);
    return names.filter((name) => !new RegExp(pattern(name), 'm').test(text));
  };

  test.for(Object.entries(ENTRY_POINTS))('names every export of %s', ([, file]) => {
    const manual = pages.map(({ text }) => text).join('\n');
    expect(lacking(manual, exportsOf(program, file), (name) => `\`(new )?${name}[\`(<.]`)).toEqual([]);
  });

  test('has a row for every error code', () => {
    const codes = stringsOf(program, join(root, 'src/errors.ts'), 'ErrorCode');
    expect(lacking(textOf('sessions.md'), codes, (code) => `^\\| \`${code}\``)).toEqual([]);
  });

  test('has a row for every field type', () => {
    expect(lacking(textOf('fields.md'), Object.keys(t), (name) => `^\\| \`t\\.${name}[(<]`)).toEqual([]);
  });

  test.for([
    ['sessions.md', resolveLimits()],
    ['operations.md', HOST_DEFAULTS],
  ] as const)('gives every limit with its default in %s', ([page, limits]) => {
    const rows = Object.entries(limits).map(([name, value]) => `\`${name}\` +\\| ${value.toLocaleString('en')} `);
    expect(lacking(textOf(page), rows, (row) => row)).toEqual([]);
  });

  test('describes the current wire version', () => {
    expect(textOf('wire-format.md')).toContain(`wire version ${WIRE_VERSION}.`);
  });

  test('lists the session codes in their order on the wire', () => {
    const rows = [...textOf('sessions.md').matchAll(/^\| `([A-Z_]+)`/gm)].map(([, code]) => code);
    expect(rows.slice(0, SESSION_CODES.length)).toEqual(SESSION_CODES);
  });

  test.for([1, 2, 3, 4])('builds the motion code for %i lanes as the engine does', async (lanes) => {
    const { codeFor } = await import(join(folder, 'wire-format/code.ts'));
    const { encode } = RESIDUALS.CODES[lanes - 1];
    const bitsOf = (entry: number): string =>
      Array.from({ length: entry & 15 }, (_, i) => (entry >> (4 + i)) & 1).join('');
    const symbols = [...Array(4 ** lanes).keys(), RESIDUALS.ESCAPE];
    expect(codeFor(lanes)).toEqual(new Map(symbols.map((symbol) => [symbol, bitsOf(encode[symbol])])));
  });
});
