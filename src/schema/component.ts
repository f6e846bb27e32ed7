/** Components, and their prototypes: the values that a prefab starts them with. */
import { checkChoice, checkFunction, checkName, checkNumber, isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { CallDef, type Rpc, type RpcSpec, UnboundRpc } from './calls.js';
import { checkCondition, type Condition, conditionText } from './condition.js';
import { Draft } from './draft.js';
import type { CopiedValues, Fields, FieldSpec, LiveValues, Options } from './field.js';
import { buildMembers, checkBoolean, checkOptions, defining, targetNames } from './field.js';
import type { Authored, AuthoredValues, Written } from './field-types.js';
import type { Entity } from './handles.js';
import { PrototypeDef } from './prototype.js';
import type { BitReader, BitWriter } from './streams.js';
import { samePlain } from './values/plain.js';
import { LocalType } from './values/scalars.js';
import type { Member } from './values/struct.js';
import type { ValueType } from './values/type.js';

/** @internal */
export { PrototypeDef } from './prototype.js';

export interface AnyComponent {
  readonly name: string;
  readonly '~fields': unknown;
  readonly '~extra': unknown;
  readonly '~hints': unknown;
}

/** What `entity.get` returns: assigning to it changes the world. */
export type Accessor<C extends AnyComponent> = LiveValues<C['~fields']>;
/** What `entity.read` returns: a frozen, plain copy. */
export type Snapshot<C extends AnyComponent> = CopiedValues<C['~fields']>;
/** What `findPrototype` returns: a prototype's values and its extra data. */
export type PrototypeData<C extends AnyComponent> = Snapshot<C> & CopiedValues<C['~extra']>;

type Hinted<F, Hints> = { readonly [K in keyof F]?: Authored<K extends keyof Hints ? Hints[K] : F[K]> };
type Settings<F, Extra, Hints> = Hinted<F, Hints> & Hinted<Extra, Hints> & AuthoredValues<Hints>;
type WrittenValues<F, Hints> = { readonly [K in keyof F]: Written<K extends keyof Hints ? Hints[K] : F[K]> };
export type PrototypeValues<C extends AnyComponent> = Settings<C['~fields'], C['~extra'], C['~hints']>;

export interface ComponentPrototype<C extends AnyComponent = AnyComponent, Optional extends boolean = false> {
  readonly component: C;
  readonly isOptional: Optional;
  /** The name that `named` or its file gave it. */
  readonly label: string | undefined;
  with(values: PrototypeValues<C>): ComponentPrototype<C, Optional>;
  optional(): ComponentPrototype<C, true>;
  /** Makes it an asset that values and files can refer to by this name. */
  named(name: string): ComponentPrototype<C>;
}

type None = Record<never, never>;

export interface Component<
  Name extends string = string,
  F = None,
  Rpcs = None,
  Extra = None,
  Hints = None,
> extends AnyComponent {
  readonly name: Name;
  readonly '~fields': F;
  readonly '~extra': Extra;
  readonly '~hints': Hints;
  readonly rpcs: {
    readonly [K in keyof Rpcs]: Rpcs[K] extends RpcSpec<infer Args, infer Returns>
      ? Rpc<Component<Name, F, Rpcs, Extra, Hints>, Args, Returns>
      : never;
  };
  /** A prototype: this component with other starting values. */
  with(values: Settings<F, Extra, Hints>): ComponentPrototype<Component<Name, F, Rpcs, Extra, Hints>>;
  /** A prototype that starts switched off; `add` and `remove` switch it, on clients too. */
  optional(): ComponentPrototype<Component<Name, F, Rpcs, Extra, Hints>, true>;
  /** Compares two snapshots by content. */
  equals(a: CopiedValues<F>, b: CopiedValues<F>): boolean;
}

export interface MaterializeContext<C extends AnyComponent> {
  readonly entity: Entity;
  readonly prototype: ComponentPrototype<C, boolean>;
  /** What `world.findPrototype(prototype)` returns. */
  readonly data: PrototypeData<C>;
}

export interface ComponentOptions<Name extends string, F, Rpcs, Extra, Hints = None> {
  readonly rpcs?: Rpcs;
  /** False keeps the component out of replication; true makes even an empty one an item. */
  readonly replicated?: boolean;
  /** Read-only fields that instances share through their prototype. They are never sent. */
  readonly prototype?: Extra;
  /** Types that authors write in place of those of the fields of the same names, or beside them. They need `convert`. */
  readonly typeHints?: Hints;
  /** Runs when a prototype is made, and returns the values that follow from what its authors wrote. */
  convert?(
    authored: WrittenValues<F, Hints> & WrittenValues<Extra, Hints> & WrittenValues<Hints, None>,
  ): NoInfer<AuthoredValues<F> & AuthoredValues<Extra>>;
  /** Runs on every peer when the component is made, before any signal. */
  materialize?(
    value: LiveValues<F>,
    context: MaterializeContext<Component<Name, F, NoInfer<Rpcs>, Extra, Hints>>,
  ): void;
  /** Runs on the authority each tick, before state is read for sending. */
  beforeExtract?(value: LiveValues<F>, entity: Entity): void;
  /** Runs on a proxy before an update is written into the component. */
  beforeInject?(value: LiveValues<F>, entity: Entity): void;
  /** Writes extra data for clients that are about to get the entity; `load` reads it there, once. */
  save?(value: LiveValues<F>, writer: BitWriter, entity: Entity): void;
  load?(value: LiveValues<F>, reader: BitReader, entity: Entity): void;
}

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
