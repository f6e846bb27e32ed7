import { Group, type Mesh, type Vector3 } from 'three';
import { houseCovers } from '../../shared/collision.js';
import { BLOCK_SIZE } from '../../shared/grid.js';
import { distance } from '../../shared/space.js';
import type { Block, House, Town } from '../../shared/town.js';
import { Builder } from './builder.js';
import { drawFixture } from './fixture-models.js';
import { createGround, drawLand } from './ground.js';
import { drawFloor, drawRoof, drawWalls } from './house-model.js';
import { LAYER, SIGHT } from './materials.js';

const ROOF_HEIGHT = 7.5;

/** Everything that never moves: merged block by block, and built when first seen. */
export class Scenery {
  readonly root = new Group().add(createGround());
  private readonly blocks = new Map<Block, Group>();
  private readonly roofs = new Map<House, Mesh>();

  constructor(private readonly town: Town) {}

  update(player: Vector3, eye: Vector3): void {
    for (const block of this.town.blocks) {
      const inSight = distance(block, player) < SIGHT + BLOCK_SIZE / 4;
      const group = this.blocks.get(block) ?? (inSight ? this.build(block) : undefined);
      if (group) group.visible = inSight;
    }
    for (const [house, roof] of this.roofs) roof.visible = !hidesPlayer(house, player, eye);
  }

  private build(block: Block): Group {
    const group = new Group();
    const land = new Builder();
    const solid = new Builder();
    drawLand(land, block);
    for (const fixture of block.fixtures) drawFixture(solid, fixture);
    for (const house of block.houses) {
      drawFloor(land, house);
      drawWalls(solid, house);
      const top = new Builder();
      drawRoof(top, house);
      const roof = top.mesh(LAYER.scenery);
      this.roofs.set(house, roof);
      group.add(roof);
    }
    group.add(land.groundMesh(), solid.mesh(LAYER.scenery));
    this.blocks.set(block, group);
    this.root.add(group);
    return group;
  }
}

/** Whether the player is in the house, or its roof is between the player and the camera. */
function hidesPlayer(house: House, player: Vector3, eye: Vector3): boolean {
  if (distance(house, player) > 30) return false;
  if (houseCovers(house, player.x, player.z)) return true;
  for (let t = 0.1; t <= 1; t += 0.1) {
    if (1 + (eye.y - 1) * t > ROOF_HEIGHT + 2) break;
    if (houseCovers(house, player.x + (eye.x - player.x) * t, player.z + (eye.z - player.z) * t, t * 2)) return true;
  }
  return false;
}
