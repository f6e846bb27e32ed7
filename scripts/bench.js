/** Runs the benchmark against a current build. `npm run bench -- --help` lists the options. */
import { join } from 'node:path';
import { root, run } from './lib/process.js';
import { setUp } from './lib/setup.js';

await setUp();
const command = [process.execPath, '--import', 'tsx', join(root, 'bench/run.ts'), ...process.argv.slice(2)];
process.exitCode = await run(command, { env: { INIT_CWD: process.cwd(), ...process.env } });
