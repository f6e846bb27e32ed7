/** Walking and throwing. The server runs this for every player, and each tab runs it ahead for its own. */
import { simulation, t } from 'replicore';
import { moveCircle } from './collision.js';
import { slot } from './components.js';
import { doorsOf } from './doors.js';
import { PLAYER_RADIUS } from './kinds.js';
import { town } from './map.js';
import { poseOf, setPose } from './pose.js';
import { PlayerPrefab } from './prefabs.js';
import { turnTowards } from './space.js';
import { directionOf, wish } from './steering.js';
import { throwFrom } from './throwing.js';

/** In metres and radians a second. */
export const WALKING = { speed: 5, turnRate: 14 };

export const walk = simulation(
  PlayerPrefab,
  { wish, throws: t.button(), slot, aim: t.angle({ steps: 1024 }) },
  (player, input, { dt, world }) => {
    // A rider is moved by its parent.
    if (player.parent) return;
    const direction = directionOf(input.wish);
    if (direction) {
      const pose = poseOf(player);
      const stride = WALKING.speed * dt;
      moveCircle(town, pose, direction.x * stride, direction.z * stride, PLAYER_RADIUS, doorsOf(world));
      setPose(player, pose.x, pose.z, turnTowards(pose.yaw, direction, WALKING.turnRate * dt));
    }
    if (input.throws) throwFrom(world, player, input.slot, input.aim);
  },
  // The chosen slot is the player's own business.
  { shareInputs: false },
);
