/** Fits one config entry to an object and an entity. It changes neither, so that a refusal leaves all as it was. */
import { badDefinition } from '../errors.js';
import { ANGLE } from '../motion/blend.js';
import { Smoothing } from '../motion/smoothing.js';
import type { FieldDef } from '../schema/component.js';
import type { EntityImpl } from '../world/entity.js';
import type { Store } from '../world/store.js';
import { accessOf } from './access.js';
import { checkSmoothing, type ConfigEntry, keyOf } from './config.js';
import { checkHasProperties, KeySlot } from './key-slot.js';
import { checkFit, FieldSlot, findField, type Slot, typeNameOf } from './slot.js';
import { Tie } from './tie.js';

/** A declared field is drawn by its own options. An entry may repeat them or switch them off, but not differ. */
function checkAgrees(entry: ConfigEntry, store: Store, field: FieldDef, place: string): void {
  const { label, type } = field;
  const declared = typeNameOf(type);
  if (entry.type !== undefined && entry.type !== declared) {
    throw badDefinition(`${place} has a wrong type, ${entry.type}: ${label} is ${declared}. Write that, or no type.`);
  }
  checkSmoothing({ ...entry }, declared, place);
  const refuse = (option: string, fix: string): never => {
    throw badDefinition(
      `${place} has ${option}, but ${label} is drawn as it is declared. ${fix}, or remove ${option}.`,
    );
  };
  const smooth = new Smoothing(store).fields.find(({ column }) => column.field === field);
  if (entry.interpolate && !smooth) refuse('interpolate', 'Give the field that option');
  if (!smooth || entry.interpolate === false) return;
  if (entry.isAngle && smooth.kind !== ANGLE) refuse('isAngle', 'Make it a t.angle');
  if ((entry.intervalMs ?? smooth.intervalMs) !== smooth.intervalMs) refuse('intervalMs', 'Give the field that option');
}

function slotOf(entity: EntityImpl, entry: ConfigEntry, place: string): Slot {
  if (entry.field === undefined) {
    checkHasProperties(entity, place);
    return new KeySlot(entity, keyOf(entry), entry.type ?? 'json', entry);
  }
  const [component, field] = findField(entity, entry.field, place);
  checkAgrees(entry, entity.table.storeOf(component) ?? entity.siteOf(component)!.store, field, place);
  return new FieldSlot(entity, component, field, entry.interpolate !== false);
}

/** @param owner What the entry's path leads to. */
export function tieOf(entity: EntityImpl, owner: object, entry: ConfigEntry, place: string): Tie {
  const slot = slotOf(entity, entry, place);
  const access = accessOf(owner, entry, slot.axes, place);
  let value: unknown;
  try {
    value = access.get?.();
  } catch {
    // An object may not be ready to answer yet. If it never is, that is reported when it is asked in earnest.
  }
  checkFit(slot, value, entity, place);
  if (!access.set && entity.isProxy && !slot.isWritable()) {
    throw badDefinition(`${place} has a wrong property: it is read-only. Name a method as its setter.`);
  }
  return new Tie(entity, slot, access, place);
}
