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
    eachSeed(first, last, (seed) => (catchUps += playObjects(seed, 'rough').catchUps));
    expect(catchUps).toBeGreaterThan(last - first);
  },
  300_000,
);

test.each(batches(12))(
  'under budgets and with snapshots in parts, only motion lags, and hierarchies come whole (seeds %i to %i)',
  (first, last) => {
    let [paced, loading] = [0, 0];
    eachSeed(first, last, (seed) => {
      const squeeze = playObjects(seed, seed % 3 === 0 ? 'rough' : 'calm', true).squeeze!;
      paced += squeeze.pacedTicks;
      loading += squeeze.loadingTicks;
    });
    expect(Math.min(paced, loading)).toBeGreaterThan(last - first);
  },
  300_000,
);
