import { fileURLToPath } from 'node:url';
import { protocol } from 'replicore';
import { type AssetFiles, FileError, loadAssets, type Problem, readAssetFiles } from 'replicore/assets';
import * as definitions from './sample/components.js';

export const FOLDER = fileURLToPath(new URL('sample/v1', import.meta.url));

/** The sample's texts, by the names of their files. */
export const SAMPLE = Object.fromEntries(
  [...(await readAssetFiles(FOLDER))].map(([path, bytes]) => [
    path.split(/[\\/]/).at(-1)!,
    Buffer.from(bytes).toString(),
  ]),
);

export function hashOf(files: AssetFiles): string {
  return protocol({ name: 'sample', ...loadAssets(files, definitions) }).hash;
}

export function problemsOf(files: AssetFiles, given: object = definitions): readonly Problem[] {
  try {
    loadAssets(files, given);
    return [];
  } catch (error) {
    if (error instanceof FileError) return error.problems;
    throw error;
  }
}

/** The sample with one piece of one file replaced. */
export function edited(file: string, from: string, to: string): Record<string, string> {
  if (!SAMPLE[file].includes(from)) throw new Error(`${file} has no ${from}`);
  return { ...SAMPLE, [file]: SAMPLE[file].replace(from, () => to) };
}
