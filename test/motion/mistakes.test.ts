/** What must not count as a wrong prediction. */
import { component, type Entity, prefab, protocol, Replicated, simulation, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { start } from '../world/net.js';
import { held, STEADY_LANES, xOf } from './game.js';

const Kit = component('Kit', {
  gold: t.int(),
  pose: t.float({ condition: 'noOwner' }),
  tune: t.list(t.int(), { condition: 'noOwner' }),
  heat: t.int({ condition: 'ownerOnly' }),
  charge: t.optional(t.float({ step: 0.01 })),
  wheel: t.struct({ spin: t.float({ step: 0.01 }) }),
  list: t.list(t.struct({ mine: t.optional(t.ref()) })),
  keys: t.map(t.ref(), t.int()),
  coded: t.custom<Entity | null>({
    write: (writer, entity) => writer.writeRef(entity),
    read: (reader) => reader.readRef(),
  }),
  last: t.ref(),
});
const Fuse = component('Fuse', { after: t.ref() });
const Camera = component('Camera', { target: t.ref() }, { replicated: false });
const Sapper = prefab('Sapper', { components: [Replicated, Transform2D, Kit] });
const Mine = prefab('Mine', { components: [Replicated, Transform2D] });
const Drone = prefab('Drone', { components: [Replicated, Transform2D, Fuse] });

type Run = Parameters<typeof simulation<typeof Kit, Record<never, never>>>[2];

/** `work(ticks)` has `run` run that often, and waits until the server has confirmed it. */
function sapping(run: Run, link: object = { latencyMs: 75 }) {
  const sap = simulation(Kit, { go: t.button(), at: t.ref() }, (entity, { go }, context) => {
    if (go) run(entity, {}, context);
  });
  const hover = simulation(Drone, {}, (drone) => (drone.get(Transform2D).position.y += 0.0137));
  const rig = start(protocol({ name: 'sap', prefabs: [Sapper, Mine, Drone], simulations: [sap, hover] }), { link });
  const [client, other] = [rig.join(), rig.join()];
  const sapper = rig.world.spawn(Sapper, { owner: rig.net.connectionOf(client) });
  const stick = { presses: 0, at: null as Entity | null };
  client.input(sap, () => ({ go: stick.presses > 0 && stick.presses-- > 0, at: stick.at?.alive ? stick.at : null }));
  rig.net.step(60);
  const wrong: unknown[] = [];
  client.onRollback(({ field }) => wrong.push(field));
  const work = (ticks: number) => {
    stick.presses = ticks;
    rig.net.step(ticks + 15);
  };
  return { ...rig, client, other, sapper, stick, wrong, work, mine: held(client, sapper) };
}

test.each(STEADY_LANES)('references to a predicted spawn, at any depth, follow it to its id over %s', (_, link) => {
  const { sapper, client, mine, wrong, work } = sapping((entity, _input, { world }) => {
    const kit = entity.get(Kit);
    const drone = world.spawn(Drone, { with: { Fuse: { after: kit.last } } });
    kit.list.push({ mine: drone });
    kit.keys.set(drone, kit.keys.size);
    kit.last = kit.coded = drone;
  }, link);
  work(12);
  const drones = sapper.get(Kit).list.map(({ mine: drone }) => held(client, drone!));
  const { list, keys, coded } = mine.read(Kit);
  expect([list.map(({ mine: drone }) => drone), [...keys.keys()], coded]).toEqual([drones, drones, drones[11]]);
  expect(drones.map((drone) => drone.get(Fuse)!.after)).toEqual([null, ...drones.slice(0, -1)]);
  expect(wrong).toEqual([]);
});

test("a client's own component goes on referring to a spawn that is bound", () => {
  const { net, client, mine, stick } = sapping((_entity, _input, { world }) => world.spawn(Drone));
  stick.presses++;
  net.step();
  const drone = client.world.single(Fuse);
  const camera = mine.add(Camera, { target: drone });
  expect(drone.id).toBeLessThan(0);
  net.step(15);
  expect(drone.id).toBeGreaterThan(0);
  expect(camera.target).toBe(drone);
});

test.each([
  ['has no simulation', Mine, undefined],
  ['the server owns', Drone, null],
] as const)('a spawn that %s is bound without a rollback, though its position arrives rounded', (_, what, owner) => {
  const { client, wrong, work } = sapping((_entity, _input, { world }) => {
    world.spawn(what as typeof Mine, { owner, with: { Transform2D: { position: { x: 0.1234 } } } });
  });
  work(3);
  expect(client.world.query(Transform2D).map(xOf).sort()).toEqual([0, 0.12, 0.12, 0.12]);
  expect(wrong).toEqual([]);
});

test('a field that is hidden from the owner keeps what was predicted, through a replay too', () => {
  const { sapper, mine, wrong, work } = sapping((entity) => entity.get(Kit).tune.push(++entity.get(Kit).pose));
  work(2);
  sapper.get(Kit).gold++;
  work(2);
  expect(mine.read(Kit)).toMatchObject({ gold: 1, pose: 4, tune: [1, 2, 3, 4] });
  expect(mine.confirmed(Kit)).toMatchObject({ pose: 0, tune: [] });
  expect(wrong).toEqual(['Kit.gold']);
});

test("an owner's field vanishes from a node that it gives away and goes on simulating", () => {
  const { net, client, other, sapper, work } = sapping((entity) => entity.get(Kit).heat++);
  const theirs = held(other, sapper);
  theirs.node!.display = 'simulated';
  net.step(15);
  sapper.node!.give(net.connectionOf(other));
  sapper.get(Kit).heat = 7;
  work(0);
  expect(theirs.get(Kit).heat).toBe(7);
  sapper.node!.give(net.connectionOf(client));
  work(0);
  expect([theirs.node!.display, theirs.get(Kit).heat]).toEqual(['simulated', 0]);
});

test('a stepped number in an optional or a struct is right if it rounds alike, and a replay keeps it exact', () => {
  const { net, sapper, mine, stick, wrong, work } = sapping((entity) => {
    const kit = entity.get(Kit);
    kit.charge = (kit.charge ?? 0) + 0.0137;
    kit.wheel.spin += 0.0137;
  });
  stick.presses = 99;
  net.step(15);
  sapper.get(Kit).gold++;
  work(30);
  expect(mine.read(Kit)).toEqual(sapper.read(Kit));
  expect(wrong).toEqual(['Kit.gold']);
});

test('an input that refers to what has just despawned loses that reference alone', () => {
  const { net, world, client, sapper, stick, wrong, work } = sapping((entity) => entity.get(Kit).gold++);
  const target = world.spawn(Mine);
  work(0);
  stick.at = held(client, target);
  target.despawn();
  work(10);
  expect(net.connectionOf(client).stats.droppedInputs).toBeGreaterThan(0);
  expect([sapper.get(Kit).gold, wrong]).toEqual([10, []]);
});
