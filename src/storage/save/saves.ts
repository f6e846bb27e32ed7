/** `save` and `restore` for one world that has authority. It remembers which saves are that world's own. */
import { PrefabDef } from '../../assets/prefab.js';
import { checkFunction, checkKeys, isThenable } from '../../checks.js';
import { badArgument, show } from '../../errors.js';
import { ComponentDef } from '../../schema/component.js';
import type { Peer } from '../../schema/handles.js';
import type { Core } from '../../world/core.js';
import type { EntityImpl } from '../../world/entity.js';
import { notAuthority } from '../../world/failures.js';
import type { RestoreOptions, SaveData, Saves } from '../../world/saving.js';
import { childrenOf, nodeRootOf } from '../../world/tree.js';
import { entitiesOf } from './apply.js';
import { Capture } from './capture.js';
import { flawIn, isWhole } from './data.js';
import { decode, encode } from './encoding.js';
import { badSave, checkWhole, contentOf, fingerprintOf, seal } from './envelope.js';
import { definitionsOf, PrototypeNames } from './names.js';
import { keyOf, type Plan } from './plan.js';
import { gameCode } from './problems.js';
import { Restore, type Setting } from './restore.js';

/** An older one of its own is restored as another world's would be. */
const REMEMBERED_SAVES = 65_536;
const HIERARCHY_KEYS = ['owner', 'parent', 'outside'] as const;

/** What saves need from the server that a world is in. */
export interface SaveHost {
  peers(): Iterable<Peer>;
  /** The world's clock was set forward or back by this much. */
  clockMoved(ms: number): void;
}

/** What a world that takes another's place knows beyond the other's save. */
export type Succession = Pick<Setting, 'peerOf' | 'pins' | 'keeps'>;

export class WorldSaves implements Saves {
  /** The saves whose ids are this world's, each with whether its owners are too. */
  private readonly own = new Map<number, boolean>();
  private prototypeNames: PrototypeNames | undefined = undefined;
  private readonly names = (): PrototypeNames => (this.prototypeNames ??= new PrototypeNames(this.core.protocol));
  /** The tick that the clock shows until one has run. */
  private firstTick: number;
  private isRestoring = false;

  constructor(
    private readonly core: Core,
    private readonly host: SaveHost,
  ) {
    this.firstTick = core.tick;
  }

  save(root: EntityImpl | undefined, options: unknown, onlyChanges = false): Uint8Array {
    const { core } = this;
    const place = root ? 'entity.save' : 'world.save';
    checkKeys(options, ['version'], place, 'BAD_ARGUMENT');
    const { version = 0 } = options as { version?: number };
    if (!isWhole(version)) throw badArgument(`${place} needs a whole number for version, but got ${show(version)}.`);
    if (!root) this.checkIdle(place);
    if (root?.isGhost) throw notAuthority(`${root.name} cannot be saved`, core);
    if (!root && core.relay?.hasAll() === false) {
      const cause = 'world.save cannot see the whole world while other servers share it';
      throw badArgument(`${cause}. Drain all but one and save there, or save hierarchies with entity.save.`);
    }
    const entities = root ? hierarchyOf(root) : entitiesOf(core).filter((entity) => entity.alive && !entity.isGhost);
    const data: SaveData = {
      kind: root ? 'hierarchy' : 'world',
      version,
      protocol: core.protocol.name,
      tick: core.tick,
      tickRate: core.protocol.tickRate,
      nextId: core.nextKey,
      entities: new Capture(core, this.names, !root, onlyChanges).run(entities.sort((a, b) => a.key - b.key)),
    };
    const save = seal(encode(data));
    if (!root) this.remember(fingerprintOf(save), true);
    return save;
  }

  restore(save: unknown, options: RestoreOptions): EntityImpl | undefined {
    const restore = this.prepare(save, options);
    const isWorld = restore.save.kind === 'world';
    const root = isWorld ? void this.restoreWorld(restore, save as Uint8Array, options) : restore.hierarchy(options);
    restore.announce();
    return root;
  }

  /** Becomes another world, with its ids. @returns What became of each of its entities. */
  succeed(other: WorldSaves, options: RestoreOptions, succession: Succession): Plan {
    const save = other.save(undefined, {}, true);
    const restore = this.prepare(save, options);
    this.restoreWorld(restore, save, options, succession);
    restore.announce();
    return restore.plan;
  }

