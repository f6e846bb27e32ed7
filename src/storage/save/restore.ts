/** From a save's data to a changed world, or to an error and the world as it was. */
import { MapLayout } from '../../assets/layout.js';
import type { Placement } from '../../assets/map.js';
import { checkFunction } from '../../checks.js';
import { badArgument } from '../../errors.js';
import type { Peer } from '../../schema/handles.js';
import { NO_WORLD, type RefRule, Rejection } from '../../schema/values/type.js';
import type { Core, Load } from '../../world/core.js';
import { type EntityImpl, entityIn } from '../../world/entity.js';
import { BUILDING, DYING } from '../../world/flags.js';
import type { RestoreOptions, SaveData } from '../../world/saving.js';
import { checkParent } from '../../world/tree.js';
import { entitiesOf, type Placing, Restoration } from './apply.js';
import { giveFreshIds, Ids, SKIPPED_IDS } from './ids.js';
import type { Definitions, PrototypeNames } from './names.js';
import { Parts } from './parts.js';
import { keyOf, labelOf, Plan, type Planned } from './plan.js';
import { gameCode, Problems } from './problems.js';

/** What a restore needs to know of the world's past. */
export interface Setting {
  /** Whether no tick has run, so that no client has seen anything. */
  readonly isYoung: boolean;
  /** Whether the save's ids mean the same entities here. */
  readonly isOwn: boolean;
  setTick(tick: number): void;
  /** The connection that a saved id means, if it is still there. */
  peerOf(id: number): Peer | undefined;
  /** The first ids that some instances must have, by those that they had. */
  readonly pins?: ReadonlyMap<number, number>;
  /** Whether the entity or load with this id stays, though the save lacks it. */
  readonly keeps?: (id: number) => boolean;
}

/** Clients make what a map has outside any node by themselves, and keep it. */
function isScenery(placement: Placement): boolean {
  return placement.parent ? isScenery(placement.parent) : !placement.options;
}

export class Restore {
  private readonly problems = new Problems();
  readonly plan: Plan;
  private restoration: Restoration | undefined = undefined;

  constructor(
    private readonly core: Core,
    readonly save: SaveData,
    private readonly definitions: Definitions,
    private readonly names: () => PrototypeNames,
  ) {
    const { name, singletons } = core.protocol;
    if (save.protocol !== name) {
      this.problems.add(
        `It is of the protocol ${save.protocol}, not ${name}. If that was renamed, set save.protocol in migrate`,
      );
    }
    this.plan = new Plan(save, definitions, save.kind === 'world' ? singletons : [], this.problems);
    const seen = new Set<unknown>();
    for (const { source } of this.plan.instances) {
      const isMap = source instanceof MapLayout;
      const isSingle = !isMap && singletons.includes(source);
      if (!isMap && source.entries[0].options && !core.catalogs.prefab.indexOf.has(source)) {
        this.problems.add(`The prefab ${source.name} is a node, but is not in the protocol. Add it to its prefabs`);
      } else if (save.kind === 'hierarchy' ? isMap || isSingle : isSingle && seen.has(source)) {
        this.problems.add(
          `There is no place for another ${isMap ? source.map.name : source.name}. In migrate, drop it`,
        );
      }
      seen.add(source);
    }
  }

  world({ isYoung, isOwn, setTick, peerOf, pins, keeps }: Setting): void {
    const { core, save, plan } = this;
    const before = entitiesOf(core);
    if (before.some(({ life }) => life === BUILDING || life === DYING)) {
      throw badArgument(
        'A world cannot be restored from a callback of a spawn or despawn. Do it in server.after(0, …).',
      );
    }
    const existing = new Map<number, EntityImpl>();
    // A restore that failed may have left dead rows under ids that it gave back.
    for (const entity of before) {
      if (entity.key < core.nextKey && !existing.get(entity.key)?.alive) existing.set(entity.key, entity);
    }
    const ids = new Ids(core, existing, isOwn ? 'all' : isYoung ? 'living' : 'none');
    const { tick, nextKey } = core;
    const loaded = new Set(core.loads.map(({ base }) => base));
    ids.give(plan, save.nextId + (isOwn ? 0 : SKIPPED_IDS), pins);
    const loads = plan.instances.flatMap(({ source, base }) =>
      source instanceof MapLayout && !loaded.has(base) ? [{ layout: source, base }] : [],
    );
    const ownerOf = ({ saved }: Planned): Peer | undefined =>
      saved?.owner === undefined ? undefined : peerOf(saved.owner);
    const restoration = new Restoration(core, plan, existing, { parent: undefined, ownerOf });
    this.undoing(nextKey, () => {
      try {
        if (isYoung) setTick(Math.round((save.tick * core.protocol.tickRate) / save.tickRate));
        this.readValues(() => 0);
        core.loads.push(...loads.sort((a, b) => a.base - b.base));
        restoration.build();
      } catch (error) {
        if (isYoung) setTick(tick);
        this.unload(loads);
        throw error;
      }
    });
    const kept = new Set(plan.entities.map(({ entity }) => entity));
    const stays = ({ key, extra }: EntityImpl): boolean =>
      keeps?.(key) ||
      (!isYoung && !!extra?.placement && ids.spareLoads.includes(core.loadOf(key)!) && isScenery(extra.placement));
    restoration.commit(before.filter((entity) => entity.alive && !kept.has(entity) && !stays(entity)));
    if (isYoung) this.unload(ids.spareLoads.filter(({ base }) => !keeps?.(base)));
    this.restoration = restoration;
  }

