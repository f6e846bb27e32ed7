/** What a player sees, frame by frame, at 150 ms there and back. */
import { Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { Vehicle } from './generated/index.js';
import { useAction } from './page/actions.js';
import { houseAt } from './shared/collision.js';
import { CART_SEATS } from './shared/kinds.js';
import { town as layout } from './shared/map.js';
import { drawnPoseOf, poseFrom, poseOf, setPose } from './shared/pose.js';
import { distance, toWorld, type Point } from './shared/space.js';
import { WALKING } from './shared/walking.js';
import { EAST, nearestTo, seenBy, STILL, TestTown, WAGON } from './test-town.js';

const STREET = { x: 0, z: 16 };
const SOUTH = { x: 0, z: 1 };

const stepsOf = (places: readonly Point[]): number[] => places.slice(1).map((at, i) => distance(at, places[i]));

describe.each([
  ['the stream', false],
  ['datagrams', true],
])('over %s', (_, datagrams) => {
  function arrive(at: Point) {
    const town = new TestTown({ link: { latencyMs: 75, datagrams } });
    const ada = town.join('Ada', at);
    const film = (seconds: number) => town.film(seconds, () => drawnPoseOf(ada.me));
    film(3);
    const rollbacks: string[] = [];
    ada.client.onRollback(({ entity }) => rollbacks.push(entity.name));
    const use = (label: string): void => {
      const action = useAction(ada.client.world, ada.me, ada.pad);
      expect(action?.label).toBe(label);
      action?.run();
    };
    return { town, ada, film, rollbacks, use };
  }

  test('a key shows in the next frame, and the ghost follows a round trip later', () => {
    const { ada, film, rollbacks } = arrive(STREET);
    ada.pad.wish = EAST;
    expect(film(1 / 60)[0].x).toBeGreaterThan(0);
    film(1);
    const gap = distance(poseFrom(ada.me.confirmed(Transform2D)), drawnPoseOf(ada.me));
    expect(gap / WALKING.speed).toSatisfy((seconds: number) => seconds > 0.14 && seconds < 0.3);
    expect(rollbacks).toEqual([]);
  });

  test('walking into a wall, along it and through a door that opens meanwhile needs no correction', () => {
    const house = houseAt(layout, 6, 26)!;
    const { ada, film, rollbacks, use } = arrive(toWorld(house.door, 2, 2));
    const places: Point[] = [];
    for (const [wish, seconds] of [
      [SOUTH, 1],
      [{ x: 1, z: 1 }, 0.55],
      [SOUTH, 0.5],
    ] as const) {
      ada.pad.wish = wish;
      places.push(...film(seconds));
    }
    expect(distance(places.at(-1)!, house.door)).toBeLessThan(0.7);
    use('Open the door');
    places.push(...film(1.2));
    expect(houseAt(layout, places.at(-1)!.x, places.at(-1)!.z)).toBe(house);
    expect(Math.max(...stepsOf(places))).toBeLessThan((1.15 * WALKING.speed) / 60);
    expect(rollbacks).toEqual([]);
  });

  test('with the key held throughout, climbing in and out are one cut each, and the cart never jumps or backs', () => {
    const { town, ada, rollbacks, use } = arrive({ x: -2, z: 16 });
    const real = nearestTo(WAGON, town.net.server.world.query(Vehicle, Transform2D));
    setPose(real, STREET.x, STREET.z, Math.PI / 2);
    town.run(1);
    const cart = seenBy(ada, real);
    const look = () => ({ me: drawnPoseOf(ada.me), cart: drawnPoseOf(cart), rides: ada.me.parent !== null });
    const frames = town.film(0.2, look);
    ada.pad.wish = EAST;
    use('Drive the wagon');
    frames.push(...town.film(3, look));
    use('Climb out');
    frames.push(...town.film(2, look));

    expect(frames.filter(({ rides }, i) => i > 0 && rides !== frames[i - 1].rides)).toHaveLength(2);
    expect(poseOf(real).x).toBeGreaterThan(15);
    frames.slice(1).forEach((now, i) => {
      const before = frames[i];
      expect(now.cart.x - before.cart.x, `frame ${i}`).toSatisfy((step: number) => step > -0.006 && step < 0.25);
      if (now.rides) expect(distance(now.me, toWorld(now.cart, CART_SEATS[0].x, CART_SEATS[0].z))).toBeLessThan(1e-6);
      else if (!before.rides) expect(distance(now.me, before.me)).toBeLessThan((1.15 * WALKING.speed) / 60);
    });
    // A change of parent is the server's to make, and is news to the tab.
    expect(rollbacks).toEqual(['Player', 'Player']);
  });

  test('driving round corners and into walls needs no correction', () => {
    const { town, ada, film, rollbacks, use } = arrive({ x: 7.5, z: 5.5 });
    use('Drive the wagon');
    film(1);
    rollbacks.length = 0;
    const places = [SOUTH, { x: -1, z: 0.3 }, { x: 0.2, z: -1 }, EAST, STILL].flatMap((wish) => {
      ada.pad.wish = wish;
      return film(3);
    });
    expect(stepsOf(places).reduce((sum, step) => sum + step)).toBeGreaterThan(40);
    expect(distance(places.at(-1)!, poseOf(town.real(ada.me)))).toBeLessThan(1e-6);
    expect(rollbacks).toEqual([]);
  });
});
