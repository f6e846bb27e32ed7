/** Replication configs (rule P1), and all that can be checked of one without an object or an entity. */
import { isRecord } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { MAX_DEPTH } from '../limits.js';
import { isReserved } from '../schema/field.js';
import { didYouMean } from '../text/suggest.js';
import { MAX_KEY_BYTES, MAX_PROPERTIES, PROPERTY_TYPES, type PropertyType } from './properties.js';

export const CONFIG_VERSION = 1;
const MAX_INTERVAL_MS = 10_000;

/** How a proxy moves from one value to the next. */
export interface Smoothing {
  /** Radians, which turn the short way round. Each axis of a vector is then an angle. */
  readonly isAngle?: boolean;
  /** True for floats, vectors and colours unless set. */
  readonly interpolate?: boolean;
  /** How long each change takes: 200 unless set. */
  readonly intervalMs?: number;
}

/** One property of a replication config. */
export interface ConfigEntry extends Smoothing {
  /** Names of children, such as `'turret/barrel'`. The object itself unless set. */
  readonly path?: string;
  /** Such as `'visible'` or `'material.color'`. */
  readonly property: string;
  /** That of `field`, or else `'json'`, unless set. */
  readonly type?: PropertyType;
  /** A declared field, such as `'Health.hp'`. Without it the value travels in `Properties`. */
  readonly field?: string;
  /** The key in `Properties`: `'path:property'`, or the property alone, unless set. */
  readonly name?: string;
  /** A method to call instead of reading the property. */
  readonly getter?: string;
  /** A method to call instead of assigning the property. */
  readonly setter?: string;
}

/** The properties of an object that are kept in step, as data. */
export interface ReplicationConfig {
  /** Code may leave it out. Files have it, and so does a config that is read back. */
  readonly version?: 1;
  /** One for each property. */
  readonly entries: readonly ConfigEntry[];
}

type Given = Readonly<Record<string, unknown>>;

export const SMOOTHING_KEYS = ['isAngle', 'interpolate', 'intervalMs'];
/** In the order in which they are saved. */
const ENTRY_KEYS = ['path', 'property', 'type', 'field', 'name', ...SMOOTHING_KEYS, 'getter', 'setter'];
const TEXT_KEYS = ['path', 'property', 'field', 'name', 'getter', 'setter'];
export const SMOOTH_TYPES: readonly unknown[] = ['int', 'float', 'vec2', 'vec3', 'quat', 'color'];
export const ANGLE_TYPES: readonly unknown[] = ['float', 'vec2', 'vec3'];

/** Configs that are frozen and need no second check: one usually serves every instance of a prefab. */
const checked = new WeakSet<object>();

function addressOf({ path, property }: ConfigEntry): string {
  return path ? `${path}:${property}` : property;
}

export function keyOf(entry: ConfigEntry): string {
  return entry.name ?? addressOf(entry);
}

/** Names an entry in errors, whatever state it is in. */
export function placeOf(entry: unknown, index: number): string {
  const isNamed = isRecord(entry) && typeof entry.property === 'string';
  const path = isNamed && typeof entry.path === 'string' ? entry.path : '';
  const address = isNamed ? addressOf({ path, property: entry.property as string }) : '';
  return `Config entry ${index + 1}${address && ` (${JSON.stringify(address.slice(0, MAX_KEY_BYTES))})`}`;
}

export function checkKnown(given: unknown, known: readonly string[], place: string): asserts given is Given {
  if (!isRecord(given)) throw badDefinition(`${place} must be an object, but is ${show(given)}.`);
  const key = Object.keys(given).find((other) => !known.includes(other));
  if (key === undefined) return;
  throw badDefinition(`${place} has no option ${show(key)}.${didYouMean(key, known)} Use one of: ${known.join(', ')}.`);
}

export function checkKey(key: unknown, place: string): string {
  if (typeof key === 'string' && key !== '' && new TextEncoder().encode(key).length <= MAX_KEY_BYTES) return key;
  throw badDefinition(`${place} needs a name of 1 to ${MAX_KEY_BYTES} bytes, but got ${show(key)}.`);
}

export function checkType(type: unknown, place: string): PropertyType {
  if (PROPERTY_TYPES.includes(type as PropertyType)) return type as PropertyType;
  const hint = typeof type === 'string' ? didYouMean(type, PROPERTY_TYPES) : '';
  throw badDefinition(`${place} has the type ${show(type)}.${hint} Use one of: ${PROPERTY_TYPES.join(', ')}.`);
}

