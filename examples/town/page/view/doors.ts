import { Group, MathUtils, type Mesh } from 'three';
import { DOOR_WIDTH } from '../../shared/house.js';
import { distance, toWorld, type Point } from '../../shared/space.js';
import type { House, Town } from '../../shared/town.js';
import { Builder } from './builder.js';
import { drawDoor } from './house-model.js';
import { SIGHT } from './materials.js';

/** Outwards, where the swing can be seen from the street. */
const OPEN_ANGLE = -1.9;

/** Every house's door, shut until told otherwise. */
export class Doors {
  readonly root = new Group();
  private readonly open = new Set<string>();
  private readonly leaves = new Map<House, Mesh>();

  constructor(private readonly town: Town) {}

  setOpen(house: string, open: boolean): void {
    if (open) this.open.add(house);
    else this.open.delete(house);
  }

  update(dt: number, player: Point): void {
    for (const house of this.town.houses) {
      const inSight = distance(house, player) < SIGHT * 0.8;
      const leaf = this.leaves.get(house) ?? (inSight ? this.hang(house) : undefined);
      if (!leaf) continue;
      leaf.visible = inSight;
      leaf.rotation.y = MathUtils.damp(leaf.rotation.y, this.restingYaw(house), 7, dt);
    }
  }

  private restingYaw(house: House): number {
    return house.yaw + (this.open.has(house.name) ? OPEN_ANGLE : 0);
  }

  private hang(house: House): Mesh {
    const b = new Builder();
    drawDoor(b, house);
    const leaf = b.mesh();
    const hinge = toWorld(house.door, -DOOR_WIDTH / 2, 0.1);
    leaf.position.set(hinge.x, 0, hinge.z);
    leaf.rotation.y = this.restingYaw(house);
    this.leaves.set(house, leaf);
    this.root.add(leaf);
    return leaf;
  }
}
