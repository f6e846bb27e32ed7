import { toWorld } from './space.js';
import type { House, Wall } from './town.js';

export const WALL_THICKNESS = 0.3;
export const DOOR_WIDTH = 1.6;

/** The house's walls, with the doorway as a piece of its own. */
export function wallsOf(house: House): Wall[] {
  const sideways = Math.abs(Math.sin(house.yaw)) > 0.5;
  const wall = (x: number, z: number, width: number, depth: number): Wall => ({
    ...toWorld(house, x, z),
    halfX: (sideways ? depth : width) / 2,
    halfZ: (sideways ? width : depth) / 2,
  });
  const side = (house.width - WALL_THICKNESS) / 2;
  const end = (house.depth - WALL_THICKNESS) / 2;
  const flank = (house.width - DOOR_WIDTH) / 2;
  return [
    wall(0, -end, house.width, WALL_THICKNESS),
    wall(-side, 0, WALL_THICKNESS, house.depth),
    wall(side, 0, WALL_THICKNESS, house.depth),
    wall(-(DOOR_WIDTH + flank) / 2, end, flank, WALL_THICKNESS),
    wall((DOOR_WIDTH + flank) / 2, end, flank, WALL_THICKNESS),
    { ...wall(0, end, DOOR_WIDTH, WALL_THICKNESS), doorOf: house.name },
  ];
}
