import { component, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { start } from '../world/net.js';

const Mark = component('Mark', { detail: t.int({ group: 1 }) });
const Thing = prefab('Thing', { components: [Replicated, Transform2D, Mark] });
const game = protocol({ name: 'clear', space: { cell: 10 }, prefabs: [Thing] });

test('view.clear takes back every request, and what is asked for again in that tick stays', () => {
  const { net, world, joined } = start(game);
  const client = joined();
  const connection = net.connectionOf(client);
  const { view } = connection;
  const at = (x: number) =>
    world.spawn(Thing, {
      owner: x === 0 ? connection : undefined,
      with: { Transform2D: { position: { x } }, Mark: { detail: 1 } },
    });
  const [own, hidden, followed, shown, stored] = [0, 1, 200, 400, 600].map(at);
  stored.node!.container = 'store';
  const stops = [own, followed].map((entity) => view.follow(entity, { radius: 5 }));
  stops.push(view.hide(hidden), view.show(shown), view.subscribe('store'));
  view.groups([1]);
  net.settle();
  const held = () =>
    client.world
      .query(Mark)
      .map(({ id }) => id)
      .sort((a, b) => a - b);
  expect(held()).toEqual([own, followed, shown, stored].map(({ id }) => id));
  expect(connection.owned).toEqual([own]);
  const mine = client.world.byId(own.id) as typeof own;

  view.clear();
  view.follow(own, { radius: 5 });
  for (const stop of stops) stop();
  net.settle();
  expect([held(), mine.alive, mine.get(Mark).detail]).toEqual([[own.id, hidden.id], true, 0]);
});
