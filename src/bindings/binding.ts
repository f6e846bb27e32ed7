/** Ties the properties of any engine's object to an entity (rule P1). */
import { checkFunction, checkKeys } from '../checks.js';
import { badArgument, badDefinition, ReplicationError, show } from '../errors.js';
import type { Color, Quat, Vec2, Vec3 } from '../math/vectors.js';
import { type Accessor, type AnyComponent, ComponentDef } from '../schema/component.js';
import type { Input } from '../schema/field.js';
import type { Entity, FieldName, Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { EntityImpl } from '../world/entity.js';
import { fieldOf } from '../world/failures.js';
import { GONE } from '../world/flags.js';
import { type Access, type ChildFinder, follow } from './access.js';
import { checkConfig, checkKey, checkKnown, checkSmoothing, checkType, placeOf } from './config.js';
import { type ReplicationConfig, type Smoothing, SMOOTHING_KEYS } from './config.js';
import { tieOf } from './entry-tie.js';
import { checkHasProperties, KeySlot } from './key-slot.js';
import type { PropertyType } from './properties.js';
import { FieldSlot, findField, type Slot } from './slot.js';
import { Tie } from './tie.js';

interface ValueOfType {
  bool: boolean;
  int: number;
  float: number;
  string: string;
  vec2: Vec2;
  vec3: Vec3;
  quat: Quat;
  color: Color;
}

/** How a property is read and written. A peer that only sends needs only `get`, and one that only shows, only `set`. */
export interface PropertyAccess<Value, Given = Value> {
  /** Reads the object's value, on a peer that may write the field. */
  readonly get?: () => Given;
  /** Runs when the value has changed. It may keep and edit what it is given. */
  readonly set?: (value: Value) => unknown;
}

/** The options of `bind`. */
export interface BindOptions {
  /** The properties to bind at once. */
  readonly config?: ReplicationConfig;
  /** Finds a child for a config's paths. Unless set: the one of that name in `children`, or else that property. */
  child?(this: void, parent: object, name: string): unknown;
}

/** An object that `bind` has attached to an entity. */
export interface Binding {
  /** Frozen, and ready for `JSON.stringify`. Assigning one with a wrong entry throws, and the old one stays. */
  config: ReplicationConfig;
  /** Binds a declared field. */
  register<C extends AnyComponent, F extends FieldName<C>>(
    component: C,
    field: F,
    property: PropertyAccess<Accessor<C>[F], Input<C['~fields'][F]>>,
  ): Stop;
  /** Binds a key of `Properties`. */
  register<T extends keyof ValueOfType>(
    key: string,
    property: { readonly type: T } & Smoothing &
      PropertyAccess<ValueOfType[T], T extends 'color' ? Omit<Color, 'a'> & { a?: number } : ValueOfType[T]>,
  ): Stop;
  register<Value>(key: string, property: { readonly type?: 'json' } & PropertyAccess<Value>): Stop;
  /** Lets go of the object, as a despawn does. The entity keeps its values. */
  unbind(): void;
}

/** A tie from a config, with what it was made from. */
interface Configured {
  readonly text: string;
  readonly owner: object;
  readonly tie: Tie;
}

/** The bindings of each world that has any. */
const registries = new WeakMap<Core, Set<BindingImpl>>();

function registryOf(core: Core): Set<BindingImpl> {
  let registry = registries.get(core);
  if (registry) return registry;
  const all = (registry = new Set<BindingImpl>());
  registries.set(core, all);
  core.signals.send.add(() => all.forEach((binding) => binding.run(true)));
  core.signals.draw.add(() => all.forEach((binding) => binding.run(false)));
  return registry;
}

function accessFrom(given: unknown, known: readonly string[], place: string): Access {
  checkKnown(given, [...known, 'get', 'set'], place);
  const { get, set } = given;
  if (get === undefined && set === undefined)
    throw badDefinition(`${place} has neither get nor set. Give it one or both.`);
  if (get !== undefined) checkFunction(get, `${place}: get`, 'BAD_DEFINITION');
  if (set !== undefined) checkFunction(set, `${place}: set`, 'BAD_DEFINITION');
  return { get, set } as Access;
}

/** @internal */
export class BindingImpl {
  #config = checkConfig({ entries: [] });
  #configured: readonly Configured[] = [];
  #registered: readonly Tie[] = [];
  /** Both kinds. It is replaced on every change, so that callbacks may make one. */
  #ties: readonly Tie[] = [];
  #isBound = true;
  readonly #entity: EntityImpl;
  readonly #object: object;
  readonly #child: ChildFinder | undefined;

  constructor(entity: EntityImpl, object: object, { config, child }: BindOptions) {
    this.#entity = entity;
    this.#object = object;
    this.#child = child;
    if (config !== undefined) this.config = config;
    registryOf(entity.table.core).add(this);
  }

  /** What is bound in a world, for tools. */
  static *boundIn(core: Core): Generator<[EntityImpl, object]> {
    for (const binding of registries.get(core) ?? []) yield [binding.#entity, binding.#object];
  }

  get config(): ReplicationConfig {
    return this.#config;
  }

  set config(given: ReplicationConfig) {
    this.#checkBound();
    const config = checkConfig(given);
    const old = new Map(this.#configured.map((configured) => [configured.text, configured]));
    const next = config.entries.map((entry, index): Configured => {
      const [place, text] = [placeOf(entry, index), JSON.stringify(entry)];
      const owner = follow(this.#object, entry.path ?? '', this.#child, place);
      // An entry that stays goes on gliding, and its setter is not told again what it knows.
      if (old.get(text)?.owner === owner) return old.get(text)!;
      const tie = tieOf(this.#entity, owner, entry, place);
      checkFree(tie.slot, this.#registered, place);
      return { text, owner, tie };
    });
    const [kept, names] = [new Set(next), new Set(next.map(({ tie }) => tie.slot.name))];
    for (const gone of this.#configured) if (!kept.has(gone)) gone.tie.close(!names.has(gone.tie.slot.name));
    this.#config = config;
    this.#configured = next;
    this.#collect();
  }

  register(first: unknown, second: unknown, third?: unknown): Stop {
    this.#checkBound();
    const entity = this.#entity;
    if (first instanceof ComponentDef) {
      const { label } = fieldOf(first, second, 'binding.register');
      const place = `The property for ${label}`;
      const slot = new FieldSlot(entity, ...findField(entity, label, place), true);
      return this.#add(slot, accessFrom(third, [], place), place);
    }
    const key = checkKey(first, 'binding.register, unless it is given a component,');
    const place = `The property ${JSON.stringify(key)}`;
    const access = accessFrom(second, ['type', ...SMOOTHING_KEYS], place);
    const options: Smoothing & { type?: PropertyType } = { ...(second as object) };
    const type = checkType(options.type ?? 'json', place);
    checkSmoothing({ ...options }, type, place);
    checkHasProperties(entity, place);
    return this.#add(new KeySlot(entity, key, type, options), access, place);
  }

  #add(slot: Slot, access: Access, place: string): Stop {
    checkFree(slot, this.#ties, place);
    const tie = new Tie(this.#entity, slot, access, place);
    this.#registered = [...this.#registered, tie];
    this.#collect();
    return () => {
      if (!this.#registered.includes(tie)) return;
      tie.close(true);
      this.#registered = this.#registered.filter((other) => other !== tie);
      this.#collect();
    };
  }

  #collect(): void {
    this.#ties = [...this.#configured.map(({ tie }) => tie), ...this.#registered];
  }

  #checkBound(): void {
    this.#entity.checkLive();
    if (this.#isBound) return;
    throw new ReplicationError('DEAD_HANDLE', `This binding of ${this.#entity.name} was ended. Call bind again.`);
  }

  run(isSending: boolean): void {
    if (this.#entity.life === GONE) return this.unbind();
    const ties = this.#ties;
    for (let i = 0; i < ties.length; i++) ties[i].run(isSending);
  }

  unbind(): void {
    for (const tie of this.#ties) tie.close(false);
    this.#isBound = false;
    this.#configured = this.#registered = this.#ties = [];
    registryOf(this.#entity.table.core).delete(this);
  }
}

function checkFree({ name }: Slot, others: readonly Tie[], place: string): void {
  if (others.some(({ slot }) => slot.name === name))
    throw badDefinition(`${place} binds ${name} a second time. Keep one.`);
}

/** Keeps properties of `object` in step with an entity of a server or a client, until it is despawned. */
export function bind(entity: Entity, object: object, options: BindOptions = {}): Binding {
  const given: unknown = entity;
  if (!(given instanceof EntityImpl)) throw badArgument(`bind needs an entity, but got ${show(given)}.`);
  given.checkLive();
  const { isClient, tracking } = given.table.core;
  if (!isClient && !tracking) {
    throw badArgument(
      `bind got ${given.name} of a world that stands alone and never ticks. Use a server's or a client's.`,
    );
  }
  if (typeof object !== 'object' || object === null)
    throw badArgument(`bind needs an object, but got ${show(object)}.`);
  checkKeys(options, ['config', 'child'], 'bind', 'BAD_ARGUMENT');
  if (options.child !== undefined) checkFunction(options.child, 'bind: child');
  return new BindingImpl(given, object, options);
}
