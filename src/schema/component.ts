/** Components and their fields, checked and frozen where they are defined. */
import { checkChoice, checkFunction, checkName, checkNumber, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { CallDef, type RpcSpec, UnboundRpc } from './calls.js';
import type { Component, ComponentOptions } from './component-types.js';
import { checkCondition, type Condition, conditionText } from './condition.js';
import { Draft } from './draft.js';
import type { Fields, FieldSpec, Options } from './field.js';
import { buildMembers, checkBoolean, checkOptions, defining, targetNames } from './field.js';
import { PrototypeDef } from './prototype.js';
import { samePlain } from './values/plain.js';
import { LocalType } from './values/scalars.js';
import type { Member } from './values/struct.js';
import type { ValueType } from './values/type.js';

export type * from './component-types.js';
/** @internal */
export { PrototypeDef } from './prototype.js';

type None = Record<never, never>;

const WIRE_HOOKS = ['beforeExtract', 'beforeInject', 'save', 'load'] as const;
const HOOKS = ['convert', 'materialize', ...WIRE_HOOKS] as const;

/** @internal */
export type Hooks = Pick<ComponentOptions<string, None, None, None>, (typeof HOOKS)[number]>;

/** @internal */
export class FieldDef implements Member {
  readonly name: string;
  readonly type: ValueType;
  readonly label: string;
  readonly condition: Condition;
  /** 0 for mandatory. */
  readonly group: number;
  readonly excluded: boolean;
  readonly replicated: boolean;

  constructor(
    component: string,
    { name, type }: Member,
    readonly index: number,
    readonly spec: FieldSpec,
    replicated: boolean,
  ) {
    const { options } = spec;
    this.name = name;
    this.type = type;
    const label = (this.label = `${component}.${name}`);
    this.condition = checkCondition(options.condition, label);
    const group = checkChoice(options.group ?? 'mandatory', ['mandatory', 1, 2, 3, 4, 5, 6], `${label}: group`);
    this.group = typeof group === 'number' ? group : 0;
    this.excluded = type.excluded;
    this.replicated = replicated && !(type instanceof LocalType);
    for (const key of ['persist', 'ownerWrites', 'interpolate']) checkBoolean(options[key], `${label}: ${key}`);
    for (const key of ['intervalMs', 'snap']) {
      checkNumber(options[key] ?? 0, 0, Infinity, `${label}: ${key}`, 'BAD_DEFINITION');
    }
  }

  /** What `t.local` holds is no data of ours, and may contain itself. */
  sameCopy(a: unknown, b: unknown): boolean {
    return this.type instanceof LocalType ? Object.is(a, b) : samePlain(a, b);
  }

  get signature(): string {
    const { index, type, replicated, condition, group, label } = this;
    const writer = this.spec.options.ownerWrites ? ['ownerWrites'] : [];
    return [
      index,
      type.signature,
      replicated,
      conditionText(condition),
      group,
      ...writer,
      ...targetNames(type, label),
    ].join();
  }
}

/** @internal */
export class ComponentDef {
  readonly fields: readonly FieldDef[];
  readonly extras: readonly Member[];
  /** The fields, then the extra fields. */
  readonly members: readonly Member[];
  /** The same with their type hints, and then the hints that name none of them. */
  readonly authored: readonly Member[];
  readonly rpcs: Readonly<Record<string, CallDef>>;
  readonly hooks: Hooks;
  /** Rule N1: it has a replicated field, an RPC or a replication hook. */
  readonly replicated: boolean;
  readonly neverReplicated: boolean;
  readonly defaults: PrototypeDef;
  private readonly byName: ReadonlyMap<string, FieldDef>;

  constructor(
    readonly name: string,
    fields: Options,
    options: Options,
  ) {
    const place = `The component ${name}`;
    checkOptions(options, ['rpcs', 'replicated', 'prototype', 'typeHints', ...HOOKS], place);
    this.neverReplicated = checkBoolean(options.replicated, `${place}: replicated`) === false;
    this.fields = defining(name, () => buildMembers(fields, 0)).map(
      (member, index) => new FieldDef(name, member, index, fields[member.name] as FieldSpec, !this.neverReplicated),
    );
    this.byName = new Map(this.fields.map((field) => [field.name, field]));
    this.extras = defining(`${name} (its prototype)`, () => buildMembers(options.prototype ?? {}, 0));
    const clash = this.extras.find((extra) => this.byName.has(extra.name));
    if (clash) throw badDefinition(`${place} has ${clash.name} both as a field and in its prototype. Rename one.`);
    this.rpcs = this.bind(options.rpcs ?? {}, place);
    this.hooks = hooksOf(options, place);
    const speaks = Object.keys(this.rpcs).length > 0 || WIRE_HOOKS.some((hook) => options[hook]);
    if (speaks && this.neverReplicated) {
      throw badDefinition(`${place} has replicated: false, so its RPCs and hooks would never run. Remove one of them.`);
    }
    this.replicated = speaks || options.replicated === true || this.fields.some((field) => field.replicated);
    this.members = [...this.fields, ...this.extras];
    this.authored = this.withHints(options.typeHints ?? {}, place);
    this.defaults = new PrototypeDef(this, Draft.empty(this));
    Object.freeze(this);
  }

  private withHints(given: unknown, place: string): Member[] {
    const hints = defining(`${this.name} (its type hints)`, () => buildMembers(given, 1));
    if (hints.length > 0 && !this.hooks.convert) {
      throw badDefinition(`${place} has typeHints, but no convert hook that turns them into values. Add one.`);
    }
    const own = this.members.map((member) => hints.find(({ name }) => name === member.name) ?? member);
    return [...own, ...hints.filter((hint) => !own.includes(hint))];
  }

  private bind(rpcs: unknown, place: string): Readonly<Record<string, CallDef>> {
    const fix = "Write rpcs: { name: rpc({}, { to: 'server' }) }";
    if (!isRecord(rpcs)) throw badDefinition(`${place} has ${show(rpcs)} for its RPCs. ${fix}.`);
    const bound = Object.entries(rpcs).map(([name, spec]): [string, CallDef] => {
      if (!(spec instanceof UnboundRpc)) throw badDefinition(`${place} has ${show(spec)} for the RPC ${name}. ${fix}.`);
      return [name, new CallDef(name, this, spec.args, spec.options)];
    });
    return Object.freeze(Object.fromEntries(bound));
  }

  field(name: string): FieldDef | undefined {
    return this.byName.get(name);
  }

  /** Completes "has no field x. …". */
  listFields(): string {
    return this.fields.length > 0 ? `It has ${this.fields.map(({ name }) => name).join(', ')}` : 'It has no fields';
  }

  with(values: unknown): PrototypeDef {
    return this.defaults.with(values);
  }

  optional(): PrototypeDef {
    return this.defaults.optional();
  }

  equals(a: unknown, b: unknown): boolean {
    if (!isRecord(a) || !isRecord(b)) return a === b;
    return this.fields.every((field) => field.sameCopy(a[field.name], b[field.name]));
  }
}

function hooksOf(options: Options, place: string): Hooks {
  for (const hook of HOOKS)
    if (options[hook] !== undefined) checkFunction(options[hook], `${place}: ${hook}`, 'BAD_DEFINITION');
  if (!options.save !== !options.load) throw badDefinition(`${place} has only one of save and load. Give it both.`);
  return Object.freeze(Object.fromEntries(HOOKS.map((hook) => [hook, options[hook]])));
}

/** Declares a component: named, typed fields, with the RPCs and hooks that go with them. */
export function component<
  const Name extends string,
  F extends Fields,
  Rpcs extends Readonly<Record<string, RpcSpec>> = None,
  Extra extends Fields = None,
  Hints extends Fields = None,
>(
  name: Name,
  fields: F,
  options?: ComponentOptions<Name, F, Rpcs, Extra, Hints>,
): Component<Name, F, Rpcs, Extra, Hints> {
  return new ComponentDef(checkName(name, 'A component'), fields, (options ?? {}) as Options) as never;
}
