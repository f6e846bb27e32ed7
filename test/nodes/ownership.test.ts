import { expect, test } from 'vitest';
import { component, type Entity, prefab, protocol, Replicated, t, Transform2D, World } from 'replicore';
import { expectError, LINKS, logOf, start, treesOf } from '../world/net.js';

const Purse = component('Purse', { gold: t.int({ condition: 'ownerOnly' }), sprite: t.local<string>() });
const Score = component('Score', { points: t.int() });
const Person = prefab('Person', { components: [Replicated, Transform2D, Purse] });
const Flag = prefab('Flag', { components: [Replicated, Transform2D], onOwnerLeave: 'keep' });
const Cart = prefab('Cart', {
  components: [Replicated, Transform2D, Purse],
  children: { chest: { components: [Replicated, Purse] }, seat: { components: [Purse] } },
});
const Ship = prefab('Ship', { extends: Cart, onOwnerLeave: 'keep' });
const game = protocol({ name: 'owners', prefabs: [Person, Flag, Cart, Ship], singletons: [Score] });

const ownerOf = (entity: Entity | undefined): number | undefined => entity!.node!.owner?.id;

function twoPlayers(options = {}) {
  const session = start(game, options);
  const [alice, bob] = [session.joined(), session.joined()];
  return { ...session, alice, bob, a: session.net.connectionOf(alice), b: session.net.connectionOf(bob) };
}

test('N10: a node has a role and one owner', () => {
  const { net, world, alice, bob, a } = twoPlayers();
  const [owned, free] = [world.spawn(Person, { owner: a }), world.spawn(Person)];
  net.step();
  expect(owned.node!.owner).toBe(a);
  const seen = [world, alice.world, bob.world].map((side) =>
    [owned, free].map(({ id }) => side.byId(id)!.node!).map((node) => `${node.role} ${node.owner?.id} ${node.isOwner}`),
  );
  expect(seen).toEqual([
    [`authority ${a.id} false`, 'authority undefined true'],
    [`proxy ${alice.identity} true`, 'proxy undefined false'],
    [`proxy ${alice.identity} false`, 'proxy undefined false'],
  ]);
});

test.each(LINKS)('N10: give hands over a whole hierarchy and its private fields in one step, on %s', (_, options) => {
  const { net, world, alice, bob, a, b } = twoPlayers(options);
  const cart = world.spawn(Cart, { owner: a });
  for (const entity of world.query(Purse)) entity.get(Purse).gold = 5;
  net.settle();
  const states = [alice, bob].map((client) => {
    const found = new Set<string>();
    const look = () =>
      found.add(
        client.world
          .query(Purse)
          .map((e) => `${ownerOf(e)}:${e.get(Purse).gold}`)
          .join(),
      );
    client.world.onOwnerChange(look);
    net.server.onTick(look);
    look();
    return found;
  });
  cart.node!.give(b);
  net.settle();
  const all = (owner: number, gold: number) => Array(3).fill(`${owner}:${gold}`).join();
  expect(states.map((found) => [...found])).toEqual([
    [all(a.id, 5), all(b.id, 0)],
    [all(a.id, 0), all(b.id, 5)],
  ]);
});

test("N10: give skips what another connection owns, but not what is below the new owner's", () => {
  const { net, world, alice, joined, a, b } = twoPlayers();
  const c = net.connectionOf(joined());
  const cart = world.spawn(Cart, { owner: a });
  const [buyer, passenger] = [b, c].map((owner) => world.spawn(Person, { owner, parent: cart }));
  const [carried, guarded] = [buyer, passenger].map((parent) => world.spawn(Flag, { parent }));
  const changes: unknown[] = [];
  world.onOwnerChange((entity, owner, previous) => changes.push([entity.name, owner?.id, previous?.id]));
  cart.node!.give(b);
  cart.node!.give(b);
  net.step();
  for (const side of [world, alice.world]) {
    const owners = [cart, cart.child('chest')!, buyer, carried, passenger, guarded].map(({ id }) => side.byId(id));
    expect(owners.map(ownerOf)).toEqual([b.id, b.id, b.id, b.id, c.id, undefined]);
  }
  expect(changes).toEqual([
    ['Cart', b.id, a.id],
    ['chest', b.id, a.id],
    ['Flag', b.id, undefined],
  ]);
});

