/** A server that is too late skips ticks, and with them the ticks that inputs were stamped for. */
import { expect, test } from 'vitest';
import { avatarOf, halves, Purse, realOf, strip, walk } from './game.js';

test.each([
  ['has the player and its node', 'a', 'a'],
  ['has only the player', 'b', 'b'],
  ['has only the node', 'b', 'a'],
])('no press is lost or doubled when a server that %s skips ticks', (_, home, late) => {
  const { sim } = strip({ place: halves });
  sim.start('a', 'b');
  const client = sim.join(sim.node(home));
  sim.until(() => avatarOf(client));
  let presses = 0;
  client.input(walk, () => ({ x: 0, fire: presses > 0 && presses-- > 0 }));
  sim.run(3000);
  const shots = [];
  for (let i = 0; i < 6; i++) {
    presses++;
    sim.run(i * 17);
    sim.node(late).isPaused = true;
    sim.run(700);
    sim.node(late).isPaused = false;
    sim.run(3000);
    shots.push(realOf(sim, avatarOf(client)).get(Purse).shots);
  }
  expect(shots).toEqual([1, 2, 3, 4, 5, 6]);
  expect(sim.node(home).server.connections[0].stats.bufferedInputs).toBeLessThan(10);
});
