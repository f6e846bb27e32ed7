import type { Server } from 'replicore';
import { town } from '../shared/map.js';
import { setPose } from '../shared/pose.js';
import { VillagerPrefab } from '../shared/assets.js';
import { Wander } from './wander.js';

export function addVillagers(server: Server, count: number): void {
  const wander = new Wander(town, count);
  const villagers = Array.from(wander.look, (look) =>
    server.world.spawn(VillagerPrefab, { with: { Villager: { look } } }),
  );

  server.onTick(({ dt }) => {
    wander.step(dt);
    // Assigning is all it takes: the engine works out what changed, and who is near enough to be told.
    for (let i = 0; i < count; i++) setPose(villagers[i], wander.x[i], wander.z[i], wander.yaw[i]);
  });
}
