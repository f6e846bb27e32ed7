/** Counts the models that use each geometry, material and texture, and says when the last one has gone. */
import type { Object3D } from 'three';
import { isRecord } from '../checks.js';

export interface Resource {
  dispose(): void;
}

/** Not per scene: two scenes may share a resource. Infinity stands for one that is to be kept. */
const users = new WeakMap<Resource, number>();
/** What was disposed of and has not been in a scene since, so that the GPU holds nothing of it. */
const spent = new WeakSet<Resource>();

function isResource(value: unknown): value is Resource & Record<string, unknown> {
  return isRecord(value) && typeof value.dispose === 'function';
}

function addTextures(values: unknown[], found: Set<Resource>): void {
  for (const value of values.flat()) {
    // A render target disposes of its own.
    if (isResource(value) && value.isTexture && !value.isRenderTargetTexture) found.add(value);
  }
}

function addMaterial(material: unknown, found: Set<Resource>): void {
  if (!isResource(material)) return;
  found.add(material);
  if (!material.isMaterial) return;
  const uniforms = isRecord(material.uniforms) ? Object.values(material.uniforms) : [];
  addTextures([...Object.values(material), ...uniforms.map((uniform) => isRecord(uniform) && uniform.value)], found);
}

/** All that a model, a material or any other resource holds. */
export function resourcesOf(subject: Object3D | Resource): Set<Resource> {
  const found = new Set<Resource>();
  if (!('isObject3D' in subject)) addMaterial(subject, found);
  else {
    subject.traverse((part) => {
      const { geometry, material, skeleton, isBatchedMesh } = part as unknown as Record<string, unknown>;
      // Lights and instanced meshes have buffers of their own, and a batched mesh counts its geometry among them.
      for (const held of [part, skeleton, !isBatchedMesh && geometry]) if (isResource(held)) found.add(held);
      for (const each of [material].flat()) addMaterial(each, found);
    });
  }
  return found;
}

export function acquire(resources: Iterable<Resource>, count = 1): void {
  for (const resource of resources) users.set(resource, (users.get(resource) ?? 0) + count);
}

export function markShown(resources: Iterable<Resource>): void {
  for (const resource of resources) spent.delete(resource);
}

/** @returns Whether it is now to be disposed of. */
export function release(resource: Resource): boolean {
  const left = users.get(resource)! - 1;
  users.set(resource, left);
  if (left > 0 || spent.has(resource)) return false;
  spent.add(resource);
  return true;
}
