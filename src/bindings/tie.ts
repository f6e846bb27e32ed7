/**
 * Keeps one property of an object and one slot of an entity equal. Where this peer may write the slot, whichever of
 * the two changed is copied to the other, the slot first. Elsewhere the object follows what is drawn.
 */
import { messageOf, ReplicationError } from '../errors.js';
import { samePlain, thaw } from '../schema/values/plain.js';
import type { EntityImpl } from '../world/entity.js';
import type { Access } from './access.js';
import type { Slot } from './slot.js';
import { copyVector, sameVector } from './vectors.js';

/** Unlike any value that a getter or a slot can give. */
const UNKNOWN = Symbol('unknown');

export class Tie {
  /** The slot's value and the getter's when they last agreed. They can differ, since either side may round. */
  private known: unknown = UNKNOWN;
  private got: unknown = UNKNOWN;
  private wasFeeding = false;
  /** On a server the object says what the first value is. */
  private leads: boolean;
  private isFailing = false;
  private isClosed = false;

  /** @param place Names it in errors. */
  constructor(
    private readonly entity: EntityImpl,
    readonly slot: Slot,
    private readonly access: Access,
    private readonly place: string,
  ) {
    this.leads = !entity.table.core.isClient && access.get !== undefined;
  }

  /** Any callback may have ended it, or its entity. */
  private get isOver(): boolean {
    return this.isClosed || !this.entity.alive;
  }

  /** @param isSending Whether a tick is about to be sent, as opposed to drawn or, on a server, run. */
  run(isSending: boolean): void {
    if (this.isOver) return;
    const { isClient } = this.entity.table.core;
    try {
      const isFeeding = this.access.get !== undefined && this.slot.isWritable();
      // The object may have moved on since its last value was taken.
      if (this.wasFeeding && !isFeeding) this.known = UNKNOWN;
      this.wasFeeding = isFeeding;
      // A client's drawn values are not current until it has sent.
      if (isSending && !isFeeding && isClient) return;
      if (!this.leads) this.show(isFeeding);
      // A client does not send in every update, and never for entities of its own.
      if (isFeeding && !isSending && !isClient) return;
      if (isFeeding && !this.isOver) this.feed();
      this.isFailing = false;
    } catch (cause) {
      // Once, not sixty times a second.
      if (!this.isFailing) this.report(cause);
      this.isFailing = true;
    }
  }

  private show(isFeeding: boolean): void {
    const { slot, access } = this;
    if (!access.set && !isFeeding) return;
    const value = isFeeding ? slot.stored() : slot.drawn();
    if (value === undefined) this.known = this.got = UNKNOWN;
    if (value === undefined || this.isSame(value, this.known)) return;
    this.known = this.keep(value);
    if (!access.set) return void (this.got = UNKNOWN);
    access.set(slot.axes ? this.keep(this.known) : thaw(value));
    this.got = isFeeding && !this.isOver ? this.remember(access.get!()) : UNKNOWN;
  }

  private feed(): void {
    const value = this.access.get!();
    if (this.isOver || this.isSame(value, this.got)) return;
    this.slot.write(value);
    this.leads = false;
    this.known = this.keep(this.slot.stored());
    this.got = this.remember(value);
  }

  private isSame(value: unknown, kept: unknown): boolean {
    const { axes } = this.slot;
    return axes ? sameVector(value, kept, axes) : samePlain(value, kept);
  }

  private keep(value: unknown): unknown {
    return this.slot.axes ? copyVector(value, this.slot.axes) : value;
  }

  /** A getter's array or object may be edited in place, so the slot's frozen copy stands in for it. */
  private remember(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    return this.slot.axes ? this.keep(value) : this.known;
  }

  private report(cause: unknown): void {
    const code = cause instanceof ReplicationError ? cause.code : 'HANDLER_FAILED';
    const message = `${this.place} of ${this.entity.name} is out of step: ${messageOf(cause)}`;
    this.entity.table.core.reporter.report(new ReplicationError(code, message, { cause }));
  }

  close(isRemoved: boolean): void {
    this.isClosed = true;
    this.slot.close?.(isRemoved);
  }
}
