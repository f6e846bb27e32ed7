/** Unpacks a program from another Debian suite into a folder. It leaves the system as it is, and needs no root. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { run, TO_STDERR } from './process.js';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** The one that this machine's own packages come from. */
function mirror() {
  const query = ['indextargets', '--no-release-info', '--format', '$(REPO_URI)'];
  const { stdout } = spawnSync('apt-get', query, { encoding: 'utf8' });
  return stdout?.split('\n').find((address) => address.endsWith('/debian/'));
}

/** Resolves to the archives of a package and of all that it needs, down to the C library, or to none. */
async function download(suite, name, folder) {
  const source = mirror();
  if (!source) return [];
  for (const part of ['lists/partial', 'cache/archives/partial', 'parts'])
    mkdirSync(join(folder, part), { recursive: true });
  writeFileSync(join(folder, 'sources.list'), `deb [signed-by=${KEYRING}] ${source} ${suite} main\n`);
  writeFileSync(join(folder, 'status'), '');
  const places = {
    'Dir::Etc::sourcelist': 'sources.list',
    'Dir::Etc::sourceparts': 'parts',
    'Dir::State::lists': 'lists',
    'Dir::State::status': 'status',
    'Dir::Cache': 'cache',
  };
  const apt = [
    'apt-get',
    '-qq',
    ...Object.entries(places).flatMap(([key, to]) => ['-o', `${key}=${join(folder, to)}`]),
  ];
  for (const step of [['update'], ['install', '--yes', '--download-only', '--no-install-recommends', name]])
    if ((await run([...apt, ...step], TO_STDERR)) !== 0) return [];
  const archives = join(folder, 'cache/archives');
  return readdirSync(archives)
    .filter((file) => file.endsWith('.deb'))
    .map((file) => join(archives, file));
}

/** A script that runs the program with the libraries beside it, wherever the folder is moved. */
function launcherOf(name, root) {
  const files = readdirSync(join(root, 'usr'), { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const find = (isWanted) => {
    const file = files.find((one) => isWanted(one.name, one.parentPath));
    return file && `$root${join(file.parentPath, file.name).slice(root.length)}`;
  };
  const program = find((file, folder) => file === name && /\/(bin|games)$/.test(folder));
  const loader = find((file) => /^ld-linux.*\.so\./.test(file));
  if (!program || !loader) return undefined;
  const libraries = `${dirname(loader)}:${dirname(loader)}/pulseaudio`;
  return `#!/bin/sh\nroot=$(dirname "$0")/root\nexec "${loader}" --library-path "${libraries}" "${program}" "$@"\n`;
}

/** Writes the launcher `folder/name` last, so that it exists only if all else does. A failure leaves nothing. */
export async function unpackFromDebian(suite, name, folder) {
  const [apt, root] = [join(folder, 'apt'), join(folder, 'root')];
  const clear = (path) => rmSync(path, { recursive: true, force: true });
  clear(folder);
  const archives = await download(suite, name, apt);
  for (const archive of archives)
    if ((await run(['dpkg-deb', '--extract', archive, root], TO_STDERR)) !== 0) return clear(folder);
  const launcher = archives.length > 0 && launcherOf(name, root);
  if (!launcher) return clear(folder);
  writeFileSync(join(apt, name), launcher, { mode: 0o755 });
  renameSync(join(apt, name), join(folder, name));
  clear(apt);
}
