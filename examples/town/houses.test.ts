import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { houseAt } from './shared/collision.js';
import { Door, Furniture } from './shared/components.js';
import { town as layout } from './shared/map.js';
import { poseOf } from './shared/pose.js';
import { distance, toWorld } from './shared/space.js';
import { nearestTo, TestTown, type Visitor } from './test-town.js';

const house = houseAt(layout, 6, 26)!;
const doorstep = toWorld(house.door, 0, 2);
const doorOf = ({ client }: Visitor) => nearestTo(house.door, client.world.query(Door, Transform2D));

test('anyone within reach opens a door, for those present and those who come later', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada', doorstep), town.join('Bram', doorstep)];
  doorOf(ada).call(Door.rpcs.toggle, {});
  town.net.settle();
  const cleo = town.join('Cleo');
  expect([ada, bram, cleo].map((visitor) => doorOf(visitor).get(Door).open)).toEqual([true, true, true]);
  doorOf(bram).call(Door.rpcs.toggle, {});
  town.net.settle();
  expect(doorOf(cleo).get(Door).open).toBe(false);
});

test('a door out of reach stays shut', () => {
  const town = new TestTown();
  const ada = town.join('Ada', toWorld(house.door, 0, 3.2));
  doorOf(ada).call(Door.rpcs.toggle, {});
  town.net.settle();
  expect(doorOf(ada).get(Door).open).toBe(false);
});

test('only an open door lets a player in', () => {
  const town = new TestTown();
  const ada = town.join('Ada', doorstep);
  const inside = () => houseAt(layout, poseOf(ada.me).x, poseOf(ada.me).z);
  ada.pad.wish = { x: 0, z: 1 };
  town.run(1);
  expect(inside()).toBeUndefined();
  doorOf(ada).call(Door.rpcs.toggle, {});
  town.run(1);
  expect(inside()).toBe(house);
});

test('furniture comes and goes while its house stays', () => {
  const town = new TestTown();
  const ada = town.join('Ada');
  const held = doorOf(ada).parent!;
  const furniture = () => ada.client.world.query(Furniture, Transform2D).filter(({ parent }) => parent === held);
  for (let visit = 0; visit < 2; visit++) {
    expect(furniture()).toEqual([]);
    town.put(ada, doorstep);
    expect(furniture()).toHaveLength(8);
    for (const piece of furniture()) {
      const [seen, real] = [poseOf(piece), poseOf(town.real(piece))];
      expect(houseAt(layout, seen.x, seen.z)).toBe(house);
      expect(distance(seen, real)).toBeLessThan(0.03);
      expect(Math.cos(seen.yaw - real.yaw)).toBeCloseTo(1);
    }
    town.put(ada, layout.starts[0]);
  }
  expect(held.alive).toBe(true);
});
