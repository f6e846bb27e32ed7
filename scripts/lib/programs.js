/** Finds the programs that tests need besides Node, and installs them on Debian where that needs no password. */
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { unpackFromDebian } from './debian.js';
import { fail, root, run, TO_STDERR } from './process.js';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'chromium.exe'];
const GODOT_NAMES = ['godot', 'godot4', 'godot.exe'];
const APT = { ...TO_STDERR, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(names, fits = () => true) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return names
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .find((path) => isProgram(path) && fits(path));
}

function chosenBy(variable, title) {
  const chosen = process.env[variable];
  if (!chosen) return undefined;
  const path = [resolve(process.env.INIT_CWD ?? '.', chosen)].find(isProgram) ?? onPath([chosen]);
  return path ?? fail(`${variable} is "${chosen}", which is not a program. Set it to ${title}'s path, or unset it.`);
}

const isDebian = () => existsSync('/etc/debian_version') && onPath(['apt-get']) !== undefined;

async function prepareApt(news) {
  if (process.getuid?.() !== 0 || !isDebian()) return false;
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

/** The probes use editor functions that earlier releases lack. */
function isRecentGodot(path) {
  const { stdout } = spawnSync(path, ['--version'], { encoding: 'utf8', timeout: 30_000 });
  return Number(/^4\.(\d+)/m.exec(stdout ?? '')?.[1]) >= 6;
}

export async function provideGodot() {
  const chosen = chosenBy('GODOT', 'Godot 4');
  if (chosen && !isRecentGodot(chosen))
    fail(`GODOT is "${chosen}", which is not Godot 4.6 or a later 4. Set it to the path of one, or unset it.`);
  const folder = join(root, '.cache/godot');
  const unpacked = () => [join(folder, 'godot')].find((path) => isProgram(path) && isRecentGodot(path));
  const found = chosen ?? onPath(GODOT_NAMES, isRecentGodot) ?? unpacked();
  if (found || !isDebian()) return found;
  // Debian's stable releases have only Godot 3.
  console.error('Unpacking Godot 4 from Debian sid into .cache, for test/godot...');
  await unpackFromDebian('sid', 'godot', folder);
  return unpacked();
}
