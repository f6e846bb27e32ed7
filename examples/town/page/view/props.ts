import { Group, Mesh, type BufferGeometry } from 'three';
import { distance, type Point } from '../../shared/space.js';
import { Builder } from './builder.js';
import { DRAW_DISTANCE } from './crowd.js';
import { painted } from './materials.js';

export type Models<Kind extends string> = Record<Kind, (b: Builder) => void>;

/** Things that come and go by id, each drawn with the shared model of its kind. */
export class Props<Kind extends string> {
  readonly root = new Group();
  protected readonly meshes = new Map<number, Mesh>();
  private readonly geometries = new Map<Kind, BufferGeometry>();

  constructor(private readonly models: Models<Kind>) {}

  add(id: number, kind: Kind, x: number, z: number, yaw = 0): void {
    this.remove(id);
    const mesh = new Mesh(this.geometryOf(kind), painted);
    this.meshes.set(id, mesh);
    this.root.add(mesh);
    this.setPose(id, x, z, yaw);
  }

  remove(id: number): void {
    this.meshes.get(id)?.removeFromParent();
    this.meshes.delete(id);
  }

  setPose(id: number, x: number, z: number, yaw = 0): void {
    const mesh = this.meshes.get(id);
    if (!mesh) return;
    mesh.position.set(x, 0, z);
    mesh.rotation.y = yaw;
  }

  update(_dt: number, player: Point): void {
    for (const mesh of this.meshes.values()) mesh.visible = distance(mesh.position, player) < DRAW_DISTANCE;
  }

  private geometryOf(kind: Kind): BufferGeometry {
    let geometry = this.geometries.get(kind);
    if (!geometry) {
      const b = new Builder();
      this.models[kind](b);
      this.geometries.set(kind, (geometry = b.geometry()));
    }
    return geometry;
  }
}
