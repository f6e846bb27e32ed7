/** Builds an example's page. The town's generated code is renewed and its assets are checked first. */
import { join } from 'node:path';
import { fail, root, run, TO_STDERR, tool } from './process.js';

const replicore = (...args) =>
  run([process.execPath, join(root, 'dist/cli/main.js'), ...args], {
    cwd: join(root, 'examples/town'),
    stdio: ['ignore', 'ignore', 2],
  });

export async function buildExample(example) {
  if (example === 'town') {
    if ((await replicore('gen', 'shared/vehicle', '--out', 'generated')) !== 0)
      fail("The town's .qtn files have errors.");
    if ((await replicore('check', 'shared/game.ts', 'assets', '--schema', '.cache/assets.schema.json')) !== 0) {
      fail("The town's assets have errors.");
    }
  }
  const vite = [...tool('vite'), 'build', '--config', `examples/${example}/vite.config.ts`, '--logLevel', 'warn'];
  if ((await run(vite, TO_STDERR)) !== 0) fail('The page did not build: see the errors above.');
}
