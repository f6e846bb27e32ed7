/** What the compiler says of bad files, and what it makes of unusual ones. */
import { describe, expect, test } from 'vitest';
import { formatProblem } from '../../src/text/problem.js';
import { compileText } from './project.js';

const times = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => make(i)).join('\n');

test.each([
  [
    'componet A { int x; }',
    '1:1 Expected a declaration, such as "component" or "struct", but found "componet". Did you mean "component"?',
  ],
  ['synced evnt A {}', '1:8 Expected "event", but found "evnt". Did you mean "event"?'],
  ['singleton struct A {}', '1:11 Expected "component", but found "struct".'],
  ['component A {\n  int x\n  int y;\n}', '2:8 Expected ";" after "x".'],
  ['component A { int x = 5; }', '1:21 Expected ";" after "x", but found "=". A field has no default'],
  ['component A { int x, y; }', '1:20 Expected ";" after "x", but found ",". Declare each field by itself.'],
  ['component A { int x； }', '1:20 Expected ";" after "x", but found "；" (U+FF1B).'],
  ['component A { int x;\ncomponent B {}', '1:13 This "{" is not closed: expected "}" before "component".'],
  ['component A { int x;', '1:13 This "{" is not closed: expected "}" before the end of the file.'],
  ['component A', '1:12 Expected "{", but found the end of the file.'],
  [
    'component A {}\n/* open',
    '2:1 Expected a declaration, such as "component" or "struct", but found a comment that no */ closes.',
  ],
  ['[Tooltip("open)]\nstruct A {}', '1:10 Expected ")", but found a string that no quote closes.'],
  ['enum A { X\n Y }', '1:11 Expected "," after "X".'],
  ['signal A(int x int y);', '1:16 Expected "," or ")", but found "int".'],
  ['#defin A 1', '1:1 "#defin" is not a directive. Did you mean "#define"?'],
  ['#pragma max_players 0', '1:21 The number of players is 0, but must be 1 or more.'],
  ['#define A 1 + 2', '1:13 A constant is a name and one number'],
  ['#define A', '1:10 A constant is a name and one number'],
  ['#define A 1\n#define A 2', '2:9 A is declared twice: first at game.qtn:1:9.'],
  ['#define A 99999999999.5', '1:11 An FP lies between'],
  ['#define SEATS 4\nstruct A { array<int>[SEAT] x; }', '2:23 There is no constant SEAT. Did you mean "SEATS"?'],
  ['#define N 1.5\nstruct A { bitset[N] x; }', '2:19 N, which is 1.5, has a fraction.'],
  ['struct A { array<int>[0] x; }', '1:23 This size is 0, but must be from 1 to 65536.'],
  ['struct A { bitset[99999999999999999999] x; }', '1:19 This size is 99999999999999999999, but must be'],
  ['struct A { QString<2> x; }', '1:20 This size is 2, but must be from 4'],
  ['enum Heat { X } struct A { array<int>[enum_count<Haet>] x; }', '1:50 There is no enum Haet. Did you mean "Heat"?'],
  ['struct A { List<int> x; }', '1:12 There is no type List<…>. Did you mean "list"?'],
  ['struct A { dictionary<int> x; }', '1:12 This type is written dictionary<Key, Value>.'],
  ['struct A { array<int> x; }', '1:12 This type is written array<Type>[size].'],
  ['struct A { int[4] x; }', '1:12 int takes no size.'],
  ['struct A { list<5> x; }', '1:17 Expected a type, but found the number 5.'],
  ['struct Gauge {} struct A : Guage {}', '1:28 There is no struct Guage to inherit from. Did you mean "Gauge"?'],
  ['struct B {} component A : B {}', '1:27 A component has no base.'],
  ['struct A {} component A {}', '1:23 A is declared twice: first at game.qtn:1:8.'],
  ['struct B { int x; } struct A : B { FP x; }', '1:39 A.x is declared twice: first at game.qtn:1:16.'],
  ['input { int x; } input { FP x; }', '1:29 input.x is declared twice'],
  ['signal A(int x); signal A(FP x);', '1:25 A is declared twice'],
  ['enum A : Bite { X }', '1:10 An enum\'s base is an integer type, and Bite is not one. Did you mean "Byte"?'],
  ['enum A : Byte { X = 255, Y }', '1:26 Y is 256, but Byte runs from 0 to 255.'],
  ['flags A : Byte { X = 8 }', "1:22 X is bit 8, but the bits run from 0 to 7. In flags a number is a bit's index"],
  ['flags A { X = 99999999999 }', '1:15 X is bit 99999999999'],
  ['struct A { A a; }', '1:12 A contains itself: A → A.'],
  ['struct A { B b; } union B { array<A>[2] a; }', '1:29 A contains itself: A → B → A.'],
  ['event A : B {} event B : A {}', '1:26 A inherits from itself: A → B → A.'],
  [`struct ${'a'.repeat(151)} {}`, '1:8 A name or number has at most 150 characters.'],
])('%j', (text, error) => {
  const { errors, output } = compileText(text);
  expect(errors.map((found) => found.slice(0, error.length))).toEqual([error]);
  expect(output).toBeUndefined();
});

