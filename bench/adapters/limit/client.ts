/** The reading end of the `limit` codec. It keeps the same active lists as the server, in the same order. */
import type { BenchClient, DecodedEntity, Info } from '../../adapter.js';
import { BitReader } from './bits.js';
import { Columns } from './columns.js';
import { HEALTH, LEAVE, listPerCell, removeFrom, sideFor, SPOT_BITS, View, WAKE } from './grid.js';

export class Client implements BenchClient {
  private readonly input = new BitReader();
  private view = new View();
  private joined = false;
  private readonly radius: number;
  private readonly side: number;
  private readonly state: Columns;
  /** -1 for an entity that is not held. */
  private readonly cellOf: Int16Array;
  private readonly members: number[][];
  private readonly active: number[][];

  constructor({ capacity, radius }: Info) {
    this.radius = radius;
    this.side = sideFor(radius);
    this.state = new Columns(capacity);
    this.cellOf = new Int16Array(capacity).fill(-1);
    this.members = listPerCell(this.side);
    this.active = listPerCell(this.side);
  }

  private enter(id: number, cell: number, moving: number): void {
    this.state.readWhole(this.input, id, moving);
    this.cellOf[id] = cell;
    if (this.side > 1) this.members[cell].push(id);
    if (moving) this.active[cell].push(id);
  }

  private readEvent(cell: number): void {
    const { input, state } = this;
    const type = input.get(3);
    const id = input.get(state.idBits);
    if (type < LEAVE) this.enter(id, cell, type & 1);
    else if (type === WAKE) this.active[cell].push(id);
    else if (type === HEALTH) state.health[id] = input.get(7);
    else {
      // The entity's new cell may have come earlier in the packet.
      if (this.cellOf[id] === cell) this.cellOf[id] = -1;
      if (this.side > 1) removeFrom(this.members[cell], id);
      if (type & 1) removeFrom(this.active[cell], id);
    }
  }

  private readCell(cell: number): void {
    const { input, state } = this;
    while (input.get(1)) this.readEvent(cell);
    const active = this.active[cell];
    let kept = 0;
    for (let i = 0; i < active.length; i++) if (state.readStep(input, active[i])) active[kept++] = active[i];
    if (kept < active.length) active.length = kept;
  }

  private readSnapshot(cell: number): void {
    const { input } = this;
    while (input.get(1)) {
      const moving = input.get(1);
      this.enter(input.get(this.state.idBits), cell, moving);
    }
  }

  private readSpans(spans: number[]): void {
    for (let i = 0; i < spans.length; i += 2)
      for (let cell = spans[i]; cell < spans[i + 1]; cell++) this.readCell(cell);
  }

  private moveView(view: View): void {
    for (const cell of this.view.split(view).rest) {
      for (const id of this.members[cell]) this.cellOf[id] = -1;
      this.members[cell].length = this.active[cell].length = 0;
    }
    const { shared, rest } = view.split(this.view);
    this.readSpans(shared);
    for (const cell of rest) this.readSnapshot(cell);
    this.view = view;
  }

  receive(bytes: Uint8Array): void {
    const { input } = this;
    input.load(bytes);
    if (this.side === 1) {
      if (this.joined) this.readCell(0);
      else this.readSnapshot(0);
      this.joined = true;
    } else if (input.get(1)) this.moveView(View.at(input.get(SPOT_BITS), this.radius, this.side));
    else this.readSpans(this.view.spans);
  }

  *entities(): Iterable<DecodedEntity> {
    for (let id = 0; id < this.cellOf.length; id++) if (this.cellOf[id] >= 0) yield this.state.toEntity(id);
  }
}
