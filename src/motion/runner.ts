/** Runs simulation functions. Both sides name a spawn alike: by its tick, its spawner, its prefab and its turn. */
import { PrefabDef } from '../assets/prefab.js';
import type { SimulationDef } from '../assets/simulation.js';
import { isRecord } from '../checks.js';
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Running } from '../world/motion-host.js';
import { type Options, spawn } from '../world/spawn.js';
import type { World } from '../world/world.js';
import type { SimulationContext } from './simulation.js';

export interface Birth {
  readonly tick: number;
  readonly spawner: EntityImpl;
  readonly prefab: PrefabDef;
  /** How many of this prefab the spawner had already spawned in the tick. */
  readonly turn: number;
}

export abstract class Runner implements Running {
  protected readonly core: Core;
  private readonly context: { -readonly [K in keyof SimulationContext]: SimulationContext[K] };
  private readonly spawned = new Map<EntityImpl, PrefabDef[]>();
  private current: EntityImpl | undefined = undefined;

  constructor(world: World) {
    const core = (this.core = world.core);
    const rewind = <T>(look: () => T): T => this.lookAs(this.current?.extra?.owner, look);
    this.context = {
      tick: 0,
      dt: 1 / core.protocol.tickRate,
      world,
      isServer: !core.isClient,
      isReplay: false,
      rewind,
    };
  }

  get isReplay(): boolean {
    return this.context.isReplay;
  }

  protected beginTick(isReplay: boolean): void {
    this.context.tick = this.core.tick;
    this.context.isReplay = isReplay;
    if (this.spawned.size > 0) this.spawned.clear();
  }

  protected run(simulation: SimulationDef, entity: EntityImpl, input: Raw): void {
    const { core } = this;
    const { subject } = simulation;
    if (!entity.alive || !(subject instanceof PrefabDef || entity.holds(subject))) return;
    this.current = entity;
    core.running = this;
    try {
      simulation.run(entity, simulation.input.copy(input, core), this.context);
    } catch (error) {
      core.running = undefined;
      core.reporter.failed(`the simulation of ${simulation.name}`, error);
    }
    core.running = undefined;
  }

  spawn(prefab: unknown, options: Options): EntityImpl {
    const { core } = this;
    // What the spawn's own callbacks do is no part of the simulation: they run once, and differ between the sides.
    core.running = undefined;
    try {
      const isNode = prefab instanceof PrefabDef && prefab.entries[0].options !== undefined;
      if (!isNode || !isRecord(options) || !core.catalogs.prefab.indexOf.has(prefab))
        return spawn(core, prefab, options);
      const spawner = this.current!;
      const earlier = this.spawned.get(spawner) ?? [];
      const birth = { tick: core.tick, spawner, prefab, turn: earlier.filter((other) => other === prefab).length };
      this.spawned.set(spawner, [...earlier, prefab]);
      return this.spawnNode(birth, options.owner === undefined ? { ...options, owner: spawner.extra?.owner } : options);
    } finally {
      core.running = this;
    }
  }

  protected lookAs<T>(_owner: Peer | undefined, look: () => T): T {
    return look();
  }

  protected abstract spawnNode(birth: Birth, options: Options): EntityImpl;

  abstract despawn(entity: EntityImpl): boolean;
}
