/** Opens the inspector of a host on loopback in Chromium. Anything that the page logs as an error fails the test. */
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from './tab.js';

export const PATIENCE = { timeout: 30_000, interval: 50 };

const repository = fileURLToPath(new URL('../..', import.meta.url));
const modifiedMs = (...path) => statSync(joinPath(repository, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** `npm test` has built it already. */
function buildIfStale(): void {
  const sources = readdirSync(joinPath(repository, 'inspector'), { recursive: true });
  if (sources.some((name) => modifiedMs('inspector', name) >= modifiedMs('dist/inspector/page/page.js')))
    execFileSync(process.execPath, [joinPath(repository, 'scripts/page.js')]);
}

export function useInspector() {
  let browser: Browser;
  beforeAll(async () => {
    buildIfStale();
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** What is neither `view`, `root` nor `token` goes to `serve`. */
  return async function inspect(rooms, { view = '', root = undefined, token = undefined, ...options } = {}) {
    const host = await serve(rooms, { port: 0, inspector: { root, token }, ...options });
    const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
    const errors: string[] = [];
    const clients = [];
    page.setDefaultTimeout(PATIENCE.timeout);
    page.on('pageerror', (error) => errors.push(String(error.stack)));
    page.on('console', (line) => {
      // A server that is gone, or locked, is no fault of the page's.
      if (line.type() === 'error' && !/net::ERR_|status of 401/.test(line.text())) errors.push(line.text());
    });
    onTestFinished(async ({ task }) => {
      const { SHOTS } = process.env;
      if (SHOTS) await page.screenshot({ path: joinPath(SHOTS, `${task.name.replace(/\W+/g, '-').slice(0, 40)}.png`) });
      await page.close();
      for (const client of clients) client.close();
      await host.close();
      expect(errors).toEqual([]);
    });
    await page.goto(`${host.inspectorUrl}#view=${view}`);
    const join = async (protocol, options = {}) => {
      const client = await connect(protocol, host.url, options);
      clients.push(client);
      return client;
    };
    return { page, host, join };
  };
}
