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

function cluster({ villagers = 0, place = halves } = {}) {
  const sim = new Sim(townRoom(), { place });
  for (const name of ['red', 'blue', 'gold']) sim.add(name, townRoom({ villagers, name }));
  sim.until(() => sim.nodes.every(({ member }) => member.state === 'ready'));
  sim.run(2500);
  const real = <C>(entity: Entity<C>) => (sim.until(() => realOf(sim, entity)), realOf(sim, entity));
  /** By way of a place well inside the cell, since a server keeps what is only just over its border. */
  const put = (entity: Placed, { x, z }: Point, yaw = 0) => {
    for (const to of [x + 3 * Math.sign(x), x]) {
      setPose(real(entity), to, z, yaw);
      sim.run(400);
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
    const visitor = { client, me, pad: new Pad(client), told, welcomes, host };
    put(me, at);
    return visitor;
  };
  return { sim, real, put, join };
}

test('villagers wander across the border and on, and each is on one server', () => {
  const { sim } = cluster({ villagers: 300 });
  const onServers = () => sim.nodes.map(({ server }) => server.world.query(Stroll, Transform2D));
  const census = () => {
    sim.until(() => onServers().flat().length === 300);
    const entries = onServers().flatMap((all, on) => all.map((one) => [one.id, { on, ...poseOf(one) }] as const));
    return new Map(entries);
  };
  const first = census();
  sim.run(10_000);
  const second = census();
  sim.run(8000);
  const third = census();
  const crossed = [...first.keys()].filter((id) => first.get(id)!.on !== second.get(id)!.on);
  expect([first.size, second.size, third.size]).toEqual([300, 300, 300]);
  expect(crossed.length).toBeGreaterThan(2);
  expect(crossed.filter((id) => distance(second.get(id)!, third.get(id)!) < 0.5)).toEqual([]);
});

test('items are picked up, handed over, thrown and spilled across the border', () => {
  const { sim, join, put } = cluster();
  const [ada, bram] = [join(street(-1)), join(street(1))];
  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  const lying = () => ada.client.world.query(Item, Transform2D).filter((item) => Math.abs(poseOf(item).z - 14) < 2);
  const values = { Transform2D: transformAt(street(0.5)), Item: { kind: 'gem' as const } };
  sim.node('blue').server.world.spawn(ItemPrefab, { with: values });
  sim.run(500);
  lying()[0].call(Item.rpcs.pickUp, {});
  sim.run(700);
  expect([ada.me.read(Bag).items, lying()]).toEqual([['gem'], []]);

  put(ada.me, street(-1));
  sim.run(1000);
  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  ada.me.call(Bag.rpcs.handOver, { slot: 0, to: seenBy(ada, bram.me) as never });
  sim.run(700);
  expect([ada.me.read(Bag).items, bram.me.read(Bag).items]).toEqual([[], ['gem']]);

  put(ada.me, street(-8));
  put(bram.me, street(1));
  sim.run(1000);
  expect([ada.host(), bram.host()]).toEqual(['red', 'blue']);
  ada.pad.throw(Math.PI / 2);
  sim.run(1500);
  expect([...ada.told, ...bram.told].join()).toMatch(/^Your tomato hits.*,.*hands you the gem.,.*tomato hits you.$/);
  expect(poseOf(bram.me).x).toBeCloseTo(1 + SHOVE);

  bram.client.close();
  sim.run(700);
  expect(lying().map((item) => item.get(Item).kind)).toEqual(['gem']);
});

test('two climb into a cart on another server, and take nitro and cross borders without a rollback', () => {
  const { sim, join, put, real } = cluster();
  const [ada, bram] = [join(street(1)), join({ x: 1, z: 15 })];
  const cart = nearestTo(WAGON, ada.client.world.query(Vehicle, Transform2D));
  put(cart, street(-1), Math.PI / 2);
  real(cart).get(Vehicle).Nitro = 0;
  const bottle = sim.node('blue').server.world.spawn(NitroPrefab, { with: { Transform2D: transformAt(street(2.5)) } });
  for (const visitor of [ada, bram]) {
    seenBy(visitor, cart).call(Vehicle.rpcs.climbIn, {});
    sim.run(700);
  }
  expect([ada.me.parent?.id, bram.me.parent?.id, cart.node!.isOwner]).toEqual([cart.id, cart.id, true]);
  sim.run(1000);
  expect([ada.host(), bram.host()]).toEqual(['red', 'red']);
  const { rollbacks } = ada.client.stats;
  ada.pad.wish = EAST;
  sim.run(3000);
  expect([ada.host(), bram.host(), ada.client.stats.rollbacks]).toEqual(['blue', 'blue', rollbacks]);
  expect([cart.get(Vehicle).Nitro, real(bottle).get(NitroBottle).BackAt > 0]).toEqual([60, true]);
  ada.pad.wish = STILL;
  ada.pad.park();
  bram.me.call(Player.rpcs.climbOut, {});
  sim.run(2000);
  expect([ada.me.parent, bram.me.parent, cart.node!.owner]).toEqual([null, null, null]);
});

test('a door opens and furniture streams, and both outlast the servers of the socket and of the house', () => {
  const { sim, join, put } = cluster();
  const house = houseAt(town, 6, 26)!;
  const ada = join(toWorld(house.door, 0, 2));
  const door = nearestTo(house.door, ada.client.world.query(Door, Transform2D));
  const furniture = () => ada.client.world.query(Furniture).filter(({ parent }) => parent === door.parent);
  const tints = () => new Set(ada.client.world.query(Plot).map((one) => one.get(Plot).server));
  door.call(Door.rpcs.toggle, {});
  ada.pad.wish = { x: 0, z: 1 };
  sim.run(1500);
  ada.pad.wish = STILL;
  expect([houseAt(town, poseOf(ada.me).x, poseOf(ada.me).z), furniture().length]).toEqual([house, 8]);
  expect([ada.welcomes, tints()]).toEqual([['gold'], new Set(['red', 'blue'])]);

  sim.run(2500);
  sim.kill(sim.node('gold'));
  sim.run(6000);
  sim.kill(sim.node('blue'));
  sim.run(6000);
  expect([ada.client.status, ada.welcomes.at(-1), tints()]).toEqual(['connected', 'red', new Set(['red'])]);
  expect([ada.me.alive, door.get(Door).open, furniture().length]).toEqual([true, true, 8]);
  ada.pad.wish = { x: 0, z: -1 };
  sim.run(1500);
  ada.pad.wish = STILL;
  expect(houseAt(town, poseOf(ada.me).x, poseOf(ada.me).z)).toBeUndefined();
  put(ada.me, town.starts[0]);
  expect(furniture()).toEqual([]);
});
