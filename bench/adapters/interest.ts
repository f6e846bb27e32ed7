import { type Viewer, WORLD } from '../workloads/types.js';

const CELL = 32;
const SIDE = WORLD.size / CELL;
const cellAt = (metres: number) => Math.min(SIDE - 1, Math.max(0, (metres / CELL) | 0));

/**
 * Exact-radius interest on a uniform grid, shared by the adapters whose library has no spatial
 * index. Entities are sorted by cell once per tick, so each grid row is one contiguous scan.
 */
export class Interest {
  /** What the latest `refresh` added to its view. */
  entered: number[] = [];
  /** What the latest `refresh` took from its view. */
  left: number[] = [];
  private readonly x: Float32Array;
  private readonly z: Float32Array;
  private readonly cell: Int16Array;
  private readonly starts: Int32Array;
  private readonly sortedIds: Int32Array;
  private readonly sortedXZ: Float32Array;
  private readonly marks: Int32Array;
  private readonly found: Int32Array;
  private stamp = 0;

  constructor(capacity: number) {
    this.x = new Float32Array(capacity);
    this.z = new Float32Array(capacity);
    this.cell = new Int16Array(capacity).fill(-1);
    this.starts = new Int32Array(SIDE * SIDE + 2);
    this.sortedIds = new Int32Array(capacity);
    this.sortedXZ = new Float32Array(2 * capacity);
    this.marks = new Int32Array(capacity);
    this.found = new Int32Array(capacity);
  }

  place(id: number, x: number, z: number): void {
    this.x[id] = x;
    this.z[id] = z;
    this.cell[id] = cellAt(z) * SIDE + cellAt(x);
  }

  remove(id: number): void {
    this.cell[id] = -1;
  }

  /** Call once per tick, before any `refresh`. */
  sort(): void {
    const { x, z, cell, starts, sortedIds, sortedXZ } = this;
    starts.fill(0);
    for (let id = 0; id < cell.length; id++) if (cell[id] >= 0) starts[cell[id] + 2]++;
    for (let i = 2; i < starts.length; i++) starts[i] += starts[i - 1];
    for (let id = 0; id < cell.length; id++) {
      if (cell[id] < 0) continue;
      const at = starts[cell[id] + 1]++;
      sortedIds[at] = id;
      sortedXZ[2 * at] = x[id];
      sortedXZ[2 * at + 1] = z[id];
    }
  }

  /** Updates `visible` in place: survivors keep their order and newcomers go at the end. */
  refresh({ follow, radius }: Viewer, visible: number[]): void {
    const { starts, sortedIds, sortedXZ, marks, found } = this;
    const cx = this.x[follow];
    const cz = this.z[follow];
    let count = 0;
    for (let row = cellAt(cz - radius), lastRow = cellAt(cz + radius); row <= lastRow; row++) {
      const gap = Math.max(0, row * CELL - cz, cz - (row + 1) * CELL);
      const reach = Math.sqrt(Math.max(0, radius * radius - gap * gap));
      const end = starts[row * SIDE + cellAt(cx + reach) + 1];
      for (let at = starts[row * SIDE + cellAt(cx - reach)]; at < end; at++) {
        const dx = sortedXZ[2 * at] - cx;
        const dz = sortedXZ[2 * at + 1] - cz;
        found[count] = sortedIds[at];
        count += +(dx * dx + dz * dz <= radius * radius);
      }
    }

    const inRange = ++this.stamp;
    const known = ++this.stamp;
    const entered: number[] = (this.entered = []);
    const left: number[] = (this.left = []);
    for (let i = 0; i < count; i++) marks[found[i]] = inRange;
    let kept = 0;
    for (let i = 0; i < visible.length; i++) {
      const id = visible[i];
      if (marks[id] === inRange) visible[kept++] = id;
      else left.push(id);
      marks[id] = known;
    }
    if (kept < visible.length) visible.length = kept;
    for (let i = 0; visible.length < count; i++) {
      if (marks[found[i]] === known) continue;
      entered.push(found[i]);
      visible.push(found[i]);
    }
  }
}
