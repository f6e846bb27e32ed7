import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { NitroBottle, SignalNitroTaken, Vehicle } from './generated/index.js';
import { NitroPrefab } from './shared/assets.js';
import { poseOf, setPose, transformAt } from './shared/pose.js';
import type { Point } from './shared/space.js';
import { REFILL_SECONDS } from './shared/vehicle/nitro.js';
import { EAST, nearestTo, RACER, seenBy, STILL, TestTown, WAGON } from './test-town.js';

/** The outermost street, which has no bottles. */
const START = { x: -120, z: 144 };

function driving(parked: Point, latencyMs = 0) {
  const town = new TestTown({ link: { latencyMs } });
  const { world } = town.net.server;
  const cart = nearestTo(parked, world.query(Vehicle, Transform2D));
  setPose(cart, START.x, START.z, Math.PI / 2);
  const ada = town.join('Ada', START);
  seenBy(ada, cart).call(Vehicle.rpcs.climbIn, {});
  town.run(2);
  const placeBottle = (ahead: number) =>
    world.spawn(NitroPrefab, { with: { Transform2D: transformAt({ x: START.x + ahead, z: START.z }) } });
  return { town, ada, cart, vehicle: cart.get(Vehicle), placeBottle };
}

test('a prefab may set the nitro of a Vehicle, and none of its other state', () => {
  expect(() => Vehicle.with({ Nitro: 1 })).not.toThrow();
  for (const field of ['Prototype', 'Flags', 'Speed', 'ForwardSpeed', 'EngineForce', 'BrakeForce', 'Wheels']) {
    expect(() => Vehicle.with({ [field]: null }), field).toThrow(/exclude/i);
  }
});

test('the racer is faster than the wagon, and turns wider', () => {
  const [wagon, racer] = [WAGON, RACER].map((parked) => {
    const { town, ada, cart, vehicle } = driving(parked);
    ada.pad.wish = EAST;
    town.run(2);
    const speed = vehicle.Speed;
    ada.pad.wish = STILL;
    town.run(1);
    expect(vehicle.Wheels.map(({ Speed }) => Speed)).toEqual([0, 0, 0, 0]);
    // A crossing, with room to turn back.
    setPose(cart, -50, 44, Math.PI / 2);
    ada.pad.wish = { x: -1, z: 0.01 };
    const sweep = Math.max(...town.film(3, () => poseOf(cart).x + 50));
    return { speed, sweep };
  });
  expect([wagon.speed, racer.speed]).toEqual([8, 13]);
  expect(racer.sweep).toBeGreaterThan(1.5 * wagon.sweep);
});

test('nitro makes it faster until the tank is empty', () => {
  const { town, ada, vehicle } = driving(WAGON);
  ada.pad.wish = EAST;
  ada.pad.boosts = true;
  town.run(1);
  expect([vehicle.Flags.Boosting, vehicle.Speed, Math.round(vehicle.Nitro)]).toEqual([
    true,
    14,
    expect.closeTo(20, -1),
  ]);
  town.run(1.5);
  expect([vehicle.Flags.Boosting, vehicle.Speed, vehicle.Nitro]).toEqual([false, 8, 0]);
});

test.each([
  ['wagon', WAGON, [50, 100]],
  ['racer', RACER, [90, 150]],
])("the %s's tank fills up to its own prototype's MaxNitro, with no correction", (_, parked, levels) => {
  const { town, ada, cart, vehicle, placeBottle } = driving(parked, 75);
  const bottles = [placeBottle(6), placeBottle(14)];
  const taken: unknown[] = [];
  SignalNitroTaken.on(ada.client.world, (bottle) => void taken.push(bottle?.id));
  town.run(1);
  const { rollbacks } = ada.client.stats;
  ada.pad.wish = EAST;
  const seen = town.film(3, () => seenBy(ada, cart).get(Vehicle)!.Nitro);
  expect([[...new Set(seen)], vehicle.Nitro]).toEqual([levels, levels[1]]);
  expect([taken, ada.client.stats.rollbacks]).toEqual([bottles.map(({ id }) => id), rollbacks]);
});

test('a bottle gives its amount once, and is back after a while', () => {
  const { town, ada, cart, vehicle, placeBottle } = driving(RACER);
  const { Amount } = placeBottle(5).get(NitroBottle);
  const gainOfOnePass = (): number => {
    vehicle.Nitro = 0;
    setPose(cart, START.x, START.z, Math.PI / 2);
    ada.pad.wish = EAST;
    town.run(1.5);
    ada.pad.wish = STILL;
    return vehicle.Nitro;
  };
  expect([gainOfOnePass(), gainOfOnePass()]).toEqual([Amount, 0]);
  town.run(REFILL_SECONDS);
  expect(gainOfOnePass()).toBe(Amount);
});
