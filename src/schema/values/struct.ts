/** Structs: a fixed set of named members. Flags, call arguments and nested vectors are structs too. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { isRecord } from '../../checks.js';
import { show } from '../../errors.js';
import { absorb, Cell, CellType, detach, patch, supersede } from './cell.js';
import { INSPECT } from './plain.js';
import { badOption, NO_WORLD, type Raw, Rejection, type Scope, under, type ValueType, wrongType } from './type.js';

export interface Member {
  readonly name: string;
  readonly type: ValueType;
}

export const EXCLUDED = 'is marked excludeFromPrototype. Set it when spawning or in materialize, or drop that option';

export function acceptMember({ name, type }: Member, value: unknown, scope: Scope, base?: Raw): Raw {
  try {
    if (type.excluded && scope.excludes) throw badOption(EXCLUDED);
    return type.accept(value, scope, base);
  } catch (error) {
    throw under(error, `.${name}`);
  }
}

export class StructCell extends Cell {
  /** Which members were replaced, as opposed to edited in place. */
  private replaced: boolean[] | undefined = undefined;

  constructor(
    type: ValueType,
    scope: Scope,
    readonly members: readonly Member[],
    readonly values: Raw[],
  ) {
    super(type, scope);
    for (let i = 0; i < values.length; i++) this.adopt(values[i]);
  }

  protected makeFacade(): object {
    const facade = Object.defineProperty({}, INSPECT, { value: () => this.copy() });
    this.members.forEach((member, index) => {
      Object.defineProperty(facade, member.name, {
        enumerable: true,
        get: () => member.type.live(this.values[index], this.scope),
        set: (value: unknown) => {
          const next = this.prepare(() => acceptMember(member, value, this.scope));
          supersede(this.values[index], value);
          this.assign(index, next);
        },
      });
    });
    return this.finishFacade(facade);
  }

  protected finishFacade(facade: object): object {
    return Object.preventExtensions(facade);
  }

  protected makeCopy(): object {
    return Object.freeze(this.plain());
  }

  protected plain(): Record<string, unknown> {
    const copy: Record<string, unknown> = {};
    this.members.forEach(({ name, type }, index) => (copy[name] = type.copy(this.values[index], this.scope)));
    return copy;
  }

  private assign(index: number, next: Raw): void {
    if (absorb(this.members[index].type, this.values[index], next)) return;
    this.replace(index, next);
    (this.replaced ??= [])[index] = true;
    this.touch();
  }

  private replace(index: number, next: Raw): void {
    detach(this.values[index]);
    this.values[index] = this.adopt(next);
  }

  merge(next: this): boolean {
    if (next.members !== this.members) return false;
    next.values.forEach((value, index) => this.assign(index, value));
    return true;
  }

  protected clearLog(): void {
    this.replaced = undefined;
  }

  writePatch(out: BitSink): void {
    this.members.forEach(({ type }, index) => {
      const value = this.values[index];
      const replaced = this.replaced?.[index] === true;
      if (!out.flag(replaced || (value instanceof Cell && value.dirty))) return;
      if (!type.mutable || out.flag(replaced)) this.writeNew(out, type, value);
      else (value as Cell).writePatch(out);
    });
  }

  readPatch(input: BitSource): void {
    this.members.forEach(({ type }, index) => {
      if (!input.flag()) return;
      if (!type.mutable || input.flag()) this.replace(index, type.read(input, this.scope));
      else patch(this.values[index], input);
    });
  }
}

/** What structs and unions share: their cells differ only in how the members are chosen. */
export abstract class MembersType extends CellType {
  abstract make(scope: Scope, members: readonly Member[], values: Raw[]): StructCell;

  protected each(raw: Raw, visit: (type: ValueType, raw: Raw) => void): void {
    const { members, values } = raw as StructCell;
    members.forEach(({ type }, index) => visit(type, values[index]));
  }

  override same(a: Raw, b: Raw): boolean {
    const [left, right] = [a as StructCell, b as StructCell];
    const { members } = left;
    return members === right.members && members.every(({ type }, i) => type.same(left.values[i], right.values[i]));
  }

  override clone(raw: Raw, scope: Scope): Raw {
    const { members, values } = raw as StructCell;
    const clones = members.map(({ type }, index) => type.clone(values[index], scope));
    return this.make(scope, members, clones);
  }

  write(out: BitSink, raw: Raw, scope: Scope): void {
    const { members, values } = raw as StructCell;
    for (let i = 0; i < members.length; i++) members[i].type.write(out, values[i], scope);
  }

  protected readMembers(input: BitSource, scope: Scope, members: readonly Member[]): Raw {
    const values = members.map(({ name, type }) => {
      try {
        return type.read(input, scope);
      } catch (error) {
        throw under(error, `.${name}`);
      }
    });
    return this.make(scope, members, values);
  }
}

export class StructType extends MembersType {
  readonly signature: string;
  /** Whether a value that has one of the members may carry other properties, as a three.js vector does. */
  protected lenient = false;

  constructor(
    readonly members: readonly Member[],
    kind = 'struct',
  ) {
    super();
    this.contains(members.map(({ type }) => type));
    this.signature = `${kind}{${members.map(({ name, type }) => `${JSON.stringify(name)}:${type.signature}`).join()}}`;
    const defaults = members.map(({ type }) => type.clone(type.initial, NO_WORLD));
    this.initial = this.make(NO_WORLD, members, defaults);
  }

  make(scope: Scope, members: readonly Member[], values: Raw[]): StructCell {
    return new StructCell(this, scope, members, values);
  }

  accept(value: unknown, scope: Scope, base?: Raw): Raw {
    // A Set or Map has no keys, and would pass for an object that leaves every member out.
    if (!isRecord(value) || value instanceof Set || value instanceof Map) {
      throw wrongType(`an object with ${this.names()}`, value);
    }
    const isLenient = this.lenient && this.members.some(({ name }) => name in value);
    const unknown = isLenient ? undefined : Object.keys(value).find((key) => !this.hasMember(key));
    if (unknown !== undefined) throw new Rejection('BAD_VALUE', `has no ${show(unknown)}. It has ${this.names()}`);
    const values = this.members.map((member, index) => {
      const given = value[member.name];
      const inherited = (base as StructCell | undefined)?.values[index];
      if (given !== undefined) return acceptMember(member, given, scope, inherited);
      if (base !== undefined) return member.type.clone(inherited, scope);
      if (member.type.omittable) return member.type.clone(member.type.initial, scope);
      throw new Rejection('BAD_VALUE', `lacks ${show(member.name)}. Give it a value, or its field a default`);
    });
    return this.make(scope, this.members, values);
  }

  private hasMember(key: string): boolean {
    return this.members.some(({ name }) => name === key);
  }

  private names(): string {
    return this.members.map(({ name }) => name).join(', ') || 'no members';
  }

  read(input: BitSource, scope: Scope): Raw {
    return this.readMembers(input, scope, this.members);
  }
}
