/** Weighs the browser client, and fails if it has grown past its limit. `--modules` shows where the bytes are. */
import { fail } from './lib/process.js';
import { setUp } from './lib/setup.js';

const MOST_GZIPPED_BYTES = 66_400;

await setUp();
// Vite chooses the package's production copy by this, and keeps a value that the shell has set.
process.env.NODE_ENV = 'production';
const { breakDown, bundle, gzipped } = await import('./lib/size.js');
const byModule = process.argv.includes('--modules');
const chunks = await bundle('bench/size/page.ts', byModule);

if (byModule) {
  console.log('gzipped minified module');
  for (const { module, minified, gzipped } of chunks.flatMap(breakDown))
    console.log(`${gzipped}`.padStart(7), `${minified}`.padStart(8), module);
}
const sum = (weigh) => chunks.reduce((bytes, { code }) => bytes + weigh(code), 0);
const total = sum(gzipped);
console.log(`A small game's page: ${sum(Buffer.byteLength)} bytes minified, ${total} gzipped.`);
if (total > MOST_GZIPPED_BYTES)
  fail(`That is over the limit of ${MOST_GZIPPED_BYTES}. \`npm run size -- --modules\` shows where the bytes are.`);
