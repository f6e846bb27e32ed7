/**
 * The geometry of the grid, in units of one cell.
 *
 * Two margins stop flicker at borders. An entity stays in its cell until it is MARGIN outside it, and a view's cells
 * are chosen around an anchor that trails what it follows by up to LEASH. The farthest thing held is then
 * 2 LEASH + √2 (1 + 2 MARGIN) beyond the radius, which is just under two cells.
 */
import type { Bag } from '../world/bag.js';
import type { Container } from './feed.js';

const MARGIN = 0.125;
const LEASH = 0.115;
/** How near the anchor is pulled when the leash runs out. Less would move it less often, and flicker more easily. */
const SLACK = 0.6 * LEASH;
const HALF_WIDTH = 0.5 + MARGIN;
/** Cells this near the origin have a small integer for a key, which a Map finds fastest. */
const NEAR = 16_384;

export function cellKey(column: number, row: number): number | string {
  const isNear = Math.abs(column) < NEAR && Math.abs(row) < NEAR;
  return isNear ? (column + NEAR) * 2 * NEAR + row + NEAR : `${column},${row}`;
}

export function staysIn(column: number, row: number, x: number, y: number): boolean {
  return Math.abs(x - column - 0.5) <= HALF_WIDTH && Math.abs(y - row - 0.5) <= HALF_WIDTH;
}

/** How far a point is from a cell: 0 inside it. */
export function cellDistance({ column, row }: Container, x: number, y: number): number {
  const [dx, dy] = [Math.max(0, column - x, x - column - 1), Math.max(0, row - y, y - row - 1)];
  return Math.sqrt(dx * dx + dy * dy);
}

/** Whether a circle, whose centre is given from a cell's corner, touches the cell with its margin. */
function reaches(x: number, y: number, radius: number): boolean {
  const overX = Math.abs(x - 0.5) - HALF_WIDTH;
  const overY = Math.abs(y - 0.5) - HALF_WIDTH;
  // Twice the part above zero, without a branch.
  const dx = overX + Math.abs(overX);
  const dy = overY + Math.abs(overY);
  return dx * dx + dy * dy <= 4 * radius * radius;
}

/** The cells that one `view.follow` holds. */
export class Reach {
  private x = NaN;
  private y = NaN;
  /** Where the anchor was before its last move. */
  private lastX = NaN;
  private lastY = NaN;
  private readonly radius: number;

  constructor(radius: number) {
    this.radius = radius + LEASH;
  }

  /** @returns Whether the cells may have changed. */
  moveTo(x: number, y: number): boolean {
    const dx = this.x - x;
    const dy = this.y - y;
    const distance = Math.sqrt(dx * dx + dy * dy);
    if (distance <= LEASH) return false;
    const isJump = !(distance < 1);
    this.lastX = this.x;
    this.lastY = this.y;
    this.x = isJump ? x : x + (dx * SLACK) / distance;
    this.y = isJump ? y : y + (dy * SLACK) / distance;
    return true;
  }

  covers(column: number, row: number): boolean {
    return reaches(this.x - column, this.y - row, this.radius);
  }

  /** Finds the cells that the last move brought into reach or took out of it. @returns False if that is no short cut. */
  collectChanged(cells: ReadonlyMap<number | string, Container>, into: Bag<Container>): boolean {
    const { x, y, lastX, lastY, radius } = this;
    const span = Math.ceil(radius + HALF_WIDTH) + 1;
    const side = 2 * span + 1;
    if (!(side * side <= cells.size && Math.abs(x - lastX) < 1 && Math.abs(y - lastY) < 1)) return false;
    const left = Math.floor(x) - span;
    const top = Math.floor(y) - span;
    for (let down = 0; down < side; down++) {
      for (let across = 0; across < side; across++) {
        const column = left + across;
        const row = top + down;
        if (reaches(x - column, y - row, radius) === reaches(lastX - column, lastY - row, radius)) continue;
        const cell = cells.get(cellKey(column, row));
        if (cell) into.push(cell);
      }
    }
    return true;
  }

  /** Only cells with something in them exist, so a radius may be as large as it likes. */
  collect<C extends Pick<Container, 'column' | 'row'>>(
    cells: ReadonlyMap<number | string, C>,
    into: Pick<Bag<C>, 'push'>,
  ): void {
    const span = Math.ceil(this.radius + HALF_WIDTH);
    const side = 2 * span + 1;
    if (!(side * side <= cells.size)) {
      for (const cell of cells.values()) if (this.covers(cell.column, cell.row)) into.push(cell);
      return;
    }
    const left = Math.floor(this.x) - span;
    const top = Math.floor(this.y) - span;
    for (let down = 0; down < side; down++) {
      for (let across = 0; across < side; across++) {
        const cell = this.covers(left + across, top + down) ? cells.get(cellKey(left + across, top + down)) : undefined;
        if (cell) into.push(cell);
      }
    }
  }
}
