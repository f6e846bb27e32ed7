/** Applies what owners have assigned, once the game's hooks have had their say. */
import { isRecord, isThenable } from '../checks.js';
import { badArgument } from '../errors.js';
import type { Write } from '../motion/input-packet.js';
import { isOwnerColumn } from '../motion/sites.js';
import type { ComponentDef } from '../schema/component.js';
import type { Peer, Stop } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { componentOf } from '../world/failures.js';
import { Listeners } from '../world/listeners.js';
import { nodeRootOf } from '../world/tree.js';
import type { Controller } from './controls.js';
import type { Written } from './write-queue.js';

type Values = Readonly<Record<string, unknown>>;

/** The writes of one tick to one component of one entity. */
type Batch = Map<Written, Raw>;

export class OwnerWrites {
  private readonly hooks: Listeners<[entity: EntityImpl, values: Values, from: Peer]>;

  /** @param holdsAll Whether a client holds everything that a value refers to. */
  constructor(
    private readonly core: Core,
    private readonly holdsAll: (from: Controller, write: Write) => boolean,
  ) {
    this.hooks = new Listeners('onWrite', core.reporter);
  }

  listen(given: unknown, hook: (...args: never[]) => unknown): Stop {
    const component = componentOf(given, 'server.onWrite');
    if (this.core.protocol.ownerWritten.has(component)) return this.hooks.add(hook as never, component);
    const fix = "List it in a prefab's ownerWrites, or give a field ownerWrites: true";
    throw badArgument(`server.onWrite got ${component.name}, which no owner may write. ${fix}.`);
  }

  apply(from: Controller): void {
    const queue = from.controls.writes;
    const due = queue.takeDue();
    if (due.length === 0) return;
    const batches = new Map<EntityImpl, Map<ComponentDef, Batch>>();
    const jumps = new Set<Written>();
    for (const write of due) {
      const { key, component, field, tick, frameTick } = write;
      const entity = this.core.index.get(key);
      const column = entity?.siteOf(component)?.store.columns[field.index];
      if (!entity || !column || !isOwnerColumn(column) || nodeRootOf(entity)?.extra?.owner !== from) {
        queue.refused++;
        continue;
      }
      if (entity.isProxy) {
        if (this.holdsAll(from, write)) this.core.relay!.forwardWrite(from, entity, write);
        else queue.override(entity, column);
        continue;
      }
      const record = queue.recordOf(entity, column);
      // What was sent before the client knew of the server's value must not undo it.
      if (tick <= record.tick || frameTick < record.overriddenTick) continue;
      // Datagrams repeat a jump until it is acknowledged.
      if (write.jumpTick > record.tick) jumps.add(record);
      record.tick = tick;
      if (!this.holdsAll(from, write)) {
        record.overriddenTick = Infinity;
        queue.refused++;
        continue;
      }
      const components = batches.get(entity) ?? new Map<ComponentDef, Batch>();
      const batch = (components.get(component) ?? new Map<Written, Raw>()).set(record, write.raw);
      batches.set(entity, components.set(component, batch));
    }
    for (const [entity, components] of batches) {
      for (const [component, batch] of components) this.applyBatch(from, entity, component, batch, jumps);
    }
  }

  private applyBatch(
    from: Controller,
    entity: EntityImpl,
    component: ComponentDef,
    batch: Batch,
    jumps: ReadonlySet<Written>,
  ): void {
    const isAccepted = this.judge(from, entity, component, batch);
    if (!entity.alive) return;
    if (!isAccepted) from.controls.writes.refused++;
    for (const [record, raw] of batch) {
      const { column } = record;
      if (isAccepted) column.assign(entity.row, raw);
      else record.overriddenTick = Infinity;
      record.raw = column.clone(entity.row);
      if (isAccepted && jumps.has(record)) this.core.motion.teleported!(entity);
    }
  }

  /** Runs the hooks, which may put other values into the batch. One that throws refuses. */
  private judge(from: Controller, entity: EntityImpl, component: ComponentDef, batch: Batch): boolean {
    const { core } = this;
    try {
      for (const { listener, subject, active } of this.hooks.all) {
        if (!active || subject !== component || !entity.alive) continue;
        const entries = [...batch].map(([{ column }, raw]) => [column.field!.name, column.type.copy(raw, core)]);
        const verdict = listener(entity, Object.freeze(Object.fromEntries(entries) as Values), from);
        if (isThenable(verdict)) throw new Error('it returned a promise, but must answer at once');
        if (verdict === false) return false;
        if (isRecord(verdict)) this.amend(batch, verdict);
      }
      return true;
    } catch (error) {
      core.reporter.failed('onWrite', error);
      return false;
    }
  }

  private amend(batch: Batch, values: Values): void {
    for (const [record, raw] of batch) {
      const { column } = record;
      const value = values[column.field!.name];
      const next = value === undefined ? raw : column.check(value, raw);
      if (column.type.same(next, raw)) continue;
      batch.set(record, next);
      record.overriddenTick = Infinity;
    }
  }
}
