/** The entity's end of a property that travels under a key of `Properties`. */
import { badDefinition, ReplicationError } from '../errors.js';
import { INTERVAL_MS } from '../motion/smoothing.js';
import { defOf } from '../schema/builtins.js';
import { buildType } from '../schema/field.js';
import type { Stop } from '../schema/handles.js';
import * as t from '../schema/t.js';
import type { Cell } from '../schema/values/cell.js';
import type { KeyedCell } from '../schema/values/keyed.js';
import { samePlain } from '../schema/values/plain.js';
import type { ValueType } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Smoothing } from './config.js';
import { Properties, type PropertyType } from './properties.js';
import { Ramps } from './ramps.js';
import { axesOf, componentsOf, type Slot, writableTest } from './slot.js';

const PROPERTIES = defOf(Properties);
const [VALUES] = PROPERTIES.fields;

/** When each entity was last teleported, in the worlds where that is watched. */
const teleportTicks = new WeakMap<EntityImpl, number>();
const watched = new WeakSet<Core>();

interface Tagged {
  readonly type: PropertyType;
  readonly value: unknown;
}

export function checkHasProperties(entity: EntityImpl, place: string): void {
  if (componentsOf(entity).includes(PROPERTIES)) return;
  const fix = 'Add Properties to its prefab, or bind the property to a declared field';
  throw badDefinition(`${place} names no field, and ${entity.name} has no Properties to carry it. ${fix}.`);
}

export class KeySlot implements Slot {
  readonly name: string;
  readonly type: ValueType;
  readonly axes: readonly string[] | undefined;
  readonly isWritable: () => boolean;
  private readonly isSmooth: boolean;
  private readonly vector: Record<string, number> = {};
  private ramps: Ramps | undefined = undefined;
  /** The value at which the ramps end. */
  private target: unknown = undefined;
  private seeks: number | undefined = undefined;
  private stopWatching: Stop | undefined = undefined;

  constructor(
    private readonly entity: EntityImpl,
    private readonly key: string,
    private readonly typeName: PropertyType,
    private readonly smoothing: Smoothing,
  ) {
    this.name = `the key ${JSON.stringify(key)}`;
    this.type = buildType((t[typeName] as () => unknown)(), 1);
    this.axes = axesOf(this.type);
    this.isWritable = writableTest(entity, PROPERTIES, VALUES);
    this.isSmooth = smoothing.interpolate ?? (typeName === 'float' || this.axes !== undefined);
  }

  /** Reads one key without copying the map. The result is the same object until the key changes. */
  private tagged(): Tagged | undefined {
    const site = this.entity.siteOf(PROPERTIES);
    const map = site?.store.columns[VALUES.index].raw(site.row) as KeyedCell | undefined;
    return (map?.entries.get(this.key) as Cell | undefined)?.copy() as Tagged | undefined;
  }

  stored(): unknown {
    const tagged = this.tagged();
    return tagged?.type === this.typeName ? tagged.value : undefined;
  }

  drawn(): unknown {
    const tagged = this.tagged();
    if (tagged && tagged.type !== this.typeName) {
      const cause = `It is bound as ${this.typeName} here, but was sent as ${tagged.type}`;
      throw new ReplicationError('BAD_VALUE', `${cause}. Give it the same type on every peer.`);
    }
    const value = tagged?.value;
    if (!this.isSmooth || !this.entity.isProxy) return value;
    this.stopWatching ??= this.watch();
    const { motion, protocol } = this.entity.table.core;
    // What no frame brought is the first value or this client's own, and has nothing to glide from.
    if (!samePlain(value, this.target) || motion.seeks !== this.seeks) this.restart(value);
    this.seeks = motion.seeks;
    if (!this.ramps) return value;
    const numbers = this.ramps.at((motion.drawnTick! * 1000) / protocol.tickRate);
    if (!this.axes) return this.typeName === 'int' ? Math.round(numbers[0]) + 0 : numbers[0];
    for (let i = 0; i < numbers.length; i++) this.vector[this.axes[i]] = numbers[i];
    return this.vector;
  }

  /** Several frames can come in one update, and each change must keep its own tick. */
  private watch(): Stop {
    const { core } = this.entity.table;
    if (!watched.has(core)) core.signals.teleport.add((entity) => teleportTicks.set(entity, core.tick));
    watched.add(core);
    return this.entity.onChange(PROPERTIES, VALUES.name, () => this.arrive());
  }

  private numbersOf(value: unknown): number[] {
    return this.axes?.map((axis) => (value as Record<string, number>)[axis]) ?? [value as number];
  }

  private restart(value: unknown): void {
    const { isAngle, intervalMs = INTERVAL_MS } = this.smoothing;
    const kind = this.typeName === 'quat' ? 'quaternion' : isAngle ? 'angle' : 'plain';
    const tickMs = 1000 / this.entity.table.core.protocol.tickRate;
    this.target = value;
    this.ramps = value === undefined ? undefined : new Ramps(this.numbersOf(value), kind, intervalMs, tickMs);
  }

  private arrive(): void {
    const value = this.stored();
    if (samePlain(value, this.target)) return;
    if (!this.ramps || value === undefined || this.isWritable()) return this.restart(value);
    this.target = value;
    const { nowMs, tick } = this.entity.table.core;
    this.ramps.add(this.numbersOf(value), nowMs, teleportTicks.get(this.entity) === tick);
  }

  private get values(): Map<string, Tagged> {
    return (this.entity.get(PROPERTIES) as { values: Map<string, Tagged> }).values;
  }

  write(value: unknown): void {
    this.values.set(this.key, { type: this.typeName, value });
  }

  close(isRemoved: boolean): void {
    this.stopWatching?.();
    if (isRemoved && this.entity.alive && this.isWritable()) this.values.delete(this.key);
  }
}
