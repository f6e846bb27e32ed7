/** Components, and their prototypes: the values that a prefab starts them with. */
import { checkChoice, checkFunction, checkName, checkNumber, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { CallDef, type Rpc, type RpcSpec, UnboundRpc } from './calls.js';
import { checkCondition, type Condition, conditionText } from './condition.js';
import type { CopiedValues, Fields, FieldSpec, LiveValues, Options, PartialValues } from './field.js';
import { buildMembers, checkBoolean, checkOptions, defining, targetNames } from './field.js';
import type { Entity } from './handles.js';
import type { BitReader, BitWriter } from './streams.js';
import { compareByIdentity, samePlain } from './values/plain.js';
import { Asset } from './values/refs.js';
import { LocalType } from './values/scalars.js';
import { acceptMember, type Member } from './values/struct.js';
import { NO_WORLD, type Raw, type ValueType } from './values/type.js';

export interface AnyComponent {
  readonly name: string;
  readonly '~fields': unknown;
  readonly '~extra': unknown;
}

/** What `entity.get` returns: assigning to it changes the world. */
export type Accessor<C extends AnyComponent> = LiveValues<C['~fields']>;
/** What `entity.read` returns: a frozen, plain copy. */
export type Snapshot<C extends AnyComponent> = CopiedValues<C['~fields']>;
export type PrototypeValues<C extends AnyComponent> = PartialValues<C['~fields']> & PartialValues<C['~extra']>;

export interface ComponentPrototype<C extends AnyComponent = AnyComponent, Optional extends boolean = false> {
  readonly component: C;
  readonly isOptional: Optional;
  with(values: PrototypeValues<C>): ComponentPrototype<C, Optional>;
  optional(): ComponentPrototype<C, true>;
}

type None = Record<never, never>;

export interface Component<Name extends string = string, F = None, Rpcs = None, Extra = None> extends AnyComponent {
  readonly name: Name;
  readonly '~fields': F;
  readonly '~extra': Extra;
  readonly rpcs: {
    readonly [K in keyof Rpcs]: Rpcs[K] extends RpcSpec<infer Args, infer Returns>
      ? Rpc<Component<Name, F, Rpcs, Extra>, Args, Returns>
      : never;
  };
  /** A prototype: this component with other starting values. */
  with(values: PartialValues<F> & PartialValues<Extra>): ComponentPrototype<Component<Name, F, Rpcs, Extra>>;
  /** A prototype that starts switched off; `add` and `remove` switch it, on clients too. */
  optional(): ComponentPrototype<Component<Name, F, Rpcs, Extra>, true>;
  /** Compares two snapshots by content. */
  equals(a: CopiedValues<F>, b: CopiedValues<F>): boolean;
}

export interface MaterializeContext<C extends AnyComponent> {
  readonly entity: Entity;
  readonly prototype: ComponentPrototype<C, boolean>;
}

export interface ComponentOptions<Name extends string, F, Rpcs, Extra> {
  readonly rpcs?: Rpcs;
  /** False keeps the component out of replication; true makes even an empty one an item. */
  readonly replicated?: boolean;
  /** Read-only fields that instances share through their prototype. They are never sent. */
  readonly prototype?: Extra;
  /** Runs on every peer when the component is made, before any signal. */
  materialize?(value: LiveValues<F>, context: MaterializeContext<Component<Name, F, None, Extra>>): void;
  /** Runs on the authority each tick, before state is read for sending. */
  beforeExtract?(value: LiveValues<F>, entity: Entity): void;
  /** Runs on a proxy before an update is written into the component. */
  beforeInject?(value: LiveValues<F>, entity: Entity): void;
  /** Writes extra data for clients that are about to get the entity; `load` reads it there, once. */
  save?(value: LiveValues<F>, writer: BitWriter, entity: Entity): void;
  load?(value: LiveValues<F>, reader: BitReader, entity: Entity): void;
}

const WIRE_HOOKS = ['beforeExtract', 'beforeInject', 'save', 'load'] as const;
const HOOKS = ['materialize', ...WIRE_HOOKS] as const;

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
    this.excluded = checkBoolean(options.excludeFromPrototype, `${label}: excludeFromPrototype`) ?? false;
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
    checkOptions(options, ['rpcs', 'replicated', 'prototype', ...HOOKS], place);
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
    const initial = [...this.fields, ...this.extras].map(({ type }) => type.initial);
    this.defaults = new PrototypeDef(this, initial, false, new Set());
    Object.freeze(this);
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

/** @internal */
export class PrototypeDef extends Asset {
  readonly assetKind = 'prototype';
  readonly name: string;
  /** The values as plain, frozen data. */
  readonly data: Readonly<Record<string, unknown>>;

  /**
   * @param values The fields, then the extra fields.
   * @param given The names that `with` has set.
   */
  constructor(
    readonly component: ComponentDef,
    readonly values: readonly Raw[],
    readonly isOptional: boolean,
    readonly given: ReadonlySet<string>,
  ) {
    super();
    this.name = component.name;
    const entries = this.members.map(({ name, type }, index) => [name, type.copy(values[index], NO_WORLD)]);
    this.data = Object.freeze(Object.fromEntries(entries) as Record<string, unknown>);
    compareByIdentity(this);
    Object.freeze(this);
  }

  get members(): readonly Member[] {
    return [...this.component.fields, ...this.component.extras];
  }

  with(values: unknown, place = `${this.name}.with`): PrototypeDef {
    if (!isRecord(values)) throw badDefinition(`${place} needs an object of values, but got ${show(values)}.`);
    const { members, name: owner } = this;
    const next = [...this.values];
    const given = new Set(this.given);
    for (const [name, value] of Object.entries(values)) {
      const index = members.findIndex((member) => member.name === name);
      if (index < 0) {
        const known = members.map((member) => member.name).join(', ') || 'none';
        throw badDefinition(`${place}: ${owner} has no field ${show(name)}. It has ${known}.`);
      }
      if (this.component.fields[index]?.excluded) {
        const fix = 'Set it when spawning or in materialize, or drop that option';
        throw badDefinition(`${place}: ${owner}.${name} is marked excludeFromPrototype. ${fix}.`);
      }
      if (value === undefined) continue;
      next[index] = defining(`${place}: ${owner}`, () => acceptMember(members[index], value, NO_WORLD, next[index]));
      given.add(name);
    }
    return new PrototypeDef(this.component, next, this.isOptional, given);
  }

  optional(): PrototypeDef {
    return new PrototypeDef(this.component, this.values, true, this.given);
  }

  /** This prototype's own values, laid over those of `base`. */
  over(base: PrototypeDef): PrototypeDef {
    if (base.given.size === 0) return this;
    const values = this.members.map(({ name }, index) => (this.given.has(name) ? this : base).values[index]);
    return new PrototypeDef(this.component, values, this.isOptional, new Set([...base.given, ...this.given]));
  }
}

export function component<
  const Name extends string,
  F extends Fields,
  Rpcs extends Readonly<Record<string, RpcSpec>> = None,
  Extra extends Fields = None,
>(name: Name, fields: F, options?: ComponentOptions<Name, F, Rpcs, Extra>): Component<Name, F, Rpcs, Extra> {
  return new ComponentDef(checkName(name, 'A component'), fields, (options ?? {}) as Options) as never;
}
