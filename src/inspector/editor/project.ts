/**
 * The asset files and replication configs under one folder. It reads and writes no other file, whatever name it is
 * given. A file is named by its path from the folder, with forward slashes.
 */
import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { badArgument, messageOf, ReplicationError, show } from '../../errors.js';
import { GAME_FILE } from '../../files/declaration.js';
import { MAX_ASSET_FILES, MAX_FILE_BYTES } from '../../limits.js';
import { checkFileSize } from '../../text/decode.js';
import { FileError, type Problem } from '../../text/problem.js';

/** Files and folders of any kind that one search passes. */
const MAX_VISITED = 500_000;
const MAX_PATH_LENGTH = 1024;

/** Hidden names, which include `..`; other people's files; and what a build copies, which would be declared twice. */
const SKIPPED = /^(\.|(node_modules|dist)[. ]*$)/i;
/** What Windows reads as a separator, a drive or a stream. */
const UNPORTABLE = /[\\:\p{Cc}]/u;

export interface Listed {
  readonly file: string;
  readonly bytes: number;
  /** Changes when the file does. */
  readonly stamp: string;
}

function faultOf(file: string): string | undefined {
  const steps = file.split('/');
  if (file.length > MAX_PATH_LENGTH) return `its path has more than ${MAX_PATH_LENGTH} characters`;
  if (steps.includes('') || steps.includes('..') || UNPORTABLE.test(file)) {
    return "it is not a path inside the project's folder, such as assets/Crate.prefab.jsonc";
  }
  if (steps.some((step) => SKIPPED.test(step))) return 'it is hidden, or in node_modules or dist';
  if (GAME_FILE.test(file)) return undefined;
  return 'its name does not end in .prefab.json, .prototype.json, .map.json or .replication.json (or .jsonc)';
}

function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException).code === code;
}

/** Follows links as far as the path exists. One that leads nowhere is an error. */
function realPathOf(path: string): string {
  if (fs.lstatSync(path, { throwIfNoEntry: false })) return fs.realpathSync.native(path);
  return join(realPathOf(dirname(path)), basename(path));
}

function copyRights({ mode, uid, gid }: fs.Stats, path: string): void {
  // Otherwise a server in a container would take the file from its author. Nobody but root may give one away.
  if (process.geteuid?.() === 0) {
    try {
      fs.chownSync(path, uid, gid);
    } catch {
      // Some mounts have no owners.
    }
  }
  fs.chmodSync(path, mode);
}

export function revisionOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('base64url');
}

export class Project {
  private contents = new Map<string, { stamp: string; bytes: Uint8Array }>();

  constructor(readonly root: string) {}

  /**
   * Throws unless the file, which need not exist, is one of the project's. A path through a link is not: the file would
   * be outside, or have a second name.
   * @returns Its real path.
   */
  locate(file: string): string {
    const refuse = (fault: string): never => {
      throw badArgument(`The editor does not touch ${show(file)}: ${fault}.`);
    };
    const fault = faultOf(file);
    if (fault) refuse(fault);
    let path: string, real: string;
    try {
      path = join(fs.realpathSync.native(this.root), file);
      real = realPathOf(path);
    } catch (error) {
      return refuse(`its path leads nowhere (${(error as NodeJS.ErrnoException).code})`);
    }
    // On macOS, the real path may spell its accents otherwise.
    if (real.normalize() !== path.normalize())
      refuse('its path goes through a link, or differs in case from the real one');
    return real;
  }

  /** Links are passed over: what one leads to is either found where it is, or not the project's. */
  async list(): Promise<Listed[]> {
    const found: Listed[] = [];
    const folders = [''];
    let visited = 0;
    for (const folder of folders) {
      const entries = await readdir(join(this.root, folder), { withFileTypes: true }).catch((error: unknown) => {
        if (folder !== '') return [];
        throw badArgument(`The project's folder cannot be read: ${messageOf(error)}. Check inspector.root.`);
      });
      for (const entry of entries) {
        const file = folder + entry.name;
        if (entry.isDirectory() && !SKIPPED.test(entry.name)) folders.push(`${file}/`);
        if (!entry.isFile() || faultOf(file)) continue;
        const stats = await stat(join(this.root, file)).catch(() => undefined);
        if (stats) found.push({ file, bytes: stats.size, stamp: `${stats.ino} ${stats.ctimeMs} ${stats.size}` });
      }
      if ((visited += entries.length) > MAX_VISITED || found.length > MAX_ASSET_FILES) {
        const cause = `${this.root} has more than ${MAX_VISITED} files, or more than ${MAX_ASSET_FILES} asset files`;
        throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Set inspector.root to the folder of your assets.`);
      }
    }
    return found.sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** Every file that can be read, and what is wrong with the others. */
  async readAll(): Promise<{ files: Map<string, Uint8Array>; problems: Problem[] }> {
    const contents: typeof this.contents = new Map();
    const problems: Problem[] = [];
    for (const { file, bytes, stamp } of await this.list()) {
      const kept = this.contents.get(file);
      try {
        checkFileSize(file, bytes);
        contents.set(file, kept?.stamp === stamp ? kept : { stamp, bytes: await readFile(this.locate(file)) });
      } catch (error) {
        if (error instanceof FileError) problems.push(...error.problems);
        else problems.push({ severity: 'error', file, message: `It cannot be read: ${messageOf(error)}.` });
      }
    }
    this.contents = contents;
    return { files: new Map([...contents].map(([file, { bytes }]) => [file, bytes])), problems };
  }

  /** @returns Undefined if there is no such file. */
  read(file: string, maxBytes = MAX_FILE_BYTES): Uint8Array | undefined {
    const path = this.locate(file);
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw badArgument(`${file} is not a regular file. Pick another name.`);
    if (stats.size <= maxBytes) return fs.readFileSync(path);
    const cause = `${file} has ${stats.size} bytes, but the editor opens at most ${maxBytes / 2 ** 20} MiB`;
    throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Use a text editor.`);
  }

  /**
   * Replaces a file whole or not at all. It does not wait, so that two saves cannot overlap.
   * @param revision What the file must still hold, or null if there must be none.
   * @returns False, having written nothing, if that is not so.
   */
  write(file: string, bytes: Uint8Array, revision: string | null): boolean {
    const path = this.locate(file);
    const old = fs.statSync(path, { throwIfNoEntry: false });
    if (old && !(old.mode & 0o200)) throw new ReplicationError('READ_ONLY', `${file} is read-only. Make it writable.`);
    // Hidden, so that no loader or watcher takes it for an asset.
    const temporary = join(dirname(path), `.replicore-${randomBytes(6).toString('hex')}.tmp`);
    try {
      if (revision === null) fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(temporary, bytes, { flag: 'wx', flush: true });
      if (old) copyRights(old, temporary);
      const now = this.read(file);
      if ((now ? revisionOf(now) : null) !== revision) return false;
      fs.renameSync(temporary, path);
      return true;
    } catch (cause) {
      if (revision !== null && hasCode(cause, 'ENOENT')) return false;
      const message = `${file} was not saved, and is as it was: ${messageOf(cause)}. Put that right, and save again.`;
      throw new ReplicationError('BAD_FILE', message, { cause });
    } finally {
      if (fs.existsSync(temporary)) fs.rmSync(temporary);
    }
  }
}
