/**
 * The fields that this client has assigned as their owner. They keep its values, whatever echoes the frames bring,
 * until the server says that it has had the last word or the node changes hands.
 */
import { ReplicationError } from '../errors.js';
import type { Raw } from '../schema/values/type.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT } from '../world/flags.js';
import { nodeRootOf } from '../world/tree.js';
import { type FieldSite, isOwnerColumn, put } from './sites.js';

export interface OwnWrite extends FieldSite {
  /** The tick of the packet that first had its value. */
  tick: number;
  /** Whether it may have been assigned since. */
  isTouched: boolean;
  /** Whether its entity was teleported since, and the tick of the packet that first said so, or 0 once that is heard. */
  isJump: boolean;
  jumpTick: number;
  isOverridden: boolean;
  confirmed: Raw;
  sent: Raw;
  /** Its value while a frame is read. */
  own: Raw;
}

export class OwnWrites {
  readonly all = new Set<OwnWrite>();
  dropped = 0;
  private readonly byColumn = new Map<Column, Map<number, OwnWrite>>();

  constructor(private readonly core: Core) {}

  find(column: Column, row: number): OwnWrite | undefined {
    return this.all.size === 0 ? undefined : this.byColumn.get(column)?.get(row);
  }

  owns(column: Column, row: number): boolean {
    const entity = column.table.entities[row];
    return !!entity && entity.key > 0 && isOwnerColumn(column) && this.isOwner(entity);
  }

  private isOwner(entity: EntityImpl): boolean {
    return entity.alive && nodeRootOf(entity)?.extra?.owner?.id === this.core.identity;
  }

  /** Call before an assignment. @returns False if it is not allowed. */
  touch(column: Column, row: number): boolean {
    let write = this.find(column, row);
    if (!write) {
      if (!this.owns(column, row)) return false;
      const [entity, confirmed] = [column.table.entities[row]!, column.clone(row)];
      write = {
        entity,
        column,
        tick: 0,
        isTouched: true,
        isJump: false,
        jumpTick: 0,
        isOverridden: false,
        confirmed,
        sent: undefined,
        own: undefined,
      };
      this.byColumn.set(column, (this.byColumn.get(column) ?? new Map<number, OwnWrite>()).set(row, write));
      this.all.add(write);
    }
    return (write.isTouched = true);
  }

  /** What was assigned to this entity since the last packet is a jump. */
  teleport(entity: EntityImpl): void {
    for (const write of this.all) if (write.entity === entity && write.isTouched) write.isJump = true;
  }

  /** The frame that is being read has the server's last word in a field. */
  override(column: Column, row: number): void {
    const write = this.find(column, row);
    if (write) write.isOverridden = true;
  }

  /** Puts back what was written after a tick, since it cannot be sent. */
  giveUp(tick: number): void {
    for (const write of this.all) if (write.tick > tick) this.undo(write);
  }

  private undo(write: OwnWrite): void {
    put(write, write.confirmed);
    this.remove(write);
  }

  private remove(write: OwnWrite): void {
    this.all.delete(write);
    this.byColumn.get(write.column)!.delete(write.entity.row);
  }

  /** Call when entities may have gone, before their rows are used again. */
  sweep(): void {
    for (const write of this.all) if (!write.entity.alive) this.remove(write);
  }

  /** Puts the confirmed values into the columns. */
  rewind(): void {
    for (const write of this.all) {
      write.own = write.column.clone(write.entity.row);
      put(write, write.confirmed);
    }
  }

  /**
   * Call when a frame's state is in the columns.
   * @param show Gets each field while it shows this client's value, and whether it is about to show the server's.
   */
  confirm(show: (site: FieldSite, isYielding: boolean) => void): void {
    for (const write of this.all) {
      const { entity, column } = write;
      const isYielding = write.isOverridden || !this.isOwner(entity);
      write.confirmed = column.clone(entity.row);
      put(write, write.own);
      show(write, isYielding);
      if (isYielding) this.undo(write);
    }
  }

  /** Stamps what has changed with this tick. @returns What the server has not acknowledged. */
  gather(tick: number, acknowledged: number): OwnWrite[] {
    const writes: OwnWrite[] = [];
    for (const write of this.all) {
      const { entity, column } = write;
      if (column.store.present[entity.row] === ABSENT || this.refersToLocal(write)) {
        this.undo(write);
        continue;
      }
      if (write.isTouched && (write.tick === 0 || !column.equals(entity.row, write.sent))) {
        write.sent = column.clone(entity.row);
        write.tick = tick;
        if (write.isJump) write.jumpTick = tick;
        column.settle(entity.row);
      }
      write.isTouched = write.isJump = false;
      if (write.jumpTick <= acknowledged) write.jumpTick = 0;
      if (write.tick > acknowledged) writes.push(write);
    }
    return writes;
  }

  private refersToLocal({ entity, column, isTouched }: OwnWrite): boolean {
    let isLocal = false;
    if (isTouched && column.type.rules.length > 0)
      column.type.refs(column.raw(entity.row), (id) => (isLocal ||= id < 0));
    if (!isLocal) return false;
    this.dropped++;
    const cause = `${column.label} of ${entity.name} was put back: it refers to an entity that the server does not have`;
    this.core.reporter.report(new ReplicationError('BAD_REFERENCE', `${cause}. Wait until that is confirmed.`));
    return true;
  }

  /** Has every value sent again, since packets may have been lost with a connection. */
  restart(): void {
    for (const write of this.all) [write.tick, write.isTouched] = [0, true];
  }
}
