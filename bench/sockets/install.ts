/** Installs the Colyseus server and SDK in their own folder, which most work on this project does not need. */
import { spawnSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.js';

const FOLDER = fileURLToPath(new URL('colyseus', import.meta.url));

const modifiedMs = (path: string) => statSync(join(FOLDER, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function installColyseus(): void {
  if (modifiedMs('node_modules/.package-lock.json') < modifiedMs('package-lock.json')) {
    console.error('Installing Colyseus...');
    // An outer npm command hands its own project's folder down.
    const args = ['ci', '--prefix', '.', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    const { status } = spawnSync('npm', args, {
      cwd: FOLDER,
      stdio: ['ignore', 2, 2],
      shell: process.platform === 'win32',
    });
    if (status !== 0) throw new InputError(`npm ci failed in ${FOLDER}. Use --only replicore to do without Colyseus.`);
  }
  // The server must use the same copy of the schema package as the adapter, and finds the project's once this is gone.
  rmSync(join(FOLDER, 'node_modules/@colyseus/schema'), { recursive: true, force: true });
}
