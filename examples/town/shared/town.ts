import type { BlockKind, FixtureKind } from './kinds.js';
import type { Point, Pose } from './space.js';

/** A house's pose is the middle of its floor, facing the street. Every position in it is in the town's axes. */
export interface House extends Pose {
  /** Its name in the map. */
  readonly name: string;
  /** Along the front wall. */
  readonly width: number;
  readonly depth: number;
  /** Seeds its colours and shape. */
  readonly look: number;
  /** The middle of the doorway, facing out. */
  readonly door: Pose;
}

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
  /** For a doorway, the name of its house. */
  readonly doorOf?: string;
}

export interface Block extends Point {
  readonly kind: BlockKind;
  readonly houses: House[];
  readonly fixtures: Fixture[];
  readonly walls: Wall[];
}

export interface Town {
  /** Row by row, from -z to +z. Streets fill the gaps between them. */
  readonly blocks: readonly Block[];
  readonly houses: readonly House[];
  /** Where they start out parked. */
  readonly carts: readonly Pose[];
  /** Where players appear: in the central square, in sight of each other. */
  readonly starts: readonly Pose[];
}
