/** TestNet runs the real room and real clients in one process, on virtual time. */
import { type Client, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import room from '../src/server/room.js';
import { Body, Pickup, Profile, Solid } from '../src/shared/components.js';
import { run } from '../src/shared/movement.js';
import { Gem } from '../src/shared/prefabs.js';

/** Two players on a slow link, in an arena without the gems, which lie at random. */
function twoPlayers() {
  const net = new TestNet(room, { link: { latencyMs: 75 } });
  for (const gem of net.server.world.query(Pickup)) gem.despawn();
  const [ada, bob] = [net.join(), net.join()];
  net.step(30);
  return { net, ada, bob };
}

const playerOf = ({ world }: Client) => world.query(Profile, Body, Transform2D).find((player) => player.node?.isOwner)!;

test('a player moves at once on their own screen, and a moment later on the others', () => {
  const { net, ada, bob } = twoPlayers();
  const here = playerOf(ada).get(Transform2D).position;
  const there = bob.world.byId(playerOf(ada).id)!.get(Transform2D)!.position;

  ada.input(run, () => ({ move: { x: 0, y: -1 }, dash: false }));
  net.step(2);
  expect(here.y).toBeLessThan(0);
  expect(there.y).toBe(0);

  net.step(10);
  expect(there.y).toBeLessThan(0);
});

test('a gem scores for the player who touches it, and everyone sees that', () => {
  const { net, ada, bob } = twoPlayers();
  const { id } = playerOf(ada);
  const { position } = playerOf(ada).read(Transform2D);
  const gem = net.server.world.spawn(Gem, { with: { Transform2D: { position } } });
  net.step(10);

  expect(gem.alive).toBe(false);
  expect(bob.world.byId(id)!.get(Profile)!.score).toBeGreaterThan(0);
  expect(bob.world.query(Pickup)).toHaveLength(1); // Another has taken its place.
});

test('nobody dashes through a rock', () => {
  const { net, ada } = twoPlayers();
  const rock = ada.world.query(Solid, Body, Transform2D).find(() => true)!;
  const [from, to] = [playerOf(ada).get(Transform2D).position, rock.get(Transform2D).position];
  const gap = () => Math.hypot(to.x - from.x, to.y - from.y);

  ada.input(run, () => ({ move: { x: (to.x - from.x) / gap(), y: (to.y - from.y) / gap() }, dash: true }));
  net.step(120);
  expect(gap()).toBeCloseTo(rock.get(Body).radius + playerOf(ada).get(Body).radius, 1);
});
