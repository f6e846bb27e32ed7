import { Group, Mesh, MeshBasicMaterial } from 'three';
import { clamp, distance, type Point, type Pose } from '../../shared/space.js';
import { CART_BODIES } from './carts.js';
import { byId } from './dom.js';
import { figureGeometry } from './figure-model.js';

const OPACITY = 0.55;
/** It fades in between these gaps, in metres, or it would cover a player who stands still. */
const [NEAR, APART] = [0.4, 0.8];

/** Where the server last said that the local player, or their cart, is. */
export class Ghost {
  private readonly material = new MeshBasicMaterial({ color: 0x2ec5ff, transparent: true });
  private readonly shapes: Readonly<Record<string, Mesh>> = {
    player: new Mesh(figureGeometry('player').scale(1.15, 1.15, 1.15), this.material),
    wagon: new Mesh(CART_BODIES.wagon(0).geometry, this.material),
    racer: new Mesh(CART_BODIES.racer(0).geometry, this.material),
  };
  readonly root = new Group().add(...Object.values(this.shapes));

  constructor() {
    this.root.visible = false;
  }

  show(shape: string, { x, z, yaw }: Pose, drawn: Point): void {
    const { root, shapes, material } = this;
    for (const [name, mesh] of Object.entries(shapes)) mesh.visible = name === shape;
    root.position.set(x, 0.02, z);
    root.rotation.y = yaw;
    const gap = distance({ x, z }, drawn);
    material.opacity = OPACITY * clamp((gap - NEAR) / (APART - NEAR), 0, 1);
    root.visible = material.opacity > 0;
    byId('gap').textContent = gap.toFixed(1);
  }

  hide(): void {
    this.root.visible = false;
    byId('gap').textContent = '–';
  }
}
