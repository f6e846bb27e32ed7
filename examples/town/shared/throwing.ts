/** What is thrown is a predicted spawn: it leaves the hand at once, and becomes the server's when that is heard of. */
import { simulation, Transform2D, Transform2DVertical, type World } from 'replicore';
import { moveCircle } from './collision.js';
import { Bag, Player, Thrown } from './components.js';
import { doorsOf } from './doors.js';
import { PLAYER_RADIUS } from './kinds.js';
import { town } from './map.js';
import { drawnPoseOf, poseOf, setPose, transformAt, type Placed } from './pose.js';
import { ThrownPrefab } from './assets.js';
import { distance, toWorld } from './space.js';

/** In metres and seconds. A tick's flight is shorter than a player is wide, so it cannot skip one. */
export const THROWING = { speed: 16, range: 14, radius: 0.3, pause: 0.4 };

/** In metres. The victim's tab cannot have predicted it, so this is where a correction can be seen to glide. */
export const SHOVE = 0.8;

const HAND_HEIGHT = 1.3;

/** Throws what is in a slot of the bag, or a tomato if that is empty. */
export function throwFrom(world: World, player: Placed<typeof Player | typeof Bag>, slot: number, yaw: number): void {
  const bag = player.get(Bag);
  if (world.nowMs < bag.readyAt) return;
  bag.readyAt = world.nowMs + THROWING.pause * 1000;
  const [kind = 'tomato'] = bag.items.splice(slot, 1);
  const { x, z } = poseOf(player);
  setPose(player, x, z, yaw);
  world.spawn(ThrownPrefab, {
    with: {
      Transform2D: transformAt({ x, z, yaw }),
      Transform2DVertical: { position: HAND_HEIGHT },
      Thrown: { kind, by: player },
    },
  });
}

export const fly = simulation(ThrownPrefab, {}, (thrown, _input, { dt, world, isServer, rewind }) => {
  const stride = THROWING.speed * dt;
  const pose = poseOf(thrown);
  const goal = toWorld(pose, 0, stride);
  moveCircle(town, pose, goal.x - pose.x, goal.z - pose.z, THROWING.radius, doorsOf(world));
  setPose(thrown, pose.x, pose.z, pose.yaw);
  const share = (thrown.get(Thrown).flown += stride) / THROWING.range;
  thrown.get(Transform2DVertical).position = HAND_HEIGHT * (1 - share) * (1 + 2 * share);
  // The server puts the others back where the thrower's tab drew them, so both sides find the same victim.
  const victim = rewind(() => victimOf(world, thrown));
  if (victim && isServer) strike(victim, thrown);
  if (victim || share >= 1 || distance(pose, goal) > 0.01) thrown.despawn();
});

function victimOf(world: World, thrown: Placed<typeof Thrown>): Placed<typeof Player> | undefined {
  const [at, { by }] = [poseOf(thrown), thrown.get(Thrown)];
  return world
    .queryAll(Player, Transform2D)
    .find((one) => one.id !== by?.id && distance(drawnPoseOf(one), at) < PLAYER_RADIUS + THROWING.radius);
}

function strike(victim: Placed<typeof Player>, thrown: Placed<typeof Thrown>): void {
  const { kind, by } = thrown.get(Thrown);
  // In a cluster the victim may be a ghost, which cannot be written to. A call runs where the real one is.
  victim.call(Player.rpcs.shove, { yaw: poseOf(thrown).yaw });
  victim.call(Player.rpcs.struck, { kind });
  victim.call(Player.rpcs.tell, { text: `${by?.get(Player).name ?? 'Someone'}'s ${kind} hits you.` });
  by?.call(Player.rpcs.tell, { text: `Your ${kind} hits ${victim.get(Player).name}.` });
}
