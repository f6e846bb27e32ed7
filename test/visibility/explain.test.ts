import { type Entity, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { holds } from '../calls/watched-net.js';
import { at, Flag, garden, Lot, Moon, Pack, start, Statue, Thief, Weed } from './game.js';

type Scene = ReturnType<typeof start>;

function after<E extends Entity>(entity: E, act: (entity: E) => unknown): E {
  act(entity);
  return entity;
}

const FOLLOWS = 'from Hero, which the view follows with a radius of 10';

const REASONS: [string, (scene: Scene) => Entity][] = [
  [`holds Thief: it is 7 ${FOLLOWS}`, ({ world }) => world.spawn(Thief, at(7))],
  [`holds Thief: it is 11 ${FOLLOWS}, but part of its cell is in range`, ({ world }) => world.spawn(Thief, at(11))],
  [`does not hold Thief: it is 80 ${FOLLOWS}`, ({ world }) => world.spawn(Thief, at(80))],
  [
    'does not hold Thief: it is in the container "cell:-1,0", and the view follows nothing. Call view.follow',
    // A follow lasts through the tick in which its entity is despawned.
    ({ net, world, hero }) => after(world.spawn(Thief, at(-1)), () => [hero.despawn(), net.step()]),
  ],
  ['holds Moon: it is in the container "world", which every view holds', ({ world }) => world.spawn(Moon)],
  [
    'does not hold Lot: it is in the container "market", which the view does not subscribe to',
    ({ world }) => world.spawn(Lot),
  ],
  [
    'holds Lot: it is in the container "market", which the view subscribes to',
    ({ world, a }) => after(world.spawn(Lot), () => a.view.subscribe('market')),
  ],
  [
    'does not hold Flag: it is for the audience "red" or "blue", which the view has not joined',
    ({ world }) => world.spawn(Flag),
  ],
  [
    `holds Flag: it is 0 ${FOLLOWS}, and the view has joined its audience "blue"`,
    ({ world, a }) => after(world.spawn(Flag), () => a.view.join('blue')),
  ],
  ['holds Lot: Lot is shown by view.show', ({ world, a }) => after(world.spawn(Lot), (lot) => a.view.show(lot))],
  [
    'does not hold Moon: Moon is hidden by view.hide, until view.show lifts that',
    ({ world, a }) => after(world.spawn(Moon), (moon) => a.view.hide(moon)),
  ],
  [
    'does not hold Thief: the visibility rule of Pack says no to this connection',
    ({ world, server }) => after(world.spawn(Thief), () => server.visibility(Pack, () => false)),
  ],
  [
    'does not hold Thief: a manual visibility rule said no to this connection when it last ran. Call server.invalidate to run it again',
    ({ net, world, server }) => {
      let isVisible = false;
      server.visibility(Thief, () => isVisible, { manual: true });
      return after(world.spawn(Thief), () => (net.step(), (isVisible = true)));
    },
  ],
  [
    'holds Lot: a pull reference of Hero brings it in',
    ({ world, hero }) => after(world.spawn(Lot), (lot) => (hero.get(Pack).pet = lot)),
  ],
  [
    'holds Statue: it has stayOnceSeen, and it has been seen',
    ({ net, world, hero }) => after(world.spawn(Statue), () => (net.step(), (hero.get(Transform2D).position.x = 99))),
  ],
  [
    `does not hold Moon: it streams with Thief, the root of its hierarchy, and it is 80 ${FOLLOWS}`,
    ({ world }) => world.spawn(Moon, { parent: world.spawn(Thief, at(80)) }),
  ],
  ['does not hold Weed: it is in no node. Add Replicated to its prefab', ({ world }) => world.spawn(Weed)],
  ['does not hold Moon: it was despawned', ({ world }) => after(world.spawn(Moon), (moon) => moon.despawn())],
  ['does not hold Moon: it was released', ({ world }) => after(world.spawn(Moon), (moon) => moon.node!.release())],
];

test.each(REASONS)('server.explain says that a connection %s', (sentence, arrange) => {
  const scene = start();
  const { net, server, a } = scene;
  const entity = arrange(scene);
  net.step();
  expect(server.explain(a.connection, entity)).toBe(`Connection 1 ${sentence}.`);
  expect(holds(a.client, entity)).toBe(sentence.startsWith('holds'));
});

test('server.explain knows that clients make what a map has outside any node', () => {
  const { net, server, world, a } = start();
  const weed = world.load(garden).find('weed')!;
  net.step();
  expect(server.explain(a.connection, weed)).toMatch(/holds weed: .* each client makes its own from the map/);
  expect(a.world.load(garden).find('weed')).toBeDefined();
});

test('server.explain tells of a connection that is joining or has ended', () => {
  const { net, server, a, hero } = start();
  server.onJoin(() => new Promise(() => {}));
  expect(server.explain(net.seat().connection, hero)).toContain('the connection is still joining');
  net.mayClose(a.client);
  a.connection.kick();
  expect(server.explain(a.connection, hero)).toContain('the connection has ended');
});

const CHANGES: [string, number, (scene: Scene, thief: Entity<typeof Transform2D>) => unknown][] = [
  ['is hidden by view.hide', 1, ({ a }, thief) => a.view.hide(thief)],
  ['says no to this connection', 1, ({ server }, thief) => server.visibility(thief, () => false)],
  ['the audience "red"', 1, (_, thief) => (thief.node!.audiences = ['red'])],
  ['the container "jail"', 1, (_, thief) => (thief.node!.container = 'jail')],
  ['it is 90 from Hero', 1, (_, thief) => (thief.get(Transform2D).position.x = 90)],
  ['it is 2 from Hero', 90, ({ hero }) => (hero.get(Transform2D).position.x = 88)],
  ['a radius of 95', 90, ({ a, hero }) => a.view.follow(hero, { radius: 95 })],
];

test.each(CHANGES)('server.explain foresees the next tick: %s', (reason, x, change) => {
  const scene = start();
  const { net, server, world, a, hero } = scene;
  const thief = world.spawn(Thief, at(x));
  net.step();
  const wasHeld = holds(a.client, thief);
  change(scene, thief);
  const sentence = server.explain(a.connection, thief);
  expect(sentence).toContain(`${wasHeld ? 'holds' : 'does not hold'} Thief: that changes in the next tick, because`);
  expect(sentence).toContain(reason);
  expect(server.explain(a.connection, hero)).toMatch(/^Connection 1 holds Hero: it is 0 from Hero/);
  net.step();
  expect(holds(a.client, thief)).toBe(!wasHeld);
});
