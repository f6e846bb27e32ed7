/** The manual's code compiles and runs, and the manual names all that the package exports. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { t } from 'replicore';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ENTRY_POINTS, programOf } from '../../scripts/reference/api.js';
import { referenceOf } from '../../scripts/reference/page.js';
import { SESSION_CODES } from '../../src/errors.js';
import { resolveLimits } from '../../src/limits.js';
import { HOST_DEFAULTS } from '../../src/node/host-limits.js';
import { WIRE_VERSION } from '../../src/wire/packets.js';
import { RESIDUALS } from '../../src/wire/residuals.js';
import { errorsIn, exportsOf, stringsOf } from './compiler.js';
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
const NODE_CLIENT = join(root, 'src/node/client.ts');
const CARELESS = join(folder, 'careless.ts');
writeFileSync(
  CARELESS,
  '/** Known. */\nexport class Known {\n/** Told. */\ntold = 1;\nuntold(): void {}\n}\nexport const Stray = 1;',
);
const program = programOf([...examples.map(fileOf), NODE_CLIENT, CARELESS]);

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

  test('has the reference that the sources give', () => {
    const { text, problems } = referenceOf(program, ENTRY_POINTS);
    expect(problems).toEqual([]);
    expect(textOf('reference.md'), 'docs/reference.md is out of date: run npm run reference').toBe(text);
  });

  test('is not made while an export or a member would lack a proper entry', () => {
    const { problems } = referenceOf(program, { made: CARELESS }, { made: { All: { 'world.md': 'Known Gone' } } });
    expect(problems).toEqual([
      expect.stringMatching(/^Add Stray of made/),
      expect.stringMatching(/^made has no Gone/),
      expect.stringMatching(/careless.ts:5: untold\(\) is public/),
      expect.stringMatching(/careless.ts:7: Stray is public/),
    ]);
  });

  test('holds for replicore/client in Node too', () => {
    expect(exportsOf(program, NODE_CLIENT).sort()).toEqual(exportsOf(program, ENTRY_POINTS['replicore/client']).sort());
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
