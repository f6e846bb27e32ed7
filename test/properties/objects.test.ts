import { expect, test } from 'vitest';
import { playObjects } from './objects.js';
import { batches, eachSeed } from './random.js';

test.each(batches(20))(
  'clients hold what they may see, and are told of it in order (seeds %i to %i)',
  (first, last) => {
    eachSeed(first, last, (seed) => playObjects(seed, 'calm'));
  },
);

test.each(batches(12))(
  'the same holds through loss, stalls and reconnections (seeds %i to %i)',
  (first, last) => {
    let catchUps = 0;
    eachSeed(first, last, (seed) => (catchUps += playObjects(seed, 'rough')));
    expect(catchUps).toBeGreaterThan(last - first);
  },
  300_000,
);
