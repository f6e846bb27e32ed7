/**
 * Some fields arrive in a shadow column and reach the real one by a rule of their own: a component with a `wait`
 * reference when the referent is there (rule F3), and the transform of a node that streams on its own, which travels
 * in world space (rule N5).
 */
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { inject } from '../wire/values.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Store } from '../world/store.js';
import { localPoseFor, poseAt, rawsOf } from '../world/transforms.js';
import { eachIndependent } from '../world/tree.js';
import { type ChangeJournal, isShadow, parentsFirst } from './journal.js';

export class Shadows {
  /** Components that are held back, with the time since when. */
  readonly held = new Map<EntityImpl, Map<Store, number>>();
  private readonly displaced = new Set<EntityImpl>();

  constructor(
    private readonly core: Core,
    private readonly journal: ChangeJournal,
    private readonly limits: Limits,
  ) {}

  /** A component's shadow may have changed. */
  touch(entity: EntityImpl, store: Store): void {
    if (store === entity.table.transform) return this.displace(entity);
    const stores = this.held.get(entity) ?? new Map<Store, number>();
    if (!stores.has(store)) this.held.set(entity, stores.set(store, this.core.nowMs));
  }

  /** An entity moved or changed parent, so the nodes that stream on their own at or below it need new transforms. */
  displace(entity: EntityImpl): void {
    if (entity.table.independent) this.displaced.add(entity);
    eachIndependent(entity, (root) => this.displaced.add(root));
  }

  /** Call once a frame is read and its links are made. */
  apply(gone: ReadonlySet<number>): void {
    const { notes } = this.journal;
    for (let i = 0; i < notes.length; i++) {
      const { entity, column } = notes[i];
      if (isShadow(column)) this.touch(entity, column.store);
      else if (entity.extra?.independentBelow && column.store === entity.table.transform) this.displace(entity);
    }
    if (this.displaced.size > 0) {
      for (const entity of parentsFirst([...this.displaced], (item) => item)) this.place(entity);
      this.displaced.clear();
    }
    if (this.held.size === 0) return;
    for (const [entity, stores] of this.held) {
      for (const [store, sinceMs] of stores)
        if (!entity.alive || this.release(entity, store, sinceMs, gone)) stores.delete(store);
      if (stores.size === 0) this.held.delete(entity);
    }
  }

  private place(entity: EntityImpl): void {
    const { row, table } = entity;
    const store = table.transform;
    if (!store || !entity.isProxy) return;
    for (let above = entity.extra?.parent; above; above = above.extra?.parent) {
      for (const column of above.table.transform?.columns ?? []) column.watched = true;
    }
    const site = { store, row };
    rawsOf(localPoseFor(entity, site, poseAt(site, true))).forEach((raw, i) =>
      inject(store.columns[i], row, raw, this.journal),
    );
  }

  /** @returns Whether the component is up to date now. */
  private release({ row, name }: EntityImpl, store: Store, sinceMs: number, gone: ReadonlySet<number>): boolean {
    const { core, limits } = this;
    const columns = store.columns.filter((column) => column.wire !== column);
    // A referent that was there once and has streamed out since does not hold later updates back.
    const known = new Set(gone);
    for (const column of columns) column.type.refs(column.raw(row), (id) => known.add(id));
    let missing = false;
    for (const { wire } of columns) {
      wire.type.refs(wire.raw(row), (id, { wait }) => void (missing ||= wait && !known.has(id) && !core.index.get(id)));
    }
    if (missing && core.nowMs - sinceMs < limits.waitlistMs) return false;
    if (missing) {
      const cause = `${store.component.name} of ${name} waited ${limits.waitlistMs} ms for an entity that did not arrive`;
      core.reporter.report(
        new ReplicationError('WAIT_EXPIRED', `${cause}, and reads null there. Use pull: true to bring it in.`),
      );
    }
    for (const column of columns) inject(column, row, column.wire.clone(row), this.journal);
    return true;
  }
}
