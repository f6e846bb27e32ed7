/** The houses, as a map. Both sides have it, so all that travels is how a house differs from it: an open door. */
import { map } from 'replicore';
import { createTown } from './layout.js';
import { transformAt } from './pose.js';
import { FurniturePrefab, HousePrefab } from './prefabs.js';
import { toLocal, type Pose } from './space.js';
import type { House } from './town.js';

export const town = createTown();

/** The named container that holds a house's furniture. */
export function interiorOf(house: House): string {
  return `interior ${house.id}`;
}

/** The map is hashed, and the last bits of `Math.sin` differ between JavaScript engines. */
function rounded({ x, z, yaw }: Pose): Pose {
  const round = (value: number): number => Math.round(value * 1000) / 1000 + 0;
  return { x: round(x), z: round(z), yaw: round(yaw) };
}

function place(house: House) {
  const within = (pose: Pose) => transformAt(rounded(toLocal(house, pose)));
  const furniture = house.furniture.map((spot, index) => {
    const values = {
      Replicated: { container: interiorOf(house) },
      Transform2D: within(spot),
      Furniture: { kind: spot.kind },
    };
    return [`${spot.kind}${index}`, { prefab: FurniturePrefab, with: values }] as const;
  });
  return {
    prefab: HousePrefab,
    with: { Transform2D: transformAt(rounded(house)) },
    children: {
      door: { with: { Transform2D: within(house.door), Door: { house: house.id } } },
      ...Object.fromEntries(furniture),
    },
  };
}

export const houses = map('houses', {
  entities: Object.fromEntries(town.houses.map((house) => [`house${house.id}`, place(house)])),
});
