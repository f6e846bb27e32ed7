import { Group, Matrix4, Mesh, type BufferGeometry } from 'three';
import { distance, type Point } from '../../shared/space.js';
import { Builder, rectangle } from './builder.js';
import { DRAW_DISTANCE } from './crowd.js';
import { painted } from './materials.js';
import { DARK_WOOD, DYES, FLAME, GOLD, IRON, WOOD } from './palette.js';

const WHEEL_RADIUS = 0.5;

interface Cart {
  readonly body: Mesh;
  readonly axles: Mesh[];
}

/** Carts, whose wheels roll as their poses change. Riders are drawn by `Players`. */
export class Carts {
  readonly root = new Group();
  private readonly carts = new Map<number, Cart>();
  private readonly bodies = DYES.map(bodyGeometry);
  private readonly axle = axleGeometry();

  add(id: number, look: number, x: number, z: number, yaw: number): void {
    this.remove(id);
    const body = new Mesh(this.bodies[Math.abs(look | 0) % this.bodies.length], painted);
    const axles = [-0.85, 0.85].map((along) => new Mesh(this.axle, painted).translateY(WHEEL_RADIUS).translateZ(along));
    this.root.add(body.add(...axles));
    this.carts.set(id, { body, axles });
    this.setPose(id, x, z, yaw);
  }

  remove(id: number): void {
    this.carts.get(id)?.body.removeFromParent();
    this.carts.delete(id);
  }

  setPose(id: number, x: number, z: number, yaw: number): void {
    const cart = this.carts.get(id);
    if (!cart) return;
    const { position, rotation } = cart.body;
    const ahead = (x - position.x) * Math.sin(yaw) + (z - position.z) * Math.cos(yaw);
    for (const axle of cart.axles) axle.rotation.x += ahead / WHEEL_RADIUS;
    position.set(x, 0, z);
    rotation.y = yaw;
  }

  update(player: Point): void {
    for (const { body } of this.carts.values()) body.visible = distance(body.position, player) < DRAW_DISTANCE;
  }
}

function bodyGeometry(dye: number): BufferGeometry {
  const b = new Builder();
  b.shadow(...rectangle([0, 0, 0], 2.2, 3.1));
  b.box(DARK_WOOD, [0, 0.55, 0], [1.6, 0.15, 2.8], WOOD);
  for (const side of [-1, 1]) {
    b.box(dye, [side * 0.78, 0.7, 0], [0.1, 0.45, 2.8], WOOD);
    b.box(dye, [0, 0.7, side * 1.36], [1.46, side > 0 ? 0.65 : 0.45, 0.1], WOOD);
    for (const z of [-1.38, 0, 1.38]) b.box(DARK_WOOD, [side * 0.79, 0.55, z], [0.17, 0.72, 0.17]);
    b.drum(FLAME, [side * 0.79, 1.27, 1.38], 0.11, 0.15, 0.26, 4);
    b.drum(IRON, [side * 0.79, 1.53, 1.38], 0.2, 0, 0.15, 4);
  }
  b.box(IRON, [0, 1.3, 1.36], [0.07, 0.3, 0.07]);
  b.box(GOLD, [0, 1.6, 1.36], [0.7, 0.07, 0.07]);
  return b.geometry();
}

function axleGeometry(): BufferGeometry {
  const b = new Builder();
  for (const x of [-0.96, 0.96]) {
    b.wheel(DARK_WOOD, [x, 0, 0], WHEEL_RADIUS, 0.12);
    b.wheel(IRON, [x, 0, 0], 0.1, 0.26, 6);
    for (let spoke = 0; spoke < 3; spoke++) {
      b.within(new Matrix4().makeRotationX((spoke * Math.PI) / 3), () =>
        b.box(0xe0b677, [x, -0.4, 0], [0.16, 0.8, 0.08]),
      );
    }
  }
  return b.geometry();
}
