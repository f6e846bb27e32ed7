import { Mesh, type BufferGeometry, type Object3D } from 'three';
import { Builder } from './builder.js';
import { painted } from './materials.js';

export type Models<Kind extends string> = Record<Kind, (b: Builder) => void>;

/** Returns a maker of meshes, in which those of one kind share their geometry. */
export function meshesOf<Kind>(draw: (b: Builder, kind: Kind) => void): (kind: Kind) => Mesh {
  const geometries = new Map<Kind, BufferGeometry>();
  return (kind) => {
    if (!geometries.has(kind)) {
      const b = new Builder();
      draw(b, kind);
      geometries.set(kind, b.geometry());
    }
    return new Mesh(geometries.get(kind), painted);
  };
}

const animations = new WeakMap<Object3D, (dt: number) => void>();

/** Gives a model something to do in each frame, for as long as it is in the scene. */
export function animated<T extends Object3D>(model: T, step: (dt: number) => void): T {
  animations.set(model, step);
  return model;
}

export function animate(root: Object3D, dt: number): void {
  root.traverseVisible((object) => animations.get(object)?.(dt));
}
