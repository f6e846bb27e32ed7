/** Turns the contents of asset files into prefabs, prototypes and maps, or into one error that lists every problem. */
import type { MapDef } from '../assets/map.js';
import { AssetNames } from '../assets/names.js';
import { PrefabDef } from '../assets/prefab.js';
import type { AssetError } from '../assets/site.js';
import { isRecord } from '../checks.js';
import { badArgument, show } from '../errors.js';
import type { PrototypeDef } from '../schema/component.js';
import { isPlain } from '../schema/values/plain.js';
import { type Assets, LoadedAssets } from './assets.js';
import type { Cursor } from './cursor.js';
import { declarationIn } from './declaration.js';
import { Definitions } from './definitions.js';
import { Findings } from './findings.js';
import { MapFile } from './map-file.js';
import { noteOrigin } from './origin.js';
import { PrefabFile, readPrototype } from './prefab-file.js';
import { Reader } from './reader.js';
import { Shelf } from './shelf.js';
import type { Mention } from './values.js';

/** Each file's text, bytes or parsed JSON, under the name that messages give it. */
export type AssetFiles = Readonly<Record<string, unknown>> | ReadonlyMap<string, unknown>;

function contentOf(file: string, content: unknown): string | Uint8Array {
  if (typeof content === 'string') return content;
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (content instanceof ArrayBuffer) return new Uint8Array(content);
  // A bundler may give the module in place of what it exports.
  if (isRecord(content) && 'default' in content) return contentOf(file, content.default);
  if (isPlain(content)) return JSON.stringify(content, undefined, 2);
  const fix = typeof content === 'function' ? 'Pass eager: true to import.meta.glob' : 'Read it first, with await';
  throw badArgument(`loadAssets needs the text or the bytes of ${file}, but got ${show(content)}. ${fix}.`);
}

function entriesOf(files: unknown): [string, unknown][] {
  if (!(files instanceof Map) && !isPlain(files)) {
    const fix = 'Pass { name: content }, or what await readAssetFiles(folder) gives';
    throw badArgument(`loadAssets got ${files instanceof Promise ? 'a promise' : show(files)} for its files. ${fix}.`);
  }
  const entries = files instanceof Map ? [...(files as Map<string, unknown>)] : Object.entries(files);
  return entries.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** @returns The assets that the names lead to. */
function checkMentions(reader: Reader, mentions: readonly Mention[]): (PrefabDef | PrototypeDef)[] {
  const { prefabs, prototypes } = reader;
  const names = new AssetNames(prefabs.assets, prototypes.assets, 'It must be in a file or in the definitions');
  return mentions.flatMap(({ link, label, cursor }) => {
    const locate = ({ site: { missing } }: AssetError): Cursor | undefined => {
      const isReported = missing && (prefabs.hasFailed(missing.name) || prototypes.hasFailed(link.text));
      return isReported ? undefined : cursor;
    };
    return reader.define(locate, () => names.find(link, label).holder) ?? [];
  });
}

/** @internal Adds the problems to `findings`, and returns what could be built despite them. */
export function load(files: unknown, definitions: Definitions, findings: Findings): LoadedAssets {
  const prefab = new Shelf<PrefabDef>('prefab', definitions.prefabs, (one) => new PrefabFile(one, reader).read());
  const prototype = new Shelf<PrototypeDef>('prototype', definitions.prototypes, (one) => readPrototype(one, reader));
  const map = new Shelf<MapDef>('map', new Map(), (one) => new MapFile(one, reader).read());
  const reader: Reader = new Reader(definitions.components, prefab, prototype);
  const shelves = { prefab, prototype, map };
  for (const [file, content] of entriesOf(files)) {
    const declaration = declarationIn(file, contentOf(file, content), findings);
    if (declaration) shelves[declaration.kind].declare(declaration);
    else findings.nameless.push(file);
  }
  const [prototypes, prefabs, maps] = [new Set(prototype.buildAll()), new Set(prefab.buildAll()), map.buildAll()];
  const origin = noteOrigin([...prototypes, ...prefabs, ...maps], definitions);
  for (const asset of checkMentions(reader, reader.values.mentions)) {
    if (asset instanceof PrefabDef) prefabs.add(asset);
    else prototypes.add(asset);
  }
  return new LoadedAssets([...prefabs], [...prototypes], maps, origin.demands);
}

/**
 * Builds the assets that the files declare. It throws a `FileError` that lists every problem.
 * @param definitions The components, and any prefabs and named prototypes in code, that the files name: a module, or an
 * array of modules and definitions.
 */
export function loadAssets(files: AssetFiles, definitions: object = []): Assets {
  const findings = new Findings();
  const assets = load(files, new Definitions(definitions), findings);
  findings.throwIfAny();
  return assets as never;
}
