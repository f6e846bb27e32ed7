/** The example town on three servers. West of x = 0 is red's and the rest blue's, and gold has only the sockets. */
import { type Entity, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { NitroBottle, Vehicle } from '../../examples/town/generated/index.js';
import { localPlayer } from '../../examples/town/page/actions.js';
import { Pad } from '../../examples/town/page/pad.js';
import { townRoom } from '../../examples/town/server/room.js';
import { ItemPrefab, NitroPrefab } from '../../examples/town/shared/assets.js';
import { houseAt } from '../../examples/town/shared/collision.js';
import { Bag, Door, Furniture, Item, Player, Plot } from '../../examples/town/shared/components.js';
import { Stroll, Welcome } from '../../examples/town/shared/components.js';
import { town } from '../../examples/town/shared/map.js';
import { type Placed, poseOf, setPose, transformAt } from '../../examples/town/shared/pose.js';
import { distance, type Point, toWorld } from '../../examples/town/shared/space.js';
import { SHOVE } from '../../examples/town/shared/throwing.js';
import { EAST, nearestTo, seenBy, STILL, WAGON } from '../../examples/town/test-town.js';
import { realOf } from './game.js';
import { Sim } from './sim.js';

const halves = (container: string) => (container.startsWith('cell:-') ? 'red' : 'blue');
const street = (x: number): Point => ({ x, z: 14 });

function cluster(villagers: number) {
  const sim = new Sim(townRoom(), { place: halves, leaseMs: 1200, checkpointMs: 1000 });
  for (const name of ['red', 'blue', 'gold']) sim.add(name, townRoom({ villagers, name }));
  sim.until(() => sim.nodes.every(({ member }) => member.state === 'ready'));
  sim.run(1500);
  const real = <C>(entity: Entity<C>) => (sim.until(() => realOf(sim, entity)), realOf(sim, entity));
  /** By way of a place well inside the cell, since a server keeps what is only just over its border. */
  const put = (entity: Placed, { x, z }: Point, yaw = 0) => {
    for (const to of [x + 3 * Math.sign(x), x]) {
      setPose(real(entity), to, z, yaw);
      sim.run(200);
    }
  };
  const join = (at: Point) => {
    const client = sim.join(sim.node('gold'), { latencyMs: 30 });
    const [told, welcomes]: string[][] = [[], []];
    client.handle(Player.rpcs.tell, (_player, { text }) => told.push(text));
    client.handle(Welcome, ({ server }) => welcomes.push(server));
    sim.until(() => localPlayer(client.world));
    const me = localPlayer(client.world)!;
    const host = () => sim.nodes.find(({ server }) => server.world.query(Player).some(({ id }) => id === me.id))?.name;
    put(me, at);
    return { client, me, pad: new Pad(client), told, welcomes, host };
  };
  const census = () => {
    const onServers = () => sim.nodes.map(({ server }) => server.world.query(Stroll, Transform2D));
    sim.until(() => onServers().flat().length === villagers);
    const all = new Map(onServers().flatMap((own, on) => own.map((one) => [one.id, { on, ...poseOf(one) }] as const)));
    expect(all.size).toBe(villagers);
    return all;
  };
  return { sim, real, put, census, ada: join(street(-1)), bram: join(street(1)) };
}

type Cluster = ReturnType<typeof cluster>;

const lyingNear = ({ ada }: Cluster) =>
  ada.client.world.query(Item, Transform2D).filter((item) => distance(poseOf(item), poseOf(ada.me)) < 3);

function pickUpHandOverAndThrow(all: Cluster) {
  const { sim, put, ada, bram } = all;
  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  const values = { Transform2D: transformAt(street(0.5)), Item: { kind: 'gem' as const } };
  sim.node('blue').server.world.spawn(ItemPrefab, { with: values });
  sim.until(() => lyingNear(all)[0]);
  lyingNear(all)[0].call(Item.rpcs.pickUp, {});
  sim.run(500);
  expect([ada.me.read(Bag).items, lyingNear(all)]).toEqual([['gem'], []]);

  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  ada.me.call(Bag.rpcs.handOver, { slot: 0, to: seenBy(ada, bram.me) as never });
  sim.run(500);
  expect([ada.me.read(Bag).items, bram.me.read(Bag).items]).toEqual([[], ['gem']]);

  put(ada.me, street(-8));
  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  ada.pad.throw(Math.PI / 2);
  sim.run(1200);
  expect([...ada.told, ...bram.told].join()).toMatch(/^Your tomato hits.*,.*hands you the gem.,.*tomato hits you.$/);
  expect(poseOf(bram.me).x).toBeCloseTo(1 + SHOVE);
}

function climbInAndDrive({ sim, put, real, ada, bram }: Cluster) {
  const cart = nearestTo(WAGON, ada.client.world.query(Vehicle, Transform2D));
  put(ada.me, street(1));
  put(cart, street(-1), Math.PI / 2);
  real(cart).get(Vehicle).Nitro = 0;
  const bottle = sim.node('blue').server.world.spawn(NitroPrefab, { with: { Transform2D: transformAt(street(2.5)) } });
  for (const visitor of [ada, bram]) {
    seenBy(visitor, cart).call(Vehicle.rpcs.climbIn, {});
    sim.run(600);
  }
  expect([ada.me.parent?.id, bram.me.parent?.id, cart.node!.isOwner]).toEqual([cart.id, cart.id, true]);
  expect([ada.host(), bram.host()]).toEqual(['red', 'red']);
  const { rollbacks } = ada.client.stats;
  ada.pad.wish = EAST;
  sim.run(2000);
  expect([ada.host(), bram.host(), ada.client.stats.rollbacks]).toEqual(['blue', 'blue', rollbacks]);
  expect([cart.get(Vehicle).Nitro, real(bottle).get(NitroBottle).BackAt > 0]).toEqual([60, true]);
  ada.pad.wish = STILL;
  ada.pad.park();
  bram.me.call(Player.rpcs.climbOut, {});
  sim.until(() => !ada.me.parent && !bram.me.parent && !cart.node!.owner, 3000);
}

function leaveAndSpill(all: Cluster) {
  const { sim, put, ada, bram } = all;
  put(ada.me, poseOf(bram.me));
  bram.client.close();
  sim.run(400);
  expect(lyingNear(all).map((item) => item.get(Item).kind)).toEqual(['gem']);
}

function enterAHouseAndLoseTwoServers({ sim, put, ada }: Cluster) {
  const house = houseAt(town, 6, 26)!;
  const door = nearestTo(house.door, ada.client.world.query(Door, Transform2D));
  const furniture = () => ada.client.world.query(Furniture).filter(({ parent }) => parent === door.parent);
  const tints = () => new Set(ada.client.world.query(Plot).map((one) => one.get(Plot).server));
  const walk = (z: number) => {
    ada.pad.wish = { x: 0, z };
    sim.run(1200);
    ada.pad.wish = STILL;
    return houseAt(town, poseOf(ada.me).x, poseOf(ada.me).z);
  };
  put(ada.me, toWorld(house.door, 0, 2));
  door.call(Door.rpcs.toggle, {});
  expect([walk(1), furniture().length]).toEqual([house, 8]);
  expect([ada.welcomes, tints()]).toEqual([['gold'], new Set(['red', 'blue'])]);

  sim.run(1200);
  for (const name of ['gold', 'blue']) sim.kill(sim.node(name));
  sim.until(() => ada.welcomes.at(-1) === 'red' && tints().size === 1, 5000);
  sim.run(500);
  expect([ada.me.alive, door.get(Door).open, furniture().length, ...tints()]).toEqual([true, true, 8, 'red']);
  expect(walk(-1)).toBeUndefined();
  put(ada.me, town.starts[0]);
  expect(furniture()).toEqual([]);
}

// One story, because starting the servers costs more than any part of it.
test('the town works across a border, and goes on when servers die', () => {
  const all = cluster(300);
  const first = all.census();
  pickUpHandOverAndThrow(all);
  climbInAndDrive(all);
  leaveAndSpill(all);
  const second = all.census();
  enterAHouseAndLoseTwoServers(all);
  const third = all.census();
  const crossed = [...first.keys()].filter((id) => first.get(id)!.on !== second.get(id)!.on);
  expect(crossed.filter((id) => distance(second.get(id)!, third.get(id)!) > 1).length).toBeGreaterThan(2);
}, 240_000);
