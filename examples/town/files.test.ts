/** The town's files, through the built command, as `npm start` runs it. */
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { moveCircle } from './shared/collision.js';
import { CART_RADIUS, PLAYER_RADIUS } from './shared/kinds.js';
import { town } from './shared/map.js';
import { distance, toWorld, type Point } from './shared/space.js';

const here = fileURLToPath(new URL('.', import.meta.url));
const command = join(here, '../../dist/cli/main.js');

const replicore = (cwd: string, ...args: string[]) =>
  promisify(execFile)(process.execPath, [command, ...args], { cwd });
const contentsOf = (folder: string) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);

test('generated/ is what the .qtn files compile to', async () => {
  const copy = mkdtempSync(join(tmpdir(), 'town-gen-'));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const path of ['shared/vehicle', 'generated/Vehicle.extension.ts']) {
    cpSync(join(here, path), join(copy, path), { recursive: true });
  }
  await replicore(copy, 'gen', 'shared/vehicle', '--out', 'generated', '--strict');
  expect(contentsOf(join(here, 'generated')), 'npm start renews it').toEqual(contentsOf(join(copy, 'generated')));
});

test('replicore check finds no problem', async () => {
  const { stdout } = await replicore(here, 'check', 'shared/game.ts', 'assets');
  expect(stdout).toMatch(/2 named prototypes, \d+ prefabs and 1 map: no problems/);
});

test('the map leaves every start, doorstep and parked cart clear', () => {
  const isBlocked = (radius: number) => (at: Point) => {
    const body = { ...at };
    moveCircle(town, body, 0, 0, radius, () => false);
    return distance(body, at) > 0;
  };
  const doorsteps = town.houses.map(({ door }) => toWorld(door, 0, 1));
  expect([town.starts, doorsteps, town.carts].map(({ length }) => length > 0)).toEqual([true, true, true]);
  expect([...town.starts, ...doorsteps].filter(isBlocked(PLAYER_RADIUS))).toEqual([]);
  expect(town.carts.filter(isBlocked(CART_RADIUS))).toEqual([]);
});
