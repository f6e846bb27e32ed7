/** Reads a prefab or a named prototype from its file, and builds it as code would. */
import { PrefabDef } from '../assets/prefab.js';
import type { AssetError } from '../assets/site.js';
import { isRecord } from '../checks.js';
import type { ComponentDef, PrototypeDef } from '../schema/component.js';
import type { Cursor } from './cursor.js';
import type { Declaration } from './declaration.js';
import { checkEntityName, cursorOf, HEAD_KEYS, type Reader } from './reader.js';

const ENTITY_KEYS = ['extends', 'components', 'children', 'addressable'];
const PREFAB_KEYS = [...HEAD_KEYS, 'prefab', ...ENTITY_KEYS, 'onOwnerLeave', 'display', 'ownerWrites', 'rewind'];

export const CHOICES = {
  onOwnerLeave: ['despawn', 'keep'],
  owner: ['predicted', 'interpolated'],
  others: ['interpolated', 'simulated'],
};

const BOOLEAN = [true, false];

export function readPrototype({ name, root }: Declaration, reader: Reader): PrototypeDef | undefined {
  root.checkKeys('A prototype', [...HEAD_KEYS, 'prototype', 'component', 'extends', 'values']);
  const [named, extended, given] = [root.at('component'), root.at('extends'), root.at('values')];
  const component = reader.component(named);
  if (!component) return undefined;
  const base = (extended.isGiven && reader.prototype(component, extended)) || component.defaults;
  if (given.isGiven && !isRecord(given.value)) return given.expect('"values"', 'an object');
  const { values } = reader.settings(component, given, []);
  const define = (): PrototypeDef => base.change(values, `The prototype ${name}`, 0).named(name);
  return reader.define(() => given, define);
}

export class PrefabFile {
  /** The paths of the entities that are left out because of a problem, which must not cause more. */
  private readonly omitted = new Set<string>();

  constructor(
    private readonly declaration: Declaration,
    private readonly reader: Reader,
  ) {}

  read(): PrefabDef | undefined {
    const { reader, omitted } = this;
    const { name, root } = this.declaration;
    const [entity, options] = [this.entity(root, name, PREFAB_KEYS), this.options(root)];
    if (!entity || !reader.admit(0, root)) return undefined;
    const locate = (error: AssetError): Cursor | undefined => {
      const { path, missing, option } = error.site;
      if (missing && omitted.has(missing.path)) return undefined;
      const cursor = cursorOf(root, path?.slice(name.length).split('/').slice(1) ?? [], 'components', error);
      return cursor === root ? root.at(option ?? 'prefab') : cursor;
    };
    const prefab = reader.define(locate, (report) => new PrefabDef(name, { ...entity, ...options }, report));
    return prefab && reader.admit(prefab.entries.length, root.at('prefab')) && omitted.size === 0 ? prefab : undefined;
  }

  private options(root: Cursor): Record<string, unknown> {
    const [display, writes] = [root.at('display'), root.at('ownerWrites')];
    if (display.members('"display"', 'an object').length > 0) display.checkKeys('"display"', ['owner', 'others']);
    if (writes.isGiven && !Array.isArray(writes.value))
      writes.expect('"ownerWrites"', 'an array of names of components');
    return {
      onOwnerLeave: root.at('onOwnerLeave').choice('"onOwnerLeave"', CHOICES.onOwnerLeave),
      display: {
        owner: display.at('owner').choice('display.owner', CHOICES.owner),
        others: display.at('others').choice('display.others', CHOICES.others),
      },
      ownerWrites: Array.isArray(writes.value)
        ? writes.inner.flatMap((one) => this.reader.component(one) ?? [])
        : undefined,
      rewind: root.at('rewind').choice('"rewind"', BOOLEAN),
    };
  }

  /** @returns Undefined if a part of it is missing, so that building it would find faults that are not there. */
  private entity(cursor: Cursor, path: string, keys: readonly string[]): object | undefined {
    const meant = cursor.checkKeys(keys === PREFAB_KEYS ? 'A prefab' : 'A child', keys);
    const lacksPart = ENTITY_KEYS.some((key) => meant.includes(key));
    const extended = cursor.at('extends');
    const base = extended.isGiven ? this.reader.prefabs.namedBy(extended) : undefined;
    const components = new Map<ComponentDef, PrototypeDef>();
    for (const given of cursor.at('components').members('"components"', 'an object, such as { "Replicated": {} }')) {
      const component = this.reader.component(given.asName());
      if (component) components.set(component, this.prototype(component, given, path));
    }
    const children = cursor.at('children').members('"children"', 'an object of entities by name');
    const definition = {
      ...(keys !== PREFAB_KEYS && { inherit: cursor.at('inherit').choice('"inherit"', BOOLEAN) }),
      extends: base,
      components: [...components.values()],
      children: Object.fromEntries(children.flatMap((child) => this.child(child, `${path}/${child.key}`))),
      addressable: cursor.at('addressable').choice('"addressable"', BOOLEAN),
    };
    return lacksPart || (extended.isGiven && !base) ? undefined : definition;
  }

  private child(cursor: Cursor, path: string): [string, object][] {
    let child: object | undefined;
    if (typeof cursor.value === 'string') child = this.reader.prefabs.namedBy(cursor);
    else if (!isRecord(cursor.value)) cursor.expect(path, 'the name of a prefab, or an object with "components"');
    else if (cursor.at('prefab').isGiven) {
      cursor
        .at('prefab')
        .failName('In a prefab, a child names its prefab with "extends", and has "components" for its values.');
    } else child = this.entity(cursor, path, [...ENTITY_KEYS, 'inherit']);
    if (checkEntityName(cursor) && child) return [[cursor.key, child]];
    this.omitted.add(path);
    return [];
  }

  private prototype(component: ComponentDef, cursor: Cursor, path: string): PrototypeDef {
    const { base = component.defaults, values } = this.reader.settings(component, cursor, ['$prototype', '$optional']);
    const isOptional = cursor.at('$optional').choice('"$optional"', BOOLEAN);
    const change = (): PrototypeDef => base.change(values, `The prefab ${path}`, 0);
    const prototype = (Object.keys(values).length > 0 && this.reader.define(() => cursor, change)) || base;
    return isOptional ? prototype.optional() : prototype;
  }
}