test.each(LINKS)("N10: a leaver's nodes are despawned, after others' are detached where they are, on %s", (_, o) => {
  const { world, alice, bob, leave, a, b, net } = twoPlayers(o);
  const cart = world.spawn(Cart, { owner: a, with: { Transform2D: { position: { x: 10, y: 0 } } } });
  const rider = world.spawn(Person, { owner: b, parent: cart.child('chest') });
  const flag = world.spawn(Flag, { owner: a, parent: cart });
  world.spawn(Person, { parent: cart });
  net.settle();
  const proxy = bob.world.byId(rider.id)!;
  const log = logOf(world);
  net.server.onLeave(() => log.push(`left with a living cart: ${cart.alive}`));
  leave(alice);
  expect(log.slice(0, 3)).toEqual(['left with a living cart: true', 'Person under nothing', 'Flag under nothing']);
  expect(treesOf(world)).toEqual([`Flag#${flag.id}`, `Person#${rider.id}`, 'Score (singleton)#1']);
  expect(treesOf(bob.world)).toEqual(treesOf(world));
  expect([proxy.get(Transform2D)!.position.x, ownerOf(proxy), ownerOf(flag)]).toEqual([10, b.id, undefined]);
});

test("a leaver's kept hierarchy goes to the server, without the leaver's avatar", () => {
  const { world, alice, bob, leave, a, b } = twoPlayers();
  const ship = world.spawn(Ship, { owner: a });
  const [captain, guest] = [a, b].map((owner) => world.spawn(Person, { owner, parent: ship }));
  world.single(Score).node!.give(a);
  leave(alice);
  expect([captain.alive, guest.parent === ship, ownerOf(guest)]).toEqual([false, true, b.id]);
  const kept = [ship, ship.child('chest')!, world.single(Score)].map(({ id }) => bob.world.byId(id));
  expect(kept.map(ownerOf)).toEqual([undefined, undefined, undefined]);
  expectError(() => ship.node!.give(a), 'BAD_ARGUMENT', 'has left');
  expectError(() => world.spawn(Person, { owner: a }), 'BAD_ARGUMENT', 'has left');
});

test("a kept node of the server's is dropped when whoever carries it leaves", () => {
  const { world, alice, bob, leave, a } = twoPlayers();
  const carrier = world.spawn(Person, { owner: a, with: { Transform2D: { position: { x: 7, y: 0 } } } });
  const { id } = world.spawn(Flag, { parent: carrier });
  leave(alice);
  const flag = bob.world.byId(id)!;
  expect([carrier.alive, flag.parent, flag.get(Transform2D)!.position.x]).toEqual([false, null, 7]);
});

test('a node that is given away while its owner leaves is spared', () => {
  const { net, world, alice, leave, a, b } = twoPlayers();
  const [first, second] = [world.spawn(Cart, { owner: a }), world.spawn(Cart, { owner: a })];
  world.spawn(Person, { owner: b, parent: second });
  net.server.onLeave(() => first.node!.give(null));
  world.onParentChange((_entity, _parent, previous) => previous!.node!.give(b));
  leave(alice);
  expect([ownerOf(first), ownerOf(second)]).toEqual([undefined, b.id]);
});

