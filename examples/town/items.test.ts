import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { Vehicle } from './generated/index.js';
import { handAction } from './page/actions.js';
import { houseAt } from './shared/collision.js';
import { Bag, Item, Player } from './shared/components.js';
import { ITEM_KINDS, type ItemKind } from './shared/kinds.js';
import { town as layout } from './shared/map.js';
import { poseOf, transformAt } from './shared/pose.js';
import { ItemPrefab } from './shared/assets.js';
import { distance, toWorld } from './shared/space.js';
import { nearestTo, seenBy, TestTown, type Visitor } from './test-town.js';

const STREET = { x: 0, z: 16 };

const bagOf = ({ me }: Visitor) => me.read(Bag).items;
const nearestItem = ({ client, me }: Visitor) => nearestTo(poseOf(me), client.world.query(Item, Transform2D));
const lyingBy = ({ client, me }: Visitor) =>
  client.world
    .query(Item, Transform2D)
    .filter((item) => distance(poseOf(item), poseOf(me)) < 3)
    .map((item) => item.get(Item).kind);

function fill(town: TestTown, { me }: Visitor, kinds: readonly ItemKind[]): void {
  const bag = town.real(me).get(Bag)!;
  bag.items.push(...kinds);
  town.net.settle();
}

test('of two players who reach for one item, one gets it', () => {
  const town = new TestTown();
  const visitors = [town.join('Ada'), town.join('Bram', layout.starts[0])];
  const items = visitors.map(nearestItem);
  for (const item of items) item.call(Item.rpcs.pickUp, {});
  town.net.settle();
  expect(visitors.flatMap(bagOf)).toEqual(['lantern']);
  expect(items.map(({ alive }) => alive)).toEqual([false, false]);
});

test('an item stays where it is if it is far away, behind a wall, or the bag is full', () => {
  const town = new TestTown();
  const ada = town.join('Ada', STREET);
  const { door } = houseAt(layout, 6, 26)!;
  const item = town.net.server.world.spawn(ItemPrefab, { with: { Transform2D: transformAt(toWorld(door, 0, -1)) } });
  const tryFrom = (x: number, z: number): boolean => {
    town.put(ada, toWorld(door, x, z));
    seenBy(ada, item).call(Item.rpcs.pickUp, {});
    town.net.settle();
    return !item.alive;
  };
  expect([tryFrom(0, -5), tryFrom(0, 1)]).toEqual([false, false]);
  fill(town, ada, ITEM_KINDS);
  expect(tryFrom(0, -2)).toBe(false);
  expect(ada.told).toEqual(['Your bag is full.']);
});

test('a dropped item lies there for everyone, and an empty slot drops nothing', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram', STREET)];
  fill(town, ada, ['key', 'gem']);
  ada.me.call(Bag.rpcs.drop, { slot: 1 });
  ada.me.call(Bag.rpcs.drop, { slot: 1 });
  seenBy(bram, ada.me).call(Bag.rpcs.drop, { slot: 0 });
  town.net.settle();
  expect([bagOf(ada), lyingBy(bram)]).toEqual([['key'], ['gem']]);
});

test('an item is handed to a player within reach', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada'), town.join('Bram')];
  fill(town, ada, ['key', 'gem']);
  const action = handAction(ada.client.world, ada.me, 1);
  expect(action?.label).toBe('Hand the gem to Bram');
  action?.run();
  town.net.settle();
  expect([bagOf(ada), bagOf(bram), bram.told]).toEqual([['key'], ['gem'], ['Ada hands you the gem.']]);
});

test('an item is not handed to nobody, to oneself, from afar, from an empty slot or into a full bag', () => {
  const town = new TestTown();
  const [ada, near, full, far] = [town.join('Ada'), town.join('Near'), town.join('Full'), town.join('Far', STREET)];
  fill(town, ada, ['key', 'gem']);
  fill(town, full, ITEM_KINDS);
  const player = ({ me }: Visitor) => ada.client.world.query(Player).find(({ id }) => id === me.id)!;
  for (const to of [null, player(ada), player(far), player(full)]) ada.me.call(Bag.rpcs.handOver, { slot: 0, to });
  ada.me.call(Bag.rpcs.handOver, { slot: 2, to: player(near) });
  town.net.settle();
  expect([ada, near, far].map(bagOf)).toEqual([['key', 'gem'], [], []]);
  expect(ada.told).toEqual(['They cannot take it.']);
});

test("a bag's contents change nothing in the bytes that the driver of its holder's cart gets", () => {
  const overhear = (kinds: readonly ItemKind[]): string[] => {
    const town = new TestTown();
    const [ada, bram] = [town.join('Ada', layout.carts[0]), town.join('Bram', layout.carts[0])];
    const packets: string[] = [];
    town.net.onPacket(
      ({ client, to, bytes }) => client === ada.client && to === 'client' && packets.push(bytes.join()),
    );
    fill(town, bram, kinds);
    for (const { client, me } of [ada, bram]) {
      nearestTo(poseOf(me), client.world.query(Vehicle, Transform2D)).call(Vehicle.rpcs.climbIn, {});
    }
    town.run(1);
    expect(bram.me.parent?.node?.owner?.id).toBe(ada.client.identity);
    expect(bagOf(bram)).toEqual(kinds);
    expect(seenBy(ada, bram.me).sees(Bag, 'items')).toBe(false);
    return packets;
  };
  expect(overhear(['gem', 'key', 'coin'])).toEqual(overhear(['apple']));
});

test('what a leaver carried is left where they stood', () => {
  const town = new TestTown();
  const [ada, bram] = [town.join('Ada', STREET), town.join('Bram', STREET)];
  fill(town, ada, ['gem', 'key']);
  ada.client.close();
  town.net.settle();
  expect(lyingBy(bram).sort()).toEqual(['gem', 'key']);
});
