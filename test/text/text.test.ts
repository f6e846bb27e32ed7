import { expect, test } from 'vitest';
import { MAX_FILE_BYTES } from '../../src/limits.js';
import { readSource } from '../../src/text/decode.js';
import { formatProblem } from '../../src/text/problem.js';
import { Source } from '../../src/text/source.js';
import { closest, didYouMean } from '../../src/text/suggest.js';

const TEXT = '// 門 é 🙂\n{ "a": 1 }\n';
const le = (text: string) => Buffer.from(text, 'utf16le');

test.for([
  ['UTF-8', Buffer.from(TEXT), 'utf-8', false],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${TEXT}`), 'utf-8', true],
  ['a string with a BOM', `\ufeff${TEXT}`, 'utf-8', true],
  ['UTF-16LE', le(TEXT), 'utf-16le', false],
  ['UTF-16LE with a BOM', le(`\ufeff${TEXT}`), 'utf-16le', true],
  ['UTF-16BE', le(TEXT).swap16(), 'utf-16be', false],
  ['UTF-16BE with a BOM', le(`\ufeff${TEXT}`).swap16(), 'utf-16be', true],
] as const)('%s reads as the same text', ([, content, encoding, hasBom]) => {
  expect(readSource('f', content)).toMatchObject({ text: TEXT, form: { encoding, hasBom, newline: '\n' } });
});

test.for(['\r\n', '\r'])('line ends %j are read as \\n, and remembered', (newline) => {
  expect(readSource('f', le(TEXT.replaceAll('\n', newline)))).toMatchObject({ text: TEXT, form: { newline } });
});

test.for([
  [Buffer.from('{\r\n  "café": 1 }', 'latin1'), /^f:2:7: error: The byte 0xE9 is not UTF-8/],
  [Buffer.concat([Buffer.from('\ufffd ok '), Buffer.of(0xef, 0xbf)]), /^f:1:6: error: The byte 0xEF/],
  [le('\ufeffabc').subarray(0, 7), /^f:1:3: error: This is not valid UTF-16/],
  [Buffer.of(0xff, 0xfe, 0, 0, 65, 0, 0, 0), /UTF-32/],
  [Buffer.of(0x1f, 0x8b, 8, 0), /compressed/],
  [Buffer.of(0x89, 0x50, 0, 0, 0xff, 1), /not text/],
  [le('{}').toString(), /UTF-16 does when read as UTF-8/],
  [new Uint8Array(MAX_FILE_BYTES + 1), /the limit is 64 MiB/],
] as const)('what is not text is refused with its cause (%#)', ([content, message]) => {
  expect(() => readSource('f', content)).toThrow(message);
});

test('a problem shows its line, with a caret under the place', () => {
  const problem = new Source('a.json', 'one\n\t"門": helth\n').problem(10, 5, 'Wrong.');
  expect(formatProblem(problem)).toBe('a.json:2:7: error: Wrong.\n  2 |   "門": helth\n    |         ^^^^^');
});

test('a long line is cut, and a file cannot steer the terminal', () => {
  const text = formatProblem(
    new Source('a', `${'x'.repeat(9000)}\u001b[2J${'y'.repeat(9000)}`).problem(9000, 1, 'No.'),
  );
  expect(text.length).toBeLessThan(300);
  expect(text).toContain('x\ufffd[2Jy');
});

test('a suggestion is near, or there is none', () => {
  const names = ['Health', 'Wealth', 'MaxNitro', 'hp', 'Café'];
  const asked = ['Haelth', 'max_nitro', 'HP', 'Cafe', 'Armour', 'x'];
  expect(asked.map((name) => closest(name, names))).toEqual(['Health', 'MaxNitro', 'hp', 'Café', undefined, undefined]);
  expect([didYouMean('Helth', names), didYouMean('Armour', names)]).toEqual([' Did you mean "Health"?', '']);
});
