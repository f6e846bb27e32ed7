/** One visit to the real town in two tabs, over a link with latency. The tests are its steps, and run in order. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { houseAt } from '../../examples/town/shared/collision.js';
import { town } from '../../examples/town/shared/map.js';
import { distance, toWorld } from '../../examples/town/shared/space.js';
import { startServer, type ServerProcess } from '../../examples/town/test-server.js';
import { FLAGS, launchBrowser, PATIENCE, Tab } from './tab.js';

vi.setConfig({ testTimeout: 240_000, hookTimeout: 240_000 });

const outDir = mkdtempSync(join(tmpdir(), 'town-page-'));
const errors: string[] = [];
let server: ServerProcess;
let browser: Browser;
let ada: Tab;
let bram: Tab;

beforeAll(async () => {
  const configFile = fileURLToPath(new URL('../../examples/town/vite.config.ts', import.meta.url));
  await build({ configFile, build: { outDir } });
  server = startServer(['--port', '0', '--page', outDir]);
  const url = await server.url();
  browser = await launchBrowser(FLAGS);
  ada = await Tab.open(browser, url, 'Ada', errors);
  bram = await Tab.open(browser, url, '<b>Bram</b>', errors);
});

afterEach(() => expect(errors.splice(0)).toEqual([]));

afterAll(async () => {
  await server?.stop();
  await browser?.close();
  rmSync(outDir, { recursive: true });
});

test('each tab shows both names, as text', async () => {
  for (const { page } of [ada, bram]) {
    const names = async () => (await page.locator('.tag').allTextContents()).sort();
    expect(await page.textContent('#status')).toBe('');
    await expect.poll(names, PATIENCE).toEqual(['<b>Bram</b>', 'Ada']);
  }
});

test('the overlay has real figures', async () => {
  const figure = (id: string) => async () => Number(await ada.text(id));
  await expect.poll(figure('#held'), PATIENCE).toSatisfy((held: number) => held > 500 && held < 2500);
  await expect.poll(figure('#bytes'), PATIENCE).toSatisfy((bytes: number) => bytes > 1000 && bytes < 100_000);
  await expect.poll(figure('#rtt'), PATIENCE).toBeGreaterThan(0);
  await expect.poll(() => ada.text('#lane'), PATIENCE).toBe('datagrams');
});

test('the panel adds latency to the round trip', async () => {
  for (const tab of [ada, bram]) {
    await tab.slide('latency', 75);
    await tab.slide('jitter', 20);
    await tab.slide('loss', 2);
  }
  expect(await ada.text('#latency-value')).toBe('75');
  await expect.poll(async () => Number(await ada.text('#rtt')), PATIENCE).toBeGreaterThan(140);
});

test('an item is picked up, handed over, dropped and picked up again', async () => {
  await ada.press('e', 'Pick up the lantern');
  await expect.poll(() => ada.bag(), PATIENCE).toEqual(['lantern']);
  expect(await bram.bag()).toEqual([]);
  await ada.press('f', 'Hand the lantern to <b>Bram</b>');
  await expect.poll(() => Promise.all([ada.bag(), bram.bag()]), PATIENCE).toEqual([[], ['lantern']]);
  await bram.page.keyboard.press('q');
  await expect.poll(() => bram.bag(), PATIENCE).toEqual([]);
  await ada.press('e', 'Pick up the lantern');
  await expect.poll(() => ada.bag(), PATIENCE).toEqual(['lantern']);
});

test('a throw hits the other player, and both are told', async () => {
  await bram.press('Space', 'Throw a tomato at Ada');
  await expect.poll(() => bram.text('#notice'), PATIENCE).toBe('Your tomato hits Ada.');
  await expect.poll(() => ada.text('#notice'), PATIENCE).toBe("<b>Bram</b>'s tomato hits you.");
});

test('a walker is drawn ahead of the server, whose ghost catches up when they stop', async () => {
  const gap = async () => Number(await ada.text('#gap'));
  await ada.slide('latency', 300);
  // To and fro, so that a tab that draws too seldom to show one walk has more chances, and meets no wall.
  const walkAndLook = async (key: string) => {
    await ada.page.keyboard.down(key);
    await ada.page.waitForTimeout(900);
    const seen = await gap();
    await ada.page.keyboard.up(key);
    return seen;
  };
  await expect.poll(async () => Math.max(await walkAndLook('s'), await walkAndLook('w')), PATIENCE).toBeGreaterThan(2);
  await expect.poll(gap, PATIENCE).toBe(0);
  await ada.slide('latency', 75);
});

test('each tab sees the other walk', async () => {
  const { door } = houseAt(town, 6, 26)!;
  const doorstep = toWorld(door, 0, 1);
  await Promise.all([ada.walkTo(doorstep), bram.walkTo(doorstep)]);
  await expect.poll(async () => distance(await ada.placeOf(bram), doorstep), PATIENCE).toBeLessThan(1.5);
  await expect.poll(async () => distance(await bram.placeOf(ada), doorstep), PATIENCE).toBeLessThan(1.5);
});

test('one opens a door and the other closes it', async () => {
  await ada.press('e', 'Open the door');
  await ada.offers('Close the door');
  await bram.press('e', 'Close the door');
  await ada.offers('Open the door');
});

test('one drives a cart and the other rides along', async () => {
  const beside = { x: 7.5, z: 5 };
  await Promise.all([ada.walkTo(beside), bram.walkTo(beside)]);
  await ada.press('e', 'Drive the wagon');
  await bram.press('e', 'Ride along');
  await Promise.all([ada.offers('Climb out'), bram.offers('Climb out')]);
  expect(await bram.text('#tank-value')).toBe('50 / 100');
  await ada.page.keyboard.down('Shift');
  await ada.page.keyboard.down('s');
  await expect.poll(async () => distance(await bram.placeOf(bram), beside), PATIENCE).toBeGreaterThan(6);
  await ada.page.keyboard.up('s');
  await ada.page.keyboard.up('Shift');
  await expect.poll(() => bram.text('#tank-value'), PATIENCE).not.toBe('50 / 100');
  await ada.press('e', 'Climb out');
  await expect.poll(() => ada.text('#prompt'), PATIENCE).not.toContain('Climb out');
  await bram.offers('Climb out');
});

test('a closed tab leaves the town, and a lost connection shows in the banner', async () => {
  await bram.page.close();
  await expect.poll(() => ada.page.locator('.tag').allTextContents(), PATIENCE).toEqual(['Ada']);
  expect(await server.stop()).toEqual({ code: 0, stderr: '' });
  await expect.poll(() => ada.text('#status'), PATIENCE).toContain('The server stopped.');
  expect(await ada.page.isVisible('#status')).toBe(true);
});
