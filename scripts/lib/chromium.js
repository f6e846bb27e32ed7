/** Finds Chromium for the browser suites, and installs it where that needs no password. */
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { fail, run, TO_STDERR } from './process.js';

const NAMES = ['chromium', 'chromium-browser', 'chromium.exe'];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isProgram);
}

/** Resolves to the program's full path, or to undefined if there is none to be had. */
export async function provideChromium() {
  const chosen = process.env.CHROMIUM;
  if (chosen) {
    const path = [resolve(process.env.INIT_CWD ?? '.', chosen)].find(isProgram) ?? onPath([chosen]);
    return path ?? fail(`CHROMIUM is "${chosen}", which is not a program. Set it to Chromium's path, or unset it.`);
  }
  const canInstall = process.getuid?.() === 0 && existsSync('/etc/debian_version') && onPath(['apt-get']);
  if (!onPath(NAMES) && canInstall) {
    console.error('Installing Chromium for test/browser...');
    const options = { ...TO_STDERR, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
    await run(['apt-get', 'update', '-qq'], options);
    await run(['apt-get', 'install', '-qq', '--yes', '--no-install-recommends', 'chromium'], options);
  }
  return onPath(NAMES);
}
