/** Builds the town's page and serves it. Arguments go to the town's server. */
import { become, fail, run, TO_STDERR, tool } from './lib/process.js';
import { setUp } from './lib/setup.js';

await setUp();
const vite = [...tool('vite'), 'build', '--config', 'examples/town/vite.config.ts', '--logLevel', 'warn'];
if ((await run(vite, TO_STDERR)) !== 0) fail("The town's page did not build: see the errors above.");
await become('examples/town/server/main.ts', 'tsconfig.examples.json');
