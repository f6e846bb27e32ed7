/**
 * Carries out a plan. New entities are built first, since only their hooks can still fail; then the world's own are
 * changed or despawned, as a game would do it, so that clients follow.
 */
import { MAX_DEPTH } from '../../limits.js';
import type { Peer } from '../../schema/handles.js';
import type { Core } from '../../world/core.js';
import { allocate, enter } from '../../world/create.js';
import { destroy } from '../../world/despawn.js';
import type { EntityImpl } from '../../world/entity.js';
import { BUILDING, CHANGED, DEAD, GONE, LINKED } from '../../world/flags.js';
import { announceMaterialized, announceSpawn } from '../../world/materialize.js';
import { release, setOwner } from '../../world/node.js';
import { childrenOf, link } from '../../world/tree.js';
import { announceComponents, fillAgain, fillNew, fillOld, type HookRunner, materializeRest } from './fill.js';
import { keyOf, type Plan, type Planned } from './plan.js';
import { gameCode } from './problems.js';

export interface Placing {
  /** The parent of what has none in the save. */
  readonly parent: EntityImpl | undefined;
  ownerOf(planned: Planned): Peer | undefined;
}

export function entitiesOf({ tables }: Core): EntityImpl[] {
  const all: EntityImpl[] = [];
  for (const { entry, entities } of tables) if (entry) for (const entity of entities) if (entity) all.push(entity);
  return all;
}

/** Takes back a despawn that has not been sent: the server still has the row, and clients the entity. */
function revive(entity: EntityImpl): void {
  const { table, row } = entity;
  const extra = entity.extras();
  for (const child of childrenOf(entity)) child.extra!.listed = false;
  Object.assign(extra, { listed: false, independentBelow: 0 });
  extra.parent = extra.children = extra.frozenChildren = extra.owner = undefined;
  entity.life = BUILDING;
  table.flags[row] = (table.flags[row] & ~DEAD) | CHANGED;
  enter(entity);
}

export class Restoration {
  private readonly fresh: Planned[] = [];
  private readonly old: Planned[] = [];
  private readonly signals: (() => void)[] = [];
  private hasRunHooks = false;

  /** @param existing The entities of the world that planned ones may be, by id. */
  constructor(
    private readonly core: Core,
    private readonly plan: Plan,
    existing: ReadonlyMap<number, EntityImpl>,
    private readonly placing: Placing,
  ) {
    for (const planned of plan.entities) {
      const entity = existing.get(keyOf(planned));
      if (entity?.blueprint === planned.blueprint) planned.entity = entity;
      (planned.entity ? this.old : this.fresh).push(planned);
    }
  }

  /** If it throws, nothing that it made is left. */
  build(): void {
    const { core, fresh } = this;
    for (const planned of fresh) {
      const entity = (planned.entity = allocate(core, planned.blueprint, keyOf(planned)));
      enter(entity);
      const parent = this.parentOf(planned);
      if (parent?.alive) link(entity, parent);
      this.setNode(planned);
      fillNew(planned);
    }
    const runner: HookRunner = ({ name }, run) => {
      this.hasRunHooks = true;
      gameCode(`${name}'s materialize`, run);
    };
    try {
      for (const planned of fresh) materializeRest(planned, runner);
    } catch (error) {
      destroy(fresh.map(({ entity }) => entity!));
      throw error;
    }
  }

  /** @param doomed The entities that the save lacks. */
  commit(doomed: readonly EntityImpl[]): void {
    const { core, old, plan } = this;
    if (old.length > 0) this.relink();
    this.despawn(doomed);
    const runner: HookRunner = ({ name }, run) => {
      this.hasRunHooks = true;
      core.reporter.run(`${name}'s materialize`, run);
    };
    for (const planned of old) fillOld(planned);
    for (const planned of old) materializeRest(planned, runner);
    if (this.hasRunHooks || doomed.length > 0) plan.entities.forEach(fillAgain);
  }

  /** Call last: listeners find the whole restored state. */
  announce(): void {
    const entities = this.plan.entities.map(({ entity }) => entity!);
    entities.forEach(announceComponents);
    for (const entity of entities) if (entity.life === BUILDING) announceMaterialized(entity);
    entities.forEach(announceSpawn);
    for (const signal of this.signals) signal();
  }

  private parentOf({ parent }: Planned): EntityImpl | undefined {
    return parent ? parent.entity : this.placing.parent;
  }

  private relink(): void {
    const { core, plan } = this;
    // A hook may have despawned one, whose row is free at once unless the wire needs it.
    const old = this.old.filter(({ entity }) => entity!.table.entities[entity!.row] === entity);
    const owners = old.map(({ entity }) => entity!.extra?.owner);
    // This reaches the members that the save lacks, which must not outlast their node's place on the wire.
    for (const { entity, released } of old) if (released && !entity!.extra?.released) release(entity!);
    for (const { entity } of old) if (entity!.life === GONE) revive(entity!);
    const moves = plan.entities
      .filter((planned) => planned.entity!.alive && planned.entity!.extra?.parent !== this.parentOf(planned))
      .map((planned) => ({ entity: planned.entity!, from: planned.entity!.extra?.parent, to: this.parentOf(planned) }));
    // All let go first: a parent and its child may have swapped places.
    for (const { entity } of moves) link(entity, undefined);
    for (const { entity, from, to } of moves) {
      if (to?.alive) link(entity, to);
      if (entity.entry.options) entity.table.touch(entity.row, LINKED);
      this.signal(entity, () => core.signals.parent.emit(entity, to ?? null, from ?? null));
    }
    for (const planned of plan.entities) if (planned.entity!.alive) this.setNode(planned);
    old.forEach(({ entity }, i) => {
      const [owner, previous] = [entity!.extra?.owner ?? null, owners[i] ?? null];
      if (owner !== previous && entity!.isRoot)
        this.signal(entity!, () => core.signals.owner.emit(entity!, owner, previous));
    });
  }

  private signal(entity: EntityImpl, emit: () => void): void {
    if (entity.life !== BUILDING) this.signals.push(() => entity.alive && emit());
  }

  private setNode(planned: Planned): void {
    const { saved, released } = planned;
    const entity = planned.entity!;
    const { table, row, entry, extra } = entity;
    if (released !== (extra?.released ?? false)) {
      entity.extras().released = released;
      // Its values may have changed while nothing kept track of them.
      if (entry.onWire) table.touch(row, LINKED | CHANGED);
    }
    if (!entry.options) return;
    const owner = released ? undefined : this.placing.ownerOf(planned);
    const audiences = saved?.audiences && Object.freeze([...new Set(saved.audiences)]);
    const isSame = extra?.container === saved?.container && extra?.owner === owner;
    if (isSame && JSON.stringify(extra?.audiences) === JSON.stringify(audiences)) return;
    setOwner(entity, owner);
    Object.assign(entity.extras(), { container: saved?.container, audiences });
    table.touch(row, LINKED);
  }

  /** What the callbacks of a despawn leave behind, such as loot, is not in the save either. */
  private despawn(doomed: readonly EntityImpl[]): void {
    const { core } = this;
    for (let round = 0; doomed.length > 0 && round < MAX_DEPTH; round++) {
      const { nextKey } = core;
      destroy(doomed);
      doomed = core.nextKey === nextKey ? [] : entitiesOf(core).filter(({ key, alive }) => key >= nextKey && alive);
    }
  }
}
