/** Rule M6: the FP test vectors give the same bits in Chromium as in Node. */
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../fp/bundle.js';
import { digests } from '../fp/samples.js';
import { launchBrowser } from './tab.js';

test.for([
  ['with its compilers', []],
  ['interpreted', ['--js-flags=--jitless']],
])('a minified bundle gives the bits that Node does, %s', { timeout: 240_000 }, async ([, flags]) => {
  const content = await bundle(`export { digests } from './test/fp/samples.ts';`, true);
  const browser = await launchBrowser(flags);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content });
  expect(await page.evaluate('bundled.digests()')).toEqual(digests());
});
