/** What a running game's code defines and asks of its files. `replicore check` learns that by running the modules again. */
import { PrefabDef } from '../../assets/prefab.js';
import type { ProtocolDef } from '../../assets/protocol.js';
import { assignSimulations, type SimulationDef } from '../../assets/simulation.js';
import { ReplicationError } from '../../errors.js';
import { LoadedAssets } from '../../files/assets.js';
import { declarationIn } from '../../files/declaration.js';
import { BUILTINS, Definitions } from '../../files/definitions.js';
import { Findings } from '../../files/findings.js';
import { type Contents, type Game, gameOf } from '../../files/game.js';
import { type Origin, originOf } from '../../files/origin.js';
import type { PrototypeDef } from '../../schema/component.js';

function assetsOf({ catalogs, maps }: ProtocolDef): object[] {
  return [...catalogs.prefab.items, ...catalogs.prototype.items, ...maps.map(({ map }) => map)];
}

function originsOf(protocol: ProtocolDef): Origin[] {
  return [...new Set(assetsOf(protocol).flatMap((asset) => originOf(asset) ?? []))];
}

/** What the game gave `loadAssets`, or else the protocol. */
function definitionsOf(protocol: ProtocolDef): object[] {
  const given = originsOf(protocol).flatMap(({ definitions: { components, prefabs, prototypes } }) => [
    ...[...components.values()].filter((component) => !BUILTINS.has(component)),
    ...prefabs.values(),
    ...prototypes.values(),
  ]);
  return originsOf(protocol).length > 0 ? given : [protocol];
}

/** Kinds of room may give one name to different things. Those that load files then come first. */
function compatible(all: Iterable<ProtocolDef>): ProtocolDef[] {
  const kept: ProtocolDef[] = [];
  for (const protocol of [...new Set(all)].sort((a, b) => originsOf(b).length - originsOf(a).length)) {
    try {
      new Definitions([...kept, protocol].flatMap((one) => [one, ...definitionsOf(one)]));
      kept.push(protocol);
    } catch (error) {
      if (!(error instanceof ReplicationError)) throw error;
    }
  }
  return kept;
}

function attempt(check: () => unknown, findings: Findings, lead = ''): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof ReplicationError)) throw error;
    findings.add({ severity: 'error', message: lead + error.message });
  }
}

export class Code {
  /** What asset files may name. */
  readonly known: Definitions;
  private readonly all: Game;
  private readonly protocols: readonly ProtocolDef[];

  /** @param files The project's. An asset that the game loaded from anywhere else counts as code. */
  constructor(protocols: Iterable<ProtocolDef>, files: Contents) {
    this.protocols = compatible(protocols);
    const declared = new Set<string>();
    for (const [file, content] of files) {
      if (!/\.(prefab|prototype)\.jsonc?$/i.test(file)) continue;
      const { kind, name } = declarationIn(file, content, new Findings()) ?? {};
      declared.add(`${kind} ${name}`);
    }
    const isCode = (asset: PrefabDef | PrototypeDef): boolean =>
      !originOf(asset) || !declared.has(`${asset.assetKind} ${asset instanceof PrefabDef ? asset.name : asset.label}`);
    const foreign = this.protocols.flatMap(({ catalogs }) =>
      [...catalogs.prefab.items, ...catalogs.prototype.items].filter((asset) => originOf(asset) && isCode(asset)),
    );
    const loaders = this.protocols.filter((protocol) => originsOf(protocol).length > 0);
    const given = [...(loaders.length > 0 ? loaders : this.protocols).flatMap(definitionsOf), ...foreign];
    this.known = new Definitions(given, isCode);
    this.all = gameOf(new Definitions([...given, ...this.protocols], isCode));
  }

  /** @param hasMapFiles Whether they are read again. If not, the maps that the game loaded stand in for them. */
  game(hasMapFiles: boolean): Game {
    return { ...this.all, maps: this.all.maps.filter((map) => !hasMapFiles || !originOf(map)) };
  }

  /** Finds what would stop the game from starting with assets that are faultless in themselves. */
  checkUse({ prefabs, prototypes, maps }: Game, findings: Findings): void {
    const before = findings.problems.length;
    const assets = new LoadedAssets([...prefabs.values()], [...prototypes.values()], maps);
    for (const { demands } of new Set(this.protocols.flatMap(originsOf))) {
      for (const [call, demand] of demands) attempt(() => demand(assets), findings, `The game calls ${call}. `);
    }
    if (findings.problems.length > before) return;
    for (const { name, simulations, catalogs } of this.protocols) {
      const renewed = simulations.map((simulation) => {
        const { subject } = simulation;
        const value = (subject instanceof PrefabDef && prefabs.get(subject.name)) || subject;
        return Object.create(simulation, { subject: { value } }) as SimulationDef;
      });
      const own = new Set(catalogs.prefab.items.map((prefab) => prefab.name));
      const loads = catalogs.prefab.items.some(originOf);
      const listed = [...prefabs.values()].filter((prefab) => own.has(prefab.name) || (loads && originOf(prefab)));
      const entries = listed.flatMap((prefab) => prefab.entries);
      attempt(() => assignSimulations(renewed, entries, `The protocol ${name}`), findings);
    }
  }
}
