/** Finds the programs that tests need besides Node, and installs them on Debian where that needs no password. */
import { accessSync, constants, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fail, root, run, TO_STDERR } from './process.js';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'chromium.exe'];
const APT = { ...TO_STDERR, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };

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

function chosenBy(variable, title) {
  const chosen = process.env[variable];
  if (!chosen) return undefined;
  const path = [resolve(process.env.INIT_CWD ?? '.', chosen)].find(isProgram) ?? onPath([chosen]);
  return path ?? fail(`${variable} is "${chosen}", which is not a program. Set it to ${title}'s path, or unset it.`);
}

async function prepareApt(news) {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version') || !onPath(['apt-get'])) return false;
  console.error(news);
  await run(['apt-get', 'update', '-qq'], APT);
  return true;
}

/** Each resolves to the program's full path, or to undefined if there is none to be had. */
export async function provideChromium() {
  const find = () => chosenBy('CHROMIUM', 'Chromium') ?? onPath(CHROMIUM_NAMES);
  if (!find() && (await prepareApt('Installing Chromium for test/browser...')))
    await run(['apt-get', 'install', '-qq', '--yes', '--no-install-recommends', 'chromium'], APT);
  return find();
}

export async function provideNats() {
  const folder = join(root, '.cache/nats-server');
  const find = () =>
    chosenBy('NATS_SERVER', 'nats-server') ??
    onPath(['nats-server', 'nats-server.exe']) ??
    ['/', folder].map((base) => join(base, 'usr/sbin/nats-server')).find(isProgram);
  if (find() || !(await prepareApt('Installing nats-server into .cache...'))) return find();
  // Unpacked, because installing the package would start a service that listens on every address.
  mkdirSync(folder, { recursive: true });
  await run(['apt-get', 'download', '-qq', '-o', 'APT::Sandbox::User=root', 'nats-server'], { ...APT, cwd: folder });
  const archive = readdirSync(folder).find((name) => name.endsWith('.deb'));
  if (archive) await run(['dpkg-deb', '--extract', archive, '.'], { ...APT, cwd: folder });
  return find();
}
