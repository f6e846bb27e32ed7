/** The entity's end of a bound property, and that end for a declared field. */
import { badDefinition, show } from '../errors.js';
import { isOwnerColumn } from '../motion/sites.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { NumberType } from '../schema/values/number.js';
import { BoolType, EnumType, LocalType, StringType } from '../schema/values/scalars.js';
import { Rejection, type ValueType } from '../schema/values/type.js';
import { AXES, VectorType } from '../schema/values/vector.js';
import { didYouMean } from '../text/suggest.js';
import type { EntityImpl } from '../world/entity.js';
import type { PropertyType } from './properties.js';

export interface Slot {
  /** Such as `the field Health.hp`. A binding has one slot of each name. */
  readonly name: string;
  readonly type: ValueType;
  /** Set for a vector, whose values are then live objects. Other values are frozen. */
  readonly axes: readonly string[] | undefined;
  /** Whether this peer is the one that says what the value is. */
  isWritable(): boolean;
  /** Both are undefined while there is no value. */
  stored(): unknown;
  drawn(): unknown;
  write(value: unknown): void;
  /** @param isRemoved Whether the property is no longer wanted, as opposed to its object. */
  close?(isRemoved: boolean): void;
}

type Values = Record<string, unknown>;

export function axesOf(type: ValueType): readonly string[] | undefined {
  return type instanceof VectorType ? AXES[type.kind] : undefined;
}

/** @returns What tells whether this peer may write a field now. */
export function writableTest(entity: EntityImpl, component: ComponentDef, field: FieldDef): () => boolean {
  const column = entity.table.storeOf(component)?.columns[field.index];
  if (!entity.isProxy || !column?.store.isItem || !field.replicated) return () => entity.holds(component);
  if (!isOwnerColumn(column)) return () => false;
  return () => entity.holds(component) && entity.table.core.motion.ownsField!(column, entity.row);
}

export class FieldSlot implements Slot {
  readonly name: string;
  readonly type: ValueType;
  readonly axes: readonly string[] | undefined;
  readonly isWritable: () => boolean;
  private readonly isNumeric: boolean;
  /** What `entity.drawn` gave, where that stays the same object for good. */
  private view: Values | undefined = undefined;

  /** @param smooth False to show the newest value, whatever the field's options say. */
  constructor(
    private readonly entity: EntityImpl,
    private readonly component: ComponentDef,
    private readonly field: FieldDef,
    private readonly smooth: boolean,
  ) {
    this.name = `the field ${field.label}`;
    this.type = field.type;
    this.axes = axesOf(field.type);
    this.isWritable = writableTest(entity, component, field);
    this.isNumeric = this.axes !== undefined || field.type instanceof NumberType;
  }

  stored(): unknown {
    const { entity, component, field } = this;
    if (this.isNumeric) return (entity.get(component) as Values | undefined)?.[field.name];
    const site = entity.siteOf(component);
    return site?.store.columns[field.index].copy(site.row);
  }

  drawn(): unknown {
    if (!this.isNumeric || !this.smooth) return this.stored();
    if (this.view) return this.view[this.field.name];
    const { entity } = this;
    const site = entity.siteOf(this.component);
    const view = site && (entity.table.core.motion.drawn?.(entity, site) as Values | undefined);
    if (!view) return this.stored();
    if (!site.store.toggle) this.view = view;
    return view[this.field.name];
  }

  write(value: unknown): void {
    (this.entity.get(this.component) as Values)[this.field.name] = value;
  }
}

/** What the entity has, and what its prefab lets it switch on. */
export function componentsOf({ table, extra }: EntityImpl): ComponentDef[] {
  return [...table.stores.map(({ component }) => component), ...(extra?.loose?.keys() ?? [])];
}

export function findField(entity: EntityImpl, label: string, place: string): [ComponentDef, FieldDef] {
  const all = componentsOf(entity).flatMap((owner) =>
    owner.fields.map((field): [ComponentDef, FieldDef] => [owner, field]),
  );
  const found = all.find(([, field]) => field.label === label);
  if (!found) {
    const labels = all.map(([, field]) => field.label);
    throw badDefinition(
      `${place} has a wrong field: ${entity.name} has no ${show(label)}.${didYouMean(label, labels)}`,
    );
  }
  if (!(found[1].type instanceof LocalType)) return found;
  throw badDefinition(`${place} has a wrong field: ${label} is local, so there is nothing to replicate. Assign it.`);
}

/** The config's word for a field's type. */
export function typeNameOf(type: ValueType): PropertyType {
  if (type instanceof VectorType) return type.kind;
  if (type instanceof NumberType) return type.kind === 'int' ? 'int' : 'float';
  if (type instanceof EnumType) return typeof type.initial === 'string' ? 'string' : 'int';
  return type instanceof BoolType ? 'bool' : type instanceof StringType ? 'string' : 'json';
}

/** Throws if an object's value is of another type. One that is missing or out of range may be put right later. */
export function checkFit({ type }: Slot, value: unknown, entity: EntityImpl, place: string): void {
  if (value === null || value === undefined || Number.isNaN(value)) return;
  try {
    type.accept(value, entity.table.core);
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    const isUnlisted = type instanceof EnumType && typeof value === typeof type.initial;
    if (error.code !== 'BAD_VALUE' || isUnlisted) return;
    const cause = `the value${error.path} ${error.message.split('. ')[0]}`;
    throw badDefinition(`${place} has a wrong type, ${typeNameOf(type)}: ${cause}. Name the type that it has.`);
  }
}
