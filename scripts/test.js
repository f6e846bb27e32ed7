/** Runs the tests. Arguments go to Vitest, so `npm test -- WORD` runs the files whose path holds WORD. */
import { spawnSync } from 'node:child_process';
import { provideChromium } from './lib/chromium.js';
import { fail, root, run, tool } from './lib/process.js';
import { setUp } from './lib/setup.js';

const MISSING = 'Chromium is missing';
const FIX = 'Install chromium, or set CHROMIUM to its path.';

/** Asks Vitest, so that its filters and options mean the same here as in the run. */
function selectsBrowserSuite(args) {
  const [node, vitest] = tool('vitest');
  const { stdout } = spawnSync(node, [vitest, 'list', '--filesOnly', ...args], { cwd: root, encoding: 'utf8' });
  return /^test[\\/]browser[\\/]/m.test(stdout);
}

await setUp();
const args = process.argv.slice(2);
const env = { ...process.env };
let leftOut = false;
if (selectsBrowserSuite(args)) {
  const chromium = await provideChromium();
  if (chromium) env.CHROMIUM = chromium;
  else if (env.CI === 'true') fail(`${MISSING}, and with CI=true test/browser may not be left out. ${FIX}`);
  else leftOut = true;
}
const exclusion = leftOut ? ['--exclude', 'test/browser/**'] : [];
process.exitCode = await run([...tool('vitest'), 'run', ...args, ...exclusion], { env });
if (leftOut) console.error(`${MISSING}, so test/browser was left out. ${FIX}`);
