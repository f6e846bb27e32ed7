import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type ReplicationError, World } from 'replicore';
import { readSave, writeSave } from 'replicore/node';
import { build } from 'vite';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Random } from '../properties/random.js';
import { game, Score } from './game.js';

let folder: string;
let file: string;
beforeEach(() => void (file = join((folder = mkdtempSync(join(tmpdir(), 'replicore-saves-'))), 'world.save')));
afterEach(() => rmSync(folder, { recursive: true }));

function saveOf(points: number): Uint8Array {
  const world = new World(game);
  world.single(Score).get(Score).points = points;
  return world.save();
}

function pointsIn(save: Uint8Array | undefined): number {
  const world = new World(game);
  world.restore(save!);
  return world.single(Score).get(Score).points;
}

test('there is nothing at first, and then the newest save with the one before it', async () => {
  const nested = join(folder, 'a b/é/world.save');
  expect(await readSave(nested)).toBeUndefined();
  for (const points of [1, 2, 3]) await writeSave(pathToFileURL(nested), saveOf(points));
  expect([pointsIn(await readSave(nested)), pointsIn(readFileSync(`${nested}.previous`))]).toEqual([3, 2]);
  expect(readdirSync(join(folder, 'a b/é')).sort()).toEqual(['world.save', 'world.save.previous']);
  if (process.platform !== 'win32') expect(statSync(nested).mode & 0o077).toBe(0);
});

test('writes and reads that overlap keep their order', async () => {
  const results: Promise<unknown>[] = [];
  for (let points = 1; points <= 30; points++) {
    const save = saveOf(points);
    results.push(writeSave(file, save).then(() => expect(pointsIn(readFileSync(file))).toBeGreaterThanOrEqual(points)));
    save.fill(0);
    if (points % 7 === 0) results.push(readSave(file).then((read) => expect(pointsIn(read)).toBe(points)));
    if (points % 4 === 0) await new Promise(setImmediate);
  }
  await Promise.all(results);
  expect(pointsIn(await readSave(file))).toBe(30);
});

test.for([
  ['is cut off', (save: Uint8Array) => writeFileSync(file, save.subarray(0, 40))],
  ['is cut off', () => writeFileSync(file, '')],
  ['was altered', (save: Uint8Array) => writeFileSync(file, save.with(50, save[50] ^ 1))],
  ['is missing', () => rmSync(file)],
] as const)('a file that %s is refused by name, and the previous save loads', async ([words, damage]) => {
  for (const points of [1, 2]) await writeSave(file, saveOf(points));
  damage(saveOf(2));
  const errors: ReplicationError[] = [];
  expect(pointsIn(await readSave(file, { onError: (error) => errors.push(error) }))).toBe(1);
  expect(errors).toMatchObject([{ code: 'BAD_SAVE', message: expect.stringContaining(`${file} ${words}`) }]);
  await writeSave(file, saveOf(3));
  expect(pointsIn(readFileSync(`${file}.previous`))).toBe(1);
});

test('with no whole save left it throws, and a later write keeps the damaged file', async () => {
  writeFileSync(file, 'my notes');
  await expect(readSave(file)).rejects.toMatchObject({
    code: 'BAD_SAVE',
    message: expect.stringContaining('.previous is missing'),
  });
  await writeSave(file, saveOf(1));
  expect(readFileSync(`${file}.damaged`, 'utf8')).toBe('my notes');
});

test('a storage failure is SERVICE_FAILURE, loses nothing, and does not hold up the next write', async () => {
  await writeSave(file, saveOf(1));
  mkdirSync(`${file}.tmp`);
  const failure = { code: 'SERVICE_FAILURE', message: expect.stringContaining(folder), cause: expect.any(Error) };
  await expect(writeSave(file, saveOf(2))).rejects.toMatchObject(failure);
  await expect(readSave(folder)).rejects.toMatchObject(failure);
  expect(pointsIn(await readSave(file))).toBe(1);
  rmSync(`${file}.tmp`, { recursive: true });
  await writeSave(file, saveOf(3));
  expect(pointsIn(await readSave(file))).toBe(3);
});

test('only a whole save is written, and only to a path', async () => {
  await expect(writeSave(file, saveOf(1).subarray(0, 30))).rejects.toMatchObject({ code: 'BAD_SAVE' });
  await expect(writeSave('', saveOf(1))).rejects.toMatchObject({ code: 'BAD_ARGUMENT' });
  expect(readdirSync(folder)).toEqual([]);
});

test('a server killed with SIGKILL during a save, 50 times over, always restarts from a whole save', async () => {
  const pathOf = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
  await build({
    configFile: false,
    logLevel: 'silent',
    resolve: { alias: { replicore: pathOf('../../src/index.ts') } },
    build: {
      ssr: pathOf('saving-server.ts'),
      outDir: folder,
      rollupOptions: { output: { entryFileNames: 'server.mjs' } },
    },
  });
  const random = new Random(1);
  const run = (): string[][] => {
    const args = [join(folder, 'server.mjs'), file, String(random.int(1, 16))];
    const { stdout, stderr, signal } = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 });
    expect([stderr, signal]).toEqual(['', 'SIGKILL']);
    return stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' '));
  };
  let [durable, begun] = [0, 0];
  // A kill that falls between two writes is checked too, but does not count. The last run checks the last kill.
  for (let kills = 0; kills <= 50;) {
    const [first, ...rest] = run();
    expect(first).toEqual(['restored', '16', expect.any(String)]);
    expect(Number(first[2])).toBeGreaterThanOrEqual(durable);
    expect(Number(first[2])).toBeLessThanOrEqual(begun);
    durable = Number(rest.findLast(([word]) => word === 'written')?.[1] ?? first[2]);
    begun = Number(rest.at(-1)![1]);
    if (rest.at(-1)![0] === 'writing') kills++;
  }
  expect(durable).toBeGreaterThan(0);
}, 300_000);
