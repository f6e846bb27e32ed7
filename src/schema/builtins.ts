/** The components that the engine ships. */
import type { Quat, Vec2, Vec3 } from '../math/vectors.js';
import { angleType, numberType, quatType, vectorType } from './builders.js';
import { type AnyComponent, component, type ComponentDef } from './component.js';
import { FieldSpec, type Precision } from './field.js';
import type { VectorField } from './field-types.js';
import * as t from './t.js';
import type { ValueType } from './values/type.js';

type NumberField = ReturnType<typeof t.float>;

/** A field whose precision comes from `protocol({ space })`. */
/* @__NO_SIDE_EFFECTS__ */
function spatial<F>(make: (precision: Precision) => ValueType): F {
  return new FieldSpec({}, [], (_options, _depth, precision) => make(precision), true) as F;
}

const length = spatial<NumberField>(({ step }) => numberType('float', { step }));

/** Makes its entity the root of a node, which reaches clients. `Replicated.with` takes its options. */
export const Replicated = component(
  'Replicated',
  {},
  {
    replicated: true,
    prototype: {
      /** False leaves the entity's children out of the node. */
      recursive: t.bool({ default: true }),
      /** False lets the node stream on its own, whatever its entity's parent is. */
      parentFromEntity: t.bool({ default: true }),
      /** In a map, 'runtime' sends this node and those below it as if they had been spawned. */
      stateOverride: t.enum(['none', 'runtime']),
      /** Every client holds it, wherever it is. */
      always: t.bool(),
      /** A client that has held it keeps it, however far away it goes. */
      stayOnceSeen: t.bool(),
      /** The named container that it starts in. */
      container: t.optional(t.string({ max: 200 })),
      /** If any are named, only views that have joined one of them hold it. */
      audiences: t.list(t.string({ max: 200 }), { max: 256 }),
    },
  },
);

const transforms: ComponentDef[] = [];

/** @internal Each enters itself, so that a bundler can leave out one that the game never names. */
export const TRANSFORMS: readonly ComponentDef[] = transforms;

function transform<C>(given: C): C {
  transforms.push(given as ComponentDef);
  return given;
}

/** Where an entity is in 2D, relative to its parent. `rotation` is in radians. */
export const Transform2D = /* @__PURE__ */ transform(
  /* @__PURE__ */ component('Transform2D', {
    position: spatial<VectorField<Vec2>>(({ step }) => vectorType('vec2', { step })),
    rotation: spatial<NumberField>(({ angleSteps }) => angleType({ steps: angleSteps })),
  }),
);

/** Where an entity is in 3D, relative to its parent. y is up, and `rotation` is a quaternion. */
export const Transform3D = /* @__PURE__ */ transform(
  /* @__PURE__ */ component('Transform3D', {
    position: spatial<VectorField<Vec3>>(({ step }) => vectorType('vec3', { step })),
    rotation: spatial<VectorField<Quat>>(({ angleSteps }) => quatType({ steps: angleSteps })),
  }),
);

/** The third dimension of a 2D entity: where its base is, and how tall it is. */
export const Transform2DVertical = /* @__PURE__ */ component('Transform2DVertical', {
  position: length,
  height: length,
});

/** Names what a renderer should draw for the entity. */
export const View = /* @__PURE__ */ component('View', { asset: /* @__PURE__ */ t.string() });

/** Where an entity came from in a map. The engine fills it for prefabs that list it. */
export const MapEntityLink = component(
  'MapEntityLink',
  { map: t.string({ excludeFromPrototype: true }), path: t.string({ excludeFromPrototype: true }) },
  { replicated: false },
);

/** @internal The definition behind a public component. */
export function defOf(given: AnyComponent): ComponentDef {
  return given as unknown as ComponentDef;
}

/** @internal */
export const REPLICATED = defOf(Replicated);

/** Rule M4. A game's component with one of these names takes that place. */
const FIRST = (
  'Transform2D Transform3D Transform2DVertical PhysicsCollider2D PhysicsBody2D PhysicsCollider3D PhysicsBody3D ' +
  'PhysicsJoints2D PhysicsJoints3D PhysicsCallbacks2D PhysicsCallbacks3D CharacterController2D ' +
  'CharacterController3D NavMeshPathfinder NavMeshSteeringAgent NavMeshAvoidanceAgent NavMeshAvoidanceObstacle ' +
  'View MapEntityLink'
).split(' ');

/** @internal Orders by code point, which `<` does not do beyond the basic plane. */
export function compareNames(a: string, b: string): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    if (a[i] !== b[i]) return a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}

/** @internal */
export function compareMaterialization(a: ComponentDef, b: ComponentDef): number {
  const rank = ({ name }: ComponentDef): number => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  return rank(a) - rank(b) || compareNames(a.name, b.name);
}
