import { clamp } from './space.js';

/** Blocks along each side. Odd, so that the central square lies on the origin. */
export const BLOCKS = 9;
export const BLOCK_SIZE = 23;
export const STREET_WIDTH = 9;
export const PITCH = BLOCK_SIZE + STREET_WIDTH;
/** The town wall stands this far from the origin on both axes. */
export const TOWN_HALF = (BLOCKS * PITCH + STREET_WIDTH) / 2;

/** The side of the engine's cells, which have nothing to do with blocks. */
export const CELL = 16;

/** The middle of a street. Street `i` runs between blocks `i - 1` and `i`, for `i` from 0 to BLOCKS. */
export function streetCentre(index: number): number {
  return (index - BLOCKS / 2) * PITCH;
}

/** The index in `Town.blocks` of the block nearest a point. */
export function blockIndexAt(x: number, z: number): number {
  return lineAt(z) * BLOCKS + lineAt(x);
}

function lineAt(coordinate: number): number {
  return clamp(Math.floor(coordinate / PITCH + BLOCKS / 2), 0, BLOCKS - 1);
}
