import { Transform2D, type Server } from 'replicore';
import { VillagerPrefab } from '../shared/assets.js';
import { Stroll } from '../shared/components.js';
import { town } from '../shared/map.js';
import { poseFrom, setPose } from '../shared/pose.js';
import { Wander } from './wander.js';

export function addVillagers(server: Server, count: number): void {
  const wander = new Wander(town);
  for (let i = 0; i < count; i++) {
    const villager = server.world.spawn(VillagerPrefab, { with: { Villager: { look: i % 256 } } });
    const { x, z, yaw } = wander.start(villager.get(Stroll), server.world.nowMs);
    setPose(villager, x, z, yaw);
  }

  server.onTick(({ dt }) => {
    const { nowMs } = server.world;
    // In a cluster the query gives those on this server, and a villager takes its Stroll along to the next.
    for (const villager of server.world.query(Stroll, Transform2D)) {
      const pose = poseFrom(villager.get(Transform2D));
      wander.step(pose, villager.get(Stroll), nowMs, dt);
      // Assigning is all it takes: the engine works out what changed, and who is near enough to be told.
      setPose(villager, pose.x, pose.z, pose.yaw);
    }
  });
}
