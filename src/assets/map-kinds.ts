/** Tells maps and their entities from other things without naming their classes, so that only `map()` links those. */
import type { Blueprint } from './entry.js';
import type { MapLayout } from './layout.js';
import type { Placement } from './map.js';

export abstract class AnyMap {
  /** @param index Its number in the protocol. */
  abstract layOut(index: number, cell: number | undefined): MapLayout;
}

/** @internal */
export function isPlacement(blueprint: Blueprint): blueprint is Placement {
  return blueprint.entry !== blueprint;
}
