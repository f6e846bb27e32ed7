/** Walking and throwing. The server runs this for every player, and each tab runs it ahead for its own. */
import { simulation, t } from 'replicore';
import { moveCircle } from './collision.js';
import { slot } from './components.js';
import { doorsOf } from './doors.js';
import { PLAYER_RADIUS } from './kinds.js';
import { town } from './map.js';
import { poseOf, setPose } from './pose.js';
import { PlayerPrefab } from './assets.js';
import { clamp, wrapAngle } from './space.js';
import { throwFrom } from './throwing.js';

/** In metres and radians a second. */
export const WALKING = { speed: 5, turnRate: 14 };

export const walk = simulation(
  PlayerPrefab,
  {
    wish: t.vec2({ min: -1, max: 1, clamp: true, step: 0.01 }),
    throws: t.button(),
    slot,
    aim: t.angle({ steps: 1024 }),
  },
  (player, input, { dt, world }) => {
    // A rider is moved by its parent.
    if (player.parent) return;
    const { x, y: z } = input.wish;
    if (x !== 0 || z !== 0) {
      const pose = poseOf(player);
      // A client says only which way it wants to go, so a diagonal is no faster.
      const scale = (WALKING.speed * dt) / Math.hypot(x, z);
      moveCircle(town, pose, x * scale, z * scale, PLAYER_RADIUS, doorsOf(world));
      const turn = clamp(wrapAngle(Math.atan2(x, z) - pose.yaw), -WALKING.turnRate * dt, WALKING.turnRate * dt);
      setPose(player, pose.x, pose.z, wrapAngle(pose.yaw + turn));
    }
    if (input.throws) throwFrom(world, player, input.slot, input.aim);
  },
  // The chosen slot is the player's own business.
  { shareInputs: false },
);
