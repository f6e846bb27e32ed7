/** What the editor's forms offer: the game's components and names, and the values that a file inherits. */
import type { Shape as EntityShape } from '../../assets/entry.js';
import type { PrefabDef } from '../../assets/prefab.js';
import { typeNameOf } from '../../bindings/slot.js';
import { bindableFields } from '../../files/config-check.js';
import type { Definitions } from '../../files/definitions.js';
import type { Game } from '../../files/game.js';
import { JsonDocument } from '../../files/json.js';
import { originOf } from '../../files/origin.js';
import { CHOICES } from '../../files/prefab-file.js';
import { compareNames } from '../../schema/builtins.js';
import type { ComponentDef, PrototypeDef } from '../../schema/component.js';
import { writtenCopy } from '../../schema/values/links.js';
import { Source } from '../../text/source.js';
import { type Shape, shapeOf } from '../shapes.js';
import { jsonOf } from '../values.js';

/** Inherited entities that are described, and prototypes inside prefabs that are offered. */
const MAX_LISTED = 4096;

/** A component as a prefab or a named prototype has it. */
export interface Inherited {
  readonly name: string;
  readonly prototype: string | undefined;
  readonly isOptional: boolean;
  /** In the order of the component's settable fields. */
  readonly values: readonly unknown[];
}

export interface BaseEntity {
  readonly name: string;
  readonly prefab: string | undefined;
  readonly addressable: boolean | undefined;
  readonly components: readonly Inherited[];
  readonly children: readonly BaseEntity[];
}

function settable({ authored, fields }: ComponentDef) {
  return authored.flatMap(({ name, type }, index) =>
    type.excluded || fields[index]?.excluded ? [] : [{ name, type, index }],
  );
}

/** A file cannot set what is excluded, and gives what a custom codec or a local field holds as JSON. */
function inFiles(shape: Shape): Shape {
  if (shape.kind === 'opaque') return { kind: 'json', initial: null };
  if (shape.kind === 'optional') return { ...shape, inner: inFiles(shape.inner) };
  if (shape.kind === 'list') return { ...shape, element: inFiles(shape.element) };
  if (shape.kind === 'map') return { ...shape, key: inFiles(shape.key), value: inFiles(shape.value) };
  if (!('members' in shape) || shape.kind === 'enum') return shape;
  const members = shape.members.filter((member) => !member.shape.excluded);
  return { ...shape, members: members.map((member) => ({ ...member, shape: inFiles(member.shape) })) };
}

function inherited({ name, component, draft, reference, isOptional }: PrototypeDef): Inherited {
  const values = settable(component).map(({ type, index }) => jsonOf(type, writtenCopy(type, draft.raws[index])));
  return { name, prototype: reference.label, isOptional, values };
}

/** Every string among a file's values, some of which name what it starts from. */
function stringsIn(text: string): Set<unknown> {
  const found = new Set<unknown>([new JsonDocument(new Source('', text), () => {}).value]);
  for (const value of found) {
    if (typeof value === 'string') found.add(value.normalize());
    else if (typeof value === 'object' && value !== null) Object.values(value).forEach((inner) => found.add(inner));
  }
  return found;
}

function basesOf(prefabs: readonly PrefabDef[]) {
  let room = MAX_LISTED;
  const describe = (name: string, { prefab, addressable, prototypes, children }: EntityShape): BaseEntity => ({
    name,
    prefab: prefab?.name,
    addressable,
    components: prototypes.map(inherited),
    children: [...children].flatMap((child) => (room-- > 0 ? [describe(...child)] : [])),
  });
  return prefabs.map(({ name, shape, onOwnerLeave }) => ({ ...describe(name, shape), onOwnerLeave, ...shape.motion }));
}

/** @param text Of the file that is open. */
export function catalogOf(game: Game, known: Definitions, text: string) {
  const named = stringsIn(text);
  const prefabs = [...game.prefabs].filter(([name, one]) => originOf(one) || known.prefabs.has(name));
  const prototypes = [...game.prototypes].filter(([name, one]) => originOf(one) || known.prototypes.has(name));
  const inPrefabs = prefabs
    .flatMap(([, { entries }]) => entries.slice(0, MAX_LISTED))
    .slice(0, MAX_LISTED)
    .flatMap(({ path, prototypes }) => prototypes.map(({ name }) => ({ name: `${path}:${name}`, component: name })));
  const byName = (a: { name: string }, b: { name: string }): number => compareNames(a.name, b.name);
  return {
    choices: CHOICES,
    components: [...known.components.values()].sort(byName).map((component) => ({
      name: component.name,
      fields: settable(component).map(({ name, type }) => ({ name, shape: inFiles(shapeOf(type)) })),
      defaults: inherited(component.defaults).values,
    })),
    prefabs: prefabs.map(([name]) => name).sort(compareNames),
    prototypes: prototypes.map(([name, one]) => ({ name, component: one.name })).sort(byName),
    prototypesInPrefabs: inPrefabs.slice(0, MAX_LISTED),
    fields: [...bindableFields(game.components)]
      .map(([name, { type }]) => ({ name, type: typeNameOf(type) }))
      .sort(byName),
    basePrefabs: basesOf(prefabs.filter(([name]) => named.has(name)).map(([, prefab]) => prefab)),
    basePrototypes: prototypes.filter(([name]) => named.has(name)).map(([, prototype]) => inherited(prototype)),
  };
}