test('a problem shows its place and its line', () => {
  const { report } = compileText('component Ship {\n\tFPVectr2 Drift;\n}');
  expect(report.problems.map(formatProblem)).toEqual([
    expect.stringMatching(
      /^game.qtn:2:2: warning: .* FPVectr2.* Did you mean "FPVector2"\? .*\n {2}2 \| {3}FPVectr2 Drift;\n {4}\| {3}\^{8}$/,
    ),
  ]);
});

test('one run reports every problem, and none that follows from another', () => {
  const { errors, warnings } = compileText(
    [
      'strct Base { int a; }',
      'struct B : Base { int; FP b }',
      'enum C { 1, X = Y }',
      'component D { Base e; list f; }',
    ].join('\n'),
  );
  expect(errors.map((error) => error.split(' ')[0])).toEqual(['1:1', '2:22', '3:10', '3:17', '4:23']);
  expect(warnings).toEqual([]);
});

describe('a project past a limit is refused', () => {
  test.each([
    ['nested in one field', `struct A { ${'list<'.repeat(100_000)}int x; }`, 'Types nest at most 64 deep'],
    ['a long chain', times(20_000, (i) => `struct S${i} { S${i + 1} x; }`), 'nests types more than 64 deep'],
    ['a long cycle', times(20_000, (i) => `struct S${i} { S${(i + 1) % 20_000} x; }`), 'S0 contains itself'],
    ['doubling', times(60, (i) => `struct S${i} { S${i + 1} a; S${i + 1} b; }`), 'more than 262144 values'],
    ['arrays of arrays', 'struct A { array<bitset[65536]>[65536] x; }', 'more than 262144 values'],
    [
      'many heirs',
      `struct A { ${times(5000, (i) => `int f${i};`)} } ${times(5000, (i) => `struct S${i} : A {}`)}`,
      'the project holds more',
    ],
  ])('%s', (_, text, error) => expect(compileText(text).errors[0]).toContain(error));

  test('and so is the list of its errors', () => {
    expect(compileText(times(50_000, () => 'struct {}')).errors).toHaveLength(500);
  });
});

test.each([
  [
    'struct Tree { list<Tree> Branches; }',
    'Branches: t.list(t.optional(t.json()))',
    'a field type cannot contain itself',
  ],
  ['struct A { B b; } struct B { dictionary<int, A> a; }', 'b: t.struct(B)', 'B.a leads back to B'],
  ['struct A { hash_set<FPVector2> x; }', 'x: t.list(t.vec2(', 'Keep its keys distinct yourself'],
  ['input { button Jump; } input { button Jump; }', 'Input = {\n  Jump: t.button(),\n}', 'the two are one field'],
  ['struct A { ComponentPrototypeRef<Body> x; }', 'x: t.prototypeRef()', 'this takes any prototype'],
])('%j compiles with a warning', (source, code, warning) => {
  expect(compileText(source)).toMatchObject({
    text: expect.stringContaining(code),
    warnings: [expect.stringContaining(warning)],
  });
});

describe('however a file is saved, the output is the same', () => {
  const text = '// écluse\n#define N 2\ncomponent Écluse {\n  array<FP>[N] 水位;\n}\nenum Côté { A, B }\n';
  const utf16 = Buffer.from(text, 'utf16le');
  test.each(
    Object.entries({
      'a BOM': Buffer.from(`\ufeff${text}`),
      CRLF: text.replaceAll('\n', '\r\n'),
      CR: text.replaceAll('\n', '\r'),
      'UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le'),
      'UTF-16 without a BOM': utf16,
      'UTF-16, big-endian': Buffer.from(utf16).swap16(),
      'decomposed accents': text.normalize('NFD'),
      'no-break spaces': text.replaceAll(' ', '\u00a0'),
      'a trailing comma': text.replace('B }', 'B, }'),
      'public fields': text.replace('array', 'public array'),
      'a comment in Windows-1252': Buffer.concat([Buffer.from('// écluse\n', 'latin1'), Buffer.from(text)]),
    }),
  )('%s', (_, content) => {
    expect(compileText(content)).toMatchObject({ warnings: [], text: compileText(text).text });
    expect(compileText(content).text).toContain('水位: t.array(t.fixed(), 2)');
  });

  test('but a name in a legacy encoding is not guessed at', () => {
    expect(compileText(Buffer.from('struct Côté {}', 'latin1')).errors).toEqual([
      expect.stringMatching(/^1:9 .*Windows-1252/),
    ]);
  });
});

test('of two numbers of players the last counts, with a warning', () => {
  const { warnings, text } = compileText('#pragma max_players 4\n#pragma max_players 4\n#pragma player_count 8');
  expect(warnings).toEqual(['3:22 This replaces the 4 players of game.qtn:2:21. Keep one of the two.']);
  expect(text).toContain('maxPlayers = 8;');
});
