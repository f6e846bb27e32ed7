/** Recordings that are cut off, damaged, foreign or too new. */
import { crc32 } from 'node:zlib';
import { component, prefab, protocol, Replicated, ReplicationError, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { sealChunk } from '../../src/recording/format.js';
import { batches, Random } from '../properties/random.js';
import { factsOf, sample } from './format-1/facts.js';
import { COMPONENTS, game } from './format-1/game.js';
import { Count, counting, recordCounting } from './counting.js';
import { open } from './rig.js';

/** Reads the format as the manual gives it. */
function chunksOf(bytes: Uint8Array) {
  const file = Buffer.from(bytes);
  const chunks = [];
  for (let at = 12; at < file.length; at = chunks.at(-1).end) {
    const end = at + 17 + file.readUInt32LE(at + 5);
    chunks.push({ at, end, kind: file[at], content: Uint8Array.from(file.subarray(at + 13, end - 4)) });
  }
  return chunks;
}

const concat = (...parts) => new Uint8Array(Buffer.concat(parts));
/** With good checksums. */
const fileOf = (chunks) =>
  concat(whole.subarray(0, 12), ...chunks.map(({ kind, content }, i) => sealChunk(kind, i, content)));
const tryOpen = (definitions, bytes) => open(definitions, bytes).catch((error) => error);
const bad = (message) => ({ code: 'BAD_RECORDING', message: expect.stringMatching(message) });

const whole = recordCounting();

test('a file is laid out as the manual says', () => {
  const file = Buffer.from(whole);
  const chunks = chunksOf(whole);
  expect([file.toString('latin1', 0, 8), file.readUInt32LE(8)]).toEqual(['RPLCRECD', 1]);
  expect(chunks.map(({ kind }) => kind).join('')).toMatch(/^13+(23+){2}4$/);
  chunks.forEach(({ at, end, content }, number) => {
    const sums = [crc32(file.subarray(at, at + 9)), crc32(content)];
    expect([at + 1, at + 9, end - 4].map((place) => file.readUInt32LE(place))).toEqual([number, ...sums]);
  });
});

describe('a cut', () => {
  test.each([
    ['at any byte', 0],
    ['at any byte, with zeros after it,', 100],
  ])('%s plays up to the last whole frame and says so', async (_, zeros) => {
    const firstState = chunksOf(whole)[1].end;
    const lastTicks: number[] = [];
    // The last four bytes are zeros themselves.
    for (let size = zeros ? 12 : 0; size < whole.length - (zeros ? 4 : 0); size++) {
      const replay = await tryOpen(counting, concat(whole.subarray(0, size), new Uint8Array(zeros)));
      if (replay instanceof Error) {
        expect(size).toBeLessThan(firstState);
        expect(replay).toMatchObject(bad(/is cut off before its first tick/));
        continue;
      }
      const counts = [replay.world.single(Count).get(Count).n];
      replay.world.onChange(Count, 'n', (_, n) => counts.push(n));
      expect([replay.cutOff, replay.errors]).toEqual([true, []]);
      replay.update(0);
      replay.update(60_000);
      expect(counts).toEqual(Array.from({ length: replay.lastTick - 2 }, (_, i) => 3 + i));
      expect(replay.errors).toMatchObject([bad(`is cut off after tick ${replay.lastTick}:`)]);
      replay.seek(0);
      replay.seek(Infinity);
      expect(replay.world.single(Count).get(Count).n).toBe(replay.lastTick);
      lastTicks.push(replay.lastTick);
    }
    expect(lastTicks).toEqual(lastTicks.toSorted((a, b) => a - b));
    // A frame that ends in zeros cannot be told from one that was lost.
    if (!zeros) expect(new Set(lastTicks).size).toBe(40);
    expect(lastTicks.at(-1)).toBe(42);
  });

  test.each(['client', 'match'] as const)('in the sample of a %s leaves a world that was seen live', async (name) => {
    const { bytes, facts } = sample(name);
    const ticks = new Set();
    for (let size = bytes.length - 1; ; size -= 41) {
      const replay = await tryOpen(game, bytes.subarray(0, size));
      if (replay instanceof Error) {
        expect(replay).toMatchObject(bad(/is cut off before its first tick/));
        break;
      }
      replay.seek(replay.lastTick);
      if (!ticks.has(replay.lastTick)) expect(factsOf(replay)).toEqual(facts.get(replay.lastTick));
      ticks.add(replay.lastTick);
    }
    expect(ticks.size).toBeGreaterThan(10);
  });
});

describe('damage', () => {
  test('to any byte is found as the file is opened, at its place', async () => {
    const chunks = chunksOf(whole);
    for (let at = 12; at < whole.length; at++) {
      const error = await tryOpen(counting, whole.with(at, whole[at] ^ (1 << (at % 8))));
      const chunk = chunks.find(({ end }) => at < end);
      expect(error).toMatchObject(
        bad(`is damaged at byte ${at < chunk.at + 13 ? chunk.at : chunk.at + 13}: a checksum`),
      );
    }
  });

  test('to the order of chunks is found', async () => {
    const [, , third, fourth] = chunksOf(whole);
    const [before, after] = [whole.subarray(0, third.at), whole.subarray(third.end)];
    const chunks = chunksOf(whole);
    for (const [bytes, message] of [
      [concat(before, after), /a chunk is missing or out of place/],
      [concat(whole.subarray(0, fourth.at), whole.subarray(third.at)), /a chunk is missing or out of place/],
      [concat(before, new Uint8Array(third.end - third.at), after), /a checksum is wrong/],
      [concat(whole, whole), /it goes on past its end/],
      [fileOf(chunks.slice(1)), /it has no header/],
      [fileOf(chunks.with(2, { ...third, kind: 9 })), /of no known kind/],
      [fileOf(chunks.toSpliced(-1, 0, chunks[1])), /ticks are out of order/],
      [fileOf([chunks[0], chunks.at(-1)]), /is empty/],
    ] as const)
      expect(await tryOpen(counting, bytes)).toMatchObject(bad(message));
  });

  test.each(batches(200))(
    'under good checksums ends in a clear error or plays (seeds %i to %i)',
    async (first, last) => {
      const samples = [sample('client').bytes, sample('match').bytes];
      let refused = 0;
      for (let seed = first; seed <= last; seed++) {
        const random = new Random(seed);
        const chunks = chunksOf(random.pick(samples));
        for (let left = random.int(1, 3); left > 0; left--) {
          const chunk = random.pick(chunks.slice(random.chance(0.1) ? 0 : 1, -1));
          const at = random.int(0, chunk.content.length - 1);
          const roll = random.next();
          if (roll < 0.7) chunk.content[at] ^= 1 << random.int(0, 7);
          else if (roll < 0.9) chunk.content.fill(random.pick([0, 255]), at, at + random.int(1, 9));
          else chunk.kind = random.int(2, 3);
        }
        const errors = [];
        try {
          const replay = await open(game, fileOf(chunks));
          replay.onClose((reason) => errors.push(reason));
          replay.seek(random.int(0, 70));
          replay.step(20);
          replay.seek(0);
          replay.step(100);
          for (const entity of replay.world.query()) COMPONENTS.forEach((component) => entity.read(component));
        } catch (error) {
          errors.push(error);
        }
        refused += Math.min(1, errors.length);
        for (const error of errors) {
          expect(error, `SEED=${seed}: ${error.stack}`).toBeInstanceOf(ReplicationError);
          expect(`${error.code}: ${error.message}`, `SEED=${seed}`).toMatch(
            /^(BAD_RECORDING|RECORDING_MISMATCH): The recording /,
          );
        }
      }
      expect(refused).toBeGreaterThanOrEqual(Math.floor((last - first) / 4));
    },
  );
});

describe('a file that is not for this reader', () => {
  const withHeader = (change) => {
    const [header, ...rest] = chunksOf(whole);
    const content = Buffer.from(JSON.stringify({ ...JSON.parse(Buffer.from(header.content).toString()), ...change }));
    return fileOf([{ kind: 1, content }, ...rest]);
  };

  test.each([
    ['text', Buffer.from('<!doctype html>'), /does not start with RPLCRECD: it is no recording/],
    ['zeros', new Uint8Array(4096), /it is no recording/],
    [
      'one that was given a byte order mark',
      concat(Buffer.from('\ufeff'), whole),
      /it is no recording, or was altered/,
    ],
    ['one that was saved as UTF-8', Buffer.from(Buffer.from(whole).toString()), /is damaged at byte/],
    [
      'one with new line endings',
      Buffer.from(Buffer.from(whole).toString('latin1').replaceAll('\n', '\r\n') + '\r\n', 'latin1'),
      /is damaged at byte/,
    ],
    ['a later format', whole.with(8, 2), /is in format 2, but this Replicore reads format 1\. Update/],
    ['a later wire version', withHeader({ wire: 99 }), /is of wire version 99, but this Replicore reads \d+\. Update/],
    ['a header of another shape', withHeader({ definitions: [7] }), /it has no header/],
  ])('is refused: %s', async (_, bytes, message) => {
    expect(await tryOpen(counting, bytes)).toMatchObject(bad(message));
  });

  test('is refused with the definitions that differ', async () => {
    const Changed = component('Count', { n: t.float(), more: t.bool() });
    const prefabs = [prefab('Counter', { components: [Replicated, Changed] })];
    expect(await tryOpen(protocol({ name: 'counting', tickRate: 10, prefabs }), whole)).toMatchObject({
      code: 'RECORDING_MISMATCH',
      message: expect.stringContaining('field Count.n differs; field Count.more is not in the recording'),
    });
  });
});
