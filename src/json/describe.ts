/** The definitions as a welcome gives them to a peer that has none. */
import type { Entry } from '../assets/entry.js';
import type { ProtocolDef } from '../assets/protocol.js';
import { isOwnerWritten, type SimulationDef } from '../assets/simulation.js';
import { INTERVAL_MS } from '../motion/smoothing.js';
import { REPLICATED } from '../schema/builtins.js';
import type { CallDef } from '../schema/calls.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { CustomType } from '../schema/values/custom.js';
import { JsonType } from '../schema/values/json.js';
import { KeyedType } from '../schema/values/keyed.js';
import { ListType } from '../schema/values/list.js';
import { NumberType } from '../schema/values/number.js';
import { AssetType, RefType } from '../schema/values/refs.js';
import { BytesType, EnumType, LocalType, StringType } from '../schema/values/scalars.js';
import { type Member, StructType } from '../schema/values/struct.js';
import { NO_WORLD, type Scope, type ValueType } from '../schema/values/type.js';
import { OptionalType, UnionType } from '../schema/values/union.js';
import { VectorType } from '../schema/values/vector.js';
import type { JsonObject, Values } from './values.js';

function byName<T extends { readonly name: string }>(items: readonly T[], describe: (item: T) => unknown): JsonObject {
  return Object.fromEntries(items.map((item) => [item.name, describe(item)]));
}

/** Only the bounds that the game has set. */
function rangeOf({ kind, min, max, clamp, step }: NumberType): JsonObject {
  const widest = new NumberType({ kind, step });
  return {
    min: min > widest.min ? min : undefined,
    max: max < widest.max ? max : undefined,
    clamp: clamp || undefined,
    step: step?.size,
  };
}

function targetOf({ targets }: ValueType): string | undefined {
  return (targets[0]?.() as ComponentDef | undefined)?.name;
}

class Describer {
  private readonly scope: Scope;

  constructor(
    private readonly protocol: ProtocolDef,
    private readonly values: Values,
    private readonly simulations: ReadonlyMap<string, SimulationDef>,
  ) {
    this.scope = { ...NO_WORLD, catalogs: protocol.catalogs };
  }

  all(): JsonObject {
    const { protocol, values, scope } = this;
    const { name, hash, tickRate, components, catalogs, calls, names } = protocol;
    const prototypes = catalogs.prototype.items
      .filter(({ label }) => label !== undefined)
      .map((one) => [
        one.label,
        { component: one.name, values: values.membersToJson(one.members, names.dataOf(one), scope) },
      ]);
    const simulations = [...this.simulations].map(([key, { input }]) => [key, { input: this.members(input.members) }]);
    return {
      name,
      hash,
      tickRate,
      components: byName(
        components.items.filter((component) => component !== REPLICATED),
        (component) => this.component(component),
      ),
      prefabs: byName(catalogs.prefab.items, ({ entries }) => this.entry(entries[0])),
      prototypes: Object.fromEntries(prototypes),
      messages: byName(
        calls.items.filter(({ component }) => !component),
        (def) => this.call(def),
      ),
      simulations: Object.fromEntries(simulations),
    };
  }

  private component({ fields, replicated, rpcs }: ComponentDef): JsonObject {
    return {
      fields: byName(
        fields.filter(({ type }) => !(type instanceof LocalType)),
        (field) => this.field(field),
      ),
      replicated,
      rpcs: byName(Object.values(rpcs), (def) => this.call(def)),
    };
  }

  private field(field: FieldDef): JsonObject {
    const type = this.protocol.typeOf(field);
    const described = { ...this.type(type), default: this.initial(type), interpolate: false };
    const element = type instanceof VectorType ? type.element : type;
    if (!(element instanceof NumberType) || !field.replicated) return described;
    const { spatial, options: own } = field.spec;
    const options = spatial ? this.protocol.smoothing : own;
    if (!(options.interpolate ?? !element.discrete)) return described;
    // A transform's snap distance is a length, which says nothing about its rotation.
    const isTurn = spatial && (element.isAngle || (type instanceof VectorType && type.kind === 'quat'));
    const { intervalMs = INTERVAL_MS, snap = Infinity } = options as { intervalMs?: number; snap?: number };
    return {
      ...described,
      interpolate: true,
      intervalMs: Math.min(intervalMs, Number.MAX_SAFE_INTEGER),
      snap: isTurn || snap === Infinity ? undefined : snap,
    };
  }

