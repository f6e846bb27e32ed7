/** Brings node_modules and dist up to date. Both steps cost next to nothing when there is no work. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fail, root, run, TO_STDERR, tool } from './process.js';

const BUILD_STAMP = join(root, '.cache/built');

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const hasCompiler = () => existsSync(join(root, 'node_modules/typescript'));

export async function install() {
  const installedMs = modifiedMs(join(root, 'node_modules/.package-lock.json'));
  if (hasCompiler() && installedMs >= modifiedMs(join(root, 'package-lock.json'))) return;
  // npm ci would empty the folder that a link points to, which belongs to another checkout.
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  console.error('Installing dependencies...');
  const cli = process.env.npm_execpath;
  const npm = cli?.endsWith('npm-cli.js') ? [process.execPath, cli] : ['npm'];
  // An outer npm command hands its settings down; these must not apply here.
  const overrides = ['--include=dev', '--no-dry-run', '--no-global'];
  const code = await run([...npm, 'ci', '--ignore-scripts', '--no-audit', '--no-fund', ...overrides], TO_STDERR);
  if (code !== 0) fail('npm ci failed: see its message above.');
}

function isBuilt() {
  // Folders count too, because deleting a source changes only its folder's time.
  const sources = ['src', 'inspector', 'scripts/production'].flatMap((folder) => [
    folder,
    ...readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
  ]);
  const inputs = [...sources, 'tsconfig.json', 'package.json', 'package-lock.json'];
  const builtMs = modifiedMs(BUILD_STAMP);
  return existsSync(join(root, 'dist/index.js')) && inputs.every((path) => modifiedMs(join(root, path)) < builtMs);
}

/** Resolves to whether dist now matches the sources. */
export async function tryBuild() {
  if (isBuilt()) return true;
  const started = new Date();
  rmSync(BUILD_STAMP, { force: true });
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  if ((await run([...tool('typescript', 'tsc'), '--project', 'tsconfig.json'], TO_STDERR)) !== 0) return false;
  for (const step of ['scripts/production/build.js', 'scripts/page.js'])
    if ((await run([process.execPath, join(root, step)], TO_STDERR)) !== 0) return false;
  // npm does this only when it links the command, and a rebuild would undo it.
  chmodSync(join(root, 'dist/cli/main.js'), 0o755);
  mkdirSync(join(root, '.cache'), { recursive: true });
  writeFileSync(BUILD_STAMP, '');
  // Dated from the start, so that an edit made during the build causes another.
  utimesSync(BUILD_STAMP, started, started);
  return true;
}

export async function build() {
  if (!(await tryBuild())) fail('The build failed: see the errors above.');
}

export async function setUp() {
  await install();
  await build();
}
