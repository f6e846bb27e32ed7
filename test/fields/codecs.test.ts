import { BitReader, BitWriter, type Codec, component, type Entity, t } from 'replicore';
import { expect, test } from 'vitest';
import { box, expectError, Marker, rigOf } from './rig.js';

interface Everything {
  on: boolean;
  bits: number;
  int: number;
  single: number;
  double: number;
  text: string;
  bytes: Uint8Array;
  who: Entity | null;
}

const twoWay: Codec<Everything> = {
  write(writer, value) {
    writer.writeBool(value.on);
    writer.writeBits(value.bits, 53);
    writer.writeInt(value.int);
    writer.writeFloat32(value.single);
    writer.writeFloat64(value.double);
    writer.writeString(value.text);
    writer.writeBytes(value.bytes);
    writer.writeRef(value.who);
  },
  read: (reader) => ({
    on: reader.readBool(),
    bits: reader.readBits(53),
    int: reader.readInt(),
    single: reader.readFloat32(),
    double: reader.readFloat64(),
    text: reader.readString(),
    bytes: reader.readBytes(),
    who: reader.readRef(),
  }),
};

const symmetric: Codec<Everything> = {
  serialize: (s, value) => ({
    on: s.bool(value?.on),
    bits: s.bits(value?.bits, 53),
    int: s.int(value?.int),
    single: s.float32(value?.single),
    double: s.float64(value?.double),
    text: s.string(value?.text),
    bytes: s.bytes(value?.bytes),
    who: s.ref(value?.who),
  }),
};

const SAFE = Number.MAX_SAFE_INTEGER;
const SAMPLE = {
  on: true,
  bits: SAFE,
  int: -SAFE,
  single: 0.5,
  double: 0.1,
  text: 'é\ud800',
  bytes: Uint8Array.of(9),
  who: null,
};

test.each([
  ['a writer and a reader', twoWay],
  ['one symmetric function', symmetric],
])('C4: a custom type travels through %s, references included', (_, codec) => {
  const { live, world, early, proxy, Box, received, sync } = box(t.custom(codec));
  expect(received()).toEqual([null, null]);
  live.value = SAMPLE;
  expect(received()).toEqual([SAMPLE, SAMPLE]);
  const marker = world.spawn(Marker);
  live.value = { ...SAMPLE, who: marker };
  sync();
  expect(live.value!.who).toBe(marker);
  expect(proxy.get(Box).value!.who).toBe(early.world.byId(marker.id));
  const heard: unknown[] = [];
  proxy.onChange(Box, 'value', (value) => heard.push(value!.who));
  marker.despawn();
  sync();
  expect([live.value!.who, proxy.read(Box).value!.who, heard]).toEqual([null, null, [null]]);
});

class Money {
  #cents: number;
  constructor(cents: number) {
    this.#cents = cents;
  }
  get cents(): number {
    return this.#cents;
  }
  add(cents: number): void {
    this.#cents += cents;
  }
}
const money: Codec<Money> = { serialize: (s, value) => new Money(s.int(value?.cents)) };

test('C4: a class with private state is seen to change', () => {
  const { live, proxy, Box, sync } = box(t.custom(money, { default: new Money(1) }));
  const heard: number[] = [];
  proxy.onChange(Box, 'value', (value, previous) => heard.push(previous.cents, value.cents));
  const before = proxy.read(Box);
  expect(proxy.read(Box)).toBe(before);
  live.value = new Money(2);
  sync();
  expect([proxy.read(Box).value.cents, heard, Box.equals(before, proxy.read(Box))]).toEqual([2, [1, 2], false]);
});

test('C4: changing an instance in place changes no field', () => {
  const { live, world, Thing, Box } = box(t.custom(money, { default: new Money(1) }));
  live.value.add(5);
  expect([live.value.cents, world.spawn(Thing).get(Box).value.cents]).toEqual([1, 1]);
});

test('C4: a faulty codec fails at the assignment', () => {
  const greedy: Codec<number> = {
    write: (writer, value) => writer.writeBits(value, 4),
    read: (reader) => reader.readFloat64(),
  };
  const { live } = box(t.custom(greedy));
  expectError(() => (live.value = 16), 'BAD_VALUE', /Box.value could not be written.*fits 4 bits/);
  expectError(() => (live.value = 1), 'BAD_VALUE', 'Box.value could not be read back');
  expect(live.value).toBeNull();
  expectError(() => (box(t.custom(twoWay, { max: 8 })).live.value = SAMPLE), 'LIMIT_EXCEEDED', 'at most 8 bytes');
  const silent = box(t.custom({ serialize: (s, value: number | undefined) => void s.int(value) } as never));
  expectError(() => (silent.live.value = 1), 'BAD_VALUE', 'serialize must return the value');
});

test('C4: save and load carry references', () => {
  const loaded: unknown[] = [];
  const Guide = component(
    'Guide',
    { target: t.local<Entity>() },
    {
      save: ({ target }, writer) => writer.writeRef(target ?? null),
      load: (_, reader) => void loaded.push(reader.readRef()),
    },
  );
  const { live, world, join } = rigOf(Guide);
  const { id } = (live.target = world.spawn(Marker));
  const late = join();
  expect(loaded).toHaveLength(2);
  expect(loaded[0]).toBeNull();
  expect(loaded[1]).toBe(late.world.byId(id));
});

test('the streams work by themselves, and check what they are given', () => {
  const writer = new BitWriter();
  expectError(() => writer.writeBits(0, 54), 'BAD_ARGUMENT', '0 to 53 bits');
  expectError(() => writer.writeInt(0.5), 'BAD_ARGUMENT', 'a safe integer');
  writer.writeBits(5, 3);
  const reader = new BitReader(writer.toBytes());
  expect(reader.readBits(3)).toBe(5);
  expectError(() => reader.readBits(6), 'SYSTEM_FAILURE', 'ends early');
});
