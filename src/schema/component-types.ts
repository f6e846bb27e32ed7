/** What a game sees of components and their prototypes, and the types that are inferred for them. */
import type { Rpc, RpcSpec } from './calls.js';
import type { CopiedValues, LiveValues } from './field.js';
import type { Authored, AuthoredValues, Written } from './field-types.js';
import type { Entity } from './handles.js';
import type { BitReader, BitWriter } from './streams.js';

/** Any component, whatever its fields. */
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

/** A component's starting values, with any extra data that its instances share. */
export interface ComponentPrototype<C extends AnyComponent = AnyComponent, Optional extends boolean = false> {
  /** The component that it is for. */
  readonly component: C;
  /** Whether it starts switched off. */
  readonly isOptional: Optional;
  /** The name that `named` or its file gave it. */
  readonly label: string | undefined;
  /** Another prototype, with these values laid over this one's. */
  with(values: PrototypeValues<C>): ComponentPrototype<C, Optional>;
  /** The same prototype, but switched off at the start. */
  optional(): ComponentPrototype<C, true>;
  /** Makes it an asset that values and files can refer to by this name. */
  named(name: string): ComponentPrototype<C>;
}

type None = Record<never, never>;

/** What `component` returns: the key for `entity.get`, queries and signals. */
export interface Component<
  Name extends string = string,
  F = None,
  Rpcs = None,
  Extra = None,
  Hints = None,
> extends AnyComponent {
  /** Unique in its protocol. `with` and asset files know it by this. */
  readonly name: Name;
  readonly '~fields': F;
  readonly '~extra': Extra;
  readonly '~hints': Hints;
  /** Its RPCs, by name. */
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
  /** The entity that is being made. It has only the components that come before this one. */
  readonly entity: Entity;
  /** The prototype that the component was filled from. */
  readonly prototype: ComponentPrototype<C, boolean>;
  /** What `world.findPrototype(prototype)` returns. */
  readonly data: PrototypeData<C>;
}

/** The third argument of `component`. */
export interface ComponentOptions<Name extends string, F, Rpcs, Extra, Hints = None> {
  /** What `rpc` returns, by name. */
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
  /** Writes extra data for clients that are about to get the entity. */
  save?(value: LiveValues<F>, writer: BitWriter, entity: Entity): void;
  /** Reads what `save` wrote, on a client, once as the entity arrives. */
  load?(value: LiveValues<F>, reader: BitReader, entity: Entity): void;
}
