/** Runs every static check, even after one fails, and names those that failed. */
import { join } from 'node:path';
import { fail, root, run, tool } from './lib/process.js';
import { install, tryBuild } from './lib/setup.js';

await install();

const passes = async (...command) => (await run(command)) === 0;
const tsc = (project) => passes(...tool('typescript', 'tsc'), '--project', project);
const folders = ['src', 'inspector', 'bench', 'examples'];

const CHECKS = {
  "types of the inspector's page": () => tsc('inspector/tsconfig.json'),
  'types of bench': () => tsc('bench/tsconfig.json'),
  'types of examples': () => tsc('tsconfig.examples.json'),
  'types of the template': () => tsc('template/tsconfig.json'),
  ESLint: () => passes(...tool('eslint'), '--max-warnings', '0', '.'),
  Prettier: () => passes(...tool('prettier'), '--check', '--log-level', 'warn', '.'),
  layers: () => passes(...tool('dependency-cruiser'), '--output-type', 'err-long', ...folders),
  publint: () => passes(...tool('publint'), '--strict'),
  "the browser client's size": () => passes(process.execPath, join(root, 'scripts/size.js')),
};

const failed = [];
async function work(checks) {
  for (const [name, check] of checks) {
    console.log(`Checking ${name}`);
    if (!(await check())) failed.push(name);
  }
}

// First, because most of the others read dist.
await work([['types of src', tryBuild]]);
const queue = Object.entries(CHECKS).values();
await Promise.all([work(queue), work(queue)]);
if (failed.length > 0) fail(`Failed: ${failed.join(', ')}.`);
console.log('All checks passed.');
