import { component, map, prefab, protocol, Replicated, room, type Server, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { textOf, tokenOf } from '../../src/cluster/bus.js';
import { expectError } from '../world/net.js';
import { halves, realOf, xOf } from './game.js';
import { Sim, type SimOptions } from './sim.js';

const Lid = component('Lid', { open: t.bool(), key: t.ref() });
const Note = component('Note', { text: t.string() }, { replicated: false });
const Chest = prefab('Chest', { components: [Replicated, Transform2D, Lid] });
const Guest = prefab('Guest', { components: [Replicated, Transform2D], ownerWrites: [Transform2D] });
const chestAt = (x: number) => ({ prefab: Chest, with: { Transform2D: { position: { x } } } });
const yard = map('yard', { entities: Object.fromEntries([-15, -5, 5, 15].map((x, i) => [`chest${i}`, chestAt(x)])) });
const game = protocol({ name: 'yard', tickRate: 30, space: { cell: 10 }, prefabs: [Chest, Guest], maps: [yard] });

function start(more: (server: Server) => void = () => {}, options: SimOptions = {}) {
  const setup = (server: Server): void => {
    server.world.load(yard);
    server.onJoin((connection) => {
      const guest = server.world.spawn(Guest, { owner: connection, with: { Transform2D: { position: { x: -3 } } } });
      connection.view.follow(guest, { radius: 30 });
    });
    more(server);
  };
  const sim = new Sim(room(game, { reconnectMs: 5000 }, setup), { place: halves, ...options });
  const [a, b] = sim.start('a', 'b');
  sim.run(1500);
  const join = (node = a) => {
    const client = sim.join(node, { latencyMs: 30 });
    sim.run(1500);
    return { client, guest: client.world.query(Transform2D).find(({ node }) => node!.isOwner)! };
  };
  return { sim, a, b, join };
}

const lidsOf = ({ world }: Pick<Server, 'world'>) =>
  world
    .query(Lid, Transform2D)
    .map((chest) => [xOf(chest), chest.get(Lid).open])
    .sort(([a], [b]) => +a - +b);

test("a map's entities are shared out, and every server's clients see their changes and their ends", () => {
  const { sim, a, b, join } = start();
  const early = join();
  expect([a, b].map(({ server }) => lidsOf(server).map(([x]) => x))).toEqual([
    [-15, -5],
    [5, 15],
  ]);
  for (const chest of b.server.world.query(Lid, Transform2D)) {
    if (xOf(chest) === 5) chest.despawn();
    else chest.get(Lid).open = true;
  }
  sim.run(500);
  const [c] = sim.start('c');
  for (const { client } of [early, join(), join(b), join(c)])
    expect(lidsOf(client)).toEqual([
      [-15, false],
      [-5, false],
      [15, true],
    ]);
  sim.kill(b);
  sim.run(6000);
  expect([...lidsOf(a.server), ...lidsOf(c.server)]).toEqual([
    [-15, false],
    [-5, false],
    [15, true],
  ]);
  expectError(() => a.server.world.load(yard), 'BAD_ARGUMENT', 'setup');
});

test('an owner writes to its node on any server, and is overruled from there', () => {
  const { sim, b, join } = start((server) =>
    server.onWrite(Transform2D, (_, { position }) => !(position && position.x > 12)),
  );
  const { guest } = join();
  for (let i = 0; i < 65; i++, sim.run(1000 / 30)) guest.get(Transform2D).position.x += 0.2;
  sim.run(500);
  expect(b.server.world.query(Transform2D)).toContain(realOf(sim, guest));
  expect([xOf(guest), xOf(realOf(sim, guest))]).toEqual([expect.closeTo(10, 1), expect.closeTo(10, 1)]);
  guest.get(Transform2D).position.x = 19;
  sim.run(500);
  expect(xOf(guest)).toBeCloseTo(10, 1);
});

test('a component that is added at run time travels if it is listed, and otherwise keeps its entity at home', () => {
  for (const components of [[Note], []]) {
    const { sim, a, b } = start(undefined, { components });
    const chest = a.server.world.spawn(Chest, { with: { Transform2D: { position: { x: -5 } } } });
    chest.add(Note, { text: 'mine' });
    sim.run(100);
    chest.get(Transform2D).position.x = 5;
    sim.run(500);
    const holder = components.length > 0 ? b : a;
    expect(holder.server.world.query(Note).map((one) => [one.id, one.get(Note).text])).toEqual([[chest.id, 'mine']]);
    expect(a.member.stats.abortedHandovers).toBe(1 - components.length);
    // b says so when it gets the ghost, and a when the entity is refused.
    expect(sim.errors.splice(0).map(({ message }) => message)).toEqual(
      Array(holder === a ? 2 : 0).fill(
        expect.stringContaining("does not know Note. List it in the cluster's components"),
      ),
    );
    sim.nodes = [];
  }
});

test('a player who is teleported far away takes its view along, and a kick from there reaches it', () => {
  const { sim, b, join } = start();
  const { client, guest } = join();
  const far = b.server.world.spawn(Chest, { with: { Transform2D: { position: { x: 505 } } } });
  realOf(sim, guest).get(Transform2D).position.x = 500;
  sim.run(1500);
  expect([guest.alive, xOf(guest), client.world.query(Lid).map(({ id }) => id)]).toEqual([true, 500, [far.id]]);
  (realOf(sim, guest).node!.owner as Server['connections'][0]).kick('Too far.');
  sim.run(500);
  expect(client.closeReason?.message).toContain('Too far.');
  expect(b.server.world.byId(guest.id)).toBeFalsy();
});

test('the nodes of a player who does not come back from a dead server are despawned', () => {
  const { sim, a, b, join } = start();
  const { client, guest } = join(b);
  const real = realOf(sim, guest);
  sim.kill(b);
  client.close();
  sim.run(7000);
  expect(real.alive).toBe(true);
  sim.run(4000);
  expect([real.alive, a.server.world.query(Lid).length]).toEqual([false, 4]);
  expect([...sim.broker.store.keys()].filter((key) => key.includes('.session.'))).toEqual([]);
});

test.each(['a.b', '*', '>', 'two words', '', '=002e', 'ü\u{1f600}\r\nPUB x 0'])(
  'the name %j is safe in subjects',
  (name) => {
    expect(tokenOf(name)).toMatch(/^[\w=-]+$/);
    expect(textOf(tokenOf(name))).toBe(name);
  },
);

test('a named container is leased like a cell, and reaches a subscriber on another server', () => {
  const { sim, a, b, join } = start((server) => server.onJoin(({ view }) => view.subscribe('the *.> vault')));
  const { client } = join();
  const chest = a.server.world.spawn(Chest);
  chest.node!.container = 'the *.> vault';
  sim.run(1500);
  expect(a.member.serverOf('the *.> vault')).toBe('b');
  (b.server.world.byId(chest.id) as typeof chest).get(Lid).open = true;
  sim.run(200);
  expect((client.world.byId(chest.id) as typeof chest).get(Lid).open).toBe(true);
});

test('a session brings its view to another server, where the game can clear it and ask anew', () => {
  const { sim, a, b, join } = start((server) => {
    server.onJoin(({ view }) => view.subscribe('vault'));
    server.onResume(({ view, owned }) => {
      view.clear();
      view.follow(owned[0], { radius: 30 });
    });
  });
  const { client, guest } = join();
  a.server.world.spawn(Chest).node!.container = 'vault';
  sim.run(1500);
  const chests = client.world.query(Lid);
  expect(chests).toHaveLength(5);
  a.member.drain();
  sim.until(() => b.server.connections.length > 0);
  sim.run(1000);
  expect([client.status, guest.alive, chests.filter(({ alive }) => alive).length]).toEqual(['connected', true, 4]);
});
