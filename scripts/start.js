/** Builds an example's page and serves it: the town, unless the first argument names another. The rest go to its server. */
import { buildExample } from './lib/example.js';
import { become, fail } from './lib/process.js';
import { setUp } from './lib/setup.js';

const EXAMPLES = ['town', 'cards'];
const example = /^[^-]/.test(process.argv[2] ?? '') ? process.argv.splice(2, 1)[0] : 'town';
if (!EXAMPLES.includes(example)) fail(`There is no example "${example}". Choose ${EXAMPLES.join(' or ')}.`);

await setUp();
await buildExample(example);
await become(`examples/${example}/server/main.ts`, 'tsconfig.examples.json');
