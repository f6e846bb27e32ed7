/** Damaged text is read, or refused in our own words. Saves and .qtn files have such tests in their own folders. */
import { readFileSync } from 'node:fs';
import { FP, parseReplicationConfig, protocol, ReplicationError, room, t, World } from 'replicore';
import { loadAssets } from 'replicore/assets';
import { expect, test } from 'vitest';
import { Directory } from '../../src/node/directory.js';
import { wishOf } from '../../src/node/wish.js';
import { SAMPLE } from '../assets/rig.js';
import * as definitions from '../assets/sample/components.js';
import { batches, eachSeed, Random } from '../properties/random.js';
import { speakDamagedJson } from './json.js';
import { mutateBytes, mutateText } from './mutate.js';

const TRIES_PER_SEED = 25;
const CONFIG = readFileSync(new URL('../bindings/samples/tank.v1.json', import.meta.url), 'utf8');

/** Mostly as text, and sometimes as bytes that may be of no encoding. */
function mutateFile(random: Random, text: string): string | Uint8Array {
  if (random.chance(0.85)) return mutateText(random, text);
  const bytes = random.chance(0.5) ? Buffer.from(text) : Buffer.from(`\ufeff${text}`, 'utf16le');
  return mutateBytes(random, bytes, [bytes]);
}

const options = {
  stake: t.int({ min: 1, default: 1 }),
  mode: t.enum(['duel', 'team']),
  rules: t.optional(t.struct({ names: t.list(t.string({ max: 8 })), at: t.vec2(), extra: t.json() })),
};
const OPTIONS = JSON.stringify({ stake: 2, mode: 'team', rules: { names: ['a'], at: { x: 1, y: 2 }, extra: [{}] } });
const kinds = new Map([
  ['match', { name: 'match', def: room(protocol({ name: 'q', prefabs: [] }), { options }, () => {}) }],
]);

const PARSERS: [name: string, codes: string[], parse: (random: Random) => unknown][] = [
  [
    'asset files',
    ['BAD_FILE'],
    (random) => {
      const name = random.pick(Object.keys(SAMPLE));
      const assets = loadAssets({ ...SAMPLE, [name]: mutateFile(random, SAMPLE[name]) }, definitions);
      // What loads must also work.
      const world = new World(protocol({ name: 'sample', ...assets }));
      for (const map of assets.maps) world.load(map);
    },
  ],
  ['replication configs', ['BAD_FILE'], (random) => parseReplicationConfig(mutateFile(random, CONFIG))],
  [
    "a room's query",
    ['CONNECTION_FAILURE'],
    (random) => {
      const query = random.chance(0.7)
        ? { room: 'match', options: mutateText(random, OPTIONS) }
        : mutateText(random, random.pick([`room=match&create=1&options=${OPTIONS}`, 'id=abc&seat=abc.def']));
      try {
        wishOf(new URLSearchParams(query), kinds as never, new Directory());
      } catch (error) {
        // It passes any message on, so the language's own would reach the player.
        expect((error as Error).message).not.toMatch(/Cannot (read|convert)|is not (a function|iterable)|call stack/);
        throw error;
      }
    },
  ],
  ["a JSON peer's messages", ['SYSTEM_FAILURE', 'JIP_ERROR', 'CONNECTION_FAILURE'], speakDamagedJson],
  [
    'FP numbers',
    ['BAD_ARGUMENT', 'OUT_OF_RANGE'],
    (random) => FP.parse(mutateText(random, '- 12 . 5 e 3').replaceAll(' ', '')),
  ],
];

for (const [name, codes, parse] of PARSERS) {
  test.each(batches(20))(`${name}, damaged (seeds %i to %i)`, (first, last) => {
    let refused = 0;
    eachSeed(first, last, (seed) => {
      const random = new Random(seed);
      for (let i = 0; i < TRIES_PER_SEED; i++) {
        try {
          parse(random);
        } catch (error) {
          if (!(error instanceof ReplicationError && codes.includes(error.code))) throw error;
          refused++;
        }
      }
    });
    expect(refused).toBeGreaterThan(0);
  });
}
