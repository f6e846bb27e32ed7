import { BLOCKS, BLOCK_SIZE, STREET_WIDTH, blockIndexAt, streetCentre } from '../shared/grid.js';
import { CART_RADIUS } from '../shared/kinds.js';
import { Random } from '../shared/random.js';
import { clamp, wrapAngle, type Point } from '../shared/space.js';
import type { Town } from '../shared/town.js';

const TURN_RATE = 4;
const ARRIVAL = 0.4;
/** Room kept from kerbs and fixtures, enough for the curve of a turn. */
const CLEARANCE = 0.8;
const LANE = STREET_WIDTH / 2 - CLEARANCE;
const ON_STREET = -1;

interface Obstacle extends Point {
  readonly radius: number;
}

/**
 * Walks villagers from one crossing to the next, and about the squares. Each leg is a straight line that is
 * known to be clear when it is chosen, so a tick needs no collision tests.
 */
export class Wander {
  readonly x: Float64Array;
  readonly z: Float64Array;
  /** In [-π, π]. */
  readonly yaw: Float64Array;
  /** A fixed number in [0, 255] for each villager's appearance. */
  readonly look: Uint8Array;

  private readonly random: Random;
  /** By block: its fixtures, and the places where carts start out parked. */
  private readonly obstacles: Obstacle[][];
  private readonly goalX: Float64Array;
  private readonly goalZ: Float64Array;
  private readonly speed: Float32Array;
  /** Seconds of walking left before a pause; when negative, seconds of the pause left. */
  private readonly timer: Float32Array;
  /** The crossing last headed for. */
  private readonly column: Int8Array;
  private readonly row: Int8Array;
  /** The block whose square holds the goal, or ON_STREET. */
  private readonly square: Int16Array;
  /** Whether the villager already faces its goal, which spares the trigonometry. */
  private readonly aligned: Uint8Array;

  constructor(
    private readonly town: Town,
    readonly count: number,
    seed = 1,
  ) {
    this.random = new Random(seed);
    this.obstacles = town.blocks.map((block) => block.fixtures.map(({ x, z, radius }) => ({ x, z, radius })));
    for (const { x, z } of town.carts) this.obstacles[blockIndexAt(x, z)].push({ x, z, radius: CART_RADIUS });
    this.x = new Float64Array(count);
    this.z = new Float64Array(count);
    this.yaw = new Float64Array(count);
    this.look = new Uint8Array(count);
    this.goalX = new Float64Array(count);
    this.goalZ = new Float64Array(count);
    this.speed = new Float32Array(count);
    this.timer = new Float32Array(count);
    this.column = new Int8Array(count);
    this.row = new Int8Array(count);
    this.square = new Int16Array(count).fill(ON_STREET);
    this.aligned = new Uint8Array(count);
    for (let i = 0; i < count; i++) this.place(i);
  }

  /** Advances every villager by `dt` seconds. */
  step(dt: number): void {
    const { timer, random } = this;
    for (let i = 0; i < this.count; i++) {
      if (timer[i] < 0) {
        timer[i] += dt;
        if (timer[i] >= 0) timer[i] = random.range(8, 40);
      } else {
        timer[i] -= dt;
        if (timer[i] < 0) timer[i] = -random.range(1.5, 7);
        else this.walk(i, dt);
      }
    }
  }

  private walk(i: number, dt: number): void {
    const dx = this.goalX[i] - this.x[i];
    const dz = this.goalZ[i] - this.z[i];
    const left = Math.sqrt(dx * dx + dz * dz);
    if (left < ARRIVAL) return this.chooseGoal(i);
    const stride = Math.min(left, this.speed[i] * dt);
    if (this.aligned[i]) {
      this.x[i] += (dx / left) * stride;
      this.z[i] += (dz / left) * stride;
      return;
    }
    const error = wrapAngle(Math.atan2(dx, dz) - this.yaw[i]);
    const turn = clamp(error, -TURN_RATE * dt, TURN_RATE * dt);
    const yaw = (this.yaw[i] = wrapAngle(this.yaw[i] + turn));
    // Slowing in sharp turns keeps the curve within the clearance.
    const advance = stride * Math.max(0, Math.cos(error - turn));
    this.x[i] += Math.sin(yaw) * advance;
    this.z[i] += Math.cos(yaw) * advance;
    if (turn === error) this.aligned[i] = 1;
  }

