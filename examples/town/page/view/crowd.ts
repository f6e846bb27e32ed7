import {
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  Sphere,
  Vector3,
  type Frustum,
} from 'three';
import { distance, type Point } from '../../shared/space.js';
import { FIGURE_SHADER, appearance, figureGeometry, type FigureKind } from './figure-model.js';
import { createMaterial } from './materials.js';

/** No figure is drawn farther than this from the player. */
export const DRAW_DISTANCE = 52;

const ATTRIBUTES = { place: 3, motion: 4, build: 2, coat: 3, skin: 3, hair: 3 };
const STRIDE = 18;
const APPEARANCE_OFFSET = 7;
const bounds = new Sphere(new Vector3(), 2.2);

interface Figure {
  readonly appearance: number[];
  x: number;
  y: number;
  z: number;
  yaw: number;
  placed: boolean;
  /** Metres walked since the last frame. */
  walked: number;
  pace: number;
  phase: number;
  age: number;
}

/** Any number of walking figures in one draw call. The walk is inferred from how their poses change. */
export class Crowd {
  readonly root: Mesh<InstancedBufferGeometry>;
  private readonly figures = new Map<number, Figure>();
  private instances = new InstancedInterleavedBuffer(new Float32Array(0), STRIDE);

  constructor(private readonly kind: FigureKind) {
    const model = figureGeometry(kind);
    const geometry = new InstancedBufferGeometry().setIndex(model.index);
    Object.assign(geometry.attributes, model.attributes);
    this.root = new Mesh(geometry, createMaterial(FIGURE_SHADER));
    this.root.frustumCulled = false;
    this.reserve(64);
  }

  /** The figure appears once it has a pose. */
  add(id: number, look: number): void {
    const rest = { x: 0, y: 0, z: 0, yaw: 0, placed: false, walked: 0, pace: 0, phase: look, age: 0 };
    this.figures.set(id, { appearance: appearance(this.kind, look), ...rest });
  }

  remove(id: number): void {
    this.figures.delete(id);
  }

  /** A figure above the ground is riding, and keeps its legs still. */
  setPose(id: number, x: number, z: number, yaw: number, y = 0): void {
    const figure = this.figures.get(id);
    if (!figure) return;
    if (figure.placed && y === 0) figure.walked += Math.hypot(x - figure.x, z - figure.z);
    figure.x = x;
    figure.y = y;
    figure.z = z;
    figure.yaw = yaw;
    figure.placed = true;
  }

  update(dt: number, player: Point, frustum: Frustum): void {
    if (this.figures.size > this.instances.count) this.reserve(this.figures.size * 2);
    const data = this.instances.array;
    let count = 0;
    for (const figure of this.figures.values()) {
      if (!figure.placed) continue;
      animate(figure, dt);
      const margin = DRAW_DISTANCE - distance(figure, player);
      bounds.center.set(figure.x, figure.y + 1, figure.z);
      if (margin <= 0 || !frustum.intersectsSphere(bounds)) continue;
      const at = count++ * STRIDE;
      data[at] = figure.x;
      data[at + 1] = figure.y;
      data[at + 2] = figure.z;
      data[at + 3] = Math.sin(figure.yaw);
      data[at + 4] = Math.cos(figure.yaw);
      data[at + 5] = Math.sin(figure.phase) * Math.min(1, figure.pace);
      // Growing in hides the edge of what the client holds.
      data[at + 6] = Math.min(1, figure.age * 4, margin / 3);
      data.set(figure.appearance, at + APPEARANCE_OFFSET);
    }
    this.root.geometry.instanceCount = count;
    this.instances.needsUpdate = true;
  }

  private reserve(capacity: number): void {
    const { geometry } = this.root;
    // Disposing frees the old buffer and makes three.js forget its capacity.
    geometry.dispose();
    this.instances = new InstancedInterleavedBuffer(new Float32Array(capacity * STRIDE), STRIDE);
    this.instances.setUsage(DynamicDrawUsage);
    let offset = 0;
    for (const [name, size] of Object.entries(ATTRIBUTES)) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.instances, size, offset));
      offset += size;
    }
  }
}

function animate(figure: Figure, dt: number): void {
  if (dt <= 0) return;
  const speed = Math.min(figure.walked / dt, 10);
  figure.pace += (speed - figure.pace) * Math.min(1, dt * 8);
  figure.phase += Math.sqrt(figure.pace) * dt * 6;
  figure.age += dt;
  figure.walked = 0;
}
