/** What the local player could do where they stand. These are only offers: the server checks each again. */
import { Transform2D, type World } from 'replicore';
import { Bag, Cart, Door, Item, Player } from '../shared/components.js';
import { town } from '../shared/map.js';
import { poseOf, type Placed } from '../shared/pose.js';
import { canReach, canReachDoor } from '../shared/rules.js';
import { distance } from '../shared/space.js';

export type LocalPlayer = Placed<typeof Player | typeof Bag>;

export interface Action {
  readonly label: string;
  readonly target: Placed;
  run(): void;
}

export function localPlayer(world: World): LocalPlayer | undefined {
  return world.query(Player, Bag, Transform2D).find((player) => player.node?.isOwner);
}

/** Using the nearest door, cart or item, or leaving the cart. */
export function useAction(world: World, me: LocalPlayer): Action | undefined {
  if (me.parent) return { label: 'Climb out', target: me, run: () => me.call(Player.rpcs.climbOut, {}) };
  const at = poseOf(me);
  const isNear = (entity: Placed): boolean => canReach(town, at, poseOf(entity));
  const actions: Action[] = [];
  for (const door of world.query(Door, Transform2D).filter((door) => canReachDoor(at, poseOf(door)))) {
    const label = door.get(Door).open ? 'Close the door' : 'Open the door';
    actions.push({ label, target: door, run: () => door.call(Door.rpcs.toggle, {}) });
  }
  for (const cart of world.query(Cart, Transform2D).filter(isNear)) {
    const label = cart.node?.owner ? 'Ride along' : 'Drive the cart';
    actions.push({ label, target: cart, run: () => cart.call(Cart.rpcs.climbIn, {}) });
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

function nearest(me: LocalPlayer, actions: Action[]): Action | undefined {
  const gap = ({ target }: Action): number => distance(poseOf(me), poseOf(target));
  return actions.sort((a, b) => gap(a) - gap(b)).at(0);
}
