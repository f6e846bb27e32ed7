/**
 * Recordings of format 1 must open in every later release. If this fails, users' recordings have stopped playing: keep
 * a reader for the old format, wire or hashes, and add a new sample beside this one. Never record this one again.
 */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { RECORDING_FORMAT } from '../../src/recording/format.js';
import { WIRE_VERSION } from '../../src/wire/packets.js';
import { factsOf, hearCalls, sample } from './format-1/facts.js';
import { game, Kinds, Sign } from './format-1/game.js';
import { open } from './rig.js';

const SHA256 = {
  client: 'd48aeefc21c45502f6cf7482b1577cfa4d677774b40631115d91ea68ebbcab28',
  match: 'aa28c96d35769b9e3d58b095d18f5937709d6d764a32530f154208fbecc65185',
};

describe.each(['client', 'match'] as const)('the sample of a %s', (name) => {
  const { bytes, seen, facts } = sample(name);

  test('is as it was first recorded', () => {
    expect(createHash('sha256').update(bytes).update(JSON.stringify(seen)).digest('hex')).toBe(SHA256[name]);
  });

  test('plays as it was seen, at every tick', async () => {
    const replay = await open(game, bytes);
    const calls = hearCalls(replay);
    const played = new Map();
    for (replay.step(0); !replay.closeReason; replay.step()) {
      played.set(replay.world.tick, factsOf(replay));
      if (replay.tick === replay.lastTick) break;
    }
    expect([replay.errors, replay.closeReason, replay.cutOff]).toEqual([[], undefined, false]);
    expect(played).toEqual(new Map([...facts].filter(([tick]) => tick >= replay.firstTick)));
    expect(played.size).toBeGreaterThan(40);
    expect(calls).toEqual(seen.calls);
  });

  test('has the same world after a seek back to each tick', async () => {
    const replay = await open(game, bytes);
    for (const [tick, wanted] of [...facts].filter(([tick]) => tick >= replay.firstTick).reverse()) {
      replay.seek(tick);
      expect(factsOf(replay), `tick ${tick}`).toEqual(wanted);
    }
  });

  test('has the values that the server assigned', async () => {
    const replay = await open(game, bytes);
    replay.seek(replay.lastTick);
    const ledger = replay.world.single(Kinds);
    expect(ledger.read(Kinds)).toMatchObject({
      int: 7,
      float: 0.1,
      fixed: 1.5,
      string: 'Zoë 🎲',
      bytes: Uint8Array.of(0, 255, 7),
      list: [1, 3, 4, 5],
      map: new Map([
        ['a', [1, 2]],
        ['c', [7]],
      ]),
      set: new Set([9, 11]),
      union: { type: 'say', value: 'bye' },
      json: { deep: [1.5, null, 'x', true] },
      custom: { file: 5, at: 0.5 },
    });
    expect(replay.metadata).toEqual(name === 'client' ? { side: 'client', é: [1] } : null);
    if (name === 'match') expect(ledger.get(Sign).carved).toEqual({ text: 'keep out' });
  });
});

test('there is a sample of what is written today, with every type of field', () => {
  expect([RECORDING_FORMAT, WIRE_VERSION], 'Add a sample of the new version').toEqual([1, 2]);
  const source = readFileSync(new URL('format-1/game.ts', import.meta.url), 'utf8');
  expect(Object.keys(t).filter((type) => !source.includes(`t.${type}(`))).toEqual([]);
});