  private place(i: number): void {
    const { random } = this;
    this.look[i] = random.int(256);
    this.speed[i] = random.range(0.9, 1.7);
    this.timer[i] = random.range(-4, 30);
    this.column[i] = random.int(BLOCKS + 1);
    this.row[i] = random.int(BLOCKS + 1);
    this.goalX[i] = streetCentre(this.column[i]);
    this.goalZ[i] = streetCentre(this.row[i]);
    // A few legs taken at once leave the squares as busy at the start as they will be later.
    for (let leg = 0; leg < 8; leg++) {
      this.x[i] = this.goalX[i];
      this.z[i] = this.goalZ[i];
      this.chooseGoal(i);
    }
    const dx = this.goalX[i] - this.x[i];
    const dz = this.goalZ[i] - this.z[i];
    const progress = random.next();
    this.x[i] += dx * progress;
    this.z[i] += dz * progress;
    this.yaw[i] = Math.atan2(dx, dz);
  }

  /** A villager whose choice is blocked keeps its goal, and so chooses again on the next tick. */
  private chooseGoal(i: number): void {
    const { random } = this;
    const square = this.square[i];
    if (square !== ON_STREET) {
      if (random.next() < 0.4) this.trySquare(i, square);
      else this.tryCrossing(i, (square % BLOCKS) + random.int(2), Math.floor(square / BLOCKS) + random.int(2));
      return;
    }
    const beside = blockIndexAt(
      streetCentre(this.column[i]) + random.range(-1, 1),
      streetCentre(this.row[i]) + random.range(-1, 1),
    );
    if (this.town.blocks[beside].kind === 'square' && this.trySquare(i, beside)) return;
    const sign = random.next() < 0.5 ? -1 : 1;
    if (random.next() < 0.5) this.tryCrossing(i, neighbour(this.column[i], sign), this.row[i]);
    else this.tryCrossing(i, this.column[i], neighbour(this.row[i], sign));
  }

  private tryCrossing(i: number, column: number, row: number): void {
    const x = streetCentre(column) + this.random.range(-LANE, LANE);
    const z = streetCentre(row) + this.random.range(-LANE, LANE);
    if (this.square[i] !== ON_STREET && !this.isClear(i, x, z, this.square[i])) return;
    this.column[i] = column;
    this.row[i] = row;
    this.setGoal(i, x, z, ON_STREET);
  }

  private trySquare(i: number, square: number): boolean {
    const block = this.town.blocks[square];
    const x = block.x + this.random.range(-BLOCK_SIZE / 2, BLOCK_SIZE / 2);
    const z = block.z + this.random.range(-BLOCK_SIZE / 2, BLOCK_SIZE / 2);
    if (!this.isClear(i, x, z, square)) return false;
    this.setGoal(i, x, z, square);
    return true;
  }

  private setGoal(i: number, x: number, z: number, square: number): void {
    this.goalX[i] = x;
    this.goalZ[i] = z;
    this.square[i] = square;
    this.aligned[i] = 0;
  }

  private isClear(i: number, x: number, z: number, square: number): boolean {
    const obstacles = this.obstacles[square];
    const dx = x - this.x[i];
    const dz = z - this.z[i];
    for (let f = 0; f < obstacles.length; f++) {
      const obstacle = obstacles[f];
      const toX = obstacle.x - this.x[i];
      const toZ = obstacle.z - this.z[i];
      const along = Math.min(1, (toX * dx + toZ * dz) / (dx * dx + dz * dz));
      // Walking away is always allowed, so a villager who stopped close to an obstacle is never trapped.
      if (along <= 0) continue;
      if ((toX - dx * along) ** 2 + (toZ - dz * along) ** 2 < (obstacle.radius + CLEARANCE) ** 2) return false;
    }
    return true;
  }
}

/** The next street in a direction, turning back at the town wall. */
function neighbour(street: number, sign: number): number {
  const next = street + sign;
  return next < 0 || next > BLOCKS ? street - sign : next;
}
