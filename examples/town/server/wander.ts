import type { Accessor } from 'replicore';
import type { Stroll } from '../shared/components.js';
import { BLOCKS, BLOCK_SIZE, STREET_WIDTH, blockIndexAt, streetCentre } from '../shared/grid.js';
import { CART_RADIUS } from '../shared/kinds.js';
import { Random } from '../shared/random.js';
import { clamp, wrapAngle, type Point, type Pose } from '../shared/space.js';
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

type Plan = Accessor<typeof Stroll>;

/**
 * Walks villagers from one crossing to the next, and about the squares. Each leg is a straight line that is
 * known to be clear when it is chosen, so a tick needs no collision tests. It keeps nothing of any villager.
 */
export class Wander {
  private readonly random = new Random(1);
  /** By block: its fixtures, and the places where carts start out parked. */
  private readonly obstacles: Obstacle[][];

  constructor(private readonly town: Town) {
    this.obstacles = town.blocks.map((block) => block.fixtures.map(({ x, z, radius }) => ({ x, z, radius })));
    for (const { x, z } of town.carts) this.obstacles[blockIndexAt(x, z)].push({ x, z, radius: CART_RADIUS });
  }

  /** Gives a new villager a plan. @returns Where it starts. */
  start(plan: Plan, nowMs: number): Pose {
    const { random } = this;
    plan.speed = random.range(0.9, 1.7);
    plan.pauses = random.next() < 0.12;
    plan.endsAt = nowMs + random.range(0, plan.pauses ? 4000 : 30_000);
    plan.column = random.int(BLOCKS + 1);
    plan.row = random.int(BLOCKS + 1);
    setGoal(plan, streetCentre(plan.column), streetCentre(plan.row), ON_STREET);
    const at = { x: 0, z: 0 };
    // A few legs taken at once leave the squares as busy at the start as they will be later.
    for (let leg = 0; leg < 8; leg++) {
      at.x = plan.goalX;
      at.z = plan.goalZ;
      this.chooseGoal(at, plan);
    }
    const [dx, dz, progress] = [plan.goalX - at.x, plan.goalZ - at.z, random.next()];
    return { x: at.x + dx * progress, z: at.z + dz * progress, yaw: Math.atan2(dx, dz) };
  }

  /** Advances a villager by `dt` seconds, and moves `pose` in place. */
  step(pose: Pose, plan: Plan, nowMs: number, dt: number): void {
    if (nowMs >= plan.endsAt) {
      plan.pauses = !plan.pauses;
      plan.endsAt = nowMs + (plan.pauses ? this.random.range(1500, 7000) : this.random.range(8000, 40_000));
    }
    if (!plan.pauses) this.walk(pose, plan, dt);
  }

  private walk(pose: Pose, plan: Plan, dt: number): void {
    const dx = plan.goalX - pose.x;
    const dz = plan.goalZ - pose.z;
    const left = Math.sqrt(dx * dx + dz * dz);
    if (left < ARRIVAL) return this.chooseGoal(pose, plan);
    const stride = Math.min(left, plan.speed * dt);
    if (plan.aligned) {
      pose.x += (dx / left) * stride;
      pose.z += (dz / left) * stride;
      return;
    }
    const error = wrapAngle(Math.atan2(dx, dz) - pose.yaw);
    const turn = clamp(error, -TURN_RATE * dt, TURN_RATE * dt);
    pose.yaw = wrapAngle(pose.yaw + turn);
    // Slowing in sharp turns keeps the curve within the clearance.
    const advance = stride * Math.max(0, Math.cos(error - turn));
    pose.x += Math.sin(pose.yaw) * advance;
    pose.z += Math.cos(pose.yaw) * advance;
    if (turn === error) plan.aligned = true;
  }

  /** A villager whose choice is blocked keeps its goal, and so chooses again on the next tick. */
  private chooseGoal(at: Point, plan: Plan): void {
    const { random } = this;
    const { square, column, row } = plan;
    if (square !== ON_STREET) {
      if (random.next() < 0.4) this.trySquare(at, plan, square);
      else this.tryCrossing(at, plan, (square % BLOCKS) + random.int(2), Math.floor(square / BLOCKS) + random.int(2));
      return;
    }
    const beside = blockIndexAt(streetCentre(column) + random.range(-1, 1), streetCentre(row) + random.range(-1, 1));
    if (this.town.blocks[beside].kind === 'square' && this.trySquare(at, plan, beside)) return;
    const sign = random.next() < 0.5 ? -1 : 1;
    if (random.next() < 0.5) this.tryCrossing(at, plan, neighbour(column, sign), row);
    else this.tryCrossing(at, plan, column, neighbour(row, sign));
  }

  private tryCrossing(at: Point, plan: Plan, column: number, row: number): void {
    const x = streetCentre(column) + this.random.range(-LANE, LANE);
    const z = streetCentre(row) + this.random.range(-LANE, LANE);
    if (plan.square !== ON_STREET && !this.isClear(at, x, z, plan.square)) return;
    plan.column = column;
    plan.row = row;
    setGoal(plan, x, z, ON_STREET);
  }

  private trySquare(at: Point, plan: Plan, square: number): boolean {
    const block = this.town.blocks[square];
    const x = block.x + this.random.range(-BLOCK_SIZE / 2, BLOCK_SIZE / 2);
    const z = block.z + this.random.range(-BLOCK_SIZE / 2, BLOCK_SIZE / 2);
    if (!this.isClear(at, x, z, square)) return false;
    setGoal(plan, x, z, square);
    return true;
  }

  private isClear(from: Point, x: number, z: number, square: number): boolean {
    const dx = x - from.x;
    const dz = z - from.z;
    for (const obstacle of this.obstacles[square]) {
      const toX = obstacle.x - from.x;
      const toZ = obstacle.z - from.z;
      const along = Math.min(1, (toX * dx + toZ * dz) / (dx * dx + dz * dz));
      // Walking away is always allowed, so a villager who stopped close to an obstacle is never trapped.
      if (along <= 0) continue;
      if ((toX - dx * along) ** 2 + (toZ - dz * along) ** 2 < (obstacle.radius + CLEARANCE) ** 2) return false;
    }
    return true;
  }
}

function setGoal(plan: Plan, x: number, z: number, square: number): void {
  plan.goalX = x;
  plan.goalZ = z;
  plan.square = square;
  plan.aligned = false;
}

/** The next street in a direction, turning back at the town wall. */
function neighbour(street: number, sign: number): number {
  const next = street + sign;
  return next < 0 || next > BLOCKS ? street - sign : next;
}
