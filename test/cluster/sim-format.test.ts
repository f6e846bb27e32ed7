import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

import { Run, Score, Secret, strip } from './game.js';

/** A broker's store after the last server of a world of five runners had stopped. */
const SAMPLE = new URL('format-1.json', import.meta.url);

test('a world that was stored in cluster format 1 goes on', () => {
  const { sim, all, whole, tally } = strip({ runners: 5 });
  for (const [key, text] of Object.entries<string>(JSON.parse(readFileSync(SAMPLE, 'utf8'))))
    sim.broker.write(key, Buffer.from(text, 'base64'), undefined);
  sim.run(5000);
  const [{ server }] = sim.start('next');
  whole();
  expect(server.world.single(Score).get(Score).points).toBe(42);
  const runners = all().sort((a, b) => a.id - b.id);
  expect(runners.map((runner) => [...runner.get(Run).pokes])).toEqual([[0], [1], [2], [3], [4]]);
  for (const runner of runners) {
    expect(runner.get(Secret).steps - (tally.get(runner.id) ?? 0)).toBe(1000);
    expect(runner.get(Run).friend).toBe(runners[0]);
  }
});
