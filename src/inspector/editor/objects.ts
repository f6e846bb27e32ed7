/** Describes the objects that a server has bound, so that a config's paths and properties can be picked from a list. */
import { childrenOf, isData, namesOf } from '../../bindings/access.js';
import { BindingImpl } from '../../bindings/binding.js';
import type { PropertyType } from '../../bindings/properties.js';
import type { Core } from '../../world/core.js';
import { EntityImpl } from '../../world/entity.js';
import { World } from '../../world/world.js';

/** Kinds of object; paths in each; and names, or methods, at each path. */
const MAX_OBJECTS = 64;
const MAX_PATHS = 128;
const MAX_NAMES = 256;
/** Steps of a property such as `material.color`. */
const MAX_STEPS = 2;

export interface Part {
  readonly path: string;
  readonly properties: { readonly name: string; readonly type: PropertyType }[];
  readonly methods: string[];
}

export interface BoundObject {
  readonly name: string;
  readonly parts: readonly Part[];
}

type Holder = Record<string, unknown>;

const AXES: readonly [PropertyType, string][] = [
  ['quat', 'xyzw'],
  ['vec3', 'xyz'],
  ['vec2', 'xy'],
  ['color', 'rgb'],
];

/** A getter may throw, as one does that needs a renderer. */
function peek(holder: Holder, name: string): unknown {
  try {
    return holder[name];
  } catch {
    return undefined;
  }
}

/** Undefined for an object whose members are of more use than the whole. A whole number may not stay one. */
function typeOf(value: unknown): PropertyType | undefined {
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return 'float';
  if (typeof value === 'string') return 'string';
  if (!isData(value) || Array.isArray(value)) return 'json';
  return AXES.find(([, axes]) => [...axes].every((axis) => typeof peek(value, axis) === 'number'))?.[0];
}

function partsOf(object: object): Part[] {
  const parts: Part[] = [];
  const queue: [string, Holder][] = [['', object as Holder]];
  const seen = new Set<unknown>([object]);
  const enter = (above: string, name: unknown, child: Holder): void => {
    if (typeof name !== 'string' || !/^[^/]+$/.test(name) || queue.length >= MAX_PATHS) return;
    if (!seen.has(child)) queue.push([above ? `${above}/${name}` : name, child]);
    seen.add(child);
  };
  for (const [path, owner] of queue) {
    const part: Part = { path, properties: [], methods: [] };
    // In a scene graph, paths follow the children. Elsewhere they follow properties.
    const isGraph = Array.isArray(peek(owner, 'children'));
    const visit = (holder: Holder, lead: string, steps: number): void => {
      for (const name of [...new Set(namesOf(holder))].slice(0, MAX_NAMES)) {
        if (/^_|\.|^(parent|children)$/.test(name)) continue;
        const value = peek(holder, name);
        if (typeof value === 'function' && steps === 1) part.methods.push(name);
        if (typeof value === 'function' || value === undefined || seen.has(value)) continue;
        if (value instanceof EntityImpl || value instanceof World || value instanceof BindingImpl) continue;
        const type = typeOf(value);
        if (type && part.properties.length < MAX_NAMES) part.properties.push({ name: lead + name, type });
        if (!isData(value) || type === 'json') continue;
        // A part of an object may well have an x and a y among its other properties.
        if (!isGraph && steps === 1 && (!type || Object.keys(value).length > 4)) enter(path, name, value);
        else if (steps < MAX_STEPS) visit(value, `${lead}${name}.`, steps + 1);
      }
    };
    visit(owner, '', 1);
    parts.push(part);
    if (isGraph) for (const child of childrenOf(owner)) enter(path, child.name || child.label, child);
  }
  return parts;
}

/** One object for each pair of prefab and class. */
export function boundObjects(cores: readonly Core[]): BoundObject[] {
  const found = new Map<string, object>();
  for (const core of cores) {
    for (const [entity, object] of BindingImpl.boundIn(core)) {
      const name = `${(object.constructor as { name?: string } | undefined)?.name ?? 'Object'} of ${entity.table.entry!.path}`;
      if (!found.has(name) && found.size < MAX_OBJECTS) found.set(name, object);
    }
  }
  return [...found].map(([name, object]) => ({ name, parts: partsOf(object) }));
}
