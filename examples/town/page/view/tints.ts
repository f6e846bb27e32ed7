import { Group, Mesh, type BufferGeometry } from 'three';
import { CELL } from '../../shared/grid.js';
import type { Point } from '../../shared/space.js';
import { Builder, rectangle } from './builder.js';
import { groundPaint, LAYER } from './materials.js';
import { colourOfServer } from './palette.js';

/** Leaves a line between cells. */
const SIDE = CELL - 0.2;

/** In a cluster, washes each cell's ground in the colour of its server. */
export class Tints {
  readonly root = new Group();
  private readonly meshes = new Map<number, Mesh>();
  private readonly squares = new Map<string, BufferGeometry>();

  set(id: number, { x, z }: Point, server: string): void {
    this.remove(id);
    const mesh = new Mesh(this.squareOf(server), groundPaint);
    mesh.position.set(x, 0, z);
    mesh.renderOrder = LAYER.tint;
    this.meshes.set(id, mesh);
    this.root.add(mesh);
  }

  remove(id: number): void {
    this.meshes.get(id)?.removeFromParent();
    this.meshes.delete(id);
  }

  private squareOf(server: string): BufferGeometry {
    if (!this.squares.has(server)) {
      const builder = new Builder();
      builder.decal(colourOfServer(server), 0.42, ...rectangle([0, 0, 0], SIDE, SIDE));
      this.squares.set(server, builder.geometry());
    }
    return this.squares.get(server)!;
  }
}
