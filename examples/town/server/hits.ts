/** A throw hits whom its thrower saw it hit, however late that tab draws the others. */
import { Transform2D, type Server } from 'replicore';
import { Player, Thrown } from '../shared/components.js';
import { poseOf, setPose } from '../shared/pose.js';
import { placeNear } from '../shared/rules.js';
import { victimOf } from '../shared/throwing.js';
import { town } from '../shared/map.js';
import type { Players } from './players.js';

/** In metres. The victim's tab cannot have predicted it, so this is where a correction can be seen to glide. */
export const SHOVE = 0.8;

export function addHits(server: Server, players: Players): void {
  const { world } = server;
  server.onTick(() => {
    for (const thrown of world.query(Thrown, Transform2D)) {
      const owner = thrown.node?.owner ?? null;
      const thrower = players(owner);
      const victim = owner && server.rewind(owner, () => victimOf(world, thrown, poseOf));
      if (!thrower || !victim) continue;
      const { kind } = thrown.get(Thrown);
      if (!victim.parent) {
        const pose = poseOf(victim);
        const { x, z } = placeNear(town, { ...pose, yaw: poseOf(thrown).yaw }, 0, SHOVE);
        setPose(victim, x, z, pose.yaw);
      }
      victim.call(Player.rpcs.struck, { kind });
      victim.call(Player.rpcs.tell, { text: `${thrower.get(Player).name}'s ${kind} hits you.` });
      thrower.call(Player.rpcs.tell, { text: `Your ${kind} hits ${victim.get(Player).name}.` });
      thrown.despawn();
    }
  });
}
