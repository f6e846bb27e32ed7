import { type Entity, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/testing/pipe.js';
import { start } from '../world/net.js';
import { fly, game, held, Pilot, Rock, Ship, Shot } from './game.js';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 6) }, (_, i) => i + 1);

test.each(SEEDS)('whatever happens to predicted nodes, every client ends as the server does (seed %i)', (seed) => {
  const random = seededRandom(seed);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const link = { latencyMs: 150 * random(), jitterMs: 60 * random(), loss: 0.2 * random(), datagrams: seed % 2 === 0 };
  const { net, world, join } = start(game, { seed, link });
  const clients = [join(), join(), join()];
  const connections = clients.map((client) => net.connectionOf(client));
  const raft = world.spawn(Rock);
  let isPlaying = true;
  const shown = clients.map((client) => {
    const live = new Set<Entity>();
    client.world.onSpawn((entity) => (live.add(entity), () => expect(live.delete(entity)).toBe(true)));
    client.input(fly, () => ({ move: { x: isPlaying ? random() : 0, y: 0 }, fire: isPlaying && random() < 0.1 }));
    return live;
  });
  const ships = () => world.query(Pilot, Transform2D);
  const deeds = [
    () => world.spawn(Ship, { owner: pick(connections) }),
    () => ships().length > 3 && pick(ships()).despawn(),
    () => pick(ships()).node!.give(pick([null, ...connections])),
    () => pick(ships()).teleport({ position: { x: 100 * random(), y: random() } }),
    () => (pick(ships()).get(Pilot).jammed = random() < 0.5),
    () => pick(ships()).get(Pilot).log.shift(),
    () => pick(ships()).setParent(pick([raft, null])),
    () => net.server.after(300 * random(), pick(connections).view.hide(pick(ships()))),
    () => pick(world.query(Shot))?.despawn(),
    () => {
      const node = pick(
        pick(clients)
          .world.query(Transform2D)
          .filter((one) => one.prefab !== Rock),
      )?.node;
      if (node) node.display = pick(['interpolated', node.isOwner ? 'predicted' : 'simulated'] as const);
    },
  ];
  for (const owner of connections) world.spawn(Ship, { owner });
  for (let frame = 0; frame < 400; frame++) {
    if (random() < 0.25) pick(deeds)();
    net.advance(pick([4, 16, 16, 33, 70]));
    for (const client of clients) {
      for (const entity of client.world.query(Transform2D)) expect(entity.drawn(Transform2D).position.x).not.toBeNaN();
    }
  }
  isPlaying = false;
  for (const client of clients) net.setLink(client, { loss: 0 });
  net.step(120);
  clients.forEach((client, i) => {
    const ids = (entities: Iterable<Entity>) => [...entities].map(({ id }) => id).sort();
    expect([ids(client.world.query()), ids(shown[i])]).toEqual([ids(world.query()), ids(world.query())]);
    for (const ship of ships()) {
      const { shots, log } = ship.read(Pilot);
      const { x, y } = ship.read(Transform2D).position;
      const position = { x: expect.closeTo(x, 1.99), y: expect.closeTo(y, 1.99) };
      expect(held(client, ship).read(Pilot)).toMatchObject({ shots, log, lastShot: null });
      expect([held(client, ship).read(Transform2D), held(client, ship).drawn(Transform2D)]).toMatchObject([
        { position },
        { position },
      ]);
    }
  });
});
