import { expect, test } from 'vitest';
import { drawChart } from '../../bench/publish/chart.js';
import { replaceTable } from '../../bench/publish/page.js';
import { columnsTable, ratiosOf, ratioTable } from '../../bench/report.js';

function result(engine: string, serverMs: number, clientMs: number, bytes: number) {
  const run = { serverMs, serverP99Ms: serverMs, clientMs, bytes, heapPerEntity: null, held: 1 };
  return { workload: 'room', engine, runs: [run] };
}

const ours = result('replicore', 1, 2, 100);
const peers = [result('colyseus-map', 3, 20, 900), result('colyseus-collection', 4, 10, 800), result('limit', 1, 1, 1)];

test('each ratio takes the better Colyseus adapter', () => {
  expect(ratioTable([ours, ...peers])).toContain('| room | 3 | 3 | 5 | 10 | 8 | 800 |');
});

test('there are no ratios unless both sides have figures', () => {
  expect(ratioTable([ours])).toBeUndefined();
  expect(ratioTable([{ ...ours, runs: [{ note: 'FAILED' }] }, ...peers])).toBeUndefined();
});

test('columns are compared with the better bitecs adapter', () => {
  const ways = [
    result('replicore-columns', 0.5, 1, 1),
    result('bitecs-diff', 5, 1, 1),
    result('bitecs-dirty', 2, 1, 1),
  ];
  expect(columnsTable([ours, ...ways])).toContain('| room | 0.5 | 0.5 | 0.25 |  |');
});

test('a table replaces the one that starts with the same two titles', () => {
  const page =
    'One\n\n| a   | c |\n| - | - |\n| 1 | 2 |\n\nTwo\n\n| a   | b | old |\n| - | - | - |\n| 3 | 4 | 5 |\n\nEnd\n';
  const table = '| a | b |\n| - | - |\n| $& | 7 |';
  expect(replaceTable(page, table)).toBe(`One\n\n| a   | c |\n| - | - |\n| 1 | 2 |\n\nTwo\n\n${table}\n\nEnd\n`);
  expect(replaceTable(page, '| x | y |\n| - | - |')).toBeUndefined();
});

test('the chart shows each ratio, does without the limit, and keeps names as text', () => {
  const svg = drawChart(ratiosOf([ours, peers[0]].map((one) => ({ ...one, workload: '<a&b>' }))));
  for (const text of ['&#60;a&#38;b&#62;', '3', '10', '9']) expect(svg).toContain(`>${text}</text>`);
  expect(svg).not.toContain('NaN');
});
