/** References to entities, kept as ids and resolved on each read, and references to assets. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { resolved } from './links.js';
import { type Raw, type RefRule, type RefVisitor, Rejection, type Scope, ValueType, wrongType } from './type.js';

export class RefType extends ValueType {
  readonly signature: string;
  override initial: Raw = 0;
  override keyable = true;
  /** A key must keep its id after the referent's death, or it could not be deleted. */
  isKey = false;

  constructor(readonly rule: RefRule) {
    super();
    this.rules = [rule];
    if (rule.target) this.targets = [rule.target];
    this.signature = `ref(${rule.wait},${rule.pull})`;
  }

  accept(value: unknown, scope: Scope): Raw {
    if (value === null && !this.isKey) return 0;
    return scope.idOf(value, this.rule);
  }

  override copy(raw: Raw, scope: Scope): unknown {
    return raw === 0 ? null : scope.entityOf(raw as number, this.rule);
  }

  override clone(raw: Raw, scope: Scope): Raw {
    return resolved(raw, scope);
  }

  override refs(raw: Raw, visit: RefVisitor): void {
    if (raw !== 0) visit(raw as number, this.rule);
  }

  write(out: BitSink, raw: Raw, scope: Scope): void {
    // Nobody should wait for something that is already destroyed.
    const gone = this.rule.wait && !this.isKey && scope.isGone(raw as number);
    if (out.flag(raw !== 0 && !gone)) out.putWide(raw as number);
  }

  read(input: BitSource): Raw {
    return input.flag() ? input.getWide() : 0;
  }
}

/** What prefabs and component prototypes have in common. */
export abstract class Asset {
  /** @internal */
  abstract readonly assetKind: 'prefab' | 'prototype';
  abstract readonly name: string;

  toJSON(): string {
    return this.name;
  }
}

export class AssetType extends ValueType {
  readonly signature: string;
  override initial: Raw = null;
  override keyable = true;

  /** @param target For a prototype, the component that it must be of. */
  constructor(
    readonly kind: 'prefab' | 'prototype',
    readonly target?: () => unknown,
  ) {
    super();
    this.signature = `${kind}Ref`;
    if (target) this.targets = [target];
  }

  accept(value: unknown, { catalogs, link }: Scope): Raw {
    if (value === null) return null;
    if (link && typeof value === 'string') return link(this.kind, value, this.target);
    if (!(value instanceof Asset) || value.assetKind !== this.kind) throw wrongType(`a ${this.kind} or null`, value);
    const target = this.target?.() as { name: string } | undefined;
    if (target && target.name !== value.name) {
      throw new Rejection('BAD_REFERENCE', `must be a prototype of ${target.name}, but got one of ${value.name}`);
    }
    if (catalogs && !catalogs[this.kind].indexOf.has(value)) {
      const fix =
        this.kind === 'prefab'
          ? 'Add it to protocol({ prefabs })'
          : 'Use it in one of its prefabs, or name it and add it to protocol({ prototypes })';
      throw new Rejection('BAD_REFERENCE', `names a ${this.kind}, ${value.name}, that the protocol lacks. ${fix}`);
    }
    return value;
  }

  override clone(raw: Raw, scope: Scope): Raw {
    return resolved(raw, scope);
  }

  override assets(raw: Raw, visit: (asset: object) => void): void {
    if (raw !== null) visit(raw as object);
  }

  write(out: BitSink, raw: Raw, { catalogs }: Scope): void {
    out.putSmall(raw === null ? 0 : catalogs![this.kind].indexOf.get(raw as object)! + 1);
  }

  read(input: BitSource, scope: Scope): Raw {
    const index = input.getSmall();
    return index === 0 ? null : this.accept(scope.catalogs![this.kind].items[index - 1], scope);
  }
}
