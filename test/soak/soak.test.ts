/** A short run of what `npm run soak` does at length. */
import { expect, test } from 'vitest';
import * as wire from '../../src/wire/packets.js';
import { playObjects } from '../properties/objects.js';
import { eachSeed } from '../properties/random.js';
import { playMatch } from './match.js';
import { fuzzPackets } from './packets.js';

test('clients hold what they may see through a storm (seeds 1 to 4)', () => {
  let catchUps = 0;
  eachSeed(1, 4, (seed) => (catchUps += playObjects(seed, 'storm').catchUps));
  expect(catchUps).toBeGreaterThan(0);
});

test('calls, presses and state come through a storm (seeds 1 to 8)', async () => {
  const totals = { resumes: 0, presses: 0, calls: 0 };
  for (let seed = 1; seed <= 8; seed++) {
    const counts = await playMatch(seed);
    for (const key of ['resumes', 'presses', 'calls'] as const) totals[key] += counts[key];
  }
  // Or there was nothing to check.
  for (const total of Object.values(totals)) expect(total).toBeGreaterThan(8);
});

test('a seed repeats its match', async () => {
  expect(await playMatch(9)).toEqual(await playMatch(9));
});

test('damaged packets of every kind harm nobody but their own session (seeds 1 and 2)', () => {
  const runs = [fuzzPackets(1), fuzzPackets(2)];
  const damaged = new Set(runs.flatMap(({ toServer, toClient }) => [...toServer.kinds, ...toClient.kinds]));
  const others = ['WIRE_VERSION', 'OPENING', 'LOADS', 'DROPS', 'EVENTS', 'SNAPSHOTS', 'GUARDS', 'CALLS'];
  const kinds = Object.entries(wire).filter(([name, value]) => typeof value === 'number' && !others.includes(name));
  expect(kinds.filter(([, kind]) => !damaged.has(kind as number))).toEqual([]);
});
