/** `replicore create`: a new project from the template. It never replaces a file, and a failure leaves none behind. */
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { EXIT, type Terminal } from '../terminal.js';
import { asArgument, asHtml, asMarkdown, checkFolder, packageNameOf } from './names.js';
import { npm, PACKAGE, packSelf } from './npm.js';

type Files = Map<string, string | Buffer>;
type Packages = Record<string, string>;

const TEMPLATE = join(PACKAGE, 'template');
/** What the template calls itself. */
const TITLE = /My game/g;
/** npm would leave the first out of a tarball, and tools would take the second for a package's own. */
const RENAMED: Record<string, string> = { _gitignore: '.gitignore', '_package.json': 'package.json' };

/** The name `replicore` on a registry is not this package, so the project depends on a file of its own. */
function manifestOf(template: string, folder: string, tarball: string): string {
  const manifest = JSON.parse(template) as { dependencies: Packages; devDependencies: Packages };
  const dependencies = { replicore: `file:${tarball}`, ...manifest.dependencies };
  const name = packageNameOf(folder, Object.keys({ ...dependencies, ...manifest.devDependencies }));
  return `${JSON.stringify({ name, ...manifest, dependencies }, undefined, 2)}\n`;
}

async function filesOf(folder: string): Promise<Files> {
  const files: Files = new Map();
  for (const path of readdirSync(TEMPLATE, { recursive: true, encoding: 'utf8' })) {
    if (statSync(join(TEMPLATE, path)).isFile()) files.set(RENAMED[path] ?? path, readFileSync(join(TEMPLATE, path)));
  }
  const { name, bytes } = await packSelf();
  const edit = (path: string, change: (text: string) => string): Files => files.set(path, change(`${files.get(path)}`));
  edit('package.json', (text) => manifestOf(text, folder, `vendor/${name}`));
  edit('index.html', (text) => text.replace(TITLE, () => asHtml(basename(folder))));
  edit('README.md', (text) => text.replace(TITLE, () => asMarkdown(basename(folder))));
  return files.set(`vendor/${name}`, bytes);
}

function write(folder: string, files: Files): void {
  const made: string[] = [];
  try {
    for (const [path, content] of files) {
      const file = join(folder, path);
      const top = mkdirSync(dirname(file), { recursive: true });
      if (top) made.push(top);
      writeFileSync(file, content, { flag: 'wx' });
      made.push(file);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}

export async function create(given: string, { install }: { install: boolean }, terminal: Terminal): Promise<number> {
  const folder = checkFolder(given);
  const files = await filesOf(folder);
  // Packing took a moment, in which something else may have been put there.
  write(checkFolder(folder), files);
  terminal.out(`Created ${folder}.\n`);

  if (install) terminal.out('Installing its packages with npm...\n');
  const isInstalled = install && (await npm('install --include=dev --no-audit --no-fund', folder, terminal.err));
  const hasFailed = install && !isInstalled;
  if (hasFailed) terminal.err('npm install failed, as it says above. The project is whole, so you can try again.\n');

  const path = relative('', folder);
  const steps = [path && `cd ${asArgument(path)}`, isInstalled ? '' : 'npm install', 'npm run dev'];
  terminal.out(`\nTo play it:\n\n  ${steps.filter(Boolean).join(' && ')}\n\n`);
  return hasFailed ? EXIT.failed : EXIT.ok;
}
