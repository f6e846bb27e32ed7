/** What the workload `rich` adds to motion and health: a tree, references, owner-only lists and calls. */
import type { Entity, Sink, Workload } from './types.js';

/** Stands for no entity. */
export const NONE = -1;

/** A player has a target and an inventory, an actor (a vehicle or a creature) has a target, and a part has neither. */
export type Role = 'player' | 'actor' | 'part';

export interface RichEntity extends Entity {
  readonly role: Role;
}

export interface Stack {
  /** From 0 to 999. */
  item: number;
  /** From 0 to 255. */
  count: number;
}

/**
 * Takes the workload's writes. A child's position and yaw are relative to its parent, and never negative. An entity
 * that despawns has no children, and whatever targets it gets another target in the same tick.
 */
export interface RichSink extends Sink {
  spawn(entity: RichEntity): void;
  /** Keeps the entity's own position and yaw. */
  setParent(id: number, parent: number): void;
  setTarget(id: number, target: number): void;
  /** Appends a stack to a player's inventory. */
  addStack(id: number, item: number, count: number): void;
  /** The stacks after it move up. */
  removeStack(id: number, index: number): void;
  setCount(id: number, index: number, count: number): void;
  /** A call to every client. `style` is from 0 to 15. */
  attack(id: number, target: number, style: number): void;
  /** A call to the owner of the player `id`, who dealt or took the damage, which is from 0 to 100. */
  hit(id: number, other: number, damage: number): void;
}

/** One call of a `RichSink` method. Those that take two arguments ignore `b`. */
export interface RichEvent {
  readonly type: Exclude<keyof RichSink, keyof Sink>;
  readonly id: number;
  readonly a: number;
  readonly b: number;
}

/** Each viewer owns the player that it follows. */
export interface RichWorkload extends Workload {
  /** Applied after the initial entities have spawned. */
  readonly initialEvents: readonly RichEvent[];
  /** Applied after the tick of the same index. */
  readonly events: readonly (readonly RichEvent[])[];
}

export const isRich = (workload: Workload): workload is RichWorkload => 'events' in workload;

/** It is timed with the engine, so it does not allocate. */
export function applyEvents(events: readonly RichEvent[], sink: Omit<RichSink, keyof Sink>): void {
  for (let i = 0; i < events.length; i++) {
    const { type, id, a, b } = events[i];
    sink[type](id, a, b);
  }
}