test.each(LINKS)('N10: release takes a node out of replication and leaves the entity, on %s', (_, options) => {
  const { net, world, alice, bob, joined, leave, a } = twoPlayers(options);
  const cart = world.spawn(Cart, { owner: a });
  net.settle();
  const [serverLog, clientLog] = [logOf(world), logOf(bob.world)];
  const { node } = cart;
  node!.release();
  cart.get(Transform2D).position.x = 4;
  net.settle();
  cart.child('seat')!.get(Purse)!.gold = 1;
  leave(alice);
  expect([cart.alive, cart.node, cart.child('chest')!.node, serverLog]).toEqual([true, undefined, undefined, []]);
  expect(clientLog).toEqual(['despawn chest', 'despawn seat', 'despawn Cart']);
  expect(joined().world.query(Purse)).toEqual([]);
  expectError(() => node!.give(null), 'DEAD_HANDLE', 'released');
  expectError(() => world.spawn(Flag, { parent: cart }), 'BAD_PARENT');
  cart.despawn();
  const next = world.spawn(Cart);
  net.settle();
  expect(bob.world.byId(next.id)!.get(Transform2D)!.position.x).toBe(0);
});

test('N10: a child node is released by itself', () => {
  const { net, world, bob } = twoPlayers();
  const cart = world.spawn(Cart);
  net.step();
  cart.child('chest')!.node!.release();
  net.step();
  expect([cart.children.length, cart.node!.children]).toEqual([2, []]);
  expect(bob.world.byId(cart.id)!.children.map(({ name }) => name)).toEqual(['seat']);
});

test('N10: a client cannot change a proxy, even one that it owns', () => {
  const { net, world, alice, a } = twoPlayers();
  const { id } = world.spawn(Cart, { owner: a });
  const other = world.spawn(Flag);
  net.step();
  const cart = alice.world.byId(id)!;
  expectError(() => (cart.get(Purse)!.gold = 1), 'NOT_AUTHORITY', 'Purse.gold');
  for (const change of [
    () => (cart.get(Transform2D)!.position.x = 1),
    () => (cart.child('seat')!.get(Purse)!.gold = 1),
    () => cart.despawn(),
    () => cart.child('seat')!.despawn(),
    () => cart.setParent(alice.world.byId(other.id)!),
    () => cart.node!.give(null),
    () => cart.node!.release(),
    () => (cart.node!.container = 'cellar'),
  ]) {
    expectError(change, 'NOT_AUTHORITY', 'only the authority');
  }
  cart.get(Purse)!.sprite = 'mine';
  expect(cart.read(Purse)).toEqual({ gold: 0, sprite: 'mine' });
});

test('an owner must be a peer, and what it owns a node', () => {
  const { world, a } = twoPlayers();
  expectError(() => world.spawn(prefab('Dust', {}), { owner: a }), 'BAD_ARGUMENT', 'Add Replicated');
  for (const side of [world, new World(game)]) {
    for (const owner of [undefined, 7]) expectError(() => side.spawn(Flag).node!.give(owner as never), 'BAD_ARGUMENT');
  }
});

test('N9: a node that a client spawns is local, and is never sent', () => {
  const { net, world, alice, bob } = twoPlayers();
  const cart = world.spawn(Cart);
  net.step();
  const proxy = alice.world.byId(cart.id)!;
  const local = alice.world.spawn(Cart, { parent: proxy, with: { Purse: { gold: 2 } } });
  const spark = alice.world.spawn(prefab('Spark', { components: [Replicated] }));
  local.get(Purse).gold++;
  const flag = world.spawn(Flag, { parent: cart });
  net.settle();
  expect([cart.node!.origin, proxy.node!.origin, local.node!.origin]).toEqual(['runtime', 'runtime', 'local']);
  expect([local.node!.role, local.node!.isOwner, local.get(Purse).gold]).toEqual(['authority', true, 3]);
  expect(alice.world.byId(local.id)).toBe(local);
  expect(proxy.children.map(({ id }) => id).slice(2)).toEqual([flag.id, local.id]);
  expect(treesOf(bob.world)).toEqual(treesOf(world));
  expectError(() => alice.world.spawn(Flag, { owner: { id: alice.identity } }), 'NOT_AUTHORITY');
  cart.despawn();
  net.step();
  expect([local.alive, spark.alive]).toEqual([false, true]);
  spark.despawn();
  expect(treesOf(alice.world)).toEqual(treesOf(world));
});
