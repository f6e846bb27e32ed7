/** Chooses the ids of a restored world. An id is kept wherever it cannot come to mean a second entity. */
import { MapLayout } from '../../assets/layout.js';
import type { Core, Load } from '../../world/core.js';
import type { EntityImpl } from '../../world/entity.js';
import type { Instance, Plan } from './plan.js';

/** The world that made a save may have used this many more ids before it ended. */
export const SKIPPED_IDS = 2 ** 20;

/** Which of the ids that the world has used may be those of saved entities. */
export type Trust = 'all' | 'living' | 'none';

/** Gives each instance that has no ids the next ones. */
export function giveFreshIds(core: Core, { instances }: Plan): void {
  for (const instance of instances) instance.base ||= core.reserveKeys(instance.blueprints.length);
}

/** Whether its prefab or map still numbers its entities as it did. */
function isUnchanged({ members, savedBase }: Instance): boolean {
  return members.every((member, index) => !member || member.saved?.id === savedBase + index);
}

export class Ids {
  /** The world's loads that are not the save's. */
  readonly spareLoads: Load[];
  private readonly firstUnused: number;

  /** @param existing The world's entities by id, with those whose despawn is yet to be sent. */
  constructor(
    private readonly core: Core,
    private readonly existing: ReadonlyMap<number, EntityImpl>,
    private readonly trust: Trust,
  ) {
    this.spareLoads = [...core.loads];
    this.firstUnused = core.nextKey;
  }

  /**
   * @param nextId The first that the saved world cannot have used.
   * @param pins The first ids that some instances must have, by those that they had.
   */
  give(plan: Plan, nextId: number, pins?: ReadonlyMap<number, number>): void {
    const { core } = this;
    const instances = plan.instances.sort((a, b) => a.savedBase - b.savedBase);
    // Clients cannot unload a map, and the game holds on to its handle and to the singletons'.
    for (const instance of instances) this.takeLoad(instance, ({ base }) => base === instance.savedBase);
    for (const instance of instances) this.takeLoad(instance, () => true);
    for (const prefab of core.protocol.singletons) {
      const entity = core.tableOf(prefab.entries[0]).entities.find((one) => one?.alive);
      const instance = entity && instances.find(({ source }) => source === prefab);
      if (instance) instance.base = entity.key;
    }
    for (const instance of pins ? instances : []) instance.base ||= pins!.get(instance.savedBase) ?? 0;
    const taken = new Set(instances.map(({ base }) => base));
    let end = 1;
    for (const instance of instances) {
      const { savedBase, blueprints } = instance;
      if (instance.base || savedBase < end || taken.has(savedBase) || !this.canKeep(instance)) continue;
      instance.base = savedBase;
      end = savedBase + blueprints.length;
    }
    core.nextKey = Math.max(core.nextKey, nextId, end);
    giveFreshIds(core, plan);
  }

  private takeLoad(instance: Instance, isWanted: (load: Load) => boolean): void {
    if (instance.base || !(instance.source instanceof MapLayout)) return;
    const at = this.spareLoads.findIndex((load) => load.layout === instance.source && isWanted(load));
    if (at >= 0) instance.base = this.spareLoads.splice(at, 1)[0].base;
  }

  private canKeep(instance: Instance): boolean {
    const { savedBase, blueprints, source } = instance;
    if (!isUnchanged(instance)) return false;
    if (savedBase >= this.firstUnused) return true;
    if (this.trust === 'none' || source instanceof MapLayout) return false;
    let isAlive = false;
    for (let index = 0; index < blueprints.length; index++) {
      const entity = this.existing.get(savedBase + index);
      if (entity ? entity.blueprint !== blueprints[index] : this.core.loadOf(savedBase + index)) return false;
      if (this.trust === 'living' && entity?.extra?.owner) return false;
      isAlive ||= entity?.alive === true;
    }
    return isAlive || this.trust === 'all';
  }
}
