/** Runs the programs that the scripts need, so that none outlives its script. */
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const PARENT_POLL_MS = 250;

// npm signals only the shell between it and us, and some shells die without passing that on.
if (process.env.npm_lifecycle_event) {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, PARENT_POLL_MS).unref();
}

/** Spawn options for set-up steps: standard output is kept for what the user asked for. */
export const TO_STDERR = { stdio: ['ignore', 2, 2] };

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Resolves to the exit code. A signal is passed on to the program, and ends this script after it. */
export function run([command, ...args], options = {}) {
  return new Promise((resolve) => {
    const child = spawn(command, args, { cwd: root, stdio: 'inherit', ...options });
    let received;
    const forward = (signal) => child.kill((received = signal));
    for (const signal of SIGNALS) process.on(signal, forward);
    child.on('error', (error) => console.error(`Could not run ${command}: ${error.message}`));
    child.on('close', (code) => {
      for (const signal of SIGNALS) process.off(signal, forward);
      if (received) process.exit(128 + constants.signals[received]);
      resolve(code === null || code < 0 ? 1 : code);
    });
  });
}

/** The command line of an installed package's program. It avoids node_modules/.bin, which needs a shell on Windows. */
export function tool(packageName, program = packageName) {
  const folder = join(root, 'node_modules', packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return [process.execPath, join(folder, typeof bin === 'string' ? bin : bin[program])];
}

/** Runs a TypeScript program in this process, so that it gets signals directly and cannot be orphaned. */
export async function become(file, tsconfig) {
  const { register } = await import('tsx/esm/api');
  process.setSourceMapsEnabled(true);
  register({ tsconfig: join(root, tsconfig) });
  process.argv[1] = join(root, file);
  await import(new URL(`../../${file}`, import.meta.url).href);
}