  hierarchy({ owner, parent: given, outside }: RestoreOptions): EntityImpl {
    const { core, plan } = this;
    const [root, second] = plan.entities;
    const parent = given ? entityIn(core, given, 'world.restore') : undefined;
    if (outside !== undefined) checkFunction(outside, 'world.restore: outside');
    if (owner) core.host.checkOwner(owner, 'world.restore');
    if (!root || (second && !second.parent)) {
      this.problems.throwIfAny();
      this.problems.add('A hierarchy needs exactly one entity without a parent. In migrate, set the parents');
      this.problems.throwIfAny();
    }
    const isNode = root.blueprint.options !== undefined && !root.released;
    if (owner && !isNode)
      throw badArgument(`${labelOf(root)} cannot have an owner, since it is no node. Leave owner out.`);
    // As at a spawn, but for a node that streams on its own and had an owner too.
    const isOwned = ({ blueprint, parent, saved }: Planned): boolean =>
      !parent || saved?.owner !== undefined || (blueprint.options?.parentFromEntity === true && isOwned(parent));
    const placing: Placing = { parent, ownerOf: (planned) => (owner && isOwned(planned) ? owner : undefined) };
    const restoration = new Restoration(core, plan, new Map(), placing);
    const { nextKey } = core;
    giveFreshIds(core, plan);
    this.undoing(nextKey, () => {
      this.readValues((id, rule) => {
        const entity = outside && gameCode('outside', () => outside(id));
        return entity ? core.idOf(entity, rule) : 0;
      });
      if (parent) checkParent(parent, labelOf(root), isNode, plan.entities.at(-1)!.depth);
      restoration.build();
    });
    restoration.commit([]);
    this.restoration = restoration;
    return root.entity!;
  }

  announce(): void {
    this.restoration?.announce();
  }

  /** If `run` throws, gives back the ids that were taken, unless the game's own code has taken more. */
  private undoing(nextKey: number, run: () => void): void {
    const { core } = this;
    const reserved = core.nextKey;
    try {
      run();
    } catch (error) {
      if (core.nextKey === reserved) core.nextKey = nextKey;
      throw error;
    }
  }

  private unload(loads: readonly Load[]): void {
    const all = this.core.loads;
    for (const load of loads) if (all.includes(load)) all.splice(all.indexOf(load), 1);
  }

  /** @param outside The id of what the save refers to but does not hold. */
  private readValues(outside: (id: number, rule: RefRule) => number): void {
    const { core, save, plan, problems } = this;
    const idFor = (id: number, rule: RefRule): number => {
      const planned = plan.byId.get(id);
      const lost = plan.unmapped.get(id);
      if (lost) throw new Rejection('BAD_REFERENCE', `refers to ${lost.path}, which the map ${lost.map} no longer has`);
      if (!planned) return outside(id, rule);
      const { addressable, onWire } = planned.blueprint.entry;
      if (rule.target ? onWire : addressable) return keyOf(planned);
      throw new Rejection('BAD_REFERENCE', `refers to ${labelOf(planned)}, which is no longer an item`);
    };
    const parts = new Parts(
      core,
      this.definitions,
      {
        idFor,
        assetFor: (kind, name) => {
          const asset = kind === 'prefab' ? this.definitions.prefabs.get(name) : this.names().byName.get(name);
          return asset && core.catalogs[kind].indexOf.has(asset as never) ? asset : undefined;
        },
        scope: { ...NO_WORLD, catalogs: core.catalogs },
        shiftMs: core.nowMs - (save.tick * 1000) / save.tickRate,
      },
      problems,
    );
    for (const planned of plan.entities) if (planned.saved) planned.parts = parts.of(planned);
    problems.throwIfAny();
  }
}
