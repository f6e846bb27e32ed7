/** The protocol: everything that both sides must agree on, numbered and frozen. */
import { checkName, checkNumber } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { Replicated, REPLICATED, TRANSFORMS } from '../schema/builtins.js';
import { CallDef, type Message } from '../schema/calls.js';
import { type ComponentDef, type FieldDef, PrototypeDef } from '../schema/component.js';
import { buildMembers, checkOptions, DEFAULT_PRECISION, defining, type Fields } from '../schema/field.js';
import type { Options, Precision } from '../schema/field.js';
import type { AnyPrefab } from '../schema/handles.js';
import { StructType } from '../schema/values/struct.js';
import type { Catalog, ValueType } from '../schema/values/type.js';
import type { Entry } from './entry.js';
import { byName, gather } from './gather.js';
import type { MapLayout } from './layout.js';
import { Manifest } from './manifest.js';
import type { GameMap, MapDef } from './map.js';
import { AnyMap } from './map-kinds.js';
import type { AssetNames } from './names.js';
import { type ComponentEntry, PrefabDef, prototypesOf } from './prefab.js';
import { assignSimulations, isRewound, ownerWrittenIn, type Simulation, SimulationDef } from './simulation.js';

export interface Space {
  /** The precision of positions: 0.01 unless set. */
  readonly step?: number;
  /** Steps in a full turn of a rotation: 4,096 unless set. */
  readonly angleSteps?: number;
  /** The width of a grid cell. Without it, every client holds the whole world. */
  readonly cell?: number;
  /** How long a correction of a transform glides: 200 unless set. */
  readonly intervalMs?: number;
  /** A correction of a position that is farther than this snaps: 5 unless set. */
  readonly snap?: number;
}

export interface ProtocolDefinition<Join> {
  /** The game's name. Saves carry it too. */
  readonly name: string;
  /** What may be spawned. Prefabs that these or the maps refer to are included too. */
  readonly prefabs: readonly AnyPrefab[];
  /** Ticks a second: 30 unless set. */
  readonly tickRate?: number;
  /** The precision of transforms, and the grid. */
  readonly space?: Space;
  /** What may be loaded. */
  readonly maps?: readonly GameMap[];
  /** Named prototypes. Those that the prefabs and maps use need no listing. */
  readonly prototypes?: readonly Exclude<ComponentEntry, { readonly name: string }>[];
  /** What may be sent. */
  readonly messages?: readonly Message[];
  /** Components that exist once in each world and that every client holds. */
  readonly singletons?: readonly ComponentEntry[];
  /** They run each tick, in this order. */
  readonly simulations?: readonly Simulation[];
  /** Fields that a client sends when it connects. */
  readonly join?: Join;
}

/** All the definitions that a server and its clients must agree on. */
export interface Protocol<Join = unknown> {
  readonly '~join': Join;
  /** The game's name. */
  readonly name: string;
  /** Ticks a second. */
  readonly tickRate: number;
  /** Equal for two builds exactly when they can play together. */
  readonly hash: string;
}

/** @internal */
class Numbered<T extends object> implements Catalog {
  readonly indexOf: ReadonlyMap<T, number>;

  constructor(readonly items: readonly T[]) {
    this.indexOf = new Map(items.map((item, index) => [item, index]));
  }
}

/** @internal */
export class ProtocolDef {
  readonly name: string;
  readonly tickRate: number;
  readonly precision: Precision;
  readonly cell: number | undefined;
  /** The options that smooth the transforms. */
  readonly smoothing: Options;
  readonly simulations: readonly SimulationDef[];
  readonly simulationsOf: ReadonlyMap<Entry, readonly SimulationDef[]>;
  readonly ownerWritten: ReadonlySet<ComponentDef>;
  /** The entries that `server.rewind` moves back. */
  readonly rewound: ReadonlySet<Entry>;
  /** Whether clients send something every tick: it has simulations or owner-written fields. */
  readonly takesInput: boolean;
  readonly join: StructType;
  readonly singletons: readonly PrefabDef[];
  readonly maps: readonly MapLayout[];
  readonly components: Numbered<ComponentDef>;
  readonly entries: Numbered<Entry>;
  readonly calls: Numbered<CallDef>;
  readonly catalogs: { readonly prefab: Numbered<PrefabDef>; readonly prototype: Numbered<PrototypeDef> };
  readonly names: AssetNames;
  readonly manifest: Manifest;
  readonly hash: string;
  private readonly spatialTypes = new Map<FieldDef, ValueType>();