/** @param type Undefined while it is not known. */
export function checkSmoothing(given: Given, type: PropertyType | undefined, place: string): void {
  for (const key of ['isAngle', 'interpolate']) {
    if (given[key] === undefined || typeof given[key] === 'boolean') continue;
    throw badDefinition(`${place} needs true or false for ${key}, but got ${show(given[key])}.`);
  }
  const { isAngle, interpolate, intervalMs = 0 } = given;
  if (typeof intervalMs !== 'number' || !(intervalMs >= 0 && intervalMs <= MAX_INTERVAL_MS)) {
    const wanted = `a number from 0 to ${MAX_INTERVAL_MS}`;
    throw badDefinition(`${place} needs ${wanted} for intervalMs, but got ${show(intervalMs)}.`);
  }
  if (type && isAngle && !ANGLE_TYPES.includes(type)) {
    throw badDefinition(`${place} has isAngle, but the type ${type}. Use float, vec2 or vec3, or remove isAngle.`);
  }
  if (type && interpolate && !SMOOTH_TYPES.includes(type)) {
    throw badDefinition(`${place} has interpolate, but the type ${type} has no values in between. Remove it.`);
  }
}

/** A config must not lead from a game's object to what all objects share. */
function checkSteps(steps: readonly string[], what: string, place: string): void {
  if (steps.length > MAX_DEPTH) throw badDefinition(`${place} has a ${what} of more than ${MAX_DEPTH} steps.`);
  for (const step of steps) {
    if (step === '') throw badDefinition(`${place} has an empty name in its ${what}. Fill it in or remove it.`);
    if (!isReserved(step) && step !== 'prototype') continue;
    throw badDefinition(`${place} has ${show(step)} in its ${what}, which JavaScript reserves. Name something else.`);
  }
}

function checkEntry(given: unknown, place: string): ConfigEntry {
  checkKnown(given, ENTRY_KEYS, place);
  const pairs = ENTRY_KEYS.map((key) => [key, given[key]] as const).filter(([, value]) => value !== undefined);
  for (const [key, value] of pairs) {
    if (!TEXT_KEYS.includes(key) || typeof value === 'string') continue;
    throw badDefinition(`${place} needs text for ${key}, but got ${show(value)}.`);
  }
  const copy = Object.freeze(Object.fromEntries(pairs));
  const entry = copy as unknown as ConfigEntry;
  const { path, property, field, name, getter, setter } = entry;
  if (property === undefined) throw badDefinition(`${place} has no property. Name one, as in "property": "visible".`);
  if (path) checkSteps(path.split('/'), 'path', place);
  checkSteps(property.split('.'), 'property', place);
  if (getter !== undefined) checkSteps([getter], 'getter', place);
  if (setter !== undefined) checkSteps([setter], 'setter', place);
  const type = entry.type === undefined ? (field === undefined ? 'json' : undefined) : checkType(entry.type, place);
  checkSmoothing(copy, type, place);
  if (field === undefined) checkKey(keyOf(entry), place);
  else if (name !== undefined) throw badDefinition(`${place} has both a field and a name. Keep one.`);
  else if (!/^.+\..+$/.test(field)) {
    throw badDefinition(`${place} has the field ${show(field)}. Name its component too, as in "Health.hp".`);
  }
  return entry;
}

function claimsOf(entry: ConfigEntry): string[] {
  const target = entry.field === undefined ? `the key ${JSON.stringify(keyOf(entry))}` : `the field ${entry.field}`;
  return [`the property ${JSON.stringify(addressOf(entry))}`, target];
}

/**
 * @param refuse Gets what is wrong with each entry, for a caller that wants more than the first fault.
 * @returns A frozen copy, which is ready for `JSON.stringify`.
 */
export function checkConfig(given: unknown, refuse?: (error: unknown, index: number) => void): ReplicationConfig {
  if (checked.has(given as object)) return given as ReplicationConfig;
  const place = 'A replication config';
  // First, since another version may well have other options.
  if (isRecord(given) && given.version !== undefined && given.version !== CONFIG_VERSION) {
    const isNewer = typeof given.version === 'number' && given.version > CONFIG_VERSION;
    const fix = isNewer ? 'Upgrade Replicore' : `Write "version": ${CONFIG_VERSION}`;
    const cause = `${place} has the version ${show(given.version)}, but this release reads ${CONFIG_VERSION}`;
    throw badDefinition(`${cause}. ${fix}.`);
  }
  checkKnown(given, ['version', 'entries'], place);
  if (!Array.isArray(given.entries)) {
    throw badDefinition(`${place} needs an array for entries, but got ${show(given.entries)}.`);
  }
  if (given.entries.length > MAX_PROPERTIES) {
    throw badDefinition(`${place} has ${given.entries.length} entries, but the limit is ${MAX_PROPERTIES}. Split it.`);
  }
  const entries: ConfigEntry[] = [];
  const claimed = new Map<string, number>();
  for (const [index, raw] of (given.entries as unknown[]).entries()) {
    try {
      const at = placeOf(raw, index);
      const entry = checkEntry(raw, at);
      for (const claim of claimsOf(entry)) {
        if (claimed.has(claim))
          throw badDefinition(`${at} binds ${claim}, as entry ${claimed.get(claim)} does. Keep one.`);
        claimed.set(claim, index + 1);
      }
      entries.push(entry);
    } catch (error) {
      if (!refuse) throw error;
      refuse(error, index);
    }
  }
  const config = Object.freeze({ version: CONFIG_VERSION, entries: Object.freeze(entries) });
  checked.add(config);
  return config;
}
