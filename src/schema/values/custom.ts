/** A type with a user's codec. A value is encoded when it is assigned, so a faulty codec fails there. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { messageOf } from '../../errors.js';
import { ANY_REF, BitReader, BitWriter } from '../streams.js';
import { type Blob, readBlob, writeBlob } from './blob.js';
import { resolved } from './links.js';
import { compareByIdentity, compareBySource, freezeDeep } from './plain.js';
import { sameBytes } from './scalars.js';
import { pastLimit, type Raw, type RefVisitor, Rejection, type Scope, ValueType } from './type.js';

export interface ValueCodec {
  write(writer: BitWriter, value: unknown): void;
  read(reader: BitReader): unknown;
}

interface Encoded extends Blob {
  /**
   * The decoded value, if every reader can share it. References resolve anew on each read, and an edit to an instance
   * of a class, which cannot be frozen, would make this peer differ from the others.
   */
  readonly shared: unknown;
}

function rejection(error: unknown, doing: string): Rejection {
  return new Rejection('BAD_VALUE', `could not be ${doing} by its codec: ${messageOf(error).replace(/\.$/, '')}`);
}

export class CustomType extends ValueType {
  readonly signature: string;
  /** A field that was never set reads null, and the codec never sees it. */
  override initial: Raw = null;
  override rules = [ANY_REF];

  constructor(
    private readonly codec: ValueCodec,
    readonly max: number,
  ) {
    super();
    this.signature = `custom(${max})`;
    compareByIdentity(this);
  }

  accept(value: unknown, scope: Scope): Raw {
    if (value === null) return null;
    const writer = BitWriter.within(scope);
    try {
      this.codec.write(writer, value);
    } catch (error) {
      throw rejection(error, 'written');
    }
    return this.check(writer.toBlob(), scope);
  }

  /** Throws a rejection unless the codec can read the blob. */
  check({ bytes, ids }: Blob, scope: Scope): Encoded {
    if (bytes.length > this.max) throw pastLimit(bytes.length, this.max, 'bytes');
    try {
      const value = this.decode({ bytes, ids }, scope);
      return { bytes, ids, shared: ids.length === 0 && freezeDeep(value) ? value : undefined };
    } catch (error) {
      throw rejection(error, 'read back');
    }
  }

  private decode(blob: Blob, scope: Scope): unknown {
    const value = this.codec.read(BitReader.within(scope, blob));
    freezeDeep(value);
    compareBySource(value, [this, blob.bytes, blob.ids.map((id) => scope.entityOf(id, ANY_REF))]);
    return value;
  }

  override copy(raw: Raw, scope: Scope): unknown {
    const encoded = raw as Encoded | null;
    return encoded && (encoded.shared ?? this.decode(encoded, scope));
  }

  override same(a: Raw, b: Raw): boolean {
    const [left, right] = [a, b] as (Encoded | null)[];
    return left && right ? sameBytes(left.bytes, right.bytes) && sameBytes(left.ids, right.ids) : left === right;
  }

  override clone(raw: Raw, scope: Scope): Raw {
    const encoded = raw as Encoded | null;
    return encoded && (scope.resolve || scope.repoint)
      ? { ...encoded, ids: encoded.ids.map((id) => resolved(id, scope)) }
      : raw;
  }

  override refs(raw: Raw, visit: RefVisitor): void {
    for (const id of (raw as Encoded | null)?.ids ?? []) visit(id, ANY_REF);
  }

  write(out: BitSink, raw: Raw): void {
    if (out.flag(raw !== null)) writeBlob(out, raw as Encoded);
  }

  read(input: BitSource, scope: Scope): Raw {
    return input.flag() ? this.check(readBlob(input), scope) : null;
  }
}
