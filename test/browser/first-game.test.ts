/** A new user's way: from the packed tarball to two tabs that play together, through edits, to a production build. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { COMMAND, install, launch, unpack } from '../package/project.js';
import { launchBrowser } from './tab.js';

const PATIENCE = { timeout: 60_000, interval: 50 };
const NAME = "Gémes & <co> $'1";
const home = realpathSync(mkdtempSync(join(tmpdir(), 'replicore-newcomer-')));
const project = join(home, NAME);
const read = (path: string): string => readFileSync(join(project, path), 'utf8');
const errors: string[] = [];
let browser: Browser;

beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(async () => {
  await browser.close();
  rmSync(home, { recursive: true, force: true });
});

function edit(path: string, from: string, to: string): void {
  expect(read(path)).toContain(from);
  writeFileSync(join(project, path), read(path).replace(from, to));
}

async function addressOf({ output }: ReturnType<typeof launch>): Promise<string> {
  await expect.poll(() => output.stdout + output.stderr, PATIENCE).toMatch(/Play at http:\/\/127\.0\.0\.1:\d+\s/);
  return /http:\S+/.exec(output.stdout)![0];
}

async function open(url: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 320, height: 320 } });
  onTestFinished(() => page.close());
  page.setDefaultTimeout(PATIENCE.timeout);
  page.on('pageerror', (error) => errors.push(String(error.stack)));
  await page.goto(url);
  await page.locator('#scores .me').waitFor();
  return page;
}

/** What a tab's client holds. It is undefined while the page is loading. */
const stateOf = (page: Page) => page.evaluate('window.state?.()').catch(() => undefined) as Promise<never>;
const PROBE = `const all = (name) => [...client.world.query(Body)].filter(({ prefab }) => prefab.name === name).sort((a, b) => a.id - b.id);
const loadedAt = performance.timeOrigin;
window.state = () => ({
  loadedAt,
  status: client.status,
  me: all('Player').find(({ node }) => node.isOwner).id,
  players: all('Player').map((one) => ({ id: one.id, ...one.read(Profile), y: one.get(Transform2D).position.y })),
  gems: all('Gem').map((one) => [one.id, one.get(Body).radius]),
  rocks: all('Rock').length,
});
import { Transform2D } from 'replicore';
import { Body, Profile } from '../shared/components.js';
`;

test('create makes a project that needs nothing of the copy that made it', { timeout: 180_000 }, async () => {
  const first = join(home, 'npx');
  await install(first);
  const created = await launch(first, COMMAND, 'create', `../${NAME}`, '--no-install').ended;
  expect(created).toEqual({ code: 0, stdout: expect.stringContaining('npm install && npm run dev'), stderr: '' });
  rmSync(first, { recursive: true });

  const { name, dependencies, devDependencies } = JSON.parse(read('package.json'));
  expect(name).toBe('gemes-co-1');
  // A repository round the project, such as a clone of Replicore, may ignore tarballs.
  writeFileSync(join(home, '.gitignore'), '*.tgz');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: home, encoding: 'utf8' });
  git('init', '--quiet');
  expect(git('ls-files', '--others', '--exclude-standard')).toMatch(/vendor\/replicore-.*\.tgz/);
  expect(read('.gitignore')).toContain('node_modules/\ndist/\n');
  expect(readdirSync(project).filter((file) => file.startsWith('_'))).toEqual([]);
  const { replicore, ...others } = { ...dependencies, ...devDependencies };
  expect(replicore).toMatch(/^file:vendor\//);
  await unpack(project, join(project, replicore.slice('file:'.length)), Object.keys(others));
  // It can make projects in its turn.
  expect(existsSync(join(project, 'node_modules/replicore/template/_gitignore'))).toBe(true);
});

test("the project's own test passes, even inside another project", async () => {
  writeFileSync(join(home, 'vitest.config.js'), "throw new Error('This is the config of the folder above.');");
  const { code, stdout } = await launch(project, 'node_modules/vitest/vitest.mjs', 'run').ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('3 passed') });
});

