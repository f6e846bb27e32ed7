/** Rule M1: a page that Vite built gets the hash that Node does from the same asset files. */
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import config from '../../vitest.config.js';
import { FOLDER, hashOf, SAMPLE } from '../assets/rig.js';
import { launchBrowser } from './tab.js';

test('files that are bundled and files that are fetched give the hash of a folder', { timeout: 240_000 }, async () => {
  const cache = fileURLToPath(new URL('../../.cache', import.meta.url));
  mkdirSync(cache, { recursive: true });
  const root = mkdtempSync(join(cache, 'page-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const sample = relative(root, FOLDER).replaceAll('\\', '/');
  const names = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('.json'));
  const urls = names.map((name) => `new URL('${sample}/${name.replaceAll('\\', '/')}', import.meta.url)`);
  const script = `
    import { protocol } from 'replicore';
    import { loadAssets, readAssetFiles } from 'replicore/assets';
    import * as definitions from '${sample}/../components.ts';
    const bundled = import.meta.glob('${sample}/**/*.{prefab,map,prototype}.json{,c}', { query: '?raw', eager: true });
    const fetched = await readAssetFiles(${urls.join()});
    const hashOf = (files) => protocol({ name: 'sample', ...loadAssets(files, definitions) }).hash;
    document.body.innerHTML = '<output>' + [bundled, fetched].map(hashOf) + '</output>';`;
  writeFileSync(join(root, 'main.js'), script);
  writeFileSync(join(root, 'index.html'), '<script type="module" src="./main.js"></script>');
  const options = { root, configFile: false, logLevel: 'error', resolve: config.resolve } as const;
  // Some of the files are small enough to be inlined, and some are not.
  await build({ ...options, build: { assetsInlineLimit: 200 } });
  const server = await preview({ ...options, preview: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => server.close());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const failure = new Promise((resolve) => page.on('pageerror', resolve));
  await page.goto(server.resolvedUrls!.local[0], { timeout: 120_000 });
  const shown = await Promise.race([failure, page.textContent('output', { timeout: 120_000 })]);
  expect(shown).toBe(`${hashOf(SAMPLE)},${hashOf(SAMPLE)}`);
});
