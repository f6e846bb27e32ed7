import { expect, test } from 'vitest';
import { truth } from '../../bench/check.js';
import { loadTrace } from '../../bench/workloads/index.js';
import { createScratch } from './scratch.js';

const { write } = createScratch();
const load = (content: string | Uint8Array, unit?: number) => loadTrace(write('walk.txt', content), { unit });

const ROWS = ['1 0 -1.5 2.25 1.75', '1 1 -1.25 2.5 1.75', '2 0 3 4 1.5', '2 1 3 4.5 1.5', '2 2 3 5 1.5', '3 2 0 0 0'];
const PLAIN = `${ROWS.join('\n')}\n`;
const separatedBy = (separator: string) => PLAIN.replaceAll(' ', separator);
const frameFirst = PLAIN.replace(/^(\d) (\d)/gm, '$2 $1');

test('frames become ticks, round the middle of the map, with z as the height', () => {
  const workload = load(PLAIN);
  expect(workload).toMatchObject({ name: 'trace', hz: 30, capacity: 3 });
  expect([...truth(workload, 1).values()]).toMatchObject([
    { id: 0, x: 1022.75, y: 1.75, z: 1026.5, yaw: Math.fround(Math.PI / 4) },
    { id: 1, x: 1027, y: 1.5, z: 1028.5, yaw: 0 },
  ]);
  expect([...truth(workload, 2).keys()]).toEqual([1, 2]);
});

test.each(
  Object.entries({
    CRLF: PLAIN.replaceAll('\n', '\r\n'),
    CR: PLAIN.replaceAll('\n', '\r'),
    'a byte-order mark': `\ufeff${PLAIN}`,
    'UTF-16 LE': Buffer.from(`\ufeff${PLAIN}`, 'utf16le'),
    'UTF-16 BE': Buffer.from(`\ufeff${PLAIN}`, 'utf16le').swap16(),
    'UTF-16 without a mark': Buffer.from(PLAIN, 'utf16le'),
    tabs: separatedBy('\t'),
    'runs of tabs and spaces': separatedBy(' \t\t '),
    'blank lines': PLAIN.replaceAll('\n', '\n \n;;;;\n'),
    'unsorted rows': ROWS.toReversed().join('\n'),
    'a repeated row': PLAIN + ROWS[0],
    commas: separatedBy(', '),
    semicolons: separatedBy(';'),
    'semicolons and decimal commas': separatedBy(';').replaceAll('.', ','),
    'spaces and decimal commas': PLAIN.replaceAll('.', ','),
    'quoted cells': separatedBy(',').replace(/[^,\n]+/g, '"$&"'),
    'further columns': separatedBy(',').replaceAll('\n', ',"Doe, J",\n'),
    'a header': `ID,Frame,X,Y,Z\n${separatedBy(',')}`,
    'a header in another order': `frame id x y z\n${frameFirst}`,
    'a commented header in another order': `# FR ID X Y Z\n${frameFirst}`,
    'prose about the columns': `# columns are id frame x y z\n${PLAIN}`,
  }),
)('a trace with %s reads the same', (_, content) => {
  expect(load(content)).toEqual(load(PLAIN));
});

test.each([
  ['#framerate: 16', 16],
  ['# framerate: 27.8 (average)', 27.8],
  ['# Framerate: 12,5 fps', 12.5],
])('%s sets the rate', (comment, hz) => {
  expect(load(`${comment}\n${PLAIN}`).hz).toBe(hz);
});

test('the unit comes from the option, or else from the header', () => {
  const centimetres = '# id frame x/cm y/cm z/cm\n1 0 200 0 150\n1 1 200 0 150';
  expect(load(centimetres).initial).toMatchObject([{ x: 1026, y: 1.5 }]);
  expect(load(centimetres, 0.5).initial).toMatchObject([{ x: 1124, y: 75 }]);
});

test.each([
  ['', /walk.txt: the trace has no rows/],
  [ROWS[0], /walk.txt: the trace has only one frame/],
  ['PK\x03\x04\0\0', /walk.txt: this is not UTF-8 or UTF-16 text/],
  [`${PLAIN}4 0 1 1`, /walk.txt:7: this row has 4 of the 5 columns/],
  [`${PLAIN}4 0 1 234.5 1 1`, /walk.txt:7: this row has 6 columns, but line 1 has 5/],
  [`${PLAIN}4 0 0x10 1 1`, /walk.txt:7: x is "0x10", not a number/],
  [`${PLAIN}4 0.5 1 1 1`, /walk.txt:7: frame is "0.5", not a whole number/],
  [`${PLAIN}4 0 1,5 1 1`, /walk.txt:7: 1,5 has "," where line 1 has "."/],
  [`${PLAIN}1 0 9 9 9`, /walk.txt:7: id 1 already has another position in frame 0, on line 1/],
  ['1\t0\t1\t1\t1\t7\n1\t1\t\t1\t1\t7', /walk.txt:2: x is empty/],
  ['1\t0\t\t1\t1\t7\n1\t1\t1\t1\t1\t7', /walk.txt:1: x is empty/],
  ['1;0;1,234;0;0\n1;1;1,235;0;0', /walk.txt:1: the comma in 1,234 may mark decimals or thousands/],
  [`id time x y z\n${PLAIN}`, /walk.txt:1: .* no "frame" column/],
  [`id frame x/ft y/ft z/ft\n${PLAIN}`, /walk.txt:1: the unit "ft" is unknown.*--trace-unit/],
  [`# framerate: fast\n${PLAIN}`, /walk.txt:1: the framerate "fast"/],
  [`${PLAIN}4 0 4100 0 0`, /walk.txt:7: x is 4100 m, outside .*fixed-width.*--trace-unit/],
  [`${PLAIN}4 0 0 0 -1`, /walk.txt:7: z is -1 m, outside the 0 to 256 m/],
  ['1 0 -900 0 0\n1 1 900 0 0', /walk.txt:2: id 1 jumps/],
])('bad trace %# is refused with its place and cause', (content, message) => {
  expect(() => load(content)).toThrow(message);
});
