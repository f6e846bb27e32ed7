/** What the local player could do where they stand. These are only offers: the server checks each again. */
import { Transform2D, View, type World } from 'replicore';
import { Vehicle } from '../generated/index.js';
import { Bag, Door, Item, Player } from '../shared/components.js';
import { town } from '../shared/map.js';
import { drawnPoseOf, poseOf, type Placed } from '../shared/pose.js';
import { canReach, canReachDoor } from '../shared/rules.js';
import { distance } from '../shared/space.js';
import { THROWING } from '../shared/throwing.js';
import type { Pad } from './pad.js';

export type LocalPlayer = Placed<typeof Player | typeof Bag>;

export interface Action {
  readonly label?: string;
  readonly target: Placed;
  run(): void;
}

export function localPlayer(world: World): LocalPlayer | undefined {
  return world.query(Player, Bag, Transform2D).find((player) => player.node?.isOwner);
}

/** Using the nearest door, cart or item, or leaving the cart. */
export function useAction(world: World, me: LocalPlayer, pad: Pad): Action | undefined {
  if (me.parent?.node?.isOwner) return { label: 'Climb out', target: me, run: () => pad.park() };
  if (me.parent) return { label: 'Climb out', target: me, run: () => me.call(Player.rpcs.climbOut, {}) };
  const at = poseOf(me);
  const isNear = (entity: Placed): boolean => canReach(town, at, poseOf(entity));
  const actions: Action[] = [];
  for (const door of world.query(Door, Transform2D).filter((door) => canReachDoor(at, poseOf(door)))) {
    const label = door.get(Door).open ? 'Close the door' : 'Open the door';
    actions.push({ label, target: door, run: () => door.call(Door.rpcs.toggle, {}) });
  }
  for (const cart of world.query(Vehicle, Transform2D).filter(isNear)) {
    const label = cart.node?.owner ? 'Ride along' : `Drive the ${cart.get(View)?.asset}`;
    actions.push({ label, target: cart, run: () => cart.call(Vehicle.rpcs.climbIn, {}) });
  }
  for (const item of world.query(Item, Transform2D).filter(isNear)) {
    actions.push({
      label: `Pick up the ${item.get(Item).kind}`,
      target: item,
      run: () => item.call(Item.rpcs.pickUp, {}),
    });
  }
  return nearest(me, actions);
}

/** Handing what is in a slot to the nearest player. */
export function handAction(world: World, me: LocalPlayer, slot: number): Action | undefined {
  const kind = me.get(Bag).items.at(slot);
  if (!kind) return undefined;
  const actions = world
    .query(Player, Transform2D)
    .filter((other) => other.id !== me.id && canReach(town, poseOf(me), poseOf(other)))
    .map((to) => ({
      label: `Hand the ${kind} to ${to.get(Player).name}`,
      target: to,
      run: () => me.call(Bag.rpcs.handOver, { slot, to }),
    }));
  return nearest(me, actions);
}

/** Throwing at where the nearest player is drawn or, with nobody in range, straight ahead and without a prompt. */
export function throwAction(world: World, me: LocalPlayer, pad: Pad): Action | undefined {
  if (me.parent) return undefined;
  const at = poseOf(me);
  const kind = me.get(Bag).items.at(pad.slot);
  const actions = world
    .query(Player, Transform2D)
    .filter((other) => other.id !== me.id && distance(at, drawnPoseOf(other)) < THROWING.range)
    .map((target) => {
      const { x, z } = drawnPoseOf(target);
      const label = `Throw ${kind ? `the ${kind}` : 'a tomato'} at ${target.get(Player).name}`;
      return { label, target, run: () => pad.throw(Math.atan2(x - at.x, z - at.z)) };
    });
  return nearest(me, actions) ?? { target: me, run: () => pad.throw(at.yaw) };
}

function nearest(me: LocalPlayer, actions: Action[]): Action | undefined {
  const gap = ({ target }: Action): number => distance(poseOf(me), poseOf(target));
  return actions.sort((a, b) => gap(a) - gap(b)).at(0);
}