  constructor(definition: Options) {
    const keys = [
      'name',
      'prefabs',
      'tickRate',
      'space',
      'maps',
      'prototypes',
      'messages',
      'singletons',
      'simulations',
      'join',
    ];
    checkOptions(definition, keys, 'A protocol');
    this.name = checkName(definition.name, 'A protocol');
    const place = `The protocol ${this.name}`;
    this.tickRate = checkNumber(definition.tickRate ?? 30, 0.1, 1000, `${place}: tickRate`, 'BAD_DEFINITION');
    ({
      cell: this.cell,
      smoothing: this.smoothing,
      ...this.precision
    } = spaceOf(definition.space ?? {}, `${place}: space`));
    this.join = defining(`${place}: join`, () => new StructType(buildMembers(definition.join ?? {}, 1)));
    const maps = byName(listOf(definition.maps ?? [], AnyMap, `${place}: maps`, 'map') as MapDef[], place, 'maps');
    this.maps = maps.map((map, index) => map.layOut(index, this.cell));
    this.singletons = prototypesOf(definition.singletons ?? [], `${place}: singletons`).map(singletonPrefab);
    const listed = listOf(definition.prefabs, PrefabDef, `${place}: prefabs`, 'prefab');
    const named = listOf(definition.prototypes ?? [], PrototypeDef, `${place}: prototypes`, '.with().named');
    const { prefabs, prototypes, names } = gather([...listed, ...this.singletons, ...named], maps, place);
    this.names = names;
    this.catalogs = { prefab: new Numbered(prefabs), prototype: new Numbered(prototypes) };
    this.entries = new Numbered(prefabs.flatMap(({ entries }) => entries));
    const components = prototypes.map(({ component }) => component);
    this.components = new Numbered(byName(components, place, 'components'));
    const messages = byName(
      listOf(definition.messages ?? [], CallDef, `${place}: messages`, 'message'),
      place,
      'messages',
    );
    const stray = messages.find(({ component }) => component);
    if (stray)
      throw badDefinition(`${place} lists the RPC ${stray.label} as a message. RPCs need no listing: remove it.`);
    const rpcs = this.components.items.flatMap((component) => byName(Object.values(component.rpcs), place, 'RPCs'));
    this.calls = new Numbered([...messages, ...rpcs]);
    this.simulations = [...listOf(definition.simulations ?? [], SimulationDef, `${place}: simulations`, 'simulation')];
    this.simulationsOf = assignSimulations(this.simulations, this.entries.items, place);
    this.ownerWritten = ownerWrittenIn(this.entries.items);
    this.rewound = new Set(this.entries.items.filter((entry) => isRewound(entry, this.simulationsOf)));
    this.takesInput = this.simulations.length + this.ownerWritten.size > 0;
    this.manifest = Manifest.of(this);
    this.hash = this.manifest.hash.toString(16).padStart(14, '0');
    Object.freeze(this);
  }

  /** A field's type at this protocol's precision. */
  typeOf(field: FieldDef): ValueType {
    if (!field.spec.spatial) return field.type;
    if (!this.spatialTypes.has(field)) this.spatialTypes.set(field, field.spec.build(0, this.precision));
    return this.spatialTypes.get(field)!;
  }
}

function spaceOf(space: unknown, place: string): Precision & { cell: number | undefined; smoothing: Options } {
  checkOptions(space, ['step', 'angleSteps', 'cell', 'intervalMs', 'snap'], place);
  const { step, angleSteps, cell, intervalMs, snap } = space as Space;
  const check = (value: number, key: string, min: number, max: number): number =>
    checkNumber(value, min, max, `${place}.${key}`, 'BAD_DEFINITION');
  if (angleSteps !== undefined && !Number.isInteger(angleSteps)) {
    throw badDefinition(`${place}.angleSteps must be a whole number, but is ${show(angleSteps)}.`);
  }
  return {
    step: check(step ?? DEFAULT_PRECISION.step, 'step', 1e-9, 1e9),
    angleSteps: check(angleSteps ?? DEFAULT_PRECISION.angleSteps, 'angleSteps', 4, 2 ** 24),
    cell: cell === undefined ? undefined : check(cell, 'cell', 1e-6, 1e12),
    smoothing: {
      intervalMs: intervalMs === undefined ? undefined : check(intervalMs, 'intervalMs', 0, Infinity),
      snap: snap === undefined ? undefined : check(snap, 'snap', 0, Infinity),
    },
  };
}

function listOf<T>(list: unknown, kind: abstract new (...args: never[]) => T, place: string, maker: string): T[] {
  if (!Array.isArray(list)) throw badDefinition(`${place} must be an array, but is ${show(list)}.`);
  const wrong = list.findIndex((item) => !(item instanceof kind));
  if (wrong < 0) return list as T[];
  throw badDefinition(
    `${place} has ${show(list[wrong])} as number ${wrong + 1}. Make it with ${maker}(), and check its import.`,
  );
}

function singletonPrefab(prototype: PrototypeDef): PrefabDef {
  if (prototype.isOptional || prototype.component === REPLICATED || TRANSFORMS.includes(prototype.component)) {
    throw badDefinition(`${prototype.name} cannot be a singleton as it is given. Use a plain component of your own.`);
  }
  const components = [Replicated.with({ always: true }), prototype];
  return new PrefabDef(`${prototype.name.slice(0, 180)} (singleton)`, { components, onOwnerLeave: 'keep' });
}

/** @internal */
export function protocolOf(given: unknown, place: string): ProtocolDef {
  if (given instanceof ProtocolDef) return given;
  throw badDefinition(`${place} needs what protocol() returns, but got ${show(given)}.`);
}

/** Collects a game's definitions, checks them and hashes them. A client whose hash differs cannot join. */
export function protocol<Join extends Fields = Record<never, never>>(
  definition: ProtocolDefinition<Join>,
): Protocol<Join> {
  return new ProtocolDef(definition as unknown as Options) as never;
}
