/** One of several named shapes, written `{ type, value }`, and a value that may be null. */
import { bitsFor } from '../../bits/codes.js';
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { isRecord } from '../../checks.js';
import { show } from '../../errors.js';
import { acceptMember, type Member, MembersType, StructCell } from './struct.js';
import { NO_WORLD, type Raw, type RefVisitor, Rejection, type Scope, ValueType, wrongType } from './type.js';

class UnionCell extends StructCell {
  private get tag(): string {
    return (this.type as UnionType).tagOf(this.members);
  }

  protected override finishFacade(facade: object): object {
    const refuse = (): never => this.refuse('changes its type only with its value. Assign a whole { type, value }');
    const type = { enumerable: true, get: () => this.tag, set: refuse };
    const descriptors = { type, ...Object.getOwnPropertyDescriptors(facade) };
    return Object.preventExtensions(Object.defineProperties({}, descriptors));
  }

  protected override plain(): Record<string, unknown> {
    return { type: this.tag, ...super.plain() };
  }
}

export class UnionType extends MembersType {
  readonly signature: string;
  readonly tags: readonly string[];
  /** For each tag, a struct's worth of members: just `value`. */
  readonly shapes: readonly (readonly Member[])[];
  private readonly bits: number;

  constructor(variants: readonly Member[]) {
    super();
    this.contains(variants.map(({ type }) => type));
    this.tags = variants.map(({ name }) => name);
    this.shapes = variants.map(({ type }) => [{ name: 'value', type }]);
    this.bits = bitsFor(variants.length);
    this.signature = `union{${variants.map(({ name, type }) => `${JSON.stringify(name)}:${type.signature}`).join()}}`;
    const { type } = variants[0];
    this.initial = this.make(NO_WORLD, this.shapes[0], [type.clone(type.initial, NO_WORLD)]);
  }

  tagOf(members: readonly Member[]): string {
    return this.tags[this.shapes.indexOf(members)];
  }

  make(scope: Scope, members: readonly Member[], values: Raw[]): StructCell {
    return new UnionCell(this, scope, members, values);
  }

  accept(value: unknown, scope: Scope, base?: Raw): Raw {
    const shape = isRecord(value) ? this.shapes[this.tags.indexOf(value.type as string)] : undefined;
    if (!shape) throw wrongType(`{ type, value } with a type of ${this.tags.map(show).join(', ')}`, value);
    const old = base as StructCell | undefined;
    const inherited = old && (old.members === shape ? old.values[0] : shape[0].type.initial);
    return this.make(scope, shape, [acceptMember(shape[0], (value as { value: unknown }).value, scope, inherited)]);
  }

  override write(out: BitSink, raw: Raw, scope: Scope): void {
    out.putLong(this.shapes.indexOf((raw as StructCell).members), this.bits);
    super.write(out, raw, scope);
  }

  read(input: BitSource, scope: Scope): Raw {
    const index = input.getLong(this.bits);
    if (index >= this.shapes.length) throw new Rejection('OUT_OF_RANGE', `has no type number ${index}`);
    return this.readMembers(input, scope, this.shapes[index]);
  }
}

export class OptionalType extends ValueType {
  readonly signature: string;
  override initial: Raw = null;
  override omittable = true;

  constructor(readonly inner: ValueType) {
    super();
    this.contains([inner]);
    this.mutable = inner.mutable;
    this.signature = `optional(${inner.signature})`;
  }

  accept(value: unknown, scope: Scope, base?: Raw): Raw {
    if (value === null || value === undefined) return null;
    return this.inner.accept(value, scope, base === null ? this.inner.initial : base);
  }

  override live(raw: Raw, scope: Scope): unknown {
    return raw === null ? null : this.inner.live(raw, scope);
  }

  override copy(raw: Raw, scope: Scope): unknown {
    return raw === null ? null : this.inner.copy(raw, scope);
  }

  override same(a: Raw, b: Raw): boolean {
    return a === null || b === null ? a === b : this.inner.same(a, b);
  }

  override clone(raw: Raw, scope: Scope): Raw {
    return raw === null ? null : this.inner.clone(raw, scope);
  }

  override refs(raw: Raw, visit: RefVisitor): void {
    if (raw !== null) this.inner.refs(raw, visit);
  }

  override assets(raw: Raw, visit: (asset: object) => void): void {
    if (raw !== null) this.inner.assets(raw, visit);
  }

  write(out: BitSink, raw: Raw, scope: Scope): void {
    if (out.flag(raw !== null)) this.inner.write(out, raw, scope);
  }

  read(input: BitSource, scope: Scope): Raw {
    return input.flag() ? this.inner.read(input, scope) : null;
  }
}