  private initial(type: ValueType): unknown {
    return this.values.toJson(type, type.copy(type.initial, this.scope), this.scope);
  }

  private members(members: readonly Member[]): JsonObject {
    return byName(members, ({ type }) => ({
      ...this.type(type),
      default: type.omittable ? this.initial(type) : undefined,
    }));
  }

  private type(type: ValueType): JsonObject {
    if (type instanceof NumberType)
      return { type: type.isDeadline ? 'deadline' : type.isAngle ? 'angle' : type.kind, ...rangeOf(type) };
    if (type instanceof VectorType) return { type: type.kind, ...rangeOf(type.element) };
    if (type instanceof EnumType) return { type: 'enum', members: type.members };
    if (type instanceof RefType) return { type: 'ref', component: targetOf(type) };
    if (type instanceof AssetType) return { type: `${type.kind}Ref`, component: targetOf(type) };
    if (type instanceof OptionalType) return { type: 'optional', value: this.type(type.inner) };
    if (type instanceof ListType) {
      const element = this.type(type.element);
      return type.fixed ? { type: 'array', element, length: type.max } : { type: 'list', element, max: type.max };
    }
    if (type instanceof KeyedType) {
      const [key, max] = [this.type(type.key), type.max];
      return type.value ? { type: 'map', key, value: this.type(type.value), max } : { type: 'set', element: key, max };
    }
    if (type instanceof UnionType)
      return { type: 'union', members: this.members(type.shapes.map(([one], i) => ({ ...one, name: type.tags[i] }))) };
    // A signature starts with the name of its function in `t`.
    const [name] = /^\w+/.exec(type.signature)!;
    if (type instanceof StructType) {
      return name === 'flags'
        ? { type: name, names: type.members.map((member) => member.name) }
        : { type: name, members: this.members(type.members) };
    }
    const isSized =
      type instanceof StringType || type instanceof BytesType || type instanceof JsonType || type instanceof CustomType;
    return { type: name, max: isSized ? type.max : undefined };
  }

  private call({ args, to, reliable, component, fromAnyone, returns }: CallDef): JsonObject {
    const from = component && to === 'server' ? (fromAnyone ? 'anyone' : 'owner') : undefined;
    return { args: this.members(args.members), to, reliable, from, returns: returns && this.type(returns) };
  }

  private entry(entry: Entry): JsonObject {
    const prototypes = entry.prototypes.filter(({ component }) => component !== REPLICATED);
    const written = prototypes.map(({ name, component }): [string, string[]] => [
      name,
      component.fields.filter((field) => isOwnerWritten(entry, component, field)).map((field) => field.name),
    ]);
    const own = this.protocol.simulationsOf.get(entry) ?? [];
    return {
      entry: entry.path,
      prefab: entry.prefab?.name ?? null,
      base: entry.prefab?.base?.name ?? null,
      isNode: entry.options !== undefined,
      components: prototypes.map(({ name }) => name),
      optional: prototypes.filter(({ isOptional }) => isOptional).map(({ name }) => name),
      ownerWrites: Object.fromEntries(written.filter(([, fields]) => fields.length > 0)),
      simulations: [...this.simulations].filter(([, one]) => own.includes(one)).map(([name]) => name),
      children: byName(entry.children, (child) => this.entry(child)),
    };
  }
}

export function describe(
  protocol: ProtocolDef,
  values: Values,
  simulations: ReadonlyMap<string, SimulationDef>,
): JsonObject {
  return new Describer(protocol, values, simulations).all();
}
