import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { VIEW_RADIUS } from './server/players.js';
import { RECONNECT_MS } from './server/room.js';
import { Player, Villager } from './shared/components.js';
import { poseOf } from './shared/pose.js';
import { distance } from './shared/space.js';
import { WALKING } from './shared/walking.js';
import { EAST, seenBy, STILL, TestTown } from './test-town.js';

const STREET = { x: 0, z: 16 };

test.each([1, 2])('a player walks and stops, and another sees it over a poor link (seed %i)', (seed) => {
  const town = new TestTown({ seed, link: { latencyMs: 80, jitterMs: 20, loss: 0.05 } });
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram')];
  ada.pad.wish = EAST;
  town.run(2);
  ada.pad.wish = STILL;
  town.run(2);
  const stopped = poseOf(town.real(ada.me));
  town.run(1);
  expect(stopped.x).toBeGreaterThan(WALKING.speed);
  expect(distance(poseOf(seenBy(bram, ada.me)), stopped)).toBeLessThan(0.01);
  expect(poseOf(seenBy(bram, ada.me)).yaw).toBeCloseTo(Math.PI / 2, 2);
});

test('a diagonal is no faster', () => {
  const town = new TestTown();
  const ada = town.join('Ada', { x: 14, z: 14 });
  ada.pad.wish = { x: 1, z: 1 };
  town.run(1);
  expect(distance(poseOf(ada.me), { x: 14, z: 14 })).toBeCloseTo(WALKING.speed, 1);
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

test('a player whose link drops stays for a while, and walks on when it is back', () => {
  const town = new TestTown({ link: { latencyMs: 40 } });
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram')];
  town.net.setLink(ada.client, { cut: 'both' });
  town.run(RECONNECT_MS / 1000 - 5);
  expect([ada.client.status, seenBy(bram, ada.me).alive]).toEqual(['reconnecting', true]);
  town.net.setLink(ada.client, { cut: 'none' });
  ada.pad.wish = EAST;
  town.run(10);
  expect(ada.client.status).toBe('connected');
  expect(poseOf(seenBy(bram, ada.me)).x).toBeGreaterThan(WALKING.speed);
});

test('of 5,000 wandering villagers, a client holds those around its player, where they really are', () => {
  const town = new TestTown({ villagers: 5000 });
  const ada = town.join('Ada', STREET);
  const all = town.net.server.world.query(Villager, Transform2D);
  const before = all.map(poseOf);
  ada.pad.wish = EAST;
  town.run(4);
  const held = ada.client.world.query(Villager, Transform2D);
  const near = all.filter((villager) => distance(poseOf(villager), poseOf(town.real(ada.me))) <= VIEW_RADIUS);
  expect(all.filter((villager, i) => distance(poseOf(villager), before[i]) > 1).length).toBeGreaterThan(3500);
  expect(near.length).toBeGreaterThan(300);
  expect(near.filter(({ id }) => !ada.client.world.byId(id))).toEqual([]);
  expect(held.length).toBeLessThan(1250);
  expect(held.filter((villager) => distance(poseOf(villager), poseOf(town.real(villager))) > 0.01)).toEqual([]);
});
