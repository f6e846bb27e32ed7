/** What never moves, read off the map. Walls and scenery are known to both sides, and so are never sent. */
import { protocol, Transform2D, World } from 'replicore';
import { Vehicle } from '../generated/index.js';
import { assets } from './assets.js';
import { Block, Building, Door, Fixture, Start } from './components.js';
import { blockIndexAt, BLOCKS } from './grid.js';
import { wallsOf } from './house.js';
import { FIXTURE_RADII } from './kinds.js';
import { poseOf } from './pose.js';
import { Random } from './random.js';
import type { Point } from './space.js';
import type * as Plan from './town.js';

export const townMap = assets.map('town');

/** A seed for colours and shapes, so that the map need not list one. */
function lookAt({ x, z }: Point): number {
  return new Random(Math.round(x * 10) * 4099 + Math.round(z * 10)).int(65536);
}

/** It loads the map into a world of its own, since a client's world holds only what is near. */
function survey(): Plan.Town {
  const world = new World(protocol({ name: 'survey', ...assets }));
  world.load(townMap);
  const blocks = Array.from<Plan.Block>({ length: BLOCKS ** 2 });
  for (const block of world.query(Block, Transform2D)) {
    const { x, z } = poseOf(block);
    blocks[blockIndexAt(x, z)] = { kind: block.get(Block).kind, x, z, houses: [], fixtures: [], walls: [] };
  }
  const gap = blocks.findIndex((block) => !block);
  if (gap >= 0) throw new Error(`The map has no block in column ${gap % BLOCKS}, row ${Math.floor(gap / BLOCKS)}.`);

  for (const fixture of world.query(Fixture, Transform2D)) {
    const [pose, { kind }] = [poseOf(fixture), fixture.get(Fixture)];
    blocks[blockIndexAt(pose.x, pose.z)].fixtures.push({
      ...pose,
      kind,
      radius: FIXTURE_RADII[kind],
      look: lookAt(pose),
    });
  }
  const houses = world.query(Door, Transform2D).map((door): Plan.House => {
    const building = door.parent;
    if (!building?.has(Building) || !building.has(Transform2D)) throw new Error('The map has a door outside a house.');
    const pose = poseOf(building);
    return { ...pose, ...building.read(Building), name: building.name, look: lookAt(pose), door: poseOf(door) };
  });
  for (const house of houses) {
    const block = blocks[blockIndexAt(house.x, house.z)];
    block.houses.push(house);
    block.walls.push(...wallsOf(house));
  }
  const carts = world.query(Vehicle, Transform2D).map(poseOf);
  return { blocks, houses, carts, starts: world.query(Start, Transform2D).map(poseOf) };
}

export const town = survey();
