/** The server's side of motion: inputs and writes go in, simulations run, and the past is kept for rewinding. */
import type { Limits } from '../limits.js';
import type { Binding } from '../motion/control-part.js';
import { Rewinder } from '../motion/rewinder.js';
import { type Birth, Runner } from '../motion/runner.js';
import type { Peer } from '../schema/handles.js';
import type { Raw, ValueType } from '../schema/values/type.js';
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { type Options, spawn } from '../world/spawn.js';
import { childrenOf, nodeRootOf } from '../world/tree.js';
import type { World } from '../world/world.js';
import { type Controller, inputOf } from './controls.js';
import type { ServerFeed } from './feed.js';
import { OwnerWrites } from './owner-writes.js';

export class Simulator extends Runner {
  readonly writes: OwnerWrites;
  private readonly rewinder: Rewinder;
  /** For each simulation, the roots that it runs on, by id. */
  private readonly roots: EntityImpl[][];
  /** What was spawned since the simulations last began. It runs from the next time on, as it does on a client. */
  private readonly spawnedSince = new Set<EntityImpl>();
  private readonly teleported = new Set<EntityImpl>();
  private connections: readonly Controller[] = [];

  constructor(
    world: World,
    limits: Limits,
    private readonly layouts: Layouts<ServerFeed>,
  ) {
    super(world);
    const { core } = this;
    const { simulations, simulationsOf } = core.protocol;
    this.rewinder = new Rewinder(core, limits);
    this.writes = new OwnerWrites(core, (from, { field, raw }) => this.holdsAll(from, field.type, raw));
    this.roots = simulations.map(() => []);
    core.motion = { teleported: (entity) => this.teleport(entity) };
    if (simulations.length === 0) return;
    const enlist = (entity: EntityImpl): void =>
      void (simulationsOf.has(entity.entry) && this.spawnedSince.add(entity));
    world.onSpawn(enlist as never);
    core.signals.authority.add(enlist);
  }

  private holdsAll({ view, isRemote }: Controller, type: ValueType, raw: Raw): boolean {
    let holds = true;
    // For a player on another server, that one has checked.
    if (!isRemote) type.refs(raw, (id, rule) => (holds &&= view.holdsId(id, rule)));
    return holds;
  }

  /** The part of a tick between its calls and `onTick`. */
  step(connections: readonly Controller[], nowMs: number): void {
    if (this.core.protocol.takesInput) this.stepAll(connections, nowMs);
  }

  private stepAll(connections: readonly Controller[], nowMs: number): void {
    const { simulations } = this.core.protocol;
    this.connections = connections;
    const remote = this.core.relay?.controllers() as readonly Controller[] | undefined;
    for (const connection of remote ? [...connections, ...remote] : connections) {
      const { controls } = connection;
      controls.take(nowMs);
      if (!connection.isRemote) controls.buffer!.raws = controls.screened(controls.buffer!.raws);
      this.writes.apply(connection);
    }
    this.admit();
    this.beginTick(false);
    simulations.forEach((simulation, i) => {
      const roots = this.roots[i];
      let kept = 0;
      for (const root of roots) {
        if (!root.alive || root.isProxy) continue;
        roots[kept++] = root;
        this.run(simulation, root, inputOf(root.extra?.owner as Controller | undefined, simulation));
      }
      if (kept < roots.length) roots.length = kept;
    });
  }

  private admit(): void {
    if (this.spawnedSince.size === 0) return;
    const { simulations, simulationsOf } = this.core.protocol;
    const spawned = [...this.spawnedSince];
    this.spawnedSince.clear();
    simulations.forEach((simulation, i) => {
      const roots = this.roots[i];
      let isSorted = true;
      for (const root of spawned) {
        if (!simulationsOf.get(root.entry)!.includes(simulation)) continue;
        isSorted &&= root.key > (roots.at(-1)?.key ?? 0);
        roots.push(root);
      }
      // One that another server had for a moment may still be listed.
      if (!isSorted) this.roots[i] = [...new Set(roots)].sort((a, b) => a.key - b.key);
    });
  }

  protected spawnNode(birth: Birth, options: Options): EntityImpl {
    const entity = spawn(this.core, birth.prefab, options);
    this.bind({ ...birth, entity });
    this.core.relay?.born(birth, entity);
    return entity;
  }

  /** Tells the clients that run a spawner's simulation what it has spawned. */
  bind(binding: Binding): void {
    for (const { controls } of this.connections) if (controls.shared.has(binding.spawner)) controls.bind(binding);
  }

  despawn(entity: EntityImpl): boolean {
    const { core } = this;
    // As with a spawn, its callbacks are no part of the simulation.
    core.running = undefined;
    try {
      entity.despawn();
    } finally {
      core.running = this;
    }
    return true;
  }

  private teleport(entity: EntityImpl): void {
    this.rewinder.cut(entity);
    if (entity.entry.onWire) this.teleported.add(entity);
    if (entity.entry.onWire && !entity.isProxy) this.core.relay?.jumped(entity);
    // What streams on its own travels in world space, so it jumps with its ancestors.
    if (entity.extra?.independentBelow) for (const child of childrenOf(entity)) this.teleport(child);
  }

  /** Call before the tick is sent. */
  announceJumps(connections: readonly Controller[]): void {
    if (this.teleported.size === 0) return;
    for (const entity of this.teleported) {
      const feed = entity.alive ? this.layouts.feedOf(entity) : undefined;
      for (const { view, controls, isPaused } of connections)
        if (!isPaused && view.holds(feed)) controls.jumps.add(entity);
    }
    this.teleported.clear();
  }

  /** Call once the tick is sent. */
  record(): void {
    this.rewinder.record();
  }

  protected override lookAs<T>(owner: Peer | undefined, look: () => T): T {
    return owner ? this.rewind(owner as Controller, look) : look();
  }

  rewind<T>({ view, controls, isRemote }: Controller, look: () => T): T {
    const isDrawnLate = (entity: EntityImpl): boolean => {
      const root = nodeRootOf(entity);
      if (!root || !(isRemote || view.holds(this.layouts.feedOf(entity)))) return false;
      return !controls.shared.has(root) && root.extra?.owner !== view.connection;
    };
    return this.rewinder.rewind(controls.lagTicks, isDrawnLate, look);
  }
}
