/** The writing end of the `limit` codec: each cell is encoded once per tick, and copied to those who see it. */
import type { BenchServer, Entity, Info, Send, Viewer } from '../../adapter.js';
import { toCm, toSteps } from '../units.js';
import { BitWriter } from './bits.js';
import { Columns, RECORD_BYTES } from './columns.js';
import {
  CELL_METRES,
  ENTER,
  HEALTH,
  LEAVE,
  listPerCell,
  removeFrom,
  sideFor,
  SPOT_BITS,
  SPOT_METRES,
  View,
  WAKE,
} from './grid.js';

interface Connection {
  readonly viewer: Viewer;
  spot: number;
  view: View;
}

export class Server implements BenchServer {
  private readonly stream = new BitWriter();
  private readonly packet = new BitWriter();
  private readonly clients: Connection[] = [];
  private joined = 0;
  private readonly side: number;
  private readonly sent: Columns;
  private readonly poses: Int32Array;
  private readonly cellOf: Uint16Array;
  /** Each entity's index among the members of its cell. */
  private readonly slots: Int32Array;
  private readonly isActive: Uint8Array;
  private readonly members: number[][];
  private readonly active: number[][];
  private readonly events: number[][];
  /** The bit of `stream` at which each cell starts. */
  private readonly offsets: Int32Array;

  constructor({ capacity, radius }: Info) {
    this.side = sideFor(radius);
    this.sent = new Columns(capacity);
    this.poses = new Int32Array(4 * capacity);
    this.cellOf = new Uint16Array(capacity);
    this.slots = new Int32Array(capacity);
    this.isActive = new Uint8Array(capacity);
    this.members = listPerCell(this.side);
    this.active = listPerCell(this.side);
    this.events = listPerCell(this.side);
    this.offsets = new Int32Array(this.side * this.side + 1);
  }

  /** Stores a pose, and returns its cell. */
  private store(id: number, x: number, y: number, z: number, yaw: number): number {
    const { poses, side } = this;
    poses[4 * id] = toCm(x);
    poses[4 * id + 1] = toCm(y);
    poses[4 * id + 2] = toCm(z);
    poses[4 * id + 3] = toSteps(yaw);
    return side === 1 ? 0 : ((z / CELL_METRES) | 0) * side + ((x / CELL_METRES) | 0);
  }

  private note(id: number, type: number): void {
    if (this.joined > 0) this.events[this.cellOf[id]].push((id << 3) | type);
  }

  private enter(id: number, cell: number): void {
    this.cellOf[id] = cell;
    this.slots[id] = this.members[cell].push(id) - 1;
    if (this.isActive[id]) this.active[cell].push(id);
    this.note(id, ENTER | this.isActive[id]);
  }

  despawn(id: number): void {
    const cell = this.cellOf[id];
    const last = this.members[cell].pop()!;
    if (last !== id) this.members[cell][(this.slots[last] = this.slots[id])] = last;
    if (this.isActive[id]) removeFrom(this.active[cell], id);
    this.note(id, LEAVE | this.isActive[id]);
  }

  spawn(entity: Entity): void {
    const cell = this.store(entity.id, entity.x, entity.y, entity.z, entity.yaw);
    this.sent.create(entity, this.poses);
    this.isActive[entity.id] = 0;
    this.enter(entity.id, cell);
  }

  move(id: number, x: number, y: number, z: number, yaw: number): void {
    const cell = this.store(id, x, y, z, yaw);
    if (cell !== this.cellOf[id] || !this.isActive[id]) this.relist(id, cell);
  }

  private relist(id: number, cell: number): void {
    if (cell !== this.cellOf[id]) {
      this.despawn(id);
      this.enter(id, cell);
    }
    if (this.isActive[id]) return;
    this.isActive[id] = 1;
    this.active[cell].push(id);
    this.note(id, WAKE);
  }

  setHealth(id: number, health: number): void {
    this.sent.health[id] = health;
    this.note(id, HEALTH);
  }

  connect(viewer: Viewer): void {
    this.clients.push({ viewer, spot: -1, view: new View() });
  }

  private writeEvents(events: number[]): void {
    const { stream, sent } = this;
    stream.reserve(RECORD_BYTES * events.length);
    for (let i = 0; i < events.length; i++) {
      const id = events[i] >> 3;
      const type = events[i] & 7;
      stream.put(1 | (type << 1), 4);
      stream.put(id, sent.idBits);
      if (type < LEAVE) sent.writeWhole(stream, id, type & 1);
      else if (type === HEALTH) stream.put(sent.health[id], 7);
    }
    events.length = 0;
  }

  private writeCell(cell: number): void {
    const { stream, sent, poses } = this;
    const active = this.active[cell];
    if (this.events[cell].length > 0) this.writeEvents(this.events[cell]);
    stream.reserve(12 * active.length + 1);
    stream.put(0, 1);
    let kept = 0;
    for (let i = 0; i < active.length; i++) {
      const id = active[i];
      if (sent.writeStep(stream, id, poses)) active[kept++] = id;
      else this.isActive[id] = 0;
    }
    if (kept < active.length) active.length = kept;
  }

  private writeMember(out: BitWriter, id: number): void {
    out.reserve(RECORD_BYTES);
    out.put(1 | (this.isActive[id] << 1), 2);
    out.put(id, this.sent.idBits);
    this.sent.writeWhole(out, id, this.isActive[id]);
  }

  /** The whole of a cell as it stands after this tick, active entities first and in order. */
  private writeSnapshot(out: BitWriter, cell: number): void {
    for (const id of this.active[cell]) this.writeMember(out, id);
    for (const id of this.members[cell]) if (!this.isActive[id]) this.writeMember(out, id);
    out.reserve(1);
    out.put(0, 1);
  }

  private copySpans(spans: number[]): void {
    const { packet, stream, offsets } = this;
    for (let i = 0; i < spans.length; i += 2) packet.copy(stream, offsets[spans[i]], offsets[spans[i + 1]]);
  }

  private writePacket(client: Connection): Uint8Array {
    const { packet, poses } = this;
    const { follow, radius } = client.viewer;
    const spot = (poses[4 * follow] / (100 * SPOT_METRES)) | ((poses[4 * follow + 2] / (100 * SPOT_METRES)) << 9);
    packet.reset();
    packet.reserve(this.stream.at + 4);
    if (spot === client.spot) {
      packet.put(0, 1);
      this.copySpans(client.view.spans);
    } else {
      const view = View.at(spot, radius, this.side);
      const { shared, rest } = view.split(client.view);
      packet.put(1 | (spot << 1), 1 + SPOT_BITS);
      this.copySpans(shared);
      for (const cell of rest) this.writeSnapshot(packet, cell);
      client.spot = spot;
      client.view = view;
    }
    return packet.finish();
  }

  flush(send: Send): void {
    const { stream, offsets, clients } = this;
    stream.reset();
    for (let cell = 0; cell < offsets.length - 1; cell++) {
      this.writeCell(cell);
      offsets[cell + 1] = stream.bitLength;
    }
    if (this.side > 1) {
      for (let i = 0; i < clients.length; i++) send(i, this.writePacket(clients[i]));
    } else {
      const patch = stream.finish();
      for (let i = 0; i < this.joined; i++) send(i, patch);
      if (this.joined < clients.length) {
        const snapshot = new BitWriter(24 * this.members[0].length + 16);
        this.writeSnapshot(snapshot, 0);
        for (let i = this.joined; i < clients.length; i++) send(i, snapshot.finish());
      }
    }
    this.joined = clients.length;
  }
}
