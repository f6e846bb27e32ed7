import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { sampleAllocations } from '../../bench/garbage/sampler.js';
import { CASES } from '../../bench/scale/cases.js';
import { createScratch } from './scratch.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { folder, write } = createScratch();

function bench(line: string) {
  const [name, ...args] = line.split(' ');
  return spawnSync(process.execPath, ['--import', 'tsx', `bench/${name}/run.ts`, ...args], {
    cwd: root,
    encoding: 'utf8',
    env: { ...process.env, CHROMIUM: '' },
  });
}

test.each([
  ['rough --kinds health --ticks 2', /^\| health( \| [\d.]+){6} \|$/m],
  ['garbage --workloads room --scale 0.02 --warm-up 2 --ticks 5', /^\| room \| replicore( \| [\d,]+){4} \|$/m],
  ['scale --cases tenfold --scale 0.01 --ticks 3', /^\| tenfold \| replicore \| 200 → 2,000 \| 5 → 50 \| \d/m],
  ['inspector --entities 400 --seconds 0.1', /^\| The whole map \| [\d.]+ \| [\d.]+ \|$/m],
])('%s prints its table', (line, row) => {
  expect(bench(line)).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(row) });
});

test('sockets seats real and light clients, and checks them', () => {
  const { status, stdout } = bench('sockets --only replicore --clients 32 --trial 0.2 --world-entities 400');
  // Whether they were held depends on the machine.
  expect(stdout).toMatch(/\| world \| replicore \| .*32.*\n\| rooms \| replicore \| .*32/);
  expect(status).toBe(0);
});

test('publish rewrites a page and draws its chart', () => {
  const run = (ms: number) => ({
    serverMs: ms,
    serverP99Ms: ms,
    clientMs: ms,
    bytes: ms,
    heapPerEntity: null,
    held: 1,
  });
  const results = Object.entries({ replicore: 2, 'colyseus-map': 14 }).map(([engine, ms]) => ({
    workload: 'room',
    engine,
    runs: [run(ms)],
  }));
  const page = write('speed.md', '# Speed\n\n| workload | server time |\n| - | - |\n| old | 1 |\n');
  const { status, stdout } = bench(`publish --json ${write('run.json', JSON.stringify(results))} --page ${page}`);
  expect(status).toBe(0);
  expect(readFileSync(page, 'utf8')).toMatch(/^# Speed\n[^]*\| room +\| +7 \|/);
  expect(readFileSync(join(folder, 'speed.svg'), 'utf8')).toContain('>7</text>');
  expect(stdout).toContain('| room | colyseus-map | 14 |');
  expect(bench(`publish --json ${page}`)).toMatchObject({ status: 2, stderr: expect.stringMatching(/^--json: .*\n$/) });
});

test('the sampler finds garbage that has been collected, and its place', async () => {
  let last;
  function litter() {
    for (let i = 0; i < 5000; i++) last = new Array(1000).fill(i);
  }
  const [largest] = await sampleAllocations(litter);
  expect(last).toHaveLength(1000);
  expect(largest.place).toMatch(/^litter .*commands\.test\.ts/);
  expect(largest.bytes / 40e6).toBeCloseTo(1, 1);
});

test.each(['still', 'still-between', 'still-unseen'])('%s adds entities and nothing else', (name) => {
  const [plain, grown] = CASES[name]({ scale: 0.003, seed: 1, ticks: 2 });
  expect(new Set(grown.initial.map(({ id }) => id)).size).toBe(plain.initial.length + 3000);
  expect(grown.ticks).toBe(plain.ticks);
});
