/** The rules that the server enforces, and that the page uses to offer only what will work. */
import { houseAt, moveCircle } from './collision.js';
import { PLAYER_RADIUS } from './kinds.js';
import { distance, type Point, type Pose } from './space.js';
import type { Town } from './town.js';

export const BAG_SLOTS = 6;
/** In metres. */
const REACH = 3;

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

/** The place `gap` metres from a pose, `angle` from straight ahead, or as near to it as walls and doorways allow. */
export function placeNear(town: Town, { x, z, yaw }: Pose, angle: number, gap: number): Point {
  const place = { x, z };
  moveCircle(town, place, Math.sin(yaw + angle) * gap, Math.cos(yaw + angle) * gap, PLAYER_RADIUS, () => false);
  return place;
}
