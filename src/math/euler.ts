/**
 * A quaternion as yaw, pitch and roll in whole steps. Something upright then changes one number, not two or four.
 * Yaw spans two turns, which keeps the quaternion's sign.
 */
import { atan2 } from './atan.js';

/** Above this many steps, sines are computed instead of looked up. */
const TABLE_STEPS = 8192;

/** Three pairs of x and y. */
const points = /* @__PURE__ */ new Float64Array(6);

export class Euler {
  /** Steps per radian. */
  readonly scale: number;
  /** The sine and cosine of each half angle, made when first needed. */
  private table: Float64Array | undefined = undefined;

  constructor(readonly steps: number) {
    this.scale = steps / (2 * Math.PI);
  }

  /** For a quaternion whose x and z are 0. No fraction goes in or out, since a call that is not inlined would box it. */
  putYaw(quat: Float64Array, from: number, out: Float64Array, to: number): void {
    out[to] = Math.floor(2 * atan2(quat[from + 1], quat[from + 3]) * this.scale + 0.5);
  }

  toSteps(quat: Float64Array, from: number, out: Float64Array, to: number): void {
    if (quat[from] !== 0 || quat[from + 2] !== 0) return this.tiltedToSteps(quat, from, out, to);
    this.putYaw(quat, from, out, to);
    out[to + 1] = out[to + 2] = 0;
  }

  /** Works from the sum and the difference of yaw and roll, which stay well defined when looking straight up. */
  private tiltedToSteps(quat: Float64Array, from: number, out: Float64Array, to: number): void {
    const a = quat[from + 3] - quat[from];
    const b = quat[from + 1] + quat[from + 2];
    const c = quat[from + 3] + quat[from];
    const d = quat[from + 1] - quat[from + 2];
    points[0] = a;
    points[1] = b;
    points[2] = c;
    points[3] = d;
    points[4] = Math.sqrt(a * a + b * b);
    points[5] = Math.sqrt(c * c + d * d);
    // One call in a loop is inlined, and three would not be.
    for (let i = 0; i < 6; i += 2) points[i] = atan2(points[i + 1], points[i]);
    const sum = points[0];
    const difference = points[2];
    const pitch = 2 * points[4] - Math.PI / 2;
    out[to] = Math.floor((sum + difference) * this.scale + 0.5);
    out[to + 1] = Math.floor(pitch * this.scale + 0.5);
    out[to + 2] = Math.floor((sum - difference) * this.scale + 0.5);
  }

  toQuat(yaw: number, pitch: number, roll: number, quat: Float64Array, to: number): void {
    if (pitch !== 0 || roll !== 0) return this.tiltedToQuat(yaw, pitch, roll, quat, to);
    quat[to] = quat[to + 2] = 0;
    quat[to + 1] = this.half(yaw, 0);
    quat[to + 3] = this.half(yaw, 1);
  }

  private tiltedToQuat(yaw: number, pitch: number, roll: number, quat: Float64Array, to: number): void {
    const sy = this.half(yaw, 0);
    const cy = this.half(yaw, 1);
    const sp = this.half(pitch, 0);
    const cp = this.half(pitch, 1);
    const sr = this.half(roll, 0);
    const cr = this.half(roll, 1);
    quat[to] = cy * sp * cr + sy * cp * sr;
    quat[to + 1] = sy * cp * cr - cy * sp * sr;
    quat[to + 2] = cy * cp * sr - sy * sp * cr;
    quat[to + 3] = cy * cp * cr + sy * sp * sr;
  }

  /** The sine (0) or cosine (1) of half an angle. */
  private half(count: number, which: number): number {
    const { steps } = this;
    if (steps > TABLE_STEPS || count < -steps || count > steps) return this.compute(count, which);
    return (this.table ?? this.fillTable())[2 * (count + steps) + which];
  }

  private compute(count: number, which: number): number {
    const angle = (count * Math.PI) / this.steps;
    return which === 0 ? Math.sin(angle) : Math.cos(angle);
  }

  private fillTable(): Float64Array {
    this.table = new Float64Array(4 * this.steps + 2).map((_, i) => this.compute((i >> 1) - this.steps, i & 1));
    return this.table;
  }
}
