/** The JSON Schema of a game's asset files, in draft 7, which editors know best. */
import { compareNames } from '../schema/builtins.js';
import type { ComponentDef, PrototypeDef } from '../schema/component.js';
import { FILE_VERSION, type Kind, KINDS } from './declaration.js';
import { CHOICES } from './prefab-file.js';
import { type NameSchema, objectOf, propertiesOf, type Schema } from './value-schema.js';

const NAME = { type: 'string', minLength: 1, maxLength: 200 };
const ENTITY_NAMES = { ...NAME, pattern: '^[^/]+$', not: { enum: ['.', '..'] } };

function ref(name: string): Schema {
  return { $ref: `#/definitions/${name}` };
}

/** Offers the known names but takes any, since a schema is older than the newest file. */
function nameAmong(names: readonly string[]): Schema {
  const any = { type: 'string', minLength: 1 };
  return names.length > 0 ? { anyOf: [{ enum: [...new Set(names)].sort(compareNames) }, any] } : any;
}

function having(properties: Record<string, unknown>): Schema {
  return { type: 'object', properties, required: Object.keys(properties) };
}

function entities(each: Schema, description: string): Schema {
  return { type: 'object', description, propertyNames: ENTITY_NAMES, additionalProperties: each };
}

function head(kind: Kind): Schema {
  return { $schema: { type: 'string' }, version: { const: FILE_VERSION }, [kind]: NAME };
}

export function assetSchema(
  given: Iterable<ComponentDef>,
  prefabs: readonly string[],
  prototypes: readonly PrototypeDef[],
): Schema {
  const components = [...given].sort((a, b) => compareNames(a.name, b.name));
  const names: NameSchema = (kind, of) => {
    if (kind === 'prefab') return ref('prefabName');
    return nameAmong(prototypes.filter(({ component }) => !of || component === of).map(({ label }) => label!));
  };
  const fieldsOf = ({ authored, fields }: ComponentDef): Record<string, Schema> => {
    const settable = authored.filter((_, index) => !fields[index]?.excluded);
    return propertiesOf(settable, names);
  };
  const settings = (keys: Schema): Schema => {
    const each = components.map((component) => {
      const named = names('prototype', component);
      return [component.name, { anyOf: [objectOf({ ...fieldsOf(component), $prototype: named, ...keys }), named] }];
    });
    return objectOf(Object.fromEntries(each) as Schema);
  };
  const entity = {
    extends: ref('prefabName'),
    components: ref('components'),
    children: entities({ anyOf: [ref('prefabName'), ref('entity')] }, 'Prefabs or entities, by name.'),
    addressable: { type: 'boolean', description: 'Whether the entity has an id.' },
  };
  const options = {
    onOwnerLeave: { enum: CHOICES.onOwnerLeave },
    display: objectOf({ owner: { enum: CHOICES.owner }, others: { enum: CHOICES.others } }),
    ownerWrites: { type: 'array', items: ref('componentName') },
    rewind: { type: 'boolean' },
  };
  const children = entities(ref('placement'), 'Changes to the children of the prefab, and more children.');
  const placed = entities({ allOf: [ref('placement'), having({ prefab: true })] }, 'Placed prefabs, by name.');
  const prototype = { component: ref('componentName'), extends: names('prototype'), values: { type: 'object' } };
  const valuesOf = (component: ComponentDef): Schema => ({
    if: having({ component: { const: component.name } }),
    then: { type: 'object', properties: { values: objectOf(fieldsOf(component)) } },
  });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Replicore prefab, map or prototype',
    type: 'object',
    properties: Object.assign({}, ...KINDS.map(head)) as Schema,
    required: ['version'],
    anyOf: KINDS.map((kind) => having({ [kind]: true })),
    allOf: KINDS.map((kind) => ({ if: having({ [kind]: true }), then: ref(kind) })),
    definitions: {
      prefabName: nameAmong(prefabs),
      componentName: { enum: components.map(({ name }) => name) },
      components: settings({ $optional: { type: 'boolean', description: 'It starts switched off.' } }),
      entity: objectOf({
        ...entity,
        inherit: { type: 'boolean', description: "It starts from the base's child of this name." },
      }),
      placement: objectOf({ prefab: ref('prefabName'), with: settings({}), children }),
      prefab: objectOf({ ...head('prefab'), ...entity, ...options }),
      map: objectOf({ ...head('map'), entities: placed }, ['entities']),
      prototype: {
        ...objectOf({ ...head('prototype'), ...prototype }, ['component']),
        allOf: components.map(valuesOf),
      },
    },
  };
}
