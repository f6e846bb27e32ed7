import type { FurnitureKind, ItemKind } from './kinds.js';
import type { Point, Pose } from './space.js';

export interface FurnitureSpot extends Pose {
  readonly kind: FurnitureKind;
}

export interface ItemSpot extends Point {
  readonly kind: ItemKind;
}

/** A house's pose is the middle of its floor, facing the street. Every position in it is in the town's axes. */
export interface House extends Pose {
  /** Its index in `Town.houses`. */
  readonly id: number;
  /** Along the front wall. */
  readonly width: number;
  readonly depth: number;
  /** Seeds its colours and shape. */
  readonly look: number;
  /** The middle of the doorway, facing out. */
  readonly door: Pose;
  readonly furniture: readonly FurnitureSpot[];
}

export type FixtureKind = 'tree' | 'lamp' | 'stall' | 'fountain';

/** Something outdoors that never moves, and blocks a circle of ground. */
export interface Fixture extends Pose {
  readonly kind: FixtureKind;
  readonly radius: number;
  readonly look: number;
}

/** An axis-aligned piece of a house's wall. */
export interface Wall extends Point {
  readonly halfX: number;
  readonly halfZ: number;
  /** For a doorway, the id of its house. */
  readonly doorOf?: number;
}

export interface Block extends Point {
  readonly kind: 'houses' | 'park' | 'square';
  readonly houses: House[];
  readonly fixtures: Fixture[];
  readonly walls: Wall[];
}

export interface Town {
  /** Row by row, from -z to +z. Streets fill the gaps between them. */
  readonly blocks: readonly Block[];
  readonly houses: readonly House[];
  readonly carts: readonly Pose[];
  readonly items: readonly ItemSpot[];
  /** Where players appear: in the central square, in sight of each other. */
  readonly starts: readonly Pose[];
}
