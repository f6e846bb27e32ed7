/** What decides who gets into one room. Players and held seats together never pass the capacity. */
import { ReplicationError } from '../errors.js';
import type { Json } from '../schema/field-types.js';

/** @internal What a host knows of a client that it has authenticated itself. */
export interface Pass {
  readonly auth: unknown;
  /** The data of its reserved seat. */
  readonly seat: Json | undefined;
  /** Whether it passes a lock: it has a seat, or the room was made for it. */
  readonly isInvited: boolean;
}

/** @internal */
export class Door {
  locked = false;
  /** Seats that are reserved, or kept for clients that wait for the setup. */
  held = 0;

  constructor(
    readonly id: string,
    private readonly capacity: number,
  ) {}

  isFull(players: number): boolean {
    return players + this.held >= this.capacity;
  }

  /** Why one more may not come in, if so. */
  refusal(players: number, pass?: Pass): ReplicationError | undefined {
    if (this.locked && !pass?.isInvited) return refused('the room is locked');
    return this.isFull(players) ? refused(`the room is full, at ${this.capacity}`) : undefined;
  }
}

/** @internal */
export function refused(why: string): ReplicationError {
  return new ReplicationError('CONNECTION_FAILURE', `The server refused: ${why}.`);
}
