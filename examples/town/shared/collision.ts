import { TOWN_HALF, blockIndexAt } from './grid.js';
import { DOOR_WIDTH } from './house.js';
import { clamp, type Point } from './space.js';
import type { Fixture, House, Town, Wall } from './town.js';

/**
 * Moves `body` in place by (dx, dz), sliding along walls and fixtures and staying within the town wall.
 * A doorway counts as wall unless `isDoorOpen` says otherwise. A step that is not finite is ignored.
 */
export function moveCircle(
  town: Town,
  body: Point,
  dx: number,
  dz: number,
  radius: number,
  isDoorOpen: (house: string) => boolean,
): void {
  const length = Math.hypot(dx, dz);
  if (!Number.isFinite(length)) return;
  // Short steps cannot tunnel through a wall. Their number is capped because no move need be longer than the town.
  const stride = Math.max(radius / 2, 0.05);
  const steps = Math.max(1, Math.ceil(length / stride));
  const taken = Math.min(steps, (3 * TOWN_HALF) / stride);
  // Pushed from each jamb in turn, a wider body would squeeze through.
  const fitsDoors = radius * 2 < DOOR_WIDTH;
  const limit = TOWN_HALF - radius;
  // A copy, so that a replicated body is written to once.
  const at: Point = { x: body.x, z: body.z };
  for (let step = 0; step < taken; step++) {
    at.x = clamp(at.x + dx / steps, -limit, limit);
    at.z = clamp(at.z + dz / steps, -limit, limit);
    // Streets are wider than any body, so only the nearest block can be touched.
    const block = town.blocks[blockIndexAt(at.x, at.z)];
    for (const fixture of block.fixtures) leaveFixture(at, radius, fixture);
    for (const wall of block.walls) {
      if (Math.abs(at.x - wall.x) > wall.halfX + radius || Math.abs(at.z - wall.z) > wall.halfZ + radius) continue;
      if (wall.doorOf === undefined || !fitsDoors || !isDoorOpen(wall.doorOf)) leaveWall(at, radius, wall);
    }
  }
  body.x = at.x;
  body.z = at.z;
}

/** The house whose outer walls enclose a point. */
export function houseAt(town: Town, x: number, z: number): House | undefined {
  return town.blocks[blockIndexAt(x, z)].houses.find((house) => houseCovers(house, x, z));
}

export function houseCovers(house: House, x: number, z: number, margin = 0): boolean {
  const sin = Math.sin(house.yaw);
  const cos = Math.cos(house.yaw);
  const dx = x - house.x;
  const dz = z - house.z;
  return (
    Math.abs(dx * cos - dz * sin) < house.width / 2 + margin && Math.abs(dx * sin + dz * cos) < house.depth / 2 + margin
  );
}

function leaveFixture(at: Point, radius: number, fixture: Fixture): void {
  keepAway(at, fixture.x, fixture.z, radius + fixture.radius);
}

function leaveWall(at: Point, radius: number, wall: Wall): void {
  const dx = at.x - wall.x;
  const dz = at.z - wall.z;
  if (Math.abs(dx) > wall.halfX || Math.abs(dz) > wall.halfZ) {
    keepAway(at, wall.x + clamp(dx, -wall.halfX, wall.halfX), wall.z + clamp(dz, -wall.halfZ, wall.halfZ), radius);
    return;
  }
  // A door was shut on the body: it leaves by the nearer face.
  if (wall.halfX < wall.halfZ) at.x = wall.x + (dx < 0 ? -1 : 1) * (wall.halfX + radius);
  else at.z = wall.z + (dz < 0 ? -1 : 1) * (wall.halfZ + radius);
}

function keepAway(at: Point, x: number, z: number, reach: number): void {
  const dx = at.x - x;
  const dz = at.z - z;
  const gap = Math.sqrt(dx * dx + dz * dz);
  if (gap >= reach) return;
  at.x = x + (gap > 0 ? dx / gap : 1) * reach;
  at.z = z + (gap > 0 ? dz / gap : 0) * reach;
}
