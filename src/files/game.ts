/** All that a game defines, in code and in files, and the checks that `replicore check` and the editor make of it. */
import { reach } from '../assets/gather.js';
import type { MapDef } from '../assets/map.js';
import { AssetNames } from '../assets/names.js';
import type { PrefabDef } from '../assets/prefab.js';
import { AssetError } from '../assets/site.js';
import { ReplicationError } from '../errors.js';
import { type ComponentDef, PrototypeDef } from '../schema/component.js';
import { targetNames } from '../schema/field.js';
import { checkConfigFile } from './config-check.js';
import { CONFIG_FILE, declarationIn } from './declaration.js';
import type { Definitions } from './definitions.js';
import type { Findings } from './findings.js';
import { load } from './load.js';

export interface Game {
  readonly components: ReadonlyMap<string, ComponentDef>;
  readonly prefabs: ReadonlyMap<string, PrefabDef>;
  readonly prototypes: ReadonlyMap<string, PrototypeDef>;
  readonly maps: readonly MapDef[];
}

export type Contents = ReadonlyMap<string, string | Uint8Array>;

export function gameOf({ components, prefabs, prototypes, protocols }: Definitions): Game {
  return { components, prefabs, prototypes, maps: [...protocols].flatMap((one) => one.maps.map(({ map }) => map)) };
}

/**
 * Adds every problem of the files to `findings`.
 * @param known What asset files may name.
 * @returns `code`, with as much of the files laid over it as could be built.
 */
export function checkFiles(files: Contents, known: Definitions, code: Game, findings: Findings): Game {
  const assets = load(new Map([...files].filter(([file]) => !CONFIG_FILE.test(file))), known, findings);
  const game = {
    components: code.components,
    prefabs: new Map([...code.prefabs, ...assets.prefabs.map((one) => [one.name, one] as const)]),
    prototypes: new Map([...code.prototypes, ...assets.prototypes.map((one) => [one.label!, one] as const)]),
    maps: [...new Map([...code.maps, ...assets.maps].map((map) => [map.name, map])).values()],
  };
  checkReferences(game, findings);
  for (const [file, content] of files) {
    if (CONFIG_FILE.test(file)) checkConfigFile(file, content, findings, game.components);
  }
  return game;
}

/** All that can be judged without the definitions. */
export function checkSyntax(files: Contents, findings: Findings): void {
  for (const [file, content] of files)
    (CONFIG_FILE.test(file) ? checkConfigFile : declarationIn)(file, content, findings);
}

/** Checks what only a protocol would, and goes on where that would stop. */
function checkReferences({ components, prefabs, prototypes, maps }: Game, findings: Findings): void {
  const hasFaultyFiles = findings.problems.length > 0;
  const attempt = (check: () => unknown): void => {
    try {
      check();
    } catch (error) {
      if (!(error instanceof ReplicationError)) throw error;
      const missing = error instanceof AssetError ? error.site.missing : undefined;
      findings.add({
        severity: 'error',
        message: error.message + (missing ? findings.suggest(missing.name, missing.known) : ''),
      });
    }
  };
  for (const { name, members } of components.values()) {
    for (const member of members) attempt(() => targetNames(member.type, `${name}.${member.name}`));
  }
  // A name could be that of an asset whose file has a problem.
  if (hasFaultyFiles) return;
  const names = new AssetNames(prefabs, prototypes, 'It must be in a file or in the definitions');
  for (const asset of reach([...prefabs.values(), ...prototypes.values()], maps)) {
    for (const { link, label } of asset instanceof PrototypeDef ? asset.links : []) {
      if (link.kind !== 'entity') attempt(() => names.find(link, label));
    }
  }
}
