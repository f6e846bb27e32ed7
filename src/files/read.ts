/** Gets the bytes of asset files: from the disk in Node, and by `fetch` anywhere. */
import { badArgument, messageOf, show } from '../errors.js';
import { MAX_ASSET_FILES, MAX_FILE_BYTES } from '../limits.js';
import { checkFileSize, refusal } from '../text/decode.js';
import { FileError, type Problem } from '../text/problem.js';
import { ASSET_FILE } from './declaration.js';

/** How long a server may take over one file. */
const FETCH_MS = 120_000;

async function download(address: string, file: string): Promise<Uint8Array> {
  const response = await fetch(address, { signal: AbortSignal.timeout(FETCH_MS) });
  if (!response.ok) throw refusal(file, `The server answered with status ${response.status}. Check the address.`);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const reader = response.body?.getReader();
  for (let size = 0, part = await reader?.read(); part && !part.done; part = await reader!.read()) {
    chunks.push(part.value);
    if ((size += part.value.length) <= MAX_FILE_BYTES) continue;
    await reader!.cancel();
    throw refusal(file, `The file is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** @internal Reads as much as it can, and keeps what went wrong. */
export class FileGatherer {
  readonly files = new Map<string, Uint8Array>();
  readonly problems: Problem[] = [];
  /** Real paths, so that links neither loop nor bring a file twice. */
  private readonly visited = new Set<string>();

  /** @param wanted The files to take from folders. */
  constructor(private readonly wanted = ASSET_FILE) {}

  async gather(locations: readonly (string | URL)[]): Promise<this> {
    // Node's modules are asked for at run time, so that a bundler for the browser finds no import of them.
    const hasDisk = typeof globalThis.process?.getBuiltinModule === 'function';
    const downloads: Promise<void>[] = [];
    for (const [index, location] of locations.entries()) {
      const address = String(location);
      if (hasDisk && !/^(https?|data|blob):/i.test(address)) {
        await this.attempt(address, () => this.readPath(address));
        continue;
      }
      // A bundler turns small files into addresses that hold them.
      const file = address.startsWith('data:') ? `(inlined file ${index + 1})` : address;
      downloads.push(this.attempt(file, async () => this.files.set(file, await download(address, file))));
    }
    await Promise.all(downloads);
    return this;
  }

  private async attempt(file: string, read: () => Promise<unknown>): Promise<void> {
    try {
      await read();
    } catch (error) {
      const isAbsent = (error as { code?: unknown }).code === 'ENOENT';
      const message = isAbsent ? 'There is no such file or folder.' : `It cannot be read: ${messageOf(error)}.`;
      this.problems.push(...(error instanceof FileError ? error : refusal(file, message)).problems);
    }
  }

  private async readPath(address: string): Promise<void> {
    const path = /^file:/i.test(address) ? process.getBuiltinModule('node:url').fileURLToPath(address) : address;
    if (await this.visit(path, true)) return;
    throw refusal(path, 'The folder has no file that ends in .prefab.json, .map.json or .prototype.json (or .jsonc).');
  }

  /** @returns Whether there was an asset file. */
  private async visit(path: string, isWanted: boolean): Promise<boolean> {
    const fs = process.getBuiltinModule('node:fs/promises');
    // A broken link matters only if it has an asset's name.
    const stats = await (isWanted ? fs.stat(path) : fs.stat(path).catch(() => undefined));
    if (!stats || (!stats.isDirectory() && !isWanted)) return false;
    const real = await fs.realpath(path);
    if (this.visited.has(real)) return true;
    this.visited.add(real);
    if (!stats.isDirectory()) {
      if (!stats.isFile()) throw refusal(path, 'It is not a regular file.');
      checkFileSize(path, stats.size);
      this.files.set(path, await fs.readFile(path));
      return true;
    }
    let found = false;
    for (const entry of await fs.readdir(path, { withFileTypes: true })) {
      const isAsset = this.wanted.test(entry.name);
      // Editors and macOS leave hidden twins of the files that they touch.
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || (entry.isFile() && !isAsset)) continue;
      if (this.files.size >= MAX_ASSET_FILES)
        throw refusal(path, `There are more than ${MAX_ASSET_FILES} asset files.`);
      const inner = process.getBuiltinModule('node:path').join(path, entry.name);
      found ||= isAsset;
      await this.attempt(inner, async () => (found = (await this.visit(inner, isAsset)) || found));
    }
    return found;
  }
}

/**
 * Reads files for `loadAssets`. A location is an address to fetch or, in Node, the path or `file:` URL of a file or a
 * folder. It rejects with a `FileError` that lists all that could not be read.
 */
export async function readAssetFiles(...locations: readonly (string | URL)[]): Promise<Map<string, Uint8Array>> {
  const wrong = locations.findIndex((one: unknown) => typeof one !== 'string' && !(one instanceof URL));
  if (wrong >= 0) throw badArgument(`readAssetFiles needs paths or URLs, but got ${show(locations[wrong])}.`);
  const { files, problems } = await new FileGatherer().gather(locations);
  if (problems.length > 0) throw new FileError(problems);
  return files;
}
