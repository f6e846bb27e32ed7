/** A user's project outside the checkout, with the packed tarball unpacked into it. It needs no registry. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const exec = promisify(execFile);
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const compilerOptions = { target: 'ES2022', module: 'NodeNext', strict: true, declaration: true, types: ['node'] };

/** Packs a copy without `prepare`: some releases of npm run that despite --ignore-scripts, and it may clear dist. */
async function pack(folder: string): Promise<{ tarball: string; files: string[] }> {
  for (const name of [...manifest.files, 'README.md', 'LICENSE'])
    cpSync(join(root, name), join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const args = ['pack', '--ignore-scripts', '--offline', '--json', '--cache', join(folder, 'cache')];
  const { stdout } = await exec('npm', args, { cwd: folder, shell: process.platform === 'win32' });
  const [{ filename, files }] = Object.values<{ filename: string; files: { path: string }[] }>(JSON.parse(stdout));
  return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}

/** Stands in for npm install, with links to this checkout's packages. */
export async function unpack(project: string, tarball: string, others: readonly string[]): Promise<void> {
  const target = join(project, 'node_modules/replicore');
  mkdirSync(target, { recursive: true });
  await exec('tar', ['-xzf', tarball, '-C', target, '--strip-components=1']);
  // Only what is declared, so that an import of anything else fails here as it would for a user.
  for (const name of [...Object.keys(manifest.dependencies), ...others]) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join(root, 'node_modules', name)), link, 'junction');
  }
}

/** @returns The paths in the tarball. */
export async function install(project: string): Promise<string[]> {
  const { tarball, files } = await pack(join(project, 'packing'));
  await unpack(project, tarball, ['@types/node']);
  cpSync(join(root, 'test/package/fixtures'), project, { recursive: true });
  writeFileSync(join(project, 'package.json'), JSON.stringify({ type: 'module' }));
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));
  return files;
}

/** The package's command, as a script for Node. */
export const COMMAND = join('node_modules/replicore', manifest.bin.replicore);

/** Runs it on the .qtn files in a folder of the project. */
export async function gen(project: string, folder: string): Promise<string> {
  return (await exec(process.execPath, [COMMAND, 'gen', folder, '--out', folder], { cwd: project })).stdout;
}

/** @returns The compiler's complaints. */
export async function compile(project: string): Promise<string> {
  const compiling = exec(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '--project', project]);
  return (await compiling.catch((error: Error & { stdout: string }) => ({ stdout: error.stdout || error.message })))
    .stdout;
}

/** Starts a Node program, which is killed if it outlives the test. */
export function launch(project: string, ...args: string[]) {
  const child = spawn(process.execPath, args, {
    cwd: project,
    env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined },
  });
  onTestFinished(() => void child.kill());
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([code]) => ({ code: code as number, ...output }));
  return { child, output, ended };
}
