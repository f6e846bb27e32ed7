/**
 * Numbers a map's entities. Those that start in one container get neighbouring numbers, so that a snapshot can name
 * them all with one run of ids.
 */
import { groundOf } from '../math/vectors.js';
import { compareNames } from '../schema/builtins.js';
import type { MapDef, Placement } from './map.js';

export class MapLayout {
  readonly placements: readonly Placement[];
  /** The number of each top-level placement, in the order of declaration. */
  readonly starts: readonly number[];
  /** For each number, the next one that roots a loadtime node, or the count. */
  readonly nextNode: Int32Array;
  /** The same, but passing over the nodes that start in the same container. */
  readonly nextHome: Int32Array;

  constructor(
    readonly map: MapDef,
    readonly index: number,
    cell: number | undefined,
  ) {
    const sorted = map.groups
      .map((group, declared) => ({ group, declared, ...homeOf(group[0], cell) }))
      .sort(compareHomes);
    const starts: number[] = map.groups.map(() => 0);
    const placements: Placement[] = [];
    const homeStarts = new Set<number>();
    sorted.forEach((home, i) => {
      if (i > 0 && compareHomes(sorted[i - 1], home) !== 0) homeStarts.add(placements.length);
      starts[home.declared] = placements.length;
      for (const placement of home.group) placements.push(placement);
    });
    this.placements = placements;
    this.starts = starts;
    this.nextNode = new Int32Array(placements.length);
    this.nextHome = new Int32Array(placements.length);
    for (let i = placements.length - 1, next = placements.length, nextHome = next; i >= 0; i--) {
      this.nextNode[i] = next;
      this.nextHome[i] = nextHome;
      if (placements[i].options && placements[i].loadtime) next = i;
      if (homeStarts.has(i)) nextHome = next;
    }
  }
}

interface Home {
  readonly names: string;
  readonly row: number;
  readonly column: number;
}

function compareHomes(a: Home, b: Home): number {
  return compareNames(a.names, b.names) || a.row - b.row || a.column - b.column || 0;
}

function homeOf({ options, pose }: Placement, cell: number | undefined): Home {
  const names = JSON.stringify([options?.always, options?.container, options?.audiences]);
  if (!cell || !pose || options?.always || options?.container) return { names: `${names}.`, row: 0, column: 0 };
  const [x, y] = groundOf(pose);
  return { names, row: Math.floor(y / cell), column: Math.floor(x / cell) };
}
