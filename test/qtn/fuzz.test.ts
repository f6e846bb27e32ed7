/** Whatever is done to the sample, the compiler points at a place or gives code that loads. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as replicore from 'replicore';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { batches, eachSeed, Random } from '../properties/random.js';
import { compileText, SAMPLE } from './project.js';

const texts = readdirSync(SAMPLE).map((name) => readFileSync(join(SAMPLE, name), 'utf8'));
const tokens = texts.join('\n').match(/\/\/.*|\/\*[^]*?\*\/|\w+|\s+|[^]/g)!;
const names = tokens.filter((token) => /^\w/.test(token));
const ODD = [
  ...'{}<>[]();,"#*?=\\`$\0\u2028é',
  '/*',
  '*/',
  '-1',
  '0x',
  '1e9',
  '__proto__',
  'class',
  't',
  'Input',
  'View',
];

function mutated(random: Random): string {
  const result = [...tokens];
  // Swapping one name for another gets past the parser, to the checks behind it.
  const isGentle = random.chance(0.6);
  for (let edits = random.int(1, isGentle ? 4 : 30); edits > 0; edits--) {
    const at = random.int(0, result.length - 1);
    if (!isGentle)
      result.splice(at, random.int(0, 3), ...random.several(0, 2, () => random.pick(random.pick([tokens, ODD]))));
    else {
      const [from, to] = [random.pick(names), random.pick(random.pick([names, ODD.slice(-5)]))];
      const isEverywhere = random.chance(0.5);
      result.forEach((token, i) => token === from && (isEverywhere || i > at) && (result[i] = to));
    }
  }
  return result.slice(0, isGentle || random.chance(0.8) ? undefined : random.int(0, result.length)).join('');
}

function load(files: ReadonlyMap<string, string>) {
  const modules = { replicore };
  for (const [name, text] of files) {
    const options = { compilerOptions: { module: ts.ModuleKind.CommonJS }, reportDiagnostics: true };
    const { outputText, diagnostics } = ts.transpileModule(text, options);
    expect(diagnostics).toEqual([]);
    new Function('exports', 'require', outputText)(
      (modules[`./${name.replace('.ts', '.js')}`] = {}),
      (id) => modules[id],
    );
  }
  return modules['./index.js'];
}

test.for(batches(60))('mutated projects, seeds %i to %i', ([first, last]) => {
  eachSeed(first, last, (seed) => {
    const text = mutated(new Random(seed));
    const { output, report, errors } = compileText(text);
    expect(output === undefined).toBe(errors.length > 0);
    if (output) expect(load(output.files).components).toBeInstanceOf(Array);
    for (const { line, excerpt, message } of text.includes('\0') ? [] : report.problems) {
      expect(excerpt).toContain(` ${line} | `);
      expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
      expect(message).not.toMatch(/undefined|NaN|\[object/);
    }
  });
});
