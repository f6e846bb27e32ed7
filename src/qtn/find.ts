/** Finds a project's files on disk. */
import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { messageOf } from '../errors.js';
import { didYouMean } from '../text/suggest.js';
import { MAX_FILE_BYTES, MAX_FILES, MAX_PROJECT_BYTES } from './limits.js';
import type { HandWritten } from './project.js';
import type { Report } from './report.js';

export const QTN_FILE = /\.qtn$/i;
const HAND_WRITTEN = /^([^.]+)\.(extension|field)\.ts$/;
/** An import is a URL to Node and a path to TypeScript, and the two read these differently. */
const UNIMPORTABLE = /[#?%\\\p{Cc}]|^[a-z]:/iu;

export interface Found {
  readonly files: { readonly file: string; readonly label: string; readonly stats: Stats }[];
  readonly handWritten: HandWritten[];
}

const slashed = (path: string): string => path.replaceAll(sep, '/');

class Finder implements Found {
  readonly files: Found['files'] = [];
  readonly handWritten: HandWritten[] = [];
  /** Links may lead to a file twice, or round in a circle. */
  private readonly seen = new Set<string>();

  constructor(
    private readonly out: string,
    private readonly report: Report,
  ) {}

  /** @param root What labels are relative to. Without it, only hand-written files count. */
  visit(path: string, root: string | undefined, isListed = false): void {
    const isQtn = root !== undefined && (isListed || QTN_FILE.test(path));
    try {
      // A link that leads nowhere is a problem only if it was meant for us.
      if (!isQtn && !HAND_WRITTEN.test(basename(path)) && !existsSync(path)) return;
      const [stats, real] = [statSync(path), realpathSync(path)];
      if (this.seen.has(real) || this.files.length > MAX_FILES) return;
      this.seen.add(real);
      if (stats.isDirectory()) this.enter(path, root);
      else if (!stats.isFile()) this.report.error(path, 'This is not a file or a folder.');
      else if (HAND_WRITTEN.test(basename(path))) this.addHandWritten(path);
      else if (isQtn) this.files.push({ file: path, label: slashed(relative(root, path)) || basename(path), stats });
    } catch (error) {
      this.report.error(path, () => describe(path, error));
    }
  }

  private enter(folder: string, root: string | undefined): void {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      const { name } = entry;
      if (name.startsWith('.') || name === 'node_modules') continue;
      const path = join(folder, name);
      const isFolder =
        entry.isDirectory() || (entry.isSymbolicLink() && existsSync(path) && statSync(path).isDirectory());
      if (isFolder ? root !== undefined : QTN_FILE.test(name) || HAND_WRITTEN.test(name)) this.visit(path, root);
    }
  }

  private addHandWritten(file: string): void {
    const [, name, kind] = HAND_WRITTEN.exec(basename(file))!;
    const path = slashed(relative(this.out, file));
    const specifier = `${path.startsWith('../') ? '' : './'}${path.replace(/ts$/, 'js')}`;
    const found = UNIMPORTABLE.exec(path)?.[0];
    if (found) {
      const cause = `The path to this file from the output has ${JSON.stringify(found)}, which an import cannot`;
      return this.report.error(file, `${cause}. Rename it, or move the file to ${this.out}.`);
    }
    this.handWritten.push({ kind: kind as HandWritten['kind'], name: name.normalize('NFC'), file, specifier });
  }
}

function describe(path: string, error: unknown): string {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') return `This cannot be read: ${messageOf(error)}.`;
  const siblings = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
  return `There is no such file or folder.${didYouMean(basename(path), siblings)}`;
}

/** Searches the inputs at any depth, and for hand-written files also the output folder. It reads no file. */
export function find(inputs: readonly string[], out: string, report: Report): Found {
  const finder = new Finder(out, report);
  for (const input of inputs) finder.visit(input, input, true);
  finder.visit(out, undefined);
  const { files } = finder;
  const tooLarge = files.filter(({ stats }) => stats.size > MAX_FILE_BYTES);
  for (const { file, stats } of tooLarge) {
    report.error(file, `The file has ${stats.size} bytes, but the limit is ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
  }
  const bytes = files.reduce((sum, { stats }) => sum + stats.size, 0);
  const fix = "Name the folder of one project's .qtn files";
  if (report.failed) return finder;
  if (files.length === 0) report.error(inputs.join(', '), `There is no .qtn file here. ${fix}.`);
  else if (files.length > MAX_FILES || bytes > MAX_PROJECT_BYTES) {
    const limits = `${MAX_FILES} .qtn files and ${MAX_PROJECT_BYTES / 2 ** 20} MiB`;
    report.error(inputs.join(', '), `A project has at most ${limits}. ${fix}.`);
  }
  return finder;
}
