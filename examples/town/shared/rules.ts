/** The rules that the server enforces, and that the page uses to offer only what will work. */
import { houseAt } from './collision.js';
import { distance, type Point } from './space.js';
import type { Town } from './town.js';

export const BAG_SLOTS = 6;
/** In metres. */
export const REACH = 3;

const NAME_LENGTH = 24;
/** A code point takes up to four bytes. */
export const NAME_BYTES = 4 * NAME_LENGTH;

/** One short line, without control characters or marks that reverse the text. It may be empty. */
export function tidyName(name: string): string {
  const line = name.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim();
  return [...line].slice(0, NAME_LENGTH).join('').trimEnd();
}

/** A door is part of the wall, and can be reached from either side. */
export function canReachDoor(from: Point, door: Point): boolean {
  return distance(from, door) <= REACH;
}

/** Nothing else can be reached through a wall. */
export function canReach(town: Town, from: Point, to: Point): boolean {
  return distance(from, to) <= REACH && houseAt(town, from.x, from.z) === houseAt(town, to.x, to.z);
}
