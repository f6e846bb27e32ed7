/** Values that are replaced whole: booleans, text, bytes, enums, and what stays on one peer. */
import { bitsFor } from '../../bits/codes.js';
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { show } from '../../errors.js';
import { badOption, pastLimit, type Raw, Rejection, ValueType, wrongType } from './type.js';

export class BoolType extends ValueType {
  readonly signature: string = 'bool';
  override initial: Raw = false;
  override keyable = true;

  accept(value: unknown): Raw {
    if (typeof value !== 'boolean') throw wrongType('true or false', value);
    return value;
  }

  write(out: BitSink, raw: Raw): void {
    out.flag(raw as boolean);
  }

  read(input: BitSource): Raw {
    return input.flag();
  }
}

/** In an input, true counts as one press. */
export class ButtonType extends BoolType {
  override readonly signature = 'button';
  override omittable = true;
}

/** Throws if `text` takes more than `max` bytes in UTF-8. */
export function checkTextSize(text: string, max: number): string {
  if (3 * text.length <= max) return text;
  let size = 0;
  for (const character of text)
    size += character.length > 1 ? 4 : character < '\x80' ? 1 : character < '\u0800' ? 2 : 3;
  if (size > max) throw pastLimit(size, max, 'bytes');
  return text;
}

export function sameBytes(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export class StringType extends ValueType {
  readonly signature: string;
  override initial: Raw = '';
  override keyable = true;

  constructor(readonly max: number) {
    super();
    this.signature = `string(${max})`;
  }

  accept(value: unknown): Raw {
    if (typeof value !== 'string') throw wrongType('a string', value);
    return checkTextSize(value, this.max);
  }

  write(out: BitSink, raw: Raw): void {
    out.putText(raw as string);
  }

  read(input: BitSource): Raw {
    return checkTextSize(input.getText(), this.max);
  }
}

export class BytesType extends ValueType {
  readonly signature: string;
  override initial: Raw = new Uint8Array(0);

  constructor(readonly max: number) {
    super();
    this.signature = `bytes(${max})`;
  }

  accept(value: unknown): Raw {
    if (!(value instanceof Uint8Array)) throw wrongType('a Uint8Array', value);
    if (value.length > this.max) throw pastLimit(value.length, this.max, 'bytes');
    return new Uint8Array(value);
  }

  /** A typed array cannot be frozen, so each reader gets its own. */
  override copy(raw: Raw): unknown {
    return (raw as Uint8Array).slice();
  }

  override same(a: Raw, b: Raw): boolean {
    return sameBytes(a as Uint8Array, b as Uint8Array);
  }

  write(out: BitSink, raw: Raw): void {
    out.putBytes(raw as Uint8Array);
  }

  read(input: BitSource): Raw {
    return this.accept(input.getBytes());
  }
}

export class EnumType extends ValueType {
  readonly signature: string;
  override keyable = true;
  readonly members: readonly unknown[];
  private readonly indexOf: ReadonlyMap<unknown, number>;
  private readonly bits: number;

  constructor(members: unknown) {
    super();
    const valid = (member: unknown): boolean => typeof member === 'string' || Number.isFinite(member);
    if (!Array.isArray(members) || members.length === 0 || !members.every(valid)) {
      throw badOption(`needs a list of names, such as ['idle', 'run'], but got ${show(members)}`);
    }
    this.members = [...(members as unknown[])];
    this.indexOf = new Map(this.members.map((member, index) => [member, index]));
    const repeated = this.members.find((member, index) => this.indexOf.get(member) !== index);
    if (repeated !== undefined) throw badOption(`lists ${show(repeated)} twice. Remove one`);
    this.bits = Math.max(1, bitsFor(members.length));
    this.signature = `enum${JSON.stringify(members)}`;
    this.initial = this.members[0];
  }

  accept(value: unknown): Raw {
    const index = this.indexOf.get(value);
    if (index === undefined) throw wrongType(`one of ${this.members.map(show).join(', ')}`, value);
    return this.members[index];
  }

  write(out: BitSink, raw: Raw): void {
    out.putLong(this.indexOf.get(raw)!, this.bits);
  }

  read(input: BitSource): Raw {
    const index = input.getLong(this.bits);
    if (index >= this.members.length) throw new Rejection('OUT_OF_RANGE', `has no member number ${index}`);
    return this.members[index];
  }
}

/** Any object, kept by identity. It takes no bits, since it is never sent. */
export class LocalType extends ValueType {
  readonly signature = 'local';

  accept(value: unknown): Raw {
    return value;
  }

  write(): void {}

  read(): Raw {
    return this.initial;
  }
}
