import type { DecodedEntity, Entity } from '../../adapter.js';
import { fromWire } from '../units.js';
import type { BitReader, BitWriter } from './bits.js';

/** The shortest signed distance between two of the 1024 yaw steps. */
const wrapYaw = (steps: number) => (steps << 22) >> 22;

/** An upper bound on the bytes of one whole entity. */
export const RECORD_BYTES = 64;

/**
 * Entity state as both ends of the `limit` codec know it. `motion` holds x, y, z, yaw and then
 * how far each moved in the last tick; only the error of repeating that step is sent.
 */
export class Columns {
  readonly idBits: number;
  readonly health: Uint8Array;
  private readonly motion: Int32Array;
  private readonly kind: Uint8Array;
  private readonly names: string[];

  constructor(capacity: number) {
    this.idBits = 32 - Math.clz32(capacity);
    this.motion = new Int32Array(8 * capacity);
    this.health = new Uint8Array(capacity);
    this.kind = new Uint8Array(capacity);
    this.names = new Array<string>(capacity).fill('');
  }

  /** Starts an entity at rest at `poses[4 * id ...]`. */
  create({ id, health, kind, name }: Entity, poses: Int32Array): void {
    for (let i = 0; i < 4; i++) {
      this.motion[8 * id + i] = poses[4 * id + i];
      this.motion[8 * id + 4 + i] = 0;
    }
    this.health[id] = health;
    this.kind[id] = kind;
    this.names[id] = name;
  }

  writeWhole(out: BitWriter, id: number, moving: number): void {
    const { motion } = this;
    const at = 8 * id;
    out.put(motion[at] | (this.kind[id] << 18), 22);
    out.put(motion[at + 1] | (this.health[id] << 15), 22);
    out.put(motion[at + 2], 18);
    out.put(motion[at + 3], 10);
    if (moving) out.putFour(motion[at + 4], motion[at + 5], motion[at + 6], motion[at + 7]);
    out.putText(this.names[id]);
  }

  readWhole(input: BitReader, id: number, moving: number): void {
    const { motion } = this;
    const at = 8 * id;
    motion[at] = input.get(18);
    this.kind[id] = input.get(4);
    motion[at + 1] = input.get(15);
    this.health[id] = input.get(7);
    motion[at + 2] = input.get(18);
    motion[at + 3] = input.get(10);
    for (let i = 4; i < 8; i++) motion[at + i] = moving ? input.getSigned() : 0;
    this.names[id] = input.getText();
  }

  /** Advances an entity to `poses[4 * id ...]`. Returns false once it has rested for two ticks. */
  writeStep(out: BitWriter, id: number, poses: Int32Array): boolean {
    const { motion } = this;
    const at = 8 * id;
    const x = poses[4 * id];
    const y = poses[4 * id + 1];
    const z = poses[4 * id + 2];
    const yaw = poses[4 * id + 3];
    const dx = x - motion[at];
    const dy = y - motion[at + 1];
    const dz = z - motion[at + 2];
    const turn = wrapYaw(yaw - motion[at + 3]);
    const a = dx - motion[at + 4];
    const b = dy - motion[at + 5];
    const c = dz - motion[at + 6];
    const d = turn - motion[at + 7];
    out.putFour(a, b, c, d);
    motion[at] = x;
    motion[at + 1] = y;
    motion[at + 2] = z;
    motion[at + 3] = yaw;
    motion[at + 4] = dx;
    motion[at + 5] = dy;
    motion[at + 6] = dz;
    motion[at + 7] = turn;
    return (dx | dy | dz | turn | a | b | c | d) !== 0;
  }

  /** The inverse of `writeStep`, with the same result. */
  readStep(input: BitReader, id: number): boolean {
    const { motion } = this;
    const at = 8 * id;
    let any = 0;
    for (let i = at; i < at + 4; i++) {
      const error = input.getSigned();
      const step = motion[i + 4] + error;
      motion[i + 4] = step;
      motion[i] += step;
      any |= step | error;
    }
    motion[at + 3] &= 1023;
    return any !== 0;
  }

  toEntity(id: number): DecodedEntity {
    const [x, y, z, yaw] = this.motion.subarray(8 * id);
    return fromWire({ x, y, z, yaw, health: this.health[id], kind: this.kind[id], name: this.names[id] });
  }
}
