import { expect, test } from 'vitest';
import { BitSink } from '../../src/bits/sink.js';
import { BitSource } from '../../src/bits/source.js';
import { dice, expectError } from '../fields/rig.js';

const EDGES = [0, 22, 23, 150, 151, ...Array.from({ length: 53 }, (_, i) => [2 ** i, 2 ** (i + 1) - 1]).flat()];
const SIGNED = [...EDGES, ...EDGES.slice(1).map((value) => -value)];
const FLOATS = [0, -0, 1.5, NaN, Infinity, -Infinity];

const sourceOf = (sink: BitSink): BitSource => new BitSource().load(sink.toBytes());

test.each([
  ['Small', EDGES],
  ['Wide', EDGES],
  ['SignedSmall', SIGNED],
  ['SignedWide', SIGNED],
  ['Float32', FLOATS],
  ['Float64', [...FLOATS, 0.1, Number.MIN_VALUE]],
  ['Text', ['', 'a\x7f', '\x80', '\udc00\ud800', '世'.repeat(5000)]],
  ['Bytes', [new Uint8Array(), new Uint8Array(500).fill(255)]],
] as const)('the %s code round-trips at every alignment, and fails if cut short', (code, values) => {
  for (let offset = 0; offset < 8; offset++) {
    const sink = new BitSink();
    sink.put(0, offset);
    for (const value of values) sink[`put${code}`](value as never);
    const readAll = (source: BitSource): unknown[] => {
      source.skip(offset);
      const read = values.map(() => source[`get${code}`]());
      source.finish();
      return read;
    };
    expect(readAll(sourceOf(sink))).toEqual(values);
    expectError(
      () => readAll(new BitSource().load(sink.toBytes().subarray(0, -1))),
      'SYSTEM_FAILURE',
      'does not parse',
    );
  }
});

test('any range of bits is copied, and what follows it is intact', () => {
  const roll = dice(3);
  const bits = Array.from({ length: 2000 }, () => roll(2));
  const source = new BitSink();
  for (const bit of bits) source.put(bit, 1);
  const sink = new BitSink();
  for (let round = 0; round < 300; round++) {
    const [offset, from] = [roll(16), roll(1000)];
    const to = from + roll(round % 2 ? 1000 : 140);
    sink.reset();
    sink.put(0, offset);
    sink.copy(source, from, to);
    sink.put(5, 3);
    const input = sourceOf(sink);
    input.skip(offset);
    expect(Array.from({ length: to - from }, () => input.get(1)).join('')).toBe(bits.slice(from, to).join(''));
    expect(input.get(3)).toBe(5);
    input.finish();
  }
});

test('a count cannot ask for more than the packet holds, and a packet has no tail', () => {
  const sink = new BitSink();
  sink.putSmall(2 ** 40);
  expectError(() => sourceOf(sink).getBytes(), 'SYSTEM_FAILURE', 'a count is larger');
  expectError(() => sourceOf(sink).finish(), 'SYSTEM_FAILURE', 'past its end');
});

test('words are joined up to the first 0, as if each were put by itself', () => {
  const words = Int32Array.from(
    { length: 500 },
    (_, i) => (((i * 2654435761) % 2 ** (1 + (i % 24))) << 5) | (1 + (i % 24)),
  );
  words[400] = 0;
  const [joined, single] = [new BitSink(), new BitSink()];
  for (const sink of [joined, single]) sink.put(5, 3);
  expect([joined.putWords(words, 0, 7), joined.putWords(words, 7, 500)]).toEqual([7, 400]);
  for (const word of words.subarray(0, 400)) single.put(word >> 5, word & 31);
  for (const sink of [joined, single]) sink.flag(true);
  expect(joined.toBytes()).toEqual(single.toBytes());
});
