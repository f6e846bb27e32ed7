import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { WALKING } from './server/movement.js';
import { VIEW_RADIUS } from './server/players.js';
import { Player, Steering, Villager } from './shared/components.js';
import { poseOf } from './shared/pose.js';
import { distance } from './shared/space.js';
import { seenBy, TestTown } from './test-town.js';

const STREET = { x: 0, z: 16 };

test.each([1, 2])('a player walks and stops, and another sees it over a poor link (seed %i)', (seed) => {
  const town = new TestTown({ seed, link: { latencyMs: 80, jitterMs: 20, loss: 0.05 } });
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram')];
  ada.me.call(Steering.rpcs.steer, { x: 1, z: 0 });
  town.run(2);
  ada.me.call(Steering.rpcs.steer, { x: 0, z: 0 });
  town.run(2);
  const stopped = poseOf(town.real(ada.me));
  town.run(1);
  expect(stopped.x).toBeGreaterThan(WALKING.speed);
  expect(distance(poseOf(seenBy(bram, ada.me)), stopped)).toBeLessThan(0.01);
  expect(poseOf(seenBy(bram, ada.me)).yaw).toBeCloseTo(Math.PI / 2, 2);
});

test('asking often, or for a diagonal, is no faster', () => {
  const town = new TestTown();
  const ada = town.join('Ada', { x: 14, z: 14 });
  for (let i = 0; i < 20; i++) ada.me.call(Steering.rpcs.steer, { x: 1, z: 1 });
  town.run(1);
  expect(distance(poseOf(ada.me), { x: 14, z: 14 })).toBeCloseTo(WALKING.speed, 1);
});

test('nobody can steer another player', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram')];
  seenBy(bram, ada.me).call(Steering.rpcs.steer, { x: 1, z: 0 });
  town.run(1);
  expect(poseOf(town.real(ada.me))).toMatchObject(STREET);
});

test.each([
  ['<b>Ada</b>', '<b>Ada</b>'],
  [' Ada\n\u202eLovelace ', 'Ada Lovelace'],
  ['x'.repeat(90), 'x'.repeat(24)],
  ['🐴'.repeat(24), '🐴'.repeat(24)],
  ['\t', 'Guest 1'],
])('the name %j becomes %j', (asked, given) => {
  expect(new TestTown().join(asked).me.get(Player).name).toBe(given);
});

test("a leaver's player goes", () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada'), town.join('Bram')];
  ada.client.close();
  town.net.settle();
  expect(bram.client.world.query(Player).map((player) => player.get(Player).name)).toEqual(['Bram']);
});

test('of 5,000 wandering villagers, a client holds those around its player, where they really are', () => {
  const town = new TestTown({ villagers: 5000 });
  const ada = town.join('Ada', STREET);
  const all = town.net.server.world.query(Villager, Transform2D);
  const before = all.map(poseOf);
  ada.me.call(Steering.rpcs.steer, { x: 1, z: 0 });
  town.run(4);
  const held = ada.client.world.query(Villager, Transform2D);
  const near = all.filter((villager) => distance(poseOf(villager), poseOf(ada.me)) <= VIEW_RADIUS);
  expect(all.filter((villager, i) => distance(poseOf(villager), before[i]) > 1).length).toBeGreaterThan(3500);
  expect(near.length).toBeGreaterThan(300);
  expect(near.filter(({ id }) => !ada.client.world.byId(id))).toEqual([]);
  expect(held.length).toBeLessThan(1250);
  expect(held.filter((villager) => distance(poseOf(villager), poseOf(town.real(villager))) > 0.01)).toEqual([]);
});
