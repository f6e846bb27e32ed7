import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { Vehicle } from './generated/index.js';
import { Player, Rider } from './shared/components.js';
import { CART_SEATS } from './shared/kinds.js';
import { poseOf, setPose } from './shared/pose.js';
import { distance, toWorld } from './shared/space.js';
import { EAST, nearestTo, seenBy, STILL, TestTown, WAGON, type Visitor } from './test-town.js';

const PARKED = { x: 0, z: 16 };

/** A cart in a long street, and riders who climb in one after another. */
function board(...names: string[]) {
  const town = new TestTown();
  const cart = nearestTo(WAGON, town.net.server.world.query(Vehicle, Transform2D));
  setPose(cart, PARKED.x, PARKED.z, Math.PI / 2);
  const climbIn = (visitor: Visitor): Visitor => {
    seenBy(visitor, cart).call(Vehicle.rpcs.climbIn, {});
    town.net.settle();
    return visitor;
  };
  return { town, cart, climbIn, riders: names.map((name) => climbIn(town.join(name, { x: 0, z: 14 }))) };
}

test('the first in owns the cart and drives, and a passenger goes along', () => {
  const { town, cart, riders } = board('Ada', 'Bram');
  const [ada, bram] = riders;
  expect(riders.map((rider) => seenBy(rider, cart).node?.isOwner)).toEqual([true, false]);
  ada.pad.wish = EAST;
  town.run(10);
  expect(poseOf(cart).x).toBeGreaterThan(70);
  expect(distance(poseOf(bram.me), toWorld(poseOf(cart), CART_SEATS[1].x, CART_SEATS[1].z))).toBeLessThan(0.03);
  expect(bram.me.node?.isOwner).toBe(true);
  const late = town.join('Cleo', { x: 80, z: 16 });
  expect(seenBy(late, cart).children.map((rider) => rider.get(Player)?.name)).toEqual(['Ada', 'Bram']);
});

test('a passenger can neither steer nor walk', () => {
  const { town, riders } = board('Ada', 'Bram');
  const bram = riders[1];
  const before = poseOf(bram.me);
  bram.pad.wish = EAST;
  town.run(1);
  expect(poseOf(bram.me)).toEqual(before);
});

test('a driver who climbs out keeps their player, and the cart stops and goes to the next in', () => {
  const { town, cart, climbIn, riders } = board('Ada', 'Bram');
  const [ada, bram] = riders;
  ada.pad.wish = EAST;
  town.run(1);
  ada.pad.park();
  ada.pad.wish = STILL;
  town.run(1);
  expect([ada.me.parent, ada.me.has(Rider), ada.me.node?.isOwner]).toEqual([null, false, true]);
  expect(cart.node?.owner).toBeNull();
  expect(distance(poseOf(ada.me), poseOf(cart))).toBeCloseTo(1.7, 1);
  expect(bram.me.parent?.id).toBe(cart.id);
  const cleo = climbIn(town.join('Cleo', poseOf(ada.me)));
  expect(seenBy(cleo, cart).node?.isOwner).toBe(true);
});

test('a passenger who climbs out leaves the cart with its driver', () => {
  const { town, cart, riders } = board('Ada', 'Bram');
  riders[1].me.call(Player.rpcs.climbOut, {});
  town.net.settle();
  expect(cart.children.map(({ id }) => id)).toEqual([riders[0].me.id]);
  expect(seenBy(riders[0], cart).node?.isOwner).toBe(true);
});

test('when the driver disconnects, the cart stops and keeps its passenger', () => {
  const { town, cart, riders } = board('Ada', 'Bram');
  const [ada, bram] = riders;
  ada.pad.wish = EAST;
  town.run(1);
  ada.client.close();
  town.run(1);
  const stopped = poseOf(cart);
  town.run(1);
  expect(poseOf(cart)).toEqual(stopped);
  expect(cart.node?.owner).toBeNull();
  expect(seenBy(bram, cart).children.map(({ id }) => id)).toEqual([bram.me.id]);
});

test('nobody climbs in twice, from afar, or into a full cart', () => {
  const { town, cart, climbIn, riders } = board('Ada');
  climbIn(riders[0]);
  climbIn(town.join('Far'));
  expect(cart.children.map((rider) => rider.get(Rider)?.seat)).toEqual([0]);
  const others = ['Bram', 'Cleo', 'Dov', 'Eve'].map((name) => climbIn(town.join(name, { x: 0, z: 14 })));
  expect(others.map(({ me }) => me.get(Rider)?.seat)).toEqual([1, 2, 3, undefined]);
  expect(others[3].told).toEqual(['The cart is full.']);
});
