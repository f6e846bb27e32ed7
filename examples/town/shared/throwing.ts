/** What is thrown is a predicted spawn: it leaves the hand at once, and becomes the server's when that is heard of. */
import { simulation, Transform2D, Transform2DVertical, type World } from 'replicore';
import { moveCircle } from './collision.js';
import { Bag, Player, Thrown } from './components.js';
import { doorsOf } from './doors.js';
import { PLAYER_RADIUS } from './kinds.js';
import { town } from './map.js';
import { drawnPoseOf, poseOf, setPose, transformAt, type Placed } from './pose.js';
import { ThrownPrefab } from './prefabs.js';
import { distance, toWorld, type Point } from './space.js';

/** In metres and seconds. A tick's flight is shorter than a player is wide, so it cannot skip one. */
export const THROWING = { speed: 16, range: 14, radius: 0.3, pause: 0.4 };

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
    with: { Transform2D: transformAt({ x, z, yaw }), Transform2DVertical: { position: HAND_HEIGHT }, Thrown: { kind } },
  });
}

export const fly = simulation(ThrownPrefab, {}, (thrown, _input, { dt, world, isServer }) => {
  const stride = THROWING.speed * dt;
  const pose = poseOf(thrown);
  const goal = toWorld(pose, 0, stride);
  moveCircle(town, pose, goal.x - pose.x, goal.z - pose.z, THROWING.radius, doorsOf(world));
  setPose(thrown, pose.x, pose.z, pose.yaw);
  const share = (thrown.get(Thrown).flown += stride) / THROWING.range;
  thrown.get(Transform2DVertical).position = HAND_HEIGHT * (1 - share) * (1 + 2 * share);
  const isStopped = share >= 1 || distance(pose, goal) > 0.01;
  // The thrower's tab guesses at hits from what it draws. The server decides them, in server/hits.ts.
  if (isStopped || (!isServer && victimOf(world, thrown, drawnPoseOf))) thrown.despawn();
});

/** The player whom it touches, other than its thrower. */
export function victimOf(
  world: World,
  thrown: Placed,
  placeOf: (player: Placed) => Point,
): Placed<typeof Player> | undefined {
  const [at, thrower] = [poseOf(thrown), thrown.node?.owner?.id];
  return world
    .query(Player, Transform2D)
    .find((one) => one.node?.owner?.id !== thrower && distance(placeOf(one), at) < PLAYER_RADIUS + THROWING.radius);
}