  private prepare(save: unknown, options: RestoreOptions): Restore {
    const { core } = this;
    checkKeys(options, ['migrate', 'prefabs', 'components', ...HIERARCHY_KEYS], 'world.restore', 'BAD_ARGUMENT');
    const prefabs = listOf(options.prefabs, PrefabDef, 'prefabs');
    const components = listOf(options.components, ComponentDef, 'components');
    core.checkUnlocked('A save cannot be restored');
    checkWhole(save, 'world.restore');
    const data = read(save, options.migrate);
    return new Restore(core, data, definitionsOf(core, prefabs, components), this.names);
  }

  private restoreWorld(restore: Restore, save: Uint8Array, options: RestoreOptions, succession?: Succession): void {
    const { core, own } = this;
    const misplaced = HIERARCHY_KEYS.find((key) => options[key] !== undefined);
    if (misplaced) throw badArgument(`world.restore got ${misplaced}, but the save is of a whole world. Leave it out.`);
    if (core.relay)
      throw badArgument("A whole world cannot be restored once a cluster runs. Restore it in the room's setup.");
    this.checkIdle('world.restore');
    const fingerprint = fingerprintOf(save);
    const peers = new Map(own.get(fingerprint) ? [...this.host.peers()].map((peer) => [peer.id, peer]) : []);
    this.isRestoring = true;
    try {
      restore.world({
        isYoung: core.tick === this.firstTick,
        isOwn: succession !== undefined || own.has(fingerprint),
        peerOf: (id) => peers.get(id),
        setTick: (tick) => {
          const { nowMs } = core;
          core.tick = this.firstTick = tick;
          this.host.clockMoved(core.nowMs - nowMs);
        },
        ...succession,
      });
    } finally {
      this.isRestoring = false;
    }
    const hasKeptIds = restore.plan.entities.every((planned) => !planned.saved || planned.saved.id === keyOf(planned));
    if (hasKeptIds && !own.has(fingerprint)) this.remember(fingerprint, false);
  }

  private checkIdle(place: string): void {
    if (!this.isRestoring) return;
    throw badArgument(`${place} cannot run while the world is half restored. Do it in server.after(0, …).`);
  }

  private remember(fingerprint: number, hasOwners: boolean): void {
    const { own } = this;
    own.delete(fingerprint);
    own.set(fingerprint, hasOwners);
    if (own.size > REMEMBERED_SAVES) own.delete(own.keys().next().value!);
  }
}

/** An entity and all below it, but for the nodes of other connections, such as a cart's passengers (rule N10). */
function hierarchyOf(root: EntityImpl): EntityImpl[] {
  const node = nodeRootOf(root);
  if (node && root.entry.pinned) {
    throw badArgument(`${root.name} cannot be saved alone: it holds items of the node of ${node.name}. Save that.`);
  }
  const all = [root];
  for (const entity of all) {
    if (root.table.core.protocol.singletons.includes(entity.entry.prefab!)) {
      throw badArgument(`${entity.name} cannot be saved as a hierarchy: each world has its own. Use world.save().`);
    }
    for (const child of childrenOf(entity)) {
      const owner = child.extra?.owner;
      if (!owner || owner === root.extra?.owner) all.push(child);
    }
  }
  return all;
}

function listOf<T>(list: unknown, kind: abstract new (...args: never[]) => T, key: string): T[] {
  if (list === undefined) return [];
  if (Array.isArray(list) && [...list].every((item) => item instanceof kind)) return list as T[];
  throw badArgument(`world.restore needs an array of ${key} for ${key}. Check what is in it, and the imports.`);
}

function read(save: Uint8Array, migrate: RestoreOptions['migrate']): SaveData {
  const data = decode(contentOf(save)) as SaveData;
  const flaw = flawIn(data);
  if (flaw) throw badSave(`does not parse: ${flaw}`);
  if (migrate === undefined) return data;
  checkFunction(migrate, 'world.restore: migrate');
  const result: unknown = gameCode('migrate', () => migrate(data));
  if (isThenable(result)) throw badArgument('migrate returned a promise, but must edit the save at once.');
  const left = flawIn(data);
  if (left) throw badArgument(`migrate left the save in a form that cannot be restored: ${left}.`);
  return data;
}
