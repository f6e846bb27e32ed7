/** Compiles and checks the town's definitions, builds its page and serves it. Arguments go to the town's server. */
import { join } from 'node:path';
import { become, fail, root, run, TO_STDERR, tool } from './lib/process.js';
import { setUp } from './lib/setup.js';

await setUp();
const replicore = (...args) =>
  run([process.execPath, join(root, 'dist/cli/main.js'), ...args], {
    cwd: join(root, 'examples/town'),
    stdio: ['ignore', 'ignore', 2],
  });
if ((await replicore('gen', 'shared/vehicle', '--out', 'generated')) !== 0) fail("The town's .qtn files have errors.");
if ((await replicore('check', 'shared/game.ts', 'assets', '--schema', '.cache/assets.schema.json')) !== 0) {
  fail("The town's assets have errors.");
}
const vite = [...tool('vite'), 'build', '--config', 'examples/town/vite.config.ts', '--logLevel', 'warn'];
if ((await run(vite, TO_STDERR)) !== 0) fail("The town's page did not build: see the errors above.");
await become('examples/town/server/main.ts', 'tsconfig.examples.json');