test('its build serves the page and the game', { timeout: 180_000 }, async () => {
  const { build, start } = JSON.parse(read('package.json')).scripts;
  for (const command of build.split(' && ')) {
    const args = command.replace(/^vite/, 'node_modules/vite/bin/vite.js').split(' ');
    expect(await launch(project, ...args).ended).toMatchObject({ code: 0, stderr: '' });
  }
  const anyPort = 'data:text/javascript,process.env.PORT=0';
  const url = await addressOf(launch(project, '--import', anyPort, start.replace('node ', '')));
  expect(await (await open(url)).textContent('h1')).toBe(NAME);
  expect((await fetch(`${url}/inspector`)).status).toBe(404);
});

test('two tabs play together under dev, and stay who they are through edits', { timeout: 300_000 }, async () => {
  edit('src/page/main.ts', 'client.input(', `${PROBE}client.input(`);
  // Gems lie at random, and one that is picked up by chance would change what is compared.
  edit('src/server/room.ts', 'server.onTick(() => collectGems(world));', '// Rules');
  const dev = launch(project, COMMAND, 'dev', '--port', '0');
  const url = await addressOf(dev);
  const tabs = [await open(url), await open(url)];
  const [ada, bob] = tabs;
  const both = (wanted: (tab: number) => object) =>
    expect.poll(() => Promise.all(tabs.map(stateOf)), PATIENCE).toMatchObject([wanted(0), wanted(1)]);
  async function causes(stream: 'stdout' | 'stderr', pattern: RegExp, change: () => unknown): Promise<void> {
    dev.output[stream] = '';
    await change();
    await expect.poll(() => dev.output[stream], PATIENCE).toMatch(pattern);
  }
  const reloads = (change: () => unknown) => causes('stdout', /Reloaded, keeping 1 room and 2 players/, change);
  /** A page that is still loading at the next edit would get code that the server does not run yet, and be refused. */
  async function reloadsPages(change: () => unknown): Promise<void> {
    const changedAt = Date.now();
    await reloads(change);
    await both(() => ({ status: 'connected', loadedAt: expect.toSatisfy((at) => at > changedAt) }));
  }
  const fails = (pattern: RegExp, change: () => unknown) => causes('stderr', pattern, change);

  // A file of the page that goes missing, as in a rename, must not reload the pages into nothing.
  const first = await Promise.all(tabs.map(stateOf));
  const drawing = read('src/page/draw.ts');
  await fails(/draw\.js.*Open pages run on/s, () => rmSync(join(project, 'src/page/draw.ts')));
  await both((tab) => ({ loadedAt: first[tab].loadedAt }));
  writeFileSync(join(project, 'src/page/draw.ts'), drawing);
  await both((tab) => ({ me: first[tab].me, loadedAt: expect.toSatisfy((at) => at !== first[tab].loadedAt) }));

  await ada.keyboard.down('w');
  await expect.poll(async () => (await stateOf(bob)).players[0].y, PATIENCE).toBeCloseTo(-6.4, 1);
  await ada.keyboard.up('w');
  expect(await bob.locator('#scores li').allTextContents()).toEqual(['Coral 0', 'Sky 0']);
  const before = await Promise.all(tabs.map(stateOf));
  const same = (tab: number, player = {}) => ({
    status: 'connected',
    me: before[tab].me,
    players: before[tab].players.map(({ id, y }) => ({ id, y: expect.closeTo(y, 1), away: false, ...player })),
  });

  // The rules change under pages that stay loaded.
  const bonus = 'server.after(0, () => world.query(Profile).forEach((one) => (one.get(Profile).score += 5)));';
  await reloads(() => edit('src/server/room.ts', '// Rules', bonus));
  await both((tab) => ({ ...before[tab], ...same(tab, { score: 5 }) }));

  await fails(/room\.ts:\d+.*still running/s, () => edit('src/server/room.ts', bonus, 'const ('));
  await fails(/Oops\n +at .*room\.ts:\d+/, () => edit('src/server/room.ts', 'const (', "throw new Error('Oops');"));
  await both((tab) => ({ ...before[tab], ...same(tab, { score: 5 }) }));

  await reloadsPages(() => {
    edit('src/server/room.ts', "throw new Error('Oops');", '');
    edit('src/shared/components.ts', 'away: t.bool(),', 'away: t.bool(), lives: t.int({ default: 3 }),');
  });
  await both((tab) => ({ ...same(tab, { score: 5, lives: 3 }), gems: before[tab].gems }));

  await reloadsPages(() => {
    edit('assets/gem.prefab.jsonc', '0.4', '0.75');
    writeFileSync(
      join(project, 'assets/pebble.prefab.json'),
      '{ "version": 1, "prefab": "Pebble", "extends": "Rock" }',
    );
    edit('assets/arena.map.jsonc', '"west"', '"more": { "prefab": "Rock" }, "west"');
  });
  await both((tab) => ({ me: before[tab].me, gems: before[tab].gems.map(([id]) => [id, 0.75]), rocks: 5 }));

  await fails(/^assets.gem\.prefab\.jsonc:7:\d+: error/, () => edit('assets/gem.prefab.jsonc', '0.75', '-1'));
  await reloadsPages(() => edit('assets/gem.prefab.jsonc', '-1', '0.75'));

  // The inspector's editor saves a file, and stays open through the reload.
  const editor = await browser.newPage();
  editor.on('pageerror', (error) => errors.push(String(error.stack)));
  await editor.goto(`${url}/inspector#view=assets`);
  await editor.getByTitle('assets/gem.prefab.jsonc', { exact: true }).click();
  for (const radius of [0.5, 0.25]) {
    await editor.getByLabel('Body.radius', { exact: true }).fill(String(radius));
    await reloadsPages(() => editor.keyboard.press('Control+s'));
    await both((tab) => ({ me: before[tab].me, gems: before[tab].gems.map(([id]) => [id, radius]) }));
  }
  await editor.close();

  // Vite restarts for this, and must go on telling of the changes below.
  await reloadsPages(() => writeFileSync(join(project, '.env'), 'VITE_MOOD=fine'));
  await fails(/game\.qtn:1:\d+: error/, () => writeFileSync(join(project, 'game.qtn'), 'component Mood { int 5; }'));
  for (const tab of tabs) await tab.getByText('game.qtn:1').first().waitFor();
  await reloadsPages(() => edit('game.qtn', '5', 'Joy'));
  expect(read('src/generated/index.ts')).toContain('Mood');

  await fails(/Profile\.score is no longer a field.*type r/s, () => edit('src/shared/components.ts', 'score', 'gold'));
  const latecomer = await browser.newPage();
  await latecomer.goto(url);
  await latecomer.getByText('Profile.score is no longer a field').waitFor(PATIENCE);
  await latecomer.close();
  const manual = readFileSync(join(project, 'node_modules/replicore/docs/cli.md'), 'utf8');
  const [migrate] = /^export function migrate.*?^}/ms.exec(manual)!;
  await reloadsPages(() => {
    edit('src/server/room.ts', 'const GEMS', `${migrate}\nconst GEMS`);
    edit('src/page/scores.ts', "'score'", "'gold'");
  });
  await both((tab) => ({ me: before[tab].me, players: [{ gold: 5 }, { gold: 5 }] }));

  await causes('stdout', /Started a new world/, () => dev.child.stdin.write('r\n'));
  await both(() => ({ status: 'connected', players: [{ gold: 0 }, { gold: 0 }] }));
  dev.child.kill('SIGINT');
  expect((await dev.ended).code).toBe(0);
  expect(errors).toEqual([]);
});

test('dev says how to leave a port that is in use, and where a loop is endless, which Ctrl+C ends', async () => {
  const loop = `import { protocol, room } from 'replicore';
export default room(protocol({ name: 'stuck', prefabs: [] }), { permanent: true }, () => {
  process.stdin.once('data', () => { for (;;); });
});`;
  writeFileSync(join(project, 'stuck.ts'), loop);
  const dev = launch(project, COMMAND, 'dev', 'stuck.ts', '--port', '0');
  onTestFinished(() => void dev.child.kill('SIGKILL'));
  const second = await launch(project, COMMAND, 'dev', '--port', new URL(await addressOf(dev)).port).ended;
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/is in use.*npm run dev -- --port 0/s) });

  dev.child.stdin.write('\n');
  await expect.poll(() => dev.output.stderr, PATIENCE).toMatch(/endless loop\?\n +at .*stuck\.ts:3/);
  dev.child.kill('SIGINT');
  await dev.ended;
  expect(dev.child.signalCode).toBe('SIGINT');
});
