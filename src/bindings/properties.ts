/** The component that carries bound properties for which no field is declared. */
import { component } from '../schema/component.js';
import * as t from '../schema/t.js';

/** Keys of one entity, and entries of one config. */
export const MAX_PROPERTIES = 1024;
export const MAX_KEY_BYTES = 512;

export const PROPERTY_TYPES = ['bool', 'int', 'float', 'string', 'vec2', 'vec3', 'quat', 'color', 'json'] as const;
/** What a key of `Properties` can hold. */
export type PropertyType = (typeof PROPERTY_TYPES)[number];

/**
 * Holds bound properties that have no declared field, as `{ type, value }` by key. Only the keys that change travel.
 */
export const Properties = component('Properties', {
  values: t.map(
    t.string({ max: MAX_KEY_BYTES }),
    t.union({
      bool: t.bool(),
      int: t.int(),
      float: t.float(),
      string: t.string(),
      vec2: t.vec2(),
      vec3: t.vec3(),
      quat: t.quat(),
      color: t.color(),
      json: t.json(),
    }),
    { max: MAX_PROPERTIES },
  ),
});
