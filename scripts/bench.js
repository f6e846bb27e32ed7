/** Runs the benchmark against a current build. `npm run bench -- --help` lists the options. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './lib/process.js';
import { provideNats } from './lib/programs.js';
import { setUp } from './lib/setup.js';

await setUp();
const args = process.argv.slice(2);
// A first word that names a folder of bench with a run.ts, such as motion, runs that instead of the comparison.
const folder = /^[a-z]+$/.test(args[0] ?? '') && existsSync(join(root, 'bench', args[0], 'run.ts')) ? args.shift() : '';
const command = [process.execPath, '--import', 'tsx', join(root, 'bench', folder, 'run.ts'), ...args];
const programs = folder === 'cluster' ? { NATS_SERVER: await provideNats() } : {};
process.exitCode = await run(command, { env: { INIT_CWD: process.cwd(), ...process.env, ...programs } });
