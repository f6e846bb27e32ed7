import { crc32 } from 'node:zlib';
import { ReplicationError, type SaveData, World } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { seal } from '../../src/storage/save/envelope.js';
import { batches, eachSeed, Random } from '../properties/random.js';
import { Curse, failure, game, populate, town } from './game.js';

const source = new World(game);
const { hero } = populate(source);
const [save, character] = [source.save(), hero.save()];

function repaired(bytes: Uint8Array): Uint8Array {
  new DataView(bytes.buffer).setUint32(bytes.length - 4, crc32(bytes.subarray(0, -4)), true);
  return bytes;
}

test('every cut and every altered byte is refused by name', () => {
  const world = new World(game);
  for (let at = 0; at < save.length; at++) {
    const cut = failure(() => world.restore(save.subarray(0, at)));
    const altered = failure(() => world.restore(save.map((byte, i) => (i === at ? byte ^ (1 << (at % 8)) : byte))));
    expect([cut.code, altered.code]).toEqual(['BAD_SAVE', 'BAD_SAVE']);
    expect(cut.message).toContain('is cut off');
    expect(altered.message).toMatch(at >= 12 && at < 16 ? /cut off|altered/ : /altered/);
  }
  expect(failure(() => world.restore(Uint8Array.of(...save, 10))).message).toContain('was altered');
});

test('the checksum is CRC-32, and a newer format is told apart from damage', () => {
  expect(repaired(save.slice())).toEqual(save);
  const newer = repaired(save.map((byte, i) => (i === 8 ? 2 : byte)));
  expect(failure(() => new World(game).restore(newer)).message).toMatch(/in format 2, but .* Update Replicore/);
});

test('a few bytes cannot ask for deep recursion or much memory', () => {
  const huge = [255, 255, 255, 255, 255, 255, 127];
  const contents = [Array(100_000).fill([10, 1]).flat(), ...[7, 9, 10, 11, 12, 13].map((tag) => [tag, ...huge])];
  for (const content of contents) {
    expect(failure(() => new World(game).restore(seal(Uint8Array.from(content)))).code).toBe('BAD_SAVE');
  }
});

/** A restore either fails cleanly, or leaves a world that clients can follow and that can be saved again. */
function survives(random: Random, bytes: Uint8Array, migrate?: (save: SaveData) => void): boolean {
  const net = new TestNet(game);
  const { world } = net.server;
  net.server.onError((error) => expect.fail(error.stack));
  if (random.chance(0.5)) void (random.chance(0.5) ? populate(world) : world.load(town));
  const clients = [net.join()];
  net.step(random.int(0, 1));
  const before = world.save();
  try {
    world.restore(bytes, { components: [Curse], migrate });
  } catch (error) {
    if (!(error instanceof ReplicationError)) throw error;
    expect(['BAD_SAVE', 'SAVE_MISMATCH', ...(migrate ? ['BAD_ARGUMENT'] : [])]).toContain(error.code);
    expect(Buffer.compare(world.save(), before)).toBe(0);
    return false;
  }
  clients.push(net.join());
  net.step(2);
  expect(clients.map(({ status }) => status)).toEqual(['connected', 'connected']);
  new World(game).restore(world.save(), { components: [Curse] });
  return true;
}

test.each(batches(20))('mutated bytes, with and without a repaired checksum (seeds %i to %i)', (first, last) => {
  let accepted = 0;
  eachSeed(first, last, (seed) => {
    const random = new Random(seed);
    for (let round = 0; round < 25; round++) {
      const whole = random.pick([save, character]);
      const content = [...whole.subarray(16, -4)];
      random.several(1, 2, () => {
        const at = random.int(0, content.length - 1);
        if (random.chance(0.7))
          content[at] = random.pick([content[at] + 1, content[at] - 1, random.int(0, 15), random.int(0, 255)]);
        else content.splice(at, random.int(0, 3), ...random.several(0, 3, () => random.int(0, 255)));
      });
      const bytes = seal(Uint8Array.from(content));
      accepted += Number(survives(random, bytes));
      if (Buffer.compare(bytes, whole) === 0) continue;
      bytes.set(whole.subarray(-4), bytes.length - 4);
      expect(failure(() => source.restore(bytes)).code).toBe('BAD_SAVE');
    }
  });
  expect(accepted).toBeGreaterThan(0);
});

test.each(batches(20))('well-formed saves that make no sense (seeds %i to %i)', (first, last) => {
  let accepted = 0;
  eachSeed(first, last, (seed) => {
    const random = new Random(seed);
    const scramble = ({ entities }: SaveData): void => {
      const [entity, other] = [random.pick(entities), random.pick(entities)];
      const key = random.pick(['id', 'prefab', 'path', 'instance', 'container'] as const);
      random.pick([
        () => Object.assign(entity, { [key]: other[key] }),
        () => (entity.parent = random.pick([null, other.id, other.id])),
        () => (entity.released = !entity.released),
        () => (entity.removed = !entity.removed),
        () => (entity.components = { ...other.components }),
        () => Object.keys(other.components).forEach((name) => (entity.components[name] = null)),
        () => entities.splice(entities.indexOf(entity), 1),
        () => entities.push({ ...entity, id: random.int(1, 60), instance: random.int(1, 60) }),
      ])();
    };
    for (let round = 0; round < 12; round++) {
      const migrate = (data: SaveData): void => void random.several(1, 3, () => scramble(data));
      accepted += Number(survives(random, random.pick([save, save, character]), migrate));
    }
  });
  expect(accepted).toBeGreaterThan(0);
});
