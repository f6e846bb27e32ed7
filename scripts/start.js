/** Builds an example's page and serves it: the town, unless the first argument names another. The rest go to its server. */
import { join } from 'node:path';
import { become, fail, root, run, TO_STDERR, tool } from './lib/process.js';
import { setUp } from './lib/setup.js';

const EXAMPLES = ['town', 'cards'];
const example = /^[^-]/.test(process.argv[2] ?? '') ? process.argv.splice(2, 1)[0] : 'town';
if (!EXAMPLES.includes(example)) fail(`There is no example "${example}". Choose ${EXAMPLES.join(' or ')}.`);

await setUp();
const replicore = (...args) =>
  run([process.execPath, join(root, 'dist/cli/main.js'), ...args], {
    cwd: join(root, 'examples/town'),
    stdio: ['ignore', 'ignore', 2],
  });
if (example === 'town') {
  if ((await replicore('gen', 'shared/vehicle', '--out', 'generated')) !== 0)
    fail("The town's .qtn files have errors.");
  if ((await replicore('check', 'shared/game.ts', 'assets', '--schema', '.cache/assets.schema.json')) !== 0) {
    fail("The town's assets have errors.");
  }
}
const vite = [...tool('vite'), 'build', '--config', `examples/${example}/vite.config.ts`, '--logLevel', 'warn'];
if ((await run(vite, TO_STDERR)) !== 0) fail('The page did not build: see the errors above.');
await become(`examples/${example}/server/main.ts`, 'tsconfig.examples.json');
