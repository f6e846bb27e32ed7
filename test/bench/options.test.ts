import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parseOptions } from '../../bench/options.js';
import { createScratch } from './scratch.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { folder, write } = createScratch();
const trace = write('walk.txt', '1 0 0 0 1\n1 1 0 1 1\n1 2 0 2 1\n');
const parse = (line: string) => parseOptions(line.split(' '), folder);

function bench(line: string) {
  const args = ['--import', 'tsx', 'bench/run.ts', ...line.split(' ')];
  return spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8', env: { ...process.env, INIT_CWD: folder } });
}

test.each([
  ['--workloads rooom', /Unknown workload "rooom". Choose from room, /],
  ['--workloads constructor', /Unknown workload/],
  ['--workloads trace', /Add --trace FILE/],
  ['--only colyseus', /Unknown engine "colyseus". Choose from .*colyseus-map/],
  ['--engine none.ts', /none.ts does not exist/],
  ['--engine walk.txt', /is not a .mjs, .js or .ts file/],
  ['--scale big', /--scale must be a number above 0, not "big"/],
  ['--scale -1', /--scale must be a number above 0/],
  ['--scale --runs 2', /--scale needs a value/],
  ['--runs 0', /--runs must be a whole number/],
  ['--seed 1.5', /--seed must be a whole number/],
  ['--trace none.txt', /none.txt: there is no such file/],
  ['--trace-unit 0.01', /Add --trace FILE/],
  ['--json none/out.json', /there is no folder/],
  ['--fast', /Unknown option --fast/],
  ['room', /Options go after "--"/],
])('%s is refused', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});

test('a trace runs alone, unless other workloads are named', () => {
  expect(parse('--trace walk.txt')).toMatchObject({ workloads: ['trace'], trace: { file: trace } });
  expect(parse('--trace walk.txt --workloads room')).toMatchObject({ workloads: ['room', 'trace'] });
});

test('a mistake prints one line and nothing else', () => {
  const stderr = '--scale must be a number above 0, not "big".\n';
  expect(bench('--scale big')).toMatchObject({ status: 2, stdout: '', stderr });
});

test("an adapter, a trace and the output are found from the user's folder", () => {
  write('mine.ts', `export * from ${JSON.stringify(join(root, 'bench/engines/limit.ts'))};`);
  expect(bench('--only mine --engine mine.ts --trace walk.txt --json out.json').stderr).toBe('');
  const figure = expect.any(Number);
  const run = { serverMs: figure, serverP99Ms: figure, clientMs: figure, bytes: figure, heapPerEntity: null, held: 1 };
  const results = JSON.parse(readFileSync(join(folder, 'out.json'), 'utf8'));
  expect(results).toEqual([{ workload: 'trace', engine: 'mine', runs: [run] }]);
});

test('the seed reaches the measuring process', () => {
  function bytesWith(seed: number) {
    bench(`--only limit --workloads join --scale 0.05 --seed ${seed} --json seed.json`);
    return JSON.parse(readFileSync(join(folder, 'seed.json'), 'utf8'))[0].runs[0].bytes;
  }
  expect(bytesWith(1)).not.toBe(bytesWith(2));
});
