/** The grid, the views and the event codes on which both ends of the `limit` codec agree. */
import { WORLD } from '../../workloads/types.js';

export const CELL_METRES = Number(process.env.CELL_METRES ?? 32);
/** A view moves in steps of this many metres, and both ends derive its cells from that spot. */
export const SPOT_METRES = 4;
export const SPOT_BITS = 18;
// Event types. The low bit of ENTER and LEAVE says that the entity is on the active list.
export const ENTER = 0;
export const LEAVE = 2;
export const WAKE = 4;
export const HEALTH = 5;

export const sideFor = (radius: number): number => (radius === Infinity ? 1 : WORLD.size / CELL_METRES);
export const listPerCell = (side: number): number[][] => Array.from({ length: side * side }, () => []);

export function removeFrom(list: number[], id: number): void {
  list[list.indexOf(id)] = list[list.length - 1];
  list.pop();
}

function cellIndex(metres: number, side: number): number {
  return Math.min(side - 1, Math.max(0, Math.floor(metres / CELL_METRES))) | 0;
}

/** The cells in view: for each grid row from `top` down, a pair [first, end) of cell numbers. */
export class View {
  top = 0;
  readonly spans: number[] = [];

  static at(spot: number, radius: number, side: number): View {
    const view = new View();
    const x = ((spot & 511) + 0.5) * SPOT_METRES;
    const z = ((spot >> 9) + 0.5) * SPOT_METRES;
    const outer = radius + 0.75 * SPOT_METRES;
    view.top = cellIndex(z - outer, side);
    for (let row = view.top; row <= cellIndex(z + outer, side); row++) {
      const gap = Math.max(0, row * CELL_METRES - z, z - (row + 1) * CELL_METRES);
      const reach = Math.sqrt(outer * outer - gap * gap);
      view.spans.push(row * side + cellIndex(x - reach, side), row * side + cellIndex(x + reach, side) + 1);
    }
    return view;
  }

  /** The spans also in `other`, and the cells that are not. */
  split(other: View): { shared: number[]; rest: number[] } {
    const shared: number[] = [];
    const rest: number[] = [];
    for (let i = 0; i < this.spans.length; i += 2) {
      const j = i + 2 * (this.top - other.top);
      const overlaps = j >= 0 && j < other.spans.length;
      const first = overlaps ? Math.max(this.spans[i], other.spans[j]) : 0;
      const end = overlaps ? Math.min(this.spans[i + 1], other.spans[j + 1]) : 0;
      if (first < end) shared.push(first, end);
      for (let cell = this.spans[i]; cell < this.spans[i + 1]; cell++) if (cell < first || cell >= end) rest.push(cell);
    }
    return { shared, rest };
  }
}
