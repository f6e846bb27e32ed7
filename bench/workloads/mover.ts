import { angleBetween, clamp, TAU, wrapAngle } from './math.js';
import { type Entity, WORLD } from './types.js';

/** Seconds per tick. */
export const DT = 1 / WORLD.hz;

/** A game character: it runs, curves, swerves to a new heading, and now and then stands still. */
export class Mover {
  x: number;
  z: number;
  yaw: number;
  private speed: number;
  private cruise: number;
  private turn = 0;
  private curve = 0;
  /** NaN while it has nowhere to turn to. */
  private heading = NaN;
  private restTicks = 0;

  constructor(
    { x, z, yaw }: Entity,
    private readonly random: () => number,
    /** Multiplies its speed. */
    private readonly pace = 1,
    /** The map's side. */
    private readonly size: number = WORLD.size,
  ) {
    this.x = x;
    this.z = z;
    this.yaw = yaw;
    this.speed = this.cruise = 1.5 + 5.5 * random();
  }

  /** Advances one tick, and returns whether it moved. */
  step(): boolean {
    this.decide();
    this.speed += clamp((this.restTicks > 0 ? 0 : this.cruise) - this.speed, -15 * DT, 10 * DT);
    if (this.speed === 0) return false;

    const error = angleBetween(this.yaw, this.heading);
    if (Math.abs(error) < 0.05) this.heading = NaN;
    const wanted = Number.isNaN(this.heading) ? this.curve : clamp(6 * error, -6, 6);
    this.turn += 0.35 * (wanted - this.turn);
    this.yaw = wrapAngle(this.yaw + this.turn * DT);
    this.x = clamp(this.x + Math.sin(this.yaw) * this.speed * DT * this.pace, 0, this.size - 1);
    this.z = clamp(this.z + Math.cos(this.yaw) * this.speed * DT * this.pace, 0, this.size - 1);
    return true;
  }

  private decide(): void {
    const { random } = this;
    if (this.restTicks > 0) this.restTicks--;
    else if (random() < DT / 15) this.restTicks = Math.round((0.5 + 1.5 * random()) * WORLD.hz);
    if (random() < DT / 8) this.cruise = 1.5 + 5.5 * random();
    if (random() < DT / 2) this.curve = random() < 0.5 ? 0 : 2 * random() - 1;
    if (random() < DT / 6) this.heading = TAU * random();
    const half = this.size / 2;
    if (Math.max(Math.abs(this.x - half), Math.abs(this.z - half)) > half - 8) {
      this.heading = Math.atan2(half - this.x, half - this.z);
    }
  }
}
