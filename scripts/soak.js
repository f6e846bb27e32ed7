/** Runs the soak. `npm run soak -- --help` lists the options. */
import { fail, run, TO_STDERR, tool } from './lib/process.js';
import { install } from './lib/setup.js';

await install();
// As one bundle, the sources run faster than under Vitest or tsx, which both add code to them.
const options = ['--config', 'vitest.config.ts', '--outDir', '.cache/soak', '--sourcemap', '--logLevel', 'warn'];
if ((await run([...tool('vite'), 'build', '--ssr', 'test/soak/main.ts', ...options], TO_STDERR)) !== 0)
  fail('The soak did not build: see the errors above.');
process.exitCode = await run([
  process.execPath,
  '--enable-source-maps',
  '.cache/soak/main.js',
  ...process.argv.slice(2),
]);
