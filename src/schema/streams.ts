/** The public bit streams, for custom codecs and for `save` and `load` hooks. Unlike the inner ones, they check. */
import { BitSink } from '../bits/sink.js';
import { BitSource } from '../bits/source.js';
import { badArgument, show } from '../errors.js';
import type { Entity } from './handles.js';
import type { Blob } from './values/blob.js';
import { NO_WORLD, placed, type RefRule, type Scope } from './values/type.js';

/** @internal */
export const ANY_REF: RefRule = { target: undefined, wait: false, pull: false };

function expect(ok: boolean, method: string, wanted: string, value: unknown): void {
  if (!ok) throw badArgument(`${method} needs ${wanted}, but got ${show(value)}.`);
}

function checkBitCount(count: number, method: string): void {
  expect(Number.isInteger(count) && count >= 0 && count <= 53, method, 'a count of 0 to 53 bits', count);
}

/** What a codec or a `save` hook writes to. */
export class BitWriter {
  readonly #sink = new BitSink();
  readonly #ids: number[] = [];
  #scope = NO_WORLD;

  /** @internal */
  static within(scope: Scope): BitWriter {
    const writer = new BitWriter();
    writer.#scope = scope;
    return writer;
  }

  /** One bit. */
  writeBool(value: boolean): void {
    expect(typeof value === 'boolean', 'writeBool', 'true or false', value);
    this.#sink.flag(value);
  }

  /** A whole number from 0 to 2^count - 1. */
  writeBits(value: number, count: number): void {
    checkBitCount(count, 'writeBits');
    const fits = Number.isInteger(value) && value >= 0 && value < 2 ** count;
    expect(fits, 'writeBits', `a whole number that fits ${count} bits`, value);
    this.#sink.putLong(value, count);
  }

  /** Any safe integer; small ones take few bits. */
  writeInt(value: number): void {
    expect(Number.isSafeInteger(value), 'writeInt', 'a safe integer', value);
    this.#sink.putSignedSmall(value);
  }

  /** A number, rounded to 32 bits. */
  writeFloat32(value: number): void {
    expect(typeof value === 'number', 'writeFloat32', 'a number', value);
    this.#sink.putFloat32(value);
  }

  /** A number, exactly. */
  writeFloat64(value: number): void {
    expect(typeof value === 'number', 'writeFloat64', 'a number', value);
    this.#sink.putFloat64(value);
  }

  /** Text, with its length. */
  writeString(value: string): void {
    expect(typeof value === 'string', 'writeString', 'a string', value);
    this.#sink.putText(value);
  }

  /** Bytes, with their length. */
  writeBytes(value: Uint8Array): void {
    expect(value instanceof Uint8Array, 'writeBytes', 'a Uint8Array', value);
    this.#sink.putBytes(value);
  }

  /** The reader gets its own world's entity, or null if it does not hold it. */
  writeRef(entity: Entity | null): void {
    try {
      if (entity !== null) this.#ids.push(this.#scope.idOf(entity, ANY_REF));
    } catch (error) {
      throw placed(error, 'The value given to writeRef');
    }
    this.#sink.flag(entity !== null);
  }

  /** What was written, for trying a codec by itself with `new BitReader(bytes)`. */
  toBytes(): Uint8Array {
    return this.#sink.toBytes();
  }

  /** @internal */
  toBlob(): Blob {
    return { bytes: this.toBytes(), ids: this.#ids };
  }
}

/** Reads what a `BitWriter` wrote, in the same order. Reading past the end throws. */
export class BitReader {
  readonly #source: BitSource;
  #ids: readonly number[] = [];
  #refsRead = 0;
  #scope = NO_WORLD;

  /** For trying a codec by itself, and for migrations. A codec or a `load` hook is given one. */
  constructor(bytes: Uint8Array) {
    expect(bytes instanceof Uint8Array, 'BitReader', 'a Uint8Array', bytes);
    this.#source = new BitSource().load(bytes);
  }

  /** @internal */
  static within(scope: Scope, { bytes, ids }: Blob): BitReader {
    const reader = new BitReader(bytes);
    reader.#scope = scope;
    reader.#ids = ids;
    return reader;
  }

  /** Reads what `writeBool` wrote. */
  readBool(): boolean {
    return this.#source.flag();
  }

  /** Reads what `writeBits` wrote with the same `count`. */
  readBits(count: number): number {
    checkBitCount(count, 'readBits');
    return this.#source.getLong(count);
  }

  /** Reads what `writeInt` wrote. */
  readInt(): number {
    return this.#source.getSignedSmall();
  }

  /** Reads what `writeFloat32` wrote. */
  readFloat32(): number {
    return this.#source.getFloat32();
  }

  /** Reads what `writeFloat64` wrote. */
  readFloat64(): number {
    return this.#source.getFloat64();
  }

  /** Reads what `writeString` wrote. */
  readString(): string {
    return this.#source.getText();
  }

  /** Reads what `writeBytes` wrote. */
  readBytes(): Uint8Array {
    return this.#source.getBytes();
  }

  /** This world's entity for what `writeRef` wrote, or null if it does not hold it. */
  readRef(): Entity | null {
    if (!this.#source.flag()) return null;
    return this.#scope.entityOf(this.#ids[this.#refsRead++] ?? 0, ANY_REF) as Entity | null;
  }
}

/**
 * One function for both directions. Each method writes the value that it is given and returns it, or ignores that
 * value, which is then undefined, and returns what it read.
 */
export interface BitSerializer {
  /** The direction. */
  readonly isReading: boolean;
  /** One bit. */
  bool(value: boolean | undefined): boolean;
  /** A whole number from 0 to 2^count - 1. */
  bits(value: number | undefined, count: number): number;
  /** Any safe integer. */
  int(value: number | undefined): number;
  /** A number, rounded to 32 bits. */
  float32(value: number | undefined): number;
  /** A number, exactly. */
  float64(value: number | undefined): number;
  /** Text, with its length. */
  string(value: string | undefined): string;
  /** Bytes, with their length. */
  bytes(value: Uint8Array | undefined): Uint8Array;
  /** An entity or null. */
  ref(value: Entity | null | undefined): Entity | null;
}

/** How `t.custom` encodes a value: a function for each direction, or one for both. */
export type Codec<T> =
  | { write(writer: BitWriter, value: T): void; read(reader: BitReader): T }
  | { serialize(serializer: BitSerializer, value: T | undefined): T };

/** @internal */
export function serializerOver(stream: BitWriter | BitReader): BitSerializer {
  if (stream instanceof BitReader) {
    return {
      isReading: true,
      bool: () => stream.readBool(),
      bits: (_, count) => stream.readBits(count),
      int: () => stream.readInt(),
      float32: () => stream.readFloat32(),
      float64: () => stream.readFloat64(),
      string: () => stream.readString(),
      bytes: () => stream.readBytes(),
      ref: () => stream.readRef(),
    };
  }
  const passing =
    <T>(write: (value: T, count: number) => void) =>
    (value: T | undefined, count = 0): T => {
      write.call(stream, value as T, count);
      return value as T;
    };
  return {
    isReading: false,
    bool: passing(stream.writeBool),
    bits: passing(stream.writeBits),
    int: passing(stream.writeInt),
    float32: passing(stream.writeFloat32),
    float64: passing(stream.writeFloat64),
    string: passing(stream.writeString),
    bytes: passing(stream.writeBytes),
    ref: passing(stream.writeRef),
  };
}
