/** One connection's writes to owner-written fields: those that wait for their tick, and who had the last word in each. */
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Write } from '../motion/input-packet.js';
import type { FieldSite } from '../motion/sites.js';
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { nodeRootOf } from '../world/tree.js';

export interface Written extends FieldSite {
  /** The stamp of the newest write. */
  tick: number;
  /** What the field should hold, unless the server has changed it. */
  raw: Raw;
  /** The tick of the frame that told the client of the server's value; Infinity while that is still to come. */
  overriddenTick: number;
}

/** Roughly what holding a write costs beyond its bytes. */
const WRITE_OVERHEAD = 128;
const NONE: readonly never[] = [];

export class WriteQueue {
  refused = 0;
  private waiting: { readonly write: Write; readonly bytes: number }[] = [];
  private bytes = 0;
  private readonly relayed: FieldSite[] = [];
  private readonly written = new Map<EntityImpl, Written[]>();

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
  ) {}

  add(writes: readonly Write[], packetBytes: number): void {
    for (const write of writes) {
      const bytes = packetBytes / writes.length + WRITE_OVERHEAD;
      this.waiting.push({ write, bytes });
      this.bytes += bytes;
    }
    if (this.bytes <= this.limits.queuedBytes) return;
    throw new ReplicationError(
      'FLOODED',
      `The client's writes are past limits.queuedBytes, ${this.limits.queuedBytes}.`,
    );
  }

  /** A write that another server has counted and passed on. */
  addChecked(write: Write): void {
    this.waiting.push({ write, bytes: 0 });
  }

  /** Another server has had the last word in a field of a ghost. */
  override(entity: EntityImpl, column: Column): void {
    this.relayed.push({ entity, column });
  }

  /** Takes the writes whose tick has come, oldest first. */
  takeDue(): readonly Write[] {
    if (this.waiting.length === 0) return NONE;
    const { tick } = this.core;
    const due = this.waiting.filter(({ write }) => write.tick <= tick);
    this.waiting = this.waiting.filter(({ write }) => write.tick > tick);
    this.bytes = this.waiting.reduce((sum, { bytes }) => sum + bytes, 0);
    return due.map(({ write }) => write).sort((a, b) => a.tick - b.tick);
  }

  recordOf(entity: EntityImpl, column: Column): Written {
    const records = this.written.get(entity) ?? [];
    let record = records.find((one) => one.column === column);
    if (!record) {
      record = { entity, column, tick: 0, raw: column.clone(entity.row), overriddenTick: 0 };
      this.written.set(entity, [...records, record]);
    }
    return this.review(record);
  }

  private review(record: Written): Written {
    const { entity, column } = record;
    if (column.equals(entity.row, record.raw)) return record;
    record.raw = column.clone(entity.row);
    record.overriddenTick = Infinity;
    return record;
  }

  /** Has the overrides of the frames after this tick named again, or the client's old value would undo them. */
  restart(appliedTick: number): void {
    for (const records of this.written.values())
      for (const record of records) if (record.overriddenTick > appliedTick) record.overriddenTick = Infinity;
  }

  /** The fields that the server has changed or kept against the client's wish, which this tick's frame is to name. */
  takeOverrides(owner: Peer): readonly FieldSite[] {
    if (this.written.size + this.relayed.length === 0) return NONE;
    const overrides: Written[] = [];
    for (const [entity, records] of this.written) {
      if (!entity.alive || entity.isProxy || nodeRootOf(entity)?.extra?.owner !== owner) this.written.delete(entity);
      else for (const record of records) if (this.review(record).overriddenTick === Infinity) overrides.push(record);
    }
    for (const record of overrides) record.overriddenTick = this.core.tick;
    return [...overrides, ...this.relayed.splice(0)];
  }
}
