import { expect, test } from 'vitest';
import { ratioTable } from '../../bench/report.js';

function result(engine: string, serverMs: number, clientMs: number, bytes: number) {
  const run = { serverMs, serverP99Ms: serverMs, clientMs, bytes, heapPerEntity: null, held: 1 };
  return { workload: 'room', engine, runs: [run] };
}

const ours = result('replicore', 1, 2, 100);
const peers = [result('colyseus-map', 3, 20, 900), result('colyseus-collection', 4, 10, 800), result('limit', 1, 1, 1)];

test('each ratio takes the better Colyseus adapter', () => {
  expect(ratioTable([ours, ...peers])).toContain('| room | 3 | 5 | 8 |');
});

test('there are no ratios unless both sides have figures', () => {
  expect(ratioTable([ours])).toBeUndefined();
  expect(ratioTable([{ ...ours, runs: [{ note: 'FAILED' }] }, ...peers])).toBeUndefined();
});
