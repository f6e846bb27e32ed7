/** The head of an asset file: its version, and which asset it declares. */
import { isRecord } from '../checks.js';
import { show } from '../errors.js';
import { readSource } from '../text/decode.js';
import { FileError } from '../text/problem.js';
import type { Source } from '../text/source.js';
import { Cursor } from './cursor.js';
import type { Findings } from './findings.js';
import { JsonDocument } from './json.js';

export const FILE_VERSION = 1;

export const KINDS = ['prefab', 'map', 'prototype'] as const;
export type Kind = (typeof KINDS)[number];

/** The files that are read from a folder. */
export const ASSET_FILE = /\.(prefab|map|prototype)\.jsonc?$/i;
export const CONFIG_FILE = /\.replication\.jsonc?$/i;
/** Either: what `replicore check` and the editor read. */
export const GAME_FILE = /\.(prefab|map|prototype|replication)\.jsonc?$/i;

export interface Declaration {
  readonly kind: Kind;
  readonly name: string;
  readonly root: Cursor;
  /** False for a file that was reported and can only give its name, which spares its users a problem each. */
  readonly isReadable: boolean;
}

export function declarationIn(file: string, content: string | Uint8Array, findings: Findings): Declaration | undefined {
  let source: Source;
  try {
    source = readSource(file, content);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return findings.add(error.problems[0]);
  }
  const document = new JsonDocument(source, (problem) => findings.add(problem));
  const root = new Cursor(document, findings, document.value);
  const isReadable = document.isComplete && checkVersion(root);
  const kinds = KINDS.filter((kind) => root.at(kind).isGiven);
  if (isReadable && kinds.length !== 1) return failKind(root, kinds);
  if (kinds.length === 0) return undefined;
  const { name } = root.at(kinds[0]);
  if (typeof name === 'string' && name.length > 0 && name.length <= 200)
    return { kind: kinds[0], name, root, isReadable };
  return isReadable ? root.at(kinds[0]).expect(`"${kinds[0]}"`, 'a name of 1 to 200 characters') : undefined;
}

/** @returns Whether the rest is worth reading. */
function checkVersion(root: Cursor): boolean {
  const version = root.at('version');
  if (version.value === FILE_VERSION) return true;
  if (!isRecord(root.value)) {
    root.expect('An asset file', `an object, such as { "version": ${FILE_VERSION}, "prefab": "Crate" }`);
    return false;
  }
  if (Number.isInteger(version.value) && Number(version.value) > FILE_VERSION) {
    version.fail(
      `The file has version ${show(version.value)}, but this Replicore reads ${FILE_VERSION}. Update Replicore.`,
    );
    return false;
  }
  if (version.isGiven) version.expect('"version"', `the number ${FILE_VERSION}`);
  else root.fail(`The file has no version. Add "version": ${FILE_VERSION}.`);
  return true;
}

function failKind(root: Cursor, kinds: readonly Kind[]): undefined {
  if (kinds.length > 1)
    return root.at(kinds[1]).failName(`A file declares one asset, but this has a ${kinds.join(' and a ')}.`);
  const message = 'The file does not say what it declares. Give its name under "prefab", "map" or "prototype".';
  for (const member of root.inner) {
    const near = root.findings.nearest(member.key, () => KINDS);
    if (near) return member.failName(`${message} Did you mean "${near}"?`);
  }
  return root.fail(message);
}
