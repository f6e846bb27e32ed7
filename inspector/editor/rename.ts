/** Renames a prefab's child, and with it the references that the same file has to it and to what is below it. */
import type { Shape } from '../../src/inspector/shapes.js';
import { isSame, renameKey, setValue } from './edits.js';
import { type Entity, membersOf } from './entities.js';
import type { Catalog } from './review.js';
import { contract, expand } from './values.js';

type Names = readonly string[];

/** @param holder The entity that has the field, where a path that starts with a dot begins. */
export function renamedPath(path: string, holder: Names, renamed: Names, name: string): string {
  const steps = path.split('/');
  const reached = ['.', '..'].includes(steps[0]) ? [...holder] : [];
  const follow = (step: string): string => {
    if (step === '..') reached.pop();
    if (['', '.', '..'].includes(step)) return step;
    reached.push(step);
    return isSame(reached, renamed) ? name : step;
  };
  return steps.map(follow).join('/');
}

/** @param value In its full form. */
function mapPaths(shape: Shape, value: unknown, change: (path: string) => string): unknown {
  const map = (inner: Shape, part: unknown): unknown => mapPaths(inner, part, change);
  const members = membersOf(value);
  if (value === null) return null;
  switch (shape.kind) {
    case 'ref':
      return typeof value === 'string' ? change(value) : value;
    case 'optional':
      return map(shape.inner, value);
    case 'list':
      return (value as unknown[]).map((element) => map(shape.element, element));
    case 'map':
      return (value as unknown[][]).map(([key, inner]) => [map(shape.key, key), map(shape.value, inner)]);
    case 'struct':
      return Object.fromEntries(shape.members.map(({ name, shape }) => [name, map(shape, members[name])]));
    case 'union':
      return { ...members, value: map(shape.members.find(({ name }) => name === members.type)!.shape, members.value) };
    default:
      return value;
  }
}

export function renameChild(text: string, child: Entity, name: string, all: readonly Entity[], catalog: Catalog) {
  let now = text;
  for (const { names, path, written } of all) {
    for (const { name: component, fields } of catalog.components) {
      const values = membersOf(membersOf(written?.components)[component]);
      for (const { name: field, shape } of fields) {
        const given = values[field];
        const old = given === undefined ? undefined : expand(shape, given);
        if (old === undefined) continue;
        const next = mapPaths(shape, old, (one) => renamedPath(one, names, child.names, name));
        if (isSame(old, next)) continue;
        now = setValue(now, [...path, 'components', component, field], contract(shape, next, given));
      }
    }
  }
  return renameKey(now, child.path, name);
}
