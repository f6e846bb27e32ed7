/** Single cases of what clients learn in the tick in which a node ends or leaves its hierarchy. */
import { type Client, type Connection, type Entity, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { Watch } from './watch.js';
import { Crate, farm, Ledger, Link, manual, polled, Purse, Tag, Tower, Unit, yard } from './yard.js';

/** Two clients, and for each what it last read of every entity that it lost, and the calls that it heard. */
function setUp(hasGrid = false) {
  const net = new TestNet(yard(hasGrid));
  const watch = new Watch(net);
  for (const named of [polled, manual]) net.server.condition(named, () => false);
  const join = (): { client: Client; connection: Connection; last: Map<number, unknown[]>; heard: number[] } => {
    const seat = { client: net.join(), last: new Map<number, unknown[]>(), heard: [] as number[] };
    watch.frames(seat.client, () => {});
    seat.client.world.onDespawn(Tag, (entity) => {
      seat.last.set(entity.id, [entity.get(Tag).count, entity.get(Tag).heat, entity.get(Purse)?.others]);
    });
    seat.client.handle(Tag.rpcs.shout, (_, { serial }) => seat.heard.push(serial));
    return { ...seat, connection: net.connectionOf(seat.client) };
  };
  const [friend, foe] = [join(), join()];
  friend.connection.view.join('friends');
  friend.connection.view.subscribe('vault');
  watch.step();
  return { net, world: net.server.world, server: net.server, watch, friend, foe };
}

type Game = ReturnType<typeof setUp>;

const WAYS: [string, (entity: Entity, game: Game) => unknown][] = [
  ['view.hide', (entity, { foe }) => foe.connection.view.hide(entity)],
  ['an audience', (entity) => (entity.node!.audiences = ['friends'])],
  ['a container', (entity) => (entity.node!.container = 'vault')],
  [
    'a hidden parent',
    (entity, { world, foe }) => {
      const parent = world.spawn(Crate);
      foe.connection.view.hide(parent);
      entity.setParent(parent);
    },
  ],
];

describe.each(WAYS)('kept from a client by %s', (_, conceal) => {
  test.each(['spawned', 'mapped', 'shown to another'])('a node that was %s keeps its last state from it', (origin) => {
    const game = setUp();
    const { world, watch, friend, foe } = game;
    const entity = origin === 'mapped' ? world.load(farm).find('c')! : world.spawn(Unit);
    if (origin === 'shown to another') friend.connection.view.show(entity);
    watch.step();
    conceal(entity, game);
    Object.assign(entity.get(Tag)!, { count: 7, heat: 8 });
    entity.get(Purse)!.others = 9;
    entity.despawn();
    watch.step();
    expect(foe.last.get(entity.id)).toEqual([0, 0, 0]);
    expect(friend.last.get(entity.id)).toEqual([7, 8, 9]);
  });

  test.each([Crate, Tower])('R2: a $name that lives for less than a tick calls only the others', (prefab) => {
    const game = setUp();
    const entity = game.world.spawn(prefab);
    conceal(entity, game);
    entity.call(Tag.rpcs.shout, { serial: 1 });
    entity.despawn();
    game.watch.step();
    expect([game.friend.heard, game.foe.heard]).toEqual([[1], []]);
  });
});

test('a rule on a component keeps a node that lives for less than a tick from clients', () => {
  const { server, world, watch, friend, foe } = setUp();
  server.visibility(Purse, () => false);
  const entity = world.spawn(Tower);
  friend.connection.view.show(entity);
  entity.call(Tag.rpcs.shout, { serial: 1 });
  entity.despawn();
  watch.step();
  expect([friend.heard, foe.heard]).toEqual([[1], []]);
});

test('a client gets the last state of the entity that it follows, and then loses what is around it', () => {
  const { world, watch, friend } = setUp(true);
  const [avatar, crate] = [world.spawn(Unit), world.spawn(Crate)];
  friend.connection.view.follow(avatar, { radius: 5 });
  watch.step();
  avatar.get(Tag).count = 7;
  avatar.get(Purse).others = 9;
  avatar.despawn();
  watch.step(2);
  expect(friend.last.get(avatar.id)).toEqual([7, 0, 9]);
  expect(friend.last.has(crate.id)).toBe(true);
});

test('the frame in which a shown node is released does not depend on where a hidden one goes', () => {
  const play = (x: number): Uint8Array[] => {
    const { net, world, watch, foe } = setUp(true);
    const [avatar, shown, hidden] = [0, 500, 0].map((at) =>
      world.spawn(Crate, { with: { Transform2D: { position: { x: at } } } }),
    );
    foe.connection.view.follow(avatar, { radius: 30 });
    foe.connection.view.show(shown);
    foe.connection.view.hide(hidden);
    watch.step();
    const packets: Uint8Array[] = [];
    net.onPacket(({ client, bytes }) => client === foe.client && packets.push(bytes));
    shown.node!.release();
    hidden.get(Transform2D).position.x = x;
    watch.step(2);
    return packets;
  };
  expect(play(1)).toEqual(play(25));
});

test.each(['shown', 'pulled'])('a client gets the last state of a distant node that is %s', (way) => {
  const { world, watch, friend } = setUp(true);
  const crate = world.spawn(Crate);
  if (way === 'shown') friend.connection.view.show(crate);
  else world.spawn(Ledger).get(Link).pulled = crate;
  watch.step();
  crate.get(Tag).count = 7;
  crate.despawn();
  // Has the view choose its feeds in this very tick.
  friend.connection.view.join('mourners');
  watch.step();
  expect(friend.last.get(crate.id)).toEqual([7, 0, undefined]);
});

test('a hierarchy is free of a rule that is taken back as its node leaves', () => {
  const { server, world, watch, foe } = setUp();
  const parent = world.spawn(Crate);
  const child = world.spawn(Crate, { parent });
  const stop = server.visibility(child, () => false);
  watch.step();
  expect(foe.client.world.byId(parent.id)).toBeUndefined();
  stop();
  child.setParent(null);
  watch.step();
  expect(foe.client.world.byId(parent.id)).toBeDefined();
});

test('the frame in which a node ends does not depend on whether a hidden field of it was written', () => {
  const play = (secret: number): Uint8Array[] => {
    const { net, world, watch, foe } = setUp();
    const tower = world.spawn(Tower);
    watch.step();
    const packets: Uint8Array[] = [];
    net.onPacket(({ client, bytes }) => client === foe.client && packets.push(bytes));
    if (secret !== 0) tower.get(Purse).told = secret;
    tower.node!.audiences = ['friends'];
    tower.despawn();
    watch.step(2);
    return packets;
  };
  expect(play(0)).toEqual(play(1));
});
