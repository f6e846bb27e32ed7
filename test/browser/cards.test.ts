/** Two people meet in the lobby of the card game and play, and one reloads the page in the middle of the round. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from './tab.js';

const PATIENCE = { timeout: 60_000 };
const cwd = fileURLToPath(new URL('../../examples/cards', import.meta.url));

async function startServer(): Promise<string> {
  const outDir = mkdtempSync(join(tmpdir(), 'cards-page-'));
  onTestFinished(() => rmSync(outDir, { recursive: true }));
  await build({ configFile: join(cwd, 'vite.config.ts'), build: { outDir } });
  const args = ['--import', 'tsx', 'server/main.ts', '--port', '0', '--page', outDir];
  const server = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  const [line] = await once(server.stdout, 'data');
  return /http:\S+/.exec(String(line))![0];
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const handOf = (page: Page) => page.$$eval('.hand .card', (cards) => cards.map((card) => card.ariaLabel));

test('two people play from the lobby, and a reload keeps the hand', { timeout: 240_000 }, async () => {
  const url = await startServer();
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const errors: string[] = [];
  async function enter(name: string, how: string): Promise<Page> {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE.timeout);
    page.on('pageerror', (error) => errors.push(String(error.stack)));
    page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
    await page.goto(url);
    await page.getByLabel('Your name').fill(name);
    await button(page, how).click();
    await button(page, 'Deal').waitFor();
    return page;
  }
  const ada = await enter('<b>Ada</b>', 'New table');
  const bob = await enter('Bob', 'Join');
  expect(await bob.textContent('.east .name')).toBe('<b>Ada</b>');

  await button(ada, 'Deal').click();
  await button(ada, 'Draw').click();
  await expect.poll(() => handOf(ada), PATIENCE).toHaveLength(6);
  await bob.getByRole('img', { name: '6 cards' }).waitFor();

  const hand = await handOf(ada);
  await ada.reload();
  await expect.poll(() => handOf(ada), PATIENCE).toEqual(expect.arrayContaining(hand));
  expect(await ada.textContent('.south .name')).toBe('<b>Ada</b>');

  // A bot takes Bob's chair, and the turn comes round to the reloaded page.
  await button(bob, 'Leave').click();
  await expect.poll(() => bob.textContent('li .names'), PATIENCE).toBe('<b>Ada</b>');
  await ada.locator('.hand.active').waitFor();
  const held = (await handOf(ada)).length;
  const fitting = ada.locator('.hand button:enabled');
  const canPlay = (await fitting.count()) > 0;
  await (canPlay ? fitting.first() : button(ada, 'Draw')).click();
  if (await button(ada, 'hearts').isVisible()) await button(ada, 'hearts').click();
  await expect.poll(() => handOf(ada), PATIENCE).toHaveLength(held + (canPlay ? -1 : 1));
  expect(errors).toEqual([]);
});
