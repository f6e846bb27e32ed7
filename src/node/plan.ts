/** What a room is made from, and what makes two rooms alike. */
import { isRecord } from '../checks.js';
import type { RoomDef } from '../server/room.js';
import type { CreateOptions } from '../server/rooms.js';

export interface Kind {
  readonly name: string;
  readonly def: RoomDef;
}

export interface Plan extends CreateOptions {
  /** Checked, and with their defaults. */
  readonly options: object;
  /** What its setup waits for. */
  readonly after?: Promise<unknown>;
  /** Set for a room that takes the place of one with this id. */
  readonly id?: string;
  /** Set for a world that this host shares with others. */
  readonly sharedId?: string;
}

export function keyOf({ name }: Kind, options: object): string {
  const sorted = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return JSON.stringify([name, options], sorted);
}
