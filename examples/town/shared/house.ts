import type { FurnitureKind } from './kinds.js';
import type { Random } from './random.js';
import { toWorld, wrapAngle, type Pose } from './space.js';
import type { FurnitureSpot, House, Wall } from './town.js';

export const WALL_THICKNESS = 0.3;
export const DOOR_WIDTH = 1.6;

/** Plans a house on a plot whose yaw is a multiple of a right angle. */
export function planHouse(id: number, plot: Pose, random: Random): House {
  const width = random.range(7, 8.6);
  const depth = random.range(6.4, 7.6);
  return {
    ...plot,
    id,
    width,
    depth,
    look: random.int(65536),
    door: { ...toWorld(plot, 0, (depth - WALL_THICKNESS) / 2), yaw: plot.yaw },
    furniture: furnish(plot, width / 2 - WALL_THICKNESS, depth / 2 - WALL_THICKNESS, random),
  };
}

function furnish(plot: Pose, side: number, end: number, random: Random): FurnitureSpot[] {
  const mirror = random.pick([-1, 1]);
  const spot = (kind: FurnitureKind, x: number, z: number, yaw = 0): FurnitureSpot => ({
    kind,
    ...toWorld(plot, x * mirror, z),
    yaw: wrapAngle(plot.yaw + yaw * mirror),
  });
  return [
    spot('rug', 0, 0),
    spot('hearth', 0, 0.4 - end),
    spot('bed', 0.75 - side, 1.15 - end),
    spot('shelf', side - 1, 0.3 - end),
    spot('table', side - 1, 0.4),
    spot('chair', side - 1, -0.65),
    spot('chair', side - 1, 1.45, Math.PI),
    spot(random.pick(['chest', 'barrel']), 0.55 - side, end - 1.3, Math.PI / 2),
  ];
}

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
    { ...wall(0, end, DOOR_WIDTH, WALL_THICKNESS), doorOf: house.id },
  ];
}
