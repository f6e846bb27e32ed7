import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { throwAction } from './page/actions.js';
import { houseAt } from './shared/collision.js';
import { Bag, Item, Player, Thrown } from './shared/components.js';
import { town as layout } from './shared/map.js';
import { drawnPoseOf, poseOf } from './shared/pose.js';
import { ThrownPrefab } from './shared/assets.js';
import { distance, toWorld } from './shared/space.js';
import { SHOVE, THROWING } from './shared/throwing.js';
import { WALKING } from './shared/walking.js';
import { EAST, nearestTo, seenBy, TestTown, type Visitor } from './test-town.js';

const STREET = { x: 0, z: 16 };

const hurl = ({ client, me, pad }: Visitor): void => throwAction(client.world, me, pad)?.run();

test('an item leaves the bag and the hand at once, and lands for everyone, with no correction', () => {
  const town = new TestTown({ link: { latencyMs: 75 } });
  const ada = town.join('Ada', STREET);
  town.real(ada.me).get(Bag)!.items.push('key', 'gem');
  town.run(3);
  const { rollbacks } = ada.client.stats;
  ada.pad.slot = 1;
  ada.pad.throw(Math.PI / 2);
  town.net.step();
  expect([ada.me.read(Bag).items, ada.client.world.single(Thrown).get(Thrown).kind]).toEqual([['key'], 'gem']);
  expect(town.net.server.world.query(Thrown)).toEqual([]);
  town.run(2);
  const landing = { x: THROWING.range, z: STREET.z };
  const item = nearestTo(landing, ada.client.world.query(Item, Transform2D));
  expect([item.get(Item).kind, distance(poseOf(item), landing) < 0.6]).toEqual(['gem', true]);
  expect([ada.client.world.query(Thrown), ada.client.stats.rollbacks]).toEqual([[], rollbacks]);
});

test('a tomato hits the nearest player and shoves them, and leaves nothing behind', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram', { x: 6, z: 16 })];
  const struck: unknown[] = [];
  ada.client.handle(Player.rpcs.struck, (player, { kind }) => struck.push([player.id, kind]));
  const items = town.net.server.world.query(Item).length;
  expect(throwAction(ada.client.world, ada.me, ada.pad)?.label).toBe('Throw a tomato at Bram');
  hurl(ada);
  town.run(1);
  expect([ada.told, bram.told]).toEqual([['Your tomato hits Bram.'], ["Ada's tomato hits you."]]);
  expect(struck).toEqual([[bram.me.id, 'tomato']]);
  expect(poseOf(bram.me).x).toBeCloseTo(6 + SHOVE);
  expect(town.net.server.world.query(Item)).toHaveLength(items);
});

test.each([50, 150, 300])(
  'at %i ms, a throw hits a runner where the thrower draws them, and only there',
  (roundTripMs) => {
    const toldAfter = (leadSeconds: number): string[] => {
      const town = new TestTown({ link: { latencyMs: roundTripMs / 2 } });
      const [ada, bram] = [town.join('Ada', { x: 0, z: 13 }), town.join('Bram', { x: -10, z: 19 })];
      const runner = seenBy(ada, bram.me);
      town.film(2, () => drawnPoseOf(runner));
      bram.pad.wish = EAST;
      const lead = WALKING.speed * (6 / THROWING.speed + leadSeconds);
      while (drawnPoseOf(runner).x < -lead) town.net.advance(1000 / 60);
      ada.pad.throw(0);
      const reached = town.film(1.5, () => ada.client.world.query(Thrown, Transform2D).map((one) => poseOf(one).z));
      // What hits vanishes at the runner, and does not fly on until the server is heard.
      expect(Math.max(...reached.flat()) < 19).toBe(ada.told.length > 0);
      return ada.told;
    };
    expect([toldAfter(0), toldAfter(0.25)]).toEqual([['Your tomato hits Bram.'], []]);
  },
);

test('a wall stops a throw', () => {
  const town = new TestTown();
  const { door } = houseAt(layout, 6, 26)!;
  const [ada, bram] = [town.join('Ada', toWorld(door, 0, 3)), town.join('Bram', toWorld(door, 0, -2))];
  hurl(ada);
  town.run(1);
  expect([bram.told, town.net.server.world.query(Thrown)]).toEqual([[], []]);
});

test('pressing in every tick throws no more often than the pause allows', () => {
  const town = new TestTown();
  const ada = town.join('Ada', STREET);
  let throws = 0;
  town.net.server.world.onSpawn(ThrownPrefab, () => void throws++);
  town.film(1, () => hurl(ada));
  expect(throws).toBe(Math.ceil(1 / THROWING.pause));
});

test('an item in the air outlasts its thrower', () => {
  const town = new TestTown();
  const ada = town.join('Ada', STREET);
  const items = town.net.server.world.query(Item).length;
  town.real(ada.me).get(Bag)!.items.push('gem');
  ada.pad.throw(Math.PI / 2);
  town.run(0.3);
  expect(town.net.server.world.query(Thrown)).toHaveLength(1);
  ada.client.close();
  town.run(1);
  expect(town.net.server.world.query(Item)).toHaveLength(items + 1);
});
